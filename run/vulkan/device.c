#include "run/vulkan/device.h"

#include <string.h>

#include "ir/grammar.h"
#include "run/vulkan/features.h"

typedef struct {
  Driver *driver;
  const Module *module;
  ARRAY(VkExtensionProperties) offered_extensions;
  ARRAY(const char *) extensions;
  Features offered, enabled;
  Words widths; /* By type: the widths of the scalars in it, which are powers of two, or-ed. */
  VkPhysicalDeviceSubgroupProperties subgroups;
  VkPhysicalDeviceFloatControlsProperties floats;
  VkPhysicalDeviceSubgroupSizeControlProperties sizes;
} DeviceSetup;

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

static bool offers_extension(const DeviceSetup *setup, const char *name) {
  FOR_EACH (const VkExtensionProperties, extension, setup->offered_extensions) {
    if (strcmp(extension->extensionName, name) == 0) return true;
  }
  return false;
}

static bool enables_extension(const DeviceSetup *setup, const char *name) {
  FOR_EACH (const char *, extension, setup->extensions) {
    if (strcmp(*extension, name) == 0) return true;
  }
  return false;
}

static void enable_extension(DeviceSetup *setup, const char *name) {
  if (!name || enables_extension(setup, name)) return;
  ARRAY_PUSH(setup->extensions, name);
  for (size_t i = 0; i < feature_group_count; i++) {
    const FeatureGroup *group = &feature_groups[i];
    if (group->extension && strcmp(group->extension, name) == 0) {
      enable_extension(setup, group->prerequisite);
    }
  }
}

/* Chains the groups that exist, given the extensions that pass the test. */
static void link_groups(const DeviceSetup *setup, Features *features,
                        bool (*has)(const DeviceSetup *, const char *)) {
  void *next = NULL;
  for (size_t i = feature_group_count; i-- > 0;) {
    const FeatureGroup *group = &feature_groups[i];
    if (group->extension ? !has(setup, group->extension)
                         : setup->driver->version < group->version) {
      continue;
    }
    const VkBaseOutStructure header = {group->type, next};
    next = memcpy((char *)features + group->offset, &header, sizeof header);
  }
}

static void ask_device(DeviceSetup *setup) {
  const Driver *driver = setup->driver;
  uint32_t count = 0;
  driver->vkEnumerateDeviceExtensionProperties(driver->physical_device, NULL, &count, NULL);
  ARRAY_RESIZE(setup->offered_extensions, count);
  driver->vkEnumerateDeviceExtensionProperties(driver->physical_device, NULL, &count,
                                               setup->offered_extensions.items);
  link_groups(setup, &setup->offered, offers_extension);
  driver->vkGetPhysicalDeviceFeatures2(driver->physical_device, &setup->offered.core);
  setup->floats.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES;
  setup->subgroups.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES;
  if (driver->version >= VK_API_VERSION_1_2) setup->subgroups.pNext = &setup->floats;
  setup->sizes.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES;
  if (driver->version >= VK_API_VERSION_1_3) setup->floats.pNext = &setup->sizes;
  VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                            &setup->subgroups};
  driver->vkGetPhysicalDeviceProperties2(driver->physical_device, &properties);
}

static VkBool32 *flag_in(Features *features, Feature feature) {
  return (VkBool32 *)((char *)features + feature.offset);
}

static bool try_feature(DeviceSetup *setup, Feature feature) {
  if (!feature.name) return true;
  if (!*flag_in(&setup->offered, feature)) return false;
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
    met |= !(row->subgroup_operations & ~setup->subgroups.supportedOperations) &&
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
  const bool met = core || (row && row->extension && offers_extension(setup, row->extension)) ||
                   LACKS(setup->driver, "the extension %s, which the %s lacks", text_string(&name),
                         row ? "device" : "runner");
  if (met && !core) enable_extension(setup, row->extension);
  ARRAY_FREE(name);
  return met;
}

#define FOR_WIDTH(floats, control, width)       \
  ((width) == 16   ? (floats)->control##Float16 \
   : (width) == 32 ? (floats)->control##Float32 \
                   : (floats)->control##Float64)

static bool need_execution_mode(DeviceSetup *setup, uint32_t mode, uint32_t width) {
  const VkPhysicalDeviceFloatControlsProperties *floats = &setup->floats;
  bool met = true;
  switch (mode) {
    case SpvExecutionModeLocalSizeId: return NEED(setup, vulkan13, maintenance4);
    case SpvExecutionModeSubgroupUniformControlFlowKHR:
      return NEED(setup, uniform_flow, shaderSubgroupUniformControlFlow);
    case SpvExecutionModeDenormPreserve:
      met = FOR_WIDTH(floats, shaderDenormPreserve, width);
      break;
    case SpvExecutionModeDenormFlushToZero:
      met = FOR_WIDTH(floats, shaderDenormFlushToZero, width);
      break;
    case SpvExecutionModeSignedZeroInfNanPreserve:
      met = FOR_WIDTH(floats, shaderSignedZeroInfNanPreserve, width);
      break;
    case SpvExecutionModeRoundingModeRTE:
      met = FOR_WIDTH(floats, shaderRoundingModeRTE, width);
      break;
    case SpvExecutionModeRoundingModeRTZ:
      met = FOR_WIDTH(floats, shaderRoundingModeRTZ, width);
      break;
    default: break;
  }
  return met || LACKS(setup->driver, "%s for %u-bit floats, which the device lacks",
                      enumerant_name(execution_mode_names, mode), width);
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
static void allow_indexing(DeviceSetup *setup, const Resource *resource) {
  static const Feature features[RESOURCE_OTHER + 1] = {
      [RESOURCE_UNIFORM_BUFFER] = FEATURE(core.features, shaderUniformBufferArrayDynamicIndexing),
      [RESOURCE_STORAGE_BUFFER] = FEATURE(core.features, shaderStorageBufferArrayDynamicIndexing),
      [RESOURCE_STORAGE_IMAGE] = FEATURE(core.features, shaderStorageImageArrayDynamicIndexing),
      [RESOURCE_SAMPLED_IMAGE] = FEATURE(core.features, shaderSampledImageArrayDynamicIndexing),
      [RESOURCE_COMBINED_IMAGE] = FEATURE(core.features, shaderSampledImageArrayDynamicIndexing),
      [RESOURCE_SAMPLER] = FEATURE(core.features, shaderSampledImageArrayDynamicIndexing)};
  if (resource->element == 1) try_feature(setup, features[resource->kind]);
}

/* From SPIR-V 1.6 on, each pipeline may have another size unless it requires one. The size nearest
 * to the interpreter's is best, since results can be compared only if they are the same. */
static void choose_subgroup_size(DeviceSetup *setup, const Launch *launch) {
  const VkPhysicalDeviceSubgroupSizeControlProperties *sizes = &setup->sizes;
  DeviceLimits *limits = &setup->driver->report->outcome.device;
  const bool varies = launch->module->version >= SPIRV_VERSION(1, 6);
  limits->least_subgroup = varies ? sizes->minSubgroupSize : setup->subgroups.subgroupSize;
  limits->greatest_subgroup = varies ? sizes->maxSubgroupSize : limits->least_subgroup;
  const uint32_t size =
      MIN(MAX((uint32_t)SUBGROUP_SIZE, sizes->minSubgroupSize), sizes->maxSubgroupSize);
  const uint32_t *local = launch->local_size;
  if (uses_subgroups(launch->module) &&
      (sizes->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) &&
      (uint64_t)local[0] * local[1] * local[2] <=
          (uint64_t)size * sizes->maxComputeWorkgroupSubgroups &&
      try_feature(setup, (Feature)FEATURE(vulkan13, subgroupSizeControl))) {
    limits->least_subgroup = limits->greatest_subgroup = size;
    setup->driver->required_subgroup_size = size;
  }
}

static bool choose_features(DeviceSetup *setup, const Launch *launch) {
  const Module *module = launch->module;
  const uint32_t minor = VK_API_VERSION_MINOR(setup->driver->version);
  if (module->version > SPIRV_VERSION(1, minor == 1 ? 3 : minor == 2 ? 5 : 6)) {
    return LACKS(setup->driver, "SPIR-V 1.%u on a device of Vulkan 1.%u",
                 module->version >> 8 & 0xFF, minor);
  }
  ask_device(setup);
  ARRAY_RESIZE(setup->widths, module->bound);
  FOR_EACH_IN_MODULE (handle, module) {
    if (need_instruction(setup, handle)) continue;
    setup->driver->report->outcome.culprit = handle;
    return false;
  }
  for (size_t i = 0; i < LENGTH(layout_rules); i++) {
    if ((module->environment.relaxed & relaxation_bit(layout_rules[i].flag)) &&
        !need_feature(setup, layout_rules[i].feature)) {
      return false;
    }
  }
  FOR_EACH (const Resource, resource, launch->resources) allow_indexing(setup, resource);
  choose_subgroup_size(setup, launch);
  link_groups(setup, &setup->enabled, enables_extension);
  return true;
}

bool create_device(Driver *driver, const Launch *launch) {
  set_activity(driver, "creating the device");
  DeviceSetup setup = {driver, launch->module};
  if (!choose_features(&setup, launch)) return false;
  driver->report->outcome.device.sub_texel_bits = driver->properties.limits.subTexelPrecisionBits;
  driver->report->outcome.device.mipmap_bits = driver->properties.limits.mipmapPrecisionBits;
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = driver->queue_family, .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &setup.enabled.core,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = setup.extensions.count,
                                     .ppEnabledExtensionNames = setup.extensions.items};
  return CALL(driver, vkCreateDevice, driver->physical_device, &device, NULL, &driver->device);
}
