/* `resident_benchmark [TARGET]` compares a driver's process that stays alive with a fresh one for
 * each variant, on one variant of each seed. The target defaults to vulkan-compile. */
#include <stdio.h>

#include "base/clock.h"
#include "fuzz/engine/generate.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/targets/execution.h"
#include "tests/support/seeds.h"

enum { STEPS = 50, WANTED_RATIO = 3 };

typedef struct {
  Target target;
  Workspace workspace;
  uint32_t variants;
  double growing, resident, fresh; /* Seconds. */
} Bench;

/* Negative unless the target passes. */
static double time_test(Bench *bench, const Growth *growth, bool is_fresh) {
  Expectation unknown = {growth->seed, SEED_UNKNOWN};
  const TestSetup setup = {&bench->workspace,
                           {DEFAULT_TARGET_SECONDS, DEFAULT_TARGET_MEGABYTES},
                           &unknown,
                           .needs_fresh_process = is_fresh};
  Result result = {0};
  Error error;
  const double started = clock_seconds();
  const bool passes = test_module(&setup, &bench->target, bench->target.recipes.items[0],
                                  &growth->words, &result, &error) &&
                      result.type == RESULT_PASSED;
  result_free(&result);
  return passes ? clock_seconds() - started : -1;
}

static void measure(Bench *bench, const Variant *seed) {
  Growth growth;
  Arena arena = {0};
  const double started = clock_seconds();
  growth_init(&growth, seed, VALIDATE_STEP);
  generate(&growth, &(GenerateOptions){bench->variants, STEPS}, &arena, NULL);
  const bool is_valid = growth_finish(&growth);
  const double growing = clock_seconds() - started;
  const double fresh = is_valid ? time_test(bench, &growth, true) : -1;
  const double resident = fresh < 0 ? fresh : time_test(bench, &growth, false);
  if (resident >= 0) {
    bench->variants++;
    bench->growing += growing;
    bench->fresh += fresh;
    bench->resident += resident;
  }
  growth_free(&growth);
  arena_free(&arena);
}

static void measure_seed(Bench *bench, const char *path) {
  Sequence sequence = {0};
  Variant seed = {0};
  Text warnings = {0};
  Error error;
  if (load_seed(&sequence, path, NULL, &error) &&
      sequence_start(&sequence, &seed, &warnings, &error)) {
    measure(bench, &seed);
  }
  ARRAY_FREE(warnings);
  variant_free(&seed);
  sequence_free(&sequence);
}

int main(int count, char **arguments) {
  Bench bench = {0};
  Error error;
  if (!target_open(&bench.target, count > 1 ? arguments[1] : "vulkan-compile", &error) ||
      !workspace_open(&bench.workspace, &error)) {
    fprintf(stderr, "%s\n", error.message);
    return 2;
  }
  Strings paths = list_seeds();
  FOR_EACH (char *const, path, paths) measure_seed(&bench, *path);
  const double each = 1e3 / MAX(bench.variants, 1U);
  const double ratio = (bench.growing + bench.fresh) / (bench.growing + bench.resident);
  printf(
      "%s\n%u variants: %.1f ms to make, %.1f ms to test in a fresh process, %.1f ms in one that "
      "stays\n"
      "variants a second: %.1f times as many are tested, and %.1f times as many made and tested\n",
      bench.target.version, bench.variants, bench.growing * each, bench.fresh * each,
      bench.resident * each, bench.fresh / bench.resident, ratio);
  free_paths(&paths);
  workspace_close(&bench.workspace);
  target_close(&bench.target);
  return ratio >= WANTED_RATIO ? EXIT_SUCCESS : EXIT_FAILURE;
}
