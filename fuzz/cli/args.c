/* What several commands make of the same args, and of their absence. */
#define _GNU_SOURCE /* NOLINT: the C library's name, which gives sched_getaffinity. */

#include <sched.h>
#include <sys/random.h>

#include "base/clock.h"
#include "fuzz/cli/args.h"

bool choose_generation(const GenerationArgs *args, const char *except, GenerateOptions *generation,
                       DonorSet *donors, Error *error) {
  bool any = false;
  for (size_t i = 0; i < KIND_COUNT; i++) {
    generation->excluded[i] = args->except.has[i] || (args->only.given && !args->only.has[i]);
    any |= !generation->excluded[i];
  }
  if (!any) return FAIL(error, "--only and --except leave no kind to use");
  FOR_EACH (const char *const, path, args->donors) {
    if (!donor_set_add(donors, *path, except, error)) return false;
  }
  generation->donors = donors_of(donors);
  return true;
}

uint64_t choose_random_seed(OptionalSeed chosen) {
  if (chosen.given) return chosen.value;
  uint32_t seed = 0;
  return getrandom(&seed, sizeof seed, 0) == sizeof seed
             ? seed
             : (uint32_t)(uint64_t)(clock_seconds() * 1e9);
}

Limits target_limits(const TargetArgs *args, double timeout) {
  return (Limits){timeout > 0 ? timeout : DEFAULT_TARGET_SECONDS,
                  args->megabytes ? args->megabytes : DEFAULT_TARGET_MEGABYTES};
}

uint32_t job_count(uint32_t jobs) {
  if (jobs) return jobs;
  cpu_set_t allowed;
  /* It fails only where there are more processors than the set holds. */
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed)
                                                             : CPU_SETSIZE;
}
