/* Rules out the innocent explanations of a failure. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_CONFIRM_H
#define SPVMORPH_FUZZ_CAMPAIGN_CONFIRM_H

#include "fuzz/campaign/failing_variant.h"

typedef enum {
  CONFIRMED,
  NOT_REPEATED,       /* Or the task has failed. */
  IGNORES_INPUT,      /* It comes about as often on a control. */
  FAILS_ON_ANYTHING,  /* It comes every time, on an empty shader too. */
  PASSES_IN_TIME,     /* Given as much more time as its size calls for. */
  MAY_NEED_TIME,      /* Its size may call for more than there is patience for. */
  SEED_IS_DEMANDING,  /* It takes over half of the memory that the variant went over. */
  VARIANT_IS_UNSOUND, /* The fault is ours. */
} Confirmation;

/* Replays with validation of every step, checks on the interpreter that the variant equals its
 * seed, and sees the seed pass and the variant fail once more. */
Confirmation confirm(FailingVariant *failing);
/* Runs the module and a control in turns, until chance cannot explain that only the module fails.
 * The control is the seed, or for a bare seed an empty shader. */
Confirmation confirm_dependence(FailingVariant *failing);

/* Replaces `control` with that control. */
void control_for(const FailingVariant *failing, Words *control);

#endif
