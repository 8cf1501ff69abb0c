/* A module on which a target has not passed, on its way to being an entry of the ledger. With no
 * steps it is the bare seed. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FAILING_VARIANT_H
#define SPVMORPH_FUZZ_CAMPAIGN_FAILING_VARIANT_H

#include "fuzz/campaign/reproduction.h"
#include "fuzz/campaign/task.h"

typedef struct {
  Task *task;
  const Sequence *sequence;
  const char *seed_name;
  const char *version; /* Of the target, when the failure was first seen; null for now. */
  Reproduction reproduction;
  Arena arena; /* For the steps that shrinking changes. */
  Growth growth;
  Words reduced; /* Empty until it is. */
  uint32_t reduced_instructions;
  bool is_reduced_in_full;
  bool minimized; /* Both shrinking and reducing came to their own end. */
  Result result;  /* On the smallest module so far. */
  /* The entry's. That is the reproduction's, but for a wrong result and for some that are listed
   * apart. */
  Signature signature;
  bool lacks_verdict; /* The interpreter runs the seed, but not the variant. */
  /* Set if the variant turns out to be invalid, or not to equal its seed. */
  const char *fault_type;
  Text fault;
} FailingVariant;

/* The reproduction's recipe is copied. The variant is `steps` applied to the seed of its
 * expectation. */
void failing_variant_init(FailingVariant *failing, Task *task, const Sequence *sequence,
                          const Reproduction *reproduction, const Steps *steps);
void failing_variant_free(FailingVariant *failing);

static inline Expectation *expectation_of(const FailingVariant *failing) {
  return failing->reproduction.setup.expectation;
}

static inline bool is_bare_seed(const FailingVariant *failing) {
  return !failing->growth.steps.count;
}

/* For modules that are no variants of the seed, such as the reduced one. It borrows the recipe. */
static inline Reproduction standalone_of(const FailingVariant *failing) {
  Reproduction alone = failing->reproduction;
  alone.is_standalone = true;
  return alone;
}

/* Makes the variant again from these steps, which may be its own. */
void regrow(Growth *growth, const Steps *steps, Validation validation);
/* Gives the failure a few tries, or a hang one, and keeps the result that shows it. */
bool fails_again(FailingVariant *failing, const Reproduction *reproduction, const Words *module);

#endif
