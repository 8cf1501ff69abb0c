/* Makes the logical device, with the features and extensions that a module needs and no others. In
 * particular it has no robust access, which would change the code that a driver compiles. */
#ifndef SPVMORPH_RUN_VULKAN_DEVICE_H
#define SPVMORPH_RUN_VULKAN_DEVICE_H

#include "run/launch.h"
#include "run/vulkan/driver.h"

bool create_device(Driver *driver, const Launch *launch);

/* Those of the relaxations, as in Environment.relaxed, that a device can be asked to allow. */
uint32_t relaxations_in_vulkan(uint32_t relaxed);

#endif
