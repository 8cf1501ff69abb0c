/* Operands and constants at other widths. The seed's sum is compared after each step. */
#include <stdio.h>

#include "tests/support/word_seed.h"

#define WIDTHS                                                                                 \
  "OpCapability Int8 OpCapability Int16 OpCapability Int64 OpCapability Float16 OpCapability " \
  "Float64"
#define OPERAND AT_SUM("obscureOperand", 0)
#define CONSTANT AT_SUM("obscureConstant", 1)
#define AS(type, lane) \
  "'identity': 'add_and_subtract_constant', 'c': 32768, 'asType': '" type "', 'lane': " #lane
#define FROM(type, bits, conversions) \
  "'form': 'conversions', 'type': '" type "', 'bits': '" #bits "', 'conversion': [" conversions "]"
#define TO(opcode, type) "{'opcode': 'Op" #opcode "', 'type': '" type "'}"

typedef struct {
  const char *fields;
  const char *outcome; /* Lines of the variant, or the field that is refused. */
} Case;

static void check_effects(bool of_constant, const Case *cases, size_t count) {
  for (size_t i = 0; i < count; i++) {
    Fixture *fixture = fixture_start((Setup){PLAIN_WORD_SEED(WIDTHS), "vulkan1.1"});
    assert_true(of_constant ? try_step(fixture, CONSTANT, cases[i].fields)
                            : try_step(fixture, OPERAND, cases[i].fields));
    assert_contains(fixture, cases[i].outcome);
    finish_equivalent(fixture);
  }
}

static void an_identity_works_on_another_shape_a_lane_or_a_wider_type(void **state) {
  (void)state;
  static const Case cases[] = {
      {AS("i16x2", 0), "* = OpBitcast * %20\n* = OpIAdd * * *\n* = OpISub * * *\n* = OpBitcast %1"},
      {AS("i16x2", 2), "* = OpBitcast * %20\n* = OpCompositeExtract * * 1\n* = OpIAdd"},
      {AS("i16x2", 2), "* = OpConstant * -32768"},
      {AS("u64", 0), "* = OpUConvert * %20"},
      {AS("i64", 0), "* = OpSConvert * %20"},
  };
  check_effects(false, cases, LENGTH(cases));
}

static void other_shapes_are_refused(void **state) {
  (void)state;
  static const Case cases[] = {
      {AS("u16", 0), "as_type"},   /* Too narrow. */
      {AS("u64x2", 0), "as_type"}, /* Too many components. */
      {AS("f16x2", 0), "as_type"}, /* The bits could be a NaN. */
      {AS("i16x2", 3), "lane"},    {AS("u64", 1), "lane"},
  };
  Fixture *fixture = fixture_start((Setup){PLAIN_WORD_SEED(WIDTHS), "vulkan1.1"});
  for (size_t i = 0; i < LENGTH(cases); i++) {
    assert_refused(fixture, cases[i].outcome, OPERAND, cases[i].fields);
  }
  assert_refused(fixture, "as_type", "{'obscureOperand': {'use': {'instruction': {'id': 22}}, %s}}",
                 AS("i16x2", 0));
  fixture_free(fixture);
  fixture = fixture_start((Setup){PLAIN_WORD_SEED(""), "vulkan1.1"});
  assert_refused(fixture, "as_type", OPERAND, AS("i16x2", 0));
  assert_refused(fixture, "type", CONSTANT, FROM("i16", 1, TO(SConvert, "i32")));
  fixture_free(fixture);
}

static void a_constant_comes_from_conversions(void **state) {
  (void)state;
  static const Case cases[] = {
      {FROM("i16", 65236, TO(Bitcast, "u16")), "* = OpConstant * -300"},
      {FROM("i16", 65236, TO(Bitcast, "u16")), "* = OpBitcast * *\n* = OpUConvert %1"},
      {FROM("u16x2", 5, TO(Bitcast, "u32")), "* = OpBitcast %1 *\n%30 = OpIAdd"},
      {FROM("u32", 2155905152,
            TO(Bitcast, "i8x4") "," TO(SConvert, "i16x4") "," TO(CompositeExtract, "i16")),
       "* = OpCompositeExtract * * 3"},
      /* -2.5 as a half. */
      {FROM("f16", 49408, TO(FConvert, "f64") "," TO(ConvertFToS, "i8")), "* = OpFConvert"},
      {FROM("i8", 128, TO(ConvertSToF, "f32") "," TO(Bitcast, "i32")), "* = OpConvertSToF"},
      {FROM("i8", 128, TO(ConvertUToF, "f16") "," TO(ConvertFToU, "u64")), "* = OpConvertUToF"},
      {FROM("i8", 255, TO(SConvert, "i64")) ", 'specialized': true", "OpSpecConstantOp * SConvert"},
  };
  check_effects(true, cases, LENGTH(cases));
}

static void conversions_without_an_exact_result_are_refused(void **state) {
  (void)state;
  static const Case cases[] = {
      {FROM("f16", 31744, TO(Bitcast, "u16")), "bits"},                          /* An infinity. */
      {FROM("f16", 32768, TO(Bitcast, "u16")), "bits"},                          /* -0. */
      {FROM("u16", 1, TO(Bitcast, "f16") "," TO(Bitcast, "i16")), "conversion"}, /* A denormal. */
      {FROM("u16", 2049, TO(ConvertUToF, "f16") "," TO(Bitcast, "i16")), "conversion"},
      {FROM("f16", 49408, TO(ConvertFToU, "u32")), "conversion"}, /* Negative. */
      {FROM("f16", 22528, TO(ConvertFToS, "i8")), "conversion"},  /* 128. */
      {FROM("u16", 1, TO(UConvert, "i32")), "conversion"},
      {FROM("u16", 1, TO(Bitcast, "u32")), "conversion"},
      {FROM("u16", 1, TO(Bitcast, "u8x2")), "conversion"}, /* It must end in a scalar. */
      {FROM("u16", 1, ""), "conversion"},
      {FROM("u16", 1, TO(Bitcast, "i16")) ", 'specialized': true", "conversion"},
      {FROM("u16", 1, TO(UConvert, "u32")) ", 'specialized': true", "conversion"}, /* Needs 1.4. */
      {"'form': 'product', 'type': 'f32'", "product"},
      {"'form': 'product', 'type': 'u32'", "type"},
      {"'form': 'product', 'type': 'f32', 'product': {'rows': 5, 'inner': 1, 'columns': 1}",
       "product"},
      {"'form': 'product', 'type': 'f32', 'product': {'rows': 2, 'inner': 1, 'columns': 1, "
       "'doubled': true}",
       "product"},
  };
  Fixture *fixture = fixture_start((Setup){PLAIN_WORD_SEED(WIDTHS), "vulkan1.1"});
  for (size_t i = 0; i < LENGTH(cases); i++) {
    assert_refused(fixture, cases[i].outcome, CONSTANT, cases[i].fields);
  }
  fixture_free(fixture);
}

static void a_constant_comes_from_each_product(void **state) {
  (void)state;
  static const char *const opcodes[] = {
      "OpFMul", "OpVectorTimesScalar", "OpVectorTimesScalar", "OpOuterProduct",
      "OpDot",  "OpVectorTimesMatrix", "OpMatrixTimesVector", "OpMatrixTimesMatrix"};
  char fields[256];
  for (uint32_t i = 0; i < LENGTH(opcodes); i++) {
    snprintf(
        fields, sizeof fields,
        "'form': 'product', 'type': 'f16', 'product': {'rows': %u, 'inner': %u, 'columns': %u,"
        "'left': 3084412903, 'right': 2654435771, 'position': 5, 'transposed': %s, 'doubled': %s}",
        i & 2 ? 3U : 1U, i & 4 ? 4U : 1U, i & 1 ? 2U : 1U, i == 7 ? "true" : "false",
        i >= 6 ? "true" : "false");
    check_effects(true, &(Case){fields, opcodes[i]}, 1);
  }
  const Case null = {
      "'form': 'product', 'type': 'f32', 'product': {'rows': 2, 'inner': 2, "
      "'columns': 1, 'right': 9, 'nulls': true}",
      "* = OpTypeMatrix * 2\n* = OpConstantNull"};
  check_effects(true, &null, 1);
}

static void rounding_is_relied_on_only_where_floats_stay_exact(void **state) {
  (void)state;
  static const char fields[] = "'identity': 'round_low_bits_away', 'y': {'id': 20}";
  check_effects(false, &(Case){fields, "OpDecorate * NoContraction\nOpDecorate * NoContraction"},
                1);
  Fixture *fixture = fixture_start((Setup){PLAIN_WORD_SEED(""), "vulkan1.1", .inexact = true});
  assert_refused(fixture, "identity", OPERAND, fields);
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_identity_works_on_another_shape_a_lane_or_a_wider_type),
      cmocka_unit_test(other_shapes_are_refused),
      cmocka_unit_test(a_constant_comes_from_conversions),
      cmocka_unit_test(conversions_without_an_exact_result_are_refused),
      cmocka_unit_test(a_constant_comes_from_each_product),
      cmocka_unit_test(rounding_is_relied_on_only_where_floats_stay_exact),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
