/* The descriptors, and the uses of them, that the runner cannot give a driver. */
#ifndef SPVMORPH_RUN_VULKAN_OBSTACLES_H
#define SPVMORPH_RUN_VULKAN_OBSTACLES_H

#include "run/launch.h"

/* Needs no device. On failure the outcome says what is unsupported. */
bool is_launch_runnable(const Launch *launch, Outcome *outcome);

#endif
