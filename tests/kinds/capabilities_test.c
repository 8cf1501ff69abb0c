/* The rules beyond the grammar, and the kinds that add and trim capabilities. */
#include "ir/capabilities.h"

#include <string.h>

#include "fuzz/engine/generate.h"
#include "ir/declarations.h"
#include "tests/support/fixture.h"

#define CAPABILITY(name) "OpCapability " #name "\n"
#define EXTENSION(name) "OpExtension \"" #name "\"\n"
#define LOGICAL "OpMemoryModel Logical GLSL450\n"
#define VULKAN_MODEL "OpMemoryModel Logical Vulkan\n"
#define COMPUTE "OpEntryPoint GLCompute %main \"main\"\n OpExecutionMode %main LocalSize 1 1 1\n"
#define FRAGMENT "OpEntryPoint Fragment %main \"main\"\n OpExecutionMode %main OriginUpperLeft\n"
#define VERTEX(interface) "OpEntryPoint Vertex %main \"main\" " interface "\n"
#define MESH                                                                               \
  "OpEntryPoint MeshEXT %main \"main\"\n OpExecutionMode %main LocalSize 1 1 1\n"          \
  "OpExecutionMode %main OutputVertices 3\n OpExecutionMode %main OutputPrimitivesEXT 1\n" \
  "OpExecutionMode %main OutputTrianglesEXT\n"
#define BOUND "OpDecorate %v DescriptorSet 0\n OpDecorate %v Binding 0\n"
#define BLOCK BOUND "OpDecorate %block Block\n OpMemberDecorate %block 0 Offset 0\n"
#define VARIABLE(storage, type) \
  "%pointer = OpTypePointer " #storage " " type "\n %v = OpVariable %pointer " #storage "\n"
#define BUFFER(type)                                     \
  "%t = " type "\n %block = OpTypeStruct %t\n" VARIABLE( \
      StorageBuffer, "%block") "%member = OpTypePointer StorageBuffer %t\n"
#define MEMBER "%p = OpAccessChain %member %v %zero\n"
#define IMAGE(shape) "%image = OpTypeImage %float " shape "\n"
#define IMAGES                                   \
  IMAGE("2D 0 0 0 1 Unknown")                    \
  "%array = OpTypeArray %image %two\n" VARIABLE( \
      UniformConstant, "%array") "%member = OpTypePointer UniformConstant %image\n"
#define PER_VERTEX                                                              \
  VERTEX("%v")                                                                  \
  "OpDecorate %block Block\n OpMemberDecorate %block 0 BuiltIn ClipDistance\n", \
      "%t = OpTypeArray %float %one\n %block = OpTypeStruct %t\n" VARIABLE(     \
          Output, "%block") "%member = OpTypePointer Output %t\n"

typedef struct {
  const char *preamble, *globals, *code;
} Source;

static Fixture *start(Source source, Setup setup) {
  Text text = {0};
  text_format(&text,
              "OpCapability Shader\n %s %%void = OpTypeVoid\n %%function = OpTypeFunction %%void\n"
              "%%uint = OpTypeInt 32 0\n %%float = OpTypeFloat 32\n %%bool = OpTypeBool\n"
              "%%vec4 = OpTypeVector %%float 4\n %%true = OpConstantTrue %%bool\n"
              "%%zero = OpConstant %%uint 0\n %%one = OpConstant %%uint 1\n"
              "%%two = OpConstant %%uint 2\n %s %%main = OpFunction %%void None %%function\n"
              "%%entry = OpLabel\n %%100 = OpIAdd %%uint %%zero %%one\n %s OpReturn\n"
              "OpFunctionEnd\n",
              source.preamble, source.globals ? source.globals : "",
              source.code ? source.code : "");
  setup.assembly = text.items;
  if (!setup.target_env) setup.target_env = "vulkan1.1";
  Fixture *fixture = fixture_start(setup);
  ARRAY_FREE(text);
  return fixture;
}

/* The analysis. */

typedef struct {
  const char *line; /* The start of one line of the report. */
  Source source;
} Case;

static const Case cases[] = {
    {"Shader needed by OpMemoryModel (GLSL450)", {LOGICAL COMPUTE}},
    {"(Matrix) implied by Shader", {LOGICAL COMPUTE}},
    {"Int64 not needed", {CAPABILITY(Int64) LOGICAL COMPUTE}},
    {"(Int64) needed by OpTypeInt",
     {CAPABILITY(Int64Atomics) LOGICAL COMPUTE BLOCK, BUFFER("OpTypeInt 64 0")}},
    {"Int64Atomics not needed",
     {CAPABILITY(Int64Atomics) LOGICAL COMPUTE BLOCK, BUFFER("OpTypeInt 64 0")}},
    {"Int64Atomics needed by OpAtomicLoad",
     {CAPABILITY(Int64Atomics) LOGICAL COMPUTE BLOCK, BUFFER("OpTypeInt 64 0"),
      MEMBER "%x = OpAtomicLoad %t %p %one %zero\n"}},
    {"AtomicFloat64AddEXT not needed",
     {CAPABILITY(AtomicFloat64AddEXT) CAPABILITY(AtomicFloat32AddEXT)
          EXTENSION(SPV_EXT_shader_atomic_float_add) LOGICAL COMPUTE,
      VARIABLE(Workgroup, "%float") "%f = OpConstant %float 1\n",
      "%x = OpAtomicFAddEXT %float %v %two %zero %f\n"}},
    {"Float16 not needed",
     {CAPABILITY(Float16) CAPABILITY(StorageBuffer16BitAccess) LOGICAL COMPUTE BLOCK,
      BUFFER("OpTypeFloat 16"), MEMBER "%x = OpLoad %t %p\n %y = OpFConvert %float %x\n"}},
    {"Float16 needed by OpFNegate",
     {CAPABILITY(Float16) CAPABILITY(StorageBuffer16BitAccess) LOGICAL COMPUTE BLOCK,
      BUFFER("OpTypeFloat 16"), MEMBER "%x = OpLoad %t %p\n %y = OpFNegate %t %x\n"}},
    {"Int16 needed by OpLoad",
     {CAPABILITY(Int16) CAPABILITY(StorageBuffer16BitAccess) LOGICAL COMPUTE BLOCK,
      BUFFER("OpTypeInt 16 0"), "%x = OpLoad %block %v\n"}},
    {"Int16 needed by OpVariable",
     {CAPABILITY(Int16) CAPABILITY(StorageBuffer16BitAccess) LOGICAL COMPUTE,
      "%t = OpTypeInt 16 0\n" VARIABLE(Private, "%t")}},
    {"Int16 kept for OpName",
     {CAPABILITY(Int16) CAPABILITY(StorageBuffer16BitAccess) LOGICAL COMPUTE
      "OpName %x \"x\"\n" BLOCK,
      BUFFER("OpTypeInt 16 0"), MEMBER "%x = OpLoad %t %p\n"}},
    {"Int16 kept for OpTypeStruct",
     {CAPABILITY(Int16) CAPABILITY(StorageBuffer16BitAccess)
          CAPABILITY(PhysicalStorageBufferAddresses) EXTENSION(
              SPV_KHR_physical_storage_buffer) "OpMemoryModel PhysicalStorageBuffer64 "
                                               "GLSL450\n" COMPUTE "OpDecorate %block Block\n "
                                               "OpMemberDecorate %block 0 Offset 0\n",
      "%t = OpTypeInt 16 0\n %address = OpTypePointer PhysicalStorageBuffer %t\n"
      "%block = OpTypeStruct %address\n" VARIABLE(PushConstant, "%block")}},
    {"lacks StorageBuffer16BitAccess",
     {CAPABILITY(Int16) LOGICAL COMPUTE BLOCK, BUFFER("OpTypeInt 16 0")}},
    {"VulkanMemoryModelDeviceScope needed by OpAtomicLoad",
     {CAPABILITY(VulkanMemoryModel) CAPABILITY(VulkanMemoryModelDeviceScope)
          EXTENSION(SPV_KHR_vulkan_memory_model) VULKAN_MODEL COMPUTE,
      VARIABLE(Workgroup, "%uint"), "%x = OpAtomicLoad %uint %v %one %zero\n"}},
    {"VulkanMemoryModelDeviceScope not needed",
     {CAPABILITY(VulkanMemoryModel) CAPABILITY(VulkanMemoryModelDeviceScope)
          EXTENSION(SPV_KHR_vulkan_memory_model) VULKAN_MODEL COMPUTE,
      VARIABLE(Workgroup, "%uint"), "%x = OpAtomicLoad %uint %v %two %zero\n"}},
    {"InterpolationFunction needed by OpExtInst",
     {CAPABILITY(InterpolationFunction) "%glsl = OpExtInstImport \"GLSL.std.450\"\n" LOGICAL
                                        "OpEntryPoint Fragment %main \"main\" %v\n OpExecutionMode "
                                        "%main OriginUpperLeft\n"
                                        "OpDecorate %v Location 0\n",
      VARIABLE(Input, "%float"), "%x = OpExtInst %float %glsl InterpolateAtCentroid %v\n"}},
    {"MinLod needed by OpImageSampleImplicitLod",
     {CAPABILITY(MinLod) LOGICAL FRAGMENT BOUND,
      IMAGE("2D 0 0 0 1 Unknown") "%t = OpTypeSampledImage %image\n" VARIABLE(
          UniformConstant, "%t") "%f = OpConstant %float 1\n %at = OpConstantNull %vec4\n",
      "%i = OpLoad %t %v\n %x = OpImageSampleImplicitLod %vec4 %i %at Bias|MinLod %f %f\n"}},
    {"lacks SampledCubeArray", {LOGICAL FRAGMENT, IMAGE("Cube 0 1 0 1 Unknown")}},
    {"ImageCubeArray not needed",
     {CAPABILITY(ImageCubeArray) LOGICAL FRAGMENT, IMAGE("Cube 0 1 0 1 Unknown")}},
    {"ImageMSArray needed by OpTypeImage",
     {CAPABILITY(ImageMSArray) CAPABILITY(StorageImageMultisample) LOGICAL FRAGMENT,
      IMAGE("2D 0 1 1 2 Rgba8")}},
    {"StorageImageReadWithoutFormat kept for OpTypeImage",
     {CAPABILITY(StorageImageReadWithoutFormat) LOGICAL COMPUTE, IMAGE("2D 0 0 0 2 Unknown")}},
    {"lacks SampledImageArrayDynamicIndexing",
     {LOGICAL FRAGMENT BOUND, IMAGES, "%p = OpAccessChain %member %v %100\n"}},
    {"SampledImageArrayDynamicIndexing kept for OpVariable",
     {CAPABILITY(SampledImageArrayDynamicIndexing) LOGICAL FRAGMENT BOUND, IMAGES, MEMBER}},
    {"StorageImageArrayDynamicIndexing not needed",
     {CAPABILITY(StorageImageArrayDynamicIndexing) LOGICAL FRAGMENT BOUND, IMAGES, MEMBER}},
    {"(VariablePointersStorageBuffer) needed by OpSelect",
     {CAPABILITY(VariablePointers) LOGICAL COMPUTE BLOCK, BUFFER("OpTypeInt 32 1"),
      MEMBER "%q = OpSelect %member %true %p %p\n"}},
    {"VariablePointersStorageBuffer needed by OpReturnValue",
     {CAPABILITY(VariablePointersStorageBuffer) LOGICAL COMPUTE BLOCK,
      BUFFER("OpTypeInt 32 1") "%gives = OpTypeFunction %member\n"
                               "%get = OpFunction %member None %gives\n %start = OpLabel\n" MEMBER
                               "OpReturnValue %p\n OpFunctionEnd\n"}},
    {"VariablePointers needed by OpSelect",
     {CAPABILITY(VariablePointers) LOGICAL COMPUTE, VARIABLE(Workgroup, "%uint"),
      "%q = OpSelect %pointer %true %v %v\n"}},
    {"VariablePointersStorageBuffer kept for OpTypePointer",
     {CAPABILITY(VariablePointersStorageBuffer) LOGICAL COMPUTE,
      "%t = OpTypePointer Workgroup %uint\n %holder = OpTypePointer Function %t\n"}},
    {"MultiViewport kept for OpDecorate (it implies Geometry)",
     {CAPABILITY(MultiViewport) LOGICAL
      "OpEntryPoint Fragment %main \"main\" %v\n"
      "OpExecutionMode %main OriginUpperLeft\n OpDecorate %v BuiltIn Layer\n OpDecorate %v Flat\n",
      VARIABLE(Input, "%uint")}},
    {"MultiViewport not needed", {CAPABILITY(MultiViewport) LOGICAL FRAGMENT}},
    {"ClipDistance kept for OpMemberDecorate", {CAPABILITY(ClipDistance) LOGICAL PER_VERTEX}},
    {"lacks ClipDistance", {LOGICAL PER_VERTEX, MEMBER}},
    {"CullDistance not needed", {CAPABILITY(CullDistance) LOGICAL PER_VERTEX, MEMBER}},
    {"TransformFeedback kept: ", {CAPABILITY(TransformFeedback) LOGICAL VERTEX("")}},
    {"Int64 kept for OpCapability ImageFootprintNV",
     {CAPABILITY(Int64) CAPABILITY(ImageFootprintNV) EXTENSION(SPV_NV_shader_image_footprint)
          LOGICAL FRAGMENT}},
};

static Text describe(const Module *module) {
  CapabilityReport report = report_capabilities(module);
  Text text = {0};
  FOR_EACH (const CapabilityUse, use, report.uses) {
    text_format(&text, use->declared ? "\n%s " : "\n(%s) ",
                enumerant_name(capability_names, use->capability));
    describe_capability_use(module, use, &text);
  }
  FOR_EACH (const Need, need, report.missing) {
    text_format(&text, "\nlacks ");
    describe_need(need, &text);
  }
  capability_report_free(&report);
  return text;
}

static void test_each_rule_is_reported_and_trimming_respects_it(void **state) {
  (void)state;
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Fixture *fixture = start(cases[i].source, (Setup){0});
    Text text = describe(fixture->module);
    const char *found = strstr(text.items, cases[i].line);
    if (!found || found[-1] != '\n') fail_msg("no line '%s' in:%s", cases[i].line, text.items);
    Trimmed trimmed = trim_module(fixture->module);
    assert_int_equal(trimmed.removed.count != 0, strstr(text.items, " not needed") != NULL);
    assert_valid(fixture);
    trimmed_free(&trimmed);
    ARRAY_FREE(text);
    fixture_free(fixture);
  }
}

/* The kinds. */

#define ADD "{'addCapability': {'capability': '%s'}}"
#define TRIM "{'trimCapabilities': {'capability': [%s], 'extension': [%s]}}"
#define THROUGH "{'addSynonym': {'before': {'ordinal': %u}, 'x': {'id': 100}, 'identity': '%s'}}"

static uint32_t after_sum(const Fixture *fixture) { return definition_of(fixture->module, 100); }

static void test_a_width_is_usable_between_adding_and_trimming_in_every_stage(void **state) {
  (void)state;
  static const char *const stages[] = {LOGICAL COMPUTE, LOGICAL VERTEX(""), LOGICAL FRAGMENT,
                                       CAPABILITY(MeshShadingEXT) EXTENSION(SPV_EXT_mesh_shader)
                                           LOGICAL MESH};
  for (size_t i = 0; i < LENGTH(stages); i++) {
    Fixture *fixture =
        start((Source){stages[i]}, (Setup){.target_env = "vulkan1.2", .allowed = {"Int64"}});
    assert_refused(fixture, "identity", THROUGH, after_sum(fixture), "through_int64");
    assert_applies(fixture, ADD, "Int64");
    assert_applies(fixture, TRIM, "'Int64'", "");
    assert_refused(fixture, "identity", THROUGH, after_sum(fixture), "through_int64");
    assert_applies(fixture, ADD, "Int64");
    assert_applies(fixture, THROUGH, after_sum(fixture), "through_int64");
    assert_refused(fixture, "capability", TRIM, "'Int64'", "");
    fixture_free(fixture);
  }
}

static void test_only_what_is_allowed_and_absent_is_added(void **state) {
  (void)state;
  Fixture *fixture =
      start((Source){LOGICAL COMPUTE}, (Setup){.allowed = {"Int64Atomics", "Shader"}});
  static const char *const refused[] = {"Int16", "Int64", "Shader", "int64atomics", ""};
  for (size_t i = 0; i < LENGTH(refused); i++) {
    assert_refused(fixture, "capability", ADD, refused[i]);
  }
  assert_applies(fixture, ADD, "Int64Atomics");
  assert_true(has_capability(fixture->module, SpvCapabilityInt64));
  assert_refused(fixture, "capability", ADD, "Int64Atomics");
  assert_string_equal(text_string(&fixture->warnings), "");
  fixture_free(fixture);
}

static void test_an_obstacle_is_a_warning_and_a_refusal(void **state) {
  (void)state;
  static const char *const rows[][3] = {
      {"vulkan1.0", "GroupNonUniformVote", "later version"},
      {"vulkan1.2", "VulkanMemoryModelDeviceScope", "Vulkan memory model"},
      {"vulkan1.2", "VulkanMemoryModel", "meaning"},
      {"spv1.3", "Kernel", "meaning"},
      {"opengl4.5", "Int64", "Vulkan and universal"},
      {"vulkan1.1", "Int63", "no such capability"},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start((Source){LOGICAL COMPUTE},
                             (Setup){.target_env = rows[i][0], .allowed = {rows[i][1]}});
    assert_non_null(strstr(text_string(&fixture->warnings), rows[i][2]));
    assert_refused(fixture, "capability", ADD, rows[i][1]);
    fixture_free(fixture);
  }
}

static void test_an_extension_comes_and_goes_with_its_capability(void **state) {
  (void)state;
  const char *extension = "SPV_KHR_16bit_storage";
  for (int core = 0; core < 2; core++) {
    Fixture *fixture =
        start((Source){LOGICAL COMPUTE}, (Setup){.target_env = core ? "vulkan1.1" : "vulkan1.0",
                                                 .allowed = {"StorageBuffer16BitAccess"}});
    assert_applies(fixture, ADD, "StorageBuffer16BitAccess");
    assert_int_equal(has_extension(fixture->module, extension), !core);
    assert_refused(fixture, "extension", TRIM, "", "'SPV_KHR_16bit_storage'");
    assert_applies(fixture, TRIM, "'StorageBuffer16BitAccess'",
                   core ? "" : "'SPV_KHR_16bit_storage', 'SPV_KHR_16bit_storage'");
    assert_false(has_extension(fixture->module, extension));
    fixture_free(fixture);
  }
}

static void test_trimming_keeps_what_was_implied_and_an_extension_in_use(void **state) {
  (void)state;
  Fixture *fixture =
      start((Source){CAPABILITY(Int64Atomics) CAPABILITY(VariablePointers)
                         CAPABILITY(TransformFeedback) EXTENSION(SPV_KHR_variable_pointers)
                             EXTENSION(SPV_GOOGLE_user_type) LOGICAL COMPUTE BLOCK,
                     BUFFER("OpTypeInt 64 0")},
            (Setup){.target_env = "vulkan1.0"});
  static const char *const refused[] = {"", "'Shader'", "'Int64'", "'TransformFeedback'",
                                        "'Int64Atomics', 'Int16'"};
  for (size_t i = 0; i < LENGTH(refused); i++) {
    assert_refused(fixture, "capability", TRIM, refused[i], "");
  }
  assert_refused(fixture, "extension", TRIM, "", "'SPV_GOOGLE_user_type'");
  /* It provides the StorageBuffer storage class too. */
  assert_refused(fixture, "extension", TRIM, "'VariablePointers'", "'SPV_KHR_variable_pointers'");
  assert_applies(fixture, TRIM, "'Int64Atomics', 'VariablePointers'", "");
  assert_contains(fixture,
                  "OpCapability Shader\nOpCapability TransformFeedback\nOpCapability Int64\n");
  fixture_free(fixture);
}

static void test_an_irrelevant_value_does_not_go_through_a_float(void **state) {
  (void)state;
  Fixture *fixture = start((Source){CAPABILITY(Float16) CAPABILITY(Int8) LOGICAL COMPUTE},
                           (Setup){.facts = "{'idIsIrrelevant': {'resultId': 100}}"});
  assert_refused(fixture, "identity", THROUGH, after_sum(fixture), "low_bits_through_float16");
  assert_applies(fixture, THROUGH, after_sum(fixture), "low_bits_through_int8");
  fixture_free(fixture);
}

static void test_the_coordinate_of_a_subpass_input_stays_constant(void **state) {
  (void)state;
  Fixture *fixture = start(
      (Source){CAPABILITY(InputAttachment) LOGICAL FRAGMENT BOUND
               "OpDecorate %v InputAttachmentIndex 0\n",
               IMAGE("SubpassData 0 0 0 2 Unknown") VARIABLE(
                   UniformConstant,
                   "%image") "%pair = OpTypeVector %uint 2\n %101 = OpConstantNull %pair\n",
               "%102 = OpCopyObject %pair %101\n %i = OpLoad %image %v\n"
               "%103 = OpImageRead %vec4 %i %101\n"},
      (Setup){.facts =
                  "{'dataSynonymFact': {'data1': {'object': 101}, 'data2': {'object': 102}}}"});
  const char *use = "'use': {'instruction': {'id': 103}, 'operand': 1}";
  assert_false(try_step(fixture, "{'replaceIdWithSynonym': {%s, 'synonym': {'id': 102}}}", use));
  assert_applies(fixture, "{'replaceIdWithSynonym': {%s}}", use);
  fixture_free(fixture);
}

static bool computes_in_live_code(const Variant *variant, uint32_t width, bool floating) {
  const Module *module = &variant->module;
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Numeric numeric = numeric_of(module, result_at(module, handle));
    if (numeric.width == width && (numeric.kind == FLOATING) == floating &&
        !facts_say(&variant->facts, instruction_at(module, handle)->block, FACT_DEAD)) {
      return true;
    }
  }
  return false;
}

static void test_a_default_run_adds_a_width_first_and_then_uses_it(void **state) {
  (void)state;
  enum { RUNS = 8 };
  static const char *const names[] = {"Int8", "Int16", "Int64", "Float16", "Float64"};
  for (size_t i = 0; i < LENGTH(names); i++) {
    Fixture *fixture = start((Source){LOGICAL COMPUTE}, (Setup){.allowed = {names[i]}});
    const uint32_t width = (uint32_t)strtoul(strpbrk(names[i], "168"), NULL, 10);
    uint32_t users = 0;
    for (uint64_t seed = 0; seed < RUNS; seed++) {
      Growth growth;
      Arena arena = {0};
      growth_init(&growth, &fixture->variant, VALIDATE_NONE);
      generate(&growth, &(GenerateOptions){.random_seed = seed, .steps = 400}, &arena, NULL);
      assert_ptr_equal(kind_of(growth.steps.items[0]), &kinds[KIND_AddCapability]);
      users += computes_in_live_code(&growth.variant, width, *names[i] == 'F');
      growth_free(&growth);
      arena_free(&arena);
    }
    assert_in_range(users, 2, RUNS);
    fixture_free(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_each_rule_is_reported_and_trimming_respects_it),
      cmocka_unit_test(test_a_width_is_usable_between_adding_and_trimming_in_every_stage),
      cmocka_unit_test(test_only_what_is_allowed_and_absent_is_added),
      cmocka_unit_test(test_an_obstacle_is_a_warning_and_a_refusal),
      cmocka_unit_test(test_an_extension_comes_and_goes_with_its_capability),
      cmocka_unit_test(test_trimming_keeps_what_was_implied_and_an_extension_in_use),
      cmocka_unit_test(test_an_irrelevant_value_does_not_go_through_a_float),
      cmocka_unit_test(test_the_coordinate_of_a_subpass_input_stays_constant),
      cmocka_unit_test(test_a_default_run_adds_a_width_first_and_then_uses_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
