/* The commands that list what the program carries: its kinds and its seeds. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "fuzz/cli/cli.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/oracle/phrase.h"
#include "ir/encoding.h"

typedef struct {
  CommonArgs common;
  const char *output;
} CorpusArgs;

static ExitStatus run_kinds(const void *parsed) {
  const CommonArgs *args = parsed;
  json_t *list = json_array();
  for (size_t i = 0; i < KIND_COUNT; i++) {
    json_array_append_new(list,
                          json_pack("{ss ss}", "name", kinds[i].name, "summary", kinds[i].summary));
    if (!args->json) printf("%-24s %s\n", kinds[i].name, kinds[i].summary);
  }
  if (args->json) print_json(json_pack("{sO}", "kinds", list));
  json_decref(list);
  return EXIT_DONE;
}

const Command kinds_command = {
    .name = "kinds",
    .usage = "kinds",
    .summary = "List the kinds of step, for --only and --except",
    .example = "spvmorph kinds --json",
    .args_size = sizeof(CommonArgs),
    .run = run_kinds,
};

static bool export_file(const char *folder, const char *name, const char *extension,
                        const void *bytes, size_t size, Error *error) {
  Text path = {0};
  text_format(&path, "%s/%s%s", folder, name, extension);
  OutputFile file = {path.items};
  text_append(&file.contents, bytes, size);
  const bool written = files_write(&file, 1, error);
  ARRAY_FREE(file.contents);
  ARRAY_FREE(path);
  return written;
}

static bool export_seed(const char *folder, const BuiltinSeed *seed, Error *error) {
  if (mkdir(folder, 0777) != 0 && !(errno == EEXIST && is_folder(folder))) {
    return FAIL(error, "%s: cannot create the folder: %s", folder, strerror(errno));
  }
  return export_file(folder, seed->name, ".spv", seed->module, seed->module_size, error) &&
         (!*seed->facts ||
          export_file(folder, seed->name, ".facts", seed->facts, strlen(seed->facts), error));
}

static void describe_seed(const CommonArgs *args, const char *name, const Module *module,
                          json_t *list) {
  Text stages = {0};
  char version[8];
  snprintf(version, sizeof version, "1.%u", module->version >> 8 & 0xFF);
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    text_format(&stages, "%s%s", stages.count ? "," : "", stage_name(module, entry_point));
  }
  json_array_append_new(
      list, json_pack("{ss ss ss sI}", "name", name, "version", version, "stages",
                      text_string(&stages), "instructions", (json_int_t)module->seed_count));
  if (prints_text(args)) {
    printf("%-24s SPIR-V %s %6u instructions  %s\n", name, version, module->seed_count,
           text_string(&stages));
  }
  ARRAY_FREE(stages);
}

static bool list_seed(const CommonArgs *args, const BuiltinSeed *seed, json_t *list, Error *error) {
  Environment environment = {0};
  Words words = {0};
  Module module = {0};
  const bool read = decode_module(seed->module, seed->module_size, &environment, &words, error) &&
                    module_read(&module, &words, environment, error);
  if (read) describe_seed(args, seed->name, &module, list);
  module_free(&module);
  ARRAY_FREE(words);
  return read || FAIL_IN(error, BUILTIN_PREFIX "%s", seed->name);
}

static ExitStatus run_corpus(const void *parsed) {
  const CorpusArgs *args = parsed;
  json_t *list = json_array();
  Error error;
  bool done = true;
  for (size_t i = 0; done && i < builtin_seed_count; i++) {
    done = (!args->output || export_seed(args->output, &builtin_seeds[i], &error)) &&
           list_seed(&args->common, &builtin_seeds[i], list, &error);
  }
  if (done && args->common.json) print_json(json_pack("{sO}", "seeds", list));
  json_decref(list);
  return done ? EXIT_DONE : complain(&error);
}

const Command corpus_command = {
    .name = "corpus",
    .usage = "corpus [-o FOLDER]",
    .summary = "List the built-in seeds, which other commands take as " BUILTIN_PREFIX
               "NAME, or write them out",
    .example = "spvmorph corpus -o seeds",
    .args_size = sizeof(CorpusArgs),
    .groups = {TAKES(GROUP_OUTPUT, CorpusArgs, output)},
    .output_is_optional = true,
    .output_is_folder = true,
    .run = run_corpus,
};
