#include "ir/effects.h"
#include "facts/divergence.h"
#include "tests/support/fixture.h"

static const char shader[] =
    "OpCapability Shader\n"
    "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
    "OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Fragment %1 \"main\"\n"
    "OpExecutionMode %1 OriginUpperLeft\n"
    "%void = OpTypeVoid\n"
    "%action = OpTypeFunction %void\n"
    "%float = OpTypeFloat 32\n"
    "%uint = OpTypeInt 32 0\n"
    "%pointer = OpTypePointer Function %float\n"
    "%one = OpConstant %float 1\n"
    "%two = OpConstant %uint 2\n"
    "%1 = OpFunction %void None %action\n"
    "%start = OpLabel\n"
    "%10 = OpVariable %pointer Function %one\n"
    "%11 = OpIAdd %uint %two %two\n"
    "%12 = OpUDiv %uint %two %two\n"
    "%13 = OpConvertFToU %uint %one\n"
    "%14 = OpLoad %float %10\n"
    "%15 = OpLoad %float %10 Volatile\n"
    "%16 = OpExtInst %float %glsl Sqrt %one\n"
    "%17 = OpExtInst %float %glsl Modf %one %10\n"
    "%18 = OpFunctionCall %void %2\n"
    "%19 = OpFunctionCall %void %3\n"
    "OpReturn\nOpFunctionEnd\n"
    "%2 = OpFunction %void None %action\n%a = OpLabel\nOpReturn\nOpFunctionEnd\n"
    "%3 = OpFunction %void None %action\n%b = OpLabel\n"
    "%20 = OpDPdx %float %one\n"
    "OpReturn\nOpFunctionEnd\n";

static void instructions_are_classified(void **state) {
  static const struct {
    Id id;
    Effect effect;
    bool convergent;
  } cases[] = {
      {10, EFFECT_ANY},   {11, EFFECT_NONE},      {12, EFFECT_PARTIAL},     {13, EFFECT_PARTIAL},
      {14, EFFECT_READS}, {15, EFFECT_ANY},       {16, EFFECT_NONE},        {17, EFFECT_ANY},
      {18, EFFECT_ANY},   {19, EFFECT_ANY, true}, {20, EFFECT_READS, true},
  };
  (void)state;
  Fixture *fixture = fixture_start((Setup){shader});
  for (size_t i = 0; i < LENGTH(cases); i++) {
    const Handle handle = definition_of(fixture->module, cases[i].id);
    assert_int_equal(effect_of(fixture->module, handle), cases[i].effect);
    assert_int_equal(is_convergent(fixture->module, handle), cases[i].convergent);
  }
  assert_true(reaches_convergent(fixture->module, 1));
  assert_false(reaches_convergent(fixture->module, 2));
  assert_false(observes_active_invocations(fixture->module));
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(instructions_are_classified)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
