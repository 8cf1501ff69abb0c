/* Values and resources that are in scope, and that steps must leave alone all the same. */
#include "tests/support/fixture.h"

static const char two_stages[] =
    "; Version: 1.3\n"
    "OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %compute \"c\" OpEntryPoint Vertex %vertex \"v\"\n"
    "OpExecutionMode %compute LocalSize 1 1 1 OpDecorate %10 BuiltIn WorkgroupSize\n"
    "OpDecorate %block Block OpMemberDecorate %block 0 Offset 0\n"
    "OpDecorate %12 DescriptorSet 0 OpDecorate %12 Binding 0\n"
    "OpDecorate %13 DescriptorSet 0 OpDecorate %13 Binding 1\n"
    "%void = OpTypeVoid %fn = OpTypeFunction %void %u = OpTypeInt 32 0 %u3 = OpTypeVector %u 3\n"
    "%block = OpTypeStruct %u %to_block = OpTypePointer StorageBuffer %block\n"
    "%9 = OpSpecConstant %u 1 %10 = OpSpecConstantComposite %u3 %9 %9 %9\n"
    "%11 = OpSpecConstantOp %u CompositeExtract %10 0\n"
    "%12 = OpVariable %to_block StorageBuffer %13 = OpVariable %to_block StorageBuffer\n"
    "%vertex = OpFunction %void None %fn %1 = OpLabel %20 = OpCopyObject %u %9\n"
    "OpReturn OpFunctionEnd\n"
    "%compute = OpFunction %void None %fn %2 = OpLabel %21 = OpCopyObject %to_block %12\n"
    "%22 = OpCopyObject %u %9 %23 = OpCopyObject %u %9 OpReturn OpFunctionEnd\n";

#define COPY "{'addSynonym': {'before': {'id': %u}, 'x': %s, 'identity': 'copy'}}"
#define INCREMENT                                                                        \
  "{'addAtomicRmw': {'before': {'id': %u}, 'opcode': 'OpAtomicIIncrement', 'scope': 1, " \
  "'pointer': {'from': {'id': %u}, 'index': [{'literal': {'type': 'u32'}}]}}}"

static void constants_made_from_the_workgroup_size_are_not_used(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){two_stages});
  assert_refused(fixture, "x", COPY, 20, "{'id': 10}");
  assert_refused(fixture, "x", COPY, 20, "{'id': 11}");
  assert_applies(fixture, COPY, 20, "{'id': 9}");
  fixture_free(fixture);
}

static void an_irrelevant_buffer_stays_with_the_entry_point_that_uses_it(void **state) {
  (void)state;
  Fixture *fixture = fixture_start(
      (Setup){two_stages, .facts = "{'pointeeValueIsIrrelevantFact': {'pointerId': 12}}, "
                                   "{'pointeeValueIsIrrelevantFact': {'pointerId': 13}}"});
  assert_refused(fixture, "pointer", INCREMENT, 20, 12);
  assert_applies(fixture, INCREMENT, 22, 12);
  assert_applies(fixture, INCREMENT, 22, 13);
  fixture_free(fixture);
}

static void the_clamp_of_an_irrelevant_index_is_neither_irrelevant_nor_used(void **state) {
  (void)state;
  Fixture *fixture =
      fixture_start((Setup){two_stages, .facts = "{'idIsIrrelevant': {'resultId': 22}}"});
  assert_applies(fixture,
                 "{'addVariable': {'tag': 1, 'storageClass': 'Private', 'type': 'u32[3]'}}");
  assert_applies(fixture,
                 "{'addLoad': {'tag': 2, 'before': {'id': 23}, "
                 "'pointer': {'from': {'tag': 1, 'part': 59}, 'index': [{'id': 22}]}}}");
  const Id clamp = result_at(fixture->module, made_by(fixture, 2, SpvOpUMod));
  assert_true(clamp && !facts_say(fixture->facts, clamp, FACT_IRRELEVANT));
  assert_refused(fixture, "x", COPY, 23, "{'tag': 2, 'part': 137}");
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(constants_made_from_the_workgroup_size_are_not_used),
      cmocka_unit_test(an_irrelevant_buffer_stays_with_the_entry_point_that_uses_it),
      cmocka_unit_test(the_clamp_of_an_irrelevant_index_is_neither_irrelevant_nor_used),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
