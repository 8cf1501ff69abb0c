/* Measures how much of $SPVMORPH_EXTRA_CORPUS the interpreter can run, and how its speed compares
 * with lavapipe's on every compute seed that both run. --verbose lists each module. */
#include <math.h>
#include <stdio.h>

#include "base/clock.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/oracle/runnable_variant.h"
#include "ir/calls.h"
#include "run/difference.h"
#include "run/vulkan/vulkan.h"
#include "tests/support/harness.h"
#include "tests/support/seeds.h"

enum { REPEATS = 3, RUNNABLE = STAGE_COMPUTE | STAGE_VERTEX | STAGE_FRAGMENT };

typedef struct {
  bool verbose, coverage_only;
  uint32_t modules, with_verdict, defined;
  Samples reference, driver, ratios, builtin_ratios;
  DeviceDescription device;
} Tally;

static void time_entry_point(Tally *tally, const char *path, const RunRequest *job) {
  double seconds[2][REPEATS];
  for (size_t i = 0; i < (size_t)2 * REPEATS; i++) {
    Outcome outcome = {0};
    Error error;
    const double start = clock_seconds();
    if (i % 2 == 0) {
      run_reference(job, &outcome);
    } else if (!run_vulkan(job->module, job->entry_point, job->inputs, (VulkanOptions){"llvmpipe"},
                           &outcome, &tally->device, &error)) {
      fprintf(stderr, "%s\n", error.message);
      exit(2);
    }
    seconds[i % 2][i / 2] = clock_seconds() - start;
    const Verdict verdict = outcome.verdict;
    outcome_free(&outcome);
    if (verdict) return;
  }
  const double reference = median(seconds[0], REPEATS);
  const double driver = median(seconds[1], REPEATS);
  ARRAY_PUSH(tally->reference, reference);
  ARRAY_PUSH(tally->driver, driver);
  ARRAY_PUSH(tally->ratios, driver / reference);
  if (starts_with(path, BUILTIN_PREFIX)) ARRAY_PUSH(tally->builtin_ratios, driver / reference);
  if (tally->verbose) {
    printf("%s: %.3f ms, lavapipe %.1f ms\n", path, reference * 1e3, driver * 1e3);
  }
}

/* A module counts if it has an entry point of a stage that runs, and goes by its worst such one. */
static void measure(Tally *tally, const char *path, const RunnableVariant *runnable,
                    const Inputs *inputs) {
  Verdict worst = VERDICT_DEFINED;
  bool counts = false;
  FOR_EACH_IN_SECTION (entry_point, runnable->module, SECTION_ENTRY_POINTS) {
    const uint32_t stage = stages_of_entry_point(runnable->module, entry_point);
    if (stage & ~(uint32_t)RUNNABLE) continue;
    const RunRequest job = request_for(runnable, entry_point, inputs, 0);
    Outcome outcome = {0};
    run_reference(&job, &outcome);
    if (outcome.verdict && tally->verbose) {
      printf("%s: verdict %d: %s\n", path, outcome.verdict, outcome.reason.message);
    }
    if (!outcome.verdict && stage == STAGE_COMPUTE && !tally->coverage_only) {
      time_entry_point(tally, path, &job);
    }
    worst = MAX(worst, outcome.verdict);
    counts = true;
    outcome_free(&outcome);
  }
  const char *extra = getenv("SPVMORPH_EXTRA_CORPUS");
  if (!counts || !extra || !starts_with(path, extra)) return;
  tally->modules++;
  tally->with_verdict += worst <= VERDICT_UNDEFINED_BEHAVIOUR;
  tally->defined += worst == VERDICT_DEFINED;
}

/* The quickest lavapipe run is all but wholly the cost of loading the driver and making
 * a device. */
static double median_ratio_without_start_up(const Tally *tally) {
  double start_up = INFINITY;
  FOR_EACH (const double, seconds, tally->driver) start_up = fmin(start_up, *seconds);
  Samples ratios = {0};
  for (uint32_t i = 0; i < tally->driver.count; i++) {
    ARRAY_PUSH(ratios, (tally->driver.items[i] - start_up) / tally->reference.items[i]);
  }
  const double result = median(ratios.items, ratios.count);
  ARRAY_FREE(ratios);
  return result;
}

int main(int count, char **arguments) {
  (void)count;
  Tally tally = {0};
  parse_flags(arguments, (const Flag[]){{"--verbose", .present = &tally.verbose},
                                        {"--coverage-only", .present = &tally.coverage_only},
                                        {0}});
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  Strings paths = list_seeds();
  FOR_EACH (char *const, path, paths) {
    Sequence sequence = {0};
    Variant variant;
    RunnableVariant runnable;
    Inputs inputs = {0};
    Text warnings = {0};
    Error error;
    if (!load_seed(&sequence, *path, NULL, &error) ||
        !sequence_start(&sequence, &variant, &warnings, &error) ||
        !runnable_variant_init(&runnable, &variant, &inputs, &error)) {
      fprintf(stderr, "%s\n", error.message);
      exit(2);
    }
    measure(&tally, *path, &runnable, &inputs);
    ARRAY_FREE(warnings);
    inputs_free(&inputs);
    runnable_variant_free(&runnable);
    variant_free(&variant);
    sequence_free(&sequence);
  }
  free_paths(&paths);
  printf(
      "extra corpus: %u compute, vertex and fragment modules; %u run to a verdict, %u to defined "
      "outputs\n",
      tally.modules, tally.with_verdict, tally.defined);
  if (!tally.coverage_only) {
    printf("%u compute entry points against %s:\n", tally.ratios.count, tally.device.text);
    printf("  median ratio %.0f with the driver's start-up taken off\n",
           median_ratio_without_start_up(&tally));
    printf(
        "  median %.3f ms against %.1f ms; median ratio %.0f, and %.0f for the %u built-in ones\n",
        1e3 * median(tally.reference.items, tally.reference.count),
        1e3 * median(tally.driver.items, tally.driver.count),
        median(tally.ratios.items, tally.ratios.count),
        median(tally.builtin_ratios.items, tally.builtin_ratios.count), tally.builtin_ratios.count);
  }
  ARRAY_FREE(tally.reference);
  ARRAY_FREE(tally.driver);
  ARRAY_FREE(tally.ratios);
  ARRAY_FREE(tally.builtin_ratios);
  return 0;
}
