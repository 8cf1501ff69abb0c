/* What several commands make of the same options, and of their absence. */
#define _GNU_SOURCE /* NOLINT: the C library's name, which gives sched_getaffinity. */

#include <sched.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/format.h"
#include "fuzz/cli/cli.h"

bool choose_generation(const Options *options, GenerateOptions *generation, DonorSet *donors,
                       Error *error) {
  bool any = false;
  for (size_t i = 0; i < KIND_COUNT; i++) {
    generation->excluded[i] = options->except[i] || (options->has_only && !options->only[i]);
    any |= !generation->excluded[i];
  }
  if (!any) return FAIL(error, "--only and --except leave no kind to use");
  FOR_EACH (const char *const, path, options->donors) {
    if (!donor_set_add(donors, *path, options->inputs[0], error)) return false;
  }
  generation->donors = donors_of(donors);
  return true;
}

void say_skipped_donors(const DonorSet *donors) {
  FOR_EACH (const DonorFile, file, donors->files) {
    if (!file->fault) continue;
    Text line = {0};
    append_printable(&line, file->fault, true);
    say("warning: skipping the donor %s", text_string(&line));
    ARRAY_FREE(line);
  }
}

uint64_t draw_seed(void) {
  uint32_t seed = 0;
  return getrandom(&seed, sizeof seed, 0) == sizeof seed
             ? seed
             : (uint32_t)(uint64_t)(clock_seconds() * 1e9);
}

Limits target_limits(const Options *options) {
  return (Limits){options->timeout > 0 ? options->timeout : DEFAULT_TARGET_SECONDS,
                  options->megabytes ? options->megabytes : DEFAULT_TARGET_MEGABYTES};
}

uint32_t job_count(const Options *options) {
  if (options->jobs) return options->jobs;
  cpu_set_t allowed;
  /* It fails only where there are more processors than the set holds. */
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed)
                                                             : CPU_SETSIZE;
}
