#include "fuzz/formats/seed_files.h"

#include "base/command_line.h"
#include "base/file.h"
#include "fuzz/formats/amber/seeds.h"
#include "fuzz/formats/shader_source.h"
#include "ir/encoding.h"

bool needs_translation(const char *name) {
  return script_path_length(name) || stage_of_source(name);
}

char *file_of_seed(const char *name) {
  char *path = copy_string(name);
  const size_t length = script_path_length(name);
  if (length) path[length] = '\0';
  return path;
}

bool read_seed_file(const char *name, const TargetEnv *target, Text *contents, Error *error) {
  if (script_path_length(name)) return read_amber_shader(name, target, contents, error);
  if (!file_read_input(name, contents, error)) return false;
  if (!stage_of_source(name) || is_spirv_binary(contents->items, contents->count)) return true;
  /* Test suites give assembly a stage's extension too. */
  text_normalize_encoding(contents);
  return looks_like_module(contents) || compile_source_file(name, target, contents, error) ||
         FAIL_IN(error, "%s", name);
}

/* Takes the path. */
static char *if_present(char *path) {
  struct stat status;
  if (lstat(path, &status) == 0) return path;
  free(path);
  return NULL;
}

char *file_beside(const char *name, const char *extension) {
  const size_t script = script_path_length(name);
  if (is_dash(name) || (script && name[script])) return NULL;
  /* So a.vert and a.frag can each have their own. */
  Text whole = {0};
  if (stage_of_source(name)) text_format(&whole, "%s%s", name, extension);
  char *own = whole.items ? if_present(whole.items) : NULL;
  return own ? own : if_present(path_with_extension(name, extension));
}

void list_seeds_of_file(const char *path, Arena *arena, Strings *names) {
  if (ends_with(path, AMBER_EXTENSION)) {
    list_amber_seeds(path, arena, names);
  } else {
    add_word(names, arena, "%s", path);
  }
}

static bool accompanies_module(const char *path) {
  return ends_with(path, FACTS_EXTENSION) || ends_with(path, BINARY_SEQUENCE_EXTENSION) ||
         ends_with(path, JSON_SEQUENCE_EXTENSION) || ends_with(path, INPUTS_EXTENSION);
}

bool list_seeds_of_folder(const char *folder, const char *except, Arena *arena, Strings *names,
                          Error *error) {
  Strings paths = {0};
  const bool listed = list_files(folder, except, arena, &paths, error);
  FOR_EACH (char *const, path, paths) {
    if (!accompanies_module(*path) && !has_compiled_twin(*path)) {
      list_seeds_of_file(*path, arena, names);
    }
  }
  ARRAY_FREE(paths);
  return listed;
}
