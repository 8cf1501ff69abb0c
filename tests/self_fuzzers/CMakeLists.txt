# Fuzzers of spvmorph's own parsers and of replay. docs/testing.md says what each one checks.

set(self_names module binary_sequence json_sequence facts replay)
set(seeds ${CMAKE_CURRENT_BINARY_DIR}/seeds)
set(programs ${PROJECT_BINARY_DIR}/fuzzers)

add_library(self_harness STATIC harness.c message_mutator.c)
target_include_directories(self_harness PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(self_harness PUBLIC spvmorph_fuzz_report spvmorph_warnings)

add_executable(write_self_seeds write_seeds.c)
target_link_libraries(write_self_seeds PRIVATE spvmorph_fuzz_engine spvmorph_warnings)
file(GLOB awkward_seeds CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/awkward/*.spvasm)
list(TRANSFORM self_names PREPEND ${seeds}/ OUTPUT_VARIABLE seed_folders)
add_custom_command(OUTPUT ${seeds}/replay.list
  COMMAND ${CMAKE_COMMAND} -E remove_directory ${seeds}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${seed_folders}
  COMMAND write_self_seeds ${seeds} ${awkward_seeds}
  DEPENDS write_self_seeds ${awkward_seeds}
  VERBATIM)
add_custom_target(self_seeds DEPENDS ${seeds}/replay.list)

# Makes fuzzers/self_NAME with its corpus, options and dictionary, and a test of so many runs.
function(add_self_fuzzer name source max_length runs)
  cmake_parse_arguments(PARSE_ARGV 4 self "DICTIONARY" "" "DEFINE")
  set(fuzzer self_${name})
  add_fuzzer(${fuzzer} SOURCES ${source} LIBRARIES self_harness)
  target_compile_definitions(${fuzzer} PRIVATE ${self_DEFINE})
  add_dependencies(${fuzzer} self_seeds)
  set_target_properties(${fuzzer} PROPERTIES LINK_DEPENDS ${seeds}/replay.list)
  add_custom_command(TARGET ${fuzzer} POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E chdir ${seeds}/${name}
            ${CMAKE_COMMAND} -E tar cf ${programs}/${fuzzer}_seed_corpus.zip --format=zip .
    VERBATIM)
  set(options max_len=${max_length} timeout=60)
  if(self_DICTIONARY)
    list(APPEND options dict=${fuzzer}.dict)
    add_custom_command(TARGET ${fuzzer} POST_BUILD
      COMMAND ${CMAKE_COMMAND} -E copy ${seeds}/${name}.dict ${programs}/${fuzzer}.dict
      VERBATIM)
  endif()
  list(JOIN options "\n" lines)
  string(REPLACE "=" " = " lines "${lines}")
  file(WRITE ${programs}/${fuzzer}.options "[libfuzzer]\n${lines}\n")

  # With no corpus folder nothing is kept, and comparisons of addresses would differ between runs.
  list(TRANSFORM options PREPEND -)
  add_test(NAME ${fuzzer} WORKING_DIRECTORY ${programs}
    COMMAND ${fuzzer} ${options} -seed=1 -runs=${runs} -use_cmp=0
            -seed_inputs=@${seeds}/${name}.list)
  set_tests_properties(${fuzzer} PROPERTIES
    ENVIRONMENT "ASAN_OPTIONS=malloc_context_size=2:quarantine_size_mb=16")
endfunction()

add_self_fuzzer(module module.c 8192 500 DICTIONARY)
add_self_fuzzer(binary_sequence sequence.c 4096 2000 DEFINE IS_JSON=false)
add_self_fuzzer(json_sequence sequence.c 8192 2000 DEFINE IS_JSON=true DICTIONARY)
add_self_fuzzer(facts facts.c 2048 1000 DICTIONARY)
add_self_fuzzer(replay replay.c 16384 250)
