/* The fixed functions of a graphics pipeline, set so that they use all that its shaders give. */
#ifndef SPVMORPH_RUN_VULKAN_GRAPHICS_H
#define SPVMORPH_RUN_VULKAN_GRAPHICS_H

#include "run/vulkan/pipeline.h"

/* A vertex's attributes lie in one buffer, in the order of their locations. */
enum { LOCATION_SIZE = 16 };
/* The highest location of the scalars, plus 1; 0 if all are built-ins. */
uint32_t location_count(const InterfaceScalars *scalars);
/* Its kind is NOT_NUMERIC if no attribute starts at the location. Only one of 64 bits has its true
 * number of components. */
Numeric attribute_at(const Shader *vertex, uint32_t location);

/* Describes the pipeline's render pass. */
bool plan_graphics(const Driver *driver, Pipeline *pipeline);
bool create_graphics_pipeline(const Driver *driver, Pipeline *pipeline,
                              const VkPipelineShaderStageCreateInfo *stages);

#endif
