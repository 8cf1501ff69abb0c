/* What the shrinker needs to know about the inside of steps. It works from the schema's
 * descriptors, so a new kind needs nothing here. */
#ifndef SPVMORPH_FUZZ_ENGINE_SIMPLIFY_STEP_H
#define SPVMORPH_FUZZ_ENGINE_SIMPLIFY_STEP_H

#include "fuzz/engine/sequence.h"

/* Whether a step refers to something that the step with this tag made, other than as a fallback. */
bool depends_on(const StepMessage *step, uint32_t tag);

/* A step may matter only because a later one was placed before something that it made, or used its
 * access chain. This returns a copy of the later one that does without it: placed before the next
 * instruction of the seed or of an `earlier` step, and making the chain itself. `variant`
 * has both. */
StepMessage *detach_step(const StepMessage *step, const StepMessage *deleted, const Steps *earlier,
                         Variant *variant, Arena *arena);

/* A step has a number of possible simplifications, counted from 0: moving a reference to one of its
 * fallbacks or dropping those, and giving a field a plainer value. */
uint32_t count_simplifications(const StepMessage *step);
/* Returns a copy with that one made, which may fail its precondition. */
StepMessage *simplify_step(const StepMessage *step, uint32_t number, Arena *arena);

#endif
