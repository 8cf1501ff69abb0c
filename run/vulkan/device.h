/* Finds or makes a logical device with the features and extensions that a pipeline needs, and no
 * others. In particular it has no robust access, which would change the code that is compiled. */
#ifndef SPVMORPH_RUN_VULKAN_DEVICE_H
#define SPVMORPH_RUN_VULKAN_DEVICE_H

#include "run/vulkan/pipeline.h"

bool choose_logical_device(Driver *driver, const Pipeline *pipeline);

#endif
