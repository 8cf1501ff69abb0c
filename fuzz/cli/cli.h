/* The command line: its options, its commands, and what they share. Only this layer prints. */
#ifndef SPVMORPH_FUZZ_CLI_CLI_H
#define SPVMORPH_FUZZ_CLI_CLI_H

#include <jansson.h>

#include "fuzz/campaign/ledger.h"
#include "fuzz/engine/generate.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/targets/process.h"
#include "proto/json.h"

typedef enum {
  EXIT_DONE = 0,
  EXIT_NO = 1,
  EXIT_BAD_INPUT = 2,
  EXIT_OUR_FAULT = 3,
  EXIT_ON_SIGNAL = 128 /* Plus its number. */
} ExitStatus;

/* A command takes the options of the groups that it names, and those of TAKES_REPORTING. */
typedef enum {
  TAKES_OUTPUT = 1 << 0,
  TAKES_ENVIRONMENT = 1 << 1,
  TAKES_FACTS = 1 << 2,
  TAKES_VALIDATE = 1 << 3,
  TAKES_GENERATION = 1 << 4,
  TAKES_MODULE = 1 << 5,
  TAKES_REPLAY = 1 << 6,
  TAKES_TIMEOUT = 1 << 7,
  TAKES_REPORTING = 1 << 8,
  TAKES_RUNNING = 1 << 9,
  TAKES_COMPARISON = 1 << 10,
  TAKES_TEST = 1 << 11,
  TAKES_REDUCTION = 1 << 12,
  TAKES_TARGETS = 1 << 13,
  TAKES_CAMPAIGN = 1 << 14,
  TAKES_PAGE = 1 << 15,
  TAKES_STEPS = 1 << 16,
  TAKES_THREADS = 1 << 17,
  TAKES_COMPAT = 1 << 18,
} OptionGroup;

typedef ARRAY(const char *) Arguments;

typedef struct {
  const char **inputs; /* Ends with null. */
  size_t input_count;
  const char *output, *facts, *module;
  Environment environment;
  Validation validation;
  bool help, json, quiet, strict;
  double timeout; /* 0 if not given. */

  bool has_seed, has_steps, has_only, has_scratch_buffer, inexact, inputs_supplied;
  uint64_t seed;
  uint32_t steps;
  bool only[KIND_COUNT], except[KIND_COUNT];
  Binding scratch_buffer;
  Arguments capabilities, donors;

  bool has_range;
  int64_t range;

  bool on_vulkan;
  const char *inputs_file, *device;
  uint64_t budget; /* 0 if not given. */

  char *const *test;      /* What follows --, ending with null. */
  uint32_t jobs, repeats; /* 0 if not given. */
  bool keep_defined;

  Arguments targets, corpora;
  uint64_t megabytes; /* These numbers too are 0 if not given. */
  double seconds, total_seconds, minimize_seconds;
  uint64_t variants;
  uint32_t shard, shard_count, stage, size_budget;
  bool fail_on_finding, no_minimize;

  /* Only `compat` sets these. */
  const char *to_replay, *to_shrink;
  bool version, all_kinds, for_wgsl;
  uint64_t max_tests;
  const char *candidate_prefix;
} Options;

typedef struct {
  const char *name, *usage, *summary, *example;
  uint32_t groups;
  size_t input_count;
  bool needs_output, takes_more_inputs;
  ExitStatus (*run)(const Options *options);
  /* Whether the options go together. Null if any do. */
  bool (*check)(const Options *options, Error *error);
} Command;

extern const Command fuzz_command, replay_command, shrink_command, reduce_command, run_command,
    compare_command, campaign_command, report_command, inspect_command, normalize_command,
    kinds_command, corpus_command, compat_command;

/* The options need freeing even on failure. */
bool parse_options(const Command *command, char *const *arguments, Options *options, Error *error);
void free_options(Options *options);
void print_command_help(const Command *command);

/* Writes a line to stderr, after the program's name. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
/* Says each line of the text, after the prefix. */
void say_lines(const char *prefix, const char *text);
/* Says the error, and returns EXIT_BAD_INPUT. */
ExitStatus complain(const Error *error);
void print_version(void);
/* Prints the JSON to stdout, and frees it. */
void print_json(json_t *json);

/* From --only, --except and --donors, whose files go into the empty set. */
bool choose_generation(const Options *options, GenerateOptions *generation, DonorSet *donors,
                       Error *error);
/* Names the donors that have proved unreadable. */
void say_skipped_donors(const DonorSet *donors);
/* For want of --seed. */
uint64_t draw_seed(void);
/* --timeout and --memory-limit, or their defaults. */
Limits target_limits(const Options *options);
/* --jobs, or one for each processor that this process may use. */
uint32_t job_count(const Options *options);

/* Starts a sequence's variant, and says its warnings. */
bool start_variant(const Sequence *sequence, Variant *variant, Error *error);

/* Starts a growth with all the steps of a sequence that the user gave. If the validator rejects
 * one, it says so and returns false; the user's file then reproduces the fault. */
bool replay_input(Growth *growth, const Sequence *sequence, const Variant *seed);

void say_skips(const Growth *growth, const Sequence *sequence, const char *severity);
/* Names the step that the validator rejected, and gives its message. */
void say_rejection(const Growth *growth);

/* After growth_finish: writes the variant with its sequence, or else reports the rejected step and
 * saves the sequence that leads to it. */
ExitStatus finish_variant(const Growth *growth, const Sequence *sequence,
                          const VariantPaths *paths);
/* What `campaign` and `report` both print. `page` is null if none was written. */
void print_report(const Options *options, const Ledger *ledger, const char *page);
/* What `fuzz` and `replay` both report. */
json_t *variant_json(const Growth *growth, const VariantPaths *paths);
void print_variant(const Growth *growth, const VariantPaths *paths);

#endif
