#include "fuzz/campaign/triage.h"

#include <string.h>

#include "base/clock.h"
#include "fuzz/minimize/reduce/reduce.h"
#include "fuzz/minimize/shrink.h"

enum { FLAKY_TRIES = 3, HANG_SLOWDOWN = 10 };

static const double shortest_hang_seconds = 0.2;

static Expectation *expectation_of(const FailingVariant *failing) {
  return failing->reproduction.setup.expectation;
}

static void regrow(Growth *growth, const Steps *steps, Validation validation) {
  Steps copy = {0};
  ARRAY_COPY(copy, *steps);
  growth->validation = validation;
  growth_restart(growth);
  growth_replay(growth, copy.items, copy.count);
  growth_finish(growth);
  ARRAY_FREE(copy);
}

void failing_variant_init(FailingVariant *failing, Task *task, const Sequence *sequence,
                          const Reproduction *reproduction, const Steps *steps) {
  *failing = (FailingVariant){task, sequence, sequence->seed_source, *reproduction};
  failing->reproduction.recipe = (Text){0};
  text_format(&failing->reproduction.recipe, "%s", text_string(&reproduction->recipe));
  text_format(&failing->signature, "%s", reproduction->signature.text);
  growth_init(&failing->growth, expectation_of(failing)->seed, VALIDATE_NONE);
  regrow(&failing->growth, steps, VALIDATE_NONE);
}

void failing_variant_free(FailingVariant *failing) {
  growth_free(&failing->growth);
  result_free(&failing->result);
  arena_free(&failing->arena);
  ARRAY_FREE(failing->reproduction.recipe);
  ARRAY_FREE(failing->reduced);
  ARRAY_FREE(failing->signature);
  ARRAY_FREE(failing->fault);
}

/* Confirming. */

static bool is_valid(FailingVariant *failing) {
  Growth *growth = &failing->growth;
  if (!growth->rejected) regrow(growth, &growth->steps, VALIDATE_STEP);
  if (growth->rejected) {
    failing->fault_type = "invalid-step";
    text_format(&failing->fault, "%s", growth->rejection.message);
  }
  return !growth->rejected;
}

static bool equals_seed(FailingVariant *failing) {
  const Growth *growth = &failing->growth;
  if (expectation_of(failing)->status != SEED_DEFINED) return true;
  Text explanation = {0};
  const Agreement agreement =
      check_variant(expectation_of(failing), &growth->variant, &explanation);
  if (agreement == DISAGREES) {
    failing->fault_type = "changed-result";
    text_format(&failing->fault, "%s", text_string(&explanation));
  }
  ARRAY_FREE(explanation);
  failing->lacks_verdict = agreement == AGREEMENT_UNKNOWN;
  return agreement != DISAGREES &&
         (!failing->lacks_verdict || failing->reproduction.type != RESULT_WRONG_RESULT);
}

/* Keeps the result if it is the failure. */
static bool fails_again(FailingVariant *failing, const Reproduction *reproduction,
                        const Words *module) {
  Result result = {0};
  Error error;
  bool failed = false;
  for (int tries = reproduction->type == RESULT_HANG ? 1 : FLAKY_TRIES; tries && !failed; tries--) {
    if (!reproduce(reproduction, module, &result, &error) && !task_fail(failing->task, &error)) {
      break;
    }
    failed = is_same_failure(reproduction, &result);
  }
  result_free(failed ? &failing->result : &result);
  if (failed) failing->result = result;
  return failed;
}

/* The tool or its surroundings may have changed since the seed was first tried. And a variant is
 * larger than its seed, so going over a limit is no bug if the seed comes close to it. */
static Confirmation check_seed(FailingVariant *failing) {
  Reproduction reproduction = failing->reproduction;
  Limits *limits = &reproduction.setup.limits;
  if (reproduction.type == RESULT_HANG &&
      starts_with(reproduction.signature.text, OUT_OF_TIME_SIGNATURE)) {
    limits->seconds /= 2;
  } else if (reproduction.type == RESULT_HANG) {
    limits->megabytes -= limits->megabytes / 2;
  }
  Result result = {0};
  Error error;
  const bool passes = (reproduce(&reproduction, &failing->sequence->seed, &result, &error) ||
                       task_fail(failing->task, &error)) &&
                      !is_failure(result.type);
  const bool is_demanding = reproduction.type == RESULT_HANG && result.type == RESULT_HANG;
  result_free(&result);
  return passes ? CONFIRMED : is_demanding ? SEED_IS_DEMANDING : NOT_REPEATED;
}

Confirmation confirm(FailingVariant *failing) {
  if (failing->fault_type || !is_valid(failing) || !equals_seed(failing)) {
    return failing->fault_type ? VARIANT_IS_UNSOUND : NOT_REPEATED;
  }
  const Confirmation seed = check_seed(failing);
  if (seed != CONFIRMED) return seed;
  return fails_again(failing, &failing->reproduction, &failing->growth.words) ? CONFIRMED
                                                                              : NOT_REPEATED;
}

/* Shrinking and reducing. */

static Tester *start_tester(Reproduction *reproduction, double deadline) {
  Error error;
  return tester_create(
      (TestOptions){.predicate = reproduces, .context = reproduction, .deadline = deadline},
      &error);
}

/* Returns whether the search came to its own end. */
static bool end_tester(FailingVariant *failing, Tester *tester) {
  const TestRecord *record = tester_record(tester);
  const bool complete = !record->out_of_time && !record->failed;
  if (record->failed) task_fail(failing->task, &record->error);
  tester_free(tester);
  return complete;
}

static bool shrink_steps(FailingVariant *failing, Reproduction *reproduction, double deadline) {
  Shrinker shrinker = {start_tester(reproduction, deadline), &failing->arena, NULL, NULL,
                       &failing->growth};
  failing->growth.validation = VALIDATE_FINAL;
  shrink(&shrinker);
  return end_tester(failing, shrinker.tester);
}

/* One bug may be reached through a new variable in one variant and through a dead block in another.
 * So steps do not count if others would not apply without them. */
static KindSet essential_kinds_of(const Growth *growth) {
  const Steps *steps = &growth->steps;
  KindSet used = {0};
  Growth without;
  growth_init(&without, growth->seed, VALIDATE_NONE);
  for (uint32_t i = 0; i < steps->count; i++) {
    growth_restart(&without);
    growth_replay(&without, steps->items, i);
    growth_replay(&without, steps->items + i + 1, steps->count - i - 1);
    used.has[kind_of(steps->items[i]) - kinds] |= !without.skipped.count;
  }
  growth_free(&without);
  return used;
}

static void pin_symptom(FailingVariant *failing) {
  Reproduction *reproduction = &failing->reproduction;
  if (reproduction->type != RESULT_WRONG_RESULT) return;
  Result result = {0};
  Error error;
  if (reproduce(reproduction, &failing->growth.words, &result, &error)) {
    reproduction->symptom = result.symptom;
  }
  result_free(&result);
}

void classify_wrong_result(FailingVariant *failing) {
  const double deadline = clock_seconds() + failing->task->config->minimize_seconds;
  if (!equals_seed(failing)) return;
  pin_symptom(failing);
  failing->signature.count = 0;
  if (shrink_steps(failing, &failing->reproduction, deadline)) {
    text_format(&failing->signature, KINDS_PREFIX);
    failing->essential_kinds = essential_kinds_of(&failing->growth);
    describe_kinds(&failing->essential_kinds, &failing->signature);
  } else {
    text_format(&failing->signature, "wrong result, not shrunk in time");
  }
}

/* Waiting out the full limit for each candidate would use up the time. What is found under this
 * shorter one must be confirmed under the full one. */
static Limits quick_limits(FailingVariant *failing) {
  Reproduction quick = failing->reproduction;
  if (quick.type != RESULT_HANG) return quick.setup.limits;
  const double started = clock_seconds();
  check_seed(failing);
  const double seconds = shortest_hang_seconds + HANG_SLOWDOWN * (clock_seconds() - started);
  quick.setup.limits.seconds = MIN(quick.setup.limits.seconds, seconds);
  Error error;
  return reproduces(&quick, &failing->growth.words, &error) == ANSWER_YES
             ? quick.setup.limits
             : failing->reproduction.setup.limits;
}

/* Leaves the failure as it was, unless the smaller one is confirmed or is a fault of ours. */
static bool shrink_all(FailingVariant *failing, Limits limits, double deadline) {
  FailingVariant smaller;
  Error error;
  failing_variant_init(&smaller, failing->task, failing->sequence, &failing->reproduction,
                       &failing->growth.steps);
  smaller.reproduction.setup.limits = limits;
  shrink_steps(&smaller, &smaller.reproduction, deadline);
  /* The recipe comes second, so that the variant fails under the original one too. */
  if (!smaller.growth.rejected && !shrink_recipe(&smaller.reproduction, &smaller.growth.words,
                                                 &smaller.sequence->seed, deadline, &error)) {
    task_fail(failing->task, &error);
  }
  smaller.reproduction.setup.limits = failing->reproduction.setup.limits;
  const bool adopted = confirm(&smaller) == CONFIRMED || smaller.fault_type;
  if (adopted) {
    /* Some of the steps may live in the arena that is about to go. */
    FOR_EACH (StepMessage *, step, smaller.growth.steps) {
      *step = message_copy(&(*step)->base, &smaller.arena);
    }
    smaller.seed_name = failing->seed_name;
    smaller.essential_kinds = failing->essential_kinds;
    smaller.signature.count = 0;
    text_format(&smaller.signature, "%s", failing->signature.items);
  }
  failing_variant_free(adopted ? failing : &smaller);
  if (adopted) *failing = smaller;
  return adopted;
}

static void reduce_module(FailingVariant *failing, Limits limits, double deadline) {
  const Growth *growth = &failing->growth;
  Reproduction alone = failing->reproduction;
  alone.is_standalone = true;
  alone.setup.limits = limits;
  Reducer reducer = {start_tester(&alone, deadline), NULL, NULL,
                     .instructions = instruction_count(&growth->variant.module)};
  ARRAY_COPY(reducer.best, growth->words);
  Module module;
  Error error;
  Definedness definedness = {0};
  if (alone.type == RESULT_WRONG_RESULT) reducer.definedness = &definedness;
  const bool reducible =
      module_read(&module, &growth->words, growth->variant.module.environment, &error) &&
      is_interesting(reducer.tester, &reducer.best) &&
      (!reducer.definedness ||
       definedness_init(&definedness, &module, &expectation_of(failing)->inputs, &error));
  if (reducible) reduce(&reducer, &module);
  end_tester(failing, reducer.tester);
  alone.setup.limits = failing->reproduction.setup.limits;
  if (reducible && fails_again(failing, &alone, &reducer.best)) {
    ARRAY_COPY(failing->reduced, reducer.best);
    failing->reduced_instructions = reducer.instructions;
  }
  definedness_free(&definedness);
  module_free(&module);
  ARRAY_FREE(reducer.best);
}

void minimize(FailingVariant *failing) {
  const double half = failing->task->config->minimize_seconds / 2;
  const Limits full = failing->reproduction.setup.limits;
  Limits limits = quick_limits(failing);
  pin_symptom(failing);
  const double deadline = clock_seconds() + 2 * half;
  /* Shrinking comes first and may take most of the time, since it makes reducing much quicker. */
  if (!shrink_all(failing, limits, deadline - half / 2) && limits.seconds < full.seconds) {
    shrink_all(failing, limits = full, deadline);
  }
  if (!failing->fault_type) reduce_module(failing, limits, deadline);
}
