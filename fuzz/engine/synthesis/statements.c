/* The table of statements, and those that only move values. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { TRIES = 8, LONGEST_BLOCK = 160 };

static uint32_t draw_depth(Synthesizer *s) { return 1 + below(s, DEEP); }

static bool draw_observation(Synthesizer *s) {
  const Numeric numeric = draw_numeric(s);
  const Rvalue value = draw_any_number(s, numeric, draw_depth(s));
  ARRAY_PUSH(s->frame.values, value);
  observe_number(s, value);
  return true;
}

/* A value that depends on the old one, so that the work behind that is not lost. */
static Id draw_update(Synthesizer *s, Id old, DataType *type) {
  static const SpvOp updates[] = {SpvOpIAdd, SpvOpISub, SpvOpBitwiseXor};
  const Numeric numeric = type->numeric;
  if (type->count && (!numeric.kind || chance(s, 30))) {
    return draw_insertion(s, old, type, draw_depth(s));
  }
  if (!numeric.kind) {
    observe_value(s, old, type);
    return draw_value(s, type, draw_depth(s));
  }
  Rvalue operands[2] = {emit_from_stored(s, old, type)};
  operands[1] = draw_number(s, numeric, below(s, DEEP + 1));
  const SpvOp opcode = numeric.kind == FLOATING  ? SpvOpFAdd
                       : numeric.kind == BOOLEAN ? SpvOpLogicalNotEqual
                                                 : ONE_OF(s, updates);
  return emit_to_stored(s, emit_operation(s, opcode, operands[0].type, operands, 2), type);
}

static bool draw_store(Synthesizer *s) {
  Lvalue target;
  const LvalueWish wish = {is_movable_type, .for_writing = true};
  if (s->globals.count < 2 && has_room(s, 40) && chance(s, 30)) draw_global(s);
  if (!draw_lvalue(s, wish, SHALLOW + 1, &target)) return false;
  const Id value = chance(s, target.type->numeric.kind ? 70 : 30)
                       ? draw_update(s, emit_load(s, target), target.type)
                       : draw_value(s, target.type, draw_depth(s));
  emit_store(s, target, value);
  return true;
}

static bool draw_register_update(Synthesizer *s) {
  if (s->frame.register_count < 2) return false;
  const uint32_t index = 1 + below(s, s->frame.register_count - 1);
  if (!(s->scope.assignable >> index & 1)) return false;
  const Id value = draw_update(s, s->frame.registers[index], s->frame.register_types[index]);
  s->frame.registers[index] = value;
  return true;
}

static bool draw_declaration(Synthesizer *s) {
  if (!has_room(s, 15) || s->frame.variables.count - s->scope.variable_count > 3) return false;
  DataType *type = draw_type(s);
  if (!may_be_in_variable(s, type)) return false;
  const Lvalue variable = draw_local(s, type);
  ARRAY_PUSH(s->frame.variables, variable);
  return true;
}

static bool is_aggregate(const DataType *type, const void *context) {
  return !type->numeric.kind && !type->has_pointer && is_movable_type(type, context);
}

/* A whole aggregate goes to a new variable, as when HLSL passes or indexes one. */
static bool draw_aggregate_copy(Synthesizer *s) {
  Lvalue source;
  if (!has_room(s, 30)) return false;
  if (s->globals.count < 3 && chance(s, 50)) draw_global(s);
  if (!draw_lvalue(s, (LvalueWish){is_aggregate}, SHALLOW, &source)) return false;
  const bool needs_twin = source.type->packing && has_version(s, 5);
  DataType *type = needs_twin || chance(s, 50) ? twin_type(s, source.type) : source.type;
  Lvalue copy = emit_variable(s, SpvStorageClassFunction, type, 0);
  if (type == source.type && source.storage != SpvStorageClassPhysicalStorageBuffer &&
      chance(s, 30)) {
    emit_op(s, SpvOpCopyMemory, 0, OPERANDS(ID(copy.pointer), ID(source.pointer)));
  } else {
    emit_store(s, copy, emit_copy_as(s, emit_load(s, source), source.type, type));
  }
  copy.is_writable = chance(s, 40);
  ARRAY_PUSH(s->frame.variables, copy);
  /* The source may change before the copy is read. */
  if (source.is_writable && chance(s, 30)) {
    const Lvalue part = draw_part_of(s, source, (LvalueWish){is_number_type}, SHALLOW);
    emit_store(s, part, draw_value(s, part.type, SHALLOW));
  }
  const Lvalue part = draw_part_of(s, copy, (LvalueWish){is_number_type}, SHALLOW);
  observe_value(s, emit_load(s, part), part.type);
  return true;
}

static void observe_earlier_value(Synthesizer *s, const void *context) {
  const Rvalue *value = context;
  observe_number(s, draw_number_in(s, value->id, value->type));
}

/* A load whose only use is in one arm, perhaps after its memory has changed. */
static bool draw_late_use(Synthesizer *s) {
  Lvalue source;
  if (!has_room(s, 15) || !draw_lvalue(s, (LvalueWish){is_movable_type}, SHALLOW, &source)) {
    return false;
  }
  const Rvalue value = {emit_load(s, source), source.type};
  if (source.is_writable && chance(s, 50)) emit_store(s, source, draw_value(s, source.type, 0));
  if (chance(s, 20)) draw_exchange(s);
  emit_if(s, draw_condition(s), observe_earlier_value, NULL, &value);
  return true;
}

/* Passes copy the bodies of loops and functions, and each copy must keep its decorations. */
static bool draw_decorated_work(Synthesizer *s) {
  if ((!s->scope.induction_count && !s->frame.depth) || !has_room(s, 15)) return false;
  observe_number(s, draw_precise_sum(s, F32, 1));
  return true;
}

static const struct {
  Odds odds;
  Statement *draw;
} statements[] = {
    {{12, EXPRESSIONS | ATOMICS | SUBGROUPS | IMAGES}, draw_observation},
    {{10, AGGREGATES | POINTERS}, draw_store},
    {{8, CONTROL_FLOW}, draw_register_update},
    {{4, AGGREGATES | POINTERS}, draw_declaration},
    {{3, AGGREGATES}, draw_aggregate_copy},
    {{1, ATOMICS}, draw_late_use},
    {{2, LOOPS}, draw_decorated_work},
    {{5, CONTROL_FLOW | SUBGROUPS}, draw_if},
    {{2, CONTROL_FLOW}, draw_switch},
    {{5, CONTROL_FLOW}, draw_jump},
    {{1, FOLDING}, draw_dead_block},
    {{4, CONTROL_FLOW | LOOPS}, draw_loop},
    {{1, CONTROL_FLOW}, draw_single_trip},
    {{4, LOOPS}, draw_array_loops},
    {{3, POINTERS | CONTROL_FLOW}, draw_call},
    {{4, POINTERS}, draw_pointer_use},
    {{2, ATOMICS}, draw_shared_atomic},
    {{1, ATOMICS | SUBGROUPS}, draw_exchange},
    {{1, ATOMICS}, draw_reduction},
};

void draw_statements(Synthesizer *s) {
  if (s->style.traces_path) observe_word(s, integer_constant(s, U32, module_size(s)));
  do {
    bool is_drawn = false;
    for (uint32_t i = 0; i < TRIES && !is_drawn; i++) is_drawn = DRAW_ROW(s, statements)->draw(s);
    if (!is_drawn) draw_observation(s);
  } while (module_size(s) < s->scope.end);
}

void draw_block(Synthesizer *s, const void *context) {
  (void)context;
  const Scope outer = open_scope(s);
  const uint32_t left = outer.end - MIN(outer.end, module_size(s));
  s->scope.end = module_size(s) + below(s, MIN(left * 2 / 3, (uint32_t)LONGEST_BLOCK));
  draw_statements(s);
  observe_locals(s, s->scope.variable_count);
  const Convergence convergence = s->scope.convergence;
  close_scope(s, outer);
  s->scope.convergence = convergence;
}
