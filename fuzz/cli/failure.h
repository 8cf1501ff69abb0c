/* The failure of a --target that `shrink` or `reduce` holds on to. */
#ifndef SPVMORPH_FUZZ_CLI_FAILURE_H
#define SPVMORPH_FUZZ_CLI_FAILURE_H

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
} Original;

/* It points into itself, so it must not be moved. Zeroed, it is empty. */
typedef struct {
  Target target;
  Workspace workspace;
  Expectation expectation;
  Reproduction reproduction;
  const Words *passing_seed;   /* Null when reducing, or if the bare seed has the failure too. */
  bool hides_languages;        /* As its result said. */
  const char *recorded_recipe; /* That of a finding.json beside the input; else null. */
  Error doubt;                 /* Why an output was not compared; else empty. */
} Failure;

/* Tries the recipes of the failure's target, which is set, on the original. It says what it found,
 * or why there is nothing to hold on to. */
ExitStatus find_failure(Failure *failure, const MinimizeArgs *args, const Original *original);
void failure_free(Failure *failure);

/* Both give the target, type, signature and recipe. */
void print_failure(const Failure *failure);
void add_failure(const Failure *failure, json_t *result);

#endif
