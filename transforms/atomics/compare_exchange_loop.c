#include "transforms/atomics/compare_exchange_loop.h"

#include "facts/divergence.h"
#include "ir/calls.h"
#include "transforms/atomics/memory_model.h"
#include "transforms/atomics/reached_memory.h"
#include "transforms/shared/branches.h"

/* How the old value and the operand give the new one. A comparison says when the old stays. */
static const SpvOp combinations[] = {
    [SpvOpAtomicIIncrement] = SpvOpIAdd,   [SpvOpAtomicIDecrement] = SpvOpISub,
    [SpvOpAtomicIAdd] = SpvOpIAdd,         [SpvOpAtomicISub] = SpvOpISub,
    [SpvOpAtomicSMin] = SpvOpSLessThan,    [SpvOpAtomicUMin] = SpvOpULessThan,
    [SpvOpAtomicSMax] = SpvOpSGreaterThan, [SpvOpAtomicUMax] = SpvOpUGreaterThan,
    [SpvOpAtomicAnd] = SpvOpBitwiseAnd,    [SpvOpAtomicOr] = SpvOpBitwiseOr,
    [SpvOpAtomicXor] = SpvOpBitwiseXor,
};

/* The loop branches on what it reads, and a helper invocation reads undefined values. Invocations
 * leave it at different times. */
static bool is_safe_to_run(const Step *step, const IntegerAtomic *atomic) {
  const Module *module = step->module;
  return !(callers_of(module, atomic->place.function)->stages & STAGE_FRAGMENT) &&
         !observes_active_invocations(module) &&
         holds_defined_value(step, atomic->pointer, atomic->opcode);
}

bool can_become_loop(const Step *step, const IntegerAtomic *atomic) {
  return (atomic->opcode == SpvOpAtomicExchange || combinations[atomic->opcode]) &&
         suits_compare_exchange(step->module, atomic, atomic->semantics_bits) &&
         may_access_more(step, atomic) && (atomic->place.dead || is_safe_to_run(step, atomic)) &&
         can_nest(step, atomic->place, NULL);
}

static Id build_new_value(Builder *builder, const IntegerAtomic *atomic, Id old) {
  Module *module = builder->module;
  const SpvOp combination = combinations[atomic->opcode];
  const Id operand = atomic->value ? atomic->value : intern_constant(module, atomic->numeric, 1);
  if (atomic->opcode == SpvOpAtomicExchange) return operand;
  if (atomic->opcode < SpvOpAtomicSMin || atomic->opcode > SpvOpAtomicUMax) {
    return build(builder, combination, atomic->type, OPERANDS(ID(old), ID(operand)));
  }
  const Id boolean = intern_numeric(module, BOOL);
  const Id stays = build(builder, combination, boolean, OPERANDS(ID(old), ID(operand)));
  return build(builder, SpvOpSelect, atomic->type, OPERANDS(ID(stays), ID(old), ID(operand)));
}

void rewrite_as_loop(Step *step, const IntegerAtomic *atomic) {
  Module *module = step->module;
  const Place place = leave_loop_header(step, atomic->place);
  const Id type = atomic->type;
  const Id reading = intern_u32(module, reading_semantics(atomic->semantics_bits));
  const Id boolean = intern_numeric(module, BOOL);
  Builder builder = builder_at(step, place);
  const Id first = build(&builder, SpvOpAtomicLoad, type,
                         OPERANDS(ID(atomic->pointer), ID(atomic->scope), ID(reading)));
  const Id tail = split_with_facts(step, &builder, place);
  const Id loop = module_fresh_id(module);
  build_branch(&builder, loop);

  build_label(&builder, loop);
  const Id expected = build(&builder, SpvOpPhi, type, OPERANDS(ID(first), ID(place.block)));
  const Id wanted = build_new_value(&builder, atomic, expected);
  const Id found = build(&builder, SpvOpAtomicCompareExchange, type,
                         OPERANDS(ID(atomic->pointer), ID(atomic->scope), ID(atomic->semantics),
                                  ID(reading), ID(wanted), ID(expected)));
  module_add_operands(module, definition_of(module, expected), OPERANDS(ID(found), ID(loop)));
  const Id done = build(&builder, SpvOpIEqual, boolean, OPERANDS(ID(found), ID(expected)));
  build_loop_merge(&builder, tail, loop);
  build_branch_conditional(&builder, done, tail, loop);

  module_rewrite(module, place.before, SpvOpCopyObject, type, OPERANDS(ID(found)));
  facts_mark_internal(step->facts, first);
  /* An attempt fails only when another invocation has changed the memory, so the loop ends. It
   * might not if later steps could write that memory within it, or replace the comparator. */
  facts_freeze_block(step->facts, loop);
  if (place.dead) facts_mark_dead(step->facts, loop);
}
