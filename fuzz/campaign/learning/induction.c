#include "fuzz/campaign/learning/induction.h"

#include <math.h>

/* Passes that every trigger is credited with. */
static const double benefit_of_the_doubt = 3;
/* In nats, summed over the cases. */
static const double least_gain = 2;

static double precision(uint32_t lost, uint32_t passed) {
  return lost / (lost + passed + benefit_of_the_doubt);
}

double danger_of(const Hazard *hazard) { return precision(hazard->lost, hazard->passed); }

void keep_examples(Examples *examples, const Trigger *trigger, bool set_off) {
  uint32_t kept = 0;
  FOR_EACH (const Ingredients *const, example, *examples) {
    if (sets_off(*example, trigger) == set_off) examples->items[kept++] = *example;
  }
  examples->count = kept;
}

/* By ingredient, of those among the candidates. The caller frees them. */
static uint32_t *count_examples(const Examples *examples, const Ingredients *candidates) {
  uint32_t *counts = allocate(INGREDIENT_COUNT, sizeof *counts);
  FOR_EACH (const Ingredients *const, example, *examples) {
    for (uint32_t word = 0; word < INGREDIENT_WORDS; word++) {
      for (uint64_t bits = (*example)->bits[word] & candidates->bits[word]; bits;
           bits &= bits - 1) {
        counts[word * 64 + (uint32_t)__builtin_ctzll(bits)]++;
      }
    }
  }
  return counts;
}

static bool add_best_ingredient(Trigger *trigger, const Examples *cases, const Examples *passes) {
  const Ingredients *candidates = cases->items[cases->count - 1];
  uint32_t *lost = count_examples(cases, candidates);
  uint32_t *passed = count_examples(passes, candidates);
  const double before = precision(cases->count, passes->count);
  double best = least_gain;
  for (uint32_t each = 0; each < INGREDIENT_COUNT; each++) {
    const double gain = lost[each] < FEWEST_CASES
                            ? 0
                            : lost[each] * log(precision(lost[each], passed[each]) / before);
    if (gain <= best) continue;
    best = gain;
    trigger->items[trigger->count] = (Ingredient)each;
  }
  free(lost);
  free(passed);
  if (best > least_gain) trigger->count++;
  return best > least_gain;
}

Hazard induce_hazard(Trigger start, const Examples *cases, const Examples *passes) {
  Hazard hazard = {start};
  Examples lost = {0};
  Examples passed = {0};
  ARRAY_COPY(lost, *cases);
  ARRAY_COPY(passed, *passes);
  do {
    keep_examples(&lost, &hazard.trigger, true);
    keep_examples(&passed, &hazard.trigger, true);
  } while (lost.count && hazard.trigger.count < LONGEST_TRIGGER &&
           add_best_ingredient(&hazard.trigger, &lost, &passed));
  hazard.lost = lost.count;
  hazard.passed = passed.count;
  ARRAY_FREE(lost);
  ARRAY_FREE(passed);
  return hazard;
}
