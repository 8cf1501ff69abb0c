# libFuzzer programs, built as OSS-Fuzz expects. See docs/libfuzzer.md.

option(SPVMORPH_FUZZERS "Build the libFuzzer programs (needs clang)" OFF)
if(NOT SPVMORPH_FUZZERS)
  return()
endif()

set(fuzzing_engine -fsanitize=fuzzer)
if(NOT "$ENV{LIB_FUZZING_ENGINE}" STREQUAL "")
  set(fuzzing_engine "$ENV{LIB_FUZZING_ENGINE}")
endif()
set(LIB_FUZZING_ENGINE "${fuzzing_engine}" CACHE STRING "What to link a fuzzer with")
enable_testing()
add_custom_target(fuzzers)

# add_fuzzer(NAME SOURCES file... LIBRARIES target...) makes the program fuzzers/NAME in the build
# folder. Its sources give no coverage unless the compiler flags ask for it.
function(add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "SOURCES;LIBRARIES")
  separate_arguments(engine UNIX_COMMAND "${LIB_FUZZING_ENGINE}")
  add_executable(${name} ${fuzzer_SOURCES})
  target_link_libraries(${name} PRIVATE ${fuzzer_LIBRARIES} ${engine})
  # An engine that is an archive asks for the entry point too late to find it in a library.
  target_link_options(${name} PRIVATE LINKER:--undefined=LLVMFuzzerTestOneInput)
  # Where ClusterFuzz runs a fuzzer, its shared libraries and theirs are only in lib/ beside it.
  target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${name} PROPERTIES BUILD_RPATH $ORIGIN/lib
    LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzzers)
  add_dependencies(fuzzers ${name})
endfunction()

if(SPVMORPH_COVER_ENGINE)
  add_subdirectory(tests/self_fuzzers)
else()
  add_subdirectory(fuzz/harnesses)
  add_subdirectory(tests/fuzzers)
endif()
