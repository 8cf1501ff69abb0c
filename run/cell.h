/* One scalar of a running shader. A composite is its scalars in order, a matrix column
 * by column. */
#ifndef SPVMORPH_RUN_CELL_H
#define SPVMORPH_RUN_CELL_H

#include "ir/types.h"

typedef struct {
  uint64_t bits;    /* Cut to the width. A boolean is 0 or 1. */
  Handle undefined; /* The instruction that made it undefined, or 0. */
  uint32_t object;  /* For a pointer or an image: what it refers to. */
  bool coherent;    /* And whether it does so through something that is decorated Coherent. */
} Cell;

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
