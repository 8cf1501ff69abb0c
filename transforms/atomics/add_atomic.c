/* Atomic loads, stores and read-modify-writes whose effect nobody can observe. */
#include "transforms/atomics/atomic.h"
#include "transforms/atomics/kinds.def"
#include "transforms/shared/atomic_types.h"

static AddressTest *test_for(SpvOp opcode) {
  return opcode == SpvOpAtomicLoad ? may_load_atomically : may_modify_atomically;
}

static bool pick_target(Step *step, Reference **before, AddressMessage **pointer, Atomic *atomic) {
  return pick_place(step, before, NULL, NULL, &atomic->place) &&
         pick_address(step, pointer, atomic->place, test_for(atomic->opcode), &atomic->address);
}

bool add_atomic_load(Step *step, AddAtomicLoad *message) {
  Atomic atomic = {.opcode = SpvOpAtomicLoad};
  if (!pick_target(step, &message->before, &message->pointer, &atomic)) return false;
  if (!pick_ordering(step, &message->scope, &message->semantics, &atomic)) return false;
  build_atomic(step, &atomic);
  return true;
}

bool add_atomic_store(Step *step, AddAtomicStore *message) {
  Atomic atomic = {.opcode = SpvOpAtomicStore};
  if (!pick_target(step, &message->before, &message->pointer, &atomic)) return false;
  if (!pick_ordering(step, &message->scope, &message->semantics, &atomic)) return false;
  if (!pick_operands(step, &message->value, NULL, NULL, &atomic)) return false;
  build_atomic(step, &atomic);
  return true;
}

bool add_atomic_rmw(Step *step, AddAtomicRmw *message) {
  Atomic atomic = {0};
  if (!pick_rmw_opcode(step, &message->opcode, &atomic)) return false;
  if (!pick_target(step, &message->before, &message->pointer, &atomic)) return false;
  if (!pick_ordering(step, &message->scope, &message->semantics, &atomic)) return false;
  if (!pick_operands(step, &message->value, &message->comparator, &message->unequal_semantics,
                     &atomic)) {
    return false;
  }
  build_atomic(step, &atomic);
  return true;
}

/* Apart from the type, the rules are those for 32-bit integers. */
static bool is_harmless(const Step *step, SpvOp opcode, const Atomic *atomic) {
  Atomic word = *atomic;
  word.opcode = opcode;
  word.address.numeric = U32;
  return test_for(opcode)(step, word.place, &word.address) &&
         (!needs_own_store(step, &word) ||
          has_atomic(step->variant, SpvOpAtomicStore, atomic->address.numeric,
                     word.address.storage));
}

static bool holds_other_type(const Step *step, Place place, const Address *address) {
  const Numeric numeric = address->numeric;
  return numeric.components == 1 && (numeric.kind == FLOATING || numeric.width == 64) &&
         is_harmless(step, SpvOpAtomicLoad, &(Atomic){.place = place, .address = *address}) &&
         has_any_atomic(step->variant, numeric, address->storage);
}

bool add_wide_or_float_atomic(Step *step, AddWideOrFloatAtomic *message) {
  Atomic atomic = {0};
  if (!declares_wide_or_float_atomics(step->module)) return refuse(step, &message->pointer);
  if (!pick_place(step, &message->before, NULL, NULL, &atomic.place)) return false;
  if (!pick_address(step, &message->pointer, atomic.place, holds_other_type, &atomic.address)) {
    return false;
  }
  if (!pick_operation(step, &message->operation, is_harmless, &atomic)) return false;

  build_atomic(step, &atomic);
  /* A sum may be infinite, and any other float atomic there may come to read it. */
  if (atomic.address.numeric.kind == FLOATING && atomic.address.irrelevant) {
    facts_forget_stores_defined(step->facts, atomic.address.part.object);
  }
  return true;
}
