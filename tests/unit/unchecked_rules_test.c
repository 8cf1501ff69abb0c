/* Edits that SPIRV-Tools 2023.1 lets pass, and that the reducer must refuse by itself. */
#include "fuzz/minimize/reduce/unchecked_rules.h"

#include "tests/support/fixture.h"

static const char assembly[] =
    "; Version: 1.5\nOpCapability Shader OpCapability PhysicalStorageBufferAddresses\n"
    "OpMemoryModel PhysicalStorageBuffer64 GLSL450 OpEntryPoint GLCompute %main \"main\" %20\n"
    "OpExecutionMode %main LocalSize 1 1 1\n"
    "%void = OpTypeVoid %action = OpTypeFunction %void %1 = OpTypeInt 32 0\n"
    "%2 = OpTypeVector %1 2 %one = OpConstant %1 1 %none = OpConstantNull %2\n"
    "%10 = OpTypeStruct %2 %1 %outer = OpTypeArray %10 %one %null = OpConstantNull %outer\n"
    "%11 = OpSpecConstantOp %outer CompositeInsert %one %null 0 0 1\n"
    "%private = OpTypePointer Private %2 %20 = OpVariable %private Private %none\n"
    "%physical = OpTypePointer PhysicalStorageBuffer %1\n"
    "%main = OpFunction %void None %action %entry = OpLabel %loaded = OpLoad %2 %20\n"
    "%21 = OpBitcast %physical %loaded OpReturn OpFunctionEnd\n";

static bool is_kept(Id edited, uint32_t operand, uint32_t word) {
  Fixture *fixture = fixture_start((Setup){assembly});
  Module copy = {0};
  module_copy(&copy, fixture->module);
  module_set_operand(&copy, definition_of(&copy, edited), operand, word);
  const bool kept = keeps_unchecked_rules(&copy, fixture->module);
  module_free(&copy);
  fixture_free(fixture);
  return kept;
}

static void the_indices_of_a_specialized_insertion_lead_to_its_part(void **state) {
  (void)state;
  assert_true(is_kept(11, 5, 0));
  assert_false(is_kept(11, 5, 2));
  assert_false(is_kept(10, 0, 1));
  assert_true(is_kept(10, 1, 2));
}

static void no_logical_pointer_is_cast(void **state) {
  (void)state;
  assert_false(is_kept(21, 0, 20));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_indices_of_a_specialized_insertion_lead_to_its_part),
      cmocka_unit_test(no_logical_pointer_is_cast),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
