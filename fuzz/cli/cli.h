/* The command line: its options, its commands, and what they share. Only this layer prints. */
#ifndef SPVMORPH_FUZZ_CLI_CLI_H
#define SPVMORPH_FUZZ_CLI_CLI_H

#include <jansson.h>

#include "fuzz/campaign/ledger.h"
#include "fuzz/cli/args.h"
#include "fuzz/engine/sequence_files.h"
#include "proto/json.h"

typedef enum {
  EXIT_DONE = 0,
  EXIT_NO = 1,
  EXIT_BAD_INPUT = 2,
  EXIT_OUR_FAULT = 3,
  EXIT_ON_SIGNAL = 128 /* Plus its number. */
} ExitStatus;

/* Options that a command takes all or none of. GROUP_RUN fills a RunArgs, and so on. */
typedef enum {
  GROUP_COMMON,
  GROUP_GENERATION,
  GROUP_TARGET,
  GROUP_CAMPAIGN,
  GROUP_REPORT,
  GROUP_RECHECK,
  GROUP_FUZZ,
  GROUP_REPLAY,
  GROUP_MINIMIZE,
  GROUP_REDUCE,
  GROUP_RUN,
  GROUP_RESULTS,
  GROUP_EXPORT,
  GROUP_COMPAT,
  GROUP_SYNTHESIZE,
  /* Each of these is one option, and fills what its reader does. */
  GROUP_OUTPUT,
  GROUP_PAGE,
  GROUP_JUNIT,
  GROUP_FACTS,
  GROUP_MODULE,
  GROUP_ENVIRONMENT,
  GROUP_VALIDATION,
  GROUP_STEPS,
  GROUP_THREADS,
  GROUP_SEED,
  GROUP_IGNORED_BUFFER,
  GROUP_INPUTS,
  GROUP_ENTRY_POINT,
  GROUP_INPUT_SEARCH,
} OptionGroup;

typedef struct {
  OptionGroup group;
  size_t offset; /* In the command's type. */
} GroupUse;

#define TAKES(group, Args, member) \
  { group, offsetof(Args, member) }

enum { MAX_GROUPS = 10 };

typedef struct {
  const char *name, *usage, *summary, *example;
  size_t args_size;            /* Of the command's type, which `run` and `check` are given. */
  const void *defaults;        /* Of that type; null for zeros. */
  GroupUse groups[MAX_GROUPS]; /* Leave one zero: it stands for GROUP_COMMON. */
  size_t input_count;
  bool output_is_optional, takes_more_inputs;
  bool output_is_folder;
  ExitStatus (*run)(const void *parsed);
  /* Whether the options go together. Null if any do. */
  bool (*check)(const void *parsed, Error *error);
} Command;

extern const Command fuzz_command, replay_command, shrink_command, reduce_command, run_command,
    compare_command, campaign_command, report_command, recheck_command, inspect_command,
    normalize_command, kinds_command, corpus_command, compat_command, synthesize_command,
    export_command;

/* Parses the arguments, and runs the command or prints its help. */
ExitStatus parse_and_run(const Command *command, char *const *arguments);

/* From now on, running out of memory anywhere gives a message and EXIT_BAD_INPUT. */
void handle_lack_of_memory(void);

/* Writes a line to stderr, after the program's name. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
/* Says each line of the text, after the prefix. */
void say_lines(const char *prefix, const char *text);
/* Says the error, and returns EXIT_BAD_INPUT. */
ExitStatus complain(const Error *error);
void print_version(void);
/* Prints the JSON to stdout, and frees it. */
void print_json(json_t *json);
/* A number, or a string if it is too large for that. */
json_t *json_seed(uint64_t seed);

void cut_to_one_line(Text *message);
/* Names the donors that have proved unreadable, or else the first of many. */
void say_skipped_donors(const DonorSet *donors);

/* Starts a sequence's variant, and says its warnings. */
bool start_variant(const Sequence *sequence, Variant *variant, Error *error);
/* The same, but for `compat` the sequence loses the facts that cannot hold, with a warning. */
bool start_variant_for(const CommonArgs *args, Sequence *sequence, Variant *variant, Error *error);

/* What the files beside an output are named after. The caller frees. */
char *output_stem(const CommonArgs *args, const char *output);
VariantPaths output_paths(const CommonArgs *args, const char *output);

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
void print_report(const CommonArgs *args, const Ledger *ledger, const char *page);
/* These take a null path, for no --junit. Until a command has written its own, that file says that
 * the command has not come to its end. */
bool start_junit(const char *path, Error *error);
/* As complain, and the file gets the error too. */
ExitStatus give_up(const char *junit, const Error *error);
/* What `fuzz` and `replay` both report. */
json_t *variant_json(const Growth *growth, const VariantPaths *paths);
void print_variant(const Growth *growth, const VariantPaths *paths);

#endif
