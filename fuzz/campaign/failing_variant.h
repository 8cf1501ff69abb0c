/* A module on which a target has not passed, on its way to being an entry of the ledger. With no
 * steps it is the bare seed. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FAILING_VARIANT_H
#define SPVMORPH_FUZZ_CAMPAIGN_FAILING_VARIANT_H

#include "fuzz/campaign/diagnosis/needs.h"
#include "fuzz/campaign/task.h"

typedef struct {
  Task *task;
  const Sequence *sequence;
  const char *seed_name;
  const char *version; /* Of the target, when the failure was first seen; null for now. */
  Reproduction reproduction;
  Arena arena; /* For the steps that shrinking changes. */
  Growth growth;
  Reproducer reduced; /* Its module is empty until it is. */
  bool is_reduced_in_full;
  Needs needs; /* Of the reduced module, once that is reduced in full. */
  DefaultRecipe default_recipe;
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

static inline bool is_reduced(const FailingVariant *failing) {
  return failing->reduced.module.count;
}

static inline const Words *smallest_module(const FailingVariant *failing) {
  return is_reduced(failing) ? &failing->reduced.module : &failing->growth.words;
}

/* It differs from the variant's where an earlier pass has turned out to be the guilty one. */
static inline const Reproduction *failure_of_smallest(const FailingVariant *failing) {
  return is_reduced(failing) ? &failing->reduced.failure : &failing->reproduction;
}

/* Makes the variant again from these steps, which may be its own. */
void regrow(Growth *growth, const Steps *steps, Validation validation);
/* Gives the failure a few tries, or a hang one, and keeps the result that shows it. */
bool fails_again(FailingVariant *failing, const Reproduction *reproduction, const Words *module);

#endif
