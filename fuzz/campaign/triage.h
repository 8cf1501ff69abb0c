/* A target's failure on a variant, on its way to being a finding: confirmed, classified, minimized.
 */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_TRIAGE_H
#define SPVMORPH_FUZZ_CAMPAIGN_TRIAGE_H

#include "fuzz/campaign/reproduction.h"
#include "fuzz/campaign/task.h"

typedef struct {
  Task *task;
  const Sequence *sequence;
  const char *seed_name;
  Reproduction reproduction;
  Arena arena; /* For the steps that shrinking changes. */
  Growth growth;
  Words reduced; /* Empty until it is. */
  uint32_t reduced_instructions;
  Result result; /* On the smallest module so far. */
  /* The reproduction's, but for a wrong result, whose signature is made from its kinds. */
  Text signature;
  KindSet essential_kinds; /* As in an LedgerEntry. */
  bool lacks_verdict;      /* The interpreter runs the seed, but not the variant. */
  /* Set if the variant turns out to be invalid, or not to equal its seed. */
  const char *fault_type;
  Text fault;
} FailingVariant;

/* The reproduction's recipe is copied. The variant is `steps` applied to the seed of its
 * expectation. */
void failing_variant_init(FailingVariant *failing, Task *task, const Sequence *sequence,
                          const Reproduction *reproduction, const Steps *steps);
void failing_variant_free(FailingVariant *failing);

typedef enum {
  CONFIRMED,
  NOT_REPEATED,       /* Or the task has failed. */
  SEED_IS_DEMANDING,  /* It takes over half of the limit that the variant went over. */
  VARIANT_IS_UNSOUND, /* The fault is ours. */
} Confirmation;

/* Replays with validation of every step, checks on the interpreter that the variant equals its
 * seed, and sees the seed pass and the variant fail once more. */
Confirmation confirm(FailingVariant *failing);

/* Shrinks a wrong result, and makes its signature from the kinds that are left. */
void classify_wrong_result(FailingVariant *failing);
/* Shrinks the steps and the recipe of a confirmed failure, and reduces its module. It stays
 * confirmed, unless a fault of ours comes to light. */
void minimize(FailingVariant *failing);

#endif
