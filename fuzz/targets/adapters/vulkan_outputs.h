/* Judges what a device has computed. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTERS_VULKAN_OUTPUTS_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTERS_VULKAN_OUTPUTS_H

#include "fuzz/targets/adapter.h"

/* The run is defined, on the runner's device and on the interpreter. It may run the seed too. */
bool judge_device_outputs(Execution *execution, Runner *runner, EntryPointRun *run);

#endif
