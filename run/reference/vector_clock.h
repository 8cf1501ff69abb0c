/* Vector clocks. A clock has, for each invocation, the time before which its accesses are known to
 * have happened. A null clock knows of none. Clocks are shared and copied on writing, since after a
 * barrier a whole workgroup has the same one. */
#ifndef SPVMORPH_RUN_REFERENCE_VECTOR_CLOCK_H
#define SPVMORPH_RUN_REFERENCE_VECTOR_CLOCK_H

#include <stdint.h>

typedef struct {
  uint32_t references;
  uint32_t first, count; /* The invocations that it has times for. */
  uint32_t times[];
} VectorClock;

static inline uint32_t clock_time(const VectorClock *clock, uint32_t invocation) {
  return clock && invocation - clock->first < clock->count ? clock->times[invocation - clock->first]
                                                           : 0;
}

/* Assigning null is how a clock is freed. */
void clock_assign(VectorClock **clock, VectorClock *other);
void clock_join(VectorClock **clock, VectorClock *other);
void clock_advance(VectorClock **clock, uint32_t invocation, uint32_t time);

#endif
