/* The file that a runner leaves at {results}, as in docs/runners.md. */
#ifndef SPVMORPH_FUZZ_FORMATS_RUNNER_RESULTS_FILE_H
#define SPVMORPH_FUZZ_FORMATS_RUNNER_RESULTS_FILE_H

#include "fuzz/formats/portable_job.h"

/* What a results file says beside the outcome. Either may be empty. */
typedef struct {
  DeviceDescription device;
  char signature[256]; /* Of a failure. */
} RunnerNotes;

/* Fills a zeroed outcome, whose verdict may be that the runner lacks something or has failed. Fails
 * if the file is missing or malformed, with an error that does not name it. */
bool read_results(const char *path, const Job *job, Outcome *outcome, RunnerNotes *notes,
                  Error *error);

/* The job is needed only for a defined outcome. */
json_t *results_json(const Job *job, const Outcome *outcome, const RunnerNotes *notes);

#endif
