#include "fuzz/engine/donors.h"

#include <string.h>
#include <xxhash.h>

#include "base/file.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/sequence_files.h"

/* A step takes one function, so a larger program would only cost time. */
enum { DONOR_SIZE = 400 };

static bool draw_builtin(void *context, uint64_t choice, Words *module) {
  (void)context;
  const BuiltinSeed *seed = &builtin_seeds[choice % builtin_seed_count];
  Error error;
  return decode_module_if(seed->module, seed->module_size, &(Environment){0}, module, is_any_module,
                          &error);
}

const Donors builtin_donors = {draw_builtin};

static bool check(DonorSet *set, DonorFile *file) {
  if (file->skip_reason || file->module.count || file->is_synthetic) return !file->skip_reason;
  Text *contents = &file->contents;
  Error error;
  const bool valid =
      (contents->items || read_seed_file(file->path, NULL, contents, &error)) &&
      (decode_module(contents->items, contents->count, &(Environment){0}, &file->module, &error) ||
       FAIL_IN(&error, "%s", file->path));
  if (!valid) file->skip_reason = arena_string(&set->arena, error.message);
  ARRAY_FREE(*contents);
  return valid;
}

/* Donation leaves out what the recipient has no capability for. */
static void synthesize_donor(SynthesisOptions options, uint64_t choice, Words *module) {
  if (!options.has_seed) {
    options.seed = choice;
    if (!options.size) options.size = DONOR_SIZE;
    permit_all_capabilities(&options);
  }
  synthesize(options, module);
}

/* Each file gets a score from the choice and its contents, and the best good one wins. */
static bool draw_file(void *context, uint64_t choice, Words *module) {
  DonorSet *set = context;
  DonorFile *best = NULL;
  do {
    best = NULL;
    FOR_EACH (DonorFile, file, set->files) {
      if (file->skip_reason) continue;
      if (!best || mix_bits(file->hash ^ choice) > mix_bits(best->hash ^ choice)) best = file;
    }
  } while (best && !check(set, best));
  if (best) ARRAY_COPY(*module, best->module);
  if (best && best->is_synthetic) synthesize_donor(best->program, choice, module);
  return best != NULL;
}

/* Takes the contents, which are those of the seed's file. `skip_reason` is null if they could be
 * read. */
static void keep(DonorSet *set, const char *name, Text contents, const Error *skip_reason) {
  char *path = file_of_seed(name);
  const char *shader = name + strlen(path);
  const uint64_t salt = *shader ? XXH64(shader, strlen(shader), 0) : 0;
  DonorFile file = {
      arena_string(&set->arena, name), contents,
      XXH64(text_string(&contents), contents.count, salt),
      looks_like_module(&contents) || needs_translation(name),
      .skip_reason = skip_reason ? arena_string(&set->arena, skip_reason->message) : NULL};
  if (is_plain_file(path)) ARRAY_FREE(file.contents);
  ARRAY_PUSH(set->files, file);
  free(path);
}

static void add_seed(DonorSet *set, const char *name) {
  if (set->skips_translation && needs_translation(name)) return;
  char *path = file_of_seed(name);
  Text contents = {0};
  Error error;
  /* Reading a pipe or a device might never end. */
  const bool read = file_exists(path) && !is_plain_file(path) && !is_folder(path)
                        ? FAIL(&error, "%s: it is not a plain file", path)
                        : file_read(path, &contents, &error);
  keep(set, name, contents, read ? NULL : &error);
  free(path);
}

static void add_file(DonorSet *set, const char *path) {
  Strings names = {0};
  list_seeds_of_file(path, &set->arena, &names);
  FOR_EACH (char *const, name, names) add_seed(set, *name);
  ARRAY_FREE(names);
}

static bool add_builtins(DonorSet *set, const char *path) {
  if (!starts_with(path, BUILTIN_PREFIX) || file_exists(path)) return false;
  const char *name = path + strlen(BUILTIN_PREFIX);
  for (const BuiltinSeed *seed = builtin_seeds; seed < builtin_seeds + builtin_seed_count; seed++) {
    if (*name && strcmp(name, seed->name) != 0) continue;
    Text contents = {0};
    text_append(&contents, seed->module, seed->module_size);
    keep(set, path, contents, NULL);
  }
  return !*name || builtin_seed_named(name);
}

static bool add_synthetic(DonorSet *set, const char *name, Error *error) {
  SynthesisOptions options = {0};
  SynthesisOptions entries[POLICY_COUNT];
  if (!parse_synthetic_name(name, &options, error)) return false;
  const uint32_t count = split_by_policy(options, entries);
  for (uint32_t i = 0; i < count; i++) {
    const DonorFile file = {arena_string(&set->arena, name), .hash = XXH64(name, strlen(name), i),
                            .is_synthetic = true, .program = entries[i]};
    ARRAY_PUSH(set->files, file);
  }
  return true;
}

static void add_folder(DonorSet *set, const char *folder, const char *except) {
  Strings paths = {0};
  Error error;
  if (!list_seeds_of_folder(folder, except, &set->arena, &paths, &error)) {
    keep(set, folder, (Text){0}, &error);
  }
  FOR_EACH (char *const, path, paths) add_seed(set, *path);
  ARRAY_FREE(paths);
}

/* A relative path starts at the current folder or, if nothing is there, at the list's. */
static void add_listed(DonorSet *set, const char *list, const char *line, const char *except) {
  Error error;
  if (is_synthetic_name(line)) {
    if (!add_synthetic(set, line, &error)) keep(set, line, (Text){0}, &error);
    return;
  }
  if (add_builtins(set, line)) return;
  const char *slash = strrchr(list, '/');
  Text beside = {0};
  text_format(&beside, "%.*s%s", slash ? (int)(slash + 1 - list) : 0, list, line);
  const char *path = !file_exists(line) && file_exists(beside.items) ? beside.items : line;
  if (is_folder(path)) {
    add_folder(set, path, except);
  } else {
    add_file(set, path);
  }
  ARRAY_FREE(beside);
}

static void add_list(DonorSet *set, const char *list, const char *text, const char *except) {
  Text line = {0};
  while (*(text += strspn(text, " \t\r\n"))) {
    size_t length = strcspn(text, "\r\n");
    while (text[length - 1] == ' ' || text[length - 1] == '\t') length--;
    line.count = 0;
    text_append(&line, text, length);
    add_listed(set, list, line.items, except);
    text += length;
  }
  ARRAY_FREE(line);
}

static void add_module_or_list(DonorSet *set, const char *path, const char *except) {
  Text contents = {0};
  Text text = {0};
  Error error;
  const bool read = file_read(path, &contents, &error);
  text_append(&text, text_string(&contents), contents.count);
  text_normalize_encoding(&text);
  if (read && !looks_like_module(&text) && strlen(text_string(&text)) == text.count &&
      !ends_with(path, ".spv") && !ends_with(path, ".spvasm")) {
    add_list(set, path, text_string(&text), except);
    ARRAY_FREE(contents);
  } else {
    keep(set, path, contents, read ? NULL : &error);
  }
  ARRAY_FREE(text);
}

void donor_set_init(DonorSet *set) { set->donors = (Donors){draw_file, set}; }

bool donor_set_add_module(DonorSet *set, const void *bytes, size_t size, Error *error) {
  DonorFile file = {.hash = XXH64(bytes, size, 0)};
  const bool valid = decode_module(bytes, size, &(Environment){0}, &file.module, error);
  if (valid) {
    ARRAY_PUSH(set->files, file);
  } else {
    ARRAY_FREE(file.module);
  }
  return valid;
}

bool donor_set_add(DonorSet *set, const char *path, const char *except, Error *error) {
  donor_set_init(set);
  ARRAY_PUSH(set->sources, arena_string(&set->arena, path));
  if (is_synthetic_name(path)) return add_synthetic(set, path, error);
  if (is_folder(path)) {
    add_folder(set, path, except);
  } else if (needs_translation(path)) {
    add_file(set, path);
  } else if (file_exists(path)) {
    add_module_or_list(set, path, except);
  } else if (!add_builtins(set, path)) {
    return FAIL(error, "%s: there is no such folder, module or list of donors", path);
  }
  return true;
}

bool donor_set_add_corpus(DonorSet *set, const char *path, const char *except, Error *error) {
  set->skips_translation = true;
  return donor_set_add(set, path, except, error);
}

void donor_set_check(DonorSet *set, size_t bytes) {
  size_t checked = 0;
  FOR_EACH (DonorFile, file, set->files) {
    if (checked >= bytes && file->looks_like_module) continue;
    if (check(set, file)) checked += file->module.count * sizeof(uint32_t);
  }
}

void donor_set_free(DonorSet *set) {
  FOR_EACH (DonorFile, file, set->files) {
    ARRAY_FREE(file->contents);
    ARRAY_FREE(file->module);
  }
  ARRAY_FREE(set->files);
  ARRAY_FREE(set->sources);
  arena_free(&set->arena);
}
