/* The commands that look at one module: `inspect` and `normalize`. */
#include <stdio.h>

#include "base/file.h"
#include "fuzz/cli/cli.h"
#include "fuzz/report/inspect/inspect.h"
#include "fuzz/report/inspect/mend.h"

static ExitStatus print_sheet(const Options *options, Sheet *sheet, ExitStatus status) {
  if (status == EXIT_DONE && options->json) print_json(json_incref(sheet->json));
  if (status == EXIT_DONE && !options->json && !options->quiet) {
    fputs(text_string(&sheet->text), stdout);
  }
  json_decref(sheet->json);
  ARRAY_FREE(sheet->text);
  return status;
}

static bool load_for_inspection(const Options *options, Sequence *sequence, Error *error) {
  const char *path = options->inputs[0];
  *sequence = (Sequence){.environment = options->environment};
  if (load_seed_or_sequence(sequence, path, options->facts, error)) return true;
  sequence_free(sequence);
  *sequence = (Sequence){.environment = options->environment, .seed_source = path};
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

static ExitStatus inspect_variant(const Sequence *sequence, const Variant *seed, Sheet *sheet) {
  Growth growth;
  const bool valid = replay_input(&growth, sequence, seed);
  if (valid) {
    inspect_module(&growth.variant.module, sheet);
    inspect_sequence(sequence, &growth, sheet);
  }
  growth_free(&growth);
  return valid ? EXIT_DONE : EXIT_OUR_FAULT;
}

static ExitStatus run_inspect(const Options *options) {
  Sequence sequence;
  Variant seed = {0};
  Sheet sheet = {json_object()};
  Error error;
  const bool ready =
      load_for_inspection(options, &sequence, &error) && start_variant(&sequence, &seed, &error);
  const ExitStatus status = ready ? inspect_variant(&sequence, &seed, &sheet) : complain(&error);
  variant_free(&seed);
  sequence_free(&sequence);
  return print_sheet(options, &sheet, status);
}

const Command inspect_command = {
    .name = "inspect",
    .usage = "inspect IN [options]",
    .summary =
        "Show a module's interface, capabilities, atomics and built-ins, or a sequence's steps",
    .example = "spvmorph inspect shader.spv --json",
    .groups = TAKES_ENVIRONMENT | TAKES_FACTS,
    .input_count = 1,
    .run = run_inspect,
};

static ExitStatus write_normalized(const Options *options, Module *module, Words *words,
                                   Sheet *sheet) {
  const uint64_t original = hash_module(words);
  OutputFile file = {options->output};
  Error error;
  normalize(module, sheet);
  module_write(module, words);
  if (!is_valid_in(module->environment, words, &error)) {
    say("error: normalizing %s gave an invalid module, which is a bug in spvmorph or in spirv-val\n"
        "  spirv-val: %s",
        options->inputs[0], error.message);
    return EXIT_OUR_FAULT;
  }
  const bool changed = hash_module(words) != original;
  const char *target = module->environment.target->name;
  json_object_update_new(sheet->json, json_pack("{so ss sb}", "output", json_text(file.path),
                                                "targetEnv", target, "changed", changed));
  const bool written =
      encode_module_for(file.path, words, &file.contents, &error) && files_write(&file, 1, &error);
  ARRAY_FREE(file.contents);
  if (written && !options->json && !options->quiet) {
    printf("%s: %s, for %s\n", file.path, changed ? "normalized" : "nothing to change", target);
  }
  return written ? EXIT_DONE : complain(&error);
}

static ExitStatus run_normalize(const Options *options) {
  const char *path = options->inputs[0];
  Environment environment = options->environment;
  Words words = {0};
  Module module = {0};
  Sheet sheet = {json_object()};
  Error error;
  const bool ready =
      check_output(options->output, &path, 1, &error) &&
      load_module_if(path, &environment, &words, is_valid_once_merged, &error) &&
      (module_read(&module, &words, environment, &error) || FAIL_IN(&error, "%s", path));
  const ExitStatus status =
      ready ? write_normalized(options, &module, &words, &sheet) : complain(&error);
  module_free(&module);
  ARRAY_FREE(words);
  return print_sheet(options, &sheet, status);
}

const Command normalize_command = {
    .name = "normalize",
    .usage = "normalize IN -o OUT.spv [options]",
    .summary = "Merge duplicate built-in variables, and remove capabilities that are not needed",
    .example = "spvmorph normalize linked.spv -o clean.spv",
    .groups = TAKES_OUTPUT | TAKES_ENVIRONMENT,
    .input_count = 1,
    .needs_output = true,
    .run = run_normalize,
};
