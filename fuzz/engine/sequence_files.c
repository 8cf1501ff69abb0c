#include "fuzz/engine/sequence_files.h"

#include <string.h>

#include "base/file.h"
#include "facts/load.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/synthesis/synthesize.h"
#include "ir/validator.h"

static bool is_builtin_path(const char *path) {
  return starts_with(path, BUILTIN_PREFIX) && !file_exists(path);
}

static const BuiltinSeed *builtin_at(const char *path) {
  return is_builtin_path(path) ? builtin_seed_named(path + strlen(BUILTIN_PREFIX)) : NULL;
}

static bool read_synthetic(const char *name, Text *contents, Error *error) {
  SynthesisOptions options = {0};
  if (!parse_synthetic_name(name, &options, error)) return false;
  if (!options.has_seed) {
    return FAIL(error,
                "%s: that names no one program; add a seed, as in " SYNTHETIC_PREFIX "loops,7",
                name);
  }
  Words module = {0};
  synthesize(options, &module);
  encode_binary(&module, contents);
  ARRAY_FREE(module);
  return true;
}

static bool read_input(const char *path, const TargetEnv *target, Text *contents, Error *error) {
  if (is_synthetic_name(path)) return read_synthetic(path, contents, error);
  if (!is_builtin_path(path)) return read_seed_file(path, target, contents, error);
  const BuiltinSeed *seed = builtin_at(path);
  if (!seed) {
    return FAIL(error, "%s: there is no such built-in seed; `spvmorph corpus` lists them", path);
  }
  text_append(contents, seed->module, seed->module_size);
  return true;
}

bool load_module(const char *path, Environment *environment, Words *module, Error *error) {
  return load_module_if(path, environment, module, is_valid_in, error);
}

bool load_module_if(const char *path, Environment *environment, Words *module, ModuleCheck *check,
                    Error *error) {
  Text contents = {0};
  const bool loaded =
      read_input(path, environment->target, &contents, error) &&
      (decode_module_if(contents.items, contents.count, environment, module, check, error) ||
       FAIL_IN(error, "%s", path));
  ARRAY_FREE(contents);
  return loaded;
}

static bool take_facts(Sequence *sequence, Text *json, const char *source, Error *error) {
  const FactListMessage *list = facts_parse(json, &sequence->arena, error);
  if (!list) return FAIL_IN(error, "%s", source);
  sequence->facts.count = 0;
  ARRAY_APPEND(sequence->facts, list->fact, list->n_fact);
  sequence->facts_source = arena_string(&sequence->arena, source);
  return true;
}

static bool load_facts(Sequence *sequence, const char *module_path, const char *facts_path,
                       Error *error) {
  const BuiltinSeed *builtin = facts_path ? NULL : builtin_at(module_path);
  char *beside = facts_path ? NULL : file_beside(module_path, FACTS_EXTENSION);
  const char *path = beside ? beside : facts_path;
  Text json = {0};
  bool loaded = true;
  if (builtin) {
    text_format(&json, "%s", builtin->facts);
    loaded = take_facts(sequence, &json, module_path, error);
  } else if (facts_path || (beside && !is_same_file(beside, module_path))) {
    loaded = file_read_input(path, &json, error) && take_facts(sequence, &json, path, error);
  }
  ARRAY_FREE(json);
  free(beside);
  return loaded;
}

bool load_seed(Sequence *sequence, const char *module_path, const char *facts_path, Error *error) {
  sequence->seed_source = sequence->facts_source = arena_string(&sequence->arena, module_path);
  sequence->is_synthesized = is_synthetic_name(module_path);
  return load_module(module_path, &sequence->environment, &sequence->seed, error) &&
         load_facts(sequence, module_path, facts_path, error);
}

static bool supply_seed(Sequence *sequence, const char *module_path, uint64_t seed_hash,
                        Error *error) {
  const bool had_seed = sequence->seed.count != 0;
  if (had_seed) seed_hash = hash_module(&sequence->seed);
  Words module = {0};
  Error invalid;
  /* Another module need not be valid in the sequence's environment; say which fault comes first. */
  const bool valid = load_module(module_path, &sequence->environment, &module, &invalid);
  bool other = module.count && seed_hash && seed_hash != hash_module(&module);
  if (other && valid) {
    /* Assembly that states no version took the target's, where the seed may have the lowest. */
    Environment lowest = {.relaxed = sequence->environment.relaxed};
    other =
        !load_module(module_path, &lowest, &module, &invalid) || seed_hash != hash_module(&module);
  }
  ARRAY_FREE(sequence->seed);
  sequence->seed = module;
  if (other) {
    return FAIL(error, "%s: the sequence is for another module, not for %s", sequence->seed_source,
                module_path);
  }
  if (!valid) return FAIL(error, "%s", invalid.message);
  return had_seed || sequence->facts.count || load_facts(sequence, module_path, NULL, error);
}

bool load_sequence(Sequence *sequence, const char *path, const char *module_path,
                   const char *facts_path, Error *error) {
  sequence->seed_source = sequence->facts_source = arena_string(&sequence->arena, path);
  Text contents = {0};
  uint64_t seed_hash = 0;
  const bool decoded =
      read_input(path, NULL, &contents, error) &&
      (sequence_decode(sequence, &contents, &seed_hash, error) || FAIL_IN(error, "%s", path));
  ARRAY_FREE(contents);
  if (!decoded || (facts_path && !load_facts(sequence, path, facts_path, error))) return false;
  if (module_path) return supply_seed(sequence, module_path, seed_hash, error);
  return sequence->seed.count ||
         FAIL(error, "%s: the sequence holds no seed module; it is truncated, or needs --module",
              path);
}

bool load_seed_or_sequence(Sequence *sequence, const char *path, const char *facts_path,
                           Error *error) {
  if (needs_translation(path)) return load_seed(sequence, path, facts_path, error);
  Text contents = {0};
  const bool read = read_input(path, NULL, &contents, error);
  text_normalize_encoding(&contents);
  const char *text = text_string(&contents);
  /* A binary sequence opens with its format version, field 2. */
  const bool is_sequence = *text == 2 << 3 || text[strspn(text, " \t\r\n")] == '{';
  ARRAY_FREE(contents);
  if (!read) return false;
  return is_sequence ? load_sequence(sequence, path, NULL, facts_path, error)
                     : load_seed(sequence, path, facts_path, error);
}

static char *joined(const char *stem, const char *extension) {
  Text path = {0};
  text_format(&path, "%s%s", stem, extension);
  return path.items;
}

char *variant_stem(const char *output) {
  return ends_with(output, ".spv") || ends_with(output, ".spvasm") ? path_with_extension(output, "")
                                                                   : copy_string(output);
}

VariantPaths variant_paths(const char *output, const char *stem) {
  if (is_stream(output)) return (VariantPaths){copy_string(output)};
  return (VariantPaths){copy_string(output), joined(stem, BINARY_SEQUENCE_EXTENSION),
                        joined(stem, JSON_SEQUENCE_EXTENSION)};
}

void variant_paths_free(VariantPaths *paths) {
  free(paths->module);
  free(paths->binary);
  free(paths->json);
}

bool check_output(const char *output, const char *const *inputs, size_t count, Error *error) {
  for (size_t i = 0; i < count; i++) {
    char *file = inputs[i] ? file_of_seed(inputs[i]) : NULL;
    const bool replaces = file && would_replace(output, file);
    free(file);
    if (replaces) {
      return FAIL(error, "%s: writing it would replace the input %s; give -o another name", output,
                  inputs[i]);
    }
  }
  return file_check_writable(output, error);
}

bool check_variant_paths(const VariantPaths *paths, const char *const *inputs, size_t count,
                         Error *error) {
  if (!paths->binary) return check_output(paths->module, inputs, count, error);
  if (ends_with(paths->module, BINARY_SEQUENCE_EXTENSION) ||
      ends_with(paths->module, JSON_SEQUENCE_EXTENSION) ||
      is_same_destination(paths->module, paths->binary) ||
      is_same_destination(paths->module, paths->json)) {
    return FAIL(error,
                "%s: the sequence is written under this name; give -o a .spv or .spvasm file",
                paths->module);
  }
  if (is_same_destination(paths->binary, paths->json)) {
    return FAIL(error, "%s and %s lead to one file", paths->binary, paths->json);
  }
  return check_output(paths->module, inputs, count, error) &&
         check_output(paths->binary, inputs, count, error) &&
         check_output(paths->json, inputs, count, error);
}

bool encode_module_for(const char *path, const Words *module, Text *contents, Error *error) {
  if (ends_with(path, ".spvasm")) {
    return encode_assembly(module, contents, error) || FAIL_IN(error, "%s", path);
  }
  encode_binary(module, contents);
  return true;
}

bool save_variant(const VariantPaths *paths, const Words *module, const Sequence *sequence,
                  const Steps *steps, Error *error) {
  OutputFile files[] = {{paths->binary}, {paths->json}, {paths->module}};
  const size_t first = paths->binary ? 0 : 2;
  if (paths->binary) sequence_encode(sequence, steps, &files[0].contents, &files[1].contents);
  const bool saved =
      (!module || encode_module_for(paths->module, module, &files[2].contents, error)) &&
      files_write(files + first, (module ? 3 : 2) - first, error);
  for (size_t i = 0; i < LENGTH(files); i++) ARRAY_FREE(files[i].contents);
  return saved;
}
