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

# add_layer(NAME [GENERATED files..] [USES libraries..]) builds every source under NAME/, apart
# from fuzz/cli/, which is the program, and from libFuzzer's entry points.
function(add_layer name)
  cmake_parse_arguments(LAYER "" "" "GENERATED;USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/fuzz/(cli/[^/]*|libfuzzer/entry\\.c)$")
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC)
  add_library(spvmorph_${name} STATIC ${sources} ${LAYER_GENERATED})
  target_include_directories(spvmorph_${name} PUBLIC ${view})
  target_link_libraries(spvmorph_${name} PUBLIC ${LAYER_USES} PRIVATE spvmorph_warnings)
  compile_as_engine(spvmorph_${name})
endfunction()
