#include "run/vulkan/dispatch.h"

#include "run/vulkan/descriptors.h"

typedef struct {
  const Driver *driver;
  Launch *launch;
  Pipeline *pipeline;
  ARRAY(Descriptor) descriptors;
  Bytes push_constants;
  ARRAY(VkDescriptorSet) sets;
} DispatchObjects;

static bool create_resources(DispatchObjects *objects) {
  FOR_EACH (const Resource, resource, objects->launch->resources) {
    if (resource->kind == RESOURCE_PUSH_CONSTANTS) {
      ARRAY_COPY(objects->push_constants, resource->bytes);
      ARRAY_RESIZE(objects->push_constants, objects->pipeline->layout.push_size);
      continue;
    }
    Descriptor descriptor;
    if (!create_descriptor(objects->driver, resource, &descriptor)) return false;
    ARRAY_PUSH(objects->descriptors, descriptor);
  }
  return true;
}

static bool create_sets(DispatchObjects *objects) {
  const Driver *driver = objects->driver;
  set_activity(driver, "creating the resources");
  if (!objects->descriptors.count) return true;
  ARRAY(VkDescriptorPoolSize) sizes = {0};
  FOR_EACH (const Descriptor, descriptor, objects->descriptors)
    ARRAY_PUSH(sizes, (VkDescriptorPoolSize){descriptor_type(descriptor->resource), 1});
  ARRAY_RESIZE(objects->sets, objects->pipeline->layout.set_layouts.count);
  const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                           .maxSets = objects->sets.count,
                                           .poolSizeCount = sizes.count, .pPoolSizes = sizes.items};
  VkDescriptorSetAllocateInfo allocation = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorSetCount = objects->sets.count,
      .pSetLayouts = objects->pipeline->layout.set_layouts.items};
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
  const Pipeline *pipeline = objects->pipeline;
  const uint32_t *groups = objects->launch->dispatch;
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  if (!CALL(driver, vkBeginCommandBuffer, commands, &begin)) return false;
  FOR_EACH (const Descriptor, descriptor, objects->descriptors)
    record_upload(driver, commands, descriptor);
  record_barrier(driver, commands);
  driver->vkCmdBindPipeline(commands, pipeline->bind_point, pipeline->handle);
  if (objects->sets.count) {
    driver->vkCmdBindDescriptorSets(commands, pipeline->bind_point, pipeline->layout.handle, 0,
                                    objects->sets.count, objects->sets.items, 0, NULL);
  }
  if (objects->push_constants.count) {
    driver->vkCmdPushConstants(commands, pipeline->layout.handle, pipeline->layout.stage, 0,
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

bool dispatch(const Driver *driver, Launch *launch, Pipeline *pipeline, uint8_t *finals) {
  set_activity(driver, "creating the resources");
  DispatchObjects objects = {driver, launch, pipeline};
  if (!create_resources(&objects) || !create_pipeline(driver, pipeline) || !create_sets(&objects) ||
      !submit(&objects)) {
    return false;
  }
  FOR_EACH (const Descriptor, descriptor, objects.descriptors) {
    if (!is_writable(descriptor->resource)) continue;
    read_back(descriptor, finals);
    finals += descriptor->resource->bytes.count;
  }
  return true;
}
