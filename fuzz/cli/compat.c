/* spirv-fuzz's command line, restated as the options of `fuzz`, `replay` or `shrink`. */
#include "fuzz/cli/cli.h"

/* The input module and then the test's words, which may stand on either side of a `--`. Null past
 * the last, which is as far as `index` may go. */
static const char *word_at(const Options *options, size_t index) {
  if (index < options->input_count) return options->inputs[index];
  return options->test ? options->test[index - options->input_count] : NULL;
}

static bool check_mode(const Options *options, Error *error) {
  if (!word_at(options, 0)) return FAIL(error, "the input module is missing");
  if (!options->output) return FAIL(error, "the output is missing: -o OUT.spv");
  if (options->to_replay && options->to_shrink) {
    return FAIL(error, "--replay and --shrink exclude each other");
  }
  if (options->donors.count && (options->to_replay || options->to_shrink)) {
    return FAIL(error, "--donors is for fuzzing; a sequence holds the code that was donated");
  }
  const char *test = word_at(options, 1);
  if (options->to_shrink) return test || FAIL(error, "--shrink needs a test after --");
  return !test || FAIL(error, "unexpected argument '%s'; only --shrink takes a test", test);
}

static ExitStatus shrink_with_test(const Options *options, Options restated) {
  Arena arena = {0};
  Strings test = {0};
  for (size_t i = 1; word_at(options, i); i++) {
    ARRAY_PUSH(test, arena_string(&arena, word_at(options, i)));
  }
  ARRAY_PUSH(test, NULL);
  restated.test = test.items;
  /* A test that was written for spirv-fuzz expects to have its device and its files to itself. */
  restated.jobs = 1;
  const ExitStatus status = shrink_command.run(&restated);
  ARRAY_FREE(test);
  arena_free(&arena);
  return status;
}

static ExitStatus run_compat(const Options *options) {
  const char *module = word_at(options, 0);
  const char *sequence = options->to_replay ? options->to_replay : options->to_shrink;
  Options restated = *options;
  restated.inputs = (const char *[]){sequence ? sequence : module, NULL};
  restated.input_count = 1;
  if (!sequence) return fuzz_command.run(&restated);
  restated.module = module;
  return options->to_replay ? replay_command.run(&restated) : shrink_with_test(options, restated);
}

const Command compat_command = {
    .name = "compat",
    .usage =
        "compat IN -o OUT --donors=LIST [options]\n"
        "       spvmorph compat IN -o OUT --replay=SEQUENCE [options]\n"
        "       spvmorph compat IN -o OUT --shrink=SEQUENCE [options] -- TEST ARGS..",
    .summary = "Take the command line of spirv-fuzz, as the program also does under that name",
    .example = "spvmorph compat shader.spv -o variant.spv --donors=donors.txt --seed=1",
    .groups = TAKES_OUTPUT | TAKES_ENVIRONMENT | TAKES_STEPS | TAKES_COMPAT,
    .takes_more_inputs = true,
    .run = run_compat,
    .check = check_mode,
};
