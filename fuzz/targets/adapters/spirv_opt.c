/* The optimizer of SPIRV-Tools. A recipe is a list of its flags. */
#include <stdio.h>
#include <string.h>

#include "fuzz/targets/adapter.h"

enum { MAX_RANDOM_PASSES = 24 };

/* Those that keep a module's meaning, precision and interface, in any order. */
static const char *const passes[] = {
    "--canonicalize-ids",
    "--ccp",
    "--cfg-cleanup",
    "--combine-access-chains",
    "--compact-ids",
    "--convert-local-access-chains",
    "--copy-propagate-arrays",
    "--eliminate-dead-branches",
    "--eliminate-dead-code-aggressive",
    "--eliminate-dead-const",
    "--eliminate-dead-functions",
    "--eliminate-dead-inserts",
    "--eliminate-dead-variables",
    "--eliminate-insert-extract",
    "--eliminate-local-multi-store",
    "--eliminate-local-single-block",
    "--eliminate-local-single-store",
    "--flatten-decorations",
    "--fold-spec-const-op-composite",
    "--if-conversion",
    "--inline-entry-points-exhaustive",
    "--local-redundancy-elimination",
    "--loop-invariant-code-motion",
    "--loop-peeling",
    "--loop-unroll",
    "--loop-unswitch",
    "--merge-blocks",
    "--eliminate-dead-branches --merge-return",
    "--private-to-local",
    "--reduce-load-size",
    "--redundancy-elimination",
    "--remove-duplicates",
    "--scalar-replacement",
    "--simplify-instructions",
    "--ssa-rewrite",
    "--strength-reduction",
    "--strip-debug",
    "--unify-const",
    "--vector-dce",
    "--wrap-opkill",
};

/* What passes say when a module is beyond them, or when another pass must come first. */
static const char refusals[] = "Run dead branch elimination|ID overflow";

/* What follows the flag's name in its entry of the help, or null. */
static const char *help_about(const Target *target, const char *flag) {
  const size_t length = strcspn(flag, "= ");
  for (const char *at = target->help; (at = strstr(at, "\n  -")); at++) {
    const char *name = at + strlen("\n  ");
    if (strncmp(name, flag, length) == 0 && strchr("\n=[ ", name[length])) return name + length;
  }
  return NULL;
}

static const char *check_recipe(const Target *target, const char *recipe, Error *error) {
  Arena arena = {0};
  Strings words = {0};
  split_at(recipe, " ", &arena, &words);
  bool known = true;
  for (uint32_t i = 0; known && i < words.count; i++) {
    known =
        help_about(target, words.items[i]) || FAIL(error, "'%s' is no pass that %s --help lists",
                                                   words.items[i], target->command.items[0]);
  }
  ARRAY_FREE(words);
  arena_free(&arena);
  return known ? recipe : NULL;
}

static PassName name_pass(const char *word) {
  static const char *const aliases[][2] = {
      {"--eliminate-insert-extract", "--simplify-instructions"},
      {"--eliminate-local-multi-store", "--ssa-rewrite"},
  };
  for (size_t i = 0; i < LENGTH(aliases); i++) {
    if (strcmp(word, aliases[i][0]) == 0) word = aliases[i][1];
  }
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
  for (size_t i = 0; target->draws_recipes && i < LENGTH(passes); i++) {
    if (help_about(target, passes[i])) add_word(&target->passes, &target->arena, "%s", passes[i]);
  }
  FOR_EACH (char *const, recipe, target->recipes) {
    if (!check_recipe(target, *recipe, error)) return false;
  }
  return true;
}

static void draw(const Target *target, Random *random, Text *recipe) {
  if (!target->passes.count) return;
  for (uint32_t left = 1 + random_below(random, MAX_RANDOM_PASSES); left; left--) {
    text_format(recipe, "%s%s", recipe->count ? " " : "",
                target->passes.items[random_below(random, target->passes.count)]);
  }
}

/* The entry of a shorthand ends in the names of its passes, each after two tabs. */
static bool spell_out(const Target *target, const char *flag, Arena *arena, Strings *words) {
  const char *entry = help_about(target, flag);
  const char *end = entry ? strstr(entry, "\n  -") : NULL;
  const uint32_t before = words->count;
  for (const char *at = entry; end && (at = strstr(at, "\n\t\t")) && at < end;) {
    at += strlen("\n\t\t");
    add_word(words, arena, "--%.*s", (int)strcspn(at, "\n"), at);
  }
  return words->count > before;
}

static void split(const Target *target, const char *recipe, Arena *arena, Strings *words) {
  Strings flags = {0};
  split_at(recipe, " ", arena, &flags);
  FOR_EACH (char *const, flag, flags) {
    if (!spell_out(target, *flag, arena, words)) ARRAY_PUSH(*words, *flag);
  }
  ARRAY_FREE(flags);
}

static void build_command(Execution *execution, const char *recipe, Strings *words) {
  Arena *arena = &execution->arena;
  ARRAY_COPY(*words, execution->target->command);
  add_word(words, arena, "--target-env=%s", execution->environment.target->name);
  for (uint32_t i = 0; relaxations[i].flag; i++) {
    if (!(execution->environment.relaxed >> i & 1)) continue;
    add_word(words, arena, "--%s", relaxations[i].flag);
    if (help_about(execution->target, words->items[words->count - 1])) continue;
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

static bool run(Execution *execution) {
  if (!write_module(execution)) return false;
  Strings words = {0};
  build_command(execution, execution->recipe, &words);
  const bool ran = run_tool(execution, &words);
  ARRAY_FREE(words);
  return ran;
}

static bool judge(Execution *execution) {
  judge_process(execution);
  if (execution->result->type == RESULT_REJECTED) return excuse_rejection(execution);
  return execution->result->type || judge_output(execution);
}

const Adapter spirv_opt_adapter = {"spirv-opt",
                                   "-O,-Os",
                                   open_target,
                                   run,
                                   judge,
                                   .draw = draw,
                                   .split = split,
                                   .name_pass = name_pass,
                                   .default_recipe = "-O",
                                   .adapt_recipe = check_recipe};
