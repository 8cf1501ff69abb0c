/* A job for a device that spvmorph does not drive itself, as another program must be told of it. */
#ifndef SPVMORPH_FUZZ_FORMATS_PORTABLE_JOB_H
#define SPVMORPH_FUZZ_FORMATS_PORTABLE_JOB_H

#include "run/vulkan/job.h"

/* What Vulkan promises of every device. */
#define LEAST_DEVICE_LIMITS                 \
  ((DeviceLimits){.sub_texel_bits = 4,      \
                  .mipmap_bits = 4,         \
                  .least_subgroup = 1,      \
                  .greatest_subgroup = 128, \
                  .greatest_bias = 2})

/* As job_init, for any valid module. Addresses cannot be handed on, so a run that follows a
 * physical pointer is unsupported. */
bool portable_job_init(Job *job, const Module *module, Handle entry_point, const Inputs *inputs,
                       Outcome *outcome);

static inline bool is_only_compiled(const Job *job) { return !job->launch.module; }

/* Whether the entry point declares that it does not write to a storage buffer or image. */
bool is_read_only(const Job *job, const Resource *resource);

#endif
