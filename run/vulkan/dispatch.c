#include "run/vulkan/dispatch.h"

#include "run/vulkan/descriptors.h"

typedef struct {
  const Driver *driver;
  Launch *launch;
  ARRAY(Descriptor) descriptors;
  Bytes push_constants;
  ARRAY(VkDescriptorSetLayout) set_layouts; /* Up to the highest set; the unused ones are empty. */
  ARRAY(VkDescriptorSet) sets;
  VkPipelineLayout layout;
  VkPipeline pipeline;
} DispatchObjects;

static bool create_resources(DispatchObjects *objects) {
  FOR_EACH (const Resource, resource, objects->launch->resources) {
    if (resource->kind == RESOURCE_PUSH_CONSTANTS) {
      ARRAY_COPY(objects->push_constants, resource->bytes);
      /* Vulkan pushes whole words. */
      ARRAY_RESIZE(objects->push_constants, MAX((resource->bytes.count + 3) / 4 * 4, 4U));
      continue;
    }
    Descriptor descriptor;
    if (!create_descriptor(objects->driver, resource, &descriptor)) return false;
    ARRAY_PUSH(objects->descriptors, descriptor);
    ARRAY_RESIZE(objects->set_layouts, MAX(objects->set_layouts.count, resource->binding.set + 1));
  }
  return true;
}

static bool create_layout(DispatchObjects *objects) {
  const Driver *driver = objects->driver;
  for (uint32_t set = 0; set < objects->set_layouts.count; set++) {
    ARRAY(VkDescriptorSetLayoutBinding) bindings = {0};
    FOR_EACH (const Descriptor, descriptor, objects->descriptors) {
      const Resource *resource = descriptor->resource;
      if (resource->binding.set != set || resource->element) continue;
      ARRAY_PUSH(bindings, (VkDescriptorSetLayoutBinding){
                               resource->binding.binding, descriptor_type(resource),
                               resource->element_count, VK_SHADER_STAGE_COMPUTE_BIT});
    }
    const VkDescriptorSetLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = bindings.count,
        .pBindings = bindings.items};
    if (!CALL(driver, vkCreateDescriptorSetLayout, driver->device, &layout, NULL,
              &objects->set_layouts.items[set])) {
      return false;
    }
  }
  const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, objects->push_constants.count};
  const VkPipelineLayoutCreateInfo layout = {
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = objects->set_layouts.count,
      .pSetLayouts = objects->set_layouts.items, .pushConstantRangeCount = range.size != 0,
      .pPushConstantRanges = &range};
  return CALL(driver, vkCreatePipelineLayout, driver->device, &layout, NULL, &objects->layout);
}

static bool create_sets(DispatchObjects *objects) {
  const Driver *driver = objects->driver;
  if (!objects->descriptors.count) return true;
  ARRAY(VkDescriptorPoolSize) sizes = {0};
  FOR_EACH (const Descriptor, descriptor, objects->descriptors)
    ARRAY_PUSH(sizes, (VkDescriptorPoolSize){descriptor_type(descriptor->resource), 1});
  ARRAY_RESIZE(objects->sets, objects->set_layouts.count);
  const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                           .maxSets = objects->sets.count,
                                           .poolSizeCount = sizes.count, .pPoolSizes = sizes.items};
  VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorSetCount = objects->sets.count,
                                            .pSetLayouts = objects->set_layouts.items};
  if (!CALL(driver, vkCreateDescriptorPool, driver->device, &pool, NULL,
            &allocation.descriptorPool) ||
      !CALL(driver, vkAllocateDescriptorSets, driver->device, &allocation, objects->sets.items)) {
    return false;
  }
  FOR_EACH (const Descriptor, descriptor, objects->descriptors) {
    const Resource *resource = descriptor->resource;
    const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = objects->sets.items[resource->binding.set],
                                        .dstBinding = resource->binding.binding,
                                        .dstArrayElement = resource->element,
                                        .descriptorCount = 1,
                                        .descriptorType = descriptor_type(resource),
                                        .pImageInfo = &descriptor->view,
                                        .pBufferInfo = &descriptor->buffer,
                                        .pTexelBufferView = &descriptor->buffer_view};
    driver->vkUpdateDescriptorSets(driver->device, 1, &write, 0, NULL);
  }
  return true;
}

/* A constant that the inputs do not name keeps its default, for the driver to find. */
static VkSpecializationInfo specialize(Launch *launch) {
  const Module *module = launch->module;
  ARRAY(VkSpecializationMapEntry) entries = {0};
  Bytes data = {0};
  Map pending = {0};
  FOR_EACH (const SpecValue, value, launch->inputs->spec_values)
    map_put(&pending, pair_key(1, value->id), true);
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id constant = result_at(module, handle);
    uint32_t id = 0;
    if (!type_at(module, handle) ||
        !find_decoration(module, constant, WHOLE, SpvDecorationSpecId, &id) ||
        !map_get(&pending, pair_key(1, id))) {
      continue;
    }
    /* Constants may share a number, but entries may not. */
    map_put(&pending, pair_key(1, id), false);
    const Numeric numeric = numeric_of(module, constant);
    const uint32_t offset = data.count;
    ARRAY_PUSH(entries,
               (VkSpecializationMapEntry){
                   id, offset, numeric.kind == BOOLEAN ? sizeof(VkBool32) : numeric.width / 8});
    ARRAY_RESIZE(data, offset + sizeof(uint64_t));
    write_scalar(data.items + offset, sizeof(uint64_t), constant_value(&launch->values, constant));
  }
  return (VkSpecializationInfo){entries.count, entries.items, data.count, data.items};
}

static bool create_pipeline(DispatchObjects *objects) {
  const Driver *driver = objects->driver;
  Words words = {0};
  Text name = {0};
  module_write(objects->launch->module, &words);
  string_at(objects->launch->module, objects->launch->entry_point, 2, &name);
  const VkSpecializationInfo specialization = specialize(objects->launch);
  const VkShaderModuleCreateInfo shader = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = words.count * sizeof(uint32_t),
                                           .pCode = words.items};
  VkComputePipelineCreateInfo pipeline = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = text_string(&name),
                .pSpecializationInfo = specialization.mapEntryCount ? &specialization : NULL},
      .layout = objects->layout};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = driver->required_subgroup_size};
  if (driver->required_subgroup_size) pipeline.stage.pNext = &subgroups;
  if (has_first_workgroup(objects->launch->inputs)) {
    pipeline.flags |= VK_PIPELINE_CREATE_DISPATCH_BASE_BIT;
  }
  set_activity(driver, "creating the pipeline");
  return check_result(
             driver,
             driver->vkCreateShaderModule(driver->device, &shader, NULL, &pipeline.stage.module),
             "vkCreateShaderModule", VERDICT_REJECTED) &&
         check_result(driver,
                      driver->vkCreateComputePipelines(driver->device, VK_NULL_HANDLE, 1, &pipeline,
                                                       NULL, &objects->pipeline),
                      "vkCreateComputePipelines", VERDICT_REJECTED);
}

/* Makes all earlier writes visible to later commands and to the host. */
static void record_barrier(const Driver *driver, VkCommandBuffer commands) {
  const VkMemoryBarrier barrier = {
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask =
          VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
  driver->vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0,
                               1, &barrier, 0, NULL, 0, NULL);
}

static bool record(const DispatchObjects *objects, VkCommandBuffer commands) {
  const Driver *driver = objects->driver;
  const uint32_t *groups = objects->launch->dispatch;
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  if (!CALL(driver, vkBeginCommandBuffer, commands, &begin)) return false;
  FOR_EACH (const Descriptor, descriptor, objects->descriptors)
    record_upload(driver, commands, descriptor);
  record_barrier(driver, commands);
  driver->vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, objects->pipeline);
  if (objects->sets.count) {
    driver->vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, objects->layout, 0,
                                    objects->sets.count, objects->sets.items, 0, NULL);
  }
  if (objects->push_constants.count) {
    driver->vkCmdPushConstants(commands, objects->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                               objects->push_constants.count, objects->push_constants.items);
  }
  const uint32_t *first = objects->launch->inputs->first_workgroup;
  driver->vkCmdDispatchBase(commands, first[0], first[1], first[2], groups[0], groups[1],
                            groups[2]);
  record_barrier(driver, commands);
  FOR_EACH (const Descriptor, descriptor, objects->descriptors)
    record_download(driver, commands, descriptor);
  record_barrier(driver, commands);
  return CALL(driver, vkEndCommandBuffer, commands);
}

static bool submit(const DispatchObjects *objects) {
  const Driver *driver = objects->driver;
  set_activity(driver, "running the shader");
  const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                        .queueFamilyIndex = driver->queue_family};
  VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                            .commandBufferCount = 1};
  VkCommandBuffer commands = VK_NULL_HANDLE;
  const VkSubmitInfo submission = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                   .pCommandBuffers = &commands};
  VkQueue queue = VK_NULL_HANDLE;
  driver->vkGetDeviceQueue(driver->device, driver->queue_family, 0, &queue);
  return CALL(driver, vkCreateCommandPool, driver->device, &pool, NULL, &allocation.commandPool) &&
         CALL(driver, vkAllocateCommandBuffers, driver->device, &allocation, &commands) &&
         record(objects, commands) &&
         CALL(driver, vkQueueSubmit, queue, 1, &submission, VK_NULL_HANDLE) &&
         CALL(driver, vkQueueWaitIdle, queue);
}

bool dispatch(const Driver *driver, Launch *launch, uint8_t *finals) {
  set_activity(driver, "creating the resources");
  DispatchObjects objects = {driver, launch};
  if (!create_resources(&objects) || !create_layout(&objects) || !create_sets(&objects) ||
      !create_pipeline(&objects) || !submit(&objects)) {
    return false;
  }
  FOR_EACH (const Descriptor, descriptor, objects.descriptors) {
    if (!is_writable(descriptor->resource)) continue;
    read_back(descriptor, finals);
    finals += descriptor->resource->bytes.count;
  }
  return true;
}
