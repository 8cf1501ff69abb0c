/* add_builtin_input, duplicate_builtin_input and merge_builtin_variables. */
#include <string.h>

#include "ir/built_ins.h"
#include "ir/calls.h"
#include "ir/declarations.h"
#include "tests/support/fixture.h"

/* Functions %1 and %2 both call %3. Each has an instruction to insert before: %21, %22 and %23. */
typedef struct {
  const char *entry_points, *annotations, *globals, *first_body, *second_body;
  const char *capabilities, *callee_control, *target_env, *facts;
} Shader;

#define COMPUTE(id, interface) "OpEntryPoint GLCompute %" #id " \"c" #id "\" " interface "\n"
#define VERTEX(id, interface) "OpEntryPoint Vertex %" #id " \"v" #id "\" " interface "\n"
#define FRAGMENT(id, interface) "OpEntryPoint Fragment %" #id " \"f" #id "\" " interface "\n"
#define SIZE(id) "OpExecutionMode %" #id " LocalSize 1 1 1\n"
#define ORIGIN(id) "OpExecutionMode %" #id " OriginUpperLeft\n"
#define MESH(id, interface) "OpEntryPoint MeshEXT %" #id " \"m" #id "\" " interface "\n"
#define MESH_MODES(id)                                          \
  SIZE(id)                                                      \
  "OpExecutionMode %" #id " OutputPoints OpExecutionMode %" #id \
  " OutputVertices 2\n"                                         \
  "OpExecutionMode %" #id " OutputPrimitivesEXT 2\n"
#define MESH_SHADING "OpCapability MeshShadingEXT OpExtension \"SPV_EXT_mesh_shader\"\n"
#define NOTES "OpExtension \"SPV_KHR_non_semantic_info\" %9 = OpExtInstImport \"NonSemantic.Notes\""
#define IS(id, name) "OpDecorate %" #id " BuiltIn " #name "\n"
#define VARIABLE(id, storage, type) \
  "%p" #id " = OpTypePointer " #storage " %" #type " %" #id " = OpVariable %p" #id " " #storage "\n"

#define READ(place, name, more) \
  "{'addBuiltinInput': {'tag': %u, 'before': {'id': " #place "}, 'builtIn': '" #name "'" more "}}"
#define READ_NAMED "{'addBuiltinInput': {'tag': 1, 'before': {'id': %u}, 'builtIn': '%s'}}"
#define DUPLICATE "{'duplicateBuiltinInput': {'variable': {'id': %u}, 'takesOver': %s}}"
#define TRIM_DRAW_PARAMETERS "{'trimCapabilities': {'capability': ['DrawParameters']}}"
#define MERGE "{'mergeBuiltinVariables': {'first': {'id': 11}, 'second': {'id': 10}}}"

static const char *or_else(const char *text, const char *otherwise) {
  return text ? text : otherwise;
}

static Fixture *start(Shader shader) {
  Text text = {0};
  text_format(
      &text,
      "OpCapability Shader %s OpMemoryModel Logical GLSL450 %s %s\n"
      "%%void = OpTypeVoid %%action = OpTypeFunction %%void %%float = OpTypeFloat 32\n"
      "%%uint = OpTypeInt 32 0 %%vec4 = OpTypeVector %%float 4 %%two = OpConstant %%uint 2\n"
      "%%origin = OpConstantNull %%vec4 %s\n"
      "%%1 = OpFunction %%void None %%action %%4 = OpLabel %s\n"
      "%%21 = OpFunctionCall %%void %%3 OpReturn OpFunctionEnd\n"
      "%%2 = OpFunction %%void None %%action %%5 = OpLabel %s\n"
      "%%22 = OpFunctionCall %%void %%3 OpReturn OpFunctionEnd\n"
      "%%3 = OpFunction %%void %s %%action %%6 = OpLabel\n"
      "%%23 = OpCopyObject %%uint %%two OpReturn OpFunctionEnd\n",
      or_else(shader.capabilities, ""), shader.entry_points, or_else(shader.annotations, ""),
      or_else(shader.globals, ""), or_else(shader.first_body, ""), or_else(shader.second_body, ""),
      or_else(shader.callee_control, "None"));
  Fixture *fixture =
      fixture_start((Setup){text.items, or_else(shader.target_env, "vulkan1.2"), shader.facts});
  ARRAY_FREE(text);
  return fixture;
}

static uint32_t count_built_ins(const Fixture *fixture) {
  BuiltIns all = list_built_ins(fixture->module);
  const uint32_t count = all.count;
  ARRAY_FREE(all);
  return count;
}

static bool load_is(const Fixture *fixture, uint32_t tag, Fact fact) {
  return facts_say(fixture->facts, result_at(fixture->module, made_by(fixture, tag, SpvOpLoad)),
                   fact);
}

static void test_declares_once_and_feeds_guards(void **state) {
  (void)state;
  Fixture *fixture = start((Shader){COMPUTE(1, "") COMPUTE(2, "") SIZE(1) SIZE(2)});
  assert_refused(fixture, "component", READ(21, WorkgroupId, ", 'component': 3"), 1U);
  assert_refused(fixture, "built_in", READ(21, FragCoord, ""), 1U);
  assert_refused(fixture, "built_in", READ(21, SubgroupSize, ""), 1U);
  assert_applies(fixture, READ(21, WorkgroupId, ", 'isSigned': true, 'component': 2"), 1U);
  assert_contains(fixture, "OpTypeInt 32 1");
  assert_contains(fixture, "\"c2\"\n");
  assert_applies(fixture, READ(23, WorkgroupId, ", 'wholeLoad': true, 'component': 1"), 2U);
  assert_int_equal(count_built_ins(fixture), 1);
  assert_contains(fixture, "\"c2\" *\n");
  assert_true(load_is(fixture, 1, FACT_RUN_TIME));
  assert_applies(fixture,
                 "{'addDeadBlock': {'before': {'id': 23}, 'guard': {'predicate': 'square_mod_4',"
                 "'x': {'tag': 2, 'part': %u}}}}",
                 SpvOpCompositeExtract);
  fixture_free(fixture);
}

static void test_lists_without_reading(void **state) {
  (void)state;
  Fixture *fixture = start((Shader){MESH(1, "") MESH_MODES(1), .capabilities = MESH_SHADING});
  assert_applies(fixture, READ(23, LocalInvocationIndex, ", 'unused': true"), 1U);
  assert_contains(fixture, "\"m1\" *\n");
  assert_false(made_by(fixture, 1, SpvOpLoad));
  assert_refused(fixture, "unused", READ(23, LocalInvocationIndex, ", 'unused': true"), 2U);
  /* No entry point reaches this place. */
  assert_refused(fixture, "built_in", READ(22, LocalInvocationIndex, ""), 2U);
  fixture_free(fixture);
}

static void test_keeps_the_rules_of_each_stage(void **state) {
  (void)state;
  Fixture *fixture =
      start((Shader){VERTEX(1, "") FRAGMENT(2, "") ORIGIN(2),
                     .capabilities = "OpCapability MultiView OpCapability SampleRateShading"});
  assert_refused(fixture, "built_in", READ(23, VertexIndex, ""), 1U);
  assert_refused(fixture, "built_in", READ(23, ViewIndex, ""), 1U);
  assert_refused(fixture, "built_in", READ(22, SampleId, ""), 1U);
  assert_refused(fixture, "built_in", READ(22, SamplePosition, ""), 1U);
  assert_applies(fixture, READ(22, ViewIndex, ""), 1U);
  assert_contains(fixture, "OpDecorate * Flat");
  assert_true(load_is(fixture, 1, FACT_DEFINED));
  assert_applies(fixture, READ(21, ViewIndex, ""), 2U);
  assert_int_equal(count_built_ins(fixture), 2);
  assert_refused(fixture, "second",
                 "{'mergeBuiltinVariables': {'first': {'tag': 1, 'part': %u}, 'second': {'tag': 2, "
                 "'part': %u}}}",
                 SpvOpVariable, SpvOpVariable);
  assert_applies(fixture, READ(22, SampleMask, ""), 3U);
  assert_false(load_is(fixture, 3, FACT_DEFINED));
  assert_true(load_is(fixture, 3, FACT_IRRELEVANT));
  fixture_free(fixture);
}

static void test_an_input_keeps_its_capability(void **state) {
  (void)state;
  static const char *const names[] = {"BaseVertex", "BaseInstance", "DrawIndex"};
  for (size_t i = 0; i < LENGTH(names); i++) {
    const Shader shader = {VERTEX(1, "") FRAGMENT(2, "") ORIGIN(2),
                           .capabilities = "OpCapability DrawParameters"};
    Fixture *fixture = start(shader);
    assert_refused(fixture, "built_in", READ_NAMED, 22U, names[i]);
    assert_applies(fixture, READ_NAMED, 21U, names[i]);
    assert_true(load_is(fixture, 1, FACT_DEFINED));
    assert_refused(fixture, "capability", TRIM_DRAW_PARAMETERS);
    fixture_free(fixture);
    fixture = start(shader);
    assert_applies(fixture, TRIM_DRAW_PARAMETERS);
    assert_refused(fixture, "built_in", READ_NAMED, 21U, names[i]);
    fixture_free(fixture);
  }
}

static void test_reads_duplicates_and_merges_in_every_stage(void **state) {
  (void)state;
  static const char *const stages[] = {COMPUTE(1, "") SIZE(1), VERTEX(1, ""),
                                       FRAGMENT(1, "") ORIGIN(1), MESH(1, "") MESH_MODES(1)};
  for (size_t i = 0; i < LENGTH(stages); i++) {
    Fixture *fixture = start((Shader){stages[i], .capabilities = MESH_SHADING});
    assert_refused(fixture, "built_in", READ(23, DeviceIndex, ""), 1U);
    fixture_free(fixture);
    fixture = start((Shader){stages[i], .capabilities = "OpCapability DeviceGroup " MESH_SHADING});
    assert_applies(fixture, READ(23, DeviceIndex, ""), 1U);
    const Id variable = result_at(fixture->module, made_by(fixture, 1, SpvOpVariable));
    assert_applies(fixture,
                   "{'duplicateBuiltinInput': {'tag': 2, 'variable': {'tag': 1, 'part': %u},"
                   "'takesOver': true}}",
                   SpvOpVariable);
    assert_int_equal(count_built_ins(fixture), 2);
    assert_applies(fixture,
                   "{'mergeBuiltinVariables': {'first': {'tag': 2, 'part': %u}, 'second': "
                   "{'tag': 1, 'part': %u}}}",
                   SpvOpVariable, SpvOpVariable);
    assert_int_equal(operand_at(fixture->module, made_by(fixture, 1, SpvOpLoad), 0), variable);
    assert_int_equal(has_decoration(fixture->module, variable, SpvDecorationFlat),
                     strstr(stages[i], "Fragment") != NULL);
    fixture_free(fixture);
  }
}

static void test_leaves_the_shading_rate_alone(void **state) {
  (void)state;
  Fixture *fixture = start((Shader){
      FRAGMENT(1, "") ORIGIN(1), .capabilities = "OpCapability FragmentShadingRateKHR\n"
                                                 "OpExtension \"SPV_KHR_fragment_shading_rate\""});
  assert_refused(fixture, "built_in", READ(23, SampleMask, ""), 1U);
  fixture_free(fixture);
}

static void test_debug_information_follows_a_merge_and_can_prevent_a_takeover(void **state) {
  (void)state;
  Fixture *fixture =
      start((Shader){VERTEX(1, "%10") VERTEX(2, "%11"), IS(10, VertexIndex) IS(11, VertexIndex),
                     VARIABLE(10, Input, uint) "%12 = OpExtInst %void %9 1 %10\n" VARIABLE(
                         11, Input, uint) "%13 = OpExtInst %void %9 1 %11\n",
                     .second_body = "%30 = OpExtInst %void %9 2 %13", .capabilities = NOTES});
  assert_refused(fixture, "takes_over", DUPLICATE, 11U, "true");
  assert_applies(fixture, DUPLICATE, 11U, "false");
  assert_applies(fixture, DUPLICATE, 10U, "true");
  assert_applies(fixture, MERGE);
  assert_contains(fixture, "%13 = OpExtInst * %9 1 %10");
  fixture_free(fixture);
}

static void test_reuses_a_block_member_only_where_it_is_listed(void **state) {
  (void)state;
  Fixture *fixture = start((Shader){
      VERTEX(1, "%10") VERTEX(2, ""),
      "OpDecorate %block Block OpMemberDecorate %block 0 BuiltIn VertexIndex\n"
      "OpMemberDecorate %block 1 BuiltIn InstanceIndex OpMemberDecorate %block 0 RelaxedPrecision",
      "%block = OpTypeStruct %uint %uint\n" VARIABLE(10, Input, block)});
  assert_applies(fixture, READ(21, InstanceIndex, ""), 1U);
  assert_contains(fixture, "OpAccessChain * %10 *");
  assert_true(load_is(fixture, 1, FACT_DEFINED));
  assert_applies(fixture, READ(21, VertexIndex, ""), 2U);
  assert_false(load_is(fixture, 2, FACT_DEFINED));
  assert_int_equal(count_built_ins(fixture), 2);
  assert_refused(fixture, "built_in", READ(23, InstanceIndex, ""), 3U);
  fixture_free(fixture);
}

static void test_does_not_spread_sample_shading(void **state) {
  (void)state;
  Fixture *fixture =
      start((Shader){FRAGMENT(1, "%10") FRAGMENT(2, "") ORIGIN(1) ORIGIN(2),
                     IS(10, FragCoord) "OpDecorate %10 Sample", VARIABLE(10, Input, vec4),
                     .capabilities = "OpCapability SampleRateShading"});
  assert_refused(fixture, "built_in", READ(23, FragCoord, ""), 1U);
  assert_refused(fixture, "variable", "{'duplicateBuiltinInput': {'variable': {'id': 10}}}");
  assert_applies(fixture, READ(22, FragCoord, ""), 1U);
  assert_int_equal(count_built_ins(fixture), 2);
  fixture_free(fixture);
}

static void test_leaves_const_functions_alone(void **state) {
  (void)state;
  Fixture *fixture = start((Shader){VERTEX(1, ""), .callee_control = "Const"});
  assert_refused(fixture, "before", READ(23, VertexIndex, ""), 1U);
  fixture_free(fixture);
}

static void test_a_shared_callee_needs_a_merge_first(void **state) {
  (void)state;
  Fixture *fixture =
      start((Shader){VERTEX(1, "%10") VERTEX(2, "%11"), IS(10, VertexIndex) IS(11, VertexIndex),
                     VARIABLE(10, Input, uint) VARIABLE(11, Input, uint),
                     .second_body = "%30 = OpLoad %uint %11"});
  assert_refused(fixture, "built_in", READ(23, VertexIndex, ""), 1U);
  assert_refused(fixture, "second",
                 "{'mergeBuiltinVariables': {'first': {'id': 10}, 'second': {'id': 10}}}");
  assert_applies(fixture, MERGE);
  assert_contains(fixture, "%30 = OpLoad * %10");
  assert_refused(fixture, "first", MERGE);
  assert_applies(fixture, READ(23, VertexIndex, ""), 1U);
  assert_int_equal(count_built_ins(fixture), 1);
  fixture_free(fixture);
}

static void test_duplicates_stay_out_of_interfaces(void **state) {
  (void)state;
  Fixture *fixture =
      start((Shader){FRAGMENT(1, "%10") ORIGIN(1), IS(10, ViewIndex) "OpDecorate %10 Flat",
                     VARIABLE(10, Input, uint), "%30 = OpLoad %uint %10",
                     .capabilities = "OpCapability MultiView"});
  const Module *module = fixture->module;
  const Handle entry_point = section_start(module, SECTION_ENTRY_POINTS);
  assert_applies(fixture, "{'duplicateBuiltinInput': {'tag': 1, 'variable': {'id': 10}}}");
  assert_contains(fixture, "\"f1\" %10\n");
  assert_applies(
      fixture, "{'duplicateBuiltinInput': {'tag': 2, 'variable': {'id': 10}, 'takesOver': true}}");
  const Id successor = result_at(module, made_by(fixture, 2, SpvOpVariable));
  assert_int_equal(operand_of(module, 30, 0), successor);
  assert_applies(fixture, READ(23, ViewIndex, ""), 3U);
  assert_int_equal(operand_at(module, made_by(fixture, 3, SpvOpLoad), 0), successor);
  assert_false(is_used_by(module, entry_point, 10));
  assert_int_equal(count_built_ins(fixture), 3);
  fixture_free(fixture);
}

static void assert_merge_is_refused(Shader shader) {
  Fixture *fixture = start(shader);
  assert_refused(fixture, "second", MERGE);
  fixture_free(fixture);
}

static void test_outputs_merge_only_unseen(void **state) {
  (void)state;
  const Shader apart = {VERTEX(1, "%10 %11") VERTEX(2, "%11"),
                        IS(10, Position) IS(11, Position),
                        VARIABLE(10, Output, vec4) VARIABLE(11, Output, vec4),
                        "OpStore %10 %origin",
                        "OpStore %11 %origin",
                        .target_env = "spv1.3"};
  Fixture *fixture = start(apart);
  assert_applies(fixture, MERGE);
  assert_contains(fixture, "\"v1\" %10\n");
  fixture_free(fixture);

  Shader shader = apart;
  shader.first_body = "OpStore %10 %origin %30 = OpLoad %vec4 %11";
  assert_merge_is_refused(shader);
  shader = apart;
  shader.globals = VARIABLE(10, Output, vec4) "%origin\n" VARIABLE(11, Output, vec4) "%origin";
  assert_merge_is_refused(shader);
  shader = apart;
  shader.capabilities = "OpCapability Linkage";
  assert_merge_is_refused(shader);
  shader = apart;
  shader.facts = "{'pointeeValueIsIrrelevantFact': {'pointerId': 10}}";
  assert_merge_is_refused(shader);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_declares_once_and_feeds_guards),
      cmocka_unit_test(test_lists_without_reading),
      cmocka_unit_test(test_keeps_the_rules_of_each_stage),
      cmocka_unit_test(test_an_input_keeps_its_capability),
      cmocka_unit_test(test_reads_duplicates_and_merges_in_every_stage),
      cmocka_unit_test(test_leaves_the_shading_rate_alone),
      cmocka_unit_test(test_debug_information_follows_a_merge_and_can_prevent_a_takeover),
      cmocka_unit_test(test_reuses_a_block_member_only_where_it_is_listed),
      cmocka_unit_test(test_does_not_spread_sample_shading),
      cmocka_unit_test(test_leaves_const_functions_alone),
      cmocka_unit_test(test_a_shared_callee_needs_a_merge_first),
      cmocka_unit_test(test_duplicates_stay_out_of_interfaces),
      cmocka_unit_test(test_outputs_merge_only_unseen),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
