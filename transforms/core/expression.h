/* The small language in which identities and guards are written, such as "xor(xor(x, y), y)".
 *
 * Numbers have the type of x, and `true` has its lanes. On booleans, and, or, xor, not, eq and ne
 * are the logical instructions. `recast` reads a value's bits as the other signedness, or a float's
 * as unsigned; `cast` reads them as the type of the result.
 *
 * An integer goes to another width by `u8`, `u16`, `u64` or, keeping its sign, `s64`, and to a
 * float by `f16` or `f64`. An operation on such an integer keeps its first operand's width.
 * `resize` and `truncate` bring an integer and a float back to the type of the result. */
#ifndef SPVMORPH_TRANSFORMS_CORE_EXPRESSION_H
#define SPVMORPH_TRANSFORMS_CORE_EXPRESSION_H

#include "ir/builder.h"
#include "ir/types.h"

typedef struct {
  const char *text;
  Id x, y;
  bool other_sign; /* The outermost operation gives the other signedness. */
  bool negated;    /* The outermost operation, a comparison or `true`, gives the opposite. */
} Expression;

bool expression_uses_y(const char *text);
/* Whether the outermost operation may give a result of either signedness. */
bool expression_can_change_sign(const char *text);
/* Whether the module allows every type that the expression needs, for an x of this type. */
bool expression_is_allowed(const Module *module, const char *text, Numeric x);

Id build_expression(Builder *builder, Expression expression);

#endif
