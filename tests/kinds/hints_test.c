/* Controls, weights, decorations, names and lines. */
#include "ir/builder.h"
#include "tests/support/bench.h"

#define SEED(version, listed, loop_control)                                                    \
  "; Version: " version                                                                        \
  "\n"                                                                                         \
  "OpCapability Shader OpMemoryModel Logical GLSL450\n"                                        \
  "OpEntryPoint Fragment %1 \"main\" %30 " listed                                              \
  " OpExecutionMode %1 OriginUpperLeft\n"                                                      \
  "OpName %2 \"old\" OpModuleProcessed \"by hand\" OpDecorate %30 Location 0\n"                \
  "%10 = OpTypeVoid %11 = OpTypeInt 32 0 %12 = OpTypeFloat 32 %13 = OpTypeBool\n"              \
  "%14 = OpTypeFunction %10 %15 = OpTypeStruct %12 %16 = OpTypeStruct %11 %11\n"               \
  "%17 = OpTypePointer Output %15 %18 = OpTypePointer Private %16\n"                           \
  "%19 = OpTypeFunction %10 %11\n"                                                             \
  "%20 = OpConstant %11 7 %21 = OpConstant %12 1 %22 = OpConstantFalse %13\n"                  \
  "%23 = OpSpecConstant %11 1 %30 = OpVariable %17 Output %31 = OpVariable %18 Private\n"      \
  "%1 = OpFunction %10 None %14 %40 = OpLabel OpBranch %41\n"                                  \
  "%41 = OpLabel %50 = OpPhi %11 %20 %40 %20 %41 %51 = OpFMul %12 %21 %21\n"                   \
  "OpLoopMerge %42 %41 " loop_control                                                          \
  " OpBranchConditional %22 %41 %42\n"                                                         \
  "%42 = OpLabel %52 = OpIAdd %11 %20 %20 %53 = OpIAdd %11 %52 %20 %54 = OpUDiv %11 %20 %20\n" \
  "OpSelectionMerge %44 Flatten OpBranchConditional %22 %43 %44\n"                             \
  "%43 = OpLabel OpBranch %44 %44 = OpLabel OpReturn OpFunctionEnd\n"                          \
  "%2 = OpFunction %10 Pure|Inline %19 %60 = OpFunctionParameter %11 %61 = OpLabel\n"          \
  "OpReturn OpFunctionEnd\n"

static const char old_seed[] = SEED("1.3", "", "None");
static const char new_seed[] = SEED("1.4", "%31", "DontUnroll|MaxIterations 5");

#define HINT \
  "{'setHint': {'instruction': {'ordinal': %u}, 'hint': '%s', 'first': %u, 'second': %u}}"

static void a_control_replaces_those_that_contradict_it(void **state) {
  (void)state;
  static const struct {
    Id after;
    uint32_t distance;
    const char *hint;
    uint32_t amount;
    const char *result;
  } cases[] = {
      {2, 0, "DontInline", 0, "%2 = OpFunction %10 DontInline|Pure %19\n"},
      {2, 0, "Inline", 0, "%2 = OpFunction %10 Inline|Pure %19\n"},
      {54, 1, "DontFlatten", 0, "OpSelectionMerge %44 DontFlatten\n"},
      {54, 1, "Flatten", 0, "OpSelectionMerge %44 Flatten\n"},
      {51, 1, "PartialCount", 3, "%41 MaxIterations|PartialCount 5 3\n"},
      {51, 1, "PeelCount", 2, "%41 MaxIterations|PeelCount|PartialCount 5 2 3\n"},
      {51, 1, "DontUnroll", 0, "%41 DontUnroll|MaxIterations 5\n"},
      {51, 1, "Unroll", 0, "%41 Unroll|MaxIterations 5\n"},
      {51, 1, "MinIterations", 0, "%41 Unroll|MinIterations|MaxIterations 0 5\n"},
      {51, 1, "IterationMultiple", 1, "|MaxIterations|IterationMultiple 0 5 1\n"},
  };
  Fixture *fixture = fixture_start((Setup){new_seed});
  for (size_t i = 0; i < LENGTH(cases); i++) {
    const uint32_t ordinal = ordinal_after(fixture, cases[i].after, cases[i].distance);
    assert_applies(fixture, HINT, ordinal, cases[i].hint, cases[i].amount, 0);
    assert_contains(fixture, cases[i].result);
    assert_refused(fixture, "instruction", HINT, ordinal, cases[i].hint, cases[i].amount, 0);
  }
  fixture_free(fixture);
}

static void no_control_is_false_misplaced_or_too_new(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){new_seed});
  const uint32_t loop = ordinal_after(fixture, 51, 1);
  assert_refused(fixture, "first", HINT, loop, "MinIterations", 2, 0);
  assert_refused(fixture, "first", HINT, loop, "IterationMultiple", 0, 0);
  assert_refused(fixture, "hint", HINT, loop, "DependencyInfinite", 0, 0);
  assert_refused(fixture, "instruction", HINT, loop, "Flatten", 0, 0);
  fixture_free(fixture);

  fixture = fixture_start((Setup){old_seed});
  assert_refused(fixture, "hint", HINT, loop, "PeelCount", 1, 0);
  fixture_free(fixture);
}

static void weights_have_a_sum_that_is_neither_zero_nor_too_large(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){old_seed});
  const uint32_t branch = ordinal_after(fixture, 54, 2);
  assert_refused(fixture, "second", HINT, branch, "Weights", 0, 0);
  assert_refused(fixture, "second", HINT, branch, "Weights", UINT32_MAX, 1);
  assert_applies(fixture, HINT, branch, "Weights", 3, 4);
  assert_applies(fixture, HINT, branch, "Weights", 0, 9);
  assert_contains(fixture, "OpBranchConditional %22 %43 %44 0 9\n");
  fixture_free(fixture);
}

#define DECORATE "{'addDecoration': {'decoration': '%s', 'value': {'id': %u}}}"
#define IRRELEVANT(id) "{'idIsIrrelevant': {'resultId': " #id "}}"

static void float_arithmetic_gets_no_contraction_once(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){old_seed});
  assert_refused(fixture, "value", DECORATE, "NoContraction", 52);
  assert_applies(fixture, DECORATE, "NoContraction", 51);
  assert_contains(fixture, "OpDecorate %51 NoContraction\n");
  assert_refused(fixture, "value", DECORATE, "NoContraction", 51);
  fixture_free(fixture);
}

/* The controls are put in by hand, since an older SPIRV-Tools cannot read them in a shader. */
static void no_contraction_gives_way_to_fast_math_controls(void **state) {
  (void)state;
  enum { FAST_MATH_DEFAULT = 6028 };
  Fixture *fixture = fixture_start((Setup){old_seed});
  decorate(fixture->module, 51, SpvDecorationFPFastMathMode, OPERANDS(LITERAL(0)));
  assert_refused(fixture, "value", DECORATE, "NoContraction", 51);
  fixture_free(fixture);

  fixture = fixture_start((Setup){old_seed});
  module_append(fixture->module, SECTION_EXECUTION_MODES, SpvOpExecutionModeId, 0, 0,
                OPERANDS(ID(1), LITERAL(FAST_MATH_DEFAULT), ID(12), ID(20)));
  assert_refused(fixture, "value", DECORATE, "NoContraction", 51);
  fixture_free(fixture);
}

static void only_a_value_that_nothing_counts_on_is_relaxed(void **state) {
  (void)state;
  Fixture *fixture = fixture_start(
      (Setup){old_seed, .facts = IRRELEVANT(52) "," IRRELEVANT(53) "," IRRELEVANT(54)});
  assert_refused(fixture, "value", DECORATE, "RelaxedPrecision", 51);
  assert_refused(fixture, "value", DECORATE, "RelaxedPrecision", 52);
  assert_refused(fixture, "value", DECORATE, "RelaxedPrecision", 54);
  assert_true(facts_say(fixture->facts, 53, FACT_DEFINED));
  assert_applies(fixture, DECORATE, "RelaxedPrecision", 53);
  assert_contains(fixture, "OpDecorate %53 RelaxedPrecision\n");
  assert_false(facts_say(fixture->facts, 53, FACT_DEFINED));
  fixture_free(fixture);
}

#define DEBUG_INFO "{'addDebugInfo': {'form': '%s', 'text': '%s', 'target': [{'id': %u}]}}"

static void names_replace_old_ones_and_clash(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){old_seed});
  assert_applies(
      fixture,
      "{'addDebugInfo': {'form': 'name', 'text': 'é', 'target': [{'id': 2}, {'id': 31}]}}");
  assert_applies(
      fixture,
      "{'addDebugInfo': {'form': 'name', 'target': [{'id': 50}], 'numberedAs': {'id': 60}}}");
  assert_applies(fixture,
                 "{'addDebugInfo': {'form': 'member_name', 'text': 'main', 'target': [{'id': 16}], "
                 "'number': 5}}");
  assert_contains(fixture,
                  "OriginUpperLeft\nOpName %2 \"é\"\nOpName %31 \"é\"\nOpName %50 \"_60\"\n"
                  "OpMemberName %16 1 \"main\"\nOpMemberName %16 0 \"main\"\nOpModuleProcessed");
  fixture_free(fixture);
}

static void names_that_an_application_may_use_stay(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){old_seed});
  static const Id public[] = {1, 15, 23, 30};
  for (size_t i = 0; i < LENGTH(public); i++) {
    assert_refused(fixture, "target", DEBUG_INFO, "name", "x", public[i]);
  }
  assert_refused(fixture, "target", DEBUG_INFO, "member_name", "x", 15);
  assert_refused(fixture, "target", DEBUG_INFO, "member_name", "x", 31);
  assert_refused(fixture, "text", DEBUG_INFO, "name", "unlisted", 31);
  fixture_free(fixture);
}

static void lines_go_wherever_they_are_legal(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){old_seed});
  static const Id places[] = {10, 31, 1, 41, 50, 51, 2, 60, 61};
  for (size_t i = 0; i < LENGTH(places); i++) {
    assert_applies(fixture, DEBUG_INFO, "line", "shader.glsl", places[i]);
    const Handle target = definition_of(fixture->module, places[i]);
    assert_int_equal(opcode_at(fixture->module, instruction_at(fixture->module, target)->previous),
                     SpvOpLine);
  }
  assert_applies(fixture, DEBUG_INFO, "no_line", "", 52);
  assert_contains(fixture, "OpNoLine\n%52 = OpIAdd");
  const uint32_t illegal[] = {1, ordinal_after(fixture, 54, 2), ordinal_after(fixture, 61, 2)};
  for (size_t i = 0; i < LENGTH(illegal); i++) {
    assert_refused(fixture, "target",
                   "{'addDebugInfo': {'form': 'no_line', 'target': [{'ordinal': %u}]}}",
                   illegal[i]);
  }
  fixture_free(fixture);
}

static void no_line_goes_into_a_function_without_a_body(void **state) {
  (void)state;
  Fixture *fixture = fixture_start(
      (Setup){"OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
              "OpDecorate %3 LinkageAttributes \"f\" Import %1 = OpTypeInt 32 0\n"
              "%2 = OpTypeFunction %1 %1 %3 = OpFunction %1 None %2 %4 = OpFunctionParameter %1\n"
              "OpFunctionEnd\n"});
  assert_refused(fixture, "target", "{'addDebugInfo': {'form': 'no_line', 'target': [{'id': 4}]}}");
  assert_applies(fixture, "{'addDebugInfo': {'form': 'no_line', 'target': [{'id': 3}]}}");
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_line_goes_into_a_function_without_a_body),
      cmocka_unit_test(a_control_replaces_those_that_contradict_it),
      cmocka_unit_test(no_control_is_false_misplaced_or_too_new),
      cmocka_unit_test(weights_have_a_sum_that_is_neither_zero_nor_too_large),
      cmocka_unit_test(float_arithmetic_gets_no_contraction_once),
      cmocka_unit_test(no_contraction_gives_way_to_fast_math_controls),
      cmocka_unit_test(only_a_value_that_nothing_counts_on_is_relaxed),
      cmocka_unit_test(names_replace_old_ones_and_clash),
      cmocka_unit_test(names_that_an_application_may_use_stay),
      cmocka_unit_test(lines_go_wherever_they_are_legal),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
