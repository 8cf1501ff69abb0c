#include "transforms/shared/guard.h"

#include "facts/definedness.h"
#include "transforms/core/expression.h"
#include "transforms/shared/branches.h"

const OpaquePredicate opaque_predicates[] = {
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
    {"difference_by_borrows", "eq(sub(x, y), sub(xor(x, y), shl(and(not(x), y), 1)))"},
    {"squares_differ_by_a_product", "eq(sub(mul(x, x), mul(y, y)), mul(add(x, y), sub(x, y)))"},
    {"cube_keeps_parity", "eq(and(xor(mul(mul(x, x), x), x), 1), 0)"},
    {"fourth_power_mod_16", "a = mul(x, x); ult(and(mul(a, a), 15), 2)"},
    {"odd_or_its_negation_is_negative", "a = or(x, 1); slt(or(a, neg(a)), 0)"},
    {"minimum_is_no_square", "ne(mul(x, x), min)"},
};
const size_t opaque_predicate_count = LENGTH(opaque_predicates);

static bool is_constant(const OpaquePredicate *predicate) {
  return predicate == &opaque_predicates[0];
}

static bool is_32_bit_scalar(Numeric numeric) {
  return numeric.width == 32 && numeric.components == 1;
}

/* A predicate reads its operand several times. */
static bool suits_predicate(const Step *step, Place place, Value value, const void *context) {
  (void)place;
  (void)context;
  return is_32_bit_scalar(value.numeric) && is_steady(step, value);
}

bool is_run_time_value(const Step *step, Place place, Value value, const void *context) {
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

static bool holds_steady_input(const Step *step, Place place, const Address *address) {
  return address->storage == SpvStorageClassInput &&
         holds_steady_run_time_value(step, place, address);
}

static const ValueRule steady_word = {
    .literal = {UNSIGNED, 32, 1}, .accepts = suits_predicate, .prefers = is_run_time_value};

bool pick_run_time_value(Step *step, Reference **value, AddressMessage **address, Place place,
                         RunTimeValue *run_time) {
  const bool has_value = pick_value(step, value, place, steady_word, &run_time->value);
  const bool wants_load =
      is_generating(step) ? !has_value || !is_run_time_value(step, place, run_time->value, NULL) ||
                                by_chance(step, 25)
                          : *address != NULL;
  run_time->loads = wants_load && pick_address(step, address, place, holds_steady_run_time_value,
                                               &run_time->address);
  return has_value || run_time->loads;
}

bool pick_divergent_value(Step *step, Reference **value, AddressMessage **address, Place place,
                          RunTimeValue *run_time) {
  const bool has_value = pick_value(step, value, place, steady_word, &run_time->value);
  run_time->loads = (is_generating(step) ? by_chance(step, 80) : *address != NULL) &&
                    pick_address(step, address, place, holds_steady_input, &run_time->address);
  return has_value || run_time->loads;
}

static bool pick_operands(Step *step, GuardMessage *message, Place place, Guard *guard) {
  return pick_run_time_value(step, &message->x, &message->x_address, place, &guard->x) &&
         (!expression_uses(guard->predicate->text, 'y') ||
          pick_value(step, &message->y, place, steady_word, &guard->y));
}

bool pick_guard(Step *step, GuardMessage **field, Place place, Guard *guard) {
  if (is_generating(step)) *field = NEW_MESSAGE(guard, step->arena);
  GuardMessage *message = *field;
  if (!message) return refuse(step, field);
  guard->predicate = pick_row(step, &message->predicate, TABLE(opaque_predicates), NULL, NULL);
  guard->negated = pick_flag(step, &message->negated, 50);
  return (guard->predicate &&
          (is_constant(guard->predicate) || pick_operands(step, message, place, guard))) ||
         refuse(step, field);
}

static Id as_integer(Builder *builder, Id value) {
  if (is_integer(numeric_of(builder->module, value))) return value;
  return build(builder, SpvOpBitcast, intern_numeric(builder->module, U32), OPERANDS(ID(value)));
}

Id build_run_time_value(Step *step, Builder *builder, const RunTimeValue *run_time) {
  return as_integer(builder, run_time->loads ? build_load(step, builder, &run_time->address)
                                             : value_id(step, run_time->value));
}

Id build_guard(Step *step, Builder *builder, const Guard *guard) {
  Expression expression = {.text = guard->predicate->text, .negated = guard->negated};
  if (!is_constant(guard->predicate)) expression.x = build_run_time_value(step, builder, &guard->x);
  if (expression_uses(expression.text, 'y')) {
    expression.y = as_integer(builder, value_id(step, guard->y));
  }
  return build_expression(builder, expression);
}

void build_guarded_branch(Builder *builder, const Guard *guard, Id condition, Id taken,
                          Id never_taken) {
  build_branch_conditional(builder, condition, guard->negated ? never_taken : taken,
                           guard->negated ? taken : never_taken);
}

void build_dead_block(Step *step, Place place, const Guard *guard, Id block, Id target) {
  Builder builder = builder_at(step, place);
  const Id condition = build_guard(step, &builder, guard);
  const Id tail = split_with_facts(step, &builder, place);
  build_selection_merge(&builder, tail);
  build_guarded_branch(&builder, guard, condition, tail, block);
  start_block(step, &builder, block, true);
  build_branch(&builder, target ? target : tail);
}

Id insert_dead_block(Step *step, Place place, const Guard *guard) {
  place = leave_loop_header(step, place);
  const Id block = module_fresh_id(step->module);
  build_dead_block(step, place, guard, block, 0);
  return block;
}
