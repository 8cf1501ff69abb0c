/* Keeps from a driver what Vulkan does not allow it to be given, so that a crash is its
 * own fault. */
#ifndef SPVMORPH_RUN_VULKAN_SUITABILITY_H
#define SPVMORPH_RUN_VULKAN_SUITABILITY_H

#include "run/outcome.h"

/* Needs no device. On failure the outcome says what is unsupported. */
bool is_module_runnable(const Module *module, Outcome *outcome);

#endif
