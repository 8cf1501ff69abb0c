#include "fuzz/campaign/triage.h"

#include <string.h>

#include "base/clock.h"
#include "fuzz/minimize/reduce/reduce.h"
#include "fuzz/minimize/shrink.h"

enum { FLAKY_TRIES = 3, HANG_SLOWDOWN = 10 };

static const double shortest_hang_seconds = 0.2;

static Expectation *expectation_of(const Sighting *sighting) {
  return sighting->pursuit.exam.expectation;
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

void sighting_init(Sighting *sighting, Task *task, const Sequence *sequence, const Pursuit *pursuit,
                   const Steps *steps) {
  *sighting = (Sighting){task, sequence, sequence->seed_source, *pursuit};
  sighting->pursuit.recipe = (Text){0};
  text_format(&sighting->pursuit.recipe, "%s", text_string(&pursuit->recipe));
  text_format(&sighting->signature, "%s", pursuit->signature.text);
  growth_init(&sighting->growth, expectation_of(sighting)->seed, VALIDATE_NONE);
  regrow(&sighting->growth, steps, VALIDATE_NONE);
}

void sighting_free(Sighting *sighting) {
  growth_free(&sighting->growth);
  result_free(&sighting->result);
  arena_free(&sighting->arena);
  ARRAY_FREE(sighting->pursuit.recipe);
  ARRAY_FREE(sighting->reduced);
  ARRAY_FREE(sighting->signature);
  ARRAY_FREE(sighting->fault);
}

/* Confirming. */

static bool is_valid(Sighting *sighting) {
  Growth *growth = &sighting->growth;
  if (!growth->rejected) regrow(growth, &growth->steps, VALIDATE_STEP);
  if (growth->rejected) {
    sighting->fault_type = "invalid-step";
    text_format(&sighting->fault, "%s", growth->rejection.message);
  }
  return !growth->rejected;
}

static bool equals_seed(Sighting *sighting) {
  const Growth *growth = &sighting->growth;
  if (expectation_of(sighting)->standing != SEED_DEFINED) return true;
  Text explanation = {0};
  const Agreement agreement =
      check_variant(expectation_of(sighting), &growth->variant, &explanation);
  if (agreement == DISAGREES) {
    sighting->fault_type = "changed-result";
    text_format(&sighting->fault, "%s", text_string(&explanation));
  }
  ARRAY_FREE(explanation);
  sighting->lacks_verdict = agreement == AGREEMENT_UNKNOWN;
  return agreement != DISAGREES &&
         (!sighting->lacks_verdict || sighting->pursuit.type != RESULT_WRONG_RESULT);
}

/* Keeps the result if it is the failure. */
static bool fails_again(Sighting *sighting, const Pursuit *pursuit, const Words *module) {
  Result result = {0};
  Error error;
  bool failed = false;
  for (int tries = pursuit->type == RESULT_HANG ? 1 : FLAKY_TRIES; tries && !failed; tries--) {
    if (!pursue(pursuit, module, &result, &error) && !task_fail(sighting->task, &error)) break;
    failed = is_pursued(pursuit, &result);
  }
  result_free(failed ? &sighting->result : &result);
  if (failed) sighting->result = result;
  return failed;
}

/* The tool or its surroundings may have changed since the seed was first tried. And a variant is
 * larger than its seed, so going over a limit is no bug if the seed comes close to it. */
static bool seed_passes(Sighting *sighting) {
  Pursuit pursuit = sighting->pursuit;
  Limits *limits = &pursuit.exam.limits;
  if (pursuit.type == RESULT_HANG && starts_with(pursuit.signature.text, OUT_OF_TIME_SIGNATURE)) {
    limits->seconds /= 2;
  } else if (pursuit.type == RESULT_HANG) {
    limits->megabytes -= limits->megabytes / 2;
  }
  Result result = {0};
  Error error;
  const bool passes = (pursue(&pursuit, &sighting->sequence->seed, &result, &error) ||
                       task_fail(sighting->task, &error)) &&
                      !is_failure(result.type);
  sighting->has_demanding_seed = pursuit.type == RESULT_HANG && result.type == RESULT_HANG;
  result_free(&result);
  return passes;
}

bool confirm(Sighting *sighting) {
  return !sighting->fault_type && is_valid(sighting) && equals_seed(sighting) &&
         seed_passes(sighting) &&
         fails_again(sighting, &sighting->pursuit, &sighting->growth.words);
}

/* Shrinking and reducing. */

static Tester *start_tester(Pursuit *pursuit, double deadline) {
  Error error;
  return tester_create(
      (TestOptions){.judge = judge_pursuit, .context = pursuit, .deadline = deadline}, &error);
}

/* Returns whether the search came to its own end. */
static bool end_tester(Sighting *sighting, Tester *tester) {
  const TestRecord *record = tester_record(tester);
  const bool complete = !record->out_of_time && !record->failed;
  if (record->failed) task_fail(sighting->task, &record->error);
  tester_free(tester);
  return complete;
}

static bool shrink_steps(Sighting *sighting, Pursuit *pursuit, double deadline) {
  Shrinker shrinker = {start_tester(pursuit, deadline), &sighting->arena, NULL, NULL,
                       &sighting->growth};
  sighting->growth.validation = VALIDATE_FINAL;
  shrink(&shrinker);
  return end_tester(sighting, shrinker.tester);
}

static void name_kinds(const bool used[KIND_COUNT], Text *text) {
  const char *separator = "";
  for (const char *last = "";; separator = ", ") {
    const char *next = NULL;
    for (size_t i = 0; i < KIND_COUNT; i++) {
      const char *name = kinds[i].name;
      if (used[i] && strcmp(name, last) > 0 && (!next || strcmp(name, next) < 0)) next = name;
    }
    if (!next) return;
    text_format(text, "%s%s", separator, last = next);
  }
}

void list_kinds(const Steps *steps, Text *text) {
  bool used[KIND_COUNT] = {0};
  FOR_EACH (StepMessage *const, step, *steps) used[kind_of(*step) - kinds] = true;
  name_kinds(used, text);
}

/* One bug may be reached through a new variable in one variant and through a dead block in another.
 * So steps do not count if others would not apply without them. */
static void list_essential_kinds(const Growth *growth, Text *text) {
  const Steps *steps = &growth->steps;
  bool used[KIND_COUNT] = {0};
  Growth without;
  growth_init(&without, growth->seed, VALIDATE_NONE);
  for (uint32_t i = 0; i < steps->count; i++) {
    growth_restart(&without);
    growth_replay(&without, steps->items, i);
    growth_replay(&without, steps->items + i + 1, steps->count - i - 1);
    used[kind_of(steps->items[i]) - kinds] |= !without.skipped.count;
  }
  growth_free(&without);
  name_kinds(used, text);
}

static void hold_on_to_symptom(Sighting *sighting) {
  Pursuit *pursuit = &sighting->pursuit;
  if (pursuit->type != RESULT_WRONG_RESULT) return;
  Result result = {0};
  Error error;
  if (pursue(pursuit, &sighting->growth.words, &result, &error)) pursuit->symptom = result.symptom;
  result_free(&result);
}

void sort_wrong_result(Sighting *sighting) {
  const double deadline = clock_seconds() + sighting->task->plan->minimize_seconds;
  if (!equals_seed(sighting)) return;
  hold_on_to_symptom(sighting);
  sighting->signature.count = 0;
  if (shrink_steps(sighting, &sighting->pursuit, deadline)) {
    text_format(&sighting->signature, KINDS_PREFIX);
    list_essential_kinds(&sighting->growth, &sighting->signature);
  } else {
    text_format(&sighting->signature, "wrong result, not shrunk in time");
  }
}

/* Waiting out the full limit for each candidate would use up the time. What is found under this
 * shorter one must be confirmed under the full one. */
static Limits hasty_limits(Sighting *sighting) {
  Pursuit hasty = sighting->pursuit;
  if (hasty.type != RESULT_HANG) return hasty.exam.limits;
  const double started = clock_seconds();
  seed_passes(sighting);
  const double seconds = shortest_hang_seconds + HANG_SLOWDOWN * (clock_seconds() - started);
  hasty.exam.limits.seconds = MIN(hasty.exam.limits.seconds, seconds);
  Error error;
  return judge_pursuit(&hasty, &sighting->growth.words, &error) == ANSWER_YES
             ? hasty.exam.limits
             : sighting->pursuit.exam.limits;
}

/* Leaves the failure as it was, unless the smaller one is confirmed or is a fault of ours. */
static bool shrink_all(Sighting *sighting, Limits limits, double deadline) {
  Sighting trial;
  Error error;
  sighting_init(&trial, sighting->task, sighting->sequence, &sighting->pursuit,
                &sighting->growth.steps);
  trial.pursuit.exam.limits = limits;
  shrink_steps(&trial, &trial.pursuit, deadline);
  /* The recipe comes second, so that the variant fails under the original one too. */
  if (!trial.growth.rejected && !shrink_recipe(&trial.pursuit, &trial.growth.words,
                                               &trial.sequence->seed, deadline, &error)) {
    task_fail(sighting->task, &error);
  }
  trial.pursuit.exam.limits = sighting->pursuit.exam.limits;
  const bool adopted = confirm(&trial) || trial.fault_type;
  if (adopted) {
    /* Some of the steps may live in the arena that is about to go. */
    FOR_EACH (StepMessage *, step, trial.growth.steps) {
      *step = message_copy(&(*step)->base, &trial.arena);
    }
    trial.seed_name = sighting->seed_name;
    trial.signature.count = 0;
    text_format(&trial.signature, "%s", sighting->signature.items);
  }
  sighting_free(adopted ? sighting : &trial);
  if (adopted) *sighting = trial;
  return adopted;
}

static void reduce_module(Sighting *sighting, Limits limits, double deadline) {
  const Growth *growth = &sighting->growth;
  Pursuit alone = sighting->pursuit;
  alone.alone = true;
  alone.exam.limits = limits;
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
       definedness_init(&definedness, &module, &expectation_of(sighting)->inputs, &error));
  if (reducible) reduce(&reducer, &module);
  end_tester(sighting, reducer.tester);
  alone.exam.limits = sighting->pursuit.exam.limits;
  if (reducible && fails_again(sighting, &alone, &reducer.best)) {
    ARRAY_COPY(sighting->reduced, reducer.best);
    sighting->reduced_instructions = reducer.instructions;
  }
  definedness_free(&definedness);
  module_free(&module);
  ARRAY_FREE(reducer.best);
}

void minimize(Sighting *sighting) {
  const double half = sighting->task->plan->minimize_seconds / 2;
  const Limits full = sighting->pursuit.exam.limits;
  Limits limits = hasty_limits(sighting);
  hold_on_to_symptom(sighting);
  const double deadline = clock_seconds() + 2 * half;
  /* Shrinking comes first and may take most of the time, since it makes reducing much quicker. */
  if (!shrink_all(sighting, limits, deadline - half / 2) && limits.seconds < full.seconds) {
    shrink_all(sighting, limits = full, deadline);
  }
  if (!sighting->fault_type) reduce_module(sighting, limits, deadline);
}
