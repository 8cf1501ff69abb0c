#include "fuzz/campaign/minimize_failure.h"

#include "base/clock.h"
#include "fuzz/campaign/confirm.h"
#include "fuzz/campaign/control.h"
#include "fuzz/minimize/reduce/reduce.h"
#include "fuzz/minimize/shrink.h"

/* Beside a seed of so many instructions, what steps add hardly slows the reducer down. */
enum { LARGE_SEED = 5000 };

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

/* Waiting out the full limit for each candidate would use up the time. What is found under this
 * shorter one must be confirmed under the full one. */
static Limits quick_limits(FailingVariant *failing) {
  Reproduction quick = failing->reproduction;
  if (quick.type != RESULT_HANG) return quick.setup.limits;
  Words control = {0};
  Error error;
  control_for(failing, &control);
  quick.setup.limits = limits_beside(failing->task, &quick, &control);
  ARRAY_FREE(control);
  return reproduces(&quick, &failing->growth.words, &error) == ANSWER_YES
             ? quick.setup.limits
             : failing->reproduction.setup.limits;
}

/* Returns whether it came to its own end. */
static bool shrink_steps_and_recipe(FailingVariant *failing, double deadline) {
  Growth *growth = &failing->growth;
  Shrinker shrinker = {start_tester(&failing->reproduction, deadline), &failing->arena, NULL, NULL,
                       growth};
  growth->validation = VALIDATE_FINAL;
  shrink(&shrinker);
  if (!end_tester(failing, shrinker.tester) || growth->rejected) return false;
  /* The recipe comes second, so that the variant fails under the original one too. */
  const Words *seed = is_bare_seed(failing) ? NULL : &failing->sequence->seed;
  Error error;
  return (shrink_recipe(&failing->reproduction, &growth->words, seed, deadline, &error) ||
          task_fail(failing->task, &error)) &&
         clock_seconds() < deadline;
}

/* A module that is already reduced must go on failing, if need be under the longer recipe. */
static void adopt(FailingVariant *failing, FailingVariant *smaller) {
  FOR_EACH (StepMessage *, step, smaller->growth.steps) {
    *step = message_copy(&(*step)->base, &failing->arena);
  }
  failing->fault_type = smaller->fault_type;
  failing->lacks_verdict = smaller->lacks_verdict;
  text_format(&failing->fault, "%s", text_string(&smaller->fault));
  const Growth growth = failing->growth;
  failing->growth = smaller->growth;
  smaller->growth = growth;
  const Reproduction alone = standalone_of(smaller);
  if (failing->reduced.count && !fails_again(smaller, &alone, &failing->reduced)) return;
  ARRAY_COPY(failing->reproduction.recipe, smaller->reproduction.recipe);
  text_append(&failing->reproduction.recipe, "", 0);
  result_free(&failing->result);
  failing->result = smaller->result;
  smaller->result = (Result){0};
}

typedef enum { SHRUNK, OUT_OF_TIME, NOT_CONFIRMED } Shrinking;

/* Leaves the failure as it was, unless the smaller one is confirmed or is a fault of ours.
 * Confirming a hang is slow, so that time is added to `started`, from which the budget counts. */
static Shrinking shrink_under(FailingVariant *failing, Limits limits, double *started,
                              double seconds) {
  FailingVariant smaller;
  failing_variant_init(&smaller, failing->task, failing->sequence, &failing->reproduction,
                       &failing->growth.steps);
  smaller.reproduction.setup.limits = limits;
  const bool complete = shrink_steps_and_recipe(&smaller, *started + seconds);
  const double shrunk = clock_seconds();
  smaller.reproduction.setup.limits = failing->reproduction.setup.limits;
  const bool adopted = confirm(&smaller) == CONFIRMED || smaller.fault_type;
  if (adopted) adopt(failing, &smaller);
  if (failing->reproduction.type == RESULT_HANG) *started += clock_seconds() - shrunk;
  failing_variant_free(&smaller);
  return !adopted ? NOT_CONFIRMED : complete ? SHRUNK : OUT_OF_TIME;
}

/* Gives up the quick limits if they mislead. */
static bool shrink_failure(FailingVariant *failing, Limits *limits, double *started,
                           double seconds) {
  const Limits full = failing->reproduction.setup.limits;
  Shrinking shrinking = shrink_under(failing, *limits, started, seconds);
  if (shrinking == NOT_CONFIRMED && limits->seconds < full.seconds) {
    shrinking = shrink_under(failing, *limits = full, started, seconds);
  }
  return shrinking == SHRUNK;
}

/* Returns whether it came to its own end, with a result that is confirmed. */
static bool reduce_module(FailingVariant *failing, Limits limits, double deadline) {
  Reproduction alone = standalone_of(failing);
  alone.setup.limits = limits;
  Reducer reducer = {start_tester(&alone, deadline)};
  ARRAY_COPY(reducer.best, *(failing->reduced.count ? &failing->reduced : &failing->growth.words));
  Module module;
  Error error;
  Definedness definedness = {0};
  if (alone.type == RESULT_WRONG_RESULT) reducer.definedness = &definedness;
  const bool reducible =
      module_read(&module, &reducer.best, failing->sequence->environment, &error) &&
      is_interesting(reducer.tester, &reducer.best) &&
      (!reducer.definedness ||
       definedness_init(&definedness, &module, &expectation_of(failing)->inputs, &error));
  if (reducible) {
    reducer.instructions = instruction_count(&module);
    reduce(&reducer, &module);
  }
  const bool complete = end_tester(failing, reducer.tester);
  alone.setup.limits = failing->reproduction.setup.limits;
  const bool confirmed = reducible && fails_again(failing, &alone, &reducer.best);
  if (confirmed) {
    ARRAY_COPY(failing->reduced, reducer.best);
    failing->reduced_instructions = reducer.instructions;
  }
  definedness_free(&definedness);
  module_free(&module);
  ARRAY_FREE(reducer.best);
  /* Under the full limits, a hang that was reduced to mere slowness cannot be helped. */
  return complete && (confirmed || !reducible || alone.type == RESULT_HANG);
}

void minimize_failure(FailingVariant *failing, double seconds) {
  Limits limits = quick_limits(failing);
  pin_symptom(failing);
  double started = clock_seconds();
  /* Shrinking makes reducing much quicker, where the steps are a good part of the module. */
  const bool shrinks_first =
      !failing->reduced.count && instruction_count(&failing->growth.seed->module) < LARGE_SEED;
  bool is_shrunk = shrinks_first && shrink_failure(failing, &limits, &started, seconds * 2 / 3);
  if (failing->fault_type) return;
  const bool is_reduced = reduce_module(failing, limits, started + seconds);
  if (!is_shrunk && clock_seconds() < started + seconds) {
    is_shrunk = shrink_failure(failing, &limits, &started, seconds);
  }
  failing->is_reduced_in_full = is_reduced && failing->reduced.count;
  failing->minimized = is_shrunk && is_reduced;
}
