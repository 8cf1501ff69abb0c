#include "fuzz/campaign/finding/description.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/campaign/finding/name.h"
#include "fuzz/campaign/record.h"
#include "fuzz/engine/sequence_files.h"
#include "proto/json.h"

/* Writing. */

static json_t *strings_json(const char *const *strings, uint32_t count) {
  json_t *list = json_array();
  for (uint32_t i = 0; i < count; i++) json_array_append_new(list, json_text(strings[i]));
  return list;
}

static json_t *run_json(const FailingVariant *failing) {
  const Target *target = failing->reproduction.target;
  const MessagePatterns *patterns = &target->patterns;
  const Limits limits = failing->task->config->limits;
  json_t *relaxed = json_array();
  for (uint32_t i = 0; relaxations[i].flag; i++) {
    if (!(failing->sequence->environment.relaxed >> i & 1)) continue;
    json_array_append_new(relaxed, json_string(relaxations[i].flag));
  }
  Text definition = {0};
  define_target(target, &definition);
  json_t *json = json_pack(
      "{so sf sI so so so}", "target", json_text(definition.items), "timeout", limits.seconds,
      "memoryLimit", (json_int_t)limits.megabytes, "unsupported",
      strings_json(patterns->unsupported.items, patterns->unsupported.count), "signature",
      strings_json(patterns->signatures.items, patterns->signatures.count), "relaxations", relaxed);
  ARRAY_FREE(definition);
  return json;
}

static json_t *failure_json(const Reproduction *failure) {
  return json_pack("{so ss so}", "recipe", json_text(text_string(&failure->recipe)), "type",
                   result_name(failure->type), "signature", json_text(failure->signature.text));
}

void write_description(const FailingVariant *failing, const LedgerEntry *entry, const char *command,
                       Text *text) {
  json_t *steps = json_array();
  FOR_EACH (StepMessage *const, step, failing->growth.steps) {
    json_array_append_new(steps, json_string(kind_of(*step)->name));
  }
  json_t *json = json_pack(
      "{so ss so so so so so so so so ss so sI sb sb so so so so ss}", "target",
      json_text(entry->target), "type", entry->type, "signature", json_text(entry->signature),
      "title", json_text(entry->title), "cause", json_text_or_null(entry->cause), "pass",
      json_text_or_null(entry->pass), "byDefault",
      json_text_or_null(default_recipe_name(entry->default_recipe)), "recipe",
      json_text(entry->recipe), "targetVersion", json_text(entry->version), "seed",
      json_text(entry->seed), "targetEnv", failing->sequence->environment.target->name, "steps",
      steps, "instructions", (json_int_t)entry->instructions, "minimized", entry->minimized,
      "reduced", is_reduced(failing), "actual", json_text(entry->actual), "command",
      json_text(command), "reproducer", failure_json(failure_of_smallest(failing)), "options",
      run_json(failing), "spvmorph", failing->task->config->version);
  append_json(json, text);
}

/* Reading. */

static const char *string_in(const json_t *json, const char *key, Arena *arena) {
  const char *text = json_string_value(json_object_get(json, key));
  return arena_string(arena, text ? text : "");
}

static bool read_failure(const json_t *json, Arena *arena, StoredFailure *failure, Error *error) {
  const char *type = string_in(json, "type", arena);
  *failure = (StoredFailure){string_in(json, "recipe", arena), RESULT_PASSED,
                             string_in(json, "signature", arena)};
  return (result_named(type, &failure->type) || FAIL(error, "'%s' is no type of finding", type)) &&
         (json_is_string(json_object_get(json, "recipe")) || FAIL(error, "it names no recipe"));
}

static bool read_options(const json_t *options, Description *description, Error *error) {
  Arena *arena = &description->arena;
  MessagePatterns *patterns = &description->patterns;
  const double seconds = json_number_value(json_object_get(options, "timeout"));
  const json_int_t megabytes = json_integer_value(json_object_get(options, "memoryLimit"));
  if (seconds > 0) description->limits.seconds = seconds;
  if (megabytes > 0) description->limits.megabytes = (uint32_t)MIN(megabytes, UINT32_MAX);
  description->definition = string_in(options, "target", arena);
  const char *const keys[] = {"unsupported", "signature", "relaxations"};
  for (size_t key = 0; key < LENGTH(keys); key++) {
    const json_t *list = json_object_get(options, keys[key]);
    for (size_t i = 0; i < json_array_size(list); i++) {
      const char *text = json_string_value(json_array_get(list, i));
      if (!text) return FAIL(error, "\"%s\" must be a list of strings", keys[key]);
      if (key == 0) ARRAY_PUSH(patterns->unsupported, arena_string(arena, text));
      if (key == 1) ARRAY_PUSH(patterns->signatures, arena_string(arena, text));
      if (key == 2 && !environment_relax(&description->environment, text, error)) return false;
    }
  }
  return true;
}

/* Format 1 named a target by its definition, and had the relaxations only in the sequence. */
static void migrate_description(Description *description) {
  description->is_of_format_1 = true;
  description->definition = description->label;
  description->label = default_label(description->definition, &description->arena);
  description->reproducer = description->variant;
  Text path = {0};
  Sequence sequence = {0};
  Error ignored;
  append_path(&path, description->folder, VARIANT_STEM BINARY_SEQUENCE_EXTENSION);
  if (is_plain_file(path.items) && load_sequence(&sequence, path.items, NULL, NULL, &ignored)) {
    description->environment.relaxed = sequence.environment.relaxed;
  }
  sequence_free(&sequence);
  ARRAY_FREE(path);
}

static bool read_members(const json_t *json, Description *description, Error *error) {
  Arena *arena = &description->arena;
  description->label = string_in(json, "target", arena);
  description->version = string_in(json, "targetVersion", arena);
  description->cause = string_in(json, "cause", arena);
  description->pass = string_in(json, "pass", arena);
  description->title = string_in(json, "title", arena);
  description->command = string_in(json, "command", arena);
  description->default_recipe = default_recipe_named(string_in(json, "byDefault", arena));
  if (!*description->label) return FAIL(error, "it names no target");
  if (!read_failure(json, arena, &description->variant, error) ||
      !environment_set_target(&description->environment, string_in(json, "targetEnv", arena),
                              error)) {
    return false;
  }
  const json_t *options = json_object_get(json, "options");
  const json_t *reproducer = json_object_get(json, "reproducer");
  if (!options && !reproducer) {
    migrate_description(description);
    return true;
  }
  if (!json_is_object(options) || !json_is_object(reproducer)) {
    return FAIL(error, "it needs both \"options\" and \"reproducer\"");
  }
  return read_options(options, description, error) &&
         read_failure(reproducer, arena, &description->reproducer, error);
}

bool read_description(Description *description, const char *folder, Error *error) {
  *description = (Description){.limits = {DEFAULT_TARGET_SECONDS, DEFAULT_TARGET_MEGABYTES}};
  description->label = description->version = description->definition = description->cause = "";
  description->pass = description->title = description->command = "";
  description->variant = description->reproducer = (StoredFailure){"", RESULT_PASSED, ""};
  description->folder = arena_string(&description->arena, folder);
  Text path = {0};
  append_path(&path, folder, RECORD_NAME);
  json_t *json = read_json_file(path.items, error);
  const bool read =
      json && (read_members(json, description, error) || FAIL_IN(error, "%s", path.items));
  json_decref(json);
  ARRAY_FREE(path);
  return read;
}

void description_free(Description *description) {
  ARRAY_FREE(description->patterns.unsupported);
  ARRAY_FREE(description->patterns.signatures);
  arena_free(&description->arena);
}

/* Listing. */

static bool has_file(const char *folder, const char *name) {
  Text path = {0};
  append_path(&path, folder, name);
  const bool exists = file_exists(path.items);
  ARRAY_FREE(path);
  return exists;
}

static bool is_listed_apart(const char *folder, Arena *arena) {
  char *parent = arena_string(arena, folder);
  char *slash = strrchr(parent, '/');
  if (slash) *slash = '\0';
  return strcmp(base_name(folder), STAGING_NAME) == 0 ||
         (slash && strcmp(base_name(parent), parent_folder(CATEGORY_UNCONFIRMED)) == 0);
}

bool list_findings(const char *path, Arena *arena, Strings *folders, Error *error) {
  if (access(path, F_OK) != 0) return FAIL(error, "%s: cannot read: %s", path, strerror(errno));
  if (!is_folder(path)) return FAIL(error, "%s: it is not a folder", path);
  if (has_file(path, RECORD_NAME)) {
    char *folder = arena_string(arena, path);
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/';) folder[--end] = '\0';
    ARRAY_PUSH(*folders, folder);
    return true;
  }
  Strings files = {0};
  bool listed = list_files(path, NULL, arena, &files, error);
  bool has_any = false;
  FOR_EACH (char *const, file, files) {
    has_any |= strcmp(base_name(*file), DATABASE_NAME) == 0;
    if (is_folder(*file)) listed = FAIL(error, "%s: cannot read this folder", *file);
    /* One that has lost a file must not drop out in silence. */
    if (strcmp(base_name(*file), RECORD_NAME) != 0 &&
        strcmp(base_name(*file), REPRODUCER_NAME) != 0) {
      continue;
    }
    *strrchr(*file, '/') = '\0';
    if (has_word(folders, *file) || is_listed_apart(*file, arena)) continue;
    ARRAY_PUSH(*folders, *file);
    has_any = true;
  }
  ARRAY_FREE(files);
  return listed && (has_any || FAIL(error, "%s: it holds no campaign and no finding", path));
}
