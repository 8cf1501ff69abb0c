/* One scalar of a running shader. A composite is its scalars in order, a matrix column
 * by column. */
#ifndef SPVMORPH_RUN_CELL_H
#define SPVMORPH_RUN_CELL_H

#include <math.h>

#include "ir/types.h"

/* How far from a scalar the value on a legal implementation can be; see run/estimate.h. Zeroed, it
 * says that the scalar is exact. */
typedef struct {
  float error; /* Infinity if it can be anything. */
  /* Of a float that is a sum of products, which may be rearranged; else 0. */
  float magnitude; /* Of all its terms together. */
  uint16_t roundings;
  int8_t grain;         /* Each term is a multiple of 2 to this power, if the error is 0. */
  unsigned degree : 7;  /* How many of a term's factors are sums. */
  bool either_sign : 1; /* If it is zero. */
} Bound;

#define UNBOUNDED ((Bound){INFINITY})

typedef struct {
  uint64_t bits;    /* Cut to the width. A boolean is 0 or 1. */
  Handle undefined; /* The instruction that made it undefined, or 0. */
  uint32_t object;  /* For a pointer or an image: what it refers to. */
  bool coherent;    /* And whether it does so through something that is decorated Coherent. */
  Bound bound;
} Cell;

static inline bool is_inexact(const Cell *cell) { return cell->bound.error > 0; }

static inline bool is_any_inexact(const Cell *cells, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (is_inexact(&cells[i])) return true;
  }
  return false;
}

static inline void make_unbounded(Cell *cells, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) cells[i].bound = UNBOUNDED;
}

static inline void make_undefined(Cell *cells, uint32_t count, Handle cause) {
  for (uint32_t i = 0; i < count; i++) cells[i] = (Cell){.undefined = cause};
}

/* The cause of the first undefined cell, or 0. */
static inline Handle first_undefined(const Cell *cells, uint32_t count) {
  for (uint32_t i = 0; i < count; i++) {
    if (cells[i].undefined) return cells[i].undefined;
  }
  return 0;
}

/* IEEE 754 floats of 16, 32 or 64 bits. Narrowing rounds to the nearest, ties to even. */
double float_from_bits(uint64_t bits, uint32_t width);
uint64_t float_to_bits(double value, uint32_t width);

/* Little-endian. */
static inline uint64_t read_scalar(const uint8_t *bytes, uint32_t size) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < size; i++) bits |= (uint64_t)bytes[i] << 8 * i;
  return bits;
}

static inline void write_scalar(uint8_t *bytes, uint32_t size, uint64_t bits) {
  for (uint32_t i = 0; i < size; i++) bytes[i] = (uint8_t)(bits >> 8 * i);
}

#endif
