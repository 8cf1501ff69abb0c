/* Ways to compute a value again, as expressions of transforms/core/expression.h. */
#ifndef SPVMORPH_TRANSFORMS_VALUES_IDENTITIES_H
#define SPVMORPH_TRANSFORMS_VALUES_IDENTITIES_H

#include "transforms/core/pick.h"

typedef enum {
  FOR_AGGREGATES = 1 << NOT_NUMERIC, /* And pointers. */
  FOR_BOOLEANS = 1 << BOOLEAN,
  FOR_INTEGERS = 1 << SIGNED | 1 << UNSIGNED,
  FOR_FLOATS = 1 << FLOATING,
  FOR_BITS = FOR_BOOLEANS | FOR_INTEGERS,
  FOR_NUMERICS = FOR_BITS | FOR_FLOATS,
  /* The operand need not be surely defined: it is only moved. */
  EVEN_IF_UNDEFINED = 1 << 8,
  /* The expression is only valid if it changes the signedness. */
  ONLY_TO_OTHER_SIGN = 1 << 9,
  IN_OTHER_WIDTH = 1 << 10,
  /* It has a subgroup operation, and holds whichever invocations take part in that. */
  IN_SUBGROUP = 1 << 11,
  /* It may change the low bits of a float, or the sign of a zero. */
  INEXACT = 1 << 12,
  /* It would not hold if a later step changed the low bits of its floats. */
  NEEDS_EXACT_FLOATS = 1 << 13,
} IdentityFlag;

/* The text equals x for every x and y, for a true p, and for every c but -1, 0 and 1. */
typedef struct {
  const char *name, *text;
  uint32_t flags;
} Identity;

extern const Identity identities[];
extern const size_t identity_count;
Table identity_table(void);

/* Leaves `c` alone if the identity has none. */
bool pick_identity_constant(Step *step, uint32_t *field, const Identity *identity, Numeric x,
                            uint64_t *c);

#endif
