/* The optimizer of SPIRV-Tools. A recipe is a list of its flags. */
#include <stdio.h>
#include <string.h>

#include "fuzz/targets/adapter.h"
#include "fuzz/targets/adapters/spirv_opt_recipes.h"

/* What passes say when a module is beyond them, or when another pass must come first. */
static const char refusals[] = "Run dead branch elimination|ID overflow";

static PassName name_pass(const char *word) {
  word = usual_flag(word);
  PassName name;
  snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(word, "="), word);
  return name;
}

static bool open_target(Target *target, const char *location, Error *error) {
  if (!locate_tool(target, location, error)) return false;
  if (!ask_version(target, "--version", error)) return false;
  target->help = ask_tool(target, "--help", error);
  if (!target->help) return false;
  find_validator(target);
  learn_passes(target);
  offer_capabilities(target, NULL);
  offer_debug_information(target);
  FOR_EACH (char *const, recipe, target->recipes) {
    if (!check_passes(target, *recipe, error)) return false;
  }
  return true;
}

static void build_command(Execution *execution, const char *recipe, Strings *words) {
  Arena *arena = &execution->arena;
  ARRAY_COPY(*words, execution->target->command);
  add_word(words, arena, "--target-env=%s", execution->environment.target->name);
  for (uint32_t i = 0; relaxations[i].flag; i++) {
    if (!(execution->environment.relaxed >> i & 1)) continue;
    add_word(words, arena, "--%s", relaxations[i].flag);
    if (has_flag(execution->target, words->items[words->count - 1])) continue;
    words->count--;
    if (!has_word(words, "--skip-validation")) add_word(words, arena, "--skip-validation");
  }
  split_at(recipe, " ", arena, words);
  ARRAY_PUSH(*words, path_of(execution, REPRODUCER_NAME));
  add_word(words, arena, "-o");
  ARRAY_PUSH(*words, path_of(execution, OUTPUT_NAME));
}

/* A module that it refuses with no passes at all breaks a rule that our validator does not know. */
static bool excuse_rejection(Execution *execution) {
  Result *result = execution->result;
  if (refusal_admits_a_limit(execution, refusals)) {
    result->type = RESULT_UNSUPPORTED;
    return true;
  }
  Strings words = {0};
  build_command(execution, "", &words);
  const bool ran = run_words(execution, &words);
  ARRAY_FREE(words);
  if (!ran) return false;
  if (execution->process.end == PROCESS_EXITED && execution->process.status) {
    result->type = RESULT_UNSUPPORTED;
    result->signature = signature_of("its validator is stricter: %s", result->signature.text);
  }
  return true;
}

/* What the recipe promises, and what the module lacks for that. */
typedef struct {
  Promise promise;
  Error lack;
} Terms;

static bool read_terms(Execution *execution, Terms *terms) {
  Strings words = {0};
  Module module = {0};
  split_passes(execution->target, execution->recipe, &execution->arena, &words);
  const bool read =
      module_read(&module, execution->module, execution->environment, execution->error);
  if (read) {
    terms->promise = promise_of(&words, &module);
    check_preconditions(&words, &module, &terms->lack);
  }
  module_free(&module);
  ARRAY_FREE(words);
  return read;
}

static bool run(Execution *execution) {
  Terms *terms = execution->details = allocate(1, sizeof *terms);
  if (!read_terms(execution, terms) || !write_module(execution)) return false;
  Strings words = {0};
  build_command(execution, execution->recipe, &words);
  if (*terms->lack.message) show_command(execution, &words);
  const bool ran = *terms->lack.message || run_tool(execution, &words);
  ARRAY_FREE(words);
  return ran;
}

static bool judge(Execution *execution) {
  const Terms *terms = execution->details;
  Result *result = execution->result;
  if (*terms->lack.message) {
    set_result(execution, RESULT_UNSUPPORTED, literal_signature(terms->lack.message),
               terms->lack.message);
    return true;
  }
  judge_process(execution);
  if (result->type == RESULT_REJECTED && terms->promise != KEEPS_MEANING &&
      !result->is_internal_error) {
    result->type = RESULT_UNSUPPORTED;
    result->signature =
        signature_of("a recipe that changes precision or the interface declines the module");
  }
  if (result->type == RESULT_REJECTED) return excuse_rejection(execution);
  if (result->type) return true;
  static const char changes[] = "the recipe has a pass that changes precision or the interface";
  if (terms->promise != MAY_INVALIDATE) {
    return judge_output(execution, terms->promise ? changes : NULL);
  }
  set_not_compared(execution, changes, "");
  return true;
}

const Adapter spirv_opt_adapter = {"spirv-opt",
                                   "-O,-Os",
                                   open_target,
                                   run,
                                   judge,
                                   free,
                                   .draw = draw_passes,
                                   .split = split_passes,
                                   .name_pass = name_pass,
                                   .default_recipe = "-O",
                                   .adapt_recipe = check_passes};
