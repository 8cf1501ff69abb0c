/* The seeded property test that runs variants: for every kind in the registry, a variant gives the
 * results of its seed, has no undefined behaviour, and all its facts are true.
 *
 * Variant N depends on N alone. Only seeds that run defined take part, with two workgroups where
 * they can. With --journal, each variant that passes is noted in that file, and skipped
 * next time. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "fuzz/generate/generate.h"
#include "fuzz/judge/expectation.h"
#include "fuzz/sequence/files.h"
#include "tests/support/harness.h"
#include "tests/support/seeds.h"

enum { INPUT_SETS = 4 };

typedef struct {
  uint64_t variants, steps, first, jobs;
  bool validate_final;
  const char *only, *journal_path;
  FILE *journal;
  Map passed;
  ARRAY(Sequence) seeds;
  DonorSet donors;
  atomic_uint next;
} Plan;

typedef struct {
  Plan *plan;
  uint32_t ran, resumed, failures;
  KindCounts kinds;
} Tally;

/* A seed with inputs on which at least one of its entry points is defined. */
typedef struct {
  Variant variant;
  Expectation expectation;
} Baseline;

static bool try_inputs(Baseline *baseline, uint64_t seed, uint32_t workgroups) {
  Expectation *expectation = &baseline->expectation;
  expectation_free(expectation);
  expectation_init_on(expectation, &baseline->variant,
                      &(Inputs){.dispatch = {workgroups}, .seed = seed}, 0);
  for (uint32_t i = 0; i < expectation->trial_count; i++) {
    if (expectation->trials[i].outcome.verdict == VERDICT_DEFINED) return true;
  }
  return false;
}

static bool baseline_init(Baseline *baseline, const Sequence *sequence, uint64_t input_set) {
  Text warnings = {0};
  Error error;
  *baseline = (Baseline){0};
  if (!sequence_start(sequence, &baseline->variant, &warnings, &error)) {
    fprintf(stderr, "%s\n", error.message);
    abort();
  }
  ARRAY_FREE(warnings);
  return try_inputs(baseline, input_set, 2) || try_inputs(baseline, input_set, 1) ||
         try_inputs(baseline, 0, 2) || try_inputs(baseline, 0, 1);
}

static void baseline_free(Baseline *baseline) {
  expectation_free(&baseline->expectation);
  variant_free(&baseline->variant);
}

static bool try_variant(Tally *tally, uint32_t number) {
  const Plan *plan = tally->plan;
  const uint32_t round = number / plan->seeds.count;
  Sequence sequence = plan->seeds.items[number % plan->seeds.count];
  sequence.has_scratch_buffer = (number % plan->seeds.count + round) % 2 == 0;
  Arena arena = {0};
  choose_capabilities(&sequence, number, &arena);
  Baseline baseline;
  baseline_init(&baseline, &sequence, round / 2 % INPUT_SETS);
  Growth growth;
  Text explanation = {0};
  growth_init(&growth, &baseline.variant, plan->validate_final ? VALIDATE_FINAL : VALIDATE_STEP);
  GenerateOptions options = {
      .random_seed = number, .steps = (uint32_t)plan->steps, .donors = donors_of(&plan->donors)};
  exclude_all_but(plan->only, options.excluded);
  generate(&growth, &options, &arena, &tally->kinds);
  const bool valid = growth_finish(&growth);
  if (!valid) text_format(&explanation, "invalid: %s\n", growth.rejection.message);
  const bool passed =
      valid && check_variant(&baseline.expectation, &growth.variant, &explanation) == AGREES;
  const Inputs *inputs = &baseline.expectation.inputs;
  if (!passed) {
    flockfile(stdout);
    printf("FAILED: fuzz %s --seed %u --steps %llu", sequence.seed_source, number,
           (unsigned long long)plan->steps);
    if (plan->only) printf(" --only %s", plan->only);
    print_sequence_options(&sequence, &plan->donors);
    printf(", with inputs {\"seed\": %llu, \"dispatch\": [%u, 1, 1]}\n  %s",
           (unsigned long long)inputs->seed, inputs->dispatch[0], text_string(&explanation));
    fflush(stdout);
    funlockfile(stdout);
  }
  ARRAY_FREE(sequence.allowed_capabilities);
  ARRAY_FREE(explanation);
  growth_free(&growth);
  arena_free(&arena);
  baseline_free(&baseline);
  return passed;
}

static void *work(void *context) {
  Tally *tally = context;
  Plan *plan = tally->plan;
  for (uint32_t index; (index = plan->next++) < plan->variants;) {
    const uint32_t number = (uint32_t)plan->first + index;
    if (map_find(&plan->passed, pair_key(1, number), NULL)) {
      tally->resumed++;
      continue;
    }
    tally->ran++;
    if (!try_variant(tally, number)) {
      tally->failures++;
    } else if (plan->journal) {
      fprintf(plan->journal, "%u passed\n", number);
      fflush(plan->journal);
    }
  }
  return NULL;
}

static void load_seeds(Plan *plan) {
  Strings paths = list_seeds();
  FOR_EACH (char *const, path, paths) {
    Sequence sequence = {.scratch_buffer = {7, 63}};
    Baseline baseline;
    Error error;
    if (!load_seed(&sequence, *path, NULL, &error)) {
      fprintf(stderr, "%s\n", error.message);
      abort();
    }
    if (baseline_init(&baseline, &sequence, 0)) {
      ARRAY_PUSH(plan->seeds, sequence);
    } else {
      sequence_free(&sequence);
    }
    baseline_free(&baseline);
  }
  free_paths(&paths);
}

/* A line that a kill cut short lacks its last word, and does not count. */
static bool open_journal(Plan *plan) {
  Text journal = {0};
  Error error;
  if (file_exists(plan->journal_path) && !file_read(plan->journal_path, &journal, &error)) {
    return false;
  }
  for (const char *line = text_string(&journal); *line; line += strspn(line, "\n")) {
    char *end = NULL;
    const uint32_t number = (uint32_t)strtoul(line, &end, 10);
    if (starts_with(end, " passed\n")) map_put(&plan->passed, pair_key(1, number), 1);
    line += strcspn(line, "\n");
  }
  plan->journal = fopen(plan->journal_path, "ae");
  if (plan->journal && journal.count && !ends_with(journal.items, "\n")) fputs("\n", plan->journal);
  ARRAY_FREE(journal);
  return plan->journal != NULL;
}

static bool report(const Plan *plan, const Tally *tallies) {
  Tally total = {0};
  bool every_kind = true;
  for (size_t job = 0; job < plan->jobs; job++) {
    total.ran += tallies[job].ran;
    total.resumed += tallies[job].resumed;
    total.failures += tallies[job].failures;
    for (size_t i = 0; i < KIND_COUNT; i++) {
      total.kinds.successes[i] += tallies[job].kinds.successes[i];
    }
  }
  for (size_t i = 0; !total.resumed && !plan->only && i < KIND_COUNT; i++) {
    if (!total.kinds.successes[i]) printf("FAILED: no variant has a step of %s\n", kinds[i].name);
    every_kind &= total.kinds.successes[i] != 0;
  }
  printf("%u seeds run defined; %u variants ran, %u had passed before; %u failures\n",
         plan->seeds.count, total.ran, total.resumed, total.failures);
  return every_kind && !total.failures;
}

int main(int count, char **arguments) {
  (void)count;
  Plan plan = {.variants = 2000, .steps = 200, .jobs = 1};
  parse_flags(arguments, (const Flag[]){{"--variants", &plan.variants},
                                        {"--steps", &plan.steps},
                                        {"--first", &plan.first},
                                        {"--jobs", &plan.jobs},
                                        {"--only", .text = &plan.only},
                                        {"--validate-final", .present = &plan.validate_final},
                                        {"--journal", .text = &plan.journal_path},
                                        {0}});
  if (plan.journal_path && !open_journal(&plan)) {
    perror(plan.journal_path);
    return 2;
  }
  load_seeds(&plan);
  load_donors(&plan.donors);
  Tally *tallies = allocate(plan.jobs, sizeof *tallies);
  for (size_t i = 0; i < plan.jobs; i++) tallies[i].plan = &plan;
  run_threads(work, tallies, sizeof *tallies, plan.jobs);
  const bool passed = report(&plan, tallies);
  free(tallies);
  FOR_EACH (Sequence, sequence, plan.seeds) sequence_free(sequence);
  ARRAY_FREE(plan.seeds);
  donor_set_free(&plan.donors);
  map_free(&plan.passed);
  if (plan.journal) fclose(plan.journal);
  return !passed;
}
