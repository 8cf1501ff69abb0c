/* The seeded property test that runs variants: for every kind in the registry, a variant gives the
 * results of its seed, has no undefined behaviour, and all its facts are true. So does a random
 * subsequence of its steps, and a mutant of them. The facts keep their invariants after each step.
 *
 * Variant N depends on N alone. Only seeds that run defined take part, by turns on the sets
 * that a search finds and on derived ones, with two workgroups where they can.
 * With --journal, each variant that passes is noted in that file, and skipped
 * next time. With --keep, each sequence that fails is saved in that folder. With --from, only
 * the seeds whose path holds that text take part. */
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "fuzz/engine/generate.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/oracle/candidate_inputs.h"
#include "fuzz/oracle/input_search.h"
#include "tests/property/input_reads.h"
#include "tests/support/harness.h"
#include "tests/support/seeds.h"

enum { INPUT_SETS = 4, PERCENT_MOVED = 3, PERCENT_EDITED = 15 };

#define SEARCHED ((uint64_t)1 << 32)

typedef struct {
  uint64_t variants, steps, first, jobs;
  bool validate_final;
  const char *only, *journal_path, *keep, *from;
  FILE *journal;
  Map passed;
  ARRAY(Sequence) seeds;
  atomic_uint_least64_t *searches; /* For each seed: 0, or its FoundSets with SEARCHED. */
  DonorSet donors;
  atomic_uint next;
} Plan;

typedef struct {
  Plan *plan;
  uint32_t ran, resumed, failures, subsequences, mutants;
  KindCounts kinds;
} Tally;

/* A seed with inputs on which at least one of its entry points is defined. */
typedef struct {
  Variant variant;
  Expectation expectation;
} Baseline;

static bool try_set(Baseline *baseline, const Inputs *inputs) {
  Expectation *expectation = &baseline->expectation;
  expectation_free(expectation);
  expectation_init_on(expectation, &baseline->variant, inputs, SET_BUDGET);
  for (uint32_t i = 0; i < expectation->run_count; i++) {
    if (expectation->runs[i].outcome.verdict == VERDICT_DEFINED) return true;
  }
  return false;
}

static bool try_inputs(Baseline *baseline, uint64_t seed, uint32_t workgroups) {
  return try_set(baseline, &(Inputs){.dispatch = {workgroups}, .seed = seed});
}

/* Threads that both search find the same. */
static bool try_found_set(Baseline *baseline, atomic_uint_least64_t *search, uint32_t choice) {
  if (!*search) *search = SEARCHED | search_inputs(&baseline->variant, NULL).found.bits;
  const FoundSets found = {.bits = (uint32_t)*search};
  uint32_t count = 0;
  while (count < MAX_FOUND_SETS && found.numbers[count]) count++;
  if (!count) return false;
  InputHints hints = gather_hints(&baseline->variant.module);
  Inputs inputs = candidate_inputs(&hints, &(Inputs){0}, found.numbers[choice % count]);
  const bool is_defined = try_set(baseline, &inputs);
  inputs_free(&inputs);
  hints_free(&hints);
  return is_defined;
}

static bool baseline_init(Baseline *baseline, const Sequence *sequence,
                          atomic_uint_least64_t *search, uint32_t choice) {
  const uint32_t input_set = choice / 2 % INPUT_SETS;
  Text warnings = {0};
  Error error;
  *baseline = (Baseline){0};
  if (!sequence_start(sequence, &baseline->variant, &warnings, &error)) {
    fprintf(stderr, "%s\n", error.message);
    abort();
  }
  ARRAY_FREE(warnings);
  return (choice % 2 && try_found_set(baseline, search, choice / 2)) ||
         try_inputs(baseline, input_set, 2) || try_inputs(baseline, input_set, 1) ||
         try_inputs(baseline, 0, 2) || try_inputs(baseline, 0, 1) ||
         try_found_set(baseline, search, choice / 2);
}

static void baseline_free(Baseline *baseline) {
  expectation_free(&baseline->expectation);
  variant_free(&baseline->variant);
}

/* One variant, and what is made of its steps. */
typedef struct {
  Tally *tally;
  uint32_t number;
  Sequence sequence;
  Baseline baseline;
  Growth growth;
  Random random;
} Sample;

static void keep_failure(const Sample *sample, const Growth *growth) {
  Text path = {0};
  Error error;
  text_format(&path, "%s/%u.spv", sample->tally->plan->keep, sample->number);
  char *stem = variant_stem(path.items);
  VariantPaths paths = variant_paths(path.items, stem);
  free(stem);
  const bool saved = save_variant(&paths, NULL, &sample->sequence, &growth->steps, &error);
  printf("  %s\n", saved ? paths.json : error.message);
  variant_paths_free(&paths);
  ARRAY_FREE(path);
}

static bool check(Sample *sample, Growth *growth, const char *what) {
  const Plan *plan = sample->tally->plan;
  Text explanation = {0};
  const bool valid = growth_finish(growth);
  if (!valid) text_format(&explanation, "invalid: %s\n", growth->rejection.message);
  const bool passed =
      valid && agrees_with_seed(&sample->baseline.expectation, &growth->variant, &explanation);
  const Inputs *inputs = &sample->baseline.expectation.inputs;
  if (!passed) {
    flockfile(stdout);
    printf("FAILED: %s fuzz %s --seed %u --steps %llu", what, sample->sequence.seed_source,
           sample->number, (unsigned long long)plan->steps);
    if (plan->only) printf(" --only %s", plan->only);
    print_sequence_options(&sample->sequence, &plan->donors);
    Text json = {0};
    inputs_write(inputs, &json);
    printf(", with inputs %s\n  %s", json.items, text_string(&explanation));
    ARRAY_FREE(json);
    if (plan->keep) keep_failure(sample, growth);
    fflush(stdout);
    funlockfile(stdout);
  }
  ARRAY_FREE(explanation);
  return passed;
}

static void start_growth(const Sample *sample, Growth *growth, Validation validation) {
  growth_init(growth, &sample->baseline.variant, validation);
  growth->checks_facts = true;
}

static bool check_steps(Sample *sample, const Steps *steps, const char *what) {
  Growth growth;
  start_growth(sample, &growth, VALIDATE_FINAL);
  growth_replay(&growth, steps->items, steps->count);
  const bool passed = check(sample, &growth, what);
  growth_free(&growth);
  return passed;
}

static bool check_subsequence(Sample *sample) {
  static const uint32_t percents[] = {25, 60, 90};
  const uint32_t percent = RANDOM_ITEM(&sample->random, percents);
  Steps steps = {0};
  FOR_EACH (StepMessage *const, step, sample->growth.steps) {
    if (random_chance(&sample->random, percent)) ARRAY_PUSH(steps, *step);
  }
  sample->tally->subsequences++;
  const bool passed = check_steps(sample, &steps, "a subsequence of");
  ARRAY_FREE(steps);
  return passed;
}

/* Steps change places, and take fields from others of their kind. So they come to places and
 * operands that the generator would not have chosen, where only their preconditions protect them.
 */
static bool check_mutant(Sample *sample, Arena *arena) {
  Random *random = &sample->random;
  Steps steps = {0};
  FOR_EACH (StepMessage *const, step, sample->growth.steps) {
    StepMessage *copy = message_copy(&(*step)->base, arena);
    ARRAY_PUSH(steps, copy);
  }
  FOR_EACH (StepMessage *, step, steps) {
    const uint32_t start = random_below(random, steps.count);
    const ProtobufCMessageDescriptor *descriptor = kind_of(*step)->descriptor;
    if (random_chance(random, PERCENT_MOVED)) {
      StepMessage *other = steps.items[start];
      steps.items[start] = *step;
      *step = other;
      continue;
    }
    if (descriptor->n_fields < 2 || !random_chance(random, PERCENT_EDITED)) continue;
    for (uint32_t i = 0; i < steps.count; i++) {
      const StepMessage *source = steps.items[(start + i) % steps.count];
      if (source == *step || source->kind_case != (*step)->kind_case) continue;
      /* The first field is the tag. */
      const uint32_t field = 1 + random_below(random, descriptor->n_fields - 1);
      message_share_field(message_of(*step), message_of(source), &descriptor->fields[field]);
      break;
    }
  }
  sample->tally->mutants++;
  const bool passed = check_steps(sample, &steps, "a mutant of");
  ARRAY_FREE(steps);
  return passed;
}

static bool try_variant(Tally *tally, uint32_t number) {
  const Plan *plan = tally->plan;
  const uint32_t round = number / plan->seeds.count;
  Sample sample = {tally, number, plan->seeds.items[number % plan->seeds.count],
                   .random = {mix_bits(number)}};
  Sequence *sequence = &sample.sequence;
  sequence->has_scratch_buffer = (number % plan->seeds.count + round) % 2 == 0;
  sequence->inputs_supplied = random_chance(&sample.random, 50);
  Arena arena = {0};
  choose_capabilities(sequence, number, &arena);
  baseline_init(&sample.baseline, sequence, &plan->searches[number % plan->seeds.count],
                (uint32_t)mix_bits(number + 1));
  start_growth(&sample, &sample.growth, plan->validate_final ? VALIDATE_FINAL : VALIDATE_STEP);
  GenerateOptions options = {
      .random_seed = number, .steps = (uint32_t)plan->steps, .donors = donors_of(&plan->donors)};
  exclude_all_but(plan->only, options.excluded);
  generate(&sample.growth, &options, &arena, &tally->kinds);
  const bool passed = check(&sample, &sample.growth, "the variant of") &&
                      check_subsequence(&sample) && check_mutant(&sample, &arena);
  ARRAY_FREE(sequence->allowed_capabilities);
  growth_free(&sample.growth);
  arena_free(&arena);
  baseline_free(&sample.baseline);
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
  plan->searches = allocate(paths.count, sizeof *plan->searches);
  FOR_EACH (char *const, path, paths) {
    if (plan->from && !strstr(*path, plan->from)) continue;
    Sequence sequence = {.scratch_buffer = {7, 63}};
    Baseline baseline;
    Error error;
    if (!load_seed(&sequence, *path, NULL, &error)) {
      fprintf(stderr, "%s\n", error.message);
      abort();
    }
    plan->searches[plan->seeds.count] = 0;
    if (baseline_init(&baseline, &sequence, &plan->searches[plan->seeds.count], 0)) {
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
    total.subsequences += tallies[job].subsequences;
    total.mutants += tallies[job].mutants;
    for (size_t i = 0; i < KIND_COUNT; i++) {
      total.kinds.successes[i] += tallies[job].kinds.successes[i];
    }
  }
  for (size_t i = 0; !total.resumed && !plan->only && !plan->from && i < KIND_COUNT; i++) {
    if (!total.kinds.successes[i]) printf("FAILED: no variant has a step of %s\n", kinds[i].name);
    every_kind &= total.kinds.successes[i] != 0;
  }
  printf(
      "%u seeds run defined; %u variants, %u subsequences and %u mutants ran, %u variants had "
      "passed before; %u failures\n",
      plan->seeds.count, total.ran, total.subsequences, total.mutants, total.resumed,
      total.failures);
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
                                        {"--keep", .text = &plan.keep},
                                        {"--from", .text = &plan.from},
                                        {0}});
  if (plan.journal_path && !open_journal(&plan)) {
    perror(plan.journal_path);
    return 2;
  }
  load_seeds(&plan);
  if (!plan.seeds.count) {
    printf("FAILED: no seed runs defined\n");
    free(plan.searches);
    return 1;
  }
  load_donors(&plan.donors);
  Tally *tallies = allocate(plan.jobs, sizeof *tallies);
  for (size_t i = 0; i < plan.jobs; i++) tallies[i].plan = &plan;
  run_threads(work, tallies, sizeof *tallies, plan.jobs);
  const bool passed = report(&plan, tallies);
  free(tallies);
  FOR_EACH (Sequence, sequence, plan.seeds) sequence_free(sequence);
  ARRAY_FREE(plan.seeds);
  free(plan.searches);
  donor_set_free(&plan.donors);
  map_free(&plan.passed);
  if (plan.journal) fclose(plan.journal);
  return !passed;
}
