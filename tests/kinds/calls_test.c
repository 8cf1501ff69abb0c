/* add_call: where a function may be called, with what, and what becomes of its result. */
#include "ir/calls.h"
#include "tests/support/fixture.h"

/* %1 and %2 are entry points. Block %41 of the first and %51 of the second are dead. */
static const char two_stages[] =
    "; Version: 1.4\n"
    "OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %1 \"c\" %30 %31 OpEntryPoint Fragment %2 \"f\" %33\n"
    "OpExecutionMode %1 LocalSize 1 1 1 OpExecutionMode %2 OriginUpperLeft\n"
    "OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 OpDecorate %33 Location 0\n"
    "OpDecorate %30 DescriptorSet 0 OpDecorate %30 Binding 0\n"
    "%void = OpTypeVoid %bool = OpTypeBool %u = OpTypeInt 32 0 %f = OpTypeFloat 32\n"
    "%block = OpTypeStruct %u %to_block = OpTypePointer StorageBuffer %block\n"
    "%local = OpTypePointer Function %u %private = OpTypePointer Private %u\n"
    "%shared = OpTypePointer Workgroup %u %out = OpTypePointer Output %f\n"
    "%fn = OpTypeFunction %void %fn_mixed = OpTypeFunction %u %u %local\n"
    "%fn_shared = OpTypeFunction %void %shared\n"
    "%20 = OpConstant %u 2 %21 = OpConstant %u 0 %22 = OpConstant %f 1 %23 = OpUndef %u\n"
    "%no = OpConstantFalse %bool\n"
    "%30 = OpVariable %to_block StorageBuffer %31 = OpVariable %shared Workgroup\n"
    "%32 = OpVariable %private Private %21 %33 = OpVariable %out Output\n"
    "%1 = OpFunction %void None %fn %40 = OpLabel %43 = OpVariable %local Function %21\n"
    "%44 = OpCopyObject %u %20 OpSelectionMerge %42 None OpBranchConditional %no %41 %42\n"
    "%41 = OpLabel %45 = OpCopyObject %u %20 OpBranch %42 %42 = OpLabel OpReturn OpFunctionEnd\n"
    "%2 = OpFunction %void None %fn %50 = OpLabel %53 = OpCopyObject %u %20\n"
    "OpSelectionMerge %52 None OpBranchConditional %no %51 %52\n"
    "%51 = OpLabel %55 = OpCopyObject %u %20 OpBranch %52 %52 = OpLabel OpReturn OpFunctionEnd\n"
    "%3 = OpFunction %u None %fn_mixed %60 = OpFunctionParameter %u\n"
    "%61 = OpFunctionParameter %local %62 = OpLabel OpStore %61 %60 %63 = OpLoad %u %32\n"
    "OpReturnValue %63 OpFunctionEnd\n"
    "%4 = OpFunction %void None %fn %64 = OpLabel OpKill OpFunctionEnd\n"
    "%5 = OpFunction %void None %fn %65 = OpLabel %66 = OpDPdx %f %22 OpReturn OpFunctionEnd\n"
    "%6 = OpFunction %void None %fn %67 = OpLabel OpControlBarrier %20 %20 %21 OpReturn\n"
    "OpFunctionEnd\n"
    "%7 = OpFunction %void None %fn %68 = OpLabel %69 = OpCopyObject %to_block %30 OpReturn\n"
    "OpFunctionEnd\n"
    "%8 = OpFunction %void None %fn_shared %70 = OpFunctionParameter %shared %71 = OpLabel\n"
    "OpReturn OpFunctionEnd\n"
    "%9 = OpFunction %void Pure %fn %72 = OpLabel %73 = OpCopyObject %u %20 OpReturn\n"
    "OpFunctionEnd\n"
    "%10 = OpFunction %void None %fn %74 = OpLabel OpBranch %75\n"
    "%75 = OpLabel %77 = OpCopyObject %u %20 OpLoopMerge %76 %75 None\n"
    "OpBranchConditional %no %75 %76 %76 = OpLabel OpReturn OpFunctionEnd\n"
    "%11 = OpFunction %void None %fn %78 = OpLabel %79 = OpFunctionCall %void %10 OpReturn\n"
    "OpFunctionEnd\n";

#define DEAD(id) "{'blockIsDeadFact': {'blockId': " #id "}}, "
#define LIVE_SAFE(id) "{'functionIsLivesafeFact': {'functionId': " #id "}}, "
#define CALL "{'addCall': {'before': {'id': %u}, 'function': {'id': %u}}}"
#define CALL_WITH \
  "{'addCall': {'tag': %u, 'before': {'id': %u}, 'function': {'id': %u}, 'call': {%s}}}"
#define SINK "'sink': {'from': {'id': 30}, 'index': [{'id': 21}]}"

static Fixture *start(void) {
  return fixture_start(
      (Setup){two_stages, "vulkan1.2",
              DEAD(41) DEAD(51) LIVE_SAFE(3) LIVE_SAFE(6) LIVE_SAFE(8) LIVE_SAFE(10)
                  LIVE_SAFE(11) "{'pointeeValueIsIrrelevantFact': {'pointerId': 61}}"});
}

static void a_dead_call_stores_its_result_and_extends_the_interface(void **state) {
  (void)state;
  Fixture *fixture = start();
  assert_applies(fixture, CALL_WITH, 1, 45, 3, "'argument': [{'id': 44}], " SINK);
  assert_contains(fixture, "OpEntryPoint GLCompute %1 \"c\" %30 %31 %32\n");
  assert_contains(fixture,
                  "* = OpFunctionCall * %3 %44 *\n* = OpLoad * *\n* = OpIAdd * * *\n"
                  "* = OpAccessChain * %30 %21\nOpStore * *\n%45 = OpCopyObject");
  fixture_free(fixture);
}

static void a_live_call_stores_its_result_in_a_dead_block(void **state) {
  (void)state;
  Fixture *fixture = start();
  assert_applies(fixture, CALL_WITH, 1, 44, 3, SINK ", 'guard': {'predicate': 'constant'}");
  const Instruction *call = instruction_at(fixture->module, made_by(fixture, 1, SpvOpFunctionCall));
  const Instruction *store = instruction_at(fixture->module, made_by(fixture, 1, SpvOpStore));
  assert_int_equal(call->block, 40);
  assert_true(facts_say(fixture->facts, call->result, FACT_IRRELEVANT));
  assert_true(facts_say(fixture->facts, store->block, FACT_DEAD));

  assert_applies(fixture, CALL_WITH, 2, 44, 3, SINK);
  assert_false(made_by(fixture, 2, SpvOpStore));
  fixture_free(fixture);
}

static void arguments_keep_the_facts_of_parameters_true(void **state) {
  (void)state;
  Fixture *fixture = start();
  const Module *module = fixture->module;
  /* In live code an undefined value is passed over, and anywhere memory that matters. */
  assert_applies(fixture, CALL_WITH, 1, 44, 3, "'argument': [{'id': 23}]");
  assert_int_equal(opcode_of(module, operand_at(module, made_by(fixture, 1, SpvOpFunctionCall), 1)),
                   SpvOpConstantNull);
  assert_applies(fixture, CALL_WITH, 2, 45, 3, "'argument': [{'id': 43}]");
  const Id variable = operand_at(module, made_by(fixture, 2, SpvOpFunctionCall), 2);
  assert_int_not_equal(variable, 43);
  assert_true(facts_pointee_is_irrelevant(fixture->facts, variable, (Path){0}));

  assert_applies(fixture,
                 "{'addParameter': {'form': 'constant', "
                 "'use': {'instruction': {'id': 77}, 'operand': 0}}}");
  assert_applies(fixture, CALL_WITH, 3, 44, 10, "'argument': [{'id': 21}]");
  assert_int_equal(operand_at(module, made_by(fixture, 3, SpvOpFunctionCall), 1), 20);
  fixture_free(fixture);
}

static void only_dead_code_passes_shared_memory(void **state) {
  (void)state;
  Fixture *fixture = start();
  assert_refused(fixture, "call", CALL, 45, 8);
  assert_refused(fixture, "call", CALL_WITH, 1, 44, 8, "'argument': [{'id': 31}]");
  assert_refused(fixture, "call", CALL_WITH, 1, 55, 8, "'argument': [{'id': 31}]");
  assert_applies(fixture, CALL_WITH, 1, 45, 8, "'argument': [{'id': 31}]");
  fixture_free(fixture);
}

static void the_callee_must_suit_the_stage_and_its_resources(void **state) {
  (void)state;
  static const struct {
    uint32_t callee, allowed, refused;
  } cases[] = {{4, 55, 45}, {5, 55, 45}, {6, 45, 55}, {7, 45, 55}};
  Fixture *fixture = start();
  for (size_t i = 0; i < LENGTH(cases); i++) {
    assert_refused(fixture, "function", CALL, cases[i].refused, cases[i].callee);
    assert_applies(fixture, CALL, cases[i].allowed, cases[i].callee);
  }
  fixture_free(fixture);
}

static void live_code_calls_only_what_is_safe_there(void **state) {
  (void)state;
  Fixture *fixture = start();
  assert_refused(fixture, "function", CALL, 44, 7);
  assert_refused(fixture, "function", CALL, 44, 6);  /* A barrier. */
  assert_refused(fixture, "function", CALL, 63, 10); /* A loop, outside an entry point. */
  assert_applies(fixture, CALL, 44, 10);
  assert_refused(fixture, "function", CALL, 53, 10); /* It is a compute function now. */
  fixture_free(fixture);
}

static void no_call_recurses_or_breaks_a_promise(void **state) {
  (void)state;
  Fixture *fixture = start();
  assert_refused(fixture, "function", CALL, 45, 2);
  assert_refused(fixture, "function", CALL, 45, 20);
  assert_refused(fixture, "function", CALL, 63, 3);
  assert_refused(fixture, "before", CALL, 73, 3);
  assert_applies(fixture,
                 "{'addDeadBlock': {'tag': 1, 'before': {'id': 77}, "
                 "'guard': {'predicate': 'constant'}}}");
  const char *in_dead_block = "'before': {'tag': 1, 'part': 65785}";
  assert_refused(fixture, "function", "{'addCall': {%s, 'function': {'id': 11}}}", in_dead_block);
  assert_applies(fixture, "{'addCall': {%s, 'function': {'id': 9}}}", in_dead_block);
  fixture_free(fixture);
}

static void calls_stop_before_inlining_multiplies_code(void **state) {
  (void)state;
  Fixture *fixture = start();
  for (unsigned i = 0; i < 8; i++) assert_true(try_step(fixture, CALL, 45, 11));
  assert_int_equal(inlined_copies(fixture->module, 10, 100), 8);
  assert_int_equal(inlined_size(fixture->module, 11, 100), 15);
  assert_refused(fixture, "function", CALL, 45, 11);
  assert_refused(fixture, "function", CALL, 45, 10);
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_dead_call_stores_its_result_and_extends_the_interface),
      cmocka_unit_test(a_live_call_stores_its_result_in_a_dead_block),
      cmocka_unit_test(arguments_keep_the_facts_of_parameters_true),
      cmocka_unit_test(only_dead_code_passes_shared_memory),
      cmocka_unit_test(the_callee_must_suit_the_stage_and_its_resources),
      cmocka_unit_test(live_code_calls_only_what_is_safe_there),
      cmocka_unit_test(no_call_recurses_or_breaks_a_promise),
      cmocka_unit_test(calls_stop_before_inlining_multiplies_code),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
