#include "run/vulkan/dispatch.h"

typedef struct {
  const Driver *driver;
  Launch *launch;
  Pipeline *pipeline;
  Drawing *drawing;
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
    if (objects->drawing &&
        !attach_input(objects->driver, objects->drawing, objects->pipeline, &descriptor)) {
      return false;
    }
  }
  return true;
}

/* Where an image and a sampler share a binding, each is half of what is written there. */
static VkDescriptorImageInfo join_halves(const DispatchObjects *objects, const Resource *resource) {
  VkDescriptorImageInfo joined = {.imageLayout = VK_IMAGE_LAYOUT_GENERAL};
  FOR_EACH (const Descriptor, other, objects->descriptors) {
    if (!is_same_binding(other->resource->binding, resource->binding) ||
        other->resource->element != resource->element) {
      continue;
    }
    if (other->view.imageView) joined.imageView = other->view.imageView;
    if (other->view.sampler) joined.sampler = other->view.sampler;
  }
  return joined;
}

static void write_descriptor(const DispatchObjects *objects, const Descriptor *descriptor) {
  const Resource *resource = descriptor->resource;
  const VkDescriptorType type = find_binding(&objects->pipeline->layout, resource->binding)->type;
  const VkDescriptorImageInfo image =
      type == descriptor_type(resource) ? descriptor->view : join_halves(objects, resource);
  const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = objects->sets.items[resource->binding.set],
                                      .dstBinding = resource->binding.binding,
                                      .dstArrayElement = resource->element,
                                      .descriptorCount = 1,
                                      .descriptorType = type,
                                      .pImageInfo = &image,
                                      .pBufferInfo = &descriptor->buffer,
                                      .pTexelBufferView = &descriptor->buffer_view};
  objects->driver->vkUpdateDescriptorSets(objects->driver->device, 1, &write, 0, NULL);
}

static bool create_sets(DispatchObjects *objects) {
  const Driver *driver = objects->driver;
  const PipelineLayout *layout = &objects->pipeline->layout;
  if (!layout->bindings.count) return true;
  ARRAY(VkDescriptorPoolSize) sizes = {0};
  FOR_EACH (const BindingLayout, each, layout->bindings)
    ARRAY_PUSH(sizes, (VkDescriptorPoolSize){each->type, each->count});
  ARRAY_RESIZE(objects->sets, layout->set_layouts.count);
  const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                           .maxSets = objects->sets.count,
                                           .poolSizeCount = sizes.count, .pPoolSizes = sizes.items};
  VkDescriptorSetAllocateInfo allocation = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorSetCount = objects->sets.count,
                                            .pSetLayouts = layout->set_layouts.items};
  if (!CALL(driver, vkCreateDescriptorPool, driver->device, &pool, NULL,
            &allocation.descriptorPool) ||
      !CALL(driver, vkAllocateDescriptorSets, driver->device, &allocation, objects->sets.items)) {
    return false;
  }
  FOR_EACH (const Descriptor, descriptor, objects->descriptors)
    write_descriptor(objects, descriptor);
  const Drawing *drawing = objects->drawing;
  if (drawing && drawing->recorder.resource) write_descriptor(objects, &drawing->recorder);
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
  const Drawing *drawing = objects->drawing;
  const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  if (!CALL(driver, vkBeginCommandBuffer, commands, &begin)) return false;
  FOR_EACH (const Descriptor, descriptor, objects->descriptors)
    record_upload(driver, commands, descriptor);
  if (drawing) record_clearing(driver, commands, &drawing->framebuffer);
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
  if (drawing) {
    record_draws(driver, commands, drawing);
  } else {
    const uint32_t *first = objects->launch->inputs->first_workgroup;
    const uint32_t *groups = objects->launch->dispatch;
    driver->vkCmdDispatchBase(commands, first[0], first[1], first[2], groups[0], groups[1],
                              groups[2]);
  }
  record_barrier(driver, commands);
  FOR_EACH (const Descriptor, descriptor, objects->descriptors)
    record_download(driver, commands, descriptor);
  if (drawing) record_reading(driver, commands, &drawing->framebuffer);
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

bool dispatch(const Driver *driver, Launch *launch, Pipeline *pipeline, Drawing *drawing,
              uint8_t *finals) {
  set_activity(driver, "creating the resources");
  DispatchObjects objects = {driver, launch, pipeline, drawing};
  if (!create_resources(&objects) || !create_pipeline(driver, pipeline)) return false;
  set_activity(driver, "creating the resources");
  if ((drawing && !create_drawing(driver, drawing)) || !create_sets(&objects) ||
      !submit(&objects)) {
    return false;
  }
  FOR_EACH (const Descriptor, descriptor, objects.descriptors) {
    if (!is_writable(descriptor->resource)) continue;
    read_back(descriptor, finals);
    finals += descriptor->resource->bytes.count;
  }
  if (drawing) read_records(drawing, finals);
  return true;
}
