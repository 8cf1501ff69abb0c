/* Judges what a device has computed. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTERS_DEVICE_OUTPUTS_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTERS_DEVICE_OUTPUTS_H

#include "fuzz/targets/adapter.h"

/* The run is defined, on the runner's device and on the interpreter. It may run the seed too. */
bool judge_device_outputs(Execution *execution, Runner *runner, EntryPointRun *run);
/* Records which run the result is about. */
void note_device_case(Execution *execution, const EntryPointRun *run, FailurePhase phase);
/* Of a device's verdict that is a fault. */
TestStatus failure_of_verdict(Verdict verdict);

#endif
