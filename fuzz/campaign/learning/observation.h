/* One run of a target in a round, as the campaign learns from it. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_LEARNING_OBSERVATION_H
#define SPVMORPH_FUZZ_CAMPAIGN_LEARNING_OBSERVATION_H

#include "fuzz/campaign/ledger.h"
#include "fuzz/engine/ingredients.h"
#include "fuzz/targets/result.h"
#include "fuzz/targets/target.h"

typedef struct {
  uint32_t target; /* Its index in the campaign. */
  uint32_t recipe; /* The index of a fixed one, or their count for a random one. */
  double seconds;  /* Of CPU time, with the making of the module, and without triage. */
  bool is_control; /* It is of a seed that has passed, and was run only since its variant failed. */
  TestStatus type;
  Signature signature;
  Ingredients ingredients; /* Of the module, its steps and the recipe. */
} Observation;

/* Null unless the run is a case of one. */
const LedgerEntry *finding_of(const Ledger *ledger, const Target *target,
                              const Observation *observation);
/* A shorthand such as -O brings its passes too. */
void add_recipe_ingredients(Ingredients *set, const Target *target, const char *recipe);

#endif
