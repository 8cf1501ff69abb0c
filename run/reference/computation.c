/* Instructions that make a value from other values. */
#include "run/reference/machine.h"

static float greatest_error(const Cell *cells, Shape shape) {
  float error = 0;
  for (uint32_t i = 0; i < shape.numeric.components * shape.columns; i++) {
    error = fmaxf(error, cells[i].bound.error);
  }
  return error;
}

static void note_bounds(Bounds *bounds, const Calculation *calculation, const Cell *const *operands,
                        const Cell *result) {
  const Numeric numeric = calculation->result.numeric;
  bounds->precise_operations += calculation->no_contraction ? numeric.components : 0;
  if (!isinf(greatest_error(result, calculation->result))) return;
  /* An unbounded number may be an undefined one, or have come of a division by zero. */
  bounds->may_fault |= numeric.kind != BOOLEAN;
  float brought = 0;
  for (uint32_t i = 0; i < calculation->operand_count; i++) {
    brought = fmaxf(brought, greatest_error(operands[i], calculation->shapes[i]));
  }
  /* Any error at all can leave an integer or a comparison open. */
  bounds->breakdowns += numeric.kind == FLOATING ? !isinf(brought) : brought == 0;
}

static bool perform_calculation(Machine *machine, Invocation *invocation, const Action *action) {
  const Calculation *calculation = &machine->program->calculations.items[action->detail];
  const Cell *const operands[] = {argument(invocation, action, 0), argument(invocation, action, 1),
                                  argument(invocation, action, 2), argument(invocation, action, 3)};
  const char *fault = calculation->calculate(calculation, machine->mode.rounding, operands,
                                             result_of(invocation, action));
  if (machine->mode.rounding) {
    note_bounds(machine->mode.bounds, calculation, operands, result_of(invocation, action));
  }
  /* Forgiven, a division spoils only its own component, and compilers leave unused ones open. */
  const bool is_forgiven = machine->mode.lenient && calculation->is_core &&
                           is_between(calculation->number, SpvOpUDiv, SpvOpSMod);
  return !fault || is_forgiven || UNDEFINED_BEHAVIOUR(machine, action, "%s", fault);
}

static bool store_second_part(Machine *machine, Invocation *invocation, const Action *action) {
  return transfer(machine, invocation, action, *argument(invocation, action, 3),
                  invocation->cells + action->detail, (Access){.write = true});
}

static bool perform_select(Machine *machine, Invocation *invocation, const Action *action) {
  (void)machine;
  const Cell condition = *argument(invocation, action, 0);
  const uint32_t from = condition.undefined ? 0 : action->arguments[condition.bits ? 1 : 2];
  run_move(invocation->cells, (Move){action->result, from, action->count}, condition.undefined);
  if (is_inexact(&condition)) make_unbounded(result_of(invocation, action), action->count);
  return true;
}

static void add_calculation(Program *program, const Calculation *calculation) {
  const Module *module = program->module;
  const Handle at = calculation->at;
  Action *action = add_action(program, perform_calculation, at);
  for (uint32_t i = 0; i < calculation->operand_count; i++) {
    action->arguments[i] = slot_of(program->values, calculation->operands[i]);
  }
  action->detail = program->calculations.count;
  ARRAY_PUSH(program->calculations, *calculation);
  if (opcode_at(module, at) != SpvOpExtInst || !is_pointer(module, operand_at(module, at, 3))) {
    return;
  }
  /* Modf and Frexp give their second part through a pointer. */
  const Move first_part = {action->result, reserve_slots(program->values, 2 * action->count),
                           action->count};
  action->result = first_part.from;
  add_move(program, first_part, at);
  add_action(program, store_second_part, at)->detail = first_part.from + first_part.count;
}

bool translate_value(Program *program, Handle at) {
  Calculation calculation;
  if (prepare_calculation(program->module, at, &calculation)) {
    calculation.controls = program->controls;
    add_calculation(program, &calculation);
    return true;
  }
  if (opcode_at(program->module, at) == SpvOpSelect) {
    return add_action(program, perform_select, at) != NULL;
  }
  Moves moves = {0};
  const bool planned = plan_moves(program->values, at, &moves);
  FOR_EACH (const Move, move, moves) add_move(program, *move, at);
  ARRAY_FREE(moves);
  return planned;
}

static bool relax_cell(void *cells, const Layout *leaf, uint32_t slot) {
  relax(leaf->numeric, (Cell *)cells + slot);
  return true;
}

static bool perform_relaxation(Machine *machine, Invocation *invocation, const Action *action) {
  return !machine->mode.rounding ||
         visit_leaves(machine->layouts, (Member){action->result, action->detail}, 0, relax_cell,
                      invocation->cells);
}

static void relax_slots(Program *program, Handle at, uint32_t slot, Id type) {
  Action *action = add_action(program, perform_relaxation, at);
  action->result = slot;
  action->detail = layout_in_cells(&program->values->layouts, type);
}

static bool has_relaxed_member(const Module *module, Id type) {
  while (is_array_type(module, type)) type = member_type(module, type, 0);
  if (opcode_of(module, type) != SpvOpTypeStruct) return false;
  for (uint32_t i = 0; i < member_count(module, type); i++) {
    if (has_member_decoration(module, type, i, SpvDecorationRelaxedPrecision) ||
        has_relaxed_member(module, member_type(module, type, i))) {
      return true;
    }
  }
  return false;
}

bool is_relaxed_memory(const Module *module, Id pointer) {
  if (!has_decoration(module, ANY_ID, SpvDecorationRelaxedPrecision)) return false;
  for (Id id = pointer; id; id = pointer_source(module, id)) {
    if (reaches_decoration(module, id, SpvDecorationRelaxedPrecision)) return true;
  }
  return has_relaxed_member(module, pointee_of(module, pointer));
}

void add_relaxed_precision(Program *program, Handle at) {
  const Module *module = program->module;
  const Id result = result_at(module, at);
  const Id first = operand_at(module, at, 0);
  if (!type_of(module, result) || is_pointer(module, result)) return;
  const bool relaxed = has_decoration(module, result, SpvDecorationRelaxedPrecision) ||
                       (opcode_at(module, at) == SpvOpLoad && is_relaxed_memory(module, first)) ||
                       (opcode_at(module, at) == SpvOpFunctionCall &&
                        has_decoration(module, first, SpvDecorationRelaxedPrecision));
  Calculation calculation;
  if (!relaxed || prepare_calculation(module, at, &calculation)) return;
  relax_slots(program, at, slot_of(program->values, result), type_of(module, result));
}

uint32_t add_stored_value(Program *program, Handle store) {
  const Module *module = program->module;
  const Id value = operand_at(module, store, 1);
  const uint32_t slot = slot_of(program->values, value);
  const Id pointer = operand_at(module, store, 0);
  const SpvStorageClass storage = storage_of(module, pointer);
  /* What only loads can see is cut as it is loaded. */
  if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
      !is_relaxed_memory(module, pointer)) {
    return slot;
  }
  const uint32_t count = cells_of(&program->values->layouts, type_of(module, value));
  const Move copy = {reserve_slots(program->values, count), slot, count};
  add_move(program, copy, store);
  relax_slots(program, store, copy.to, type_of(module, value));
  return copy.to;
}
