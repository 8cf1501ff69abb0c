#include "run/vulkan/suitability.h"

#include "ir/calls.h"
#include "ir/grammar.h"
#include "ir/validator.h"
#include "run/vulkan/descriptors.h"
#include "run/vulkan/device.h"

bool is_module_runnable(const Module *module, Handle entry_point, Outcome *outcome) {
  if (stages_of_entry_point(module, entry_point) != STAGE_COMPUTE) {
    return conclude(outcome, VERDICT_UNSUPPORTED, entry_point, "the stage %s on Vulkan",
                    enumerant_name(execution_model_names, operand_at(module, entry_point, 0)));
  }
  Environment environment = {.relaxed = relaxations_in_vulkan(module->environment.relaxed)};
  Words words = {0};
  Error error;
  module_write(module, &words);
  const bool valid = environment_set_target(&environment, "vulkan1.3", &error) &&
                     is_valid_in(environment, &words, &error);
  ARRAY_FREE(words);
  return valid || conclude(outcome, VERDICT_UNSUPPORTED, 0,
                           "a module that is not valid for Vulkan: %s", error.message);
}

/* Vulkan measures workgroup memory by the rules of std430, with 32-bit booleans. */
typedef struct {
  uint64_t size, alignment;
} SizeAndAlignment;

static uint64_t align_up(uint64_t size, uint64_t alignment) {
  return alignment ? (size + alignment - 1) / alignment * alignment : size;
}

/* `known` is by id, and has the parts of the type. */
static SizeAndAlignment measure_type(const Launch *launch, const SizeAndAlignment *known, Id type) {
  const Module *module = launch->module;
  const Numeric numeric = type_info(module, type).numeric;
  const uint64_t scalar = numeric.kind == BOOLEAN ? 4 : numeric.width / 8;
  if (numeric.kind) {
    return (SizeAndAlignment){scalar * numeric.components,
                              scalar * (numeric.components == 3 ? 4 : numeric.components)};
  }
  const bool is_struct = opcode_of(module, type) == SpvOpTypeStruct;
  SizeAndAlignment whole = {0};
  for (uint32_t i = 0; i < (is_struct ? member_count(module, type) : 1); i++) {
    const SizeAndAlignment part = known[member_type(module, type, i)];
    whole = (SizeAndAlignment){align_up(whole.size, part.alignment) + part.size,
                               MAX(whole.alignment, part.alignment)};
  }
  uint32_t count = is_struct ? 1 : member_count(module, type);
  map_find(&launch->values.layouts.lengths, type, &count);
  whole.size = MIN(MIN(align_up(whole.size, whole.alignment), (uint64_t)UINT32_MAX) * count,
                   (uint64_t)UINT32_MAX);
  return whole;
}

static uint64_t workgroup_memory_size(const Launch *launch) {
  const Module *module = launch->module;
  SizeAndAlignment *known = allocate(module->bound, sizeof *known);
  uint64_t size = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const SpvOp opcode = opcode_at(module, handle);
    const Id id = result_at(module, handle);
    if (is_between(opcode, SpvOpTypeBool, SpvOpTypeStruct)) {
      known[id] = measure_type(launch, known, id);
    }
    if (opcode != SpvOpVariable || storage_of(module, id) != SpvStorageClassWorkgroup ||
        !is_used_by(module, launch->entry_point, id)) {
      continue;
    }
    const Id type = pointee_of(module, id);
    /* Blocks overlie one another. */
    size = has_decoration(module, type, SpvDecorationBlock)
               ? MAX(size, known[type].size)
               : align_up(size, known[type].alignment) + known[type].size;
  }
  free(known);
  return size;
}

static bool is_within(const Driver *driver, uint64_t wanted, uint32_t limit, const char *name) {
  return wanted <= limit ||
         LACKS(driver, "%llu where the device's %s is %u", (unsigned long long)wanted, name, limit);
}

#define WITHIN(driver, wanted, limit) \
  is_within(driver, wanted, (driver)->properties.limits.limit, #limit)

static bool resources_fit(const Driver *driver, const Launch *launch) {
  uint64_t counts[DESCRIPTOR_TYPE_COUNT] = {0};
  uint64_t total = 0;
  FOR_EACH (const Resource, resource, launch->resources) {
    const uint32_t size = resource->bytes.count;
    if (resource->kind == RESOURCE_PUSH_CONSTANTS) {
      if (!WITHIN(driver, size, maxPushConstantsSize)) return false;
      continue;
    }
    if (resource->kind == RESOURCE_UNIFORM_BUFFER && !WITHIN(driver, size, maxUniformBufferRange)) {
      return false;
    }
    if (resource->kind == RESOURCE_STORAGE_BUFFER && !WITHIN(driver, size, maxStorageBufferRange)) {
      return false;
    }
    if (!WITHIN(driver, resource->binding.set + 1ULL, maxBoundDescriptorSets)) return false;
    counts[descriptor_type(resource)]++;
    total += resource->kind != RESOURCE_SAMPLER;
  }
  const uint64_t combined = counts[VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER];
  const uint64_t sampled = combined + counts[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] +
                           counts[VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER];
  const uint64_t storage =
      counts[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] + counts[VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER];
  return WITHIN(driver, counts[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER],
                maxPerStageDescriptorUniformBuffers) &&
         WITHIN(driver, counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER],
                maxPerStageDescriptorStorageBuffers) &&
         WITHIN(driver, combined + counts[VK_DESCRIPTOR_TYPE_SAMPLER],
                maxPerStageDescriptorSamplers) &&
         WITHIN(driver, sampled, maxPerStageDescriptorSampledImages) &&
         WITHIN(driver, storage, maxPerStageDescriptorStorageImages) &&
         WITHIN(driver, total, maxPerStageResources) &&
         WITHIN(driver, total + sampled + storage, maxMemoryAllocationCount);
}

bool fits_limits(const Driver *driver, const Launch *launch) {
  const VkPhysicalDeviceLimits *limits = &driver->properties.limits;
  uint64_t invocations = 1;
  for (size_t i = 0; i < 3; i++) {
    invocations *= launch->local_size[i];
    if (!is_within(driver, launch->local_size[i], limits->maxComputeWorkGroupSize[i],
                   "maxComputeWorkGroupSize") ||
        !is_within(driver, launch->dispatch[i], limits->maxComputeWorkGroupCount[i],
                   "maxComputeWorkGroupCount")) {
      return false;
    }
  }
  return WITHIN(driver, invocations, maxComputeWorkGroupInvocations) &&
         WITHIN(driver, workgroup_memory_size(launch), maxComputeSharedMemorySize) &&
         resources_fit(driver, launch);
}
