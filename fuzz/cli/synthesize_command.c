#include <stdio.h>

#include "base/file.h"
#include "fuzz/cli/cli.h"
#include "ir/validator.h"

/* An option overrides what the name says. */
static bool choose_options(const SynthesizeArgs *args, SynthesisOptions *options, Error *error) {
  if (args->common.input_count && !parse_synthetic_name(args->common.inputs[0], options, error)) {
    return false;
  }
  if (args->policy) options->policy = (Policy)args->policy;
  if (args->stage) options->stage = args->stage;
  if (args->size) options->size = args->size;
  FOR_EACH (const char *const, name, args->capabilities) permit_capability(options, *name);
  if (!fit_environment(options, args->environment, error)) return false;
  if (args->seed.given || !options->has_seed) options->seed = choose_random_seed(args->seed);
  if (!args->seed.given && !options->has_seed) {
    say("using --seed %llu", (unsigned long long)options->seed);
  }
  options->has_seed = true;
  *options = settle_options(*options);
  return true;
}

static const TargetEnv *lowest_vulkan(uint32_t version) {
  const TargetEnv *target = target_envs;
  while (target->spirv_version < version) target++;
  return target;
}

static void print_program(const SynthesizeArgs *args, SynthesisOptions options, const char *name,
                          const Module *module) {
  const uint32_t stages =
      stages_of_entry_point(module, section_start(module, SECTION_ENTRY_POINTS));
  const char *stage = enumerant_name(synthesized_stage_names, stages);
  if (prints_text(&args->common)) {
    printf("%s: a %s shader of %u instructions for %s, named %s\n", args->output, stage,
           module->seed_count, module->environment.target->name, name);
  }
  if (!args->common.json) return;
  json_t *capabilities = json_array();
  FOR_EACH_IN_SECTION (at, module, SECTION_CAPABILITIES) {
    const char *capability = enumerant_name(capability_names, operand_at(module, at, 0));
    json_array_append_new(capabilities, json_string(capability));
  }
  print_json(json_pack("{so ss so ss ss sI ss so}", "output", json_text(args->output), "name", name,
                       "seed", json_seed(options.seed), "policy",
                       enumerant_name(policy_names, options.policy), "stage", stage, "instructions",
                       (json_int_t)module->seed_count, "targetEnv",
                       module->environment.target->name, "capabilities", capabilities));
}

static ExitStatus write_program(const SynthesizeArgs *args, SynthesisOptions options,
                                const char *name, const Words *words) {
  Environment environment = args->environment;
  if (!environment.target) environment.target = lowest_vulkan(words->items[HEADER_VERSION]);
  OutputFile file = {args->output};
  Module module = {0};
  Error error;
  ExitStatus status = EXIT_DONE;
  /* An invalid program is written too, for the bug report. */
  if (!encode_module_for(file.path, words, &file.contents, &error) ||
      !files_write(&file, 1, &error)) {
    status = complain(&error);
  } else if (is_valid_in(environment, words, &error) &&
             module_read(&module, words, environment, &error)) {
    print_program(args, options, name, &module);
  } else {
    say("internal error: %s is invalid: %s", name, error.message);
    status = EXIT_OUR_FAULT;
  }
  module_free(&module);
  ARRAY_FREE(file.contents);
  return status;
}

static ExitStatus run_synthesize(const void *parsed) {
  const SynthesizeArgs *args = parsed;
  SynthesisOptions options = {0};
  Error error;
  if (!file_check_writable(args->output, &error) || !choose_options(args, &options, &error)) {
    return complain(&error);
  }
  Words words = {0};
  Text name = {0};
  synthesize(options, &words);
  append_synthetic_name(options, &name);
  const ExitStatus status = write_program(args, options, name.items, &words);
  ARRAY_FREE(name);
  ARRAY_FREE(words);
  return status;
}

static bool check_synthesize(const void *parsed, Error *error) {
  const CommonArgs *args = parsed;
  return args->input_count < 2 || FAIL(error, "unexpected argument '%s'", args->inputs[1]);
}

const Command synthesize_command = {
    .name = "synthesize",
    .usage = "synthesize [" SYNTHETIC_PREFIX "NAME] -o OUT.spv [options]",
    .summary = "Write a random shader that has no undefined behaviour, and exact results",
    .example = "spvmorph synthesize -o shader.spv --seed 1 --policy loops --allow-capability Int64",
    .args_size = sizeof(SynthesizeArgs),
    .groups = {{GROUP_SYNTHESIZE},
               TAKES(GROUP_OUTPUT, SynthesizeArgs, output),
               TAKES(GROUP_ENVIRONMENT, SynthesizeArgs, environment),
               TAKES(GROUP_SEED, SynthesizeArgs, seed)},
    .takes_more_inputs = true,
    .run = run_synthesize,
    .check = check_synthesize,
};
