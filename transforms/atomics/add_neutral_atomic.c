/* A relaxed read-modify-write that changes nothing, next to an atomic on the same memory. */
#include "transforms/atomics/integer_atomic.h"
#include "transforms/atomics/kinds.def"
#include "transforms/atomics/memory_model.h"
#include "transforms/atomics/reached_memory.h"

/* Whatever would race with a write next to a writing atomic races with that atomic too, unless the
 * atomic's own acquire or release is what orders it. A store may be the memory's first value. */
static bool is_safe_side(const IntegerAtomic *atomic, bool after) {
  if (atomic->place.dead) return true;
  if (after) return !semantics_release(atomic->semantics_bits);
  return !semantics_acquire(atomic->semantics_bits) && atomic->opcode != SpvOpAtomicStore &&
         atomic->opcode != SpvOpAtomicExchange;
}

bool add_neutral_atomic(Step *step, AddNeutralAtomic *message) {
  Module *module = step->module;
  IntegerAtomic atomic;
  if (!pick_integer_atomic(step, &message->beside, &atomic)) return false;
  const bool may_only_read =
      atomic.opcode == SpvOpAtomicLoad || atomic.opcode == SpvOpAtomicCompareExchange;
  if (!may_access_more(step, &atomic) ||
      (may_only_read && !may_become_writer(step, atomic.place))) {
    return refuse(step, &message->beside);
  }
  const bool after = pick_flag(step, &message->after, is_safe_side(&atomic, false) ? 40 : 100);
  if (!is_safe_side(&atomic, after)) return refuse(step, &message->after);
  const NeutralOperation *operation = pick_neutral_operation(step, &message->operation, &atomic, 0);
  if (!operation) return false;

  Builder builder = {module, after ? next_of(module, atomic.place.before) : atomic.place.before};
  Operand storage[MAX_ATOMIC_OPERANDS];
  const Operands operands = neutral_operands(module, operation, &atomic, 0, storage);
  facts_mark_irrelevant(step->facts, build(&builder, operation->opcode, atomic.type, operands));
  if (!atomic.place.dead) mark_written(step, atomic.pointer);
  return true;
}
