#include "tests/support/fixture.h"

#define FLIP "{'flipResultSign': {'tag': 1, 'instruction': {'id': 20}}}"

/* The instruction's result is %20. */
static Fixture *start(const char *instruction, const char *annotations, const char *facts) {
  Text text = {0};
  text_format(
      &text,
      "OpCapability Shader OpCapability Int64 OpCapability Float64 OpCapability ImageQuery\n"
      "OpCapability StorageBuffer16BitAccess %%glsl = OpExtInstImport \"GLSL.std.450\"\n"
      "OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %%1 \"main\" %%texture\n"
      "OpExecutionMode %%1 LocalSize 1 1 1\n"
      "OpDecorate %%texture DescriptorSet 0 OpDecorate %%texture Binding 0 %s\n"
      "%%void = OpTypeVoid %%action = OpTypeFunction %%void %%f = OpTypeFloat 32\n"
      "%%u = OpTypeInt 32 0 %%i = OpTypeInt 32 1 %%i64 = OpTypeInt 64 1 %%i16 = OpTypeInt 16 1\n"
      "%%d = OpTypeFloat 64 %%u2 = OpTypeVector %%u 2 %%f2 = OpTypeVector %%f 2\n"
      "%%image = OpTypeImage %%f 2D 0 0 0 1 Unknown %%bound = OpTypePointer UniformConstant "
      "%%image\n"
      "%%texture = OpVariable %%bound UniformConstant %%10 = OpConstant %%u 3 %%11 = OpConstant "
      "%%i 5\n"
      "%%half = OpConstant %%f 0.5 %%pair = OpConstantNull %%f2 %%double = OpConstant %%d 2\n"
      "%%1 = OpFunction %%void None %%action %%2 = OpLabel %%picture = OpLoad %%image %%texture\n"
      "%%20 = %s OpReturn OpFunctionEnd\n",
      annotations, instruction);
  Fixture *fixture = fixture_start((Setup){text.items, "vulkan1.2", facts});
  ARRAY_FREE(text);
  return fixture;
}

static void test_flips_each_instruction_that_allows_it(void **state) {
  (void)state;
  static const char *const instructions[] = {"OpIAdd %u %10 %11",
                                             "OpISub %i %10 %11",
                                             "OpIMul %u %10 %10",
                                             "OpSNegate %i %11",
                                             "OpSDiv %i %11 %11",
                                             "OpSRem %i %11 %11",
                                             "OpSMod %i %11 %11",
                                             "OpNot %u %10",
                                             "OpShiftRightLogical %u %10 %11",
                                             "OpShiftRightArithmetic %i %11 %10",
                                             "OpBitwiseAnd %u %10 %10",
                                             "OpBitCount %i %10",
                                             "OpSConvert %i64 %11",
                                             "OpConvertFToS %i %half",
                                             "OpBitcast %u %half",
                                             "OpImageQueryLevels %i %picture",
                                             "OpImageQuerySizeLod %u2 %picture %11",
                                             "OpExtInst %i %glsl SAbs %11",
                                             "OpExtInst %i %glsl SSign %11",
                                             "OpExtInst %u %glsl UMin %10 %10",
                                             "OpExtInst %i %glsl SMax %11 %11",
                                             "OpExtInst %u %glsl UClamp %10 %10 %10",
                                             "OpExtInst %i %glsl FindUMsb %10",
                                             "OpExtInst %u %glsl PackHalf2x16 %pair",
                                             "OpExtInst %u2 %glsl UnpackDouble2x32 %double"};
  for (size_t i = 0; i < LENGTH(instructions); i++) {
    Fixture *fixture = start(instructions[i], "", NULL);
    const Module *module = fixture->module;
    const Instruction old = *instruction_at(module, definition_of(module, 20));
    assert_applies(fixture, FLIP);
    const Id flipped = result_at(module, made_by(fixture, 1, old.opcode));
    assert_int_equal(opcode_of(module, 20), SpvOpBitcast);
    assert_int_equal(operand_of(module, 20, 0), flipped);
    assert_int_equal(type_of(module, 20), old.type);
    assert_int_equal(synonymy_of_types(module, old.type, type_of(module, flipped)),
                     SYNONYMS_OF_OTHER_SIGN);
    fixture_free(fixture);
  }
}

static void assert_stays(const char *instruction, const char *annotations, const char *facts) {
  Fixture *fixture = start(instruction, annotations, facts);
  assert_refused(fixture, "instruction", FLIP);
  fixture_free(fixture);
}

static void test_refuses_where_the_sign_matters(void **state) {
  (void)state;
  static const char *const instructions[] = {"OpUDiv %u %10 %10",
                                             "OpUMod %u %10 %10",
                                             "OpConvertFToU %u %half",
                                             "OpBitReverse %u %10",
                                             "OpBitFieldSExtract %i %11 %10 %10",
                                             "OpCopyObject %u %10",
                                             "OpBitcast %u %11",
                                             "OpSConvert %i16 %11",
                                             "OpFNegate %f %half"};
  for (size_t i = 0; i < LENGTH(instructions); i++) assert_stays(instructions[i], "", NULL);
  assert_stays("OpIAdd %u %10 %10", "OpDecorate %20 RelaxedPrecision", NULL);
  assert_stays("OpIAdd %u %10 %10",
               "OpDecorate %5 NoSignedWrap %5 = OpDecorationGroup OpGroupDecorate %5 %20", NULL);
}

static void test_keeps_facts_and_decorations_true(void **state) {
  (void)state;
  Fixture *fixture = start("OpIAdd %u %10 %10", "", NULL);
  assert_applies(fixture, FLIP);
  Part flipped = {operand_of(fixture->module, 20, 0)};
  assert_int_equal(facts_synonymy(fixture->facts, 20, &flipped), SYNONYMS_OF_OTHER_SIGN);
  fixture_free(fixture);

  fixture = start("OpIAdd %u %10 %10", "OpDecorate %20 NoSignedWrap", NULL);
  assert_applies(fixture, FLIP);
  flipped.object = operand_of(fixture->module, 20, 0);
  assert_true(has_decoration(fixture->module, flipped.object, SpvDecorationNoSignedWrap));
  assert_int_equal(facts_synonymy(fixture->facts, 20, &flipped), NOT_SYNONYMS);
  fixture_free(fixture);

  assert_stays("OpISub %u %10 %10", "", "{'idIsIrrelevant': {'resultId': 10}}");
  fixture = start("OpExtInst %u %glsl UMin %10 %10", "", NULL);
  facts_mark_clamp(fixture->facts, 20);
  assert_refused(fixture, "instruction", FLIP);
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_flips_each_instruction_that_allows_it),
      cmocka_unit_test(test_refuses_where_the_sign_matters),
      cmocka_unit_test(test_keeps_facts_and_decorations_true),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
