/* Compiles an entry point on the device, and runs it once. */
#ifndef SPVMORPH_RUN_VULKAN_DISPATCH_H
#define SPVMORPH_RUN_VULKAN_DISPATCH_H

#include "run/launch.h"
#include "run/vulkan/driver.h"

/* `finals` gets the bytes of the writable resources, one after another. */
bool dispatch(const Driver *driver, Launch *launch, uint8_t *finals);

#endif
