/* add_synonym, replace_id_with_synonym apart from signedness, and replace_irrelevant_id. */
#include "ir/intern.h"
#include "tests/support/bench.h"
#include "tests/support/evaluation.h"
#include "transforms/core/expression.h"
#include "transforms/core/type_literal.h"
#include "transforms/values/identities.h"

static const char seed[] =
    "; Version: 1.5\n OpCapability Shader\n OpCapability Int8\n OpCapability Int16\n"
    "OpCapability Int64\n OpCapability Float16\n OpCapability Float64\n"
    "OpCapability ShaderNonUniform\n OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Fragment %main \"main\" %7 %8 %9\n OpExecutionMode %main OriginUpperLeft\n"
    "OpDecorate %7 Location 0\n OpDecorate %7 Flat\n OpDecorate %8 Location 0\n"
    "OpDecorate %24 RelaxedPrecision\n OpDecorate %25 NonUniform\n OpDecorate %33 NoSignedWrap\n"
    "%void = OpTypeVoid\n %type = OpTypeFunction %void\n %bool = OpTypeBool\n"
    "%u = OpTypeInt 32 0\n %i = OpTypeInt 32 1\n %f = OpTypeFloat 32\n %u2 = OpTypeVector %u 2\n"
    "%pair = OpTypeStruct %bool %u2 %i\n %10 = OpConstant %u 10\n %11 = OpConstant %u 1\n"
    "%12 = OpUndef %u\n %13 = OpSpecConstant %u 10\n %14 = OpConstant %f 1\n"
    "%15 = OpConstantTrue %bool\n %input = OpTypePointer Input %u\n %7 = OpVariable %input Input\n"
    "%output = OpTypePointer Output %u\n %8 = OpVariable %output Output\n"
    "%private = OpTypePointer Private %u\n %9 = OpVariable %private Private %10\n"
    "%main = OpFunction %void None %type\n %4 = OpLabel\n"
    "%20 = OpLoad %u %7\n %21 = OpIMul %u %20 %20\n %22 = OpIAdd %u %12 %11\n"
    "%23 = OpBitcast %i %20\n %24 = OpNot %u %20\n %25 = OpNot %u %20\n %26 = OpNot %u %25\n"
    "%27 = OpIEqual %bool %20 %10\n %28 = OpCompositeConstruct %u2 %21 %20\n"
    "%29 = OpCompositeConstruct %pair %27 %28 %23\n"
    "%30 = OpISub %u %20 %10\n %31 = OpUDiv %u %21 %21\n %32 = OpShiftLeftLogical %u %21 %21\n"
    "%33 = OpIAdd %u %21 %11\n %34 = OpVectorExtractDynamic %u %28 %21\n"
    "%35 = OpLoad %u %9\n OpStore %9 %10\n OpStore %8 %20\n"
    "OpSelectionMerge %6 None\n OpBranchConditional %27 %5 %6\n"
    "%5 = OpLabel\n %40 = OpNot %u %21\n OpStore %8 %11\n OpBranch %6\n"
    "%6 = OpLabel\n %41 = OpPhi %u %20 %4 %20 %5\n %42 = OpIAdd %u %20 %13\n"
    "OpSelectionMerge %end None\n OpSwitch %20 %end\n %end = OpLabel\n OpReturn\n OpFunctionEnd\n";

static Fixture *start(const char *facts) {
  return fixture_start((Setup){seed, "vulkan1.2", facts});
}

static uint32_t next_tag(const Fixture *fixture) { return fixture->sequence.steps.count + 1; }

static Id newest_result(const Module *module, Id before) {
  return result_at(module, instruction_at(module, definition_of(module, before))->previous);
}

#define SYNONYM "{'addSynonym': {'tag': %u, 'before': {'id': %u}, %s}}"
#define USE "'tag': %u, 'use': {'instruction': {'ordinal': %u}, 'operand': %u}"
#define REPLACE "{'replaceIdWithSynonym': {" USE ", %s}}"
#define IRRELEVANT "{'replaceIrrelevantId': {" USE ", 'replacement': %s}}"
#define IRRELEVANT_ID(id) "{'idIsIrrelevant': {'resultId': " #id "}}"
#define SAME(id, whole, path)                                                      \
  "{'dataSynonymFact': {'data1': {'object': " #id "}, 'data2': {'object': " #whole \
  ", 'index': [" path "]}}}"

/* Identities. */

static void check_identity(Fixture *fixture, const Identity *identity, const char *type,
                           bool other_sign) {
  Module *module = fixture->module;
  Numeric numeric;
  assert_true(parse_numeric(type, &numeric));
  const bool boolean = numeric.kind == BOOLEAN;
  /* Booleans have no bits to spare, so they are tried as they are. */
  for (uint32_t pair = 0; pair < (boolean ? 4 : 1); pair++) {
    const uint32_t x = boolean ? pair & 1 : 77;
    const uint32_t y = boolean ? pair >> 1 : 78;
    const bool applied = try_step(
        fixture,
        "{'addSynonym': {'tag': %u, 'before': {'id': 42}, 'identity': '%s', 'otherSign': %s, 'c': "
        "5, 'x': {'literal': {'type': '%s', 'bits': %u}}, 'y': {'literal': {'type': '%s', 'bits': "
        "%u}}}}",
        next_tag(fixture), identity->name, other_sign ? "true" : "false", type, x, type, y);
    if (!other_sign && !(identity->flags & ONLY_TO_OTHER_SIGN)) {
      assert_int_equal(applied,
                       (identity->flags >> numeric.kind & 1) &&
                           !(identity->flags & (INEXACT | IN_SUBGROUP | NEEDS_EXACT_FLOATS)) &&
                           !expression_uses(identity->text, 'p') &&
                           expression_is_allowed(module, identity->text, numeric));
    }
    if (!applied) continue;
    const Id result = newest_result(module, 42);
    Given given = {{intern_constant(module, numeric, x), intern_constant(module, numeric, y)}};
    assert_int_equal(facts_synonymy(fixture->facts, given.ids[0], &(Part){result}),
                     other_sign ? SYNONYMS_OF_OTHER_SIGN : SYNONYMS_OF_ONE_TYPE);
    /* A cast of a constant is its twin, which must stand for the same bits. */
    for (size_t i = 0; i < 2 && is_integer(numeric); i++) {
      given.ids[2 + i] = intern_with_other_sign(module, given.ids[i]);
    }
    for (size_t i = 0; i < (size_t)EDGE_COUNT * EDGE_COUNT; i++) {
      given.bits[0] = given.bits[2] = boolean ? x : edge_value(numeric, i / EDGE_COUNT);
      given.bits[1] = given.bits[3] = boolean ? y : edge_value(numeric, i % EDGE_COUNT);
      const Cell found = evaluate_value(module, result, &given);
      if (found.undefined || found.bits != given.bits[0]) {
        fail_msg("%s on %s differs from x", identity->name, type);
      }
    }
  }
}

static void test_every_identity_equals_x(void **state) {
  (void)state;
  static const char *const types[] = {"bool", "boolx3", "i8",    "u8",   "i16", "u16",
                                      "i32",  "u32",    "i64",   "u64",  "f16", "f32",
                                      "f64",  "i32x2",  "u64x4", "f32x3"};
  for (size_t t = 0; t < LENGTH(types); t++) {
    Fixture *fixture = start(NULL);
    for (size_t i = 0; i < 2 * identity_count; i++) {
      check_identity(fixture, &identities[i / 2], types[t], i % 2);
    }
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

/* add_synonym. */

static void test_add_synonym_refusals(void **state) {
  (void)state;
  static const char *const rows[][2] = {
      {"x", "'x': {'id': 12}, 'identity': 'copy'"}, /* OpUndef. */
      {"x", "'x': {'id': 24}, 'identity': 'copy'"}, /* Relaxed. */
      {"x", "'x': {'id': 25}, 'identity': 'copy'"}, /* NonUniform. */
      {"x", "'x': {'id': 40}, 'identity': 'copy'"}, /* Does not dominate. */
      {"x", "'x': {'id': 7}, 'identity': 'copy'"},
      {"x", "'x': {'id': 8}, 'identity': 'copy'"},
      {"identity", "'x': {'id': 20}, 'identity': 'add_one'"},
      {"identity", "'x': {'id': 22}, 'identity': 'add_zero'"}, /* Not surely defined. */
      {"identity", "'x': {'id': 14}, 'identity': 'add_zero'"},
      {"identity", "'x': {'id': 29}, 'identity': 'select_first'"},
      {"identity", "'x': {'id': 9}, 'identity': 'select_first'"},
      {"identity", "'x': {'id': 21}, 'identity': 'divide_by_minus_one'"}, /* Irrelevant. */
      {"identity", "'x': {'id': 20}, 'identity': 'select_on_guard'"},
      {"c", "'x': {'id': 20}, 'identity': 'negate_sums'"},
      {"y", "'x': {'id': 20}, 'identity': 'xor_twice'"},
      {"y", "'x': {'id': 20}, 'identity': 'xor_twice', 'y': {'id': 21}"}, /* Irrelevant. */
      {"y", "'x': {'id': 20}, 'identity': 'xor_twice', 'y': {'id': 22}"},
      {"y", "'x': {'id': 20}, 'identity': 'xor_twice', 'y': {'id': 23}"},
      {"y", "'x': {'id': 20}, 'identity': 'xor_twice', 'y': {'id': 24}"},
      {"other_sign", "'x': {'id': 20}, 'identity': 'bitcast'"},
      {"other_sign", "'x': {'id': 20}, 'identity': 'copy', 'otherSign': true"},
      {"other_sign", "'x': {'id': 20}, 'identity': 'bitcast_and_back', 'otherSign': true"},
      {"other_sign", "'x': {'id': 27}, 'identity': 'not_twice', 'otherSign': true"},
  };
  Fixture *fixture = start(IRRELEVANT_ID(21));
  for (size_t i = 0; i < LENGTH(rows); i++) {
    assert_refused(fixture, rows[i][0], SYNONYM, 1, 42, rows[i][1]);
  }
  assert_refused(fixture, "before", SYNONYM, 1, 41, "'x': {'id': 20}, 'identity': 'copy'");
  fixture_free(fixture);
}

static void test_copies_of_any_value(void **state) {
  (void)state;
  static const Id sources[] = {9, 13, 22, 29};
  Fixture *fixture = start(NULL);
  for (uint32_t i = 0; i < LENGTH(sources); i++) {
    assert_applies(fixture,
                   "{'addSynonym': {'tag': %u, 'before': {'id': 30}, 'x': {'id': %u}, "
                   "'identity': 'copy'}}",
                   i + 1, sources[i]);
    const Part copy = {newest_result(fixture->module, 30)};
    assert_int_equal(facts_synonymy(fixture->facts, sources[i], &copy), SYNONYMS_OF_ONE_TYPE);
    /* A specialization constant need not keep its default. */
    assert_int_equal(facts_synonymy(fixture->facts, 10, &copy), NOT_SYNONYMS);
  }
  assert_applies(fixture, REPLACE, 9, ordinal_after(fixture, 35, 0), 0,
                 "'synonym': {'tag': 1, 'part': 83}");
  assert_int_equal(opcode_of(fixture->module, operand_of(fixture->module, 35, 0)), SpvOpCopyObject);
  fixture_free(fixture);
}

static void test_what_comes_from_an_irrelevant_value_is_no_synonym(void **state) {
  (void)state;
  Fixture *fixture = start(IRRELEVANT_ID(21));
  assert_applies(fixture, SYNONYM, 1, 30, "'x': {'id': 21}, 'identity': 'not_twice'");
  assert_true(facts_say(fixture->facts, newest_result(fixture->module, 30), FACT_IRRELEVANT));
  assert_refused(fixture, "synonym", REPLACE, 2, ordinal_after(fixture, 31, 0), 1,
                 "'synonym': {'tag': 1, 'part': 65736}");
  fixture_free(fixture);
}

/* replace_id_with_synonym. */

static void test_a_synonym_must_be_known_and_available(void **state) {
  (void)state;
  static const struct {
    Id user;
    uint32_t operand;
    const char *field, *synonym;
  } rows[] = {
      {42, 0, "synonym", "'synonym': {'id': 20}"},
      {42, 0, "synonym", "'synonym': {'id': 21}"},
      {42, 0, "synonym", "'synonym': {'tag': 1, 'part': 83}"},
      {41, 0, "synonym", "'synonym': {'tag': 1, 'part': 83}"},
      {42, 0, "synonym", "'index': []"},
      {42, 1, "synonym", "'index': []"},
      {42, 1, "synonym", "'synonym': {'id': 10}"},
      {30, 1, "synonym", "'synonym': {'literal': {'type': 'i32', 'bits': 11}}"},
      {30, 1, "synonym", "'synonym': {'literal': {'type': 'i64', 'bits': 10}}"},
      {30, 1, "synonym", "'synonym': {'literal': {'type': 'f32', 'bits': 10}}"},
      {42, 2, "use", "'index': []"},
      {41, 1, "use", "'index': []"},
      {26, 0, "use", "'index': []"},
      {22, 0, "use", "'index': []"},
  };
  Fixture *fixture = start(NULL);
  assert_applies(fixture, SYNONYM, 1, 40, "'x': {'id': 20}, 'identity': 'copy'");
  for (size_t i = 0; i < LENGTH(rows); i++) {
    assert_refused(fixture, rows[i].field, REPLACE, 2, ordinal_after(fixture, rows[i].user, 0),
                   rows[i].operand, rows[i].synonym);
  }
  assert_applies(fixture, REPLACE, 2, ordinal_after(fixture, 41, 0), 2,
                 "'synonym': {'tag': 1, 'part': 83}");
  assert_int_equal(operand_of(fixture->module, 41, 2), newest_result(fixture->module, 40));
  fixture_free(fixture);
}

#define COMPONENT_FACTS SAME(20, 29, "1, 1") "," SAME(20, 29, "2") "," SAME(27, 29, "0")

static void test_components(void **state) {
  (void)state;
  Fixture *fixture = start(COMPONENT_FACTS);
  static const char *const wrong[] = {"'synonym': {'id': 29}",
                                      "'synonym': {'id': 29}, 'index': [1]",
                                      "'synonym': {'id': 29}, 'index': [1, 0]",
                                      "'synonym': {'id': 29}, 'index': [1, 1, 0]",
                                      "'synonym': {'id': 29}, 'index': [3]",
                                      "'synonym': {'id': 28}, 'index': [0]"};
  for (size_t i = 0; i < LENGTH(wrong); i++) {
    assert_refused(fixture, "synonym", REPLACE, 1, ordinal_after(fixture, 30, 0), 0, wrong[i]);
  }
  const char *same = "'synonym': {'id': 29}, 'index': [1, 1]";
  const char *other_sign = "'synonym': {'id': 29}, 'index': [2]";
  assert_refused(fixture, "synonym", REPLACE, 1, ordinal_after(fixture, 21, 0), 0, same);
  assert_refused(fixture, "synonym", REPLACE, 1, ordinal_after(fixture, 41, 0), 0, other_sign);
  assert_applies(fixture, REPLACE, 1, ordinal_after(fixture, 30, 0), 0, other_sign);
  assert_contains(fixture, "OpCompositeExtract * %29 2\n%30 = OpISub");
  assert_int_equal(operand_of(fixture->module, 30, 0), newest_result(fixture->module, 30));
  assert_applies(fixture, REPLACE, 2, ordinal_after(fixture, 41, 0), 0, same);
  assert_contains(fixture, "OpCompositeExtract * %29 1 1\nOpSelectionMerge %6");
  fixture_free(fixture);
}

static void test_a_component_for_a_branch_goes_before_the_merge(void **state) {
  (void)state;
  Fixture *fixture = start(COMPONENT_FACTS);
  assert_applies(fixture, REPLACE, 1, ordinal_after(fixture, 35, 4), 0,
                 "'synonym': {'id': 29}, 'index': [0]");
  assert_contains(fixture, "OpCompositeExtract * %29 0\nOpSelectionMerge %6");
  assert_applies(fixture, REPLACE, 2, ordinal_after(fixture, 42, 2), 0,
                 "'synonym': {'id': 29}, 'index': [2]");
  assert_contains(fixture, "OpCompositeExtract * %29 2\nOpSelectionMerge * None\nOpSwitch");
  fixture_free(fixture);
}

/* replace_irrelevant_id. */

static void test_irrelevant_uses(void **state) {
  (void)state;
  static const struct {
    Id near;
    uint32_t distance, operand;
    bool applies;
  } rows[] = {
      {31, 0, 0, true},  {31, 0, 1, false}, /* A dividend, but no divisor. */
      {32, 0, 0, true},  {32, 0, 1, false}, /* No shift count. */
      {33, 0, 0, false}, {34, 0, 1, false}, /* Nothing that may overflow, and no index. */
      {30, 0, 0, false}, {35, 4, 0, false}, /* No relevant value, and no condition. */
      {35, 1, 1, true},  {35, 1, 0, false}, /* What is stored in vain, but not where. */
      {35, 2, 1, false}, {40, 1, 1, true},  /* An output only in dead code. */
  };
  Fixture *fixture = start(IRRELEVANT_ID(21) "," IRRELEVANT_ID(
      27) ", {'blockIsDeadFact': {'blockId': 5}}, "
          "{'pointeeValueIsIrrelevantFact': {'pointerId': 9}}");
  for (size_t i = 0; i < LENGTH(rows); i++) {
    const uint32_t user = ordinal_after(fixture, rows[i].near, rows[i].distance);
    if (rows[i].applies) {
      assert_applies(fixture, IRRELEVANT, next_tag(fixture), user, rows[i].operand, "{'id': 20}");
      assert_int_equal(operand_at(fixture->module, user + 1, rows[i].operand), 20);
    } else {
      assert_refused(fixture, "use", IRRELEVANT, 99, user, rows[i].operand, "{'id': 20}");
    }
  }
  fixture_free(fixture);
}

static void test_irrelevant_replacements(void **state) {
  (void)state;
  /* Itself, undefined twice, relaxed, signed, a pointer, and too late. */
  static const char *const wrong[] = {"{'id': 21}", "{'id': 12}", "{'id': 22}", "{'id': 24}",
                                      "{'id': 23}", "{'id': 9}",  "{'id': 31}"};
  Fixture *fixture = start(IRRELEVANT_ID(21) ", {'blockIsDeadFact': {'blockId': 5}}");
  for (size_t i = 0; i < LENGTH(wrong); i++) {
    assert_refused(fixture, "replacement", IRRELEVANT, 1, ordinal_after(fixture, 31, 0), 0,
                   wrong[i]);
  }
  assert_applies(fixture, IRRELEVANT, 1, ordinal_after(fixture, 31, 0), 0,
                 "{'literal': {'type': 'u32', 'bits': 10}}");
  assert_contains(fixture, "%31 = OpUDiv * %10 %21");
  assert_applies(fixture, IRRELEVANT, 2, ordinal_after(fixture, 40, 0), 0, "{'id': 22}");
  assert_contains(fixture, "%40 = OpNot * %22");
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_every_identity_equals_x),
      cmocka_unit_test(test_add_synonym_refusals),
      cmocka_unit_test(test_copies_of_any_value),
      cmocka_unit_test(test_what_comes_from_an_irrelevant_value_is_no_synonym),
      cmocka_unit_test(test_a_synonym_must_be_known_and_available),
      cmocka_unit_test(test_components),
      cmocka_unit_test(test_a_component_for_a_branch_goes_before_the_merge),
      cmocka_unit_test(test_irrelevant_uses),
      cmocka_unit_test(test_irrelevant_replacements),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
