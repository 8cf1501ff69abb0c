/* Finds what the runs that meet one obstacle have in common, and those that pass mostly lack. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_LEARNING_INDUCTION_H
#define SPVMORPH_FUZZ_CAMPAIGN_LEARNING_INDUCTION_H

#include "fuzz/engine/ingredients.h"

/* What one case alone has is mostly rare, and so the most worth testing. */
enum { FEWEST_CASES = 2 };

typedef ARRAY(const Ingredients *) Examples;

/* Keeps those that set the trigger off, or else the others. */
void keep_examples(Examples *examples, const Trigger *trigger, bool set_off);

/* A trigger, with the runs that have set it off. */
typedef struct {
  Trigger trigger;
  uint64_t obstacle;
  uint32_t lost, passed;
} Hazard;

/* Adds ingredients of the last case to `start`, as Quinlan's FOIL does: each time the one that
 * gains the most information. The trigger is left empty if nothing tells the two sorts apart. */
Hazard induce_hazard(Trigger start, const Examples *cases, const Examples *passes);
/* The share of its runs that are lost. It starts low, since a few examples fit much by chance. */
double danger_of(const Hazard *hazard);

#endif
