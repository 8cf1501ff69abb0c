# One library per layer. A layer sees only its own headers and those of the layers it links to,
# so an include that points the wrong way does not compile.

add_library(spvmorph_warnings INTERFACE)
target_compile_options(spvmorph_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
  -Wformat=2 -Wundef -Wvla -Wcast-qual -Wno-missing-field-initializers
  $<$<BOOL:${SPVMORPH_WERROR}>:-Werror>)

# What makes code fit for libspvmorph, where it must give no coverage whatever CFLAGS say: a fuzzer
# would take our branches for progress in the consumer.
function(compile_as_engine target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -fno-lto)
  if(SPVMORPH_COVER_ENGINE)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
    target_link_options(${target} INTERFACE -fsanitize=fuzzer-no-link)
  elseif(CMAKE_C_COMPILER_ID MATCHES "Clang")
    string(TOUPPER "CMAKE_C_FLAGS_${CMAKE_BUILD_TYPE}" flags_of_build_type)
    string(REGEX MATCHALL "-fsanitize-coverage=[^ ]+" coverage
           "${CMAKE_C_COMPILER_ARG1} ${CMAKE_C_FLAGS} ${${flags_of_build_type}}")
    list(TRANSFORM coverage REPLACE "^-f" "-fno-")
    target_compile_options(${target} PRIVATE -fno-sanitize=fuzzer,fuzzer-no-link ${coverage})
  endif()
endfunction()

# add_layer(FOLDER [GENERATED files..] [EXCEPT files..] [USES libraries..]) builds the sources under
# FOLDER that no earlier layer has, as one library: fuzz/oracle gives spvmorph_fuzz_oracle. It joins
# the front of the global property LAYERS, which so lists the layers in the order of linking.
function(add_layer folder)
  cmake_parse_arguments(LAYER "" "" "GENERATED;EXCEPT;USES" ${ARGN})
  string(REPLACE / _ name spvmorph/${folder})
  file(GLOB_RECURSE sources RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS ${folder}/*.c)
  get_property(lower GLOBAL PROPERTY LAYERS)
  foreach(layer ${lower})
    get_target_property(taken ${layer} SOURCES)
    list(APPEND LAYER_EXCEPT ${taken})
  endforeach()
  list(REMOVE_ITEM sources "" ${LAYER_EXCEPT})
  set(view ${PROJECT_BINARY_DIR}/views/${name})
  get_filename_component(parent ${view}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${view}/${folder} SYMBOLIC)
  add_library(${name} STATIC ${sources} ${LAYER_GENERATED})
  target_include_directories(${name} PUBLIC ${view})
  target_link_libraries(${name} PUBLIC ${LAYER_USES} PRIVATE spvmorph_warnings)
  compile_as_engine(${name})
  set_property(GLOBAL PROPERTY LAYERS ${name} ${lower})
endfunction()
