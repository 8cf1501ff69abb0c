#include "fuzz/campaign/reproduction.h"

#include <string.h>

#include "base/clock.h"
#include "fuzz/targets/symptom.h"

/* An edit may well lengthen a loop, but one that makes it endless should be found out quickly. */
enum { BUDGET_FACTOR = 16, BUDGET_SLACK = 200 * 1000 };

static uint64_t budget_for_candidates(const Expectation *original) {
  uint64_t most = 0;
  for (uint32_t i = 0; i < original->run_count; i++) {
    most = MAX(most, original->runs[i].outcome.executed);
  }
  return MIN(most * BUDGET_FACTOR + BUDGET_SLACK, most + DEFAULT_BUDGET);
}

static bool is_out_of_budget(const Expectation *expectation) {
  for (uint32_t i = 0; i < expectation->run_count; i++) {
    if (expectation->runs[i].outcome.verdict == VERDICT_OUT_OF_BUDGET) return true;
  }
  return false;
}

static bool may_be_a_runner(const Target *target) {
  return !target->is_built_in && !gives_results(target);
}

bool may_run_for_ever(const Target *target, const Expectation *expectation, bool is_bare_seed) {
  return may_be_a_runner(target) &&
         (expectation->status == SEED_UNDEFINED || (is_bare_seed && is_out_of_budget(expectation)));
}

/* A user's command may run the shader, and is then right to hang on one that loops for ever. */
static bool may_hang_in_the_shader(const Reproduction *reproduction) {
  return reproduction->type == RESULT_HANG && !reproduction->target->is_built_in;
}

/* A driver is blamed for what happens in a run only if the shader is defined; test_module sees to
 * that. But a candidate that has come to loop for ever would take the whole time limit to say so.
 */
static bool is_worth_testing(const Reproduction *reproduction, const Expectation *own) {
  const Expectation *original = reproduction->setup.expectation;
  if (reproduction->type == RESULT_WRONG_RESULT ||
      (may_hang_in_the_shader(reproduction) && original->status == SEED_DEFINED)) {
    return own->status == SEED_DEFINED;
  }
  return !is_out_of_budget(own) || is_out_of_budget(original);
}

/* Many seeds make a tool break some rule, which must not get in the way of another failure. */
static TestSetup setup_of(const Reproduction *reproduction) {
  TestSetup setup = reproduction->setup;
  setup.ignored_rules = ALL_RULES & ~rule_with_signature(&reproduction->signature);
  /* It would otherwise be waited for twice. */
  setup.needs_fresh_process = reproduction->type == RESULT_HANG;
  return setup;
}

/* Leaves the result as passed if the candidate is unfit to be judged. */
static bool test_alone(const Reproduction *reproduction, const Words *candidate, Result *result,
                       Error *error) {
  const Expectation *original = reproduction->setup.expectation;
  Variant variant = {0};
  Expectation own = {&variant, SEED_UNKNOWN};
  TestSetup setup = setup_of(reproduction);
  setup.expectation = &own;
  setup.ignores_results = reproduction->type != RESULT_WRONG_RESULT;
  bool done = variant_init(&variant, candidate, original->seed->module.environment,
                           (StatedFacts){0}, NULL, error);
  if (done && (!setup.ignores_results || reproduction->target->runs_shaders ||
               may_hang_in_the_shader(reproduction))) {
    /* The candidate has lost its facts, but still needs their uniforms and spares their outputs. */
    expectation_init_on(&own, &variant, &original->inputs, budget_for_candidates(original));
    ARRAY_COPY(own.runner.ignored, original->runner.ignored);
    ignore_order(&own);
  }
  if (done && is_worth_testing(reproduction, &own)) {
    done = test_module(&setup, reproduction->target, text_string(&reproduction->recipe), candidate,
                       result, error);
  }
  expectation_free(&own);
  variant_free(&variant);
  return done;
}

static bool equals_seed(Expectation *expectation, const Words *candidate) {
  Module module = {0};
  Text explanation = {0};
  Error error;
  const bool equal =
      module_read(&module, candidate, expectation->seed->module.environment, &error) &&
      check_module(expectation, &module, &explanation) == AGREES;
  module_free(&module);
  ARRAY_FREE(explanation);
  return equal;
}

bool reproduce(const Reproduction *reproduction, const Words *candidate, Result *result,
               Error *error) {
  result_free(result);
  if (reproduction->is_standalone) return test_alone(reproduction, candidate, result, error);
  const TestSetup setup = setup_of(reproduction);
  if (!test_module(&setup, reproduction->target, text_string(&reproduction->recipe), candidate,
                   result, error)) {
    return false;
  }
  /* A fault of ours in a candidate would look just like the target's. */
  if (result->type == RESULT_WRONG_RESULT &&
      !equals_seed(reproduction->setup.expectation, candidate)) {
    result_free(result);
  }
  return true;
}

bool is_same_failure(const Reproduction *reproduction, const Result *result) {
  const char *symptom = result->symptom.text;
  return result->type == reproduction->type &&
         strcmp(result->signature.text, reproduction->signature.text) == 0 &&
         (!*reproduction->symptom.text || strcmp(symptom, reproduction->symptom.text) == 0 ||
          strcmp(symptom, WRONG_OUTPUT_SYMPTOM) == 0);
}

Answer reproduces(void *reproduction, const Words *candidate, Error *error) {
  Result result = {0};
  const bool done = reproduce(reproduction, candidate, &result, error);
  const bool same = is_same_failure(reproduction, &result);
  result_free(&result);
  return !done ? ANSWER_FAILED : same ? ANSWER_YES : ANSWER_NO;
}

Answer reproduces_in_own_workspace(void *reproduction, const Words *candidate, Error *error) {
  Workspace workspace;
  if (!workspace_open(&workspace, error)) return ANSWER_FAILED;
  Reproduction own = *(const Reproduction *)reproduction;
  own.setup.workspace = &workspace;
  const Answer answer = reproduces(&own, candidate, error);
  workspace_close(&workspace);
  return answer;
}

typedef struct {
  Reproduction *reproduction;
  const Words *module, *seed;
  Strings words;
} Shortening;

/* Makes the words, less those from `start` to `end`, the recipe if that keeps the failure. */
static Answer try_without(const Shortening *shortening, uint32_t start, uint32_t end,
                          Error *error) {
  /* Such as a language, which the flags are about. */
  if (start < end && *shortening->words.items[start] != '-') return ANSWER_NO;
  Reproduction trial = *shortening->reproduction;
  trial.recipe = (Text){0};
  for (uint32_t i = 0; i < shortening->words.count; i++) {
    if (i >= start && i < end) continue;
    text_format(&trial.recipe, "%s%s", trial.recipe.count ? " " : "", shortening->words.items[i]);
  }
  Answer answer = reproduces(&trial, shortening->module, error);
  if (answer == ANSWER_YES && shortening->seed) {
    Result result = {0};
    if (!reproduce(&trial, shortening->seed, &result, error)) answer = ANSWER_FAILED;
    if (answer == ANSWER_YES && is_failure(result.type)) answer = ANSWER_NO;
    result_free(&result);
  }
  if (answer == ANSWER_YES && start < end) {
    set_recipe(shortening->reproduction, text_string(&trial.recipe));
  }
  ARRAY_FREE(trial.recipe);
  return answer;
}

/* Goes from the end, since what follows the guilty word is never needed. */
static bool delete_chunks(Shortening *shortening, uint32_t size, double deadline, Error *error) {
  Strings *words = &shortening->words;
  for (uint32_t end = words->count; end && (deadline <= 0 || clock_seconds() < deadline);) {
    const uint32_t start = end - MIN(size, end);
    const Answer answer = try_without(shortening, start, end, error);
    if (answer == ANSWER_FAILED) return false;
    if (answer == ANSWER_YES) {
      memmove(words->items + start, words->items + end, (words->count - end) * sizeof(char *));
      words->count -= end - start;
    }
    end = start;
  }
  return true;
}

bool shrink_recipe(Reproduction *reproduction, const Words *module, const Words *seed,
                   double deadline, Error *error) {
  if (deadline > 0 && clock_seconds() >= deadline) return true;
  Arena arena = {0};
  Shortening shortening = {reproduction, module, seed};
  const Strings *words = &shortening.words;
  split_recipe(reproduction->target, text_string(&reproduction->recipe), &arena, &shortening.words);
  Answer answer = words->count ? try_without(&shortening, 0, 0, error) : ANSWER_NO;
  for (uint32_t size = (words->count + 1) / 2; answer == ANSWER_YES;) {
    const uint32_t before = words->count;
    if (!delete_chunks(&shortening, size, deadline, error)) answer = ANSWER_FAILED;
    if (size == 1 && words->count == before) break;
    size = (size + 1) / 2;
  }
  ARRAY_FREE(shortening.words);
  arena_free(&arena);
  return answer != ANSWER_FAILED;
}
