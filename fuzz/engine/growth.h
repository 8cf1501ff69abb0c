/* A variant while steps are applied to it and validated. Generation and replay share it. */
#ifndef SPVMORPH_FUZZ_ENGINE_GROWTH_H
#define SPVMORPH_FUZZ_ENGINE_GROWTH_H

#include "fuzz/engine/sequence.h"
#include "fuzz/engine/validator_threads.h"
#include "ir/validator.h"

typedef enum { VALIDATE_STEP, VALIDATE_FINAL, VALIDATE_NONE } Validation;

typedef struct {
  uint32_t index;    /* Among the steps that were offered. */
  const char *field; /* The one whose precondition failed. */
} SkippedStep;

typedef struct {
  const Variant *seed;
  Variant variant;
  Steps steps; /* Those that were applied. */
  ARRAY(SkippedStep) skipped;
  Words words; /* The variant, after growth_finish. */
  Validation validation;
  bool checks_facts; /* A step that breaks an invariant of the facts is rejected too. */
  Validator validator;
  ValidatorThreads *validators; /* Null unless other threads validate. */
  /* A rejection is a bug, ours or the validator's. The last of `steps` is then the invalid one. */
  bool rejected;
  Error rejection;
} Growth;

/* The seed must outlive the growth. */
void growth_init(Growth *growth, const Variant *seed, Validation validation);
/* Before the first step: lets that many other threads validate the steps, until growth_finish. Only
 * that tells for certain whether a step was rejected, and which. */
void growth_use_threads(Growth *growth, uint32_t count);
/* Goes back to the seed. */
void growth_restart(Growth *growth);
void growth_free(Growth *growth);

/* Records a step that has just changed the variant. False if the validator rejects it. */
bool growth_record(Growth *growth, StepMessage *step);
/* Applies each step whose precondition holds. False if the validator rejects one. */
bool growth_replay(Growth *growth, StepMessage *const *steps, size_t count);
/* Writes `words`. False if the validator has rejected a step, or does now. */
bool growth_finish(Growth *growth);

#endif
