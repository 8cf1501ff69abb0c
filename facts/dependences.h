/* The claims DependencyInfinite and DependencyLength: that a loop's iterations, or nearby ones, do
 * not depend on each other through memory.
 *
 * A step would make such a claim false if the loop came to write other memory, or to access more of
 * what it writes. transforms/kinds.c looks for the first after every step. The second takes a new
 * address, a new call or a moved load, whose code asks here. */
#ifndef SPVMORPH_FACTS_DEPENDENCES_H
#define SPVMORPH_FACTS_DEPENDENCES_H

#include "facts/facts.h"

/* Sets `has_dependency_hints`. Steps make no such claims, so without one all else here is moot. */
void facts_find_dependency_hints(Facts *facts);

/* Of each loop with such a claim: its live blocks and those of its callees, and the variables that
 * they write and that outlast an iteration. */
typedef struct {
  Words loops;        /* Their OpLoopMerges. */
  Map blocks, writes; /* Keyed by loop, and label or variable. */
} Footprints;

Footprints find_footprints(const Facts *facts);
void footprints_free(Footprints *footprints);

/* Whether a loop that both know writes a variable in `after` that it did not in `before`. */
bool gained_write(const Footprints *before, const Footprints *after);

/* Whether a live block runs in such a loop, */
bool is_in_independent_loop(const Facts *facts, Id block);
/* and that loop writes a variable that the pointer may lead to. */
bool access_may_add_dependence(const Facts *facts, Id block, Id pointer);

#endif
