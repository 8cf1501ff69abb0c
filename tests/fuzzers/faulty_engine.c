/* Plants the fault named by $ENGINE_FAULT in spvmorph itself, through the linker's --wrap. */
#include <string.h>

#include "fuzz/engine/mutator.h"

#define WRAP(name)                                       \
  __typeof__(name) real_##name __asm__("__real_" #name); \
  __typeof__(name) faulty_##name __asm__("__wrap_" #name)

WRAP(mutate);
WRAP(cross_over);
WRAP(validator_accepts);
WRAP(check_variant);

static bool has_fault(const char *name) {
  const char *fault = getenv("ENGINE_FAULT");
  return fault && strcmp(fault, name) == 0;
}

/* The faults depend on the arguments, so that only the same call shows them again. */

VariantView faulty_mutate(Mutator *mutator, FuzzerInput input, uint32_t random_seed,
                          size_t max_size, Text *output) {
  if (random_seed % 8 == 3 && has_fault("abort")) abort();
  if (random_seed % 8 == 3 && has_fault("overflow")) memset(allocate(max_size, 1), 1, max_size + 1);
  return real_mutate(mutator, input, random_seed, max_size, output);
}

VariantView faulty_cross_over(Mutator *mutator, FuzzerInput input, FuzzerInput partner,
                              uint32_t random_seed, size_t max_size, Text *output) {
  VariantView view;
  Error error;
  if (has_fault("crossover") && mutator_read(mutator, partner, &view, &error)) abort();
  return real_cross_over(mutator, input, partner, random_seed, max_size, output);
}

bool faulty_validator_accepts(const Validator *validator, const Words *module, Error *error) {
  if (has_fault("invalid") && module->count % 4 == 0) {
    return FAIL(error, "planted rejection of %u words", module->count);
  }
  return real_validator_accepts(validator, module, error);
}

Agreement faulty_check_variant(Expectation *expectation, const Variant *variant,
                               Text *explanation) {
  if (!has_fault("wrong")) return real_check_variant(expectation, variant, explanation);
  text_format(explanation, "planted difference");
  return DISAGREES;
}
