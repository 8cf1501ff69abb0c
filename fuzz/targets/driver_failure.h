/* Names the way in which a driver has failed. */
#ifndef SPVMORPH_FUZZ_TARGETS_DRIVER_FAILURE_H
#define SPVMORPH_FUZZ_TARGETS_DRIVER_FAILURE_H

#include "fuzz/targets/signature.h"
#include "run/vulkan/vulkan.h"

/* For a crash, a hang or a refusal. Appends the reason and the stack to `details`. */
Signature name_driver_failure(const Outcome *outcome, const Postmortem *death, Text *details);

#endif
