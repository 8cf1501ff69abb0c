/* Keeps from a driver a pipeline that exceeds its limits, so that a crash is its own fault. */
#ifndef SPVMORPH_RUN_VULKAN_LIMITS_H
#define SPVMORPH_RUN_VULKAN_LIMITS_H

#include "run/launch.h"
#include "run/vulkan/pipeline.h"

bool pipeline_fits(const Driver *driver, const Pipeline *pipeline);
/* What running it adds: the sizes of its buffers and of its dispatch. */
bool launch_fits(const Driver *driver, const Launch *launch);

/* Needs no device: the limits of which the shader, or its launch if that is not zeroed, needs more
 * than Vulkan promises. On failure the outcome says what is unsupported. */
bool list_limits(Shader *shader, const Launch *launch, LimitNeeds *needs, Outcome *outcome);

#endif
