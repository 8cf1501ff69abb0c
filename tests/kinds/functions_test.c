/* Parameters, wrapped kills and the order of declarations. */
#include "ir/calls.h"
#include "tests/support/fixture.h"

/* %2 has two calls, and %7 none. %4 is pure, %6 is exported, and %5 calls %3. */
static const char seed[] =
    "; Version: 1.4\n"
    "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Fragment %1 \"main\" %30 %31 OpExecutionMode %1 OriginUpperLeft\n"
    "OpDecorate %6 LinkageAttributes \"six\" Export OpDecorate %8 LinkageAttributes \"in\" Import\n"
    "OpDecorate %53 RelaxedPrecision\n"
    "%10 = OpTypeVoid %11 = OpTypeInt 32 0 %12 = OpTypeFloat 32 %13 = OpTypeFunction %10\n"
    "%14 = OpTypeFunction %11 %11 %11 %12 %12 %15 = OpTypeFunction %11 %11\n"
    "%16 = OpTypePointer Private %11 %17 = OpTypePointer Function %11\n"
    "%19 = OpTypeSampler %18 = OpTypeFunction %19\n"
    "%20 = OpConstant %11 7 %21 = OpConstant %11 9 %22 = OpConstant %12 1 %23 = OpUndef %11\n"
    "%24 = OpConstant %11 1 %25 = OpConstant %11 72\n"
    "%30 = OpVariable %16 Private %20 %31 = OpVariable %16 Private %20\n"
    "%8 = OpFunction %10 None %13 OpFunctionEnd\n"
    "%1 = OpFunction %10 None %13 %40 = OpLabel\n"
    "%41 = OpVariable %17 Function %42 = OpVariable %17 Function\n"
    "%43 = OpIAdd %11 %20 %21 %44 = OpFunctionCall %11 %2 %20 %43 %22 %22\n"
    "%45 = OpFunctionCall %11 %4 %20 %46 = OpFunctionCall %11 %5 %20\n"
    "%47 = OpFunctionCall %11 %6 %20 OpKill OpFunctionEnd\n"
    "%2 = OpFunction %11 None %14 %50 = OpFunctionParameter %11 %51 = OpFunctionParameter %11\n"
    "%52 = OpFunctionParameter %12 %53 = OpFunctionParameter %12 %54 = OpLabel\n"
    "%55 = OpVariable %17 Function %56 = OpIMul %11 %50 %21 %57 = OpLoad %11 %30 OpStore %30 %56\n"
    "%58 = OpLoad %11 %31 OpMemoryBarrier %24 %25 OpReturnValue %57 OpFunctionEnd\n"
    "%3 = OpFunction %11 None %15 %60 = OpFunctionParameter %11 %61 = OpLabel\n"
    "%62 = OpFunctionCall %11 %2 %21 %60 %22 %22 %63 = OpLoad %11 %31 OpKill OpFunctionEnd\n"
    "%4 = OpFunction %11 Pure %15 %64 = OpFunctionParameter %11 %65 = OpLabel OpReturnValue %64\n"
    "OpFunctionEnd\n"
    "%5 = OpFunction %11 None %15 %66 = OpFunctionParameter %11 %67 = OpLabel\n"
    "%68 = OpFunctionCall %11 %3 %66 OpReturnValue %68 OpFunctionEnd\n"
    "%6 = OpFunction %11 None %15 %70 = OpFunctionParameter %11 %71 = OpLabel OpReturnValue %70\n"
    "OpFunctionEnd\n"
    "%7 = OpFunction %19 None %18 %72 = OpLabel OpKill OpFunctionEnd\n";

static Fixture *start(const char *facts) { return fixture_start((Setup){seed, .facts = facts}); }

static Id new_parameter(const Fixture *fixture, uint32_t tag) {
  return result_at(fixture->module, made_by(fixture, tag, SpvOpFunctionParameter));
}

/* The ordinal of the instruction that comes so many after the definition of an id. */
static uint32_t ordinal_after(const Fixture *fixture, Id id, uint32_t distance) {
  return definition_of(fixture->module, id) - 1 + distance;
}

#define IRRELEVANT                                                                          \
  "{'addParameter': {'tag': 1, 'form': '%s', 'function': {'id': %u}, 'value': {'id': %u}, " \
  "'position': 1}}"
#define PASSED \
  "{'addParameter': {'tag': 1, 'form': '%s', 'use': {'instruction': {'id': %u}, 'operand': %u}}}"

static void an_irrelevant_value_is_passed_where_it_is_at_hand(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_refused(fixture, "value", IRRELEVANT, "value", 2, 23);
  assert_refused(fixture, "value", IRRELEVANT, "value", 2, 41);
  assert_refused(fixture, "form", IRRELEVANT, "other", 2, 43);
  assert_applies(fixture, IRRELEVANT, "value", 2, 43);
  assert_contains(fixture, "%44 = OpFunctionCall %11 %2 %20 %43 %43 %22 %22\n");
  assert_int_equal(opcode_of(fixture->module, operand_of(fixture->module, 62, 2)),
                   SpvOpConstantNull);
  assert_true(facts_say(fixture->facts, new_parameter(fixture, 1), FACT_IRRELEVANT));
  assert_false(facts_say(fixture->facts, 44, FACT_IRRELEVANT));
  fixture_free(fixture);
}

static void an_irrelevant_pointer_gets_a_variable_at_each_call(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_refused(fixture, "function", IRRELEVANT, "pointer", 4, 20);
  assert_applies(fixture, IRRELEVANT, "pointer", 2, 43);
  assert_contains(fixture, "OpStore * %43\n%44 = OpFunctionCall");
  const Id pointers[] = {new_parameter(fixture, 1), operand_of(fixture->module, 44, 2),
                         operand_of(fixture->module, 62, 2)};
  for (size_t i = 0; i < LENGTH(pointers); i++) {
    assert_true(facts_pointee_is_irrelevant(fixture->facts, pointers[i], (Path){0}));
  }
  fixture_free(fixture);
}

static void signatures_that_others_know_stay(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  static const Id fixed[] = {1, 6, 7, 8, 20};
  for (size_t i = 0; i < LENGTH(fixed); i++) {
    assert_refused(fixture, "function", IRRELEVANT, "value", fixed[i], 20);
  }
  fixture_free(fixture);
}

static void a_constant_becomes_an_argument(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_refused(fixture, "use", PASSED, "constant", 56, 0);
  assert_refused(fixture, "use", PASSED, "constant", 43, 0);
  assert_refused(fixture, "use",
                 "{'addParameter': {'form': 'constant', 'use': {'instruction': {'ordinal': %u}}}}",
                 ordinal_after(fixture, 58, 1));
  assert_applies(fixture, PASSED, "constant", 56, 1);
  assert_contains(fixture, "%44 = OpFunctionCall %11 %2 %21 %20 %43 %22 %22\n");
  assert_int_equal(operand_of(fixture->module, 56, 1), new_parameter(fixture, 1));
  assert_int_equal(facts_bits_of(fixture->facts, new_parameter(fixture, 1)).bits, 9);
  assert_refused(fixture, "parameter",
                 "{'parameterToGlobal': {'parameter': {'tag': 1, 'part': 55}}}");
  fixture_free(fixture);
}

static void a_global_becomes_an_argument_unless_it_is_also_named(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_refused(fixture, "use", PASSED, "global", 63, 0);
  assert_applies(fixture, PASSED, "global", 57, 0);
  assert_contains(fixture, "%62 = OpFunctionCall %11 %2 %30 %21 %60 %22 %22\n");
  FOR_EACH_IN_FUNCTION (handle, fixture->module, 2) {
    assert_false(has_id_operand(fixture->module, handle, 30));
  }
  assert_refused(fixture, "pointer",
                 "{'addLoad': {'before': {'id': 58}, 'pointer': {'from': {'id': 30}}}}");
  fixture_free(fixture);

  fixture = start("{'pointeeValueIsIrrelevantFact': {'pointerId': 30}}");
  assert_refused(fixture, "use", PASSED, "global", 57, 0);
  fixture_free(fixture);
}

#define PERMUTE "{'permuteParameters': {'function': {'id': %u}, 'parameter': [%s]}}"

static void permuted_parameters_take_their_arguments_along(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_refused(fixture, "function", PERMUTE, 3, "{'id': 60}");
  assert_refused(fixture, "parameter", PERMUTE, 2, "{'id': 50}, {'id': 51}");
  assert_refused(fixture, "parameter", PERMUTE, 2, "{'id': 60}");
  assert_applies(fixture, PERMUTE, 2, "{'id': 52}, {'id': 999}, {'id': 51}, {'id': 52}");
  assert_contains(fixture,
                  "%52 = OpFunctionParameter %12\n%51 = OpFunctionParameter %11\n"
                  "%50 = OpFunctionParameter %11\n%53 = OpFunctionParameter %12\n");
  assert_contains(fixture, "%44 = OpFunctionCall %11 %2 %22 %43 %20 %22\n");
  assert_contains(fixture, "%62 = OpFunctionCall %11 %2 %22 %60 %21 %22\n");
  fixture_free(fixture);
}

#define PACK \
  "{'packParameters': {'tag': 1, 'function': {'id': 2}, 'shape': '%s', 'parameter': [%s]}}"

static void packed_parameters_keep_their_ids(void **state) {
  (void)state;
  static const struct {
    const char *name;
    SpvOp opcode;
  } shapes[] = {
      {"struct", SpvOpTypeStruct}, {"array", SpvOpTypeArray}, {"vector", SpvOpTypeVector}};
  for (size_t i = 0; i < LENGTH(shapes); i++) {
    Fixture *fixture = start(NULL);
    assert_applies(fixture, PACK, shapes[i].name, "{'id': 51}, {'id': 50}");
    assert_contains(fixture,
                    "* = OpCompositeConstruct * %43 %20\n%44 = OpFunctionCall %11 %2 * %22 %22\n");
    assert_contains(fixture,
                    "%55 = OpVariable %17 Function\n%51 = OpCompositeExtract %11 * 0\n"
                    "%50 = OpCompositeExtract %11 * 1\n");
    assert_int_equal(
        opcode_of(fixture->module, type_of(fixture->module, new_parameter(fixture, 1))),
        shapes[i].opcode);
    fixture_free(fixture);
  }
}

static void what_would_lose_its_meaning_is_not_packed(void **state) {
  (void)state;
  Fixture *fixture = start("{'idIsIrrelevant': {'resultId': 43}}");
  assert_refused(fixture, "parameter", PACK, "struct", "{'id': 51}");
  assert_refused(fixture, "parameter", PACK, "struct", "{'id': 53}");
  assert_refused(fixture, "shape", PACK, "array", "{'id': 50}, {'id': 52}");
  assert_refused(fixture, "shape", PACK, "vector", "{'id': 50}");
  assert_applies(fixture, PACK, "struct", "{'id': 50}, {'id': 52}");
  fixture_free(fixture);
}

#define TO_GLOBAL "{'parameterToGlobal': {'parameter': {'id': %u}}}"

static void a_parameter_goes_through_a_global(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_refused(fixture, "parameter", TO_GLOBAL, 64);
  assert_refused(fixture, "parameter", TO_GLOBAL, 70);
  assert_refused(fixture, "parameter", TO_GLOBAL, 53);
  assert_applies(fixture, TO_GLOBAL, 51);
  assert_contains(fixture, "OpStore * %43\n%44 = OpFunctionCall %11 %2 %20 %22 %22\n");
  assert_contains(fixture, "%55 = OpVariable %17 Function\n%51 = OpLoad %11 *\n");
  fixture_free(fixture);

  fixture = start("{'functionIsLivesafeFact': {'functionId': 5}}");
  assert_refused(fixture, "parameter", TO_GLOBAL, 51);
  assert_applies(fixture, TO_GLOBAL, 66);
  fixture_free(fixture);
}

static void a_note_on_a_live_safe_function_is_no_call_of_it(void **state) {
  (void)state;
  static const char noted[] =
      "OpCapability Shader OpExtension \"SPV_KHR_non_semantic_info\"\n"
      "%3 = OpExtInstImport \"NonSemantic.Notes\" OpMemoryModel Logical GLSL450\n"
      "OpEntryPoint GLCompute %1 \"main\" OpExecutionMode %1 LocalSize 1 1 1\n"
      "%10 = OpTypeVoid %11 = OpTypeInt 32 0 %12 = OpTypeFunction %10\n"
      "%13 = OpTypeFunction %10 %11 %20 = OpConstant %11 7\n"
      "%1 = OpFunction %10 None %12 %30 = OpLabel %31 = OpFunctionCall %10 %2 %20\n"
      "OpReturn OpFunctionEnd\n"
      "%2 = OpFunction %10 None %13 %40 = OpFunctionParameter %11 %41 = OpLabel\n"
      "%42 = OpExtInst %10 %3 1 %2 OpReturn OpFunctionEnd\n";
  Fixture *fixture =
      fixture_start((Setup){noted, .facts = "{'functionIsLivesafeFact': {'functionId': 2}}"});
  assert_applies(fixture, TO_GLOBAL, 40);
  fixture_free(fixture);
}

#define WRAP "{'wrapKill': {'kill': {'ordinal': %u}, 'thenReturn': %s}}"

static void a_kill_moves_into_a_function(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_refused(fixture, "kill", WRAP, ordinal_after(fixture, 65, 1), "false");
  assert_refused(fixture, "then_return", WRAP, ordinal_after(fixture, 72, 1), "true");
  assert_applies(fixture, WRAP, ordinal_after(fixture, 72, 1), "false");
  assert_contains(fixture, "%72 = OpLabel\n* = OpFunctionCall %10 *\nOpUnreachable\n");
  assert_contains(fixture, "* = OpFunction %10 None %13\n* = OpLabel\nOpKill\n");
  assert_applies(fixture, WRAP, ordinal_after(fixture, 47, 1), "true");
  assert_contains(fixture, "* = OpFunctionCall %10 *\nOpReturn\n");
  assert_applies(fixture, WRAP, ordinal_after(fixture, 63, 1), "true");
  assert_contains(fixture, "* = OpFunctionCall %10 *\nOpReturnValue *\n");
  fixture_free(fixture);
}

#define MOVE "{'moveDeclaration': {'declaration': {'id': %u}, 'distance': %u}}"

static void declarations_move_up_as_far_as_they_may(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  static const Id stuck[] = {1, 8, 10, 41, 43};
  for (size_t i = 0; i < LENGTH(stuck); i++) {
    assert_refused(fixture, "declaration", MOVE, stuck[i], 1);
  }
  assert_refused(fixture, "distance", MOVE, 42, 0);
  assert_applies(fixture, MOVE, 42, 9);
  assert_contains(fixture, "%40 = OpLabel\n%42 = OpVariable");
  assert_applies(fixture, MOVE, 4, 1);
  assert_contains(fixture, "OpReturnValue %64\nOpFunctionEnd\n%3 = OpFunction");
  assert_applies(fixture, MOVE, 7, UINT32_MAX);
  assert_contains(fixture, "%8 = OpFunction %10 None %13\nOpFunctionEnd\n%7 = OpFunction");
  assert_applies(fixture, MOVE, 31, 99);
  assert_contains(fixture, "%20 = OpConstant %11 7\n%31 = OpVariable");
  fixture_free(fixture);
}

static void packing_stops_at_the_limit_on_nesting(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_applies(fixture, PACK, "struct", "{'id': 50}");
  uint32_t depth = 1;
  while (depth < 300 && try_step(fixture,
                                 "{'packParameters': {'tag': %u, 'function': {'id': 2}, "
                                 "'shape': 'struct', 'parameter': [{'tag': %u, 'part': %d}]}}",
                                 depth + 1, depth, SpvOpFunctionParameter)) {
    depth++;
  }
  assert_valid(fixture);
  assert_int_equal(depth, 255);
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_irrelevant_value_is_passed_where_it_is_at_hand),
      cmocka_unit_test(an_irrelevant_pointer_gets_a_variable_at_each_call),
      cmocka_unit_test(signatures_that_others_know_stay),
      cmocka_unit_test(a_constant_becomes_an_argument),
      cmocka_unit_test(a_global_becomes_an_argument_unless_it_is_also_named),
      cmocka_unit_test(permuted_parameters_take_their_arguments_along),
      cmocka_unit_test(packed_parameters_keep_their_ids),
      cmocka_unit_test(what_would_lose_its_meaning_is_not_packed),
      cmocka_unit_test(a_parameter_goes_through_a_global),
      cmocka_unit_test(a_note_on_a_live_safe_function_is_no_call_of_it),
      cmocka_unit_test(a_kill_moves_into_a_function),
      cmocka_unit_test(declarations_move_up_as_far_as_they_may),
      cmocka_unit_test(packing_stops_at_the_limit_on_nesting),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
