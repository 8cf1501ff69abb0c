/* Atomics and barriers. */
#include "run/reference/combination.h"
#include "run/reference/machine.h"

/* What an atomic that always writes puts in place of `old`. */
static Cell updated(const Machine *machine, SpvOp opcode, uint32_t width, Cell old, Cell value) {
  static const struct {
    SpvOp opcode;
    Combination combination;
    ScalarKind kind;
  } rows[] = {
      {SpvOpAtomicIAdd, COMBINE_ADD, UNSIGNED},
      {SpvOpAtomicISub, COMBINE_ADD, UNSIGNED},
      {SpvOpAtomicIIncrement, COMBINE_ADD, UNSIGNED},
      {SpvOpAtomicIDecrement, COMBINE_ADD, UNSIGNED},
      {SpvOpAtomicSMin, COMBINE_MIN, SIGNED},
      {SpvOpAtomicUMin, COMBINE_MIN, UNSIGNED},
      {SpvOpAtomicSMax, COMBINE_MAX, SIGNED},
      {SpvOpAtomicUMax, COMBINE_MAX, UNSIGNED},
      {SpvOpAtomicAnd, COMBINE_AND, UNSIGNED},
      {SpvOpAtomicOr, COMBINE_OR, UNSIGNED},
      {SpvOpAtomicXor, COMBINE_XOR, UNSIGNED},
      {SpvOpAtomicFAddEXT, COMBINE_ADD, FLOATING},
      {SpvOpAtomicFMinEXT, COMBINE_MIN, FLOATING},
      {SpvOpAtomicFMaxEXT, COMBINE_MAX, FLOATING},
  };
  if (opcode == SpvOpAtomicIIncrement || opcode == SpvOpAtomicIDecrement) value = (Cell){1};
  if (opcode == SpvOpAtomicISub || opcode == SpvOpAtomicIDecrement) value.bits = -value.bits;
  for (size_t i = 0; i < LENGTH(rows); i++) {
    if (rows[i].opcode == opcode) {
      return combine(rows[i].combination, (Numeric){rows[i].kind, width, 1}, old, value,
                     precision_for(machine, width));
    }
  }
  return value;
}

/* A helper's result is undefined, but a sound shader may well branch on it. So it reads like any
 * other invocation, and only its write is dropped. */
static bool perform_atomic(Machine *machine, Invocation *invocation, const Action *action) {
  const SpvOp opcode = opcode_at(machine->module, action->at);
  const Cell pointer = *argument(invocation, action, 0);
  Synchronization atomic = {action->read.scope, constant_operand(machine, action, 2)};
  Cell old = {0};
  if (opcode != SpvOpAtomicStore &&
      !transfer(machine, invocation, action, pointer, &old, action->read)) {
    return false;
  }
  Cell value = updated(machine, opcode, action->detail, old, *argument(invocation, action, 3));
  bool writes = opcode != SpvOpAtomicLoad;
  /* In another order, an exchange comes before the write that made the old value inexact. */
  bool is_uncertain = machine->mode.rounding && opcode == SpvOpAtomicExchange && is_inexact(&old);
  if (opcode == SpvOpAtomicCompareExchange) {
    const Cell comparator = *operand_cells(machine, invocation, action, 5);
    const Handle unknown = old.undefined ? old.undefined : comparator.undefined;
    value = unknown ? (Cell){.undefined = unknown} : *operand_cells(machine, invocation, action, 4);
    writes = unknown || old.bits == comparator.bits;
    is_uncertain = machine->mode.rounding && (is_inexact(&old) || is_inexact(&comparator));
    if (!writes) atomic.semantics = constant_operand(machine, action, 3);
  }
  if (writes && !transfer(machine, invocation, action, pointer, &value, action->write)) {
    return false;
  }
  if (is_uncertain || (is_inexact(&pointer) && machine->mode.rounding)) {
    havoc_write(machine, invocation, action->at);
  }
  if (action->count) *result_of(invocation, action) = old;
  const bool changes = writes && (opcode == SpvOpAtomicStore || value.bits != old.bits);
  return synchronize_atomic(machine, invocation, action, atomic, writes) &&
         continues_after_atomic(machine, invocation, action,
                                changes ? &machine->objects.items[pointer.object] : NULL);
}

static bool perform_fence(Machine *machine, Invocation *invocation, const Action *action) {
  synchronize_fence(
      machine, invocation,
      (Synchronization){scope_operand(machine, action, 0), constant_operand(machine, action, 1)});
  return true;
}

bool translate_atomic(Program *program, Handle at) {
  const Module *module = program->module;
  const SpvOp opcode = opcode_at(module, at);
  if (opcode != SpvOpMemoryBarrier && opcode != SpvOpControlBarrier && !is_atomic(opcode)) {
    return false;
  }
  const Scope scope =
      scope_named_by(program->values, operand_at(module, at, opcode != SpvOpMemoryBarrier));
  program->has_subgroup_ordering |= scope == SCOPE_SUBGROUP;
  if (opcode == SpvOpControlBarrier) return translate_collective(program, at);
  if (opcode == SpvOpMemoryBarrier) return add_action(program, perform_fence, at) != NULL;
  const Numeric numeric = type_info(module, pointee_of(module, operand_at(module, at, 0))).numeric;
  if (numeric.components != 1) return false;
  Action *action = add_action(program, perform_atomic, at);
  action->detail = numeric.width;
  action->read = (Access){false, true, true, scope & 3U};
  action->write = (Access){true, true, true, scope & 3U};
  return true;
}
