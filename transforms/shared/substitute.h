/* What the kinds share that compute an operand or a result anew. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_SUBSTITUTE_H
#define SPVMORPH_TRANSFORMS_SHARED_SUBSTITUTE_H

#include "transforms/core/pick.h"

/* Whether an instruction's result, with the same type and bits, may replace the operand. */
bool takes_computed_value(const Step *step, Use use);
/* Code that feeds such a use is the most likely to outlast an optimizer. */
bool is_live_seed_use(const Step *step, Use use);
/* Whether any defined value may replace the operand; in dead code, any at all. */
bool is_irrelevant_use(const Step *step, Use use);

/* The use's place, which is not dead for a dead phi whose predecessor is live. */
Place place_for_substitute(const Step *step, Use use);
/* Replaces the operand with a value that has its bits, and gives that the facts of a steady one. */
void substitute(Step *step, Use use, Id value);
/* Computes a scalar constant from a value of its width that is known to hold `bits`. */
Id build_constant_from(Step *step, Builder *builder, Id value, uint64_t bits, Id constant);

/* Whether the value may stand for that letter. One that is undefined may differ between its uses,
 * and whatever is computed from an irrelevant one may be replaced. */
bool suits_expression(const Step *step, const char *text, char letter, Id value);
/* Whether the low bits of a float may change. Not if facts rest on them. */
bool may_be_inexact(const Step *step, Place place, Id value);

/* Any number. It is generated as random bits `percent` times in a hundred, and otherwise as 0. */
uint32_t pick_bits(Step *step, uint32_t *field, uint32_t percent);

#endif
