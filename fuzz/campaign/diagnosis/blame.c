#include "fuzz/campaign/diagnosis/blame.h"

#include "ir/encoding.h"

Reproducer reproducer_of(const Reproduction *failure, const Words *module) {
  Reproducer reproducer = {*failure};
  reproducer.failure.is_standalone = true;
  reproducer.failure.recipe = (Text){0};
  set_recipe(&reproducer.failure, text_string(&failure->recipe));
  ARRAY_COPY(reproducer.module, *module);
  return reproducer;
}

void reproducer_free(Reproducer *reproducer) {
  ARRAY_FREE(reproducer->failure.recipe);
  ARRAY_FREE(reproducer->module);
}

/* A recipe's passes, run on a module up to the first that fails. */
typedef struct {
  Arena arena;
  Reproducer probe;
  Strings passes;
  /* What each of those was given; empty where that is not a module to hold against it. */
  ARRAY(Words) inputs;
  Result last;
} PassRun;

static void choose_passes(Reproduction *reproduction, const Strings *passes, uint32_t start,
                          uint32_t end) {
  set_recipe(reproduction, "");
  for (uint32_t i = start; i < end; i++) {
    text_format(&reproduction->recipe, "%s%s", i > start ? " " : "", passes->items[i]);
  }
}

static Words good_output(const PassRun *run) {
  const Result *result = &run->last;
  Environment environment = run->probe.failure.setup.expectation->seed->module.environment;
  Words output = {0};
  Error ignored;
  if (result->violations ||
      !decode_module(result->output.items, result->output.count, &environment, &output, &ignored)) {
    ARRAY_FREE(output);
  }
  return output;
}

/* Each try starts from the first pass, since a pass may also leave stale analyses to the next. The
 * run needs freeing even on failure. */
static Answer run_passes(PassRun *run, const Reproducer *reproducer, const char *recipe,
                         bool seeks_hang, Error *error) {
  *run = (PassRun){.probe = reproducer_of(&reproducer->failure, &reproducer->module)};
  Reproduction *probe = &run->probe.failure;
  probe->setup.keeps_output = true;
  if (default_recipe(probe->target)) split_recipe(probe->target, recipe, &run->arena, &run->passes);
  for (uint32_t end = 1; end <= run->passes.count; end++) {
    ARRAY_PUSH(run->inputs, end == 1 ? (Words){0} : good_output(run));
    choose_passes(probe, &run->passes, 0, end);
    if (!reproduce(probe, &run->probe.module, &run->last, error)) return ANSWER_FAILED;
    if (run->last.type == RESULT_HANG || (is_failure(run->last.type) && !seeks_hang)) {
      return ANSWER_YES;
    }
  }
  return ANSWER_NO;
}

static PassName failing_pass(const PassRun *run) {
  return pass_name(run->probe.failure.target, run->passes.items[run->inputs.count - 1]);
}

static void pass_run_free(PassRun *run) {
  FOR_EACH (Words, input, run->inputs) ARRAY_FREE(*input);
  ARRAY_FREE(run->inputs);
  ARRAY_FREE(run->passes);
  reproducer_free(&run->probe);
  result_free(&run->last);
  arena_free(&run->arena);
}

/* Takes the latest input on which the rest of the passes still fail. */
static bool skip_to_own_input(Reproducer *reproducer, const PassRun *run, Error *error) {
  Reproduction *failure = &reproducer->failure;
  const uint32_t end = run->inputs.count;
  for (uint32_t start = end - 1; start; start--) {
    const Words *input = &run->inputs.items[start];
    choose_passes(failure, &run->passes, start, end);
    const Answer answer = input->count ? reproduces(failure, input, error) : ANSWER_NO;
    if (answer == ANSWER_NO) continue;
    if (answer == ANSWER_YES) {
      ARRAY_COPY(reproducer->module, *input);
      return true;
    }
    choose_passes(failure, &run->passes, 0, end);
    return false;
  }
  choose_passes(failure, &run->passes, 0, end);
  return true;
}

static uint32_t count_passes(const Reproduction *reproduction) {
  Arena arena = {0};
  Strings passes = {0};
  split_recipe(reproduction->target, text_string(&reproduction->recipe), &arena, &passes);
  const uint32_t count = passes.count;
  ARRAY_FREE(passes);
  arena_free(&arena);
  return count;
}

Answer blame_pass(Reproducer *reproducer, bool is_reduced, double deadline, Error *error) {
  Reproduction *failure = &reproducer->failure;
  const uint32_t before = count_passes(failure);
  if (!shrink_recipe(failure, &reproducer->module, NULL, deadline, error)) return ANSWER_FAILED;
  PassRun run;
  Answer answer = run_passes(&run, reproducer, text_string(&failure->recipe), false, error);
  reproducer->pass = (PassName){0};
  if (answer == ANSWER_YES && (is_reduced || is_same_failure(failure, &run.last))) {
    failure->type = run.last.type;
    failure->signature = run.last.signature;
    failure->symptom = run.last.symptom;
    reproducer->pass = failing_pass(&run);
    if (!skip_to_own_input(reproducer, &run, error)) answer = ANSWER_FAILED;
  }
  pass_run_free(&run);
  if (answer == ANSWER_FAILED) return answer;
  return count_passes(failure) < before ? ANSWER_YES : ANSWER_NO;
}

bool find_hanging_pass(Reproducer *reproducer, Error *error) {
  PassRun run;
  const Answer answer =
      run_passes(&run, reproducer, text_string(&reproducer->failure.recipe), true, error);
  reproducer->pass = answer == ANSWER_YES ? failing_pass(&run) : (PassName){0};
  pass_run_free(&run);
  return answer != ANSWER_FAILED;
}

Answer pass_fails_under(const Reproducer *reproducer, const char *recipe, Error *error) {
  PassRun run = {.probe = reproducer_of(&reproducer->failure, &reproducer->module)};
  set_recipe(&run.probe.failure, recipe);
  Answer answer = !reproduce(&run.probe.failure, &reproducer->module, &run.last, error)
                      ? ANSWER_FAILED
                  : is_failure(run.last.type) ? ANSWER_YES
                                              : ANSWER_NO;
  /* Later passes may turn the damage into another symptom. */
  if (answer == ANSWER_YES && !is_same_failure(&reproducer->failure, &run.last)) {
    pass_run_free(&run);
    answer = run_passes(&run, reproducer, recipe, false, error);
    if (answer == ANSWER_YES && strcmp(failing_pass(&run).text, reproducer->pass.text) != 0) {
      answer = ANSWER_NO;
    }
  }
  pass_run_free(&run);
  return answer;
}
