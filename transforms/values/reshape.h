/* An operand in another integer type, so that an identity can work at another width: a word as two
 * shorts or as one of its bytes, two words as a long, or a short as a word. */
#ifndef SPVMORPH_TRANSFORMS_VALUES_RESHAPE_H
#define SPVMORPH_TRANSFORMS_VALUES_RESHAPE_H

#include "transforms/core/pick.h"

/* The numeric types of at most 64 bits, and the vectors of wider integers. A row is a name. */
Table numeric_table(void);
Numeric numeric_in_row(const void *row);

static inline uint32_t total_width(Numeric numeric) { return numeric.width * numeric.components; }

typedef struct {
  Id operand;
  Numeric whole; /* NOT_NUMERIC if the operand stays as it is. */
  Numeric part;  /* What the identity works on. */
  uint32_t lane; /* Counting from 1; 0 for the whole. */
  Id reshaped;   /* The whole, once it is built. */
} Reshape;

bool pick_reshape(Step *step, Spvmorph__ObscureOperand *message, Id operand, Reshape *reshape);
/* Gives the part. */
Id build_reshaped(Builder *builder, Reshape *reshape);
/* Gives the operand again, from a value that equals the part. */
Id build_restored(Builder *builder, const Reshape *reshape, Id part);

#endif
