#include "fuzz/campaign/learning/recipe_choice.h"

#include "fuzz/campaign/learning/effort.h"

enum { CANDIDATES = 24, RANDOM_CANDIDATES = 6 };

static void name_choice(const Target *target, uint32_t number, Text *name) {
  text_truncate(name, 0);
  text_format(name, "%s: %s", target->name,
              number < target->recipes.count ? target->recipes.items[number] : "random recipes");
}

void credit_recipe(Ledger *ledger, const Target *target, const Observation *observation,
                   bool is_new_finding) {
  if (!has_several_recipes(target)) return;
  Text name = {0};
  name_choice(target, observation->recipe, &name);
  credit_choice(ledger, name.items, observation->seconds, is_new_finding);
  ARRAY_FREE(name);
}

/* Random recipes start with as much as the fixed ones together. */
static uint32_t draw_number(RecipeRequest request, Random *random) {
  const Target *target = request.target;
  const uint32_t fixed = target->recipes.count;
  const uint32_t count = fixed + target->draws_recipes;
  Arena arena = {0};
  Text name = {0};
  Choice *choices = arena_allocate(&arena, count * sizeof *choices);
  for (uint32_t i = 0; i < count; i++) {
    name_choice(target, i, &name);
    choices[i] = (Choice){arena_string(&arena, name.items), i < fixed ? 1 : fixed};
  }
  const uint32_t number =
      draw_choice(request.ledger ? request.ledger : &(Ledger){0}, choices, count, random);
  ARRAY_FREE(name);
  arena_free(&arena);
  return number;
}

/* Returns the number, or that of a fixed recipe if no random one can be made. */
static uint32_t draw_candidate(RecipeRequest request, uint32_t number, Random *random,
                               Text *recipe) {
  const Target *target = request.target;
  text_truncate(recipe, 0);
  if (number == target->recipes.count) {
    draw_recipe(target, request.seed, random, recipe);
    if (recipe->count) return number;
    number = 0;
  }
  text_format(recipe, "%s", target->recipes.items[number]);
  return number;
}

uint32_t choose_recipe(RecipeRequest request, const Ingredients *module, Random *random,
                       Text *recipe) {
  if (!request.steering || !has_several_recipes(request.target)) {
    return draw_candidate(request, draw_number(request, random), random, recipe);
  }
  Text candidate = {0};
  uint32_t number = 0;
  uint32_t chosen = 0;
  double best = -1;
  /* What the module sets off by itself, no recipe can help. */
  const double most = chance_to_go_ahead(request.steering, module);
  for (int i = 0; i < CANDIDATES; i++) {
    /* Else random recipes, which meet more bugs, would lose the share that they have earned. */
    if (i % RANDOM_CANDIDATES == 0 || number < request.target->recipes.count) {
      number = draw_number(request, random);
    }
    number = draw_candidate(request, number, random, &candidate);
    Ingredients all = *module;
    add_recipe_ingredients(&all, request.target, text_string(&candidate));
    const double chance = request.avoided && has_ingredient(&all, request.avoided)
                              ? 0
                              : chance_to_go_ahead(request.steering, &all) / most;
    const bool goes_ahead = random_fraction(random) < chance;
    if (goes_ahead || chance > best) {
      best = chance;
      chosen = number;
      text_truncate(recipe, 0);
      text_format(recipe, "%s", text_string(&candidate));
    }
    if (goes_ahead) break;
  }
  ARRAY_FREE(candidate);
  return chosen;
}
