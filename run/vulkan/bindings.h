/* The descriptors and push constants that a shader declares, as a pipeline's layout. */
#ifndef SPVMORPH_RUN_VULKAN_BINDINGS_H
#define SPVMORPH_RUN_VULKAN_BINDINGS_H

#include "run/vulkan/shader.h"

typedef struct {
  Binding binding;
  VkDescriptorType type;
  uint32_t count;
} BindingLayout;

typedef struct {
  VkShaderStageFlags stage;
  ARRAY(BindingLayout) bindings;
  uint32_t push_size;                       /* Whole words, as Vulkan pushes them. */
  ARRAY(VkDescriptorSetLayout) set_layouts; /* Up to the highest set; the unused ones are empty. */
  VkPipelineLayout handle;
} PipelineLayout;

/* Needs no device. On failure the outcome says what is unsupported. */
bool describe_layout(PipelineLayout *layout, Shader *shader, Outcome *outcome);
bool create_layout(const Driver *driver, PipelineLayout *layout);
void destroy_layout(const Driver *driver, PipelineLayout *layout);

static inline bool is_same_binding(Binding a, Binding b) {
  return a.set == b.set && a.binding == b.binding;
}

/* Null if there is none. */
BindingLayout *find_binding(const PipelineLayout *layout, Binding binding);
/* Of a variable; VK_DESCRIPTOR_TYPE_MAX_ENUM if it is no descriptor. */
VkDescriptorType type_of_binding(const Module *module, Id variable);

#endif
