/* Nests of loops over arrays with affine subscripts, side by side, as numerical code has them. They
 * are what dependence analysis, fusion and fission work on. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { MAX_ARRAYS = 3, MAX_RANK = 2, TRIES = 4 };

typedef struct {
  int factors[MAX_INDUCTIONS];
  int low, high;
} Affine;

static Affine draw_affine(Synthesizer *s) {
  static const int factors[] = {1, 1, 1, 1, 1, 2, 2, 3, -1, -1, -2};
  Affine affine = {0};
  const uint32_t count = s->scope.induction_count;
  const uint32_t main = below(s, count);
  for (uint32_t i = 0; i < count; i++) {
    const Induction *induction = &s->scope.inductions[i];
    if (!induction->is_small || (i != main && !chance(s, 20))) continue;
    const int factor = affine.factors[i] = ONE_OF(s, factors);
    const int high = MAX(induction->high, induction->low);
    affine.low += factor * (factor > 0 ? induction->low : high);
    affine.high += factor * (factor > 0 ? high : induction->low);
  }
  return affine;
}

/* `sum` may be 0. */
static Id emit_term(Synthesizer *s, Id sum, Id term, int factor) {
  const Numeric numeric = numeric_of(s->module, term);
  const bool subtracts = sum && factor < 0 && chance(s, 70);
  if (subtracts) factor = -factor;
  if (factor == -1 && chance(s, 70)) {
    term = emit_unary(s, SpvOpSNegate, numeric, term);
  } else if (factor != 1) {
    term = emit_with_bits(s, SpvOpIMul, term, (uint64_t)factor);
  }
  return sum ? emit_binary(s, subtracts ? SpvOpISub : SpvOpIAdd, numeric, sum, term) : term;
}

static Id emit_affine(Synthesizer *s, const Affine *affine, int offset, Id symbol) {
  const bool starts_with_offset = offset && chance(s, 30);
  Id sum = starts_with_offset ? integer_constant(s, s->style.index, (uint64_t)offset) : 0;
  for (uint32_t i = 0; i < s->scope.induction_count; i++) {
    if (!affine->factors[i]) continue;
    sum = emit_term(s, sum, emit_induction(s, s->scope.inductions[i]), affine->factors[i]);
  }
  if (symbol) sum = emit_term(s, sum, symbol, 1);
  if (!sum) return integer_constant(s, s->style.index, (uint64_t)offset);
  if (!offset || starts_with_offset) return sum;
  return emit_with_bits(s, offset < 0 ? SpvOpISub : SpvOpIAdd, sum, (uint64_t)abs(offset));
}

/* `symbol` is 0, or a value from before the loops that is 0 or 1. */
static Id draw_subscript_with(Synthesizer *s, uint32_t count, Id symbol) {
  for (uint32_t i = 0; s->scope.induction_count && i < TRIES; i++) {
    const Affine affine = draw_affine(s);
    const int spare = (int)count - 1 - (affine.high - affine.low) - (symbol != 0);
    if (spare < 0) continue;
    const bool may_stay = affine.low >= 0 && affine.low <= spare;
    const int shift = (int)below(s, (uint32_t)(chance(s, 70) ? MIN(spare, 2) : spare) + 1);
    return emit_affine(s, &affine, may_stay && chance(s, 40) ? 0 : shift - affine.low, symbol);
  }
  return 0;
}

Id draw_subscript(Synthesizer *s, uint32_t count) { return draw_subscript_with(s, count, 0); }

typedef struct {
  Lvalue arrays[MAX_ARRAYS];
  uint32_t array_count;
  DataType *element;
  uint32_t rank, length;
  LoopPlan plans[MAX_RANK];
  uint32_t depth; /* Of the nests. */
  Id symbol, start;
  Body *innermost;
  uint32_t level;
} Kernel;

static Lvalue emit_element(Synthesizer *s, const Kernel *kernel, Lvalue array,
                           const Operand *indices) {
  Operand operands[1 + MAX_RANK] = {ID(array.pointer), indices[0], indices[1]};
  const Id type = intern_pointer(s->module, array.storage, kernel->element->id);
  const Id pointer = emit_op(s, SpvOpAccessChain, type, (Operands){operands, 1 + kernel->rank});
  return (Lvalue){pointer, kernel->element, array.storage, true};
}

static Lvalue draw_element(Synthesizer *s, const Kernel *kernel) {
  Operand indices[MAX_RANK] = {{0}};
  for (uint32_t i = 0; i < kernel->rank; i++) {
    const Id symbol = chance(s, 50) ? kernel->symbol : 0;
    Id index = chance(s, 85) ? draw_subscript_with(s, kernel->length, symbol) : symbol;
    if (!index) index = integer_constant(s, s->style.index, below(s, kernel->length));
    indices[i] = ID(index);
  }
  return emit_element(s, kernel, kernel->arrays[below(s, kernel->array_count)], indices);
}

static void draw_assignment(Synthesizer *s, const void *context) {
  static const SpvOp opcodes[] = {SpvOpIAdd, SpvOpIAdd, SpvOpISub, SpvOpBitwiseXor};
  const Kernel *kernel = context;
  const Numeric numeric = kernel->element->numeric;
  Id value = emit_load(s, draw_element(s, kernel));
  if (chance(s, 70)) {
    const Id other = chance(s, 50) ? emit_load(s, draw_element(s, kernel))
                                   : draw_constant(s, kernel->element).id;
    value = emit_binary(s, ONE_OF(s, opcodes), numeric, value, other);
  }
  if (s->scope.assignable & 1 && chance(s, 60)) {
    observe_value(s, value, kernel->element);
  } else {
    emit_store(s, draw_element(s, kernel), value);
  }
}

static void draw_assignments(Synthesizer *s, const void *kernel) {
  uint32_t count = 0;
  do {
    if (s->scope.assignable & 1 && chance(s, 40)) {
      emit_if(s, draw_condition(s), draw_assignment, chance(s, 40) ? draw_assignment : NULL,
              kernel);
    } else {
      draw_assignment(s, kernel);
    }
  } while (++count < 3 && chance(s, 55));
}

/* Each element gets a value of its own. */
static void emit_filling(Synthesizer *s, const void *context) {
  const Kernel *kernel = context;
  const Numeric numeric = kernel->element->numeric;
  Operand indices[MAX_RANK] = {{0}};
  Id value = kernel->start;
  for (uint32_t i = 0; i < kernel->rank; i++) {
    indices[i] =
        ID(emit_induction(s, s->scope.inductions[s->scope.induction_count - kernel->rank + i]));
    value = emit_term(s, value, indices[i].word, i ? 1 : 37);
  }
  value = emit_conversion(s, rvalue_of(s, value), numeric).id;
  for (uint32_t i = 0; i < kernel->array_count; i++) {
    if (i) value = emit_with_bits(s, SpvOpIMul, value, 5);
    emit_store(s, emit_element(s, kernel, kernel->arrays[i], indices), value);
  }
}

static void emit_nest(Synthesizer *s, const void *context) {
  Kernel inner = *(const Kernel *)context;
  if (inner.level == inner.depth) {
    inner.innermost(s, &inner);
  } else {
    const LoopPlan *plan = &inner.plans[inner.level++];
    emit_loop(s, plan, emit_nest, &inner);
  }
}

static void draw_arrays(Synthesizer *s, Kernel *kernel) {
  kernel->element = number_type(s, chance(s, 80) ? s->style.index : draw_numeric_of(s, SIGNED, 1));
  kernel->rank = chance(s, 65) ? 1 : MAX_RANK;
  kernel->length = kernel->rank == 1 ? 10 + below(s, 12) : 5 + below(s, 3);
  kernel->array_count = has_room(s, 250) ? 1 + below(s, MAX_ARRAYS) : 1;
  DataType *type = kernel->element;
  for (uint32_t i = 0; i < kernel->rank; i++) {
    type = array_type(s, type, kernel->length, UNPACKED);
    kernel->plans[i] = plan_counted_loop(s, kernel->length, 0);
    kernel->plans[i].assignable = 0;
  }
  for (uint32_t i = 0; i < kernel->array_count; i++) {
    kernel->arrays[i] = emit_variable(s, SpvStorageClassFunction, type, 0);
    ARRAY_PUSH(s->frame.variables, kernel->arrays[i]);
  }
  kernel->start = draw_word(s);
  kernel->depth = kernel->rank;
  kernel->innermost = emit_filling;
  emit_nest(s, kernel);
}

bool draw_array_loops(Synthesizer *s) {
  if (s->scope.repeats > 1 || s->scope.nesting > 1 || !has_room(s, 70)) return false;
  Kernel kernel = {0};
  draw_arrays(s, &kernel);
  draw_invariants(s);
  if (chance(s, 25)) kernel.symbol = emit_with_bits(s, SpvOpBitwiseAnd, draw_word(s), 1);
  kernel.innermost = draw_assignments;
  kernel.depth = chance(s, kernel.rank == 1 ? 70 : 30) ? 1 : MAX_RANK;
  const uint32_t most_trips = kernel.rank == 1 && kernel.depth == 1 ? 8 : 4;
  uint32_t count = 0;
  do {
    /* A loop that leaves the checksum alone does not depend on the one before it. */
    const uint32_t assignable = chance(s, 30);
    const bool is_like_last = count && chance(s, 85);
    for (uint32_t i = 0; i < kernel.depth; i++) {
      if (!is_like_last) kernel.plans[i] = draw_loop_plan(s, most_trips, true);
      kernel.plans[i].assignable = assignable;
    }
    emit_nest(s, &kernel);
  } while (++count < 4 && (count == 1 || has_room(s, 40)) && chance(s, 75));
  return true;
}
