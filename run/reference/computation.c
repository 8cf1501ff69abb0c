/* Instructions that make a value from other values. */
#include "run/reference/machine.h"

static bool perform_calculation(Machine *machine, Invocation *invocation, const Action *action) {
  const Calculation *calculation = &machine->program->calculations.items[action->detail];
  const Cell *const operands[] = {argument(invocation, action, 0), argument(invocation, action, 1),
                                  argument(invocation, action, 2), argument(invocation, action, 3)};
  const char *fault = calculation->calculate(calculation, machine->mode.rounding, operands,
                                             result_of(invocation, action));
  return !fault || UNDEFINED_BEHAVIOUR(machine, action, "%s", fault);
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

typedef struct {
  Cell *cells;
  Rounding rounding;
} Visit;

static bool relax_cell(void *context, const Layout *leaf, uint32_t slot) {
  const Visit *visit = context;
  Cell *cell = &visit->cells[slot];
  cell->bits = relax(leaf->numeric, visit->rounding, cell->bits);
  return true;
}

static bool perform_relaxation(Machine *machine, Invocation *invocation, const Action *action) {
  Visit visit = {invocation->cells, machine->mode.rounding};
  return !visit.rounding || visit_leaves(machine->layouts, (Member){action->result, action->detail},
                                         0, relax_cell, &visit);
}

void add_relaxation(Program *program, Handle at) {
  const Module *module = program->module;
  const Id result = result_at(module, at);
  if (!type_of(module, result) || is_pointer(module, result)) return;
  const Id variable =
      opcode_at(module, at) == SpvOpLoad ? pointer_root(module, operand_at(module, at, 0)) : 0;
  const bool relaxed =
      has_decoration(module, result, SpvDecorationRelaxedPrecision) ||
      (variable && has_decoration(module, variable, SpvDecorationRelaxedPrecision));
  Calculation calculation;
  if (!relaxed || prepare_calculation(module, at, &calculation)) return;
  add_action(program, perform_relaxation, at)->detail =
      layout_in_cells(&program->values->layouts, type_of(module, result));
}
