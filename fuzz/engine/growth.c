#include "fuzz/engine/growth.h"

#include "facts/invariants.h"

void growth_init(Growth *growth, const Variant *seed, Validation validation) {
  *growth = (Growth){.seed = seed, .validation = validation};
  validator_init(&growth->validator, seed->module.environment);
  growth_restart(growth);
}

void growth_use_threads(Growth *growth, uint32_t count) {
  if (growth->validation != VALIDATE_STEP || count < 2) return;
  growth->validators = validator_threads_start(growth->seed->module.environment, count);
}

void growth_restart(Growth *growth) {
  variant_copy(&growth->variant, growth->seed);
  growth->steps.count = growth->skipped.count = 0;
  growth->rejected = false;
}

void growth_free(Growth *growth) {
  validator_threads_finish(growth->validators);
  variant_free(&growth->variant);
  ARRAY_FREE(growth->steps);
  ARRAY_FREE(growth->skipped);
  ARRAY_FREE(growth->words);
  validator_free(&growth->validator);
}

static bool validate(Growth *growth) {
  module_write(&growth->variant.module, &growth->words);
  growth->rejected = !validator_accepts(&growth->validator, &growth->words, &growth->rejection);
  return !growth->rejected;
}

bool growth_record(Growth *growth, StepMessage *step) {
  ARRAY_PUSH(growth->steps, step);
  if (growth->checks_facts && !facts_check_invariants(&growth->variant.facts, &growth->rejection)) {
    growth->rejected = true;
    return false;
  }
  if (growth->validators) {
    return validator_threads_submit(growth->validators, &growth->variant.module);
  }
  return growth->validation != VALIDATE_STEP || validate(growth);
}

bool growth_replay(Growth *growth, StepMessage *const *steps, size_t count) {
  for (uint32_t i = 0; i < count; i++) {
    const char *field = NULL;
    if (!apply_step(&growth->variant, steps[i], &field)) {
      ARRAY_PUSH(growth->skipped, (SkippedStep){i, field});
      continue;
    }
    if (!growth_record(growth, steps[i])) return false;
  }
  return true;
}

static bool is_valid_after(Growth *growth, uint32_t count) {
  variant_copy(&growth->variant, growth->seed);
  for (uint32_t i = 0; i < count; i++) apply_step(&growth->variant, growth->steps.items[i], NULL);
  return validate(growth);
}

/* Leaves the growth as if it had stopped at the first invalid step, which is counted from 1. */
static void end_at(Growth *growth, uint32_t first_invalid) {
  growth->steps.count = first_invalid;
  is_valid_after(growth, first_invalid);
  growth->rejected = true;
  uint32_t kept = 0;
  FOR_EACH (const SkippedStep, skip, growth->skipped) kept += skip->index < first_invalid + kept;
  growth->skipped.count = kept;
}

/* Cuts the steps back to a prefix that is invalid, and valid without its last step. */
static void bisect(Growth *growth) {
  uint32_t valid = 0;
  while (growth->steps.count - valid > 1) {
    const uint32_t middle = valid + (growth->steps.count - valid) / 2;
    if (is_valid_after(growth, middle)) {
      valid = middle;
    } else {
      growth->steps.count = middle;
    }
  }
  end_at(growth, growth->steps.count);
}

bool growth_finish(Growth *growth) {
  const uint32_t first_invalid = validator_threads_finish(growth->validators);
  growth->validators = NULL;
  if (first_invalid) end_at(growth, first_invalid);
  if (growth->rejected) return false;
  if (growth->validation != VALIDATE_FINAL || !growth->steps.count) {
    module_write(&growth->variant.module, &growth->words);
  } else if (!validate(growth)) {
    bisect(growth);
  }
  return !growth->rejected;
}
