#include "ir/built_ins.h"

#include <string.h>

#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/validator.h"
#include "tests/support/fixture.h"
#include "tests/support/seeds.h"

typedef struct {
  const char *entry_points, *annotations, *globals, *body, *other_body;
} Shader;

#define VERTEX "OpEntryPoint Vertex %1 \"main\" %10 %11\n"
#define FRAGMENT "OpEntryPoint Fragment %1 \"main\" %10 %11 OpExecutionMode %1 OriginUpperLeft\n"
#define MESH                                                                      \
  "OpEntryPoint MeshEXT %1 \"main\" %10 %11 OpExecutionMode %1 LocalSize 1 1 1\n" \
  "OpExecutionMode %1 OutputPoints OpExecutionMode %1 OutputVertices 2\n"         \
  "OpExecutionMode %1 OutputPrimitivesEXT 2\n"
#define TWO_ARRAYS(storage, element)                                \
  "%a = OpTypeArray %" #element " %two %b = OpTypeArray %" #element \
  " %two\n" VARIABLE(10, storage, a) VARIABLE(11, storage, b)
#define BOTH_ARE(name) "OpDecorate %10 BuiltIn " name " OpDecorate %11 BuiltIn " name "\n"
#define VARIABLE(id, storage, type)                                                            \
  "%pointer" #id " = OpTypePointer " #storage " %" #type " %" #id " = OpVariable %pointer" #id \
  " " #storage "\n"

static const char *or_empty(const char *text) { return text ? text : ""; }

/* Duplicates are valid in a universal environment, whatever the validator's age. */
static Fixture *start(Shader shader) {
  Text text = {0};
  text_format(&text,
              "OpCapability Geometry OpCapability ClipDistance OpCapability MultiView\n"
              "OpCapability MeshShadingEXT OpExtension \"SPV_EXT_mesh_shader\"\n"
              "OpMemoryModel Logical GLSL450 %s %s\n"
              "%%void = OpTypeVoid %%action = OpTypeFunction %%void %%float = OpTypeFloat 32\n"
              "%%uint = OpTypeInt 32 0 %%int = OpTypeInt 32 1 %%vec4 = OpTypeVector %%float 4\n"
              "%%zero = OpConstant %%uint 0 %%two = OpConstant %%uint 2\n"
              "%%signed_two = OpConstant %%int 2 %%three = OpConstant %%uint 3\n"
              "%%origin = OpConstantNull %%vec4 %s\n"
              "%%1 = OpFunction %%void None %%action %%3 = OpLabel %s OpReturn OpFunctionEnd\n"
              "%%2 = OpFunction %%void None %%action %%4 = OpLabel %s OpReturn OpFunctionEnd\n",
              shader.entry_points, shader.annotations, shader.globals, or_empty(shader.body),
              or_empty(shader.other_body));
  Fixture *fixture = fixture_start((Setup){.assembly = text.items, .target_env = "spv1.4"});
  ARRAY_FREE(text);
  return fixture;
}

/* %11 goes into %10, and the module is then fit for Vulkan. */
static BuiltInMerge assert_merges(Fixture *fixture) {
  BuiltInMerges merges = merge_all_built_ins(fixture->module, &fixture->sequence.arena);
  assert_int_equal(merges.count, 1);
  const BuiltInMerge merge = merges.items[0];
  ARRAY_FREE(merges);
  if (merge.refusal) fail_msg("%s", merge.refusal);
  assert_int_equal(merge.first.variable, 10);
  assert_int_not_equal(opcode_of(fixture->module, 11), SpvOpVariable);
  Words words = {0};
  Environment vulkan = {0};
  Error error;
  module_write(fixture->module, &words);
  if (!environment_set_target(&vulkan, "vulkan1.2", &error) ||
      !is_valid_in(vulkan, &words, &error) ||
      (current_validator() && !current_validator_accepts(&words, vulkan, &error))) {
    fail_msg("%s", error.message);
  }
  ARRAY_FREE(words);
  return merge;
}

static void assert_stay_apart(Shader shader, const char *reason) {
  Fixture *fixture = start(shader);
  BuiltInMerges merges = merge_all_built_ins(fixture->module, &fixture->sequence.arena);
  assert_int_equal(merges.count, 1);
  const char *refusal = or_empty(merges.items[0].refusal);
  if (!strstr(refusal, reason)) fail_msg("expected \"%s\" in \"%s\"", reason, refusal);
  assert_int_equal(instruction_count(fixture->module), fixture->module->seed_count);
  ARRAY_FREE(merges);
  fixture_free(fixture);
}

static void merges_inputs_with_their_names_and_groups(void **state) {
  (void)state;
  Fixture *fixture =
      start((Shader){FRAGMENT,
                     "OpName %11 \"id\"\n" BOTH_ARE(
                         "PrimitiveId") "OpDecorate %5 RelaxedPrecision %5 = OpDecorationGroup\n"
                                        "OpGroupDecorate %5 %11 %10",
                     VARIABLE(10, Input, uint) VARIABLE(11, Input, uint),
                     .body = "%20 = OpCopyObject %pointer11 %11 %21 = OpLoad %uint %20"});
  const BuiltInMerge merge = assert_merges(fixture);
  assert_true(merge.listed_by && merge.made_flat && !merge.mixed_by);
  assert_contains(fixture, "OpEntryPoint Fragment %1 \"main\" %10\n");
  assert_contains(fixture, "OpName %10 \"id\"");
  assert_contains(fixture, "OpGroupDecorate %5 %10\nOpDecorate %10 Flat");
  fixture_free(fixture);
}

static void merges_arrayed_blocks_that_were_declared_twice(void **state) {
  (void)state;
  Fixture *fixture = start((Shader){
      "OpEntryPoint Geometry %1 \"main\" %10 %11 OpExecutionMode %1 Triangles\n"
      "OpExecutionMode %1 OutputPoints OpExecutionMode %1 OutputVertices 1",
      "OpMemberName %a 0 \"at\" OpMemberName %b 0 \"at\" OpDecorate %a Block OpDecorate %b Block\n"
      "OpMemberDecorate %a 0 BuiltIn Position OpMemberDecorate %a 1 BuiltIn ClipDistance\n"
      "OpMemberDecorate %b 1 BuiltIn ClipDistance OpDecorate %5 BuiltIn Position\n"
      "%5 = OpDecorationGroup OpGroupMemberDecorate %5 %b 0",
      "%pair_b = OpTypeArray %float %signed_two %pair_a = OpTypeArray %float %two\n"
      "%gives_a = OpTypeFunction %pair_a %gives_b = OpTypeFunction %pair_b\n"
      "%a = OpTypeStruct %vec4 %pair_a %b = OpTypeStruct %vec4 %pair_b %one = OpConstant %int 1\n"
      "%as = OpTypeArray %a %three %bs = OpTypeArray %b %three %to_b = OpTypePointer Input "
      "%pair_b\n" VARIABLE(10, Input, as) VARIABLE(11, Input, bs),
      .body = "%20 = OpAccessChain %to_b %11 %zero %one %21 = OpLoad %pair_b %20\n"
              "%22 = OpLoad %bs %11 %23 = OpLoad %as %10"});
  BuiltIns all = list_built_ins(fixture->module);
  assert_int_equal(all.count, 4);
  assert_int_equal(all.items[3].which, SpvBuiltInClipDistance);
  assert_int_equal(all.items[3].member, 1);
  assert_true(are_duplicates(&all.items[0], &all.items[2]));
  assert_false(are_duplicates(&all.items[0], &all.items[3]));
  ARRAY_FREE(all);
  assert_merges(fixture);
  assert_contains(fixture, "%22 = OpLoad * %10");
  fixture_free(fixture);
}

static void merges_what_was_declared_twice_in_every_stage(void **state) {
  (void)state;
  static const Shader shaders[] = {
      {"OpEntryPoint GLCompute %1 \"main\" %10 %11 OpExecutionMode %1 LocalSize 1 1 1",
       BOTH_ARE("LocalInvocationIndex"), VARIABLE(10, Input, uint) VARIABLE(11, Input, uint),
       "%20 = OpLoad %uint %11"},
      {VERTEX, BOTH_ARE("Position"),
       "%f = OpConstant %float 1 %u = OpConstantComposite %vec4 %f %f %f %f\n"
       "%g = OpConstant %float 1 %v = OpConstantComposite %vec4 %f %g %f %f\n" VARIABLE(
           10, Output, vec4) "%u\n" VARIABLE(11, Output, vec4) "%v"},
      {FRAGMENT, BOTH_ARE("ClipDistance"), TWO_ARRAYS(Input, float),
       "%20 = OpLoad %a %10 %21 = OpCopyLogical %b %20"},
      {MESH,
       BOTH_ARE("PrimitiveId") "OpDecorate %10 PerPrimitiveEXT OpDecorate %11 PerPrimitiveEXT",
       TWO_ARRAYS(Output, uint)},
  };
  for (size_t i = 0; i < LENGTH(shaders); i++) {
    Fixture *fixture = start(shaders[i]);
    assert_true(assert_merges(fixture).listed_by);
    fixture_free(fixture);
  }
}

/* Had %11 gone into the fragment shader's %10, the vertex shader's %12 could not have followed. */
static void merges_within_an_interface_first(void **state) {
  (void)state;
  Fixture *fixture = start((Shader){
      "OpEntryPoint Fragment %1 \"f\" %10 OpEntryPoint Vertex %2 \"v\" %12\n"
      "OpEntryPoint TaskEXT %2 \"c\" %11 %12 OpExecutionMode %1 OriginUpperLeft",
      BOTH_ARE("ViewIndex") "OpDecorate %12 BuiltIn ViewIndex",
      .globals = VARIABLE(10, Input, uint) VARIABLE(11, Input, uint) VARIABLE(12, Input, uint)});
  BuiltInMerges merges = merge_all_built_ins(fixture->module, &fixture->sequence.arena);
  assert_contains(fixture, "\"c\" %11\n");
  ARRAY_FREE(merges);
  fixture_free(fixture);
}

static void tells_where_outputs_are_mixed(void **state) {
  (void)state;
  Shader shader = {VERTEX, BOTH_ARE("Position"),
                   VARIABLE(10, Output, vec4) VARIABLE(11, Output, vec4),
                   .body = "OpStore %11 %origin", .other_body = "OpStore %10 %origin"};
  Fixture *fixture = start(shader);
  assert_false(assert_merges(fixture).mixed_by);
  fixture_free(fixture);
  shader.body = "OpStore %11 %origin %20 = OpFunctionCall %void %2";
  fixture = start(shader);
  assert_true(assert_merges(fixture).mixed_by);
  fixture_free(fixture);
}

static void drops_a_repeat_from_an_interface(void **state) {
  (void)state;
  Fixture *fixture =
      start((Shader){"OpEntryPoint Vertex %1 \"main\" %10", "OpDecorate %10 BuiltIn VertexIndex",
                     .globals = VARIABLE(10, Input, uint)});
  module_add_operands(fixture->module, section_start(fixture->module, SECTION_ENTRY_POINTS),
                      OPERANDS(ID(10), ID(10)));
  assert_int_equal(assert_merges(fixture).second.variable, 10);
  fixture_free(fixture);
}

static void says_how_types_differ(void **state) {
  (void)state;
  assert_stay_apart((Shader){VERTEX, BOTH_ARE("VertexIndex"),
                             .globals = VARIABLE(10, Input, uint) VARIABLE(11, Input, int)},
                    "one is signed");
  assert_stay_apart(
      (Shader){VERTEX, BOTH_ARE("ClipDistance"),
               .globals = "%a = OpTypeArray %float %two %b = OpTypeArray %float %three\n" VARIABLE(
                   10, Output, a) VARIABLE(11, Output, b)},
      "array length (2 and 3)");
  assert_stay_apart((Shader){VERTEX, BOTH_ARE("ClipDistance"),
                             .globals = "%n = OpSpecConstant %uint 2 %a = OpTypeArray %float %two\n"
                                        "%b = OpTypeArray %float %n\n" VARIABLE(10, Output, a)
                                            VARIABLE(11, Output, b)},
                    "specialization");
  assert_stay_apart(
      (Shader){VERTEX,
               "OpDecorate %10 BuiltIn Position OpMemberDecorate %b 0 BuiltIn Position\n"
               "OpDecorate %b Block",
               .globals =
                   "%b = OpTypeStruct %vec4\n" VARIABLE(10, Output, vec4) VARIABLE(11, Output, b)},
      "member of a block");
}

static void says_how_variables_differ(void **state) {
  (void)state;
  assert_stay_apart((Shader){FRAGMENT, BOTH_ARE("SampleMask"),
                             .globals = "%a = OpTypeArray %uint %two\n" VARIABLE(10, Input, a)
                                 VARIABLE(11, Output, a)},
                    "storage classes differ (Input and Output)");
  assert_stay_apart((Shader){MESH, BOTH_ARE("PrimitiveId") "OpDecorate %11 PerPrimitiveEXT",
                             .globals = "%a = OpTypeArray %uint %two\n" VARIABLE(10, Output, a)
                                 VARIABLE(11, Output, a)},
                    "PerPrimitive");
  assert_stay_apart((Shader){VERTEX, BOTH_ARE("Position") "OpDecorate %10 Invariant",
                             .globals = VARIABLE(10, Output, vec4) VARIABLE(11, Output, vec4)},
                    "Invariant");
  assert_stay_apart(
      (Shader){VERTEX, BOTH_ARE("Position"),
               .globals = VARIABLE(10, Output, vec4) VARIABLE(11, Output, vec4) "%origin"},
      "initializers");
  assert_stay_apart(
      (Shader){VERTEX, BOTH_ARE("PointSize"),
               .globals = "%f = OpSpecConstant %float 1 %g = OpSpecConstant %float 1\n" VARIABLE(
                   10, Output, float) "%f\n" VARIABLE(11, Output, float) "%g"},
      "initializers");
  assert_stay_apart((Shader){FRAGMENT, BOTH_ARE("FragCoord") "OpDecorate %10 Flat",
                             .globals = VARIABLE(10, Input, vec4) VARIABLE(11, Input, vec4)},
                    "decoration Flat");
  assert_stay_apart((Shader){"OpEntryPoint Vertex %1 \"a\" %10 OpEntryPoint Fragment %2 \"b\" %11\n"
                             "OpExecutionMode %2 OriginUpperLeft",
                             BOTH_ARE("ViewIndex"),
                             .globals = VARIABLE(10, Input, uint) VARIABLE(11, Input, uint)},
                    "vertex entry point forbids");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(merges_inputs_with_their_names_and_groups),
      cmocka_unit_test(merges_arrayed_blocks_that_were_declared_twice),
      cmocka_unit_test(merges_what_was_declared_twice_in_every_stage),
      cmocka_unit_test(merges_within_an_interface_first),
      cmocka_unit_test(tells_where_outputs_are_mixed),
      cmocka_unit_test(drops_a_repeat_from_an_interface),
      cmocka_unit_test(says_how_types_differ),
      cmocka_unit_test(says_how_variables_differ),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
