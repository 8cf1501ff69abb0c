/* spirv-fuzz's command line, restated as the options of `fuzz`, `replay` or `shrink`. */
#include "fuzz/cli/cli.h"

static bool check_mode(const void *parsed, Error *error) {
  const CompatArgs *args = parsed;
  if (!args->common.input_count) return FAIL(error, "the input module is missing");
  if (!args->output) return FAIL(error, "the output is missing: -o OUT.spv");
  if (args->to_replay && args->to_shrink) {
    return FAIL(error, "--replay and --shrink exclude each other");
  }
  if (args->donors && (args->to_replay || args->to_shrink)) {
    return FAIL(error, "--donors is for fuzzing; a sequence holds the code that was donated");
  }
  const char *test = args->common.inputs[1];
  if (args->to_shrink) return test || FAIL(error, "--shrink needs a test after --");
  return !test || FAIL(error, "unexpected argument '%s'; only --shrink takes a test", test);
}

static ExitStatus run_on_sequence(const CompatArgs *args) {
  char *sequence = copy_string(args->to_replay ? args->to_replay : args->to_shrink);
  const char *module = args->common.inputs[0];
  const CommonArgs common = {&sequence, 1, .json = args->common.json, .quiet = args->common.quiet,
                             .as_spirv_fuzz = true};
  const ReplayArgs replay = {common, args->output, args->environment, .module = module,
                             .range = args->range};
  /* A test that was written for spirv-fuzz expects to have its device and its files to itself. */
  const ShrinkArgs shrink = {
      {common, args->output, args->environment, .test = args->common.inputs + 1, .jobs = 1,
       .max_tests = args->max_tests, .candidate_prefix = args->candidate_prefix},
      .module = module};
  const ExitStatus status =
      args->to_replay ? replay_command.run(&replay) : shrink_command.run(&shrink);
  free(sequence);
  return status;
}

static ExitStatus run_compat(const void *parsed) {
  const CompatArgs *args = parsed;
  if (args->to_replay || args->to_shrink) return run_on_sequence(args);
  const char *donors = args->donors;
  return fuzz_command.run(
      &(FuzzArgs){args->common, args->output, args->environment, .seed = args->seed,
                  .generation.donors = {&donors, donors != NULL}, .steps = args->steps,
                  .all_kinds = args->all_kinds, .for_wgsl = args->for_wgsl});
}

const Command compat_command = {
    .name = "compat",
    .usage =
        "compat IN -o OUT --donors=LIST [options]\n"
        "       spvmorph compat IN -o OUT --replay=SEQUENCE [options]\n"
        "       spvmorph compat IN -o OUT --shrink=SEQUENCE [options] -- TEST ARGS..",
    .summary = "Take the command line of spirv-fuzz, as the program also does under that name",
    .example = "spvmorph compat shader.spv -o variant.spv --donors=donors.txt --seed=1",
    .args_size = sizeof(CompatArgs),
    .defaults =
        &(const CompatArgs){
            .common.as_spirv_fuzz = true, .steps = DEFAULT_FUZZ_STEPS, .range = ALL_STEPS},
    .groups = {{GROUP_COMPAT},
               TAKES(GROUP_OUTPUT, CompatArgs, output),
               TAKES(GROUP_ENVIRONMENT, CompatArgs, environment),
               TAKES(GROUP_SEED, CompatArgs, seed),
               TAKES(GROUP_STEPS, CompatArgs, steps)},
    .takes_more_inputs = true,
    .run = run_compat,
    .check = check_mode,
};
