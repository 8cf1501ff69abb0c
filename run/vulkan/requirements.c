#include "run/vulkan/requirements.h"

#include <string.h>

#include "ir/grammar.h"
#include "run/launch.h"

static const struct {
  const char *flag;
  Feature feature;
} layout_rules[] = {
    {"relax-block-layout"},
    {"uniform-buffer-standard-layout", FEATURE(vulkan12, uniformBufferStandardLayout)},
    {"scalar-block-layout", FEATURE(vulkan12, scalarBlockLayout)},
    {"workgroup-scalar-block-layout",
     FEATURE(workgroup_layout, workgroupMemoryExplicitLayoutScalarBlockLayout)},
};

static uint32_t relaxation_bit(const char *flag) {
  Environment environment = {0};
  Error ignored;
  environment_relax(&environment, flag, &ignored);
  return environment.relaxed;
}

uint32_t relaxations_in_vulkan(uint32_t relaxed) {
  uint32_t possible = 0;
  for (size_t i = 0; i < LENGTH(layout_rules); i++) {
    possible |= relaxation_bit(layout_rules[i].flag);
  }
  return relaxed & possible;
}

static void enable_extension(DeviceSetup *setup, const char *name) {
  const uint32_t number = name ? find_extension(setup->offer, name) : 0;
  if (!number) return;
  setup->extensions[number - 1] = true;
  for (size_t i = 0; i < feature_group_count; i++) {
    const FeatureGroup *group = &feature_groups[i];
    if (group->extension && strcmp(group->extension, name) == 0) {
      enable_extension(setup, group->prerequisite);
    }
  }
}

static VkBool32 *flag_in(Features *features, Feature feature) {
  return (VkBool32 *)((char *)features + feature.offset);
}

static bool try_feature(DeviceSetup *setup, Feature feature) {
  if (!feature.name) return true;
  if (!*flag_in(&setup->offer->features, feature)) return false;
  if (setup->listed && !*flag_in(&setup->enabled, feature)) {
    ARRAY_PUSH(setup->listed->features, feature);
  }
  *flag_in(&setup->enabled, feature) = VK_TRUE;
  size_t group = feature_group_count - 1;
  while (feature_groups[group].offset > feature.offset) group--;
  enable_extension(setup, feature_groups[group].extension);
  return true;
}

static bool need_feature(DeviceSetup *setup, Feature feature) {
  return try_feature(setup, feature) ||
         LACKS(setup->driver, "the feature %s, which the device lacks", feature.name);
}

#define NEED(setup, group, name) need_feature(setup, (Feature)FEATURE(group, name))

/* Returns whether any of the capability's rows is met, and whether it has any through `known`. */
static bool try_capability(DeviceSetup *setup, uint32_t capability, bool *known) {
  bool met = false;
  for (const CapabilityRow *row = capability_rows; row < capability_rows + capability_row_count;
       row++) {
    if (row->capability != capability) continue;
    *known = true;
    /* Of such rows, a list has only those that instructions need. */
    if (setup->listed && row->atomics_in) return true;
    setup->subgroup_operations |= row->subgroup_operations;
    met |= !(row->subgroup_operations & ~setup->offer->subgroups.supportedOperations) &&
           try_feature(setup, row->feature);
  }
  for (uint32_t i = 0; met && i < capability_implication_count; i++) {
    if (capability_implications[i].capability == capability) {
      try_capability(setup, capability_implications[i].implied, known);
    }
  }
  return met;
}

static bool need_capability(DeviceSetup *setup, uint32_t capability) {
  bool known = false;
  return try_capability(setup, capability, &known) ||
         LACKS(setup->driver, "the capability %s, which the %s lacks",
               enumerant_name(capability_names, capability), known ? "device" : "runner");
}

static bool need_extension(DeviceSetup *setup, Handle handle) {
  Text name = {0};
  string_at(setup->module, handle, 0, &name);
  const ExtensionRow *row = NULL;
  for (size_t i = 0; i < extension_row_count; i++) {
    if (strcmp(extension_rows[i].name, text_string(&name)) == 0) row = &extension_rows[i];
  }
  const bool core = row && row->version && setup->driver->version >= row->version;
  const bool met = core ||
                   (row && row->extension && find_extension(setup->offer, row->extension)) ||
                   LACKS(setup->driver, "the extension %s, which the %s lacks", text_string(&name),
                         row ? "device" : "runner");
  if (met && !core) enable_extension(setup, row->extension);
  ARRAY_FREE(name);
  return met;
}

typedef struct {
  SpvExecutionMode mode;
  uint32_t width;
  const char *name;
  size_t offset;
} FloatControl;

/* clang-format off */
#define FLOAT_CONTROL(mode, width) {SpvExecutionMode##mode, width, "shader" #mode "Float" #width, \
  offsetof(VkPhysicalDeviceFloatControlsProperties, shader##mode##Float##width)}
#define AT_EACH_WIDTH(mode) FLOAT_CONTROL(mode, 16), FLOAT_CONTROL(mode, 32), FLOAT_CONTROL(mode, 64)
/* clang-format on */

static const FloatControl float_controls[] = {
    AT_EACH_WIDTH(DenormPreserve), AT_EACH_WIDTH(DenormFlushToZero),
    AT_EACH_WIDTH(SignedZeroInfNanPreserve), AT_EACH_WIDTH(RoundingModeRTE),
    AT_EACH_WIDTH(RoundingModeRTZ)};

static bool need_float_control(DeviceSetup *setup, const FloatControl *control) {
  if (setup->listed) {
    Names *names = &setup->listed->float_controls;
    bool is_listed = false;
    FOR_EACH (const char *const, name, *names) is_listed |= *name == control->name;
    if (!is_listed) ARRAY_PUSH(*names, control->name);
  }
  return *(const VkBool32 *)((const char *)&setup->offer->floats + control->offset) ||
         LACKS(setup->driver, "%s for %u-bit floats, which the device lacks",
               enumerant_name(execution_mode_names, control->mode), control->width);
}

static bool need_execution_mode(DeviceSetup *setup, uint32_t mode, uint32_t width) {
  if (mode == SpvExecutionModeLocalSizeId) return NEED(setup, vulkan13, maintenance4);
  if (mode == SpvExecutionModeSubgroupUniformControlFlowKHR) {
    return NEED(setup, uniform_flow, shaderSubgroupUniformControlFlow);
  }
  for (size_t i = 0; i < LENGTH(float_controls); i++) {
    const FloatControl *control = &float_controls[i];
    if (control->mode == mode && control->width == width) return need_float_control(setup, control);
  }
  return true;
}

/* 0 if the operation is always there. */
static uint32_t capability_of_atomic(SpvOp opcode, Numeric numeric) {
  static const uint32_t of_floats[3][3] = {{PLAIN_FLOAT16_ATOMICS, SpvCapabilityAtomicFloat16AddEXT,
                                            SpvCapabilityAtomicFloat16MinMaxEXT},
                                           {PLAIN_FLOAT32_ATOMICS, SpvCapabilityAtomicFloat32AddEXT,
                                            SpvCapabilityAtomicFloat32MinMaxEXT},
                                           {PLAIN_FLOAT64_ATOMICS, SpvCapabilityAtomicFloat64AddEXT,
                                            SpvCapabilityAtomicFloat64MinMaxEXT}};
  if (numeric.kind != FLOATING) return numeric.width == 64 ? SpvCapabilityInt64Atomics : 0;
  return of_floats[numeric.width / 32][opcode <= SpvOpAtomicXor       ? 0
                                       : opcode == SpvOpAtomicFAddEXT ? 1
                                                                      : 2];
}

static bool need_atomic(DeviceSetup *setup, SpvOp opcode, Id pointer) {
  const Module *module = setup->module;
  const Numeric numeric = type_info(module, pointee_of(module, pointer)).numeric;
  const uint32_t capability = capability_of_atomic(opcode, numeric);
  SpvStorageClass storage = storage_of(module, pointer);
  if (storage != SpvStorageClassWorkgroup && storage != SpvStorageClassImage) {
    storage = SpvStorageClassStorageBuffer;
  }
  for (const CapabilityRow *row = capability_rows; row < capability_rows + capability_row_count;
       row++) {
    if (row->capability == capability && row->atomics_in == storage) {
      return need_feature(setup, row->feature);
    }
  }
  return !capability || LACKS(setup->driver, "%u-bit atomics in %s memory", numeric.width,
                              enumerant_name(storage_class_names, storage));
}

static bool need_subgroup_operation(DeviceSetup *setup, Handle handle) {
  const Module *module = setup->module;
  const SpvOp opcode = opcode_at(module, handle);
  const bool broadcast =
      opcode == SpvOpGroupNonUniformBroadcast || opcode == SpvOpGroupNonUniformQuadBroadcast;
  if (broadcast && !is_global(module, operand_at(module, handle, 2)) &&
      !NEED(setup, vulkan12, subgroupBroadcastDynamicId)) {
    return false;
  }
  const Id value = opcode == SpvOpGroupNonUniformAllEqual ? operand_at(module, handle, 1)
                                                          : result_at(module, handle);
  const Numeric numeric = numeric_of(module, value);
  const bool basic = numeric.kind == BOOLEAN || numeric.width == 32 ||
                     (numeric.kind == FLOATING && numeric.width == 64);
  return basic || NEED(setup, vulkan12, shaderSubgroupExtendedTypes);
}

static void note_widths(DeviceSetup *setup, Id type) {
  const Module *module = setup->module;
  uint32_t *widths = setup->widths.items;
  const uint32_t count =
      opcode_of(module, type) == SpvOpTypeStruct ? member_count(module, type) : 1;
  widths[type] = type_info(module, type).numeric.width;
  for (uint32_t i = 0; i < count; i++) widths[type] |= widths[member_type(module, type, i)];
}

/* SPIR-V lets Int8, Int16 and Float16 stand in for the capabilities of narrow storage, but Vulkan
 * wants their features all the same. */
static bool need_variable(DeviceSetup *setup, Id variable) {
  static const struct {
    SpvStorageClass storage;
    uint32_t width;
    SpvCapability capability;
  } rules[] = {
      {SpvStorageClassStorageBuffer, 8, SpvCapabilityStorageBuffer8BitAccess},
      {SpvStorageClassStorageBuffer, 16, SpvCapabilityStorageBuffer16BitAccess},
      {SpvStorageClassUniform, 8, SpvCapabilityUniformAndStorageBuffer8BitAccess},
      {SpvStorageClassUniform, 16, SpvCapabilityUniformAndStorageBuffer16BitAccess},
      {SpvStorageClassPushConstant, 8, SpvCapabilityStoragePushConstant8},
      {SpvStorageClassPushConstant, 16, SpvCapabilityStoragePushConstant16},
      {SpvStorageClassInput, 16, SpvCapabilityStorageInputOutput16},
      {SpvStorageClassOutput, 16, SpvCapabilityStorageInputOutput16},
  };
  const Module *module = setup->module;
  const SpvStorageClass storage = storage_of(module, variable);
  const uint32_t widths = setup->widths.items[pointee_of(module, variable)];
  for (size_t i = 0; i < LENGTH(rules); i++) {
    if (rules[i].storage == storage && (widths & rules[i].width) &&
        !need_capability(setup, rules[i].capability)) {
      return false;
    }
  }
  return storage != SpvStorageClassWorkgroup || !operand_of(module, variable, 1) ||
         NEED(setup, vulkan13, shaderZeroInitializeWorkgroupMemory);
}

static bool need_clock(DeviceSetup *setup, Id scope) {
  uint64_t bits = 0;
  constant_bits(setup->module, scope, &bits);
  return bits == SpvScopeSubgroup ? NEED(setup, clock, shaderSubgroupClock)
                                  : NEED(setup, clock, shaderDeviceClock);
}

/* A driver is given the whole module, so what other entry points need counts too. */
static bool need_instruction(DeviceSetup *setup, Handle handle) {
  const Module *module = setup->module;
  const SpvOp opcode = opcode_at(module, handle);
  const uint32_t first = operand_at(module, handle, 0);
  switch (opcode) {
    case SpvOpCapability: return need_capability(setup, first);
    case SpvOpExtension: return need_extension(setup, handle);
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
      return need_execution_mode(setup, operand_at(module, handle, 1),
                                 operand_at(module, handle, 2));
    case SpvOpVariable: return need_variable(setup, result_at(module, handle));
    case SpvOpTypeAccelerationStructureKHR: return NEED(setup, structures, accelerationStructure);
    case SpvOpReadClockKHR: return need_clock(setup, first);
    case SpvOpTerminateInvocation: return NEED(setup, vulkan13, shaderTerminateInvocation);
    case SpvOpAtomicFAddEXT:
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT: return need_atomic(setup, opcode, first);
    default: break;
  }
  if (is_between(opcode, SpvOpTypeBool, SpvOpTypeStruct)) {
    note_widths(setup, result_at(module, handle));
  }
  if (is_between(opcode, SpvOpAtomicLoad, SpvOpAtomicXor)) {
    return need_atomic(setup, opcode, first);
  }
  return opcode < SpvOpGroupNonUniformElect || opcode > SpvOpGroupNonUniformQuadSwap ||
         need_subgroup_operation(setup, handle);
}

/* Compilers leave out the capabilities for indexing arrays of descriptors. */
static void allow_indexing(DeviceSetup *setup, const Shader *shader) {
  FOR_EACH_VARIABLE (variable, shader) {
    const Indexing *indexing = descriptor_indexing(shader->module, variable);
    bool known = false;
    if (indexing) try_capability(setup, indexing->dynamic, &known);
  }
}

static bool may_write_memory(const Shader *shader) {
  const Module *module = shader->module;
  FOR_EACH_VARIABLE (variable, shader) {
    const VkDescriptorType type = type_of_binding(module, variable);
    if (has_decoration(module, variable, SpvDecorationNonWritable)) continue;
    if (type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE ||
        type == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER) {
      return true;
    }
    const Id block = type_of_descriptor(module, variable);
    for (uint32_t i = 0;
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER && i < member_count(module, block); i++) {
      if (!has_member_decoration(module, block, i, SpvDecorationNonWritable)) return true;
    }
  }
  return false;
}

static bool need_stores(DeviceSetup *setup, const Shader *shader) {
  const Feature feature = shader->stage == VK_SHADER_STAGE_FRAGMENT_BIT
                              ? (Feature)FEATURE(core.features, fragmentStoresAndAtomics)
                              : (Feature)FEATURE(core.features, vertexPipelineStoresAndAtomics);
  if (!(shader->stage & VK_SHADER_STAGE_ALL_GRAPHICS)) return true;
  if (has_capability(shader->module, SpvCapabilityPhysicalStorageBufferAddresses)) {
    try_feature(setup, feature);
  }
  return !may_write_memory(shader) || need_feature(setup, feature);
}

static bool need_output(DeviceSetup *setup, const Shader *shader, const InterfaceScalar *scalar) {
  if (scalar->site.second) return NEED(setup, core.features, dualSrcBlend);
  if (!is_built_in(scalar, SpvBuiltInPrimitiveShadingRateKHR)) return true;
  return NEED(setup, shading_rate, primitiveFragmentShadingRate) &&
         (shader->model != SpvExecutionModelMeshEXT ||
          NEED(setup, mesh, primitiveFragmentShadingRateMeshShader));
}

/* What the stage needs beyond its module. */
static bool need_stage(DeviceSetup *setup, const Shader *shader) {
  FOR_EACH (const InterfaceScalar, scalar, shader->outputs) {
    if (!need_output(setup, shader, scalar)) return false;
  }
  allow_indexing(setup, shader);
  return need_stores(setup, shader) &&
         (shader->model != SpvExecutionModelTaskEXT || NEED(setup, mesh, taskShader));
}

/* From SPIR-V 1.6 on, each pipeline may have another size unless it requires one. The size nearest
 * to the interpreter's is best, since results can be compared only if they are the same. */
static void choose_subgroup_size(DeviceSetup *setup, const Shader *shader) {
  const VkPhysicalDeviceSubgroupSizeControlProperties *sizes = &setup->offer->sizes;
  DeviceLimits *limits = &setup->driver->report->outcome.device;
  const bool varies = shader->module->version >= SPIRV_VERSION(1, 6);
  limits->least_subgroup = varies ? sizes->minSubgroupSize : setup->offer->subgroups.subgroupSize;
  limits->greatest_subgroup = varies ? sizes->maxSubgroupSize : limits->least_subgroup;
  const uint32_t size =
      MIN(MAX((uint32_t)SUBGROUP_SIZE, sizes->minSubgroupSize), sizes->maxSubgroupSize);
  const uint32_t *local = shader->local_size;
  setup->driver->required_subgroup_size = 0;
  /* Elsewhere a subgroup need not be full, nor hold neighbours. */
  if (uses_subgroups(shader->module) && shader->stage != VK_SHADER_STAGE_COMPUTE_BIT) {
    limits->least_subgroup = 1;
  }
  if (uses_subgroups(shader->module) &&
      (sizes->requiredSubgroupSizeStages & shader->stage & VK_SHADER_STAGE_COMPUTE_BIT) &&
      (uint64_t)local[0] * local[1] * local[2] <=
          (uint64_t)size * sizes->maxComputeWorkgroupSubgroups &&
      try_feature(setup, (Feature)FEATURE(vulkan13, subgroupSizeControl))) {
    limits->least_subgroup = limits->greatest_subgroup = size;
    setup->driver->required_subgroup_size = size;
  }
}

static bool need_module(DeviceSetup *setup, const Module *module, Handle *culprit) {
  const uint32_t minor = VK_API_VERSION_MINOR(setup->driver->version);
  if (module->version > SPIRV_VERSION(1, minor == 1 ? 3 : minor == 2 ? 5 : 6)) {
    return LACKS(setup->driver, "SPIR-V 1.%u on a device of Vulkan 1.%u",
                 module->version >> 8 & 0xFF, minor);
  }
  setup->module = module;
  setup->widths.count = 0;
  ARRAY_RESIZE(setup->widths, module->bound);
  FOR_EACH_IN_MODULE (handle, module) {
    if (need_instruction(setup, handle)) continue;
    *culprit = handle;
    return false;
  }
  for (size_t i = 0; i < LENGTH(layout_rules); i++) {
    if ((module->environment.relaxed & relaxation_bit(layout_rules[i].flag)) &&
        !need_feature(setup, layout_rules[i].feature)) {
      return false;
    }
  }
  return true;
}

/* A compute shader fills a multisampled image. */
static bool need_filling(DeviceSetup *setup, const Shader *shader) {
  const Module *module = shader->module;
  FOR_EACH_VARIABLE (variable, shader) {
    Id type = type_of_descriptor(module, variable);
    if (opcode_of(module, type) == SpvOpTypeSampledImage) type = operand_of(module, type, 0);
    if (opcode_of(module, type) == SpvOpTypeImage && operand_of(module, type, 4)) {
      return NEED(setup, core.features, shaderStorageImageMultisample);
    }
  }
  return true;
}

bool choose_features(DeviceSetup *setup, const Pipeline *pipeline) {
  Handle in_partner = 0;
  for (uint32_t i = 0; i < pipeline->stage_count; i++) {
    const Shader *shader = pipeline->stages[i];
    Handle *culprit = i ? &in_partner : &setup->driver->report->outcome.culprit;
    if (!need_module(setup, shader->module, culprit) || !need_stage(setup, shader)) return false;
  }
  choose_subgroup_size(setup, pipeline->stages[0]);
  return pipeline->only_compiled || need_filling(setup, pipeline->stages[0]);
}

static void offer_extension(Offer *offer, const char *name) {
  if (!name || find_extension(offer, name)) return;
  VkExtensionProperties extension = {0};
  memcpy(extension.extensionName, name, strlen(name));
  ARRAY_PUSH(offer->extensions, extension);
}

/* All that a device of this version can have, but for a choice of the size of subgroups. */
static void offer_everything(uint32_t version, Offer *offer) {
  memset(&offer->floats, 1, sizeof offer->floats);
  offer->subgroups.supportedOperations = VK_SUBGROUP_FEATURE_FLAG_BITS_MAX_ENUM;
  for (const FeatureGroup *group = feature_groups; group < feature_groups + feature_group_count;
       group++) {
    memset((char *)&offer->features + group->offset, group->version <= version,
           sizeof offer->features - group->offset);
    offer_extension(offer, group->extension);
    offer_extension(offer, group->prerequisite);
  }
  for (size_t i = 0; i < extension_row_count; i++) {
    offer_extension(offer, extension_rows[i].extension);
  }
}

/* The offer is gone before the list is, so the names are those of the tables. */
static void list_extension(const DeviceSetup *setup, const char *name, Names *names) {
  const uint32_t number = name ? find_extension(setup->offer, name) : 0;
  if (!number || !setup->extensions[number - 1]) return;
  setup->extensions[number - 1] = false;
  ARRAY_PUSH(*names, name);
}

static bool list_for_version(const Pipeline *pipeline, Requirements *requirements,
                             Outcome *outcome) {
  ChildReport report = {0};
  Offer offer = {0};
  Driver driver = {&report, .version = VK_MAKE_API_VERSION(0, 1, requirements->minor_version, 0)};
  offer_everything(driver.version, &offer);
  DeviceSetup setup = {&driver, &offer,
                       .extensions = allocate(offer.extensions.count, sizeof(bool)),
                       .listed = requirements};
  requirements->features.count = requirements->extensions.count = 0;
  requirements->float_controls.count = requirements->subgroup_operations.count = 0;
  const bool suffices = choose_features(&setup, pipeline);
  for (size_t i = 0; i < feature_group_count; i++) {
    list_extension(&setup, feature_groups[i].prerequisite, &requirements->extensions);
    list_extension(&setup, feature_groups[i].extension, &requirements->extensions);
  }
  for (size_t i = 0; i < extension_row_count; i++) {
    list_extension(&setup, extension_rows[i].extension, &requirements->extensions);
  }
  static const char *const by_bit[] = {"basic",     "vote",    "arithmetic",
                                       "ballot",    "shuffle", "shuffleRelative",
                                       "clustered", "quad",    "partitioned"};
  for (size_t i = 0; i < LENGTH(by_bit); i++) {
    if (setup.subgroup_operations >> i & 1) {
      ARRAY_PUSH(requirements->subgroup_operations, by_bit[i]);
    }
  }
  *outcome = report.outcome;
  free(setup.extensions);
  ARRAY_FREE(setup.widths);
  ARRAY_FREE(offer.extensions);
  return suffices;
}

bool list_requirements(Shader *const *stages, uint32_t count, Requirements *requirements,
                       Outcome *outcome) {
  enum { LAST_MINOR_VERSION = 3 };
  Pipeline pipeline = {.only_compiled = true, .stage_count = count};
  memcpy(pipeline.stages, stages, count * sizeof(Shader *));
  Outcome last = {0};
  while (requirements->minor_version++ < LAST_MINOR_VERSION) {
    if (list_for_version(&pipeline, requirements, &last)) return true;
  }
  return conclude(outcome, VERDICT_UNSUPPORTED, last.culprit, "%s", last.reason.message);
}

void requirements_free(Requirements *requirements) {
  ARRAY_FREE(requirements->features);
  ARRAY_FREE(requirements->extensions);
  ARRAY_FREE(requirements->float_controls);
  ARRAY_FREE(requirements->subgroup_operations);
}
