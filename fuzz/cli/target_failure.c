#include "fuzz/cli/target_failure.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "ir/empty_module.h"

/* What a shell, env or the dynamic loader exits with if a program cannot be started. */
enum { STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

/* A campaign leaves the recipe of a finding beside its files, and it may be a random one. */
static void add_recorded_recipe(Target *target, const char *input, Strings *recipes) {
  const char *slash = strrchr(input, '/');
  Text path = {0};
  text_format(&path, "%.*sfinding.json", slash ? (int)(slash - input + 1) : 0, input);
  if (!is_dash(input) && file_exists(path.items)) {
    json_error_t problem;
    json_t *finding = json_load_file(path.items, 0, &problem);
    const char *name = json_string_value(json_object_get(finding, "target"));
    const char *recipe = json_string_value(json_object_get(finding, "recipe"));
    if (!finding) say("warning: %s is ignored: %s", path.items, problem.text);
    if (name && recipe &&
        (strcmp(name, target->name) == 0 || strcmp(name, target->definition) == 0)) {
      ARRAY_PUSH(*recipes, arena_string(&target->arena, recipe));
    }
    json_decref(finding);
  }
  ARRAY_FREE(path);
}

static void note_attempt(TargetFailure *failure, const char *recipe, const Result *result) {
  if (result->type == RESULT_UNSUPPORTED) {
    text_format(&failure->refusals, "%s%s%s\n", recipe, *recipe ? ": " : "",
                result->signature.text);
  } else {
    failure->has_run = true;
    if (*recipe) text_format(&failure->tried, "%s%s", failure->tried.count ? ", " : "", recipe);
  }
}

/* From the least to the most worth holding on to. */
typedef enum { NO_FAILURE, SEEDS_FAILURE, OWN_BREACH, OWN_FAILURE } FailureRank;

/* Takes the recipe's failure if it is worth more than the `best` so far. */
static bool try_recipe(TargetFailure *failure, const MinimizeArgs *args,
                       const MinimizeInput *original, const char *recipe, FailureRank *best,
                       Error *error) {
  Reproduction trial = failure->reproduction;
  trial.setup.expectation = failure->sets.items;
  trial.setup.sets = &failure->sets;
  Result result = {0};
  bool done = true;
  for (uint32_t run = 0; done && !is_failure(result.type) && run < MAX(args->repeats, 1U); run++) {
    done = test_module(&trial.setup, trial.target, recipe, original->module, &result, error);
  }
  note_attempt(failure, recipe, &result);
  trial.setup = narrow_setup(trial.setup, &result);
  trial.type = result.type;
  trial.signature = result.signature;
  trial.symptom = result.symptom;
  const bool hides_languages = result.hides_languages;
  if (result.type == RESULT_NOT_COMPARED) {
    error_set(&failure->doubt, "%s\n%s", result.signature.text, text_string(&result.actual));
  }
  FailureRank rank = done && is_failure(result.type) ? OWN_FAILURE : NO_FAILURE;
  if (rank && original->seed_words) {
    done = test_module(&trial.setup, trial.target, recipe, original->seed_words, &result, error);
    if (is_same_failure(&trial, &result)) rank = SEEDS_FAILURE;
  }
  const bool is_own = rank == OWN_FAILURE;
  /* A broken rule is so common that it would hide what a later recipe shows. */
  if (is_own && rule_with_signature(&trial.signature) && recipe != failure->recorded_recipe) {
    rank = OWN_BREACH;
  }
  if (rank > *best) {
    *best = rank;
    failure->reproduction = trial;
    failure->hides_languages = hides_languages;
    failure->passing_seed = is_own ? original->seed_words : NULL;
    set_recipe(&failure->reproduction, recipe);
  }
  result_free(&result);
  return done;
}

static ExitStatus explain_no_failure(const TargetFailure *failure, const char *input,
                                     const MinimizeInput *original) {
  say(failure->has_run ? "error: %s does not fail on %s" : "error: %s could not run %s",
      failure->target.name, input);
  if (failure->tried.count) say("recipes tried: %s", failure->tried.items);
  say_lines("unsupported: ", text_string(&failure->refusals));
  if (!failure->has_run) return EXIT_BAD_INPUT;
  if (failure->sets.items->status != SEED_DEFINED) {
    say("its results were not compared, since the interpreter says of the %s: %s",
        original->variant ? "seed" : "module", failure->sets.items->reason.message);
  } else if (*failure->doubt.message) {
    say("its results were not compared, since %s", failure->doubt.message);
  }
  return EXIT_NO;
}

/* The status with which the target gives the failure on a module, if it is that of a program that
 * cannot be started; else 0. */
static int failure_to_start(const Reproduction *reproduction, const Words *module) {
  TestSetup setup = reproduction->setup;
  setup.ignores_results = true;
  Execution execution;
  Result result = {0};
  Error ignored;
  const bool ran = target_run(&setup, reproduction->target, text_string(&reproduction->recipe),
                              module, &execution, &ignored);
  const int status = execution.process.status;
  const bool same = ran && (status == STATUS_NOT_EXECUTABLE || status == STATUS_NOT_FOUND) &&
                    judge_execution(&execution, &result, &ignored) &&
                    is_same_failure(reproduction, &result);
  result_free(&result);
  execution_free(&execution);
  return same ? status : 0;
}

/* A wrapper whose tool is missing seems to reject the module, as it does every other. */
static ExitStatus check_tool_starts(const Reproduction *reproduction, const char *input,
                                    const MinimizeInput *original) {
  if (reproduction->type != RESULT_REJECTED) return EXIT_DONE;
  const int status = failure_to_start(reproduction, original->module);
  Words empty = {0};
  const bool is_broken = status && make_empty_module(&original->seed->module, &empty) &&
                         failure_to_start(reproduction, &empty) == status;
  ARRAY_FREE(empty);
  if (!is_broken) return EXIT_DONE;
  say("error: %s could not run %s, or even an empty module: it exits with status %d: %s",
      reproduction->target->name, input, status, reproduction->signature.text);
  if (reproduction->recipe.count) say("recipes tried: %s", reproduction->recipe.items);
  return EXIT_BAD_INPUT;
}

static ExitStatus try_recipes(TargetFailure *failure, const MinimizeArgs *args,
                              const MinimizeInput *original) {
  Target *target = &failure->target;
  Strings recipes = {0};
  add_recorded_recipe(target, args->common.inputs[0], &recipes);
  failure->recorded_recipe = recipes.count ? recipes.items[0] : NULL;
  FOR_EACH (char *, recipe, target->recipes) ARRAY_PUSH(recipes, *recipe);
  FailureRank best = NO_FAILURE;
  Error error;
  bool done = true;
  for (uint32_t i = 0; done && best != OWN_FAILURE && i < recipes.count; i++) {
    done = try_recipe(failure, args, original, recipes.items[i], &best, &error);
  }
  ARRAY_FREE(recipes);
  /* In -O, one pass may remove what another would fail on. */
  const uint32_t passes = best < OWN_BREACH ? target->passes.count : 0;
  for (uint32_t i = 0; done && best != OWN_FAILURE && i < passes; i++) {
    done = try_recipe(failure, args, original, target->passes.items[i], &best, &error);
  }
  const char *input = args->common.inputs[0];
  if (!done) return complain(&error);
  if (!best) return explain_no_failure(failure, input, original);
  return check_tool_starts(&failure->reproduction, input, original);
}

static ExitStatus check_variant_equals_seed(TargetFailure *failure, const MinimizeArgs *args,
                                            const Variant *variant) {
  Text explanation = {0};
  const Agreement agreement =
      check_variant(failure->reproduction.setup.expectation, variant, &explanation);
  if (agreement != AGREES) {
    text_truncate(&explanation, explanation.count - 1);
    say("error: %s: the interpreter cannot confirm that the variant equals its seed, so a wrong "
        "result is not held against %s:\n%s",
        args->common.inputs[0], failure->target.name, explanation.items);
  }
  ARRAY_FREE(explanation);
  return agreement == AGREES ? EXIT_DONE : agreement == DISAGREES ? EXIT_OUR_FAULT : EXIT_NO;
}

ExitStatus find_failure(TargetFailure *failure, const MinimizeArgs *args,
                        const MinimizeInput *original) {
  Expectation *expectation = failure->sets.items;
  Reproduction *reproduction = &failure->reproduction;
  Error error;
  if (!workspace_open(&failure->workspace, &error)) return complain(&error);
  *reproduction = (Reproduction){
      {&failure->workspace, target_limits(&args->targets, args->timeout), expectation},
      &failure->target,
      .is_standalone = !original->variant};
  const FoundSets found =
      args->inputs_file ? (FoundSets){0} : search_inputs(original->seed, original->inputs).found;
  input_sets_init(&failure->sets, original->seed, original->inputs, found, DEFAULT_BUDGET);
  if (reproduction->is_standalone) ignore_order(expectation);
  ExitStatus status = try_recipes(failure, args, original);
  if (status == EXIT_DONE && reproduction->type == RESULT_WRONG_RESULT && original->variant) {
    status = check_variant_equals_seed(failure, args, original->variant);
  }
  if (status != EXIT_DONE) return status;
  reproduction->setup.ignores_results = reproduction->type != RESULT_WRONG_RESULT;
  if (failure->hides_languages) {
    say("warning: %s turns the module away as it is, so it gets OpSource Unknown for its language",
        failure->target.name);
  }
  if (!args->common.quiet) {
    say("holding on to %s: %s", result_name(reproduction->type), reproduction->signature.text);
  }
  return EXIT_DONE;
}

void failure_free(TargetFailure *failure) {
  ARRAY_FREE(failure->reproduction.recipe);
  ARRAY_FREE(failure->tried);
  ARRAY_FREE(failure->refusals);
  input_sets_free(&failure->sets);
  if (failure->workspace.folder.count) workspace_close(&failure->workspace);
  target_close(&failure->target);
}

void print_failure(const TargetFailure *failure) {
  const Reproduction *reproduction = &failure->reproduction;
  printf("target: %s\ntype: %s\nsignature: %s\n", failure->target.name,
         result_name(reproduction->type), reproduction->signature.text);
  if (reproduction->recipe.count) printf("recipe: %s\n", reproduction->recipe.items);
}

void add_failure(const TargetFailure *failure, json_t *result) {
  const Reproduction *reproduction = &failure->reproduction;
  json_object_set_new(result, "target", json_text(failure->target.name));
  json_object_set_new(result, "type", json_string(result_name(reproduction->type)));
  json_object_set_new(result, "signature", json_text(reproduction->signature.text));
  json_object_set_new(result, "recipe", json_text(text_string(&reproduction->recipe)));
}
