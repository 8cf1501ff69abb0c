/* Atomics on the very memory of a plain access, next to it.
 *
 * The plain access races with nothing. So until this invocation next synchronizes, nobody else
 * writes what it loads, and nobody else touches what it stores to. */
#include "facts/definedness.h"
#include "facts/inputs.h"
#include "ir/calls.h"
#include "transforms/atomics/atomic.h"
#include "transforms/atomics/kinds.def"
#include "transforms/shared/atomic_types.h"

enum { WALKS = 4 };

/* A buffer access may be made available more widely than the atomic's scope reaches. */
static bool has_ordinary_operands(const Module *module, Handle access) {
  const uint32_t mask = operand_at(module, access, opcode_at(module, access) == SpvOpLoad ? 1 : 2);
  const uint32_t hints = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
  return storage_of(module, operand_at(module, access, 0)) == SpvStorageClassWorkgroup
             ? !(mask & SpvMemoryAccessVolatileMask)
             : !(mask & ~hints);
}

static bool is_unrestricted(const Address *address) {
  return address->readable && address->writable && !address->volatile_or_aliased;
}

/* Where a user calls memory irrelevant, plain accesses may race with what other steps add. A store
 * that is out of range can have no company: it would not be read back, and what else is written
 * there may land anywhere in the buffer. */
static bool address_of_access(const Step *step, Place place, Address *address) {
  const Module *module = step->module;
  return address_of_pointer(step, place, operand_at(module, place.before, 0), address) &&
         (address->is_buffer || address->storage == SpvStorageClassWorkgroup) &&
         is_unrestricted(address) && !is_descriptor_array(module, address->part.object) &&
         !facts_say(step->facts, address->part.object, FACT_IRRELEVANT_PART) &&
         has_ordinary_operands(module, place.before) &&
         (place.dead || opcode_at(module, place.before) == SpvOpLoad ||
          !facts_may_be_out_of_range(step->facts, address->base));
}

/* A member may have restrictions that its struct lacks. */
static bool takes_atomics(const Step *step, const Address *address) {
  return is_unrestricted(address) && is_integer(address->numeric) &&
         has_atomic(step->variant, SpvOpAtomicLoad, address->numeric, address->storage);
}

static bool is_shared_access(const Step *step, Place place, const void *context) {
  (void)context;
  Address address;
  if (!address_of_access(step, place, &address)) return false;
  if (!address.numeric.kind) return true;
  address.numeric.components = 1;
  return takes_atomics(step, &address);
}

static bool walk_to_scalar(Step *step, Place place, Address *address) {
  for (uint32_t count; (count = address_part_count(step, place, address));) {
    address_descend(step, place, address, literal_value(U32, random_below(step->random, count)));
  }
  return takes_atomics(step, address);
}

static bool pick_part(Step *step, AddAtomicBesideAccess *message, Place place, Address *address) {
  for (unsigned i = 0; is_generating(step) && i < WALKS; i++) {
    Address part = *address;
    if (!walk_to_scalar(step, place, &part)) continue;
    message->n_index = part.index_count;
    message->index = arena_copy(step->arena, part.part.path.index + address->part.path.length,
                                part.index_count * sizeof(uint32_t));
    break;
  }
  for (size_t i = 0; i < message->n_index; i++) {
    if (!address_descend(step, place, address, literal_value(U32, message->index[i]))) {
      return refuse(step, &message->index);
    }
  }
  return takes_atomics(step, address) || refuse(step, &message->index);
}

static bool is_atomic_load(const Step *step, SpvOp opcode, const Atomic *atomic) {
  (void)step;
  (void)atomic;
  return opcode == SpvOpAtomicLoad;
}

/* The store may be the one that gives the memory its first value. And a stage without workgroups
 * may run twice for one vertex or fragment, which goes unseen only while both store the same. */
static bool may_precede_store(const Step *step, SpvOp opcode, const Atomic *atomic) {
  const Place place = atomic->place;
  return (opcode == SpvOpAtomicStore ||
          facts_memory_is_defined(step->facts, atomic->address.part.object, place.before)) &&
         (opcode == SpvOpAtomicLoad || place.dead ||
          runs_only_in(step->module, place.function, STAGES_WITH_WORKGROUPS));
}

static bool has_full_precision(const Module *module, Id pointer) {
  for (; pointer; pointer = pointer_source(module, pointer)) {
    if (has_decoration(module, pointer, SpvDecorationRelaxedPrecision) ||
        type_info(module, pointee_of(module, pointer)).relaxed) {
      return false;
    }
  }
  return true;
}

/* Whether an atomic just after the store is sure to give the stored value, so that outputs can come
 * to depend on it. */
static bool reads_back(const Step *step, Handle store, const Atomic *atomic) {
  const Module *module = step->module;
  const Id value = operand_at(module, store, 1);
  return !atomic->place.dead && !atomic->address.index_count && is_steady(step, (Value){value}) &&
         !facts_is_reserved(step->facts, value) &&
         !has_decoration(module, value, SpvDecorationNonUniform) &&
         has_full_precision(module, atomic->address.base) &&
         !(callers_of(module, atomic->place.function)->stages & STAGE_FRAGMENT);
}

bool add_atomic_beside_access(Step *step, AddAtomicBesideAccess *message) {
  const Module *module = step->module;
  Atomic atomic = {0};
  if (!pick_instruction(step, &message->access, is_plain_access, is_shared_access, NULL,
                        &atomic.place)) {
    return false;
  }
  const Handle access = atomic.place.before;
  const bool stores = opcode_at(module, access) == SpvOpStore;
  address_of_access(step, atomic.place, &atomic.address);
  if (!pick_part(step, message, atomic.place, &atomic.address)) return false;
  const bool after = pick_flag(step, &message->after, 60);
  if (after) atomic.place.before = next_of(module, access);
  atomic.neutral = after;
  AtomicTest *accepts = !stores ? is_atomic_load : after ? NULL : may_precede_store;
  if (!pick_operation(step, &message->operation, accepts, &atomic)) return false;

  Builder builder = builder_at(step, atomic.place);
  const Id pointer = build_address(step, &builder, &atomic.address, SpvOpAccessChain);
  const Id result = build_atomic_on(step, &builder, pointer, &atomic);
  if (stores && after && reads_back(step, access, &atomic)) {
    facts_mark_synonyms(step->facts, &(Part){.object = operand_at(module, access, 1)},
                        &(Part){.object = result});
  } else if (result) {
    facts_mark_irrelevant(step->facts, result);
  }
  return true;
}
