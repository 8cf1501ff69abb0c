#include "fuzz/campaign/round.h"

#include <xxhash.h>

#include "base/clock.h"
#include "fuzz/campaign/record.h"

enum { IMPATIENT_SECONDS = 1, IMPATIENT_SLOWDOWN = 10, RULES_SHIFT = 8 };

typedef struct {
  Task *task;
  const RoundPlan *plan;
  Sequence sequence;
  Expectation expectation;
  Growth growth;
} Round;

/* How a target is tested, given what it did with the bare seed. */
typedef struct {
  const TargetPlan *plan;
  TestSetup setup; /* Its time limit may be shorter than the plan's. */
  bool is_usable;  /* Until its first failure, which later stages would only repeat. */
  bool has_reported_rounding;
} Baseline;

static TargetTally *tally_of(const Round *round, const Baseline *baseline) {
  return &round->task->output->targets[baseline->plan - round->plan->targets];
}

/* Executes the target and judges that. Where that fails, so does the task, and the result says
 * that the module is unsupported. */
static Result test(Round *round, const Baseline *baseline, const Words *module) {
  const TargetPlan *plan = baseline->plan;
  Result result = {0};
  Error error;
  task_start_activity(round->task, ACTIVITY_JUDGING, NULL);
  if (!test_module(&baseline->setup, plan->target, text_string(&plan->recipe), module, &result,
                   &error)) {
    task_fail(round->task, &error);
    result.type = RESULT_UNSUPPORTED;
  }
  task_start_activity(round->task, ACTIVITY_JUDGING, plan->target);
  return result;
}

static LedgerEntry case_of(const Round *round, const Baseline *baseline, Category category,
                           const Result *result) {
  return (LedgerEntry){category,
                       baseline->plan->target->name,
                       result_name(result->type),
                       result->signature.text,
                       .seed = round->sequence.seed_source,
                       .recipe = text_string(&baseline->plan->recipe),
                       .actual = text_string(&result->actual)};
}

/* The bare seed. */

/* Returns the result's type, and above that the rules that the target breaks on the seed. */
static uint32_t test_seed(Round *round, const Baseline *baseline) {
  const TargetPlan *plan = baseline->plan;
  const uint64_t pair = pair_key(round->plan->seed_index, (uint32_t)(plan - round->plan->targets));
  const uint64_t key = XXH64(text_string(&plan->recipe), plan->recipe.count, pair) | 1;
  uint32_t seed_result = 0;
  if (map_find(round->task->seed_results, key, &seed_result)) return seed_result;
  Result result = test(round, baseline, &round->sequence.seed);
  seed_result = (rule_with_signature(&result.signature) ? RESULT_PASSED : result.type) |
                result.violations << RULES_SHIFT;
  tally_of(round, baseline)->seed_key = plan->has_fixed_recipe ? key : 0;
  tally_of(round, baseline)->seed_result = seed_result;
  if (result.type >= RESULT_UNSUPPORTED) {
    const Category category =
        is_failure(result.type) ? CATEGORY_SEED_FAILURE : CATEGORY_UNSUPPORTED;
    task_report(round->task, case_of(round, baseline, category, &result));
  }
  result_free(&result);
  return seed_result;
}

static double impatient_seconds(Round *round, const Baseline *baseline) {
  const double started = clock_seconds();
  Result result = test(round, baseline, &round->sequence.seed);
  result_free(&result);
  return MIN(round->plan->limits.seconds,
             IMPATIENT_SECONDS + IMPATIENT_SLOWDOWN * (clock_seconds() - started));
}

static Baseline take_baseline(Round *round, const TargetPlan *plan) {
  Baseline baseline = {plan, {round->task->workspace, round->plan->limits, &round->expectation}};
  const uint32_t seed_result = test_seed(round, &baseline);
  const TestStatus type = seed_result & ((1U << RULES_SHIFT) - 1);
  /* A target that gets the seed's results wrong, or breaks a rule on it, may still be tested for
   * everything else. */
  baseline.setup.ignored_rules = seed_result >> RULES_SHIFT;
  baseline.setup.ignores_results = type == RESULT_WRONG_RESULT;
  baseline.is_usable = type < RESULT_UNSUPPORTED || type == RESULT_WRONG_RESULT;
  if (baseline.is_usable && plan->is_impatient) {
    baseline.setup.limits.seconds = impatient_seconds(round, &baseline);
  }
  return baseline;
}

/* A variant. */

static bool count_if_known(Task *task, LedgerEntry entry) {
  const bool known = ledger_find(task->ledger, &entry) != NULL;
  if (known) task_report(task, entry);
  return known;
}

/* Null `reason` keeps the result's own signature. */
static void report_unconfirmed(Round *round, const Baseline *baseline, const Result *result,
                               const char *reason) {
  LedgerEntry entry = case_of(round, baseline, CATEGORY_UNCONFIRMED, result);
  if (reason) entry.signature = reason;
  task_report(round->task, entry);
}

static void confirm_and_record(Round *round, const Baseline *baseline, const Result *result) {
  Task *task = round->task;
  const Target *target = baseline->plan->target;
  Reproduction reproduction = {baseline->setup, target, baseline->plan->recipe, result->type,
                               result->signature};
  reproduction.setup.limits = round->plan->limits;
  FailingVariant failing;
  failing_variant_init(&failing, task, &round->sequence, &reproduction, &round->growth.steps);
  if (result->type == RESULT_WRONG_RESULT) {
    task_start_activity(task, ACTIVITY_CLASSIFYING, NULL);
    classify_wrong_result(&failing);
  }
  task_start_activity(task, ACTIVITY_CONFIRMING, target);
  const Confirmation confirmation = confirm(&failing);
  task_start_activity(task, ACTIVITY_CONFIRMING, target);
  switch (confirmation) {
    case CONFIRMED:
      if (!count_if_known(task, entry_of(&failing))) report_finding(&failing, false);
      break;
    case VARIANT_IS_UNSOUND: report_unsound(&failing); break;
    case SEED_IS_DEMANDING:
      report_unconfirmed(round, baseline, result,
                         "runs whose seed takes over half of --timeout or --memory-limit");
      break;
    case NOT_REPEATED: report_unconfirmed(round, baseline, result, NULL); break;
  }
  failing_variant_free(&failing);
}

static void triage_failure(Round *round, const Baseline *baseline, const Result *result) {
  if (round->expectation.status >= SEED_ORDER_DEPENDENT && result->type != RESULT_CRASH) return;
  if (baseline->setup.limits.seconds < round->plan->limits.seconds && result->type == RESULT_HANG &&
      starts_with(result->signature.text, OUT_OF_TIME_SIGNATURE)) {
    report_unconfirmed(round, baseline, result, "slow runs that there was no time to wait for");
    return;
  }
  if (count_if_known(round->task, case_of(round, baseline, CATEGORY_FINDING, result))) return;
  if (result->type == RESULT_WRONG_RESULT && !round->plan->shrinks_wrong_results) {
    report_unconfirmed(round, baseline, result, "wrong results that there was no time to shrink");
  } else {
    confirm_and_record(round, baseline, result);
  }
}

static void test_variant(Round *round, Baseline *baseline) {
  Result result = test(round, baseline, &round->growth.words);
  baseline->is_usable = result.type < RESULT_UNSUPPORTED;
  tally_of(round, baseline)->variants++;
  if (is_failure(result.type)) {
    triage_failure(round, baseline, &result);
  } else if (result.type == RESULT_UNSUPPORTED || result.type == RESULT_NOT_COMPARED) {
    task_report(round->task, case_of(round, baseline, CATEGORY_UNSUPPORTED, &result));
  } else if (result.type == RESULT_FLOAT_ONLY && !baseline->has_reported_rounding) {
    task_report(round->task, case_of(round, baseline, CATEGORY_FLOAT_ONLY, &result));
    baseline->has_reported_rounding = true;
  }
  result_free(&result);
}

/* The round. */

/* A bit for each. */
static uint32_t usable_targets(const Round *round, const Baseline baselines[MAX_TARGETS]) {
  uint32_t usable = 0;
  for (uint32_t i = 0; i < MAX_TARGETS; i++) usable |= (uint32_t)baselines[i].is_usable << i;
  return round->task->output->failed ? 0 : usable;
}

/* Adds a stage of steps. False if that gives no new, valid variant. */
static bool grow(Round *round, Generator *generator, Arena *arena, StopReason *stop) {
  TaskOutput *output = round->task->output;
  Growth *growth = &round->growth;
  const uint32_t before = growth->steps.count;
  if (*stop != STOP_DONE || before >= generator->options->steps) return false;
  task_start_activity(round->task, ACTIVITY_GROWING, NULL);
  output->steps = MIN(before + round->task->config->stage, generator->options->steps);
  *stop = generate_more(generator, growth, output->steps - before, arena, &output->kinds);
  const bool has_grown = growth_finish(growth) && growth->steps.count > before;
  output->variants += has_grown;
  return has_grown;
}

static void grow_and_test(Round *round) {
  Baseline baselines[MAX_TARGETS] = {0};
  for (uint32_t i = 0; i < round->task->config->targets.count; i++) {
    baselines[i] = take_baseline(round, &round->plan->targets[i]);
  }
  const Growth *growth = &round->growth;
  const GenerateOptions options =
      steer_generation(round->plan, usable_targets(round, baselines), &growth->seed->module);
  Generator generator = generator_start(&options);
  Arena arena = {0};
  StopReason stop = STOP_DONE;
  while (usable_targets(round, baselines) && grow(round, &generator, &arena, &stop)) {
    for (uint32_t i = 0; i < MAX_TARGETS; i++) {
      if (baselines[i].is_usable) test_variant(round, &baselines[i]);
    }
  }
  if (growth->rejected) {
    report_fault(round->task,
                 (InternalFault){"invalid-step", growth->rejection.message, &round->sequence,
                                 round->sequence.seed_source, &growth->steps, REPLAY_COMMAND});
  }
  arena_free(&arena);
}

static void note_seed_status(Task *task, const Expectation *expectation) {
  if (expectation->status == SEED_DEFINED) return;
  Text note = {0};
  text_format(&note, "%s: %s",
              expectation->status == SEED_UNKNOWN ? "results not compared" : "crashes only",
              expectation->reason.message);
  task->output->seed_note = task_keep(task, note.items, SIZE_MAX);
  ARRAY_FREE(note);
}

void run_round(Task *task, const RoundPlan *plan) {
  Round round = {task, plan, plan->sequence};
  Variant seed = {0};
  Text warnings = {0};
  Error error;
  if (!sequence_start(&round.sequence, &seed, &warnings, &error)) {
    /* The seed was checked when it was read, so it is the scratch buffer that it cannot have. */
    variant_free(&seed);
    round.sequence.has_scratch_buffer = false;
    sequence_start(&round.sequence, &seed, &warnings, &error);
  }
  expectation_init(&round.expectation, &seed);
  note_seed_status(task, &round.expectation);
  growth_init(&round.growth, &seed, task->config->validation);
  grow_and_test(&round);
  growth_free(&round.growth);
  expectation_free(&round.expectation);
  variant_free(&seed);
  ARRAY_FREE(warnings);
}
