/* Computing an instruction's result in another way. It keeps its id, and so its uses and facts. */
#include "ir/declarations.h"
#include "ir/intern.h"
#include "transforms/shared/substitute.h"
#include "transforms/values/kinds.def"
#include "transforms/values/rewrite_rules.h"

typedef struct {
  Place place;
  Expression expression; /* With the instruction's operands as its letters. */
  bool may_be_long;
} Rewritten;

static Rewritten describe(const Step *step, Place place) {
  const Module *module = step->module;
  const Handle handle = place.before;
  const Operation operation = operation_at(module, handle);
  const uint32_t first = first_row_operand(operation) + (operation == SpvOpSelect);
  Expression expression = {.x = operand_at(module, handle, first),
                           .y = operand_at(module, handle, first + 1),
                           .z = operand_at(module, handle, first + 2),
                           .p = operation == SpvOpSelect ? operand_at(module, handle, 0) : 0,
                           .same = operation,
                           .replaces = handle};
  expression.c = facts_bits_of(step->facts, expression.y).bits;
  expression.other_sign = is_same_numeric(with_other_sign(numeric_of(module, expression.x)),
                                          numeric_of(module, result_at(module, handle)));
  return (Rewritten){place, expression, true};
}

static bool meets_condition(const Step *step, const RewriteRule *rule, const Rewritten *rewritten) {
  const Module *module = step->module;
  const Expression *expression = &rewritten->expression;
  const uint64_t c = facts_bits_of(step->facts, expression->y).known ? expression->c : 0;
  const uint64_t magnitude = width_mask(numeric_of(module, expression->x).width) / 2;
  switch (rule->condition) {
    case ALWAYS:
    case IF_STEADY: return true;
    case BIT_BY_BIT: return rewritten->may_be_long;
    case IF_INEXACT:
      return may_be_inexact(step, rewritten->place, result_at(module, expression->replaces));
    case BY_CONSTANT: return ((c + 1) & magnitude) > 2;
    case BY_POWER_OF_TWO: return c && !(c & (c - 1));
    default:
      return opcode_of(module, expression->p) == (SpvOp)rule->condition &&
             has_operands(module, definition_of(module, expression->p),
                          OPERANDS(ID(expression->x), ID(expression->y)));
  }
}

/* What is computed from an irrelevant operand may be replaced, which a relevant result such as
 * `irrelevant & 0` would not bear. */
static bool suits_rule(const Step *step, const RewriteRule *rule, Id result, char letter, Id id) {
  const Value operand = {.id = id};
  if (!id) return true;
  if (!is_plain_value(step->module, id) || facts_is_reserved(step->facts, id) ||
      (is_irrelevant(step, operand) && !facts_say(step->facts, result, FACT_IRRELEVANT))) {
    return false;
  }
  switch (rule->condition) {
    case ALWAYS:
    case BY_POWER_OF_TWO: return suits_expression(step, rule->text, letter, id);
    case BY_CONSTANT: return is_steady(step, operand) || expression_reads_once(rule->text, letter);
    case IF_INEXACT: return true;
    default: return is_steady(step, operand);
  }
}

static bool applies(const Step *step, const void *row, const void *context) {
  const RewriteRule *rule = row;
  const Rewritten *rewritten = context;
  const Expression *expression = &rewritten->expression;
  if (expression->same < rule->first || expression->same > rule->last) return false;
  const Id result = result_at(step->module, expression->replaces);
  const Numeric x = numeric_of(step->module, expression->x);
  const Numeric own = numeric_of(step->module, result);
  if (rule->condition != ALWAYS && expression->p && !is_integer(x)) return false;
  return (own.kind == BOOLEAN || own.width == x.width) && meets_condition(step, rule, rewritten) &&
         suits_rule(step, rule, result, 'x', expression->x) &&
         suits_rule(step, rule, result, 'y', expression->y) &&
         suits_rule(step, rule, result, 'z', expression->z) &&
         suits_rule(step, rule, result, 'p', expression->p) &&
         expression_is_allowed(step->module, rule->text, x);
}

static bool may_have_rule(SpvOp opcode) {
  return opcode == SpvOpExtInst || is_between(opcode, SpvOpSNegate, SpvOpBitCount);
}

/* A decoration such as NoSignedWrap or RelaxedPrecision would not be true of the new operation. */
static bool has_rule(const Step *step, Place place, const void *context) {
  (void)context;
  const Id result = result_at(step->module, place.before);
  if (!is_plain_value(step->module, result) || facts_is_reserved(step->facts, result) ||
      has_decoration(step->module, result, ANY_DECORATION)) {
    return false;
  }
  const Rewritten rewritten = describe(step, place);
  for (size_t i = 0; i < rewrite_rule_count; i++) {
    if (applies(step, &rewrite_rules[i], &rewritten)) return true;
  }
  return false;
}

static void build_bit_by_bit(Builder *builder, Expression expression) {
  const Numeric numeric = numeric_of(builder->module, expression.x);
  Expression bit = expression;
  bit.replaces = 0;
  bit.z = intern_constant(builder->module, numeric, 0);
  for (bit.c = 0; bit.c < numeric.width; bit.c++) {
    if (bit.c == numeric.width - 1) bit.replaces = expression.replaces;
    bit.z = build_expression(builder, bit);
  }
}

bool rewrite_instruction(Step *step, RewriteInstruction *message) {
  Place place;
  if (!pick_instruction(step, &message->instruction, may_have_rule, has_rule, NULL, &place)) {
    return false;
  }
  Rewritten rewritten = describe(step, place);
  rewritten.may_be_long = !by_chance(step, 90);
  const Table table = {rewrite_rules, rewrite_rule_count, sizeof(RewriteRule)};
  const RewriteRule *rule = pick_row(step, &message->rule, table, applies, &rewritten);
  if (!rule) return false;
  Expression expression = rewritten.expression;
  expression.text = rule->text;
  expression.signs = pick_bits(step, &message->signs, 40);

  Builder builder = builder_at(step, place);
  if (rule->condition == BIT_BY_BIT) {
    build_bit_by_bit(&builder, expression);
  } else {
    build_expression(&builder, expression);
  }
  return true;
}
