#include "fuzz/targets/target.h"

#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "fuzz/targets/adapter.h"
#include "ir/grammar.h"

static const Adapter *const built_ins[] = {
    &spirv_opt_adapter, &spirv_cross_adapter,    &naga_adapter,
    &vulkan_adapter,    &vulkan_compile_adapter,
};

static const Adapter *built_in_named(const char *name, size_t length) {
  for (size_t i = 0; i < LENGTH(built_ins); i++) {
    const char *known = built_ins[i]->name;
    if (strlen(known) == length && strncmp(known, name, length) == 0) return built_ins[i];
  }
  return NULL;
}

static bool fail_as_unknown(Error *error) {
  Text names = {0};
  for (size_t i = 0; i < LENGTH(built_ins); i++) {
    text_format(&names, "%s%s", i ? ", " : "", built_ins[i]->name);
  }
  error_set(error, "a command line needs {in} where the module goes; the built-in targets are %s",
            text_string(&names));
  ARRAY_FREE(names);
  return false;
}

static bool init_built_in(Target *target, const char *text, Error *error) {
  const size_t length = strcspn(text, ":@");
  const Adapter *adapter = built_in_named(text, length);
  if (!adapter) return fail_as_unknown(error);
  char *recipes = arena_string(&target->arena, text + length);
  char *location = strchr(recipes, '@');
  target->adapter = adapter;
  target->is_built_in = true;
  target->runs_shaders = adapter->runs_shaders;
  target->is_picky = adapter->is_picky;
  Text name = {0};
  text_format(&name, "%s%s", adapter->name, location ? location : "");
  target->definition = arena_string(&target->arena, name.items);
  ARRAY_FREE(name);
  if (location) *location++ = 0;
  if (location && !*location) return FAIL(error, "a path must follow the @");
  split_at(*recipes ? recipes + 1 : adapter->usual_recipes, ",", &target->arena, &target->recipes);
  if (*recipes && !target->recipes.count) return FAIL(error, "a recipe must follow the colon");
  target->draws_recipes = !*recipes && adapter->draw;
  if (!target->recipes.count) add_word(&target->recipes, &target->arena, "%s", "");
  return adapter->open(target, location, error);
}

static bool init_command(Target *target, const char *text, Error *error) {
  target->adapter = &command_adapter;
  target->definition = text;
  add_word(&target->recipes, &target->arena, "%s", "");
  return command_adapter.open(target, text, error);
}

char *default_label(const char *definition, Arena *arena) {
  Strings words = {0};
  Error ignored;
  if (strstr(definition, "{in}")) {
    split_command(definition, arena, &words, &ignored);
  } else {
    split_at(definition, "@", arena, &words);
  }
  const char *program = words.count ? words.items[0] : "";
  const char *slash = strrchr(program, '/');
  ARRAY_FREE(words);
  return arena_string(arena, slash ? slash + 1 : program);
}

void define_target(const Target *target, Text *text) {
  Arena arena = {0};
  if (target->is_built_in) {
    const char *at = strchr(target->definition, '@');
    const char *location = !at ? "" : file_exists(at + 1) ? absolute_path(at + 1, &arena) : at + 1;
    text_format(text, "%s%s%s", target->adapter->name, at ? "@" : "", location);
  }
  for (uint32_t i = 0; !target->is_built_in && i < target->command.count; i++) {
    text_format(text, "%s", i ? " " : "");
    quote_word(target->command.items[i], text);
  }
  arena_free(&arena);
}

char *claim_label(const char *label, Strings *taken, Arena *arena) {
  Text claimed = {0};
  text_format(&claimed, "%s", label);
  for (uint32_t number = 2; has_word(taken, claimed.items); number++) {
    text_truncate(&claimed, strlen(label));
    text_format(&claimed, "-%u", number);
  }
  add_word(taken, arena, "%s", claimed.items);
  ARRAY_FREE(claimed);
  return taken->items[taken->count - 1];
}

/* 0 if the text starts with none. */
static size_t label_length(const char *text) {
  const size_t length =
      strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-");
  return text[length] == '=' ? length : 0;
}

bool target_open(Target *target, const char *text, Error *error) {
  const size_t length = label_length(text);
  *target = (Target){.name = "", .version = "", .is_labelled = length};
  target->text = arena_string(&target->arena, text);
  const char *rest = target->text + length + target->is_labelled;
  if (!(strstr(rest, "{in}") ? init_command : init_built_in)(target, rest, error)) {
    return FAIL_IN(error, "target '%s'", text);
  }
  char *label = arena_string(&target->arena, text);
  label[length] = '\0';
  target->name = length ? label : default_label(target->definition, &target->arena);
  return true;
}

/* A word that names a file stands for its contents, wherever that lies. */
static uint64_t hash_word(const char *word, uint64_t hash) {
  Text contents = {0};
  Error ignored;
  if (!is_plain_file(word) || !file_read(word, &contents, &ignored)) {
    contents.count = 0;
    text_format(&contents, "%s", word);
  }
  hash = XXH64(text_string(&contents), contents.count, hash);
  ARRAY_FREE(contents);
  return hash;
}

uint64_t target_fingerprint(const Target *target) {
  Arena arena = {0};
  uint64_t hash = XXH64(target->version, strlen(target->version), target->draws_recipes);
  FOR_EACH (char *const, word, target->command) {
    const char *program = word == target->command.items ? find_program(*word, &arena) : NULL;
    hash = hash_word(program ? program : *word, hash);
  }
  FOR_EACH (char *const, recipe, target->recipes) hash = XXH64(*recipe, strlen(*recipe), hash);
  arena_free(&arena);
  return hash | 1;
}

void target_close(Target *target) {
  if (target->adapter && target->adapter->close) target->adapter->close(target);
  ARRAY_FREE(target->command);
  ARRAY_FREE(target->recipes);
  ARRAY_FREE(target->passes);
  ARRAY_FREE(target->capabilities);
  ARRAY_FREE(target->all_capabilities);
  arena_free(&target->arena);
}

void add_installed_targets(Targets *targets, Text *missing) {
  for (size_t i = 0; i < LENGTH(built_ins); i++) {
    if (built_ins[i]->is_left_out_by_default) continue;
    Target target;
    Error error;
    if (target_open(&target, built_ins[i]->name, &error)) {
      ARRAY_PUSH(*targets, target);
    } else {
      text_format(missing, "%.*s\n", (int)strcspn(error.message, "\n"), error.message);
      target_close(&target);
    }
  }
}

void draw_recipe(const Target *target, const Module *seed, Random *random, Text *recipe) {
  target->adapter->draw(target, seed, random, recipe);
}

void split_recipe(const Target *target, const char *recipe, Arena *arena, Strings *words) {
  if (target->adapter->split) target->adapter->split(target, recipe, arena, words);
}

PassName pass_name(const Target *target, const char *word) {
  return target->adapter->name_pass(word);
}

const char *default_recipe(const Target *target) { return target->adapter->default_recipe; }

const char *recipe_on(const Target *target, const char *recipe, Error *error) {
  const Adapter *adapter = target->adapter;
  return adapter->adapt_recipe ? adapter->adapt_recipe(target, recipe, error) : recipe;
}

void show_variables(const Target *target, Text *command) {
  if (target->adapter->show_variables) target->adapter->show_variables(target, command);
}

bool gives_results(const Target *target) {
  if (!target->is_built_in) {
    return strstr(target->definition, "{out}") || strstr(target->definition, "{results}");
  }
  bool has_glsl = false;
  FOR_EACH (char *const, recipe, target->recipes) has_glsl |= starts_with(*recipe, "glsl");
  return target->runs_shaders || target->adapter == &spirv_opt_adapter ||
         (target->adapter == &spirv_cross_adapter && has_glsl);
}

bool locate_tool(Target *target, const char *location, Error *error) {
  const char *name = location ? location : target->adapter->name;
  char *path = find_program(name, &target->arena);
  const bool is_path = strchr(name, '/');
  if (!path && is_path) return FAIL(error, "%s is not a program that can be run", name);
  if (!path) return FAIL(error, "%s is not installed, or not on $PATH", name);
  /* A bare name makes a bug report's command work on other machines. */
  add_word(&target->command, &target->arena, "%s", is_path ? path : name);
  return true;
}

void offer_capabilities(Target *target, CapabilityTest *has) {
  static const SpvCapability usual[] = {SpvCapabilityInt8,
                                        SpvCapabilityInt16,
                                        SpvCapabilityInt64,
                                        SpvCapabilityFloat16,
                                        SpvCapabilityFloat64,
                                        SpvCapabilityInt64Atomics,
                                        SpvCapabilityVariablePointersStorageBuffer,
                                        SpvCapabilityVariablePointers,
                                        SpvCapabilityPhysicalStorageBufferAddresses,
                                        SpvCapabilityGroupNonUniformVote,
                                        SpvCapabilityGroupNonUniformBallot,
                                        SpvCapabilityGroupNonUniformArithmetic,
                                        SpvCapabilityGroupNonUniformShuffle,
                                        SpvCapabilityShaderNonUniform,
                                        SpvCapabilityImageQuery};
  for (size_t i = 0; i < LENGTH(usual); i++) {
    if (has && !has(target, usual[i])) continue;
    add_word(&target->capabilities, &target->arena, "%s",
             enumerant_name(capability_names, usual[i]));
  }
  for (const Enumerant *each = capability_names; each->name; each++) {
    if (has && !has(target, each->value)) continue;
    add_word(&target->all_capabilities, &target->arena, "%s", each->name);
  }
}

void offer_debug_information(Target *target) {
  add_word(&target->capabilities, &target->arena, NON_SEMANTIC_EXTENSION);
  add_word(&target->all_capabilities, &target->arena, NON_SEMANTIC_EXTENSION);
}

char *ask_tool(Target *target, const char *argument, Error *error) {
  Workspace workspace;
  if (!workspace_open(&workspace, error)) return NULL;
  char *const arguments[] = {target->command.items[0], arena_string(&target->arena, argument),
                             NULL};
  const Limits limits = {DEFAULT_TARGET_SECONDS, DEFAULT_TARGET_MEGABYTES};
  Process process = {0};
  const bool answered = run_process(&workspace, arguments, limits, &process, error) &&
                        (has_succeeded(&process) || FAIL(error, "%s %s failed: %s", arguments[0],
                                                         argument, text_string(&process.output)));
  char *answer = answered ? arena_string(&target->arena, text_string(&process.output)) : NULL;
  process_free(&process);
  workspace_close(&workspace);
  return answer;
}

bool ask_version(Target *target, const char *argument, Error *error) {
  char *version = ask_tool(target, argument, error);
  if (!version) return false;
  version[strcspn(version, "\n")] = 0;
  target->version = version;
  return true;
}
