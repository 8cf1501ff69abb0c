#include "fuzz/campaign/learning/observation.h"

const LedgerEntry *finding_of(const Ledger *ledger, const Target *target,
                              const Observation *observation) {
  return ledger_find(ledger,
                     &(LedgerEntry){CATEGORY_FINDING, target->name, result_name(observation->type),
                                    observation->signature.text});
}

void add_recipe_ingredients(Ingredients *set, const Target *target, const char *recipe) {
  Arena arena = {0};
  Strings words = {0};
  split_at(recipe, " ", &arena, &words);
  split_recipe(target, recipe, &arena, &words);
  FOR_EACH (char *const, word, words) {
    add_ingredient(
        set, recipe_ingredient(default_recipe(target) ? pass_name(target, *word).text : *word));
  }
  ARRAY_FREE(words);
  arena_free(&arena);
}
