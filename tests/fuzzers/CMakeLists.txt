# Fuzzers with planted faults, for test_fuzzers.py. scripts/test-fuzzers builds and runs them.

add_library(toy_consumer OBJECT EXCLUDE_FROM_ALL toy_consumer.cpp)
target_compile_options(toy_consumer PRIVATE -O0 -UNDEBUG -fsanitize=fuzzer-no-link)
target_include_directories(toy_consumer PRIVATE ${PROJECT_SOURCE_DIR}/fuzz/api/include)
add_custom_target(toy_fuzzers)

function(add_toy name)
  add_executable(${name} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:toy_consumer> ${ARGN})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(toy_fuzzers ${name})
endfunction()

add_toy(toy)
target_link_libraries(toy PRIVATE spvmorph_library)

add_toy(toy_on_bytes toy_on_bytes.cpp)
target_include_directories(toy_on_bytes PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(toy_on_bytes PRIVATE spvmorph_library)
target_link_options(toy_on_bytes PRIVATE -fsanitize=address)

# The sealed library has no seams, so this one links the layers.
add_toy(toy_with_faulty_engine faulty_engine.c $<TARGET_OBJECTS:spvmorph_entry>)
target_link_libraries(toy_with_faulty_engine PRIVATE spvmorph_fuzz_api)
target_link_options(toy_with_faulty_engine PRIVATE -fsanitize=address
  LINKER:--wrap=mutate,--wrap=cross_over,--wrap=validator_accepts,--wrap=check_variant)
