/* A pipeline round one shader, with the layout, state and partner stages that follow from it. */
#ifndef SPVMORPH_RUN_VULKAN_PIPELINE_H
#define SPVMORPH_RUN_VULKAN_PIPELINE_H

#include "run/vulkan/bindings.h"
#include "run/vulkan/partners.h"
#include "run/vulkan/render_pass.h"

enum { MAX_STAGES = MAX_PARTNERS + 1 };

/* Zeroed, it has nothing to destroy. */
typedef struct {
  bool only_compiled;
  uint32_t stage_count;
  Shader *stages[MAX_STAGES]; /* The one under test comes first. */
  Module partner_modules[MAX_PARTNERS];
  Shader partners[MAX_PARTNERS];
  PipelineLayout layout;
  RenderPass pass;
  VkPipelineBindPoint bind_point;
  VkPipeline handle;
} Pipeline;

/* Makes the partners of `original`. `tested` is that, or a copy with the same interface between
 * stages, and is what the driver is given. `varyings` is as for make_partners. */
bool plan_pipeline(const Driver *driver, Pipeline *pipeline, Shader *original, Shader *tested,
                   const Varyings *varyings);
/* On the driver's device. A graphics pipeline's viewport and scissor are dynamic. */
bool create_pipeline(const Driver *driver, Pipeline *pipeline);
void destroy_pipeline(const Driver *driver, Pipeline *pipeline);

/* At least the allocations, and the samplers, that running it takes. */
uint64_t most_objects(const Pipeline *pipeline);
/* Null if it has no such stage. */
Shader *find_stage(const Pipeline *pipeline, VkShaderStageFlags stages);

#endif
