#include "transforms/control_flow/guard.h"

#include "facts/definedness.h"
#include "ir/intern.h"
#include "transforms/core/expression.h"

const Predicate predicates[] = {
    {"constant", "true"},
    {"product_of_neighbours_is_even", "eq(and(mul(x, add(x, 1)), 1), 0)"},
    {"square_mod_4", "ult(and(mul(x, x), 3), 2)"},
    {"odd_square_mod_8", "eq(and(mul(or(x, 1), or(x, 1)), 7), 1)"},
    {"seven_squares", "ne(mul(x, x), sub(mul(7, mul(y, y)), 1))"},
    {"sum_of_squares_mod_4", "ne(and(add(mul(x, x), mul(y, y)), 3), 3)"},
    {"union_covers_intersection", "uge(or(x, y), and(x, y))"},
    {"sum_by_carries", "eq(add(x, y), add(xor(x, y), shl(and(x, y), 1)))"},
    {"lowest_bit_is_no_larger", "uge(x, and(x, neg(x)))"},
    {"half_is_not_negative", "sge(shr(xor(x, y), 1), 0)"},
    {"differs_from_complement", "ne(mul(x, 3), not(x))"},
};
const size_t predicate_count = LENGTH(predicates);

static bool is_constant(const Predicate *predicate) { return predicate == &predicates[0]; }

static bool is_32_bit_scalar(Numeric numeric) { return numeric.width == 32 && numeric.lanes == 1; }

/* A predicate reads its operand several times. */
static bool suits_predicate(const Step *step, Place place, Value value, const void *context) {
  (void)place;
  (void)context;
  return is_32_bit_scalar(value.numeric) && is_steady(step, value);
}

static bool is_run_time(const Step *step, Place place, Value value, const void *context) {
  (void)place;
  (void)context;
  return facts_say(step->facts, value.id, FACT_RUN_TIME);
}

static bool holds_steady_run_time_value(const Step *step, Place place, const Address *address) {
  const Id root = address->part.object;
  place.dead = false;
  return is_32_bit_scalar(address->numeric) && facts_say(step->facts, root, FACT_RUN_TIME) &&
         !facts_say(step->facts, root, FACT_IRRELEVANT_PART) && may_load(step, place, address) &&
         facts_memory_is_defined(step->facts, root, place.before);
}

static bool pick_operands(Step *step, GuardMessage *message, Place place, Guard *guard) {
  const ValueRule rule = {.literal = U32, .accepts = suits_predicate, .prefers = is_run_time};
  const bool has_x = pick_value(step, &message->x, place, rule, &guard->x);
  const bool wants_load =
      is_generating(step)
          ? !has_x || !is_run_time(step, place, guard->x, NULL) || by_chance(step, 25)
          : message->x_address != NULL;
  guard->loads_x = wants_load && pick_address(step, &message->x_address, place,
                                              holds_steady_run_time_value, &guard->address);
  return (has_x || guard->loads_x) && (!expression_uses_y(guard->predicate->text) ||
                                       pick_value(step, &message->y, place, rule, &guard->y));
}

bool pick_guard(Step *step, GuardMessage **field, Place place, Guard *guard) {
  if (is_generating(step)) *field = NEW_MESSAGE(guard, step->arena);
  GuardMessage *message = *field;
  if (!message) return refuse(step, field);
  guard->predicate = pick_row(step, &message->predicate, TABLE(predicates), NULL, NULL);
  guard->negated = pick_flag(step, &message->negated, 50);
  return (guard->predicate &&
          (is_constant(guard->predicate) || pick_operands(step, message, place, guard))) ||
         refuse(step, field);
}

static Id as_integer(Builder *builder, Id value) {
  if (is_integer(numeric_of(builder->module, value))) return value;
  return build(builder, SpvOpBitcast, intern_numeric(builder->module, U32), OPERANDS(ID(value)));
}

Id build_guard(Step *step, Builder *builder, const Guard *guard) {
  Expression expression = {.text = guard->predicate->text, .negated = guard->negated};
  if (!is_constant(guard->predicate)) {
    expression.x = as_integer(builder, guard->loads_x ? build_load(step, builder, &guard->address)
                                                      : value_id(step, guard->x));
  }
  if (expression_uses_y(expression.text)) {
    expression.y = as_integer(builder, value_id(step, guard->y));
  }
  return build_expression(builder, expression);
}

void build_guarded_branch(Builder *builder, const Guard *guard, Id condition, Id taken,
                          Id never_taken) {
  build(builder, SpvOpBranchConditional, 0,
        OPERANDS(ID(condition), ID(guard->negated ? never_taken : taken),
                 ID(guard->negated ? taken : never_taken)));
}
