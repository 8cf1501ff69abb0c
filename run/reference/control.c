/* Branches, calls, and the ways in which an invocation ends. */
#include "ir/calls.h"
#include "run/reference/machine.h"

static bool go_to(Machine *machine, Invocation *invocation, Id target) {
  if (invocation->uncertain.dependents) leave_uncertain_branch(machine, invocation, target);
  invocation->next = machine->program->starts.items[definition_of(machine->module, target)];
  return true;
}

static bool perform_branch(Machine *machine, Invocation *invocation, const Action *action) {
  return go_to(machine, invocation, action->detail);
}

static bool perform_conditional(Machine *machine, Invocation *invocation, const Action *action) {
  const Cell condition = *argument(invocation, action, 0);
  if (machine->mode.rounding && is_inexact(&condition)) {
    enter_uncertain_branch(machine, invocation, action->at);
  }
  if (condition.undefined) {
    return undefined_value_reaches(machine, action->at, condition.undefined, "a branch");
  }
  return go_to(machine, invocation,
               operand_at(machine->module, action->at, condition.bits ? 1 : 2));
}

static bool perform_switch(Machine *machine, Invocation *invocation, const Action *action) {
  const Cell selector = *argument(invocation, action, 0);
  if (machine->mode.rounding && is_inexact(&selector)) {
    enter_uncertain_branch(machine, invocation, action->at);
  }
  if (selector.undefined) {
    return undefined_value_reaches(machine, action->at, selector.undefined, "a branch");
  }
  const Operands operands = operands_at(machine->module, action->at);
  const uint32_t width = action->detail;
  const uint32_t words = width > 32 ? 2 : 1;
  for (uint32_t i = 2; i + words < operands.count; i += words + 1) {
    const uint64_t literal =
        pair_key(operands.items[i + 1].word, operands.items[i].word) & width_mask(width);
    if (literal == selector.bits) return go_to(machine, invocation, operands.items[i + words].word);
  }
  return go_to(machine, invocation, operands.items[1].word);
}

static bool perform_call(Machine *machine, Invocation *invocation, const Action *action) {
  FOR_EACH (const uint32_t, call, invocation->returns) {
    if (machine->program->actions.items[*call].detail == action->detail) {
      return UNSUPPORTED(machine, action, "recursion");
    }
  }
  ARRAY_PUSH(invocation->returns, invocation->next - 1);
  return go_to(machine, invocation, action->detail);
}

static bool perform_return(Machine *machine, Invocation *invocation, const Action *action) {
  if (!invocation->returns.count) {
    invocation->state = FINISHED;
    return false;
  }
  const bool is_uncertain =
      invocation->uncertain.dependents && leave_uncertain_branch(machine, invocation, 0);
  const uint32_t call = invocation->returns.items[--invocation->returns.count];
  const Action *caller = &machine->program->actions.items[call];
  if (action->arguments[0]) {
    run_move(invocation->cells, (Move){caller->result, action->arguments[0], caller->count}, 0);
    if (is_uncertain) make_unbounded(result_of(invocation, caller), caller->count);
  }
  invocation->next = call + 1;
  return true;
}

static bool perform_demote(Machine *machine, Invocation *invocation, const Action *action) {
  (void)action;
  invocation->helper = true;
  FOR_EACH (const InterfaceScalar, scalar, machine->program->inputs) {
    if (scalar->site.space == SPACE_BUILT_IN && scalar->site.first == SpvBuiltInHelperInvocation) {
      invocation->cells[scalar->slot].bits = 1;
    }
  }
  return true;
}

static bool perform_kill(Machine *machine, Invocation *invocation, const Action *action) {
  perform_demote(machine, invocation, action);
  invocation->state = FINISHED;
  return false;
}

static bool perform_is_helper(Machine *machine, Invocation *invocation, const Action *action) {
  (void)machine;
  *result_of(invocation, action) = (Cell){invocation->helper};
  if (invocation->uncertain.may_be_discarded) make_unbounded(result_of(invocation, action), 1);
  return true;
}

static void translate_call(Program *program, Handle at) {
  const Module *module = program->module;
  const Id callee = operand_at(module, at, 0);
  uint32_t index = 1;
  FOR_EACH_PARAMETER (parameter, module, callee) {
    const uint32_t to = slot_of(program->values, result_at(module, parameter));
    const uint32_t from = slot_of(program->values, operand_at(module, at, index++));
    add_move(program,
             (Move){to, from, cells_of(&program->values->layouts, type_at(module, parameter))}, at);
  }
  add_action(program, perform_call, at)->detail = callee;
}

bool translate_control(Program *program, Handle at) {
  const Module *module = program->module;
  const Id first = operand_at(module, at, 0);
  switch (opcode_at(module, at)) {
    case SpvOpBranch: add_action(program, perform_branch, at)->detail = first; break;
    case SpvOpBranchConditional: add_action(program, perform_conditional, at); break;
    case SpvOpSwitch:
      add_action(program, perform_switch, at)->detail = numeric_of(module, first).width;
      break;
    case SpvOpFunctionCall: translate_call(program, at); break;
    case SpvOpReturn:
    case SpvOpReturnValue: add_action(program, perform_return, at); break;
    case SpvOpKill:
    case SpvOpTerminateInvocation: add_action(program, perform_kill, at); break;
    case SpvOpDemoteToHelperInvocation: add_action(program, perform_demote, at); break;
    case SpvOpIsHelperInvocationEXT: add_action(program, perform_is_helper, at); break;
    case SpvOpUnreachable: add_trap(program, VERDICT_UNDEFINED_BEHAVIOUR, at); break;
    case SpvOpNop:
    case SpvOpLabel:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    /* An interlock orders the fragments of one pixel, and those of a quad are at four. */
    case SpvOpBeginInvocationInterlockEXT:
    case SpvOpEndInvocationInterlockEXT: break;
    default: return false;
  }
  return true;
}
