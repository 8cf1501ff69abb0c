/* Exact ways to compute a value again, as expressions of transforms/core/expression.h. */
#ifndef SPVMORPH_TRANSFORMS_VALUES_IDENTITIES_H
#define SPVMORPH_TRANSFORMS_VALUES_IDENTITIES_H

#include <stddef.h>
#include <stdint.h>

#include "ir/types.h"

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
  /* Any use of an irrelevant value may be replaced, and a float out of range must not be truncated.
   */
  ONLY_IF_RELEVANT = 1 << 10,
  IN_OTHER_WIDTH = 1 << 11,
} IdentityFlag;

/* The text equals x for every x and y. */
typedef struct {
  const char *name, *text;
  uint32_t flags;
} Identity;

extern const Identity identities[];
extern const size_t identity_count;

#endif
