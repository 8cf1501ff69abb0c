#include "ir/intern.h"
#include "transforms/core/pick.h"
#include "transforms/kinds.h"

static bool is_kill(SpvOp opcode) {
  return opcode == SpvOpKill || opcode == SpvOpTerminateInvocation;
}

bool wrap_kill(Step *step, WrapKill *message) {
  Module *module = step->module;
  Place place;
  if (!pick_instruction(step, &message->kill, is_kill, NULL, NULL, &place)) return false;
  const Id type = type_of(module, place.function);
  const bool is_void = opcode_of(module, type) == SpvOpTypeVoid;
  const bool can_return = is_void || type_info(module, type).plain;
  const bool returns = pick_flag(step, &message->then_return, can_return ? 50 : 0);
  if (returns && !can_return) return refuse(step, &message->then_return);

  const Words none = {0};
  Builder body;
  const Id wrapper = build_function(module, 0, &none, &body);
  const Id block = result_at(module, instruction_at(module, body.before)->previous);
  build(&body, opcode_at(module, place.before), 0, NO_OPERANDS);
  if (place.dead) facts_mark_dead(step->facts, block);
  Builder builder = builder_at(step, place);
  build_call(&builder, wrapper, &none);
  if (returns && !is_void) {
    module_rewrite(module, place.before, SpvOpReturnValue, 0,
                   OPERANDS(ID(intern_null(module, type))));
  } else {
    module_rewrite(module, place.before, returns ? SpvOpReturn : SpvOpUnreachable, 0, NO_OPERANDS);
  }
  return true;
}
