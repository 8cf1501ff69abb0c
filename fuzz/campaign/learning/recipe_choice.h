/* Chooses the recipe under which a target gets its next module. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_LEARNING_RECIPE_CHOICE_H
#define SPVMORPH_FUZZ_CAMPAIGN_LEARNING_RECIPE_CHOICE_H

#include "fuzz/campaign/learning/steering.h"

typedef struct {
  const Target *target;
  const Module *seed; /* Which a random recipe must suit. */
  /* Without these two the choice is blind. */
  const Ledger *ledger;
  const Steering *steering;
  Ingredient avoided; /* A word under which the seed is known to fail; or 0. */
} RecipeRequest;

/* Replaces `recipe` with one of a sort that has paid, under which a module of these ingredients
 * will probably meet no known bug. Returns its number, as an Observation has it. */
uint32_t choose_recipe(RecipeRequest request, const Ingredients *module, Random *random,
                       Text *recipe);
void credit_recipe(Ledger *ledger, const Target *target, const Observation *observation,
                   bool is_new_finding);

#endif
