/* Holds on to one failure of a target while its module and its recipe are made smaller. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_REPRODUCTION_H
#define SPVMORPH_FUZZ_CAMPAIGN_REPRODUCTION_H

#include "fuzz/minimize/tester.h"
#include "fuzz/targets/execution.h"

typedef struct {
  TestSetup setup;
  const Target *target;
  Text recipe;
  TestStatus type;
  Signature signature;
  Signature symptom; /* Unless it is empty, a candidate must have it, or a wrong output. */
  /* Candidates are no variants of the expectation's seed, as when reducing. Where it matters what
   * they compute, each must then be defined, and is compared with itself on the interpreter. The
   * expectation still gives the environment, the inputs and the outputs to ignore. */
  bool is_standalone;
} Reproduction;

static inline void set_recipe(Reproduction *reproduction, const char *recipe) {
  reproduction->recipe.count = 0;
  text_format(&reproduction->recipe, "%s", recipe);
}

/* As test_module, with the reproduction's target and recipe. A candidate passes if the target
 * cannot be blamed for it: it must be defined and is not, or it computes something else than its
 * seed. */
bool reproduce(const Reproduction *reproduction, const Words *candidate, Result *result,
               Error *error);
/* Whether a result is the failure that is pursued. */
bool is_same_failure(const Reproduction *reproduction, const Result *result);
/* A tester's Predicate, whose context is a reproduction. */
Answer reproduces(void *reproduction, const Words *candidate, Error *error);
/* The same for a tester that forks, and may kill the process that asks. The tool then goes with a
 * workspace of its own, rather than running on until the reproduction's is closed. */
Answer reproduces_in_own_workspace(void *reproduction, const Words *candidate, Error *error);

/* Whether the target may be right not to end: it is a command that may run the shader, which is
 * undefined, or is a bare seed that the interpreter has not seen the end of. */
bool may_run_for_ever(const Target *target, const Expectation *expectation, bool is_bare_seed);

/* Leaves out of the recipe the words that the module's failure does not need, until `deadline` on
 * clock_seconds (0 for never). Unless `seed` is null, it must go on passing. Fails as
 * test_module does. */
bool shrink_recipe(Reproduction *reproduction, const Words *module, const Words *seed,
                   double deadline, Error *error);

#endif
