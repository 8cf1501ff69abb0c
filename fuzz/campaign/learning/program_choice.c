#include "fuzz/campaign/learning/program_choice.h"

enum { PROGRAM_CANDIDATES = 12 };

static double chance_of_program(const Seed *seed, const Steering *steering) {
  Words words = {0};
  Module module = {0};
  Ingredients ingredients = {0};
  Error ignored;
  synthesize(seed->program, &words);
  if (module_read(&module, &words, (Environment){0}, &ignored)) {
    add_module_ingredients(&ingredients, &module);
  }
  module_free(&module);
  ARRAY_FREE(words);
  return chance_to_go_ahead(steering, &ingredients);
}

void steer_program(RoundPlan *plan, SynthesisOptions *drawn) {
  const Steering *steering = plan->targets[plan->steered].steering;
  Triggers avoided = draw_avoided(steering, &plan->random);
  for (int tries = 1; avoided.count && tries < PROGRAM_CANDIDATES; tries++) {
    if (random_fraction(&plan->random) < chance_of_program(&plan->seed, steering)) break;
    draw_program(plan);
    *drawn = plan->seed.program;
  }
  ARRAY_FREE(avoided);
}
