/* The seeded property test that runs variants: for every kind in the registry, a variant gives the
 * results of its seed, has no undefined behaviour, and all its facts are true.
 *
 * Variant N depends on N alone. Only seeds that run defined take part, with two workgroups where
 * they can. With --journal, each variant that passes is noted in that file, and skipped next time.
 */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "fuzz/generate/generate.h"
#include "fuzz/judge/subject.h"
#include "fuzz/sequence/files.h"
#include "run/difference.h"
#include "tests/support/harness.h"
#include "tests/support/seeds.h"

enum { SEED_BUDGET = 2000000, INPUT_SETS = 4 };

typedef struct {
  uint64_t variants, steps, first, jobs;
  bool validate_final;
  const char *journal_path;
  FILE *journal;
  Map passed;
  ARRAY(Sequence) seeds;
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
  Subject subject;
  Inputs inputs;
  ARRAY(Outcome) outcomes; /* By entry point. */
} Baseline;

static void free_outcomes(Baseline *baseline) {
  FOR_EACH (Outcome, outcome, baseline->outcomes) outcome_free(outcome);
  ARRAY_FREE(baseline->outcomes);
}

static bool try_inputs(Baseline *baseline, uint64_t seed, uint32_t workgroups) {
  const Module *module = baseline->subject.module;
  bool defined = false;
  free_outcomes(baseline);
  baseline->inputs.seed = seed;
  baseline->inputs.dispatch[0] = workgroups;
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    Outcome outcome = {0};
    const Job job = job_for(&baseline->subject, entry_point, &baseline->inputs, SEED_BUDGET);
    run_reference(&job, &outcome);
    defined |= outcome.verdict == VERDICT_DEFINED;
    ARRAY_PUSH(baseline->outcomes, outcome);
  }
  return defined;
}

static bool baseline_init(Baseline *baseline, const Sequence *sequence, uint64_t input_set) {
  Text warnings = {0};
  Error error;
  *baseline = (Baseline){0};
  if (!sequence_start(sequence, &baseline->variant, &warnings, &error) ||
      !subject_init(&baseline->subject, &baseline->variant, &baseline->inputs, &error)) {
    fprintf(stderr, "%s\n", error.message);
    abort();
  }
  ARRAY_FREE(warnings);
  return try_inputs(baseline, input_set, 2) || try_inputs(baseline, input_set, 1) ||
         try_inputs(baseline, 0, 2) || try_inputs(baseline, 0, 1);
}

static void baseline_free(Baseline *baseline) {
  free_outcomes(baseline);
  inputs_free(&baseline->inputs);
  subject_free(&baseline->subject);
  variant_free(&baseline->variant);
}

static bool check_outcome(const Outcome *expected, const Outcome *outcome, Error *error) {
  if (outcome->verdict == VERDICT_FALSE_FACT) {
    return FAIL(error, "false fact: %s", outcome->reason.message);
  }
  if (outcome->verdict) return FAIL(error, "no longer defined: %s", outcome->reason.message);
  Differences differences = {0};
  Text site = {0};
  find_differences(expected, outcome, &differences);
  FOR_EACH (const Difference, difference, differences) {
    if (difference->severity != DIFFERENCE_ORDER_ONLY && !site.count) {
      describe_site(&difference->outputs[0].site, &site);
    }
  }
  /* An output that a step has made depend on order is a changed result too. */
  for (Pairing pairing = {{expected, outcome}}; !site.count && next_pair(&pairing);) {
    const Output *outputs = pairing.outputs;
    if (outputs[1].order_dependent && !has_order_dependent_output(expected)) {
      describe_site(&outputs[1].site, &site);
    }
  }
  const bool same = !site.count || FAIL(error, "another result at %s", site.items);
  ARRAY_FREE(site);
  ARRAY_FREE(differences);
  return same;
}

static bool check_variant(Baseline *baseline, const Variant *variant, Error *error) {
  Subject subject;
  bool same = subject_init(&subject, variant, &baseline->inputs, error);
  const Outcome *next = baseline->outcomes.items;
  FOR_EACH_IN_SECTION (entry_point, baseline->subject.module, SECTION_ENTRY_POINTS) {
    const Outcome *expected = next++;
    if (!same || expected->verdict) continue;
    const Handle twin = matching_entry_point(subject.module, baseline->subject.module, entry_point);
    const Job job = job_for(&subject, twin, &baseline->inputs, 0);
    Outcome outcome = {0};
    run_reference(&job, &outcome);
    same = check_outcome(expected, &outcome, error);
    outcome_free(&outcome);
  }
  subject_free(&subject);
  return same;
}

static bool run_trial(Tally *tally, uint32_t number) {
  const Plan *plan = tally->plan;
  const uint32_t round = number / plan->seeds.count;
  Sequence sequence = plan->seeds.items[number % plan->seeds.count];
  sequence.has_scratch_buffer = (number % plan->seeds.count + round) % 2 == 0;
  Baseline baseline;
  baseline_init(&baseline, &sequence, round / 2 % INPUT_SETS);
  Growth growth;
  Arena arena = {0};
  Error error;
  growth_init(&growth, &baseline.variant, plan->validate_final ? VALIDATE_FINAL : VALIDATE_STEP);
  generate(&growth, &(GenerateOptions){.random_seed = number, .steps = (uint32_t)plan->steps},
           &arena, &tally->kinds);
  const bool passed = growth_finish(&growth)
                          ? check_variant(&baseline, &growth.variant, &error)
                          : FAIL(&error, "invalid: %s", growth.rejection.message);
  if (!passed) {
    printf(
        "FAILED: fuzz %s --seed %u --steps %llu%s, with inputs {\"seed\": %llu, \"dispatch\": [%u, "
        "1, 1]}\n  %s\n",
        sequence.seed_source, number, (unsigned long long)plan->steps,
        sequence.has_scratch_buffer ? " --scratch-buffer 7:63" : "",
        (unsigned long long)baseline.inputs.seed, baseline.inputs.dispatch[0], error.message);
    fflush(stdout);
  }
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
    if (!run_trial(tally, number)) {
      tally->failures++;
    } else if (plan->journal) {
      fprintf(plan->journal, "%u passed\n", number);
      fflush(plan->journal);
    }
  }
  return NULL;
}

static void load_seeds(Plan *plan) {
  Paths paths = list_seeds();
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
  for (size_t i = 0; !total.resumed && i < KIND_COUNT; i++) {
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
                                        {"--validate-final", .present = &plan.validate_final},
                                        {"--journal", .text = &plan.journal_path},
                                        {0}});
  if (plan.journal_path && !open_journal(&plan)) {
    perror(plan.journal_path);
    return 2;
  }
  load_seeds(&plan);
  Tally *tallies = allocate(plan.jobs, sizeof *tallies);
  for (size_t i = 0; i < plan.jobs; i++) tallies[i].plan = &plan;
  run_threads(work, tallies, sizeof *tallies, plan.jobs);
  const bool passed = report(&plan, tallies);
  free(tallies);
  FOR_EACH (Sequence, sequence, plan.seeds) sequence_free(sequence);
  ARRAY_FREE(plan.seeds);
  map_free(&plan.passed);
  if (plan.journal) fclose(plan.journal);
  return !passed;
}
