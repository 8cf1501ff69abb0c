#include "run/vulkan/pipeline.h"

#include "ir/calls.h"
#include "run/vulkan/features.h"
#include "run/vulkan/graphics.h"

Shader *find_stage(const Pipeline *pipeline, VkShaderStageFlags stages) {
  for (uint32_t i = 0; i < pipeline->stage_count; i++) {
    if (pipeline->stages[i]->stage & stages) return pipeline->stages[i];
  }
  return NULL;
}

uint64_t most_objects(const Pipeline *pipeline) {
  enum { OTHER_BUFFERS = 8 };
  if (pipeline->only_compiled) return 0;
  /* An image's texels go through a buffer. */
  uint64_t count = 2 * pipeline->pass.attachments.count + OTHER_BUFFERS;
  FOR_EACH (const BindingLayout, each, pipeline->layout.bindings) count += 2ULL * each->count;
  return count;
}

bool plan_pipeline(const Driver *driver, Pipeline *pipeline, Shader *original, Shader *tested,
                   const Varyings *varyings) {
  static const Inputs no_inputs;
  Outcome *outcome = &driver->report->outcome;
  const uint32_t stage = stages_of_entry_point(tested->module, tested->entry_point);
  pipeline->bind_point = stage == STAGE_COMPUTE       ? VK_PIPELINE_BIND_POINT_COMPUTE
                         : stage == STAGE_RAY_TRACING ? VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR
                                                      : VK_PIPELINE_BIND_POINT_GRAPHICS;
  pipeline->stages[0] = tested;
  pipeline->stage_count = 1 + make_partners(original, varyings, pipeline->partner_modules);
  for (uint32_t i = 0; i + 1 < pipeline->stage_count; i++) {
    const Module *module = &pipeline->partner_modules[i];
    pipeline->stages[i + 1] = &pipeline->partners[i];
    if (!shader_init(&pipeline->partners[i], module, section_start(module, SECTION_ENTRY_POINTS),
                     &no_inputs, outcome)) {
      outcome->culprit = 0;
      return false;
    }
  }
  return describe_layout(&pipeline->layout, tested, outcome) &&
         (pipeline->bind_point != VK_PIPELINE_BIND_POINT_GRAPHICS ||
          plan_graphics(driver, pipeline));
}

/* What a VkPipelineShaderStageCreateInfo points to. */
typedef struct {
  Words words;
  Text name;
  ARRAY(VkSpecializationMapEntry) entries;
  ARRAY(uint8_t) data;
  VkSpecializationInfo specialization;
} StageSource;

static void specialize(const Shader *shader, StageSource *source) {
  SpecEntries entries = specialization_of(shader);
  FOR_EACH (const SpecEntry, entry, entries) {
    const uint32_t offset = source->data.count;
    ARRAY_PUSH(source->entries, (VkSpecializationMapEntry){entry->id, offset, entry->size});
    ARRAY_RESIZE(source->data, offset + sizeof(uint64_t));
    write_scalar(source->data.items + offset, sizeof(uint64_t), entry->bits);
  }
  source->specialization = (VkSpecializationInfo){source->entries.count, source->entries.items,
                                                  source->data.count, source->data.items};
  ARRAY_FREE(entries);
}

static bool create_stage(const Driver *driver, Shader *shader, StageSource *source,
                         VkPipelineShaderStageCreateInfo *stage) {
  module_write(shader->module, &source->words);
  string_at(shader->module, shader->entry_point, 2, &source->name);
  specialize(shader, source);
  *stage = (VkPipelineShaderStageCreateInfo){
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = shader->stage,
      .pName = text_string(&source->name),
      .pSpecializationInfo = source->entries.count ? &source->specialization : NULL};
  const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = source->words.count * sizeof(uint32_t),
                                         .pCode = source->words.items};
  return COMPILE(driver, vkCreateShaderModule, driver->device, &code, NULL, &stage->module);
}

static void destroy_stage(const Driver *driver, StageSource *source, VkShaderModule module) {
  if (module) driver->vkDestroyShaderModule(driver->device, module, NULL);
  ARRAY_FREE(source->words);
  ARRAY_FREE(source->name);
  ARRAY_FREE(source->entries);
  ARRAY_FREE(source->data);
}

static bool create_compute_pipeline(const Driver *driver, Pipeline *pipeline,
                                    const VkPipelineShaderStageCreateInfo *stage) {
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = driver->required_subgroup_size};
  VkComputePipelineCreateInfo wanted = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .stage = *stage, .layout = pipeline->layout.handle};
  if (has_first_workgroup(pipeline->stages[0]->specialization)) {
    wanted.flags = VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
  }
  if (driver->required_subgroup_size) wanted.stage.pNext = &subgroups;
  return COMPILE(driver, vkCreateComputePipelines, driver->device, VK_NULL_HANDLE, 1, &wanted, NULL,
                 &pipeline->handle);
}

static VkRayTracingShaderGroupCreateInfoKHR group_of(VkShaderStageFlagBits stage, uint32_t index) {
  VkRayTracingShaderGroupCreateInfoKHR group = {
      VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
      .type = VK_RAY_TRACING_SHADER_GROUP_TYPE_TRIANGLES_HIT_GROUP_KHR,
      .generalShader = VK_SHADER_UNUSED_KHR,
      .closestHitShader = VK_SHADER_UNUSED_KHR,
      .anyHitShader = VK_SHADER_UNUSED_KHR,
      .intersectionShader = VK_SHADER_UNUSED_KHR};
  switch (stage) {
    case VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR: group.closestHitShader = index; break;
    case VK_SHADER_STAGE_ANY_HIT_BIT_KHR: group.anyHitShader = index; break;
    case VK_SHADER_STAGE_INTERSECTION_BIT_KHR:
      group.type = VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
      group.intersectionShader = index;
      break;
    default:
      group.type = VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR;
      group.generalShader = index;
      break;
  }
  return group;
}

static bool create_ray_pipeline(const Driver *driver, Pipeline *pipeline,
                                const VkPipelineShaderStageCreateInfo *stages) {
  VkRayTracingShaderGroupCreateInfoKHR groups[MAX_STAGES];
  for (uint32_t i = 0; i < pipeline->stage_count; i++) groups[i] = group_of(stages[i].stage, i);
  const VkRayTracingPipelineCreateInfoKHR wanted = {
      VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
      .stageCount = pipeline->stage_count,
      .pStages = stages,
      .groupCount = pipeline->stage_count,
      .pGroups = groups,
      .maxPipelineRayRecursionDepth = MIN(driver->offer->rays.maxRayRecursionDepth, 2U),
      .layout = pipeline->layout.handle};
  const char *const name = "vkCreateRayTracingPipelinesKHR";
  const PFN_vkCreateRayTracingPipelinesKHR create =
      (PFN_vkCreateRayTracingPipelinesKHR)driver->vkGetDeviceProcAddr(driver->device, name);
  return check_result(
      driver,
      create(driver->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &wanted, NULL, &pipeline->handle),
      name, VERDICT_REJECTED);
}

static bool link_stages(const Driver *driver, Pipeline *pipeline,
                        const VkPipelineShaderStageCreateInfo *stages) {
  switch (pipeline->bind_point) {
    case VK_PIPELINE_BIND_POINT_COMPUTE: return create_compute_pipeline(driver, pipeline, stages);
    case VK_PIPELINE_BIND_POINT_GRAPHICS: return create_graphics_pipeline(driver, pipeline, stages);
    default: return create_ray_pipeline(driver, pipeline, stages);
  }
}

bool create_pipeline(const Driver *driver, Pipeline *pipeline) {
  if (!create_layout(driver, &pipeline->layout) ||
      (pipeline->pass.attachments.count && !create_render_pass(driver, &pipeline->pass))) {
    return false;
  }
  set_activity(driver, "creating the pipeline");
  StageSource sources[MAX_STAGES] = {0};
  VkPipelineShaderStageCreateInfo stages[MAX_STAGES] = {0};
  bool created = true;
  for (uint32_t i = 0; created && i < pipeline->stage_count; i++) {
    created = create_stage(driver, pipeline->stages[i], &sources[i], &stages[i]);
  }
  created = created && link_stages(driver, pipeline, stages);
  for (uint32_t i = 0; i < MAX_STAGES; i++) destroy_stage(driver, &sources[i], stages[i].module);
  return created;
}

void destroy_pipeline(const Driver *driver, Pipeline *pipeline) {
  if (pipeline->handle) driver->vkDestroyPipeline(driver->device, pipeline->handle, NULL);
  destroy_render_pass(driver, &pipeline->pass);
  destroy_layout(driver, &pipeline->layout);
  for (uint32_t i = 0; i + 1 < pipeline->stage_count; i++) {
    shader_free(&pipeline->partners[i]);
    module_free(&pipeline->partner_modules[i]);
  }
}
