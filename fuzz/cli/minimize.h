/* What `shrink` and `reduce` share: starting the test, showing progress, and how they end. */
#ifndef SPVMORPH_FUZZ_CLI_MINIMIZE_H
#define SPVMORPH_FUZZ_CLI_MINIMIZE_H

#include "fuzz/cli/failure.h"

typedef struct {
  const Options *options;
  Failure failure; /* With --target. */
  Tester *tester;
  ExitStatus refusal; /* Why there is no tester. */
  double started, last_shown;
  uint32_t earlier_calls; /* Of the testers of earlier rounds. */
  bool input_is_interesting;
} Minimization;

/* Starts the tester and checks that the input is interesting. Whatever it returns, the caller ends
 * with finish_minimization. */
bool start_minimization(Minimization *minimization, const Options *options,
                        const Original *original);
/* Shrinks a target's recipe for the best module, which replaces the tester. Returns whether the
 * recipe changed, so that the module is worth another round. */
bool start_another_round(Minimization *minimization, const Words *best);
/* Whether an empty module is interesting, with a warning if so. */
bool warn_if_empty_module_is_interesting(Minimization *minimization, const Module *like);
/* Says how far it has come, unless that was said a moment ago. `state` is such as "12 steps". */
void show_progress(Minimization *minimization, const char *state);

/* Whether the caller should print its result: the input was interesting, and nothing failed. */
bool has_result(const Minimization *minimization);
uint32_t test_calls(const Minimization *minimization);
/* Adds "testCalls", "timeouts", "interrupted" and a target's failure to a result. */
void add_test_record(const Minimization *minimization, json_t *result);
/* Frees the tester, says why it stopped if it did, and gives the exit status. */
ExitStatus finish_minimization(Minimization *minimization);

#endif
