/* Finds the pass that is to blame for a failure, and the input that it fails on by itself. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_BLAME_H
#define SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_BLAME_H

#include "fuzz/campaign/reproduction.h"

/* A module that stands by itself, and how a target fails on it. */
typedef struct {
  Reproduction failure; /* It is standalone, and has a recipe of its own. */
  Words module;
  /* The first after which the module is invalid or computes something else, or that fails on a
   * good input. Empty if the target has no passes, or it is not known. */
  PassName pass;
} Reproducer;

/* Copies both. */
Reproducer reproducer_of(const Reproduction *failure, const Words *module);
void reproducer_free(Reproducer *reproducer);

/* Shrinks the recipe, names the guilty pass, and moves on to that pass's own input. If an earlier
 * pass fails already, in whatever way, the reproducer becomes one of that failure. But only a
 * module that `is_reduced` has no room for a second bug; in another, no pass is named then.
 *
 * After ANSWER_YES the recipe is shorter, and the module may reduce further. `deadline` is as for
 * shrink_recipe. */
Answer blame_pass(Reproducer *reproducer, bool is_reduced, double deadline, Error *error);

/* Sets the pass to the first that hangs, or else to none, and changes nothing else. */
bool find_hanging_pass(Reproducer *reproducer, Error *error);
/* Whether a failure of the reproducer's pass also comes under another recipe, such as -O. */
Answer pass_fails_under(const Reproducer *reproducer, const char *recipe, Error *error);

#endif
