#include "fuzz/campaign/seeds.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/donors.h"
#include "fuzz/engine/sequence_files.h"

static bool load(Sequence *sequence, const char *path, Text *warnings, Error *error) {
  struct stat status;
  /* Reading a pipe or a device might never end. */
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) {
    return FAIL(error, "%s: it is not a plain file", path);
  }
  Variant variant = {0};
  const bool loaded =
      load_seed(sequence, path, NULL, error) && sequence_start(sequence, &variant, warnings, error);
  variant_free(&variant);
  return loaded;
}

static void add_file(SeedSet *seeds, const char *path) {
  Sequence sequence = {.environment = seeds->environment};
  Error error;
  if (load(&sequence, path, &seeds->warnings, &error)) {
    ARRAY_PUSH(seeds->sequences, sequence);
    return;
  }
  sequence_free(&sequence);
  const SkippedFile skipped = {arena_string(&seeds->arena, path),
                               arena_string(&seeds->arena, error.message)};
  ARRAY_PUSH(seeds->skipped, skipped);
}

static void add_builtins(SeedSet *seeds) {
  Text path = {0};
  for (size_t i = 0; i < builtin_seed_count; i++) {
    path.count = 0;
    text_format(&path, BUILTIN_PREFIX "%s", builtin_seeds[i].name);
    add_file(seeds, path.items);
  }
  ARRAY_FREE(path);
}

bool seeds_add(SeedSet *seeds, const char *path, const char *except, Error *error) {
  if (strcmp(path, BUILTIN_PREFIX) == 0) {
    add_builtins(seeds);
    return true;
  }
  if (!is_folder(path)) {
    const bool exists = file_exists(path) || (starts_with(path, BUILTIN_PREFIX) &&
                                              builtin_seed_named(path + strlen(BUILTIN_PREFIX)));
    if (exists) add_file(seeds, path);
    return exists || FAIL(error, "%s: there is no such file, folder or built-in seed", path);
  }
  Strings paths = {0};
  const bool listed = list_files(path, except, &seeds->arena, &paths, error);
  FOR_EACH (char *const, file, paths) {
    if (!accompanies_module(*file)) add_file(seeds, *file);
  }
  ARRAY_FREE(paths);
  return listed;
}

void seeds_free(SeedSet *seeds) {
  FOR_EACH (Sequence, sequence, seeds->sequences) sequence_free(sequence);
  ARRAY_FREE(seeds->sequences);
  ARRAY_FREE(seeds->skipped);
  ARRAY_FREE(seeds->warnings);
  arena_free(&seeds->arena);
}
