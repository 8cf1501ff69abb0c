/* Declarations only move up, so that none comes to follow a use. */
#include "transforms/functions/kinds.def"
#include "transforms/shared/call.h"

static bool is_declaration(const Step *step, Handle handle, const void *context) {
  const Instruction *instruction = instruction_at(step->module, handle);
  if (instruction->section == SECTION_GLOBALS) {
    return instruction->result && instruction->opcode != SpvOpExtInst;
  }
  return instruction->opcode == SpvOpVariable || is_function_definition(step, handle, context);
}

static bool is_local_variable(const Step *step, Handle handle, const void *context) {
  (void)context;
  return opcode_at(step->module, handle) == SpvOpVariable && function_at(step->module, handle);
}

/* The declaration that `moved` would pass next, on its way up from `at`; 0 if it must stop. */
static Handle next_to_pass(const Step *step, Handle moved, Handle at) {
  const Module *module = step->module;
  do {
    at = instruction_at(module, at)->previous;
  } while (opcode_at(module, at) == SpvOpLine || opcode_at(module, at) == SpvOpNoLine);
  const Instruction *other = instruction_at(module, at);
  if (opcode_at(module, moved) == SpvOpFunction) {
    /* Functions without a body must come first. */
    const Handle start = definition_of(module, other->function);
    return is_function_definition(step, start, NULL) ? start : 0;
  }
  const bool needed =
      other->result == type_at(module, moved) || has_id_operand(module, moved, other->result);
  return !needed && is_declaration(step, at, NULL) ? at : 0;
}

static bool can_move_up(const Step *step, Handle handle, const void *context) {
  (void)context;
  return next_to_pass(step, handle, handle) != 0;
}

bool move_declaration(Step *step, MoveDeclaration *message) {
  Module *module = step->module;
  const InstructionRule rule = {by_chance(step, 40)   ? is_function_definition
                                : by_chance(step, 50) ? is_local_variable
                                                      : is_declaration,
                                can_move_up};
  Handle moved = 0;
  if (!pick_any(step, &message->declaration, rule, &moved)) return false;
  if (is_generating(step)) message->distance = 1U << random_below(step->random, 7);
  if (!message->distance) return refuse(step, &message->distance);

  Handle before = moved;
  for (uint32_t i = 0; i < message->distance && next_to_pass(step, moved, before); i++) {
    before = next_to_pass(step, moved, before);
  }
  const bool is_function = opcode_at(module, moved) == SpvOpFunction;
  for (bool more = true; more;) {
    const Handle next = next_of(module, moved);
    more = is_function && opcode_at(module, moved) != SpvOpFunctionEnd;
    module_move(module, moved, before);
    moved = next;
  }
  return true;
}
