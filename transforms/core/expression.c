#include "transforms/core/expression.h"

#include <assert.h>
#include <string.h>

#include "ir/intern.h"

typedef enum {
  GIVES_EITHER_SIGN, /* The type of x, though the instruction would allow the other signedness. */
  GIVES_TYPE_OF_X,
  GIVES_BOOLEAN,
  GIVES_RECAST,
  GIVES_CONVERSION,
} Gives;

typedef struct {
  const char *name;
  Gives gives;
  SpvOp opcode, logical, opposite;
  Numeric to; /* Of a conversion. It gets the lanes of x. */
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
    {"u8(", GIVES_CONVERSION, SpvOpUConvert, .to = {UNSIGNED, 8}},
    {"u16(", GIVES_CONVERSION, SpvOpUConvert, .to = {UNSIGNED, 16}},
    {"u64(", GIVES_CONVERSION, SpvOpUConvert, .to = {UNSIGNED, 64}},
    {"s64(", GIVES_CONVERSION, SpvOpSConvert, .to = {UNSIGNED, 64}},
    {"f16(", GIVES_CONVERSION, SpvOpConvertSToF, .to = {FLOATING, 16}},
    {"f64(", GIVES_CONVERSION, SpvOpConvertSToF, .to = {FLOATING, 64}},
    {"resize(", GIVES_EITHER_SIGN, SpvOpSConvert},
    {"truncate(", GIVES_EITHER_SIGN, SpvOpConvertFToS},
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

static Numeric converted(const Operator *conversion, Numeric x) {
  return (Numeric){conversion->to.kind, conversion->to.width, x.lanes};
}

bool expression_uses_y(const char *text) { return strstr(text, "(y") || strstr(text, " y"); }

bool expression_can_change_sign(const char *text) {
  const Operator *outermost = operator_at(text);
  return outermost && outermost->gives == GIVES_EITHER_SIGN;
}

bool expression_is_allowed(const Module *module, const char *text, Numeric x) {
  for (size_t i = 0; i < LENGTH(operators); i++) {
    if (operators[i].gives != GIVES_CONVERSION || !strstr(text, operators[i].name)) continue;
    const Numeric to = converted(&operators[i], x);
    if (!is_usable(module, to) || (is_integer(to) && to.width == x.width)) return false;
  }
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

static Id result_type(Module *module, const Operator *operation, Id x, Id first, bool other_sign) {
  const Gives gives = operation->gives;
  const Numeric numeric = numeric_of(module, x);
  if (gives == GIVES_CONVERSION) return intern_numeric(module, converted(operation, numeric));
  if (gives == GIVES_BOOLEAN) return intern_numeric(module, with_kind(numeric, BOOLEAN));
  if (gives == GIVES_RECAST || other_sign) return intern_numeric(module, recast(numeric));
  const bool in_other_width = is_integer(numeric_of(module, first)) &&
                              numeric_of(module, first).width != numeric.width &&
                              operation->opcode != SpvOpSConvert;
  return type_of(module, in_other_width ? first : x);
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
  const Id type = result_type(module, operation, expression->x, arguments[0].word,
                              outermost && expression->other_sign);
  return build(builder, opcode, type, (Operands){arguments, count});
}

Id build_expression(Builder *builder, Expression expression) {
  return build_term(builder, &expression, true);
}
