/* The device behind a Vulkan target. A recipe names one; the empty recipe is the default device. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTERS_VULKAN_DEVICE_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTERS_VULKAN_DEVICE_H

#include "fuzz/targets/adapter.h"

/* An adapter's `open` and `close`. */
bool open_driver(Target *target, const char *manifest, Error *error);
void close_driver(Target *target);

/* They only compile if the target does, or if the device cannot run anything. */
VulkanOptions device_options(const Execution *execution, DriverHistory *history);

/* An adapter's `show_variables`. */
void show_driver_variables(const Target *target, Text *command);
/* Adds to the execution's command one that runs its module on the interpreter, if `options` is
 * null, or else on the device, with the variables of the environment that steer drivers. */
void show_run(Execution *execution, const VulkanOptions *options);

#endif
