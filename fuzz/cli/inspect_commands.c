/* The commands that look at one module: `inspect` and `normalize`. */
#include <stdio.h>

#include "base/file.h"
#include "fuzz/cli/cli.h"
#include "fuzz/report/inspect/inspect.h"
#include "fuzz/report/inspect/valid_once_merged.h"

typedef struct {
  CommonArgs common;
  const char *facts;
  Environment environment;
} InspectArgs;

typedef struct {
  CommonArgs common;
  const char *output;
  Environment environment;
} NormalizeArgs;

static ExitStatus print_description(const CommonArgs *args, Description *description,
                                    ExitStatus status) {
  if (status == EXIT_DONE && args->json) print_json(json_incref(description->json));
  if (status == EXIT_DONE && prints_text(args)) fputs(text_string(&description->text), stdout);
  json_decref(description->json);
  ARRAY_FREE(description->text);
  return status;
}

static bool load_for_inspection(const InspectArgs *args, Sequence *sequence, Error *error) {
  const char *path = args->common.inputs[0];
  *sequence = (Sequence){.environment = args->environment};
  if (load_seed_or_sequence(sequence, path, args->facts, error)) return true;
  sequence_free(sequence);
  *sequence = (Sequence){.environment = args->environment, .seed_source = path};
  Error again;
  if (!load_module_if(path, &sequence->environment, &sequence->seed, is_valid_once_merged,
                      &again) ||
      is_valid_in(sequence->environment, &sequence->seed, &again)) {
    return false;
  }
  say("warning: %s is invalid because of duplicate built-ins, which `spvmorph normalize` mends; "
      "its facts are not read",
      path);
  return true;
}

static ExitStatus inspect_variant(const Sequence *sequence, const Variant *seed,
                                  Description *description) {
  Growth growth;
  const bool valid = replay_input(&growth, sequence, seed);
  if (valid) {
    inspect_module(&growth.variant.module, description);
    inspect_sequence(sequence, &growth, description);
  }
  growth_free(&growth);
  return valid ? EXIT_DONE : EXIT_OUR_FAULT;
}

static ExitStatus run_inspect(const void *parsed) {
  const InspectArgs *args = parsed;
  Sequence sequence;
  Variant seed = {0};
  Description description = {json_object()};
  Error error;
  const bool ready =
      load_for_inspection(args, &sequence, &error) && start_variant(&sequence, &seed, &error);
  const ExitStatus status =
      ready ? inspect_variant(&sequence, &seed, &description) : complain(&error);
  variant_free(&seed);
  sequence_free(&sequence);
  return print_description(&args->common, &description, status);
}

const Command inspect_command = {
    .name = "inspect",
    .usage = "inspect IN [options]",
    .summary =
        "Show a module's interface, capabilities, atomics and built-ins, or a sequence's steps",
    .example = "spvmorph inspect shader.spv --json",
    .args_size = sizeof(InspectArgs),
    .groups = {TAKES(GROUP_ENVIRONMENT, InspectArgs, environment),
               TAKES(GROUP_FACTS, InspectArgs, facts)},
    .input_count = 1,
    .run = run_inspect,
};

static ExitStatus write_normalized(const NormalizeArgs *args, Module *module, Words *words,
                                   Description *description) {
  const uint64_t original = hash_module(words);
  OutputFile file = {args->output};
  Error error;
  normalize(module, description);
  module_write(module, words);
  if (!is_valid_in(module->environment, words, &error)) {
    say("error: normalizing %s gave an invalid module, which is a bug in spvmorph or in spirv-val\n"
        "  spirv-val: %s",
        args->common.inputs[0], error.message);
    return EXIT_OUR_FAULT;
  }
  const bool changed = hash_module(words) != original;
  const char *target = module->environment.target->name;
  json_object_update_new(description->json, json_pack("{so ss sb}", "output", json_text(file.path),
                                                      "targetEnv", target, "changed", changed));
  const bool written =
      encode_module_for(file.path, words, &file.contents, &error) && files_write(&file, 1, &error);
  ARRAY_FREE(file.contents);
  if (written && prints_text(&args->common)) {
    printf("%s: %s, for %s\n", file.path, changed ? "normalized" : "nothing to change", target);
  }
  return written ? EXIT_DONE : complain(&error);
}

static ExitStatus run_normalize(const void *parsed) {
  const NormalizeArgs *args = parsed;
  const char *path = args->common.inputs[0];
  Environment environment = args->environment;
  Words words = {0};
  Module module = {0};
  Description description = {json_object()};
  Error error;
  const bool ready =
      check_output(args->output, &path, 1, &error) &&
      load_module_if(path, &environment, &words, is_valid_once_merged, &error) &&
      (module_read(&module, &words, environment, &error) || FAIL_IN(&error, "%s", path));
  const ExitStatus status =
      ready ? write_normalized(args, &module, &words, &description) : complain(&error);
  module_free(&module);
  ARRAY_FREE(words);
  return print_description(&args->common, &description, status);
}

const Command normalize_command = {
    .name = "normalize",
    .usage = "normalize IN -o OUT.spv [options]",
    .summary = "Merge duplicate built-in variables, and remove capabilities that are not needed",
    .example = "spvmorph normalize linked.spv -o clean.spv",
    .args_size = sizeof(NormalizeArgs),
    .groups = {TAKES(GROUP_ENVIRONMENT, NormalizeArgs, environment),
               TAKES(GROUP_OUTPUT, NormalizeArgs, output)},
    .input_count = 1,
    .run = run_normalize,
};
