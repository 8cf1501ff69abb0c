/* Running a target on a module, and apart from that, judging what it did. */
#ifndef SPVMORPH_FUZZ_TARGETS_EXECUTION_H
#define SPVMORPH_FUZZ_TARGETS_EXECUTION_H

#include "fuzz/oracle/input_search.h"
#include "fuzz/targets/process.h"
#include "fuzz/targets/result.h"
#include "fuzz/targets/target.h"

typedef struct {
  const Workspace *workspace; /* Several processes may share it. */
  Limits limits;
  /* Of the module's seed, or of the module itself. It gives the environment and the inputs. Results
   * are compared only if it is defined. */
  Expectation *expectation;
  bool ignores_results;
  ResourceRules ignored_rules;
  /* Null, or sets of inputs, whose first is the expectation. A module is then tested on each. */
  InputSets *sets;
  bool needs_fresh_process; /* Else a driver may be given it in one that has had other modules. */
  bool keeps_output;
} TestSetup;

/* The setup with only the set of inputs that the result is about. */
static inline TestSetup narrow_setup(TestSetup setup, const Result *result) {
  if (setup.sets) setup.expectation = &setup.sets->items[result->input_set];
  setup.sets = NULL;
  return setup;
}

/* What a target did with one module. Its files stay until it is freed. */
typedef struct {
  const TestSetup *setup;
  const Target *target;
  const char *recipe;
  const Words *module;
  Environment environment;

  Process process;         /* The last that was run. */
  Text command;            /* As in a Result. */
  void *details;           /* The adapter's own. */
  const char *output_path; /* Of what the tool writes, unless that is OUTPUT_NAME. */
  bool had_used_process;
  /* Why a later entry point could not be run; else empty. An earlier one may still show a failure.
   */
  Error interruption;

  Arena arena;
  const char *prefix; /* Of the paths of its files; null until it has a folder. */
  Error *error;
  Result *result;      /* Null until it is judged. */
  const char *message; /* All that was printed about the result, for the user's patterns. */
} Execution;

/* The module is valid in the expectation's environment. These fail if a tool cannot be started or
 * the workspace is full, which says nothing about the target. */

/* The execution needs freeing even on failure. */
bool target_run(const TestSetup *setup, const Target *target, const char *recipe,
                const Words *module, Execution *execution, Error *error);
/* Replaces `result`. It may run tools again, to rule out innocent explanations. */
bool judge_execution(Execution *execution, Result *result, Error *error);
void execution_free(Execution *execution);

/* Does all three, and confirms a failure in a fresh process. A module that is turned away gets a
 * second chance, without the source languages that the tool may be too old to know. A target that
 * runs shaders is run for each set of inputs. */
bool test_module(const TestSetup *setup, const Target *target, const char *recipe,
                 const Words *module, Result *result, Error *error);

#endif
