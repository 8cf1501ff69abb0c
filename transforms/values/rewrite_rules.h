/* Other ways to compute an instruction, as expressions of transforms/core/expression.h. */
#ifndef SPVMORPH_TRANSFORMS_VALUES_REWRITE_RULES_H
#define SPVMORPH_TRANSFORMS_VALUES_REWRITE_RULES_H

#include "transforms/core/expression.h"

enum {
  ALWAYS,
  IF_STEADY,       /* The instruction can hide an undefined operand, and the rule cannot. */
  IF_INEXACT,      /* The rule may change the low bits of a float, or the sign of a zero. */
  BY_CONSTANT,     /* y is the constant c, which is not -1, 0 or 1 if its top bit is left aside. */
  BY_POWER_OF_TWO, /* y is a constant that is a power of two. */
  BIT_BY_BIT,      /* The text is built for each bit number c, with its last result as z. */
};

/* The operands are x, y and z; those of OpSelect are p, x and y. Rules for different operations may
 * share a name. */
typedef struct {
  const char *name;
  Operation first, last;
  const char *text;
  uint32_t condition; /* One of the above, or the comparison of x with y that must give p. */
} RewriteRule;

extern const RewriteRule rewrite_rules[];
extern const size_t rewrite_rule_count;

#endif
