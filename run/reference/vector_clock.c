#include "run/reference/vector_clock.h"

#include <stdbool.h>
#include <string.h>

#include "base/array.h"

/* A clock grows by this many invocations at a time. */
enum { CHUNK = 32 };

void clock_assign(VectorClock **clock, VectorClock *other) {
  if (other) other->references++;
  if (*clock && --(*clock)->references == 0) free(*clock);
  *clock = other;
}

/* Afterwards nobody shares the clock, and it has times for the invocations from `first` to `end`.
 */
static void make_writable(VectorClock **clock, uint32_t first, uint32_t end) {
  const VectorClock *old = *clock;
  if (old) {
    first = MIN(first, old->first);
    end = MAX(end, old->first + old->count);
    if (old->references == 1 && end - first == old->count) return;
  }
  VectorClock *own = allocate(1, sizeof(VectorClock) + (end - first) * sizeof(uint32_t));
  own->first = first;
  own->count = end - first;
  if (old) memcpy(own->times + (old->first - first), old->times, old->count * sizeof(uint32_t));
  clock_assign(clock, own);
}

static bool is_within(const VectorClock *clock, const VectorClock *other) {
  for (uint32_t i = 0; clock && i < clock->count; i++) {
    if (clock->times[i] > clock_time(other, clock->first + i)) return false;
  }
  return true;
}

void clock_join(VectorClock **clock, VectorClock *other) {
  if (!other || other == *clock) return;
  if (is_within(*clock, other)) {
    clock_assign(clock, other);
    return;
  }
  make_writable(clock, other->first, other->first + other->count);
  uint32_t *times = (*clock)->times + (other->first - (*clock)->first);
  for (uint32_t i = 0; i < other->count; i++) times[i] = MAX(times[i], other->times[i]);
}

void clock_advance(VectorClock **clock, uint32_t invocation, uint32_t time) {
  const uint32_t first = invocation / CHUNK * CHUNK;
  make_writable(clock, first, first + CHUNK);
  (*clock)->times[invocation - (*clock)->first] = time;
}
