/* Keeps from a driver a pipeline that exceeds its limits, so that a crash is its own fault. */
#ifndef SPVMORPH_RUN_VULKAN_LIMITS_H
#define SPVMORPH_RUN_VULKAN_LIMITS_H

#include "run/launch.h"
#include "run/vulkan/pipeline.h"

bool pipeline_fits(const Driver *driver, const Pipeline *pipeline);
/* What running it adds: the sizes of its buffers and of its dispatch. */
bool launch_fits(const Driver *driver, const Launch *launch);

#endif
