/* Runs a compute entry point on a Vulkan driver, in a child process. The loader is opened there at
 * run time, so nothing else needs it. */
#ifndef SPVMORPH_RUN_VULKAN_VULKAN_H
#define SPVMORPH_RUN_VULKAN_VULKAN_H

#include "run/inputs.h"
#include "run/outcome.h"

enum { DEFAULT_VULKAN_TIMEOUT = 30 };

typedef struct {
  /* An index, or part of a name in any case. Null means the first GPU, or else lavapipe. */
  const char *device;
  double timeout; /* Seconds; 0 for the default. */
} VulkanOptions;

typedef struct {
  char text[512]; /* The device's and the driver's names, and the driver's version. */
} DeviceName;

/* Fills a zeroed outcome: a crash, a hang or a refused pipeline is a verdict, and so is a stage or
 * a feature that the runner or the device lacks. Fails only if there is no loader or no such
 * device, with an error that says what to install or lists the devices. `used` may be null. */
bool run_vulkan(const Module *module, Handle entry_point, const Inputs *inputs,
                VulkanOptions options, Outcome *outcome, DeviceName *used, Error *error);

#endif
