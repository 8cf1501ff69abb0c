# One library per layer. A layer sees only its own headers and those of the layers it links to,
# so an include that points the wrong way does not compile.

add_library(spvmorph_warnings INTERFACE)
target_compile_options(spvmorph_warnings INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
  -Wformat=2 -Wundef -Wvla -Wcast-qual -Wno-missing-field-initializers
  $<$<BOOL:${SPVMORPH_WERROR}>:-Werror>)

# add_layer(NAME [GENERATED files..] [USES libraries..]) builds every source under NAME/, apart
# from fuzz/cli/, which is the program.
function(add_layer name)
  cmake_parse_arguments(LAYER "" "" "GENERATED;USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/fuzz/cli/[^/]*$")
  set(view ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${name} ${view}/${name} SYMBOLIC)
  add_library(spvmorph_${name} STATIC ${sources} ${LAYER_GENERATED})
  target_include_directories(spvmorph_${name} PUBLIC ${view})
  target_link_libraries(spvmorph_${name} PUBLIC ${LAYER_USES} PRIVATE spvmorph_warnings)
  if(SPVMORPH_COVER_ENGINE)
    target_compile_options(spvmorph_${name} PRIVATE -fsanitize=fuzzer-no-link)
    target_link_options(spvmorph_${name} INTERFACE -fsanitize=fuzzer-no-link)
  endif()
endfunction()
