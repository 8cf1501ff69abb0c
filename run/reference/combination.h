/* How atomics and subgroup reductions combine two scalars. */
#ifndef SPVMORPH_RUN_REFERENCE_COMBINATION_H
#define SPVMORPH_RUN_REFERENCE_COMBINATION_H

#include "run/estimate.h"

typedef enum {
  COMBINE_ADD,
  COMBINE_MULTIPLY,
  COMBINE_MIN,
  COMBINE_MAX,
  COMBINE_AND,
  COMBINE_OR,
  COMBINE_XOR
} Combination;

/* The kind of `numeric` says how the bits are read. */
Cell combine(Combination combination, Numeric numeric, Cell a, Cell b, Precision precision);
Cell identity_of(Combination combination, Numeric numeric);

#endif
