# libspvmorph.a, with its header, CMake package and pkg-config file. See docs/library.md.
#
# The archive has two members. One is the engine, sealed together with SPIRV-Tools so that neither
# meets the user's names. The other has libFuzzer's entry points, which only a fuzzer pulls in.

set_property(SOURCE fuzz/api/make_variant.c APPEND PROPERTY
  COMPILE_DEFINITIONS SPVMORPH_VERSION="${PROJECT_VERSION}")

get_property(layers GLOBAL PROPERTY LAYERS)
list(REMOVE_ITEM layers spvmorph_fuzz_campaign spvmorph_fuzz_report)
set(sealed_archives "")
foreach(layer ${layers} spvmorph_schema)
  list(APPEND sealed_archives $<TARGET_FILE:${layer}>)
endforeach()

# Named outright, since a project that enables only C does not link the C++ library by itself.
set(system_libraries ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER system_libraries INCLUDE REGEX "^(std)?c\\+\\+")
list(APPEND system_libraries m pthread ${CMAKE_DL_LIBS})
list(TRANSFORM system_libraries PREPEND -l)
if(SPIRV_TOOLS_LIBRARY MATCHES "\\.a$")
  list(APPEND sealed_archives ${SPIRV_TOOLS_LIBRARY})
else()
  message(STATUS "${SPIRV_TOOLS_LIBRARY} is shared, so libspvmorph gets no private copy of it")
  list(PREPEND system_libraries ${SPIRV_TOOLS_LIBRARY})
  get_filename_component(spirv_tools_folder ${SPIRV_TOOLS_LIBRARY} DIRECTORY)
  if(NOT spirv_tools_folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND system_libraries -Wl,-rpath,${spirv_tools_folder})
  endif()
endif()
if(SPVMORPH_SANITIZE)
  list(APPEND system_libraries -fsanitize=address,undefined)
endif()
set(required_packages "libprotobuf-c jansson libxxhash libdw")

# Under clang, CMake prefers LLVM's tools, of which only recent ones can seal the engine.
find_program(SPVMORPH_LD NAMES ld.bfd ld)
find_program(SPVMORPH_OBJCOPY objcopy)
require(SPVMORPH_LD binutils)
require(SPVMORPH_OBJCOPY binutils)
set(engine ${PROJECT_BINARY_DIR}/spvmorph_engine.o)
add_custom_command(
  OUTPUT ${engine}
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/cmake/seal_engine.py
          ${SPVMORPH_LD} ${CMAKE_NM} ${SPVMORPH_OBJCOPY} ${engine} ${sealed_archives}
  DEPENDS cmake/seal_engine.py ${sealed_archives}
  VERBATIM)

add_library(spvmorph_entry OBJECT fuzz/api/libfuzzer/entry.c)
target_link_libraries(spvmorph_entry PRIVATE spvmorph_fuzz_api spvmorph_warnings)
compile_as_engine(spvmorph_entry)

add_library(spvmorph_library STATIC ${engine} $<TARGET_OBJECTS:spvmorph_entry>)
add_library(spvmorph::spvmorph ALIAS spvmorph_library)
set_target_properties(spvmorph_library PROPERTIES
  OUTPUT_NAME spvmorph EXPORT_NAME spvmorph LINKER_LANGUAGE C)
target_include_directories(spvmorph_library INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/fuzz/api/include>)
target_link_libraries(spvmorph_library INTERFACE
  "$<BUILD_INTERFACE:PkgConfig::PROTOBUF_C;PkgConfig::JANSSON;PkgConfig::XXHASH;PkgConfig::LIBDW>"
  $<INSTALL_INTERFACE:PkgConfig::spvmorph_dependencies> ${system_libraries})

include(CMakePackageConfigHelpers)
set(package ${PROJECT_BINARY_DIR}/package)
set(package_destination ${CMAKE_INSTALL_LIBDIR}/cmake/spvmorph)
configure_file(cmake/spvmorph-config.cmake.in ${package}/spvmorph-config.cmake @ONLY)
write_basic_package_version_file(${package}/spvmorph-config-version.cmake
  COMPATIBILITY SameMajorVersion)
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN system_libraries " " system_flags)
configure_file(cmake/spvmorph.pc.in ${package}/spvmorph.pc @ONLY)

install(TARGETS spvmorph_library EXPORT spvmorph-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES fuzz/api/include/spvmorph.h TYPE INCLUDE)
install(EXPORT spvmorph-targets NAMESPACE spvmorph:: DESTINATION ${package_destination})
install(FILES ${package}/spvmorph-config.cmake ${package}/spvmorph-config-version.cmake
  DESTINATION ${package_destination})
install(FILES ${package}/spvmorph.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
