/* The small language in which identities, rules and guards are written, such as
 * "a = or(y, 1); add(mul(udiv(x, a), a), umod(x, a))". expression.c lists its operators.
 *
 * A letter is a member of Expression, or is bound by an earlier clause. Numbers have the type of x,
 * as do `c`, `-c`, the signed `min` and `max`, and `top`, the number of the highest bit. Those of a
 * float are whole, from -2 to 2. `true` has the components of x.
 *
 * On booleans, and, or, xor, not, eq and ne are the logical instructions. Integers may mix their
 * signedness, and are cast where an instruction insists on one. `recast` reads the bits of x as the
 * other signedness, or a float's as unsigned; `cast` reads bits as the type of the result.
 *
 * An integer goes to another width by `u8`, `u16`, `u64` or, keeping its sign, `s64`, and to a
 * float by `f16`, `f32` or `f64`. An operation on such an integer keeps its first operand's width.
 * `resize` and `truncate` bring an integer and a float back to the type of the result. */
#ifndef SPVMORPH_TRANSFORMS_CORE_EXPRESSION_H
#define SPVMORPH_TRANSFORMS_CORE_EXPRESSION_H

#include "transforms/core/operation.h"

typedef struct {
  const char *text;
  Id x, y, z, p;
  uint64_t c;
  Operation same;  /* What `same` is, and what `opposite` and `mirrored` are derived from. */
  uint32_t signs;  /* Each number and inner operation takes a bit, and changes sign if it is set. */
  bool other_sign; /* The result has the other signedness than x. */
  bool negated;    /* The outermost operation, a comparison or `true`, gives the opposite. */
  bool specialized; /* The letters are constants, and the operations become OpSpecConstantOp. */
  Handle replaces; /* The instruction at the cursor, if the outermost operation is to replace it. */
} Expression;

bool expression_uses(const char *text, char letter);
/* Whether the value reaches the result along one path at most. */
bool expression_reads_once(const char *text, char letter);
/* Whether nothing that is computed from the value feeds an operation with a limited domain, other
 * than as the count of a shift. */
bool expression_is_total_in(const char *text, char letter);
/* Whether the outermost operation may give a result of either signedness. */
bool expression_can_change_sign(const char *text);
bool expression_can_be_specialized(const char *text);
/* Whether the module allows every type and operation that it needs, for an x of this type. */
bool expression_is_allowed(const Module *module, const char *text, Numeric x);

Id build_expression(Builder *builder, Expression expression);

#endif
