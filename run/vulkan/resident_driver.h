/* Gives jobs to a driver whose process stays alive, since starting one costs more than most jobs.
 */
#ifndef SPVMORPH_RUN_VULKAN_RESIDENT_DRIVER_H
#define SPVMORPH_RUN_VULKAN_RESIDENT_DRIVER_H

#include "run/vulkan/job.h"

/* As job_init's. */
typedef struct {
  const Module *module;
  Handle entry_point;
  const Inputs *inputs;
} JobRequest;

/* Once it is answered, the report and the finals are filled. */
ResidentEnd ask_resident_driver(JobRequest request, VulkanOptions options, ChildReport *report,
                                uint8_t *finals, size_t finals_size, bool *is_used);

#endif
