/* Measures whole `spvmorph fuzz` processes in units of one in-process validation, on the seeds of
 * 200 to 2,000 instructions. docs/testing.md has the method. */
#define _DEFAULT_SOURCE /* NOLINT: the C library's name, which gives wait4. */

#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process/workspace.h"
#include "fuzz/engine/growth.h"
#include "fuzz/engine/sequence_files.h"
#include "proto/json.h"
#include "tests/support/harness.h"
#include "tests/support/seeds.h"

enum { SMALLEST = 200, LARGEST = 2000, REPEATS = 5 };
#define STEPS "300"

typedef struct {
  double cpu, wall;
} Cost;

typedef struct {
  const char *program;
  Text seed, facts, variant, sequence; /* Paths. */
  bool unvalidated_only, verbose;
  Samples none, none_per_step, one_core, two_cores;
} Bench;

static double seconds_of(struct timeval time) {
  return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static Cost run_fuzz(const Bench *bench, const char *validation, const char *jobs) {
  const char *seed = bench->seed.items;
  const double start = clock_seconds();
  const pid_t child = fork();
  if (child == 0) {
    if (!freopen("/dev/null", "w", stderr)) _exit(127);
    execl(bench->program, bench->program, "fuzz", seed, "-o", bench->variant.items, "--quiet",
          "--seed=1", "--steps=" STEPS, "--validate", validation, "--jobs", jobs, (char *)NULL);
    _exit(127);
  }
  int status = 1;
  struct rusage usage;
  if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status) {
    fprintf(stderr, "%s failed on %s\n", bench->program, seed);
    exit(2);
  }
  return (Cost){seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime), clock_seconds() - start};
}

static double time_validation(Growth *growth) {
  Error error;
  module_write(&growth->variant.module, &growth->words);
  const clock_t start = clock();
  if (!validator_accepts(&growth->validator, &growth->words, &error)) abort();
  return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void compare_with_validations(Bench *bench, const char *path, const Steps *steps,
                                     Growth *growth, double unvalidated) {
  double times[REPEATS];
  for (size_t i = 0; i < REPEATS; i++) times[i] = time_validation(growth);
  const double unit = median(times, REPEATS);
  ARRAY_PUSH(bench->none, unvalidated / steps->count / unit);
  if (bench->verbose) {
    printf("%s: %u instructions, validation %.2f ms, unvalidated run %.1f ms\n", path,
           growth->seed->module.seed_count, unit * 1e3, unvalidated * 1e3);
  }
  if (bench->unvalidated_only) return;
  double all = 0;
  FOR_EACH (StepMessage *const, step, *steps) {
    growth_replay(growth, step, 1);
    all += time_validation(growth);
  }
  ARRAY_PUSH(bench->none_per_step, unvalidated / all);
  ARRAY_PUSH(bench->one_core, run_fuzz(bench, "step", "1").cpu / all);
  ARRAY_PUSH(bench->two_cores, run_fuzz(bench, "step", "2").wall / all);
}

/* Assembling is no part of fuzzing, so the program gets a binary. */
static bool write_seed(const Bench *bench, const Sequence *sequence, Error *error) {
  OutputFile files[] = {{bench->seed.items}, {bench->facts.items}};
  encode_binary(&sequence->seed, &files[0].contents);
  FactListMessage facts = SPVMORPH__FACT_LIST__INIT;
  facts.fact = sequence->facts.items;
  facts.n_fact = sequence->facts.count;
  message_to_json(&facts.base, &files[1].contents);
  const bool written = files_write(files, LENGTH(files), error);
  for (size_t i = 0; i < LENGTH(files); i++) ARRAY_FREE(files[i].contents);
  return written;
}

static bool measure(Bench *bench, const char *path, Error *error) {
  Sequence given = {0};
  Sequence made = {0};
  Variant seed = {0};
  Text warnings = {0};
  bool sound = load_seed(&given, path, NULL, error) && write_seed(bench, &given, error) &&
               sequence_start(&given, &seed, &warnings, error);
  if (sound && seed.module.seed_count >= SMALLEST && seed.module.seed_count <= LARGEST) {
    double times[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) times[i] = run_fuzz(bench, "none", "1").cpu;
    sound = load_sequence(&made, bench->sequence.items, NULL, NULL, error);
    Growth growth;
    growth_init(&growth, &seed, VALIDATE_NONE);
    if (sound) compare_with_validations(bench, path, &made.steps, &growth, median(times, REPEATS));
    growth_free(&growth);
  }
  ARRAY_FREE(warnings);
  variant_free(&seed);
  sequence_free(&made);
  sequence_free(&given);
  return sound;
}

static void print_row(const char *label, Samples *samples) {
  const double middle = median(samples->items, samples->count);
  if (samples->count) {
    printf("%-68s %.3f (%.3f to %.3f)\n", label, middle, samples->items[0],
           samples->items[samples->count - 1]);
  }
  ARRAY_FREE(*samples);
}

int main(int count, char **arguments) {
  Bench bench = {"spvmorph"};
  (void)count;
  parse_flags(arguments, (const Flag[]){{"--program", .text = &bench.program},
                                        {"--unvalidated", .present = &bench.unvalidated_only},
                                        {"--verbose", .present = &bench.verbose},
                                        {0}});
  Workspace workspace;
  Error error;
  Strings seeds = list_seeds();
  bool sound = workspace_open(&workspace, &error);
  const char *folder = text_string(&workspace.folder);
  text_format(&bench.seed, "%s/seed.spv", folder);
  text_format(&bench.facts, "%s/seed.facts", folder);
  text_format(&bench.variant, "%s/variant.spv", folder);
  text_format(&bench.sequence, "%s/variant" BINARY_SEQUENCE_EXTENSION, folder);
  for (uint32_t i = 0; sound && i < seeds.count; i++) {
    sound = measure(&bench, seeds.items[i], &error);
  }
  if (!sound) fprintf(stderr, "%s\n", error.message);
  printf("Medians over %u seeds, for " STEPS " steps:\n", bench.none.count);
  print_row("--validate none, in validations of the seed", &bench.none);
  print_row("--validate none, in validations of the module at that step", &bench.none_per_step);
  print_row("--validate step on one core, in the same", &bench.one_core);
  print_row("--validate step on two cores, in wall time", &bench.two_cores);
  workspace_close(&workspace);
  free_paths(&seeds);
  return !sound;
}
