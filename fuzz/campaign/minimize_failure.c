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
  set_recipe(&failing->reproduction, text_string(&smaller->reproduction.recipe));
  if (is_reduced(failing)) return;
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

typedef enum { REDUCED, REDUCED_IN_PART, IRREDUCIBLE } Reducing;

static Reducing reduce_once(FailingVariant *failing, Reproducer *reproducer, double deadline) {
  Reducer reducer = {start_tester(&reproducer->failure, deadline), .best = reproducer->module};
  Module module;
  Error error;
  Definedness definedness = {0};
  if (reproducer->failure.type == RESULT_WRONG_RESULT) reducer.definedness = &definedness;
  const bool reducible =
      module_read(&module, &reducer.best, failing->sequence->environment, &error) &&
      is_interesting(reducer.tester, &reducer.best) &&
      (!reducer.definedness ||
       definedness_init(&definedness, &module, &expectation_of(failing)->inputs, &error));
  if (reducible) {
    reducer.instructions = instruction_count(&module);
    reduce(&reducer, &module);
  }
  reproducer->module = reducer.best;
  definedness_free(&definedness);
  module_free(&module);
  return !end_tester(failing, reducer.tester) ? REDUCED_IN_PART : reducible ? REDUCED : IRREDUCIBLE;
}

/* Takes it as the reduced case, if it fails under the full limits. */
static bool adopt_reduced(FailingVariant *failing, const Reproducer *reproducer) {
  Reproducer full = reproducer_of(&reproducer->failure, &reproducer->module);
  full.pass = reproducer->pass;
  full.failure.setup.limits = failing->reproduction.setup.limits;
  const bool confirmed = fails_again(failing, &full.failure, &full.module);
  reproducer_free(confirmed ? &failing->reduced : &full);
  if (confirmed) failing->reduced = full;
  return confirmed;
}

/* Shrinks the module and the recipe in turn. Returns whether it came to its own end, with a result
 * that is confirmed. */
static bool reduce_module(FailingVariant *failing, Limits limits, double deadline) {
  Reproducer trial = reproducer_of(failure_of_smallest(failing), smallest_module(failing));
  trial.failure.setup.limits = limits;
  Reducing reducing = reduce_once(failing, &trial, deadline);
  const bool is_reducible = reducing != IRREDUCIBLE;
  for (Answer answer = ANSWER_YES; is_reducible && answer == ANSWER_YES;) {
    Error error;
    answer = blame_pass(&trial, reducing == REDUCED, deadline, &error);
    if (answer == ANSWER_FAILED) task_fail(failing->task, &error);
    if (answer != ANSWER_YES || reducing != REDUCED) break;
    reducing = reduce_once(failing, &trial, deadline);
  }
  const bool confirmed = is_reducible && adopt_reduced(failing, &trial);
  reproducer_free(&trial);
  /* Under the full limits, a hang that was reduced to mere slowness cannot be helped. */
  return reducing != REDUCED_IN_PART &&
         (confirmed || !is_reducible || failing->reproduction.type == RESULT_HANG);
}

static DefaultRecipe try_default_recipe(FailingVariant *failing, const Reproducer *reduced) {
  const char *recipe = default_recipe(failing->reproduction.target);
  if (!recipe || !*reduced->pass.text) return DEFAULT_RECIPE_UNTRIED;
  Error error;
  Answer answer = pass_fails_under(reduced, recipe, &error);
  if (answer == ANSWER_YES) return DEFAULT_RECIPE_SHOWS;
  Reproducer variant = reproducer_of(&failing->reproduction, &failing->growth.words);
  variant.pass = reduced->pass;
  variant.failure.is_standalone = false;
  variant.failure.setup.limits = reduced->failure.setup.limits;
  if (answer == ANSWER_NO) answer = pass_fails_under(&variant, recipe, &error);
  if (answer == ANSWER_FAILED) task_fail(failing->task, &error);
  reproducer_free(&variant);
  return answer == ANSWER_YES ? DEFAULT_RECIPE_SHOWS_ON_VARIANT : DEFAULT_RECIPE_HIDES;
}

static void diagnose(FailingVariant *failing, Limits limits) {
  Reproducer quick = failing->reduced;
  quick.failure.setup.limits = limits;
  failing->default_recipe = try_default_recipe(failing, &quick);
  if (failing->is_reduced_in_full) failing->needs = find_needs(&quick);
}

void minimize_failure(FailingVariant *failing, double seconds) {
  Limits limits = quick_limits(failing);
  pin_symptom(failing);
  double started = clock_seconds();
  /* Shrinking makes reducing much quicker, where the steps are a good part of the module. */
  const bool shrinks_first =
      !is_reduced(failing) && instruction_count(&failing->growth.seed->module) < LARGE_SEED;
  bool is_shrunk = shrinks_first && shrink_failure(failing, &limits, &started, seconds * 2 / 3);
  if (failing->fault_type) return;
  const bool is_complete = reduce_module(failing, limits, started + seconds);
  if (!is_shrunk && clock_seconds() < started + seconds) {
    is_shrunk = shrink_failure(failing, &limits, &started, seconds);
  }
  failing->is_reduced_in_full = is_complete && is_reduced(failing);
  failing->minimized = is_shrunk && is_complete;
  if (is_reduced(failing) && !failing->fault_type) diagnose(failing, limits);
}
