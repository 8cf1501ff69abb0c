/* The project's own random numbers (SplitMix64), so that a seed means the same everywhere.
 * C leaves the order of evaluation of arguments open: draw at most once per expression. */
#ifndef SPVMORPH_BASE_RANDOM_H
#define SPVMORPH_BASE_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint64_t state;
} Random;

static inline uint64_t mix_bits(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ bits >> 27) * 0x94D049BB133111EBU;
  return bits ^ bits >> 31;
}

static inline uint64_t random_bits(Random *random) {
  return mix_bits(random->state += 0x9E3779B97F4A7C15U);
}

/* From 0 to limit - 1; 0 if the limit is 0. */
static inline uint32_t random_below(Random *random, uint32_t limit) {
  return (uint32_t)((random_bits(random) >> 32) * limit >> 32);
}

static inline bool random_chance(Random *random, uint32_t percent) {
  return random_below(random, 100) < percent;
}

/* From 0 up to, but not including, 1. */
static inline double random_fraction(Random *random) {
  return (double)(random_bits(random) >> 11) * 0x1p-53;
}

#define RANDOM_ITEM(random, array) \
  ((array)[random_below(random, (uint32_t)(sizeof(array) / sizeof((array)[0])))])

#endif
