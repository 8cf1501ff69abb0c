/* What a seed claims of its values and loops stays true, and so does what live-safe code counts
 * on. */
#include "tests/support/awkward.h"
#include "tests/support/bench.h"
#include "tests/support/flow_seed.h"

#define SPLIT "{'splitLoop': {'loop': {'ordinal': %u}, 'iterations': {'id': %u}}}"
#define PUSH "{'pushThroughVariable': {'use': {'instruction': {'id': %u}}, 'form': 'direct'%s}}"

static void a_uniform_value_stays_behind_its_branch(void **state) {
  (void)state;
#define FLATTEN "{'flattenConditional': {'selection': {'ordinal': %u}}}"
#define HOIST "{'moveInstruction': {'instruction': {'id': 22}, 'up': true}}"
  Fixture *fixture = start_awkward("claims", (Setup){0});
  assert_refused(fixture, "selection", FLATTEN, ordinal_of_end(fixture, 10));
  assert_refused(fixture, "instruction", HOIST);
  finish_equivalent(fixture);

  /* This one is uniform wherever it is computed. */
  const Bench bench = {
      "%20 = OpIEqual %bool %14 %one OpSelectionMerge %25 None OpBranchConditional %20 %21 %25\n"
      "%21 = OpLabel %22 = OpIAdd %u %one %two OpBranch %25 %25 = OpLabel\n"
      "%99 = OpCopyObject %v4 %10",
      .decorations = "OpDecorate %22 Uniform"};
  fixture = start_bench(bench);
  assert_applies(fixture, FLATTEN, ordinal_of_end(fixture, 4));
  finish_equivalent(fixture);
  fixture = start_bench(bench);
  assert_applies(fixture, HOIST);
  finish_equivalent(fixture);
}

static void a_uniform_value_stays_behind_a_call_that_may_kill(void **state) {
  (void)state;
  Fixture *fixture = start_bench(
      (Bench){"%21 = OpFunctionCall %void %50 %22 = OpNot %u %14 %99 = OpCopyObject %v4 %10",
              .decorations = "OpDecorate %22 Uniform",
              .globals = "%50 = OpFunction %void None %type %51 = OpLabel OpKill OpFunctionEnd"});
  assert_refused(fixture, "instruction", HOIST);
  assert_refused(fixture, "instruction", "{'moveInstruction': {'instruction': {'id': 21}}}");
  assert_applies(fixture, "{'moveInstruction': {'instruction': {'id': 22}}}");
  finish_equivalent(fixture);
}

static void an_index_is_uniform_only_within_its_loop(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      "OpBranch %30 %30 = OpLabel %31 = OpPhi %u %zero %4 %36 %30\n"
      "%35 = OpAccessChain %to_lane %21 %zero %31 %zero %36 = OpIAdd %u %31 %one\n"
      "%33 = OpULessThan %bool %36 %two OpLoopMerge %40 %30 None OpBranchConditional %33 %30 %40\n"
      "%40 = OpLabel %99 = OpCopyObject %v4 %10",
      .decorations = "OpDecorate %block Block OpMemberDecorate %block 0 Offset 0\n"
                     "OpDecorate %table ArrayStride 16",
      .globals =
          "%length = OpConstant %u 4 %table = OpTypeArray %v4 %length\n"
          "%block = OpTypeStruct %table %to_block = OpTypePointer PushConstant %block\n"
          "%to_lane = OpTypePointer PushConstant %f %21 = OpVariable %to_block PushConstant"});
#define LOAD_LANE "{'addLoad': {'before': {'id': %u}, 'pointer': {'from': {'id': 35}}}}"
  assert_refused(fixture, "before", LOAD_LANE, 99);
  assert_applies(fixture, LOAD_LANE, 36);
  finish_equivalent(fixture);
}

static void a_loop_is_split_at_a_count_that_keeps_its_indices_uniform(void **state) {
  (void)state;
  Fixture *fixture = start_awkward("claims", (Setup){0});
  assert_refused(fixture, "iterations", SPLIT, ordinal_of_end(fixture, 30), 11);
  assert_applies(fixture,
                 "{'addLoad': {'tag': 1, 'before': {'id': 11}, 'pointer': {'from': {'id': 4}, "
                 "'index': [{'literal': {'type': 'u32'}}, {'literal': {'type': 'u32'}}]}}}");
  assert_applies(fixture,
                 "{'splitLoop': {'loop': {'ordinal': %u}, 'iterations': {'tag': 1, 'part': 61}}}",
                 ordinal_of_end(fixture, 30));
  finish_equivalent(fixture);
}

static void independent_iterations_stay_so(void **state) {
  (void)state;
#define ACCESS "{'%s': {'before': {'id': %u}, 'pointer': {'from': {'tag': 1, 'part': 59}}%s}}"
#define ONE ", 'value': {'literal': {'type': 'u32', 'bits': 1}}"
  Fixture *fixture = start_awkward("claims", (Setup){0});
  assert_refused(fixture, "use", PUSH, 57, "");
  assert_applies(fixture, PUSH, 38, "");
  assert_applies(fixture, "{'addVariable': {'tag': 1, 'storageClass': 'Private', 'type': 'u32'}}");
  assert_refused(fixture, "before", ACCESS, "addStore", 57, ONE);
  assert_applies(fixture, ACCESS, "addLoad", 57, "");

  /* A callee is part of the loop, but its own variables are new in each iteration. */
  assert_applies(fixture,
                 "{'outlineRegion': {'tag': 2, 'region': {'from': {'id': 57}, "
                 "'until': {'ordinal': %u}}}}",
                 ordinal_after(fixture, 57, 1));
  assert_refused(fixture, "use", PUSH, 57, ", 'global': true");
  assert_applies(fixture, PUSH, 57, "");
  assert_refused(fixture, "call", "{'inlineFunction': {'call': {'tag': 2, 'part': 57}}}");
  finish_equivalent(fixture);
}

static void independent_iterations_read_no_more_of_what_they_write(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      "OpBranch %30 %30 = OpLabel %31 = OpPhi %u %zero %4 %36 %34 %33 = OpULessThan %bool %31 "
      "%two\n"
      "OpLoopMerge %40 %34 DependencyLength 2 OpBranchConditional %33 %34 %37 %37 = OpLabel\n"
      "OpBranch %40 %34 = OpLabel\n"
      "%35 = OpAccessChain %to_v4 %16 %one %31 OpStore %35 %10 %36 = OpIAdd %u %31 %one\n"
      "OpBranch %30 %40 = OpLabel %42 = OpLoad %pair %16\n"
      "%41 = OpFunctionCall %void %50 %99 = OpCopyObject %v4 %10",
      .globals = "%50 = OpFunction %void None %type %51 = OpLabel OpReturn OpFunctionEnd",
      .facts = "{'functionIsLivesafeFact': {'functionId': 50}}"});
#define LOAD "{'addLoad': {'before': {'id': %u}, 'pointer': {'from': {'id': 16}}}}"
#define CALL "{'addCall': {'before': {'id': %u}, 'function': {'id': 50}}}"
  assert_refused(fixture, "before", LOAD, 36);
  assert_refused(fixture, "instruction", "{'propagateInstruction': {'instruction': {'id': 42}}}");
  assert_applies(fixture, LOAD, 99);
  assert_refused(fixture, "function", CALL, 36);
  assert_applies(fixture, CALL, 99);
  finish_equivalent(fixture);
}

/* %50 is live-safe, calls %60, and divides by the Private %21. */
static Fixture *start_with_live_safe_function(const char *decorations) {
  return start_bench((Bench){
      "%30 = OpUDiv %u %14 %22 %31 = OpFunctionCall %void %50 %99 = OpCopyObject %v4 %10",
      .decorations = decorations,
      .globals = "%22 = OpConstant %u 5 %private = OpTypePointer Private %u\n"
                 "%21 = OpVariable %private Private %one\n"
                 "%50 = OpFunction %void None %type %51 = OpLabel %52 = OpFunctionCall %void %60\n"
                 "OpReturn OpFunctionEnd %60 = OpFunction %void None %type %61 = OpLabel\n"
                 "%62 = OpLoad %u %21 %63 = OpUDiv %u %two %62 OpReturn OpFunctionEnd",
      .facts =
          "{'functionIsLivesafeFact': {'functionId': 50}}, {'idIsIrrelevant': {'resultId': 22}}"});
}

static void replay_refuses_what_a_later_step_would_make_unsound(void **state) {
  (void)state;
  Fixture *fixture = start_with_live_safe_function("");
  assert_refused(fixture, "global", PUSH, 63, ", 'global': true");
  assert_refused(fixture, "pointer",
                 "{'saveAndRestore': {'before': {'id': 30}, 'pointer': {'from': {'id': 21}}}}");
#define OBSCURE                                                                         \
  "{'obscureOperand': {'use': {'instruction': {'id': 30}, 'operand': %u}, 'identity': " \
  "'add_zero'}}"
  assert_refused(fixture, "use", OBSCURE, 1);
  assert_applies(fixture, OBSCURE, 0);
  fixture_free(fixture);
}

static void a_function_that_claims_uniformity_gets_no_live_call(void **state) {
  (void)state;
  Fixture *fixture = start_with_live_safe_function("OpDecorate %63 Uniform");
  assert_refused(fixture, "function", CALL, 30);
  fixture_free(fixture);
  fixture = start_with_live_safe_function("");
  assert_applies(fixture, CALL, 30);
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_uniform_value_stays_behind_its_branch),
      cmocka_unit_test(a_uniform_value_stays_behind_a_call_that_may_kill),
      cmocka_unit_test(an_index_is_uniform_only_within_its_loop),
      cmocka_unit_test(a_loop_is_split_at_a_count_that_keeps_its_indices_uniform),
      cmocka_unit_test(independent_iterations_stay_so),
      cmocka_unit_test(independent_iterations_read_no_more_of_what_they_write),
      cmocka_unit_test(replay_refuses_what_a_later_step_would_make_unsound),
      cmocka_unit_test(a_function_that_claims_uniformity_gets_no_live_call),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
