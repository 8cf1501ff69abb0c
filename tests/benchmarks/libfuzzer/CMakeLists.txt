# The programs that `scripts/benchmark libfuzzer` compares. They are not among those that ship.

function(add_benchmark name)
  add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE spvmorph_library fuzzed_spirv_tools -fsanitize=fuzzer)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzzers)
endfunction()

add_benchmark(bytes_benchmark bytes.cpp)
add_benchmark(sequences_benchmark sequences.cpp ${PROJECT_SOURCE_DIR}/fuzz/harnesses/spirv_opt.cpp)
target_link_options(sequences_benchmark PRIVATE
  LINKER:--wrap=spvmorph_libfuzzer_test,--wrap=spvmorph_libfuzzer_mutate)
