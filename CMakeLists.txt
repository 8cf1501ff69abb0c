cmake_minimum_required(VERSION 3.16)
# C++ is enabled only to link SPIRV-Tools, which is written in it.
project(spvmorph VERSION 0.1.0 LANGUAGES C CXX)

option(SPVMORPH_TESTS "Build the tests (needs cmocka)" OFF)
option(SPVMORPH_WERROR "Treat warnings as errors" OFF)
option(SPVMORPH_SANITIZE "Build with ASan and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
add_compile_definitions(_XOPEN_SOURCE=700)
if(SPVMORPH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
add_subdirectory(corpus)
include(cmake/Generated.cmake)

add_layer(base)
add_layer(proto USES spvmorph_base spvmorph_schema PkgConfig::JANSSON)
add_layer(ir GENERATED ${GRAMMAR_TABLES} USES spvmorph_base spirv_tools)
add_layer(facts USES spvmorph_ir spvmorph_proto)
add_layer(transforms USES spvmorph_facts)
add_layer(run USES spvmorph_ir PkgConfig::JANSSON m ${CMAKE_DL_LIBS})
add_layer(fuzz GENERATED ${EMBEDDED_CORPUS}
  USES spvmorph_transforms spvmorph_run PkgConfig::XXHASH PkgConfig::SQLITE PkgConfig::LIBDW)
add_dependencies(spvmorph_fuzz corpus)

file(GLOB cli_sources CONFIGURE_DEPENDS fuzz/cli/*.c)
add_library(spvmorph_cli OBJECT ${cli_sources})
target_compile_definitions(spvmorph_cli PRIVATE SPVMORPH_VERSION="${PROJECT_VERSION}")
target_link_libraries(spvmorph_cli PUBLIC spvmorph_fuzz PRIVATE spvmorph_warnings)
add_executable(spvmorph)
target_link_libraries(spvmorph PRIVATE spvmorph_cli)
install(TARGETS spvmorph)
install(PROGRAMS scripts/slurm-campaign DESTINATION ${CMAKE_INSTALL_DATADIR}/spvmorph)

include(cmake/Fuzzers.cmake)

if(SPVMORPH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
