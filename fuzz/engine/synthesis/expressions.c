/* Drawing a number: the table of all the ways, and the leaves of an expression. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { TRIES = 8, RECENT_VALUES = 12, OVERDRAFT = 40 };

Rvalue rvalue_of(Synthesizer *s, Id id) {
  const Numeric numeric = numeric_of(s->module, id);
  const FloatRange range =
      numeric.kind == FLOATING ? tame_range(s, numeric.width) : (FloatRange){0};
  return (Rvalue){id, number_type(s, numeric), range};
}

Id draw_word(Synthesizer *s) {
  const Id checksum = emit_checksum(s);
  return chance(s, 50) ? checksum
                       : emit_with_bits(s, SpvOpShiftRightLogical, checksum, 1 + below(s, 24));
}

static Rvalue draw_checksum(Synthesizer *s, Numeric numeric, uint32_t depth) {
  (void)numeric, (void)depth;
  return rvalue_of(s, draw_word(s));
}

static Rvalue draw_earlier_value(Synthesizer *s, Numeric numeric, uint32_t depth) {
  (void)depth;
  Rvalue found = {0};
  const uint32_t count = s->frame.values.count;
  for (uint32_t i = 0; count && i < TRIES; i++) {
    const uint32_t age = below(s, chance(s, 60) ? MIN(count, (uint32_t)RECENT_VALUES) : count);
    const Rvalue value = s->frame.values.items[count - 1 - age];
    if (is_same_numeric(value.type->numeric, numeric)) return value;
    if (value.type->numeric.kind && i < 2) found = value;
  }
  return found;
}

static Rvalue draw_register(Synthesizer *s, Numeric numeric, uint32_t depth) {
  (void)numeric, (void)depth;
  if (s->frame.register_count < 2) return (Rvalue){0};
  const uint32_t index = 1 + below(s, s->frame.register_count - 1);
  const Id id = s->frame.registers[index];
  return id ? draw_number_in(s, id, s->frame.register_types[index]) : (Rvalue){0};
}

static Rvalue draw_counter(Synthesizer *s, Numeric numeric, uint32_t depth) {
  (void)numeric, (void)depth;
  if (!s->scope.induction_count) return (Rvalue){0};
  const Induction induction = s->scope.inductions[below(s, s->scope.induction_count)];
  return rvalue_of(s, emit_induction(s, induction));
}

static bool is_of_numeric(const DataType *type, const void *numeric) {
  return is_same_numeric(type->numeric, *(const Numeric *)numeric);
}

static Rvalue draw_load(Synthesizer *s, Numeric numeric, uint32_t depth) {
  Lvalue lvalue;
  if (s->globals.count <= MIN(s->size / 150, 5U) && has_room(s, 20) && chance(s, 30)) {
    draw_global(s);
  }
  const bool is_found =
      (chance(s, 60) && draw_lvalue(s, (LvalueWish){is_of_numeric, &numeric}, depth, &lvalue)) ||
      draw_lvalue(s, (LvalueWish){chance(s, 80) ? is_number_type : is_movable_type}, depth,
                  &lvalue);
  return is_found ? draw_number_in(s, emit_load(s, lvalue), lvalue.type) : (Rvalue){0};
}

/* A constant, or its neighbour, by a choice that is made only at run time. */
static Rvalue draw_run_time_boundary(Synthesizer *s, Numeric numeric, uint32_t depth) {
  (void)depth;
  if (!is_integer(numeric)) return (Rvalue){0};
  const Id bit = emit_with_bits(s, SpvOpBitwiseAnd, draw_word(s), 1);
  const Id offset = emit_conversion(s, rvalue_of(s, bit), numeric).id;
  const Id boundary = draw_constant(s, number_type(s, numeric)).id;
  const SpvOp opcode = chance(s, 50) ? SpvOpIAdd : SpvOpISub;
  return rvalue_of(s, emit_binary(s, opcode, numeric, boundary, offset));
}

static Rvalue as_result(Synthesizer *s, Id id) { return id ? rvalue_of(s, id) : (Rvalue){0}; }

static Rvalue draw_result_of_call(Synthesizer *s, Numeric numeric, uint32_t depth) {
  return as_result(s, draw_call_giving(s, number_type(s, numeric), depth - 1));
}

static Rvalue draw_choice(Synthesizer *s, Numeric numeric, uint32_t depth) {
  return as_result(s, draw_conditional_value(s, number_type(s, numeric), depth - 1));
}

static Rvalue draw_copy(Synthesizer *s, Numeric numeric, uint32_t depth) {
  Rvalue value = draw_number(s, numeric, depth - 1);
  value.id = emit_unary(s, SpvOpCopyObject, numeric, value.id);
  return value;
}

typedef struct {
  Odds odds;
  Production *draw;
} ProductionRow;

static const ProductionRow leaves[] = {
    {{4}, draw_checksum},
    {{14}, draw_earlier_value},
    {{14, AGGREGATES | POINTERS}, draw_load},
    {{6}, draw_register},
    {{6, LOOPS}, draw_counter},
    {{2, ARITHMETIC}, draw_run_time_boundary},
    {{2, SPECIALIZATION}, draw_specialized},
    {{1}, draw_built_in},
};

static const ProductionRow branches[] = {
    {{30, ARITHMETIC | FOLDING}, draw_operation},
    {{30, FOLDING}, draw_algebra},
    {{4, ARITHMETIC | FOLDING}, draw_conversion},
    {{4, ARITHMETIC | FOLDING}, draw_bitcast},
    {{1, ARITHMETIC}, draw_extended_arithmetic},
    {{4, ARITHMETIC | FOLDING}, draw_formula},
    {{1, ARITHMETIC}, draw_float_parts},
    {{1, ARITHMETIC}, draw_packing},
    {{1, LOOPS}, draw_precise_sum},
    {{4, ARITHMETIC | FOLDING}, draw_matrix_use},
    {{8, AGGREGATES | FOLDING}, draw_vector},
    {{5, AGGREGATES | FOLDING}, draw_shuffle},
    {{5, AGGREGATES | FOLDING}, draw_component},
    {{5, AGGREGATES | FOLDING | SPECIALIZATION}, draw_extraction},
    {{6, AGGREGATES | POINTERS}, draw_load},
    {{4, SPECIALIZATION}, draw_specialized},
    {{3, POINTERS}, draw_result_of_call},
    {{2, CONTROL_FLOW}, draw_choice},
    {{1}, draw_copy},
    {{1, POINTERS}, draw_pointer_comparison},
    {{4, ATOMICS}, draw_atomic},
    {{12, SUBGROUPS}, draw_subgroup_operation},
    {{3, SUBGROUPS}, draw_derivative},
    {{1, IMAGES}, draw_varying},
    {{6, IMAGES}, draw_image_access},
};

Rvalue draw_any_number(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (module_size(s) > s->scope.end + MIN(s->size / 8, (uint32_t)OVERDRAFT)) depth = 0;
  if (!depth && chance(s, s->style.constants)) return draw_constant(s, number_type(s, numeric));
  Rvalue value = {0};
  for (uint32_t i = 0; i < TRIES && !value.id; i++) {
    const ProductionRow *row = depth ? DRAW_ROW(s, branches) : DRAW_ROW(s, leaves);
    value = row->draw(s, numeric, depth);
  }
  return value.id ? value : draw_checksum(s, numeric, 0);
}

Rvalue draw_number(Synthesizer *s, Numeric numeric, uint32_t depth) {
  const Rvalue value = emit_conversion(s, draw_any_number(s, numeric, depth), numeric);
  if (!is_global(s->module, value.id)) ARRAY_PUSH(s->frame.values, value);
  return value;
}
