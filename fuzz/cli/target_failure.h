/* The failure of a --target that `shrink` or `reduce` must preserve. */
#ifndef SPVMORPH_FUZZ_CLI_TARGET_FAILURE_H
#define SPVMORPH_FUZZ_CLI_TARGET_FAILURE_H

#include "fuzz/campaign/reproduction.h"
#include "fuzz/cli/cli.h"

/* The module that is to be made smaller, and what a target's results are compared with. */
typedef struct {
  const Words *module;
  const Variant *seed;  /* When reducing, the module itself. */
  const Inputs *inputs; /* Null for the derived ones. */
  /* When shrinking. */
  const Variant *variant;
  const Words *seed_words;
} MinimizeInput;

/* It points into itself, so it must not be moved. Zeroed, it is empty. */
typedef struct {
  Target target;
  Workspace workspace;
  InputSets sets;
  Reproduction reproduction;
  const Words *passing_seed;   /* Null when reducing, or if the bare seed has the failure too. */
  bool hides_languages;        /* As its result said. */
  const char *recorded_recipe; /* That of a finding.json beside the input; else null. */
  bool has_run;                /* By some recipe. */
  Text tried, refusals; /* The recipes that it ran the module by, and a line for each other one. */
  Error doubt;          /* Why an output was not compared; else empty. */
} TargetFailure;

/* Tries the recipes of the failure's target, which is set, on the original. It says what it found,
 * or why there is no failure, or why the target could not run the module. */
ExitStatus find_failure(TargetFailure *failure, const MinimizeArgs *args,
                        const MinimizeInput *original);
void failure_free(TargetFailure *failure);

/* Both give the target, type, signature and recipe. */
void print_failure(const TargetFailure *failure);
void add_failure(const TargetFailure *failure, json_t *result);

#endif
