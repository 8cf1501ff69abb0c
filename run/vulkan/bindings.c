#include "run/vulkan/bindings.h"

#include "run/launch.h"

/* Vulkan sets no limit, but drivers allocate a table up to the highest number. */
enum { MAX_BINDING = 0xFFFF };

static VkDescriptorType type_of_image(const Module *module, Id image, VkDescriptorType sampled) {
  const uint32_t dim = operand_of(module, image, 1);
  const bool is_storage = operand_of(module, image, 5) == 2;
  if (dim == SpvDimSubpassData) return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
  if (dim != SpvDimBuffer) return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : sampled;
  return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                    : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
}

VkDescriptorType type_of_binding(const Module *module, Id variable) {
  const SpvStorageClass storage = storage_of(module, variable);
  if (is_storage_buffer(module, variable)) return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  if (storage == SpvStorageClassUniform) return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  if (storage != SpvStorageClassUniformConstant) return VK_DESCRIPTOR_TYPE_MAX_ENUM;
  const Id type = type_of_descriptor(module, variable);
  switch (opcode_of(module, type)) {
    case SpvOpTypeSampler: return VK_DESCRIPTOR_TYPE_SAMPLER;
    case SpvOpTypeImage: return type_of_image(module, type, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE);
    case SpvOpTypeSampledImage:
      return type_of_image(module, operand_of(module, type, 0),
                           VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
    case SpvOpTypeAccelerationStructureKHR: return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    default: return VK_DESCRIPTOR_TYPE_MAX_ENUM;
  }
}

BindingLayout *find_binding(const PipelineLayout *layout, Binding binding) {
  FOR_EACH (BindingLayout, each, layout->bindings) {
    if (is_same_binding(each->binding, binding)) return each;
  }
  return NULL;
}

/* An image and a sampler at one binding are the halves of a combined descriptor. */
static bool add_binding(PipelineLayout *layout, BindingLayout wanted) {
  BindingLayout *other = find_binding(layout, wanted.binding);
  if (!other) {
    ARRAY_PUSH(layout->bindings, wanted);
    return true;
  }
  other->count = MAX(other->count, wanted.count);
  if (other->type == wanted.type) return true;
  const bool combines = MAX(other->type, wanted.type) <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
  other->type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
  return combines;
}

/* Returns what is unsupported, or null. */
static const char *add_variable(PipelineLayout *layout, Shader *shader, Id variable) {
  const Module *module = shader->module;
  const SpvStorageClass storage = storage_of(module, variable);
  if (storage == SpvStorageClassPushConstant) {
    Layouts *layouts = &shader->values.layouts;
    const uint32_t block = layout_in_bytes(layouts, pointee_of(module, variable));
    const uint32_t size = MAX(layout_at(layouts, block)->size, 1U);
    layout->push_size = MAX(layout->push_size, (size + 3) / 4 * 4);
    return layouts->too_large ? "push constants this large" : NULL;
  }
  BindingLayout wanted = {.type = type_of_binding(module, variable)};
  if (wanted.type == VK_DESCRIPTOR_TYPE_MAX_ENUM) {
    return storage == SpvStorageClassUniformConstant ? "a resource of this kind" : NULL;
  }
  if (!binding_of(module, variable, &wanted.binding)) return "a resource without a binding";
  if (wanted.binding.binding > MAX_BINDING) return "a binding number this high";
  wanted.count = descriptor_count(&shader->values, variable);
  return add_binding(layout, wanted) ? NULL : "different descriptors at one binding";
}

bool describe_layout(PipelineLayout *layout, Shader *shader, Outcome *outcome) {
  *layout = (PipelineLayout){shader->stage};
  FOR_EACH_VARIABLE (variable, shader) {
    const char *obstacle = add_variable(layout, shader, variable);
    if (!obstacle) continue;
    return conclude(outcome, VERDICT_UNSUPPORTED, definition_of(shader->module, variable),
                    "%s on Vulkan", obstacle);
  }
  return true;
}

static bool create_set_layout(const Driver *driver, PipelineLayout *layout, uint32_t set) {
  ARRAY(VkDescriptorSetLayoutBinding) bindings = {0};
  FOR_EACH (const BindingLayout, each, layout->bindings) {
    if (each->binding.set != set) continue;
    ARRAY_PUSH(bindings, (VkDescriptorSetLayoutBinding){each->binding.binding, each->type,
                                                        each->count, layout->stage});
  }
  const VkDescriptorSetLayoutCreateInfo wanted = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = bindings.count,
      .pBindings = bindings.items};
  const bool created = CALL(driver, vkCreateDescriptorSetLayout, driver->device, &wanted, NULL,
                            &layout->set_layouts.items[set]);
  ARRAY_FREE(bindings);
  return created;
}

bool create_layout(const Driver *driver, PipelineLayout *layout) {
  FOR_EACH (const BindingLayout, each, layout->bindings) {
    ARRAY_RESIZE(layout->set_layouts, MAX(layout->set_layouts.count, each->binding.set + 1));
  }
  for (uint32_t set = 0; set < layout->set_layouts.count; set++) {
    if (!create_set_layout(driver, layout, set)) return false;
  }
  const VkPushConstantRange range = {layout->stage, 0, layout->push_size};
  const VkPipelineLayoutCreateInfo wanted = {
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = layout->set_layouts.count,
      .pSetLayouts = layout->set_layouts.items, .pushConstantRangeCount = range.size != 0,
      .pPushConstantRanges = &range};
  return CALL(driver, vkCreatePipelineLayout, driver->device, &wanted, NULL, &layout->handle);
}

void destroy_layout(const Driver *driver, PipelineLayout *layout) {
  if (layout->handle) driver->vkDestroyPipelineLayout(driver->device, layout->handle, NULL);
  FOR_EACH (const VkDescriptorSetLayout, set, layout->set_layouts) {
    driver->vkDestroyDescriptorSetLayout(driver->device, *set, NULL);
  }
  ARRAY_FREE(layout->set_layouts);
  ARRAY_FREE(layout->bindings);
}
