#include "fuzz/campaign/failing_variant.h"

enum { FLAKY_TRIES = 3 };

void regrow(Growth *growth, const Steps *steps, Validation validation) {
  Steps copy = {0};
  ARRAY_COPY(copy, *steps);
  growth->validation = validation;
  growth_restart(growth);
  growth_replay(growth, copy.items, copy.count);
  growth_finish(growth);
  ARRAY_FREE(copy);
}

void failing_variant_init(FailingVariant *failing, Task *task, const Sequence *sequence,
                          const Reproduction *reproduction, const Steps *steps) {
  *failing = (FailingVariant){task, sequence,      sequence->seed_source,
                              NULL, *reproduction, .signature = reproduction->signature};
  failing->reproduction.recipe = (Text){0};
  text_format(&failing->reproduction.recipe, "%s", text_string(&reproduction->recipe));
  growth_init(&failing->growth, expectation_of(failing)->seed, VALIDATE_NONE);
  regrow(&failing->growth, steps, VALIDATE_NONE);
}

void failing_variant_free(FailingVariant *failing) {
  growth_free(&failing->growth);
  result_free(&failing->result);
  arena_free(&failing->arena);
  ARRAY_FREE(failing->reproduction.recipe);
  reproducer_free(&failing->reduced);
  ARRAY_FREE(failing->fault);
}

bool fails_again(FailingVariant *failing, const Reproduction *reproduction, const Words *module) {
  Reproduction keeping = *reproduction;
  keeping.setup.keeps_output = true;
  Result result = {0};
  Error error;
  bool failed = false;
  for (int tries = reproduction->type == RESULT_HANG ? 1 : FLAKY_TRIES; tries && !failed; tries--) {
    if (!reproduce(&keeping, module, &result, &error) && !task_fail(failing->task, &error)) {
      break;
    }
    failed = is_same_failure(reproduction, &result);
  }
  result_free(failed ? &failing->result : &result);
  if (failed) failing->result = result;
  return failed;
}
