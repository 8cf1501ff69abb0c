/* A program that runs shaders: it is given {in} and {inputs}, and leaves {results}, which are
 * judged as a driver's outputs are. Adapters whose target `runs_shaders` so hand their work to
 * these. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTERS_RUNNER_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTERS_RUNNER_H

#include "fuzz/targets/adapter.h"

/* Runs the target's command for each entry point, up to the first on which that fails. */
bool run_on_runner(Execution *execution);
void free_runner_runs(void *details);

/* The name that its last results gave their device; null if they gave none. */
const char *device_of_runner(const Execution *execution);
/* Whether the execution's process has failed, and answers for that. The adapter then judges it. */
bool has_runner_failed(const Execution *execution);
/* After that, records the run that failed. It does nothing if the target is no runner. */
void note_runner_failure(Execution *execution);
/* Where the process has not failed. */
bool judge_runner_results(Execution *execution);

#endif
