/* The file that a runner gets as {inputs}: a job with every input spelt out, as in
 * docs/runners.md. */
#ifndef SPVMORPH_FUZZ_FORMATS_RUNNER_INPUTS_FILE_H
#define SPVMORPH_FUZZ_FORMATS_RUNNER_INPUTS_FILE_H

#include "fuzz/formats/portable_job.h"

/* Null, with an outcome that says why, if no device could have what it needs. */
json_t *spell_out_job(Job *job, Outcome *outcome);

/* What spvmorph makes the same job from. */
typedef struct {
  json_t *file; /* Null unless there is one. */
  Environment environment;
  const char *entry_point, *stage;
  bool only_compiles;
} JobOrigin;

bool is_spelt_out(const json_t *file);
/* Takes the file, and adds to the inputs. The caller releases `origin->file`, even on failure. */
bool read_job_origin(json_t *file, JobOrigin *origin, Inputs *inputs, Error *error);
/* Fails if the file does not spell out just this job. */
bool check_is_same_job(const JobOrigin *origin, Job *job, Error *error);

/* What both files say of a resource, and of an input or output of the stage. */
json_t *resource_place_json(const Resource *resource);
json_t *interface_place_json(const InterfaceScalar *scalar);

#endif
