#include "run/vulkan/limits.h"

#include <stdio.h>

#include "ir/calls.h"
#include "run/vulkan/features.h"
#include "run/vulkan/graphics.h"

#define WITHIN_OFFER(driver, wanted, group, limit) \
  is_within(driver, wanted, (driver)->offer->group.limit, #limit)

/* Vulkan measures workgroup memory by the rules of std430, with 32-bit booleans. */
typedef struct {
  uint64_t size, alignment;
} SizeAndAlignment;

static uint64_t align_up(uint64_t size, uint64_t alignment) {
  return alignment ? (size + alignment - 1) / alignment * alignment : size;
}

/* `known` is by id, and has the parts of the type. */
static SizeAndAlignment measure_type(const Shader *shader, const SizeAndAlignment *known, Id type) {
  const Module *module = shader->module;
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
  map_find(&shader->values.layouts.lengths, type, &count);
  whole.size = MIN(MIN(align_up(whole.size, whole.alignment), (uint64_t)UINT32_MAX) * count,
                   (uint64_t)UINT32_MAX);
  return whole;
}

static uint64_t memory_size(const Shader *shader, SpvStorageClass storage) {
  const Module *module = shader->module;
  SizeAndAlignment *known = allocate(module->bound, sizeof *known);
  uint64_t size = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const SpvOp opcode = opcode_at(module, handle);
    const Id id = result_at(module, handle);
    if (is_between(opcode, SpvOpTypeBool, SpvOpTypeStruct)) {
      known[id] = measure_type(shader, known, id);
    }
    if (opcode != SpvOpVariable || storage_of(module, id) != storage ||
        !is_used_by(module, shader->entry_point, id)) {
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

static bool layout_fits(const Driver *driver, const Pipeline *pipeline) {
  uint64_t counts[VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT + 1] = {0};
  uint64_t structures = 0;
  uint64_t total = pipeline->pass.colour_count;
  FOR_EACH (const BindingLayout, each, pipeline->layout.bindings) {
    if (!WITHIN(driver, each->binding.set + 1ULL, maxBoundDescriptorSets)) return false;
    *(each->type < LENGTH(counts) ? &counts[each->type] : &structures) += each->count;
    if (each->type != VK_DESCRIPTOR_TYPE_SAMPLER) total += each->count;
  }
  const uint64_t combined = counts[VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER];
  const uint64_t sampled = combined + counts[VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE] +
                           counts[VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER];
  const uint64_t images =
      counts[VK_DESCRIPTOR_TYPE_STORAGE_IMAGE] + counts[VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER];
  const uint64_t buffers = counts[VK_DESCRIPTOR_TYPE_STORAGE_BUFFER];
  const bool is_fragment = pipeline->layout.stage == VK_SHADER_STAGE_FRAGMENT_BIT;
#define DESCRIPTORS_FIT(wanted, sort)                     \
  (WITHIN(driver, wanted, maxPerStageDescriptor##sort) && \
   WITHIN(driver, wanted, maxDescriptorSet##sort))
  return WITHIN(driver, pipeline->layout.push_size, maxPushConstantsSize) &&
         DESCRIPTORS_FIT(counts[VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER], UniformBuffers) &&
         DESCRIPTORS_FIT(buffers, StorageBuffers) &&
         DESCRIPTORS_FIT(combined + counts[VK_DESCRIPTOR_TYPE_SAMPLER], Samplers) &&
         DESCRIPTORS_FIT(sampled, SampledImages) && DESCRIPTORS_FIT(images, StorageImages) &&
         DESCRIPTORS_FIT(counts[VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT], InputAttachments) &&
         WITHIN_OFFER(driver, structures, structures,
                      maxPerStageDescriptorAccelerationStructures) &&
         WITHIN(driver, total, maxPerStageResources) &&
         WITHIN(driver, is_fragment ? buffers + images + pipeline->pass.colour_count : 0,
                maxFragmentCombinedOutputResources) &&
         WITHIN(driver, most_objects(pipeline), maxMemoryAllocationCount);
#undef DESCRIPTORS_FIT
}

/* What one side of a stage's interface takes, for each vertex or for each patch or primitive. */
typedef struct {
  uint64_t span;    /* The components up to the last that is used, and the built-ins. */
  uint64_t scalars; /* In components. */
} Components;

static bool is_shared_by_vertices(const Shader *shader, const InterfaceScalar *scalar) {
  return has_qualifier(shader->module, scalar->variable, SpvDecorationPatch) ||
         has_qualifier(shader->module, scalar->variable, SpvDecorationPerPrimitiveEXT) ||
         (shader->model == SpvExecutionModelMeshEXT && scalar->site.space == SPACE_BUILT_IN &&
          scalar->site.first > SpvBuiltInCullDistance);
}

static Components count_components(const Shader *shader, const InterfaceScalars *scalars,
                                   bool shared) {
  Components count = {0};
  uint64_t built_ins = 0;
  FOR_EACH (const InterfaceScalar, scalar, *scalars) {
    if (is_shared_by_vertices(shader, scalar) != shared) continue;
    const uint32_t size = scalar->leaf.numeric.width == 64 ? 2 : 1;
    count.scalars += size;
    built_ins += scalar->site.space == SPACE_BUILT_IN;
    if (scalar->site.space != SPACE_LOCATION) continue;
    count.span = MAX(count.span, 4ULL * scalar->site.first + scalar->site.offset + size);
  }
  count.span += built_ins;
  return count;
}

/* Patches and vertices share their locations. */
static uint64_t span_of(const Shader *shader, const InterfaceScalars *scalars) {
  return MAX(count_components(shader, scalars, false).span, (uint64_t)4 * location_count(scalars));
}

static uint32_t count_built_in(const InterfaceScalars *scalars, SpvBuiltIn which) {
  uint32_t count = 0;
  FOR_EACH (const InterfaceScalar, scalar, *scalars) count += is_built_in(scalar, which);
  return count;
}

static bool built_ins_fit(const Driver *driver, const InterfaceScalars *scalars) {
  const uint32_t clips = count_built_in(scalars, SpvBuiltInClipDistance);
  const uint32_t culls = count_built_in(scalars, SpvBuiltInCullDistance);
  return WITHIN(driver, clips, maxClipDistances) && WITHIN(driver, culls, maxCullDistances) &&
         WITHIN(driver, clips + culls, maxCombinedClipAndCullDistances) &&
         WITHIN(driver, count_built_in(scalars, SpvBuiltInSampleMask), maxSampleMaskWords);
}

static uint32_t mode_value(const Shader *shader, SpvExecutionMode mode) {
  uint32_t value = 1;
  find_mode(shader, mode, &value);
  return value;
}

static bool axes_fit(const Driver *driver, const uint32_t wanted[3], const uint32_t limits[3],
                     const char *name) {
  for (size_t i = 0; i < 3; i++) {
    char axis[64];
    snprintf(axis, sizeof axis, "%s[%zu]", name, i);
    if (!is_within(driver, wanted[i], limits[i], axis)) return false;
  }
  return true;
}

static bool workgroup_fits(const Driver *driver, const Shader *shader, const uint32_t sizes[3],
                           const char *name, uint64_t *invocations) {
  const uint32_t *local = shader->local_size;
  *invocations = (uint64_t)local[0] * local[1] * local[2];
  return axes_fit(driver, local, sizes, name) &&
         (*invocations || LACKS(driver, "a workgroup of 0 invocations"));
}

static bool compute_fits(const Driver *driver, const Shader *shader) {
  uint64_t invocations = 0;
  return workgroup_fits(driver, shader, driver->properties.limits.maxComputeWorkGroupSize,
                        "maxComputeWorkGroupSize", &invocations) &&
         WITHIN(driver, invocations, maxComputeWorkGroupInvocations) &&
         WITHIN(driver, memory_size(shader, SpvStorageClassWorkgroup), maxComputeSharedMemorySize);
}

static bool task_fits(const Driver *driver, const Shader *shader) {
  const uint64_t shared = memory_size(shader, SpvStorageClassWorkgroup);
  const uint64_t payload = memory_size(shader, SpvStorageClassTaskPayloadWorkgroupEXT);
  uint64_t invocations = 0;
  return workgroup_fits(driver, shader, driver->offer->mesh.maxTaskWorkGroupSize,
                        "maxTaskWorkGroupSize", &invocations) &&
         WITHIN_OFFER(driver, invocations, mesh, maxTaskWorkGroupInvocations) &&
         WITHIN_OFFER(driver, shared, mesh, maxTaskSharedMemorySize) &&
         WITHIN_OFFER(driver, payload, mesh, maxTaskPayloadSize) &&
         WITHIN_OFFER(driver, payload + shared, mesh, maxTaskPayloadAndSharedMemorySize);
}

/* A location takes 16 bytes, however little of it is used. */
static uint64_t mesh_output_size(const Shader *shader, bool per_primitive, uint64_t count) {
  Map locations = {0};
  FOR_EACH (const InterfaceScalar, scalar, shader->outputs) {
    const Site *site = &scalar->site;
    if (is_shared_by_vertices(shader, scalar) != per_primitive) continue;
    map_put(&locations, pair_key(site->offset / 4 * 8 + site->space, site->first), true);
  }
  const uint64_t size = count * locations.count * LOCATION_SIZE;
  map_free(&locations);
  return size;
}

static bool mesh_fits(const Driver *driver, const Shader *shader) {
  const VkPhysicalDeviceMeshShaderPropertiesEXT *mesh = &driver->offer->mesh;
  const uint64_t shared = memory_size(shader, SpvStorageClassWorkgroup);
  const uint64_t payload = memory_size(shader, SpvStorageClassTaskPayloadWorkgroupEXT);
  const uint32_t vertices = mode_value(shader, SpvExecutionModeOutputVertices);
  const uint32_t primitives = mode_value(shader, SpvExecutionModeOutputPrimitivesEXT);
  const uint64_t outputs =
      mesh_output_size(shader, false, align_up(vertices, mesh->meshOutputPerVertexGranularity)) +
      mesh_output_size(shader, true, align_up(primitives, mesh->meshOutputPerPrimitiveGranularity));
  uint64_t invocations = 0;
  return workgroup_fits(driver, shader, mesh->maxMeshWorkGroupSize, "maxMeshWorkGroupSize",
                        &invocations) &&
         WITHIN_OFFER(driver, invocations, mesh, maxMeshWorkGroupInvocations) &&
         WITHIN_OFFER(driver, shared, mesh, maxMeshSharedMemorySize) &&
         WITHIN_OFFER(driver, payload + shared, mesh, maxMeshPayloadAndSharedMemorySize) &&
         WITHIN_OFFER(driver, vertices, mesh, maxMeshOutputVertices) &&
         WITHIN_OFFER(driver, primitives, mesh, maxMeshOutputPrimitives) &&
         WITHIN_OFFER(driver, span_of(shader, &shader->outputs), mesh, maxMeshOutputComponents) &&
         WITHIN_OFFER(driver, outputs, mesh, maxMeshOutputMemorySize) &&
         WITHIN_OFFER(driver, payload + outputs, mesh, maxMeshPayloadAndOutputMemorySize);
}

static bool control_fits(const Driver *driver, const Shader *shader, uint32_t vertices) {
  const Components vertex = count_components(shader, &shader->outputs, false);
  const Components patch = count_components(shader, &shader->outputs, true);
  return WITHIN(driver, MAX(vertices, patch_size(shader)), maxTessellationPatchSize) &&
         WITHIN(driver, span_of(shader, &shader->inputs),
                maxTessellationControlPerVertexInputComponents) &&
         WITHIN(driver, vertex.span, maxTessellationControlPerVertexOutputComponents) &&
         WITHIN(driver, patch.span, maxTessellationControlPerPatchOutputComponents) &&
         WITHIN(driver, vertex.scalars * vertices + patch.scalars,
                maxTessellationControlTotalOutputComponents);
}

static bool geometry_fits(const Driver *driver, const Shader *shader) {
  const uint32_t vertices = mode_value(shader, SpvExecutionModeOutputVertices);
  uint64_t components = 0;
  FOR_EACH (const InterfaceScalar, scalar, shader->outputs) {
    if (is_accessed(shader, scalar)) components += scalar->leaf.numeric.width == 64 ? 2 : 1;
  }
  return (vertices || LACKS(driver, "a geometry shader that may emit no vertex")) &&
         WITHIN(driver, vertices, maxGeometryOutputVertices) &&
         WITHIN(driver, mode_value(shader, SpvExecutionModeInvocations),
                maxGeometryShaderInvocations) &&
         WITHIN(driver, span_of(shader, &shader->inputs), maxGeometryInputComponents) &&
         WITHIN(driver, span_of(shader, &shader->outputs), maxGeometryOutputComponents) &&
         WITHIN(driver, components * vertices, maxGeometryTotalOutputComponents);
}

static bool fragment_fits(const Driver *driver, const Shader *shader, const RenderPass *pass) {
  /* The built-ins that the rasterizer makes take no room. */
  const uint64_t inputs = 4ULL * location_count(&shader->inputs) +
                          count_built_in(&shader->inputs, SpvBuiltInClipDistance) +
                          count_built_in(&shader->inputs, SpvBuiltInCullDistance);
  return WITHIN(driver, inputs, maxFragmentInputComponents) &&
         WITHIN(driver, location_count(&shader->outputs), maxFragmentOutputAttachments) &&
         WITHIN(driver, pass->colour_count, maxColorAttachments) &&
         WITHIN(driver, pass->has_second_source ? pass->colour_count : 0,
                maxFragmentDualSrcAttachments);
}

static bool stage_fits(const Driver *driver, const Pipeline *pipeline, const Shader *shader) {
  const Shader *evaluation = find_stage(pipeline, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT);
  switch (shader->model) {
    case SpvExecutionModelGLCompute: return compute_fits(driver, shader);
    case SpvExecutionModelTaskEXT: return task_fits(driver, shader);
    case SpvExecutionModelMeshEXT: return mesh_fits(driver, shader);
    case SpvExecutionModelGeometry: return geometry_fits(driver, shader);
    case SpvExecutionModelFragment: return fragment_fits(driver, shader, &pipeline->pass);
    case SpvExecutionModelVertex:
      return WITHIN(driver, location_count(&shader->inputs), maxVertexInputAttributes) &&
             WITHIN(driver, span_of(shader, &shader->outputs), maxVertexOutputComponents);
    case SpvExecutionModelTessellationControl:
      return control_fits(driver, shader, patch_size(evaluation ? evaluation : shader));
    case SpvExecutionModelTessellationEvaluation:
      return WITHIN(driver, span_of(shader, &shader->inputs),
                    maxTessellationEvaluationInputComponents) &&
             WITHIN(driver, span_of(shader, &shader->outputs),
                    maxTessellationEvaluationOutputComponents);
    default:
      return WITHIN_OFFER(driver, memory_size(shader, SpvStorageClassHitAttributeKHR), rays,
                          maxRayHitAttributeSize);
  }
}

/* Once a device may take a point's size from these stages, they must give one. */
static bool gives_point_size(const Driver *driver, const Pipeline *pipeline) {
  const Shader *tested = pipeline->stages[0];
  const Shader *last = find_stage(
      pipeline, VK_SHADER_STAGE_GEOMETRY_BIT | VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT);
  if (!last || !(has_mode(tested, SpvExecutionModePointMode) ||
                 has_mode(tested, SpvExecutionModeOutputPoints))) {
    return true;
  }
  const InterfaceScalar *size = find_built_in(&last->outputs, SpvBuiltInPointSize);
  return (size && is_accessed(last, size)) ||
         !(has_capability(tested->module, SpvCapabilityTessellationPointSize) ||
           has_capability(tested->module, SpvCapabilityGeometryPointSize)) ||
         LACKS(driver, "points without a PointSize on Vulkan");
}

static bool allows_subgroups(const Driver *driver, const Shader *shader, SpvOp opcode) {
  const VkPhysicalDeviceSubgroupProperties *subgroups = &driver->offer->subgroups;
  const bool is_quad =
      is_between(opcode, SpvOpGroupNonUniformQuadBroadcast, SpvOpGroupNonUniformQuadSwap);
  const VkShaderStageFlags quad_stages = VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT;
  return ((subgroups->supportedStages & shader->stage) &&
          (!is_quad || subgroups->quadOperationsInAllStages || (shader->stage & quad_stages))) ||
         LACKS(driver, "Op%s in a stage where the device lacks it", spvOpcodeString(opcode));
}

static bool offset_fits(const Driver *driver, Shader *shader, Id offset, bool gathers) {
  const VkPhysicalDeviceLimits *limits = &driver->properties.limits;
  const int64_t least = gathers ? limits->minTexelGatherOffset : limits->minTexelOffset;
  const int64_t most = gathers ? limits->maxTexelGatherOffset : limits->maxTexelOffset;
  Values *values = &shader->values;
  Id type = type_of(shader->module, offset);
  const uint32_t count = cells_of(&values->layouts, type);
  if (is_array_type(shader->module, type)) type = member_type(shader->module, type, 0);
  for (uint32_t i = 0; is_global(shader->module, offset) && i < count; i++) {
    const int64_t value = sign_extend(values->globals.items[slot_of(values, offset) + i].bits,
                                      type_info(shader->module, type).numeric.width);
    if (value >= least && value <= most) continue;
    return LACKS(driver, "a texel offset of %lld, beyond the device's limits", (long long)value);
  }
  return true;
}

static bool offsets_fit(const Driver *driver, Shader *shader, Handle at) {
  const uint32_t before_offset =
      SpvImageOperandsBiasMask | SpvImageOperandsLodMask | SpvImageOperandsGradMask;
  const uint32_t offsets = SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask |
                           SpvImageOperandsConstOffsetsMask;
  const SpvOp opcode = opcode_at(shader->module, at);
  const Operands operands = operands_at(shader->module, at);
  uint32_t index = 0;
  while (index < operands.count && operands.items[index].is_id) index++;
  const uint32_t mask = operand_at(shader->module, at, index);
  if (!(mask & offsets)) return true;
  index += 1 + (uint32_t)__builtin_popcount(mask & before_offset) +
           ((mask & SpvImageOperandsGradMask) != 0);
  return offset_fits(driver, shader, operand_at(shader->module, at, index),
                     is_between(opcode, SpvOpImageGather, SpvOpImageDrefGather) ||
                         is_between(opcode, SpvOpImageSparseGather, SpvOpImageSparseDrefGather));
}

static bool instructions_fit(const Driver *driver, Shader *shader) {
  const Module *module = shader->module;
  FOR_EACH_IN_SECTION (at, module, SECTION_FUNCTIONS) {
    const SpvOp opcode = opcode_at(module, at);
    if (is_between(opcode, SpvOpGroupNonUniformElect, SpvOpGroupNonUniformQuadSwap) &&
        !allows_subgroups(driver, shader, opcode)) {
      return false;
    }
    if ((is_between(opcode, SpvOpImageSampleImplicitLod, SpvOpImageDrefGather) ||
         is_between(opcode, SpvOpImageSparseSampleImplicitLod, SpvOpImageSparseDrefGather)) &&
        !offsets_fit(driver, shader, at)) {
      return false;
    }
  }
  return true;
}

bool pipeline_fits(const Driver *driver, const Pipeline *pipeline) {
  for (uint32_t i = 0; i < pipeline->stage_count; i++) {
    const Shader *shader = pipeline->stages[i];
    if (!stage_fits(driver, pipeline, shader) || !built_ins_fit(driver, &shader->inputs) ||
        !built_ins_fit(driver, &shader->outputs)) {
      return false;
    }
  }
  return layout_fits(driver, pipeline) && gives_point_size(driver, pipeline) &&
         instructions_fit(driver, pipeline->stages[0]);
}

bool launch_fits(const Driver *driver, const Launch *launch) {
  FOR_EACH (const Resource, resource, launch->resources) {
    const uint32_t size = resource->bytes.count;
    if (resource->kind == RESOURCE_UNIFORM_BUFFER && !WITHIN(driver, size, maxUniformBufferRange)) {
      return false;
    }
    if (resource->kind == RESOURCE_STORAGE_BUFFER && !WITHIN(driver, size, maxStorageBufferRange)) {
      return false;
    }
  }
  return axes_fit(driver, launch->dispatch, driver->properties.limits.maxComputeWorkGroupCount,
                  "maxComputeWorkGroupCount");
}

/* Of the stages that are run. Other limits count as 0. */
static const VkPhysicalDeviceLimits promised_limits = {
    .maxUniformBufferRange = 1 << 14,
    .maxStorageBufferRange = 1 << 27,
    .maxPushConstantsSize = 128,
    .maxMemoryAllocationCount = 4096,
    .maxBoundDescriptorSets = 4,
    .maxPerStageDescriptorSamplers = 16,
    .maxPerStageDescriptorUniformBuffers = 12,
    .maxPerStageDescriptorStorageBuffers = 4,
    .maxPerStageDescriptorSampledImages = 16,
    .maxPerStageDescriptorStorageImages = 4,
    .maxPerStageDescriptorInputAttachments = 4,
    .maxPerStageResources = 44,
    .maxDescriptorSetSamplers = 48,
    .maxDescriptorSetUniformBuffers = 36,
    .maxDescriptorSetStorageBuffers = 24,
    .maxDescriptorSetSampledImages = 48,
    .maxDescriptorSetStorageImages = 24,
    .maxDescriptorSetInputAttachments = 4,
    .maxVertexInputAttributes = 16,
    .maxVertexOutputComponents = 64,
    .maxFragmentInputComponents = 64,
    .maxFragmentOutputAttachments = 4,
    .maxFragmentCombinedOutputResources = 4,
    .maxComputeSharedMemorySize = 1 << 14,
    .maxComputeWorkGroupCount = {65535, 65535, 65535},
    .maxComputeWorkGroupInvocations = 128,
    .maxComputeWorkGroupSize = {128, 128, 64},
    .minTexelOffset = -8,
    .maxTexelOffset = 7,
    .minTexelGatherOffset = -8,
    .maxTexelGatherOffset = 7,
    .maxColorAttachments = 4,
    .maxSampleMaskWords = 1,
    /* With the features that they go with. */
    .maxClipDistances = 8,
    .maxCullDistances = 8,
    .maxCombinedClipAndCullDistances = 8,
};

bool list_limits(Shader *shader, const Launch *launch, LimitNeeds *needs, Outcome *outcome) {
  ChildReport report = {0};
  Offer offer = {
      .subgroups = {.supportedStages = VK_SHADER_STAGE_ALL, .quadOperationsInAllStages = true}};
  const Driver driver = {&report, .properties.limits = promised_limits, .offer = &offer,
                         .exceeded = needs};
  Pipeline pipeline = {.stage_count = 1, .stages = {shader}};
  if (shader->model == SpvExecutionModelFragment) {
    pipeline.pass.colour_count = location_count(&shader->outputs);
  }
  const bool listed = describe_layout(&pipeline.layout, shader, &report.outcome) &&
                      pipeline_fits(&driver, &pipeline) && launch_fits(&driver, launch);
  destroy_pipeline(&driver, &pipeline);
  return listed || conclude(outcome, VERDICT_UNSUPPORTED, report.outcome.culprit, "%s",
                            report.outcome.reason.message);
}
