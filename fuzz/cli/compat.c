/* spirv-fuzz's command line, restated as that of `fuzz`, `replay` or `shrink`. */
#include <stdio.h>
#include <string.h>

#include "fuzz/cli/cli.h"

#define USAGE                                                                          \
  "Usage: spvmorph compat IN -o OUT --donors=LIST [--seed=N] [--enable-all-passes]\n"  \
  "                       [--fuzzing-target=spir-v|wgsl] [--fuzzer-pass-validation]\n" \
  "       spvmorph compat IN -o OUT --replay=SEQUENCE [--replay-range=N]\n"            \
  "                       [--replay-validation]\n"                                     \
  "       spvmorph compat IN -o OUT --shrink=SEQUENCE [--shrinker-step-limit=N]\n"     \
  "                       [--shrinker-temp-file-prefix=PREFIX] -- TEST ARGS..\n"

typedef struct {
  const char *input, *output, *donors, *seed, *target, *steps, *target_env;
  const char *replay, *range, *shrink, *step_limit, *prefix;
  const char *all_passes, *validation, *help, *version; /* Flags without a value. */
  Arguments relaxations, test;
} PeerOptions;

typedef struct {
  const char *name;
  bool takes_value;
  size_t offset;
  const char *refusal; /* For a flag that has no counterpart. */
} PeerFlag;

#define VALUE(member) true, offsetof(PeerOptions, member)
#define SWITCH(member) false, offsetof(PeerOptions, member)

static const PeerFlag peer_flags[] = {
    {"-o", VALUE(output)},
    {"--donors", VALUE(donors)},
    {"--seed", VALUE(seed)},
    {"--fuzzing-target", VALUE(target)},
    {"--enable-all-passes", SWITCH(all_passes)},
    {"--fuzzer-pass-validation", SWITCH(validation)},
    {"--replay", VALUE(replay)},
    {"--replay-range", VALUE(range)},
    {"--replay-validation", SWITCH(validation)},
    {"--shrink", VALUE(shrink)},
    {"--shrinker-step-limit", VALUE(step_limit)},
    {"--shrinker-temp-file-prefix", VALUE(prefix)},
    {"--steps", VALUE(steps)},
    {"--target-env", VALUE(target_env)},
    {"--help", SWITCH(help)},
    {"-h", SWITCH(help)},
    {"--version", SWITCH(version)},
    {"--force-render-red", .refusal = "spvmorph makes only variants that keep a shader's meaning"},
    {"--repeated-pass-strategy",
     .refusal = "spvmorph draws each step by itself, and has no passes to repeat; leave it out"},
};

static bool read_flag(char *const **arguments, PeerOptions *peer, Error *error) {
  const char *argument = *(*arguments)++;
  const size_t length = strcspn(argument, "=");
  if (starts_with(argument, "--") && is_relaxation(argument + 2, strlen(argument + 2))) {
    ARRAY_PUSH(peer->relaxations, argument);
    return true;
  }
  for (const PeerFlag *flag = peer_flags; flag < peer_flags + LENGTH(peer_flags); flag++) {
    if (strlen(flag->name) != length || !starts_with(argument, flag->name)) continue;
    if (flag->refusal) return FAIL(error, "%s is not supported: %s", flag->name, flag->refusal);
    const char *value = argument[length] ? argument + length + 1 : NULL;
    if (value && !flag->takes_value) return FAIL(error, "%s takes no value", flag->name);
    if (!value && flag->takes_value && **arguments && !starts_with(**arguments, "--")) {
      value = *(*arguments)++;
    }
    *(const char **)((char *)peer + flag->offset) = flag->takes_value ? value : argument;
    return !flag->takes_value || (value && *value) || FAIL(error, "%s needs a value", flag->name);
  }
  return FAIL(error, "%.*s is no flag of spirv-fuzz's", (int)length, argument);
}

static bool read_arguments(char *const *arguments, PeerOptions *peer, Error *error) {
  bool takes_flags = true;
  while (*arguments) {
    if (takes_flags && strcmp(*arguments, "--") == 0) {
      takes_flags = false;
      arguments++;
    } else if (takes_flags && **arguments == '-') {
      if (!read_flag(&arguments, peer, error)) return false;
    } else if (peer->input) {
      ARRAY_PUSH(peer->test, *arguments++);
    } else {
      peer->input = *arguments++;
    }
  }
  return true;
}

static bool check_mode(const PeerOptions *peer, Error *error) {
  if (!peer->input) return FAIL(error, "the input module is missing");
  if (!peer->output) return FAIL(error, "the output is missing: -o OUT.spv");
  if (peer->replay && peer->shrink) return FAIL(error, "--replay and --shrink exclude each other");
  if (peer->donors && (peer->replay || peer->shrink)) {
    return FAIL(error, "--donors is for fuzzing; a sequence holds the code that was donated");
  }
  if (peer->shrink && !peer->test.count) return FAIL(error, "--shrink needs a test after --");
  if (!peer->shrink && peer->test.count) {
    return FAIL(error, "unexpected argument '%s'; only --shrink takes a test", peer->test.items[0]);
  }
  return true;
}

typedef struct {
  Arena arena;
  Strings words;
} Line;

static void add_word(Line *line, const char *prefix, const char *value) {
  if (!value) return;
  Text word = {0};
  text_format(&word, "%s%s", prefix, value);
  ARRAY_PUSH(line->words, arena_string(&line->arena, text_string(&word)));
  ARRAY_FREE(word);
}

static const Command *restate(const PeerOptions *peer, Line *line) {
  const char *sequence = peer->replay ? peer->replay : peer->shrink;
  const char *first = sequence ? sequence : peer->input;
  add_word(line, *first == '-' ? "./" : "", first);
  add_word(line, "--output=", peer->output);
  add_word(line, "--target-env=", peer->target_env);
  FOR_EACH (const char *const, flag, peer->relaxations) add_word(line, "", *flag);
  if (!sequence) {
    add_word(line, "--donors=", peer->donors);
    add_word(line, "--seed=", peer->seed);
    add_word(line, "--steps=", peer->steps);
    return &fuzz_command;
  }
  add_word(line, "--module=", peer->input);
  if (peer->replay) {
    /* To spirv-fuzz, a range of 0 is all the steps. */
    if (peer->range && peer->range[strspn(peer->range, "-0")]) {
      add_word(line, "--range=", peer->range);
    }
    return &replay_command;
  }
  /* A test that was written for spirv-fuzz expects to have its device and its files to itself. */
  add_word(line, "--jobs=", "1");
  add_word(line, "", "--");
  FOR_EACH (const char *const, word, peer->test) add_word(line, "", *word);
  return &shrink_command;
}

static bool add_what_has_no_flag(const PeerOptions *peer, Options *options, Error *error) {
  uint64_t limit = 0;
  if (peer->step_limit && !parse_unsigned(peer->step_limit, UINT32_MAX, &limit)) {
    return FAIL(error, "--shrinker-step-limit: '%s' is not a number of tests", peer->step_limit);
  }
  /* The test of the input is no step. */
  options->max_tests = peer->step_limit ? limit + 1 : 0;
  options->candidate_prefix = peer->prefix;
  options->all_kinds = peer->all_passes != NULL;
  options->for_wgsl = peer->target && strcmp(peer->target, "wgsl") == 0;
  return !peer->target || options->for_wgsl || strcmp(peer->target, "spir-v") == 0 ||
         FAIL(error, "--fuzzing-target: '%s' is not spir-v or wgsl", peer->target);
}

static ExitStatus refuse_usage(const Error *error) {
  complain(error);
  fputs(USAGE, stderr);
  return EXIT_BAD_INPUT;
}

static ExitStatus run_restated(const PeerOptions *peer) {
  Line line = {0};
  Options options;
  Error error;
  const Command *command = restate(peer, &line);
  ARRAY_PUSH(line.words, NULL);
  const bool ready = parse_options(command, line.words.items, &options, &error) &&
                     add_what_has_no_flag(peer, &options, &error);
  const ExitStatus status = ready ? command->run(&options) : refuse_usage(&error);
  free_options(&options);
  ARRAY_FREE(line.words);
  arena_free(&line.arena);
  return status;
}

ExitStatus run_compat(char *const *arguments) {
  PeerOptions peer = {0};
  Error error;
  ExitStatus status = EXIT_DONE;
  const bool read = read_arguments(arguments, &peer, &error);
  if (read && peer.help) {
    printf(USAGE "\n" COMPAT_SUMMARY
                 ". The program does the same when it is\nnamed spirv-fuzz. It "
                 "also takes spirv-val's relaxation flags, --target-env and --steps.\n\nExample:\n"
                 "  spvmorph compat shader.spv -o variant.spv --donors=donors.txt --seed=1\n");
  } else if (read && peer.version) {
    print_version();
  } else {
    status = read && check_mode(&peer, &error) ? run_restated(&peer) : refuse_usage(&error);
  }
  ARRAY_FREE(peer.relaxations);
  ARRAY_FREE(peer.test);
  return status;
}
