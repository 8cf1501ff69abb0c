#include "tests/support/seeds.h"

#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz/engine/builtin_seeds.h"
#include "ir/capability_table.h"
#include "ir/grammar.h"

extern char **environ;

enum { PROGRAMS_PER_POLICY = 2 };

static const char *const corpus_variables[] = {"SPVMORPH_EXTRA_CORPUS", "SPVMORPH_APPS"};

static void list_folder(const char *folder, Strings *paths) {
  Arena arena = {0};
  Strings files = {0};
  Error error;
  list_files(folder, NULL, &arena, &files, &error);
  FOR_EACH (char *const, file, files) {
    if ((ends_with(*file, ".spv") || ends_with(*file, ".spvasm")) &&
        !strstr(*file + strlen(folder) - 1, "/newer/")) {
      ARRAY_PUSH(*paths, copy_string(*file));
    }
  }
  ARRAY_FREE(files);
  arena_free(&arena);
}

static void list_programs(Strings *paths) {
  for (uint32_t number = 0; number < PROGRAMS_PER_POLICY * (POLICY_COUNT - 1); number++) {
    SynthesisOptions options = {true, number, 1 + number % (POLICY_COUNT - 1), .size = 250};
    Text name = {0};
    permit_all_capabilities(&options);
    append_synthetic_name(settle_options(options), &name);
    ARRAY_PUSH(*paths, name.items);
  }
}

Strings list_seeds(void) {
  Strings paths = {0};
  for (size_t i = 0; i < builtin_seed_count; i++) {
    Text path = {0};
    text_format(&path, BUILTIN_PREFIX "%s", builtin_seeds[i].name);
    ARRAY_PUSH(paths, path.items);
  }
  list_folder(TESTS_FOLDER "/awkward", &paths);
  list_programs(&paths);
  for (size_t i = 0; i < LENGTH(corpus_variables); i++) {
    const char *folder = getenv(corpus_variables[i]);
    if (folder && *folder) list_folder(folder, &paths);
  }
  return paths;
}

void free_paths(Strings *paths) {
  FOR_EACH (char *, path, *paths) free(*path);
  ARRAY_FREE(*paths);
}

void load_donors(DonorSet *donors) {
  const char *const paths[] = {BUILTIN_PREFIX, SYNTHETIC_PREFIX, TESTS_FOLDER "/awkward",
                               getenv("SPVMORPH_EXTRA_CORPUS")};
  Error error;
  for (size_t i = 0; i < LENGTH(paths); i++) {
    if (paths[i] && *paths[i]) donor_set_add(donors, paths[i], NULL, &error);
  }
  donor_set_check(donors, SIZE_MAX);
}

void choose_capabilities(Sequence *sequence, uint64_t number, Arena *arena) {
  Random random = {number};
  ARRAY_FREE(sequence->allowed_capabilities);
  if (random_below(&random, 3)) return;
  for (const Enumerant *each = capability_names; each->name; each++) {
    const bool of_types = starts_with(each->name, "Int") || starts_with(each->name, "Float") ||
                          starts_with(each->name, "AtomicFloat");
    const bool of_pointers = starts_with(each->name, "VariablePointers") ||
                             each->value == SpvCapabilityPhysicalStorageBufferAddresses;
    const uint32_t percent = of_types || of_pointers ? 40 : 5;
    if (random_chance(&random, is_transparent_capability(each->value) ? percent : 1)) {
      ARRAY_PUSH(sequence->allowed_capabilities, arena_string(arena, each->name));
    }
  }
  if (random_chance(&random, 30)) {
    ARRAY_PUSH(sequence->allowed_capabilities, arena_string(arena, NON_SEMANTIC_EXTENSION));
  }
}

void print_sequence_options(const Sequence *sequence, const DonorSet *donors) {
  FOR_EACH (char *const, path, donors->sources) printf(" --donors %s", *path);
  if (sequence->inexact) printf(" --inexact");
  if (sequence->inputs_supplied) printf(" --inputs-supplied");
  if (sequence->has_scratch_buffer) {
    printf(" --scratch-buffer %u:%u", sequence->scratch_buffer.set,
           sequence->scratch_buffer.binding);
  }
  FOR_EACH (char *const, name, sequence->allowed_capabilities)
    printf(" --allow-capability %s", *name);
}

const char *current_validator(void) {
  const char *path = getenv("SPVMORPH_CURRENT_SPIRV_VAL");
  return path && *path ? path : NULL;
}

bool current_validator_accepts(const Words *module, Environment environment, Error *error) {
  FILE *input = tmpfile();
  FILE *output = tmpfile();
  if (!input || !output) abort();
  fwrite(module->items, sizeof(uint32_t), module->count, input);
  rewind(input);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, fileno(output), STDERR_FILENO);
  Arena arena = {0};
  char *const arguments[] = {
      arena_string(&arena, current_validator()), arena_string(&arena, "--target-env"),
      arena_string(&arena, environment.target->name), arena_string(&arena, "-"), NULL};
  pid_t child = 0;
  int status = 0;
  if (posix_spawn(&child, arguments[0], &actions, NULL, arguments, environ) != 0 ||
      waitpid(child, &status, 0) != child) {
    fprintf(stderr, "cannot run %s\n", arguments[0]);
    abort();
  }
  rewind(output);
  error->message[fread(error->message, 1, sizeof error->message - 1, output)] = '\0';
  posix_spawn_file_actions_destroy(&actions);
  arena_free(&arena);
  fclose(input);
  fclose(output);
  return status == 0;
}
