pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC
  spvmorph_fuzz_api spvmorph_fuzz_report spvmorph_warnings PkgConfig::CMOCKA Threads::Threads)

# Each *_test.c is a cmocka program.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c kinds/*_test.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()

target_link_options(file_test PRIVATE -Wl,--wrap=write,--wrap=close,--wrap=rename)
target_link_options(mutator_test PRIVATE -Wl,--wrap=validator_accepts,--wrap=split_block)

# Samples of the soaks that scripts/soak runs in full.
add_executable(validity_property property/validity.c)
target_link_libraries(validity_property PRIVATE allocator test_support)
add_test(NAME validity_property COMMAND validity_property --variants 1 --steps 30)
add_test(NAME validity_of_long_variants
         COMMAND validity_property --variants 1 --first 1 --validate-final)
add_test(NAME validity_under_current_spirv_val
         COMMAND validity_property --variants 1 --first 1000 --steps 80 --validate-final --current)
set_tests_properties(validity_under_current_spirv_val PROPERTIES SKIP_RETURN_CODE 77)

add_executable(synthesis_property property/synthesis.c)
target_link_libraries(synthesis_property PRIVATE allocator test_support)
add_test(NAME synthesis_property COMMAND synthesis_property --programs 300)
add_test(NAME synthesis_under_current_spirv_val
         COMMAND synthesis_property --programs 100 --first 1000 --current)
set_tests_properties(synthesis_under_current_spirv_val PROPERTIES SKIP_RETURN_CODE 77)

add_executable(agreement_property property/agreement.c)
target_link_libraries(agreement_property PRIVATE allocator test_support)
add_test(NAME agreement_property COMMAND agreement_property --target "cp {in} {out}" --from builtin:)

add_library(equivalence OBJECT property/equivalence.c property/input_reads.c)
target_link_libraries(equivalence PUBLIC test_support)
target_link_options(equivalence INTERFACE -Wl,--wrap=translate_access,--wrap=translate_atomic)
add_executable(equivalence_property)
target_link_libraries(equivalence_property PRIVATE allocator equivalence)
add_test(NAME equivalence_property COMMAND equivalence_property --variants 280 --validate-final)

# The same test must fail, and for the right reason, on each planted mistake.
add_executable(equivalence_with_mistakes property/planted_mistakes.c)
target_link_libraries(equivalence_with_mistakes PRIVATE equivalence)
target_link_options(equivalence_with_mistakes PRIVATE
  -Wl,--wrap=may_modify_atomically,--wrap=may_store,--wrap=build_expression
  -Wl,--wrap=facts_is_supplied,--wrap=may_speculate,--wrap=gained_write
  -Wl,--wrap=facts_mark_clamp,--wrap=facts_mark_irrelevant,--wrap=relies_on_uniformity)
function(add_planted_mistake mistake symptom)
  add_test(NAME finds_${mistake}
           COMMAND equivalence_with_mistakes --variants 40 --validate-final ${ARGN})
  set_tests_properties(finds_${mistake} PROPERTIES
    ENVIRONMENT "SPVMORPH_MISTAKE=${mistake};SPVMORPH_EXTRA_CORPUS=;SPVMORPH_APPS="
    PASS_REGULAR_EXPRESSION "${symptom}.* [1-9][0-9]* failures")
endfunction()
add_planted_mistake(relevant_rmw "another result at")
add_planted_mistake(open_guard "a fact says that it is dead")
add_planted_mistake(false_synonym "a fact says that they are synonyms" --only add_synonym)
add_planted_mistake(racing_store "data race")
add_planted_mistake(lax_replay "FAILED: a (mutant|subsequence)")
add_planted_mistake(optional_input "which the seed does not" --from claims --steps 20)
add_planted_mistake(hoisted_uniform "Uniform" --from claims --steps 20)
add_planted_mistake(skewed_iterations "push constant" --from claims --steps 5 --only split_loop)
add_planted_mistake(loop_dependence "Dependency" --from claims --steps 20)
add_planted_mistake(unmarked_clamp "only if it is clamped" --steps 60 --only add_variable,add_load)
add_planted_mistake(trusted_atomic "may be out of range")

# Each benchmarks/NAME.c is a program that scripts/benchmark runs.
file(GLOB benchmarks CONFIGURE_DEPENDS benchmarks/*.c)
foreach(source ${benchmarks})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name}_benchmark ${source})
  target_link_libraries(${name}_benchmark PRIVATE allocator test_support)
endforeach()

# Compiles a header with a layer's own include path. The wrong ones must exist, yet not be found.
function(add_include_test name layer header)
  add_test(NAME layers_${name} COMMAND ${CMAKE_C_COMPILER} -fsyntax-only -x c
    "-D$<JOIN:$<TARGET_PROPERTY:spvmorph_${layer},COMPILE_DEFINITIONS>,;-D>"
    "-I$<JOIN:$<TARGET_PROPERTY:spvmorph_${layer},INCLUDE_DIRECTORIES>,;-I>"
    -DHEADER="${header}" ${CMAKE_CURRENT_SOURCE_DIR}/layers/include_header.in
    COMMAND_EXPAND_LISTS)
  set_tests_properties(layers_${name} PROPERTIES
    REQUIRED_FILES ${PROJECT_SOURCE_DIR}/${header} ENVIRONMENT LC_ALL=C)
  if(name MATCHES "^forbid_")
    set_tests_properties(layers_${name} PROPERTIES
      PASS_REGULAR_EXPRESSION "${header}(: No such file|' file not found)")
  endif()
endfunction()
add_include_test(allow_shared_in_family transforms_memory transforms/shared/guard.h)
add_include_test(allow_own_header_in_family transforms_values transforms/values/rewrite_rules.h)
add_include_test(forbid_family_in_family transforms_memory transforms/values/rewrite_rules.h)
add_include_test(forbid_catalogue_in_family transforms_memory transforms/kinds.h)
add_include_test(forbid_shared_in_core transforms_core transforms/shared/guard.h)
add_include_test(allow_report_in_report fuzz_report fuzz/report/report.h)
add_include_test(allow_catalogue_in_campaign fuzz_campaign transforms/kinds.h)
add_include_test(forbid_report_in_campaign fuzz_campaign fuzz/report/report.h)

include(${CMAKE_CURRENT_SOURCE_DIR}/targets.cmake)
include(${CMAKE_CURRENT_SOURCE_DIR}/vulkan.cmake)

# The program with one kind that makes invalid modules, to test how that is reported.
add_executable(spvmorph_with_faulty_kind cli/faulty_kind.c)
target_link_libraries(spvmorph_with_faulty_kind PRIVATE spvmorph_cli spvmorph_warnings)
target_link_options(spvmorph_with_faulty_kind PRIVATE -Wl,--wrap=split_block)

# Each test_*.py drives the program as a user would.
file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(source ${cli_tests})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME cli_${name} COMMAND Python3::Interpreter -B ${source})
  set_tests_properties(cli_${name} PROPERTIES ENVIRONMENT "SPVMORPH_BUILD=${PROJECT_BINARY_DIR}")
endforeach()

# The longest start first, so that no processor idles at the end.
set_tests_properties(validity_property validity_of_long_variants validity_under_current_spirv_val
  cli_test_campaign cli_test_compat cli_test_install PROPERTIES COST 100)
