/* Cuts a sequence down to the steps that a test needs. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_SHRINK_H
#define SPVMORPH_FUZZ_MINIMIZE_SHRINK_H

#include "fuzz/engine/growth.h"
#include "fuzz/minimize/tester.h"

typedef struct Shrinker Shrinker;

struct Shrinker {
  Tester *tester;
  Arena *arena; /* For the steps that it changes. */
  /* Called with each new best in `best`, unless it is null. */
  void (*improved)(Shrinker *shrinker);
  void *context;
  /* Finished, and interesting to begin with. If it ends rejected, it holds a candidate that the
   * validator refused, which is a bug of ours. */
  Growth *best;
};

/* Goes on until no step can be deleted or simplified and no donated code reduced, or the tester
 * stops. Of two sequences the smaller has fewer steps; or else gives fewer instructions; or else
 * has the shorter message. */
void shrink(Shrinker *shrinker);

/* Once shrink has ended, deleting any one step gives a variant that is not interesting. This leaves
 * in `passing` the one that is nearest to the best. False if there are no steps. */
bool find_nearest_passing(Shrinker *shrinker, Growth *passing);

#endif
