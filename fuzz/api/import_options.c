#include "fuzz/api/import_options.h"

#include <string.h>

#include "facts/load.h"
#include "ir/grammar.h"

/* The fields that every release has. */
#define LEAST_SIZE (offsetof(SpvmorphOptions, allowed_capabilities) + sizeof(const char *const *))

/* A field in the padding at the end would not show in `size`. */
_Static_assert(offsetof(SpvmorphOptions, inputs_supplied) + sizeof(size_t) ==
                   sizeof(SpvmorphOptions),
               "the options must end without padding");

static bool is_size_of_options(size_t size) {
  return size >= LEAST_SIZE && size <= sizeof(SpvmorphOptions) &&
         size % _Alignof(SpvmorphOptions) == 0;
}

static bool import_environment(const SpvmorphOptions *options, Environment *environment,
                               Error *error) {
  for (const char *const *flag = options->validator_flags; flag && *flag; flag++) {
    if (!environment_relax(environment, *flag, error)) return FAIL_IN(error, "validator_flags");
  }
  return !options->target_env || environment_set_target(environment, options->target_env, error) ||
         FAIL_IN(error, "target_env");
}

static bool import_facts(const char *facts, Sequence *sequence, Error *error) {
  if (!facts) return true;
  Text json = {0};
  text_format(&json, "%s", facts);
  const FactListMessage *list = facts_parse(&json, &sequence->arena, error);
  ARRAY_FREE(json);
  if (!list) return FAIL_IN(error, "facts");
  ARRAY_APPEND(sequence->facts, list->fact, list->n_fact);
  return true;
}

static bool import_capabilities(const char *const *names, Sequence *sequence, Error *error) {
  for (; names && *names; names++) {
    if (!is_capability_name(*names)) {
      return FAIL(error, "allowed_capabilities: unknown capability '%s'", *names);
    }
    ARRAY_PUSH(sequence->allowed_capabilities, arena_string(&sequence->arena, *names));
  }
  return true;
}

static bool mark_kinds(const char *const *names, bool excluded, GenerateOptions *generation,
                       Error *error) {
  for (; names && *names; names++) {
    const Kind *kind = kind_named(*names);
    if (!kind) return FAIL(error, "unknown kind '%s'; `spvmorph kinds` lists them", *names);
    generation->excluded[kind - kinds] = excluded;
  }
  return true;
}

static bool import_kinds(const SpvmorphOptions *options, GenerateOptions *generation,
                         Error *error) {
  for (size_t i = 0; i < KIND_COUNT; i++) generation->excluded[i] = options->only != NULL;
  if (!mark_kinds(options->only, false, generation, error)) return FAIL_IN(error, "only");
  if (!mark_kinds(options->except, true, generation, error)) return FAIL_IN(error, "except");
  for (size_t i = 0; i < KIND_COUNT; i++) {
    if (!generation->excluded[i]) return true;
  }
  return FAIL(error, "only and except leave no kind to use");
}

bool import_options(const SpvmorphOptions *given, Sequence *sequence, GenerateOptions *generation,
                    Error *error) {
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  if (given && !is_size_of_options(given->size)) {
    return FAIL(error,
                "the options do not start from SPVMORPH_DEFAULT_OPTIONS, or are those of a "
                "newer release");
  }
  if (given) memcpy(&options, given, given->size);
  *generation = (GenerateOptions){.random_seed = options.seed,
                                  .steps = options.steps,
                                  .donors = options.donors ? &options.donors->set.donors : NULL};
  sequence->random_seed = options.seed;
  sequence->inexact = options.inexact;
  sequence->inputs_supplied = options.inputs_supplied;
  sequence->has_scratch_buffer = options.has_scratch_buffer;
  sequence->scratch_buffer = (Binding){options.scratch_set, options.scratch_binding};
  return import_environment(&options, &sequence->environment, error) &&
         import_facts(options.facts, sequence, error) &&
         import_capabilities(options.allowed_capabilities, sequence, error) &&
         import_kinds(&options, generation, error);
}
