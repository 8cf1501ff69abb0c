/* Finds or makes a logical device with the features and extensions that a pipeline needs, and no
 * others. In particular it has no robust access, which would change the code that is compiled. */
#ifndef SPVMORPH_RUN_VULKAN_DEVICE_H
#define SPVMORPH_RUN_VULKAN_DEVICE_H

#include "run/vulkan/pipeline.h"

bool choose_logical_device(Driver *driver, const Pipeline *pipeline);

/* Those of the relaxations, as in Environment.relaxed, that a device can be asked to allow. */
uint32_t relaxations_in_vulkan(uint32_t relaxed);

#endif
