/* What `shrink` and `reduce` share: starting the test, showing progress, and how they end. */
#ifndef SPVMORPH_FUZZ_CLI_MINIMIZATION_H
#define SPVMORPH_FUZZ_CLI_MINIMIZATION_H

#include "fuzz/cli/target_failure.h"
#include "fuzz/oracle/user_inputs.h"

/* For a type that starts with MinimizeArgs. */
#define MINIMIZE_GROUPS                                        \
  {GROUP_MINIMIZE}, TAKES(GROUP_OUTPUT, MinimizeArgs, output), \
      TAKES(GROUP_ENVIRONMENT, MinimizeArgs, environment),     \
      TAKES(GROUP_TARGET, MinimizeArgs, targets)

typedef struct {
  const MinimizeArgs *args;
  /* What no output may replace: the files of the options, and each word of the test or target. */
  Arguments inputs;
  SeedInputs given;
  TargetFailure failure; /* With --target. */
  Tester *tester;        /* Null once the search has ended. */
  TestRecord record;     /* What the tester left. */
  ExitStatus refusal;    /* Why the search could not start. */
  double started, last_shown;
  bool input_is_interesting;
  bool writes_once; /* The output is a stream, which gets only the last best. */
} Minimization;

/* A Command's check: there is one test or target, and nothing that only the other takes. */
bool check_test_or_target(const void *parsed, Error *error);

/* Finds the target, and lists the inputs, with `other_input` if that is not null. A zeroed
 * minimization may be freed too, and one that failed here must be. */
bool minimization_init(Minimization *minimization, const MinimizeArgs *args,
                       const char *other_input, Error *error);
void minimization_free(Minimization *minimization);

/* Reads --inputs, or else the inputs file beside the input, for a target or --keep-defined. */
bool load_given_inputs(Minimization *minimization, const Variant *seed, Error *error);
/* Writes the inputs that a target's failure needs beside the output, for `module`. It writes none
 * for the derived ones. */
bool save_needed_inputs(const Minimization *minimization, const Words *module, Error *error);

/* Starts the tester and checks that the input is interesting. Whatever it returns, the caller ends
 * with finish_minimization. */
bool start_minimization(Minimization *minimization, const MinimizeInput *original);
/* Whether an empty module is interesting, with a warning if so. */
bool warn_if_empty_module_is_interesting(Minimization *minimization, const Module *like);
/* Says how far it has come, unless that was said a moment ago. */
void show_progress(Minimization *minimization, uint32_t count, const char *unit);

/* Frees the tester. There is a result to print unless the record has failed. Returns whether a
 * target's failure may be looked into further. */
bool end_search(Minimization *minimization);
/* Starts a tester for the failure as it now is. */
bool start_testing(Minimization *minimization);
/* Adds "testCalls", "timeouts", "interrupted" and a target's failure to a result. */
void add_test_record(const Minimization *minimization, json_t *result);
/* Ends the tests, says why the search stopped if it did, and gives the exit status. */
ExitStatus finish_minimization(Minimization *minimization);

#endif
