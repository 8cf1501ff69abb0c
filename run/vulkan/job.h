/* What a driver is asked to do with one entry point: to run it, or only to compile it. */
#ifndef SPVMORPH_RUN_VULKAN_JOB_H
#define SPVMORPH_RUN_VULKAN_JOB_H

#include "run/launch.h"
#include "run/vulkan/addresses.h"
#include "run/vulkan/shader.h"

typedef struct {
  Shader shader;
  Launch launch; /* Zeroed if it is only compiled. */
  Addresses addresses;
  size_t finals_size; /* The bytes that the driver's process hands back, the addresses' first. */
} Job;

/* Needs no device, and gives the same in any process. The module has passed is_module_runnable.
 * With null inputs it is only compiled. On failure the outcome says what is unsupported, and the
 * job needs freeing all the same. */
bool job_init(Job *job, const Module *module, Handle entry_point, const Inputs *inputs,
              Outcome *outcome);
void job_free(Job *job);

/* In the driver's process, which may do many jobs. The finals are zeroed. */
void perform_job(Driver *driver, Job *job, uint8_t *finals);
/* Adds the outputs of a job that has ended well. */
void collect_job_outputs(const Job *job, const uint8_t *finals, Outcome *outcome);

#endif
