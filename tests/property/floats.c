/* Gives float-heavy seeds and their variants to a target, and fails on any wrong result. A seed is
 * float-heavy if rounding can reach one of its outputs. Every other variant has inexact steps.
 *
 * Variant N depends on N and on the seeds alone. With --keep, each that has a wrong result is saved
 * in that folder as N.spv. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "fuzz/engine/generate.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/targets/execution.h"
#include "ir/calls.h"
#include "tests/support/harness.h"
#include "tests/support/seeds.h"

enum { INPUT_SETS = 4, RESULT_TYPES = RESULT_WRONG_RESULT + 1 };

/* How closely an output is compared. */
typedef enum { EXACT, TIGHT, LOOSE, FREE, GRADES } Grade;

static const char *const grade_names[] = {"exact", "bound to within 1%", "bound more loosely",
                                          "unbounded"};

typedef struct {
  uint64_t variants, steps, first;
  bool own_seeds, lists_seeds;
  const char *target_text, *keep;
  Target target;
  Workspace workspace;
  ARRAY(Sequence) seeds;
  double shares[GRADES]; /* Summed over the seeds. */
  uint32_t seed_results[RESULT_TYPES], results[RESULT_TYPES];
} Soak;

/* A seed on one set of inputs. */
typedef struct {
  Variant variant;
  Expectation expectation;
} Baseline;

static void require(bool holds, const Error *error) {
  if (holds) return;
  fprintf(stderr, "%s\n", error->message);
  exit(2);
}

static bool baseline_init(Baseline *baseline, const Sequence *sequence, uint64_t input_set) {
  Text warnings = {0};
  Error error;
  *baseline = (Baseline){0};
  require(sequence_start(sequence, &baseline->variant, &warnings, &error), &error);
  ARRAY_FREE(warnings);
  expectation_init_on(&baseline->expectation, &baseline->variant, &(Inputs){.seed = input_set}, 0);
  if (baseline->expectation.status != SEED_DEFINED && input_set) {
    expectation_free(&baseline->expectation);
    expectation_init(&baseline->expectation, &baseline->variant);
  }
  return baseline->expectation.status == SEED_DEFINED;
}

static void baseline_free(Baseline *baseline) {
  expectation_free(&baseline->expectation);
  variant_free(&baseline->variant);
}

static Grade grade_of(const Output *output) {
  if (output->error == 0) return EXACT;
  if (isinf(output->error)) return FREE;
  const bool is_tight =
      output->numeric.kind == FLOATING &&
      output->error <= 0.01 * fabs(float_from_bits(output->bits, output->numeric.width));
  return is_tight ? TIGHT : LOOSE;
}

/* Returns the number of outputs. */
static uint32_t grade_outputs(Expectation *expectation, uint32_t counts[GRADES]) {
  uint32_t total = 0;
  for (uint32_t i = 0; i < expectation->run_count; i++) {
    EntryPointRun *run = &expectation->runs[i];
    const Bounds *bounds = bounds_of(run);
    FOR_EACH (const Output, output, run->outcome.outputs) {
      if (output->irrelevant) continue;
      counts[bounds->unbounded ? FREE : grade_of(find_output(bounds->runs.items, &output->site))]++;
      total++;
    }
  }
  return total;
}

static bool suits_target(const Soak *soak, const Module *module) {
  return !starts_with(soak->target_text, "vulkan") ||
         stages_of_entry_point(module, section_start(module, SECTION_ENTRY_POINTS)) ==
             STAGE_COMPUTE;
}

static void consider_seed(Soak *soak, const char *path) {
  Sequence sequence = {.scratch_buffer = {3, 63}};
  Baseline baseline;
  Error error;
  uint32_t counts[GRADES] = {0};
  require(load_seed(&sequence, path, NULL, &error), &error);
  const uint32_t total =
      baseline_init(&baseline, &sequence, 0) && suits_target(soak, &baseline.variant.module)
          ? grade_outputs(&baseline.expectation, counts)
          : 0;
  baseline_free(&baseline);
  if (counts[EXACT] == total) {
    sequence_free(&sequence);
    return;
  }
  ARRAY_PUSH(soak->seeds, sequence);
  for (Grade grade = 0; grade < GRADES; grade++) {
    soak->shares[grade] += (double)counts[grade] / total;
    if (soak->lists_seeds) printf("%6u ", counts[grade]);
  }
  if (soak->lists_seeds) printf("%s\n", path);
}

static void consider_folder(Soak *soak, const char *folder) {
  Arena arena = {0};
  Strings files = {0};
  Error error;
  require(list_files(folder, NULL, &arena, &files, &error), &error);
  FOR_EACH (char *const, file, files) {
    if (ends_with(*file, ".spv")) consider_seed(soak, *file);
  }
  ARRAY_FREE(files);
  arena_free(&arena);
}

static void load_seeds(Soak *soak) {
  consider_folder(soak, FLOATS_FOLDER);
  if (soak->own_seeds) return;
  const char *apps = getenv("SPVMORPH_APPS");
  const bool has_apps = apps && *apps;
  Strings paths = list_seeds();
  FOR_EACH (char *const, path, paths) {
    if (!has_apps || !starts_with(*path, apps)) consider_seed(soak, *path);
  }
  free_paths(&paths);
  if (has_apps) consider_folder(soak, apps);
}

static void keep_variant(const Soak *soak, uint64_t number, const Words *words) {
  Text path = {0};
  Error error;
  text_format(&path, "%s/%llu.spv", soak->keep, (unsigned long long)number);
  OutputFile file = {path.items};
  ARRAY_APPEND(file.contents, (const char *)words->items, words->count * sizeof(uint32_t));
  require(files_write(&file, 1, &error), &error);
  ARRAY_FREE(file.contents);
  ARRAY_FREE(path);
}

static TestStatus try_module(Soak *soak, Baseline *baseline, const Words *words,
                             const char *label) {
  const TestSetup setup = {
      &soak->workspace, {DEFAULT_TARGET_SECONDS, DEFAULT_TARGET_MEGABYTES}, &baseline->expectation};
  Result result = {0};
  Error error;
  require(test_module(&setup, &soak->target, soak->target.recipes.items[0], words, &result, &error),
          &error);
  const TestStatus type = result.type;
  if (type == RESULT_WRONG_RESULT || type == RESULT_NOT_COMPARED || type == RESULT_HANG) {
    printf("%s: %s, with inputs {\"seed\": %llu}: %s\n", result_name(type), label,
           (unsigned long long)baseline->expectation.inputs.seed, text_string(&result.actual));
    fflush(stdout);
  }
  result_free(&result);
  return type;
}

/* A driver is not blamed on a variant for what it does to the seed too. */
static void try_seed(Soak *soak, const Sequence *sequence, uint64_t input_set) {
  Baseline baseline;
  Words words = {0};
  baseline_init(&baseline, sequence, input_set);
  module_write(&baseline.variant.module, &words);
  soak->seed_results[try_module(soak, &baseline, &words, sequence->seed_source)]++;
  ARRAY_FREE(words);
  baseline_free(&baseline);
}

static void try_variant(Soak *soak, uint64_t number) {
  const uint64_t round = number / soak->seeds.count;
  Sequence sequence = soak->seeds.items[number % soak->seeds.count];
  sequence.inexact = round % 2;
  sequence.has_scratch_buffer = round / 2 % 2;
  Baseline baseline;
  Growth growth;
  Arena arena = {0};
  KindCounts counts = {0};
  Text label = {0};
  baseline_init(&baseline, &sequence, round / 4 % INPUT_SETS);
  growth_init(&growth, &baseline.variant, VALIDATE_FINAL);
  generate(&growth, &(GenerateOptions){.random_seed = number, .steps = (uint32_t)soak->steps},
           &arena, &counts);
  require(growth_finish(&growth), &growth.rejection);
  text_format(&label, "variant %llu, of %s", (unsigned long long)number, sequence.seed_source);
  const TestStatus type = try_module(soak, &baseline, &growth.words, label.items);
  soak->results[type]++;
  if (type == RESULT_WRONG_RESULT && soak->keep) keep_variant(soak, number, &growth.words);
  ARRAY_FREE(label);
  growth_free(&growth);
  arena_free(&arena);
  baseline_free(&baseline);
}

/* False unless most were compared, and none gave a wrong result. */
static bool report_results(const char *what, const uint32_t results[RESULT_TYPES]) {
  const uint32_t compared =
      results[RESULT_PASSED] + results[RESULT_FLOAT_ONLY] + results[RESULT_WRONG_RESULT];
  uint32_t total = 0;
  printf("%s:", what);
  for (TestStatus type = 0; type <= RESULT_WRONG_RESULT; type++) {
    printf(" %u %s,", results[type], result_name(type));
    total += results[type];
  }
  printf(" %u of %u compared\n", compared, total);
  if (compared < total - compared) printf("FAILED: most were not compared\n");
  return compared >= total - compared && !results[RESULT_WRONG_RESULT];
}

static bool report(const Soak *soak) {
  printf("%u float-heavy seeds. Of a seed's outputs, on average:", soak->seeds.count);
  for (Grade grade = 0; grade < GRADES; grade++) {
    printf("%s %.1f%% %s", grade ? "," : "", 100 * soak->shares[grade] / soak->seeds.count,
           grade_names[grade]);
  }
  printf("\n%s\n", soak->target.version);
  const bool seeds_pass = report_results("Seeds", soak->seed_results);
  return (!soak->variants || report_results("Variants", soak->results)) && seeds_pass;
}

int main(int count, char **arguments) {
  (void)count;
  Soak soak = {.variants = 5000, .steps = 25, .target_text = "spirv-opt:-O"};
  parse_flags(arguments, (const Flag[]){{"--variants", &soak.variants},
                                        {"--steps", &soak.steps},
                                        {"--first", &soak.first},
                                        {"--target", .text = &soak.target_text},
                                        {"--keep", .text = &soak.keep},
                                        {"--own-seeds", .present = &soak.own_seeds},
                                        {"--list-seeds", .present = &soak.lists_seeds},
                                        {0}});
  Error error;
  require(target_open(&soak.target, soak.target_text, &error) &&
              workspace_open(&soak.workspace, &error),
          &error);
  load_seeds(&soak);
  require(soak.seeds.count, &(Error){"no seed is float-heavy"});
  FOR_EACH (const Sequence, sequence, soak.seeds) {
    for (uint64_t i = 0; i < INPUT_SETS; i++) try_seed(&soak, sequence, i);
  }
  for (uint64_t i = 0; i < soak.variants; i++) try_variant(&soak, soak.first + i);
  const bool passed = report(&soak);
  FOR_EACH (Sequence, sequence, soak.seeds) sequence_free(sequence);
  ARRAY_FREE(soak.seeds);
  workspace_close(&soak.workspace);
  target_close(&soak.target);
  return !passed;
}
