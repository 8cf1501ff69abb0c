/* Specialization, empty structs, handles of images, and linkage. */
#include <stdio.h>

#include "fuzz/oracle/expectation.h"
#include "tests/support/word_seed.h"

#define UNUSUAL AT_SUM("addUnusualComposite", 0)
#define CONSTANT AT_SUM("obscureConstant", 1)
#define OVERRIDABLE(id) "'form': 'spec_operation', 'identity': 'xor_twice', 'specId': " #id

static Fixture *start(const char *seed) { return fixture_start((Setup){seed, "vulkan1.1"}); }

static void an_operand_goes_each_way_through_each_unusual_composite(void **state) {
  (void)state;
  static const char *const shapes[][2] = {
      {"specialized_length", "* = OpSpecConstant %1 3\n* = OpTypeArray %1"},
      {"computed_length", "* = OpSpecConstantOp %1 IAdd * *\n* = OpTypeArray %1"},
      {"overridable_length", "OpDecorate * SpecId 1500"},
      {"empty_structs", "* = OpTypeStruct\n* = OpTypeStruct * * %1"},
      {"arrays_of_empty_structs", "* = OpTypeArray * *\n* = OpTypeStruct * * %1"}};
  static const char *const ways[] = {"chain", "store_whole", "load_whole", "insert", "construct"};
  char fields[256];
  for (size_t i = 0; i < LENGTH(shapes) * LENGTH(ways); i++) {
    const size_t shape = i / LENGTH(ways);
    const size_t way = i % LENGTH(ways);
    snprintf(fields, sizeof fields,
             "'shape': '%s', 'way': '%s', 'count': 3, 'position': 2, 'specId': 1500, 'null': %s",
             shapes[shape][0], ways[way], i % 2 ? "false" : "true");
    Fixture *fixture = start(PLAIN_WORD_SEED(""));
    if (shape < 3 && way == 4) {
      assert_refused(fixture, "way", UNUSUAL, fields);
    } else {
      assert_true(try_step(fixture, UNUSUAL, fields));
      assert_contains(fixture, shapes[shape][1]);
      assert_true(facts_synonymy(fixture->facts, 20, &(Part){operand_of(fixture->module, 30, 0)}));
    }
    finish_equivalent(fixture);
  }
}

static void unusual_composites_are_refused(void **state) {
  (void)state;
  Fixture *fixture = start(PLAIN_WORD_SEED(""));
  assert_refused(fixture, "use", "{'addUnusualComposite': {'use': {'instruction': {'id': 20}}}}");
  assert_refused(fixture, "shape", UNUSUAL, "'shape': 'vector'");
  assert_refused(fixture, "count", UNUSUAL, "'shape': 'empty_structs', 'way': 'chain', 'count': 1");
  assert_refused(fixture, "count", UNUSUAL,
                 "'shape': 'computed_length', 'way': 'chain', 'count': 5");
  assert_refused(fixture, "position", UNUSUAL,
                 "'shape': 'computed_length', 'way': 'chain', 'count': 2, 'position': 2");
  assert_refused(fixture, "spec_id", UNUSUAL,
                 "'shape': 'overridable_length', 'way': 'chain', 'count': 1");
  fixture_free(fixture);
}

static void an_application_may_set_the_spec_ids_that_steps_add(void **state) {
  (void)state;
  Fixture *fixture = start(PLAIN_WORD_SEED(""));
  Variant seed = {0};
  variant_copy(&seed, &fixture->variant);
  assert_refused(fixture, "spec_id", CONSTANT, OVERRIDABLE(3));
  assert_refused(fixture, "spec_id", CONSTANT, OVERRIDABLE(2047));
  assert_applies(
      fixture, UNUSUAL,
      "'shape': 'overridable_length', 'way': 'insert', 'count': 4, 'position': 3, 'specId': 1500");
  assert_refused(fixture, "spec_id", CONSTANT, OVERRIDABLE(1500));
  assert_applies(fixture, CONSTANT, OVERRIDABLE(1501));
  assert_contains(fixture, "OpDecorate * SpecId 1501");
  for (int64_t value = -1; value <= 1; value++) {
    Inputs inputs = {0};
    Expectation expectation;
    Text explanation = {0};
    ARRAY_PUSH(inputs.spec_values, (SpecValue){.id = 1500, .integer = value});
    ARRAY_PUSH(inputs.spec_values, (SpecValue){.id = 1501, .integer = value});
    expectation_init_on(&expectation, &seed, &inputs, 0);
    assert_int_equal(expectation.status, SEED_DEFINED);
    assert_int_equal(check_module(&expectation, fixture->module, &explanation), AGREES);
    expectation_free(&expectation);
    inputs_free(&inputs);
  }
  variant_free(&seed);
  fixture_free(fixture);
}

#define LAYERS(take)                                                                              \
  "'specialized': true, 'filler': 'null', 'layer': [{'shape': 'vector', 'count': 2, 'position': " \
  "1,"                                                                                            \
  "'put': 'construct', 'take': '" take                                                            \
  "'}, {'shape': 'lanes', 'count': 3, 'put': 'shuffle', "                                         \
  "'take': 'shuffle'}, {'shape': 'struct', 'count': 2, 'put': 'insert', 'take': 'extract'}]"

static void a_constant_goes_through_specialized_composites(void **state) {
  (void)state;
  Fixture *fixture = start(PLAIN_WORD_SEED(""));
  assert_refused(fixture, "use", AT_SUM("addComposite", 0), LAYERS("extract"));
  assert_refused(fixture, "layer", AT_SUM("addComposite", 1), LAYERS("dynamic"));
  assert_applies(fixture, AT_SUM("addComposite", 1), LAYERS("extract"));
  assert_contains(fixture, "OpSpecConstantComposite * * %15");
  assert_contains(fixture, "OpSpecConstantOp * VectorShuffle");
  assert_contains(fixture, "OpSpecConstantOp * CompositeInsert");
  assert_int_equal(opcode_of(fixture->module, operand_of(fixture->module, 30, 1)),
                   SpvOpSpecConstantOp);
  finish_equivalent(fixture);
}

#define SIZE "{'specializeWorkgroupSize': {'mode': {'ordinal': %u}, 'overrides': true}}"
#define SIZED_SEED(head, globals)                                                               \
  "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %1 \"main\"\n" head \
  " %void = OpTypeVoid %fn = OpTypeFunction %void %2 = OpTypeInt 32 0\n" globals                \
  " %1 = OpFunction %void None %fn %3 = OpLabel OpReturn OpFunctionEnd\n"
#define LOCAL_SIZE "OpExecutionMode %1 LocalSize 4 2 1 "

static void the_workgroup_size_becomes_a_specialization_constant(void **state) {
  (void)state;
  Fixture *fixture = start(SIZED_SEED(LOCAL_SIZE, ""));
  assert_refused(fixture, "mode", SIZE, 2);
  assert_applies(fixture, SIZE, 3);
  assert_contains(fixture,
                  "OpExecutionMode %1 LocalSize 1 1 1\nOpDecorate * BuiltIn WorkgroupSize");
  assert_contains(fixture, "OpSpecConstant %2 4");
  assert_contains(fixture, "OpSpecConstant %2 2");
  assert_refused(fixture, "mode", SIZE, 3);
  fixture_free(fixture);

  fixture = start(SIZED_SEED(
      LOCAL_SIZE "OpDecorate %6 BuiltIn WorkgroupSize",
      "%4 = OpTypeVector %2 3 %5 = OpConstant %2 3 %6 = OpConstantComposite %4 %5 %5 %5"));
  assert_applies(fixture, SIZE, 3);
  assert_contains(fixture, "OpSpecConstant %2 3");
  assert_false(has_decoration(fixture->module, 6, SpvDecorationBuiltIn));
  fixture_free(fixture);

  fixture = start(SIZED_SEED("OpEntryPoint GLCompute %1 \"other\" " LOCAL_SIZE, ""));
  assert_refused(fixture, "mode", SIZE, 4);
  fixture_free(fixture);
}

#define HANDLE "{'rewriteImageAccess': {'access': {'id': %u}, 'form': '%s'}}"
#define SAMPLING_SEED(capabilities)                                                               \
  WORD_SEED(                                                                                      \
      capabilities,                                                                               \
      "OpDecorate %40 DescriptorSet 0 OpDecorate %40 Binding 1\n"                                 \
      "OpDecorate %41 DescriptorSet 0 OpDecorate %41 Binding 2",                                  \
      "%f = OpTypeFloat 32 %v2 = OpTypeVector %f 2 %v4 = OpTypeVector %f 4\n"                     \
      "%image = OpTypeImage %f 2D 0 0 0 1 Unknown %sampler = OpTypeSampler\n"                     \
      "%both = OpTypeSampledImage %image %to_image = OpTypePointer UniformConstant %image\n"      \
      "%to_sampler = OpTypePointer UniformConstant %sampler %u2 = OpTypeVector %1 2\n"            \
      "%40 = OpVariable %to_image UniformConstant %41 = OpVariable %to_sampler UniformConstant\n" \
      "%lod = OpConstant %f 0 %at = OpConstantNull %v2 %texel = OpConstantNull %u2",              \
      "%42 = OpLoad %image %40 %43 = OpLoad %sampler %41 %44 = OpSampledImage %both %42 %43\n"    \
      "%45 = OpImageSampleExplicitLod %v4 %44 %at Lod %lod\n"                                     \
      "%46 = OpImageFetch %v4 %42 %texel OpBranch %47 %47 = OpLabel\n"                            \
      "%48 = OpImageFetch %v4 %42 %texel",                                                        \
      "")

static void an_access_gets_a_handle_of_its_own(void **state) {
  (void)state;
  Fixture *fixture = start(SAMPLING_SEED(""));
  assert_refused(fixture, "form", HANDLE, 45, "non_uniform");
  assert_refused(fixture, "form", HANDLE, 46, "recombine");
  assert_refused(fixture, "form", HANDLE, 48, "reload");
  assert_applies(fixture, HANDLE, 46, "reload");
  assert_contains(fixture, "* = OpLoad * %40\n%46 = OpImageFetch");
  assert_applies(fixture, HANDLE, 45, "recombine");
  assert_contains(fixture, "* = OpImage * %44\n* = OpSampledImage * * %43\n%45");
  assert_applies(fixture, HANDLE, 45, "copy_pointer");
  assert_contains(fixture, "* = OpCopyObject * %40\n* = OpCopyObject * %41\n* = OpLoad");
  finish_equivalent(fixture);

  fixture = start(
      SAMPLING_SEED("OpCapability ShaderNonUniform OpExtension \"SPV_EXT_descriptor_indexing\""));
  assert_applies(fixture, HANDLE, 45, "non_uniform");
  assert_true(
      has_decoration(fixture->module, operand_of(fixture->module, 45, 0), SpvDecorationNonUniform));
  assert_false(has_decoration(fixture->module, 42, SpvDecorationNonUniform));
  finish_equivalent(fixture);
}

#define EXPORT "{'addDecoration': {'decoration': 'Export', 'value': {'id': %u}}}"

static void a_function_is_exported_once_there_is_linkage(void **state) {
  (void)state;
  Fixture *fixture = fixture_start(
      (Setup){WORD_SEED("", "", "", "%41 = OpFunctionCall %void %40",
                        "%40 = OpFunction %void None %fn %42 = OpLabel OpReturn OpFunctionEnd"),
              "spv1.3", .allowed = {"Linkage"}});
  assert_refused(fixture, "decoration", EXPORT, 40);
  assert_applies(fixture, "{'addCapability': {'capability': 'Linkage'}}");
  assert_refused(fixture, "value", EXPORT, 2);
  assert_applies(fixture, EXPORT, 40);
  assert_contains(fixture, "OpDecorate %40 LinkageAttributes \"exported_40\" Export");
  assert_refused(fixture, "value", EXPORT, 40);
  finish_equivalent(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(an_operand_goes_each_way_through_each_unusual_composite),
      cmocka_unit_test(unusual_composites_are_refused),
      cmocka_unit_test(an_application_may_set_the_spec_ids_that_steps_add),
      cmocka_unit_test(a_constant_goes_through_specialized_composites),
      cmocka_unit_test(the_workgroup_size_becomes_a_specialization_constant),
      cmocka_unit_test(an_access_gets_a_handle_of_its_own),
      cmocka_unit_test(a_function_is_exported_once_there_is_linkage),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
