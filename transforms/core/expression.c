#include "transforms/core/expression.h"

#include <assert.h>
#include <string.h>

#include "ir/intern.h"

typedef enum {
  GIVES_EITHER_SIGN, /* The type of x, though the instruction would allow the other signedness. */
  GIVES_TYPE_OF_X,
  GIVES_BOOLEAN,
  GIVES_RECAST,
} Gives;

typedef struct {
  const char *name;
  Gives gives;
  SpvOp opcode, logical, opposite;
} Operator;

static const Operator operators[] = {
    {"add(", GIVES_EITHER_SIGN, SpvOpIAdd},
    {"sub(", GIVES_EITHER_SIGN, SpvOpISub},
    {"mul(", GIVES_EITHER_SIGN, SpvOpIMul},
    {"neg(", GIVES_EITHER_SIGN, SpvOpSNegate},
    {"shl(", GIVES_EITHER_SIGN, SpvOpShiftLeftLogical},
    {"shr(", GIVES_EITHER_SIGN, SpvOpShiftRightLogical},
    {"and(", GIVES_EITHER_SIGN, SpvOpBitwiseAnd, SpvOpLogicalAnd},
    {"or(", GIVES_EITHER_SIGN, SpvOpBitwiseOr, SpvOpLogicalOr},
    {"xor(", GIVES_EITHER_SIGN, SpvOpBitwiseXor, SpvOpLogicalNotEqual},
    {"not(", GIVES_EITHER_SIGN, SpvOpNot, SpvOpLogicalNot},
    {"cast(", GIVES_EITHER_SIGN, SpvOpBitcast},
    {"recast(", GIVES_RECAST, SpvOpBitcast},
    {"copy(", GIVES_TYPE_OF_X, SpvOpCopyObject, SpvOpCopyObject},
    {"select(", GIVES_TYPE_OF_X, SpvOpSelect, SpvOpSelect},
    {"eq(", GIVES_BOOLEAN, SpvOpIEqual, SpvOpLogicalEqual, SpvOpINotEqual},
    {"ne(", GIVES_BOOLEAN, SpvOpINotEqual, SpvOpLogicalNotEqual, SpvOpIEqual},
    {"ult(", GIVES_BOOLEAN, SpvOpULessThan, SpvOpNop, SpvOpUGreaterThanEqual},
    {"uge(", GIVES_BOOLEAN, SpvOpUGreaterThanEqual, SpvOpNop, SpvOpULessThan},
    {"sge(", GIVES_BOOLEAN, SpvOpSGreaterThanEqual, SpvOpNop, SpvOpSLessThan},
};

static const Operator *operator_at(const char *text) {
  for (size_t i = 0; i < LENGTH(operators); i++) {
    if (starts_with(text, operators[i].name)) return &operators[i];
  }
  return NULL;
}

static Numeric recast(Numeric numeric) {
  return numeric.kind == FLOATING ? with_kind(numeric, UNSIGNED) : with_other_sign(numeric);
}

bool expression_uses_y(const char *text) { return strstr(text, "(y") || strstr(text, " y"); }

bool expression_can_change_sign(const char *text) {
  const Operator *outermost = operator_at(text);
  return outermost && outermost->gives == GIVES_EITHER_SIGN;
}

bool expression_is_allowed(const Module *module, const char *text, Numeric x) {
  return !strstr(text, "recast(") || is_usable(module, recast(x));
}

static Id build_leaf(Module *module, Expression *expression, bool negated) {
  const char *text = expression->text;
  expression->text += strcspn(text, ",)");
  if (*text == 'x') return expression->x;
  if (*text == 'y') return expression->y;
  const Numeric x = expression->x ? numeric_of(module, expression->x) : BOOL;
  if (starts_with(text, "true")) return intern_constant(module, with_kind(x, BOOLEAN), !negated);
  return intern_constant(module, x, (uint64_t)strtoll(text, NULL, 0));
}

static Id result_type(Module *module, Gives gives, Id x, bool other_sign) {
  const Numeric numeric = numeric_of(module, x);
  if (gives == GIVES_BOOLEAN) return intern_numeric(module, with_kind(numeric, BOOLEAN));
  if (gives == GIVES_RECAST || other_sign) return intern_numeric(module, recast(numeric));
  return type_of(module, x);
}

/* Consumes the expression's text. */
static Id build_term(Builder *builder, Expression *expression, bool outermost) {
  Module *module = builder->module;
  const bool negated = outermost && expression->negated;
  const Operator *operation = operator_at(expression->text);
  if (!operation) return build_leaf(module, expression, negated);
  expression->text += strlen(operation->name);
  Operand arguments[3];
  uint32_t count = 0;
  for (bool more = true; more;) {
    assert(count < LENGTH(arguments));
    arguments[count++] = ID(build_term(builder, expression, false));
    more = *expression->text == ',';
    expression->text += more ? strlen(", ") : strlen(")");
  }
  const SpvOp opcode = negated                                             ? operation->opposite
                       : numeric_of(module, expression->x).kind == BOOLEAN ? operation->logical
                                                                           : operation->opcode;
  assert(opcode != SpvOpNop);
  const Id type =
      result_type(module, operation->gives, expression->x, outermost && expression->other_sign);
  return build(builder, opcode, type, (Operands){arguments, count});
}

Id build_expression(Builder *builder, Expression expression) {
  return build_term(builder, &expression, true);
}
