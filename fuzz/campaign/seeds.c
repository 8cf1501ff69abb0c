#include "fuzz/campaign/seeds.h"

#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/oracle/user_inputs.h"

/* Enough for a corpus of ordinary size to have its faults named before the work starts. */
enum { MOST_LOADED_SEEDS = 500, MOST_LOADED_BYTES = 4 << 20, MOST_TRANSLATED_SEEDS = 100 };

static bool load(Sequence *sequence, const char *path, Text *warnings, Error *error) {
  /* Reading a pipe or a device might never end. */
  if (file_exists(path) && !is_plain_file(path) && !is_folder(path)) {
    return FAIL(error, "%s: it is not a plain file", path);
  }
  Variant variant = {0};
  SeedInputs inputs = {0};
  const bool loaded = load_seed(sequence, path, NULL, error) &&
                      sequence_start(sequence, &variant, warnings, error) &&
                      load_seed_inputs(&inputs, NULL, path, &variant, error);
  seed_inputs_free(&inputs);
  variant_free(&variant);
  return loaded;
}

void append_seed_name(const Seed *seed, Text *name) {
  if (seed->is_family) {
    append_synthetic_name(settle_options(seed->program), name);
  } else {
    text_format(name, "%s", seed->path);
  }
}

bool stands_for(const char *path, const char *name) {
  const size_t length = family_name_length(name);
  return strcmp(path, name) == 0 || (strncmp(path, name, length) == 0 && !path[length]);
}

const Sequence *sequence_of(const SeedSet *seeds, const Seed *seed, Sequence *spare, Text *warnings,
                            Error *error) {
  if (seed->loaded) return seed->loaded;
  spare->environment = seeds->environment;
  Text name = {0};
  append_seed_name(seed, &name);
  const bool loaded =
      load(spare, seed->reproducer ? seed->reproducer : name.items, warnings, error);
  if (seed->reproducer) spare->seed_source = arena_string(&spare->arena, seed->path);
  ARRAY_FREE(name);
  return loaded ? spare : NULL;
}

static uint64_t key_of(const char *path) { return XXH64(path, strlen(path), 0) | 1; }

const Seed *seed_named(const SeedSet *seeds, const char *path) {
  uint32_t index = 0;
  return map_find(&seeds->index, key_of(path), &index) ? &seeds->list.items[index] : NULL;
}

static bool load_now(SeedSet *seeds, Seed *seed, bool is_named) {
  Sequence sequence = {0};
  Error error;
  if (sequence_of(seeds, seed, &sequence, &seeds->warnings, &error)) {
    seed->loaded = arena_copy(&seeds->arena, &sequence, sizeof sequence);
    seeds->loaded_bytes += sequence.seed.count * sizeof(uint32_t);
    return true;
  }
  sequence_free(&sequence);
  ARRAY_PUSH(seeds->skipped,
             (SkippedFile){seed->path, arena_string(&seeds->arena, error.message), is_named});
  return false;
}

static uint64_t hash_with_inputs(const char *path, uint64_t hash) {
  char *beside = file_beside(path, INPUTS_EXTENSION);
  Text contents = {0};
  Error ignored;
  if (beside && is_plain_file(beside) && file_read(beside, &contents, &ignored)) {
    hash = XXH64(text_string(&contents), contents.count, hash);
  }
  ARRAY_FREE(contents);
  free(beside);
  return hash;
}

static void add_seed(SeedSet *seeds, Seed seed) {
  map_put(&seeds->index, key_of(seed.path), seeds->list.count);
  ARRAY_PUSH(seeds->list, seed);
}

static void add_named(SeedSet *seeds, const char *name, bool is_named_by_user) {
  if (seed_named(seeds, name)) return;
  char *path = file_of_seed(name);
  const bool is_translated = needs_translation(name);
  Text contents = {0};
  Error ignored;
  const bool is_promising = is_plain_file(path) && file_read(path, &contents, &ignored) &&
                            (is_translated || looks_like_module(&contents));
  Seed seed = {arena_string(&seeds->arena, name), XXH64(text_string(&contents), contents.count, 0)};
  ARRAY_FREE(contents);
  free(path);
  seed.hash = hash_with_inputs(name, seed.hash);
  seeds->translated += is_translated;
  const bool has_room = seeds->list.count < MOST_LOADED_SEEDS &&
                        seeds->loaded_bytes < MOST_LOADED_BYTES &&
                        (!is_translated || seeds->translated <= MOST_TRANSLATED_SEEDS);
  if ((!has_room && is_promising) || load_now(seeds, &seed, is_named_by_user)) {
    add_seed(seeds, seed);
  }
}

static void add_builtins(SeedSet *seeds) {
  Text path = {0};
  for (size_t i = 0; i < builtin_seed_count; i++) {
    path.count = 0;
    text_format(&path, BUILTIN_PREFIX "%s", builtin_seeds[i].name);
    add_named(seeds, path.items, true);
  }
  ARRAY_FREE(path);
}

static bool add_synthetic(SeedSet *seeds, const char *name, Error *error) {
  SynthesisOptions options = {0};
  SynthesisOptions entries[POLICY_COUNT];
  if (!parse_synthetic_name(name, &options, error)) return false;
  if (options.has_seed) {
    add_named(seeds, name, true);
    return true;
  }
  const uint32_t count = split_by_policy(options, entries);
  for (uint32_t i = 0; i < count; i++) {
    Text path = {0};
    append_synthetic_name(entries[i], &path);
    Seed seed = {arena_string(&seeds->arena, path.items), .is_family = true, .program = entries[i]};
    ARRAY_FREE(path);
    if (!fit_environment(&seed.program, seeds->environment, error)) return false;
    if (!seed_named(seeds, seed.path)) add_seed(seeds, seed);
  }
  return true;
}

static bool is_there(const char *name) {
  char *path = file_of_seed(name);
  const bool exists = file_exists(path);
  free(path);
  return exists ||
         (starts_with(name, BUILTIN_PREFIX) && builtin_seed_named(name + strlen(BUILTIN_PREFIX)));
}

bool seeds_add(SeedSet *seeds, const char *path, const char *except, Error *error) {
  if (is_synthetic_name(path)) return add_synthetic(seeds, path, error);
  if (strcmp(path, BUILTIN_PREFIX) == 0) {
    add_builtins(seeds);
    return true;
  }
  const bool is_whole_folder = is_folder(path);
  Arena arena = {0};
  Strings names = {0};
  bool listed = true;
  if (is_whole_folder) {
    listed = list_seeds_of_folder(path, except, &arena, &names, error);
  } else if (is_there(path)) {
    list_seeds_of_file(path, &arena, &names);
  } else {
    listed = FAIL(error, "%s: there is no such file, folder or built-in seed", path);
  }
  FOR_EACH (char *const, name, names) add_named(seeds, *name, !is_whole_folder);
  ARRAY_FREE(names);
  arena_free(&arena);
  return listed;
}

void seeds_free(SeedSet *seeds) {
  FOR_EACH (Seed, seed, seeds->list) {
    if (seed->loaded) sequence_free(seed->loaded);
  }
  ARRAY_FREE(seeds->list);
  map_free(&seeds->index);
  ARRAY_FREE(seeds->skipped);
  ARRAY_FREE(seeds->warnings);
  arena_free(&seeds->arena);
}
