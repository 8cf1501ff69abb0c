#include "transforms/functions/kinds.def"
#include "transforms/shared/branches.h"
#include "transforms/shared/passing.h"

static bool is_kill(SpvOp opcode) {
  return opcode == SpvOpKill || opcode == SpvOpTerminateInvocation;
}

bool wrap_kill(Step *step, WrapKill *message) {
  Module *module = step->module;
  Place place;
  if (!pick_instruction(step, &message->kill, is_kill, NULL, NULL, &place)) return false;
  const bool can_return = can_return_null(module, place.function);
  const bool returns = pick_flag(step, &message->then_return, can_return ? 50 : 0);
  if (returns && !can_return) return refuse(step, &message->then_return);

  const Words none = {0};
  Builder body;
  const Id wrapper = build_callee(step, 0, &none, place.dead, &body);
  build(&body, opcode_at(module, place.before), 0, NO_OPERANDS);
  Builder builder = builder_at(step, place);
  build_call(&builder, wrapper, &none);
  if (returns) {
    rewrite_as_null_return(module, place.before);
  } else {
    module_rewrite(module, place.before, SpvOpUnreachable, 0, NO_OPERANDS);
  }
  return true;
}
