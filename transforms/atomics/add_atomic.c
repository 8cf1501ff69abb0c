/* Atomic loads, stores and read-modify-writes whose effect nobody can observe. */
#include "ir/flow.h"
#include "ir/intern.h"
#include "transforms/atomics/memory_model.h"
#include "transforms/kinds.h"
#include "transforms/memory/address.h"

typedef struct {
  const char *name;
  SpvOp opcode;
  uint32_t data_count;
} RmwRow;

#define RMW(name, data_count) \
  { "OpAtomic" #name, SpvOpAtomic##name, data_count }
static const RmwRow rmw_rows[] = {
    RMW(Exchange, 1),   RMW(CompareExchange, 2),
    RMW(IIncrement, 0), RMW(IDecrement, 0),
    RMW(IAdd, 1),       RMW(ISub, 1),
    RMW(SMin, 1),       RMW(UMin, 1),
    RMW(SMax, 1),       RMW(UMax, 1),
    RMW(And, 1),        RMW(Or, 1),
    RMW(Xor, 1),
};

typedef struct {
  SpvOp opcode;
  Place place;
  Address address;
  uint32_t scope, semantics, unequal_semantics;
  Value data[2];
  uint32_t data_count;
} Atomic;

/* Two atomics race unless each lies within the other's scope. */
static bool is_safe_scope(const Step *step, uint32_t scope, const void *context) {
  const Atomic *atomic = context;
  return is_legal_scope(step->module, atomic->place.function, scope) &&
         (atomic->place.dead || scope_covers(scope, atomic->address.storage));
}

static bool suits_atomic(const Step *step, uint32_t semantics, const void *context) {
  const Atomic *atomic = context;
  return is_legal_semantics(step->module, atomic->opcode, atomic->scope, semantics);
}

static bool suits_failure(const Step *step, uint32_t semantics, const void *context) {
  const Atomic *atomic = context;
  return is_legal_unequal_semantics(step->module, atomic->scope, atomic->semantics, semantics);
}

static bool pick_target(Step *step, Reference **before, AddressMessage **pointer, Atomic *atomic) {
  AddressTest *accepts =
      atomic->opcode == SpvOpAtomicLoad ? may_load_atomically : may_modify_atomically;
  return pick_place(step, before, NULL, NULL, &atomic->place) &&
         pick_address(step, pointer, atomic->place, accepts, &atomic->address);
}

static bool pick_ordering(Step *step, Spvmorph__Scope *scope, uint32_t *semantics, Atomic *atomic) {
  return pick_number(step, scope, random_scope, is_safe_scope, atomic, &atomic->scope) &&
         pick_number(step, semantics, random_semantics, suits_atomic, atomic, &atomic->semantics);
}

static bool pick_operand(Step *step, Reference **field, Atomic *atomic) {
  return pick_data(step, field, atomic->place, 0, atomic->address.numeric,
                   &atomic->data[atomic->data_count++]);
}

/* Added Workgroup memory starts undefined, so an invocation stores to an element before it reads
 * it. */
static bool needs_own_store(const Step *step, const Atomic *atomic) {
  const Module *module = step->module;
  const Address *address = &atomic->address;
  if (atomic->place.dead || atomic->opcode == SpvOpAtomicStore ||
      address->storage != SpvStorageClassWorkgroup ||
      is_from_seed(module, definition_of(module, address->part.object))) {
    return false;
  }
  if (address->index_count) return true;
  FOR_EACH_IN_FUNCTION (handle, module, atomic->place.function) {
    if (opcode_at(module, handle) == SpvOpAtomicStore &&
        operand_at(module, handle, 0) == address->base &&
        runs_before(module, handle, atomic->place.before)) {
      return false;
    }
  }
  return true;
}

static void build_atomic(Step *step, const Atomic *atomic) {
  Module *module = step->module;
  const bool store_first = needs_own_store(step, atomic);
  Builder builder = builder_at(step, atomic->place);
  Operand operands[6];
  uint32_t count = 0;
  operands[count++] = ID(build_address(step, &builder, &atomic->address, SpvOpAccessChain));
  operands[count++] = ID(intern_u32(module, atomic->scope));
  if (store_first) {
    const Id relaxed = intern_u32(module, 0);
    const Id zero = intern_constant(module, atomic->address.numeric, 0);
    build(&builder, SpvOpAtomicStore, 0, OPERANDS(operands[0], operands[1], ID(relaxed), ID(zero)));
  }
  operands[count++] = ID(intern_u32(module, atomic->semantics));
  if (atomic->opcode == SpvOpAtomicCompareExchange) {
    operands[count++] = ID(intern_u32(module, atomic->unequal_semantics));
  }
  for (uint32_t i = 0; i < atomic->data_count; i++) {
    operands[count++] = ID(value_id(step, atomic->data[i]));
  }
  const Id type = atomic->opcode == SpvOpAtomicStore ? 0 : pointee_of(module, operands[0].word);
  const Id result = build(&builder, atomic->opcode, type, (Operands){operands, count});
  if (result) facts_mark_irrelevant(step->facts, result);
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
  if (!pick_operand(step, &message->value, &atomic)) return false;
  build_atomic(step, &atomic);
  return true;
}

bool add_atomic_rmw(Step *step, AddAtomicRmw *message) {
  const RmwRow *row = pick_row(step, &message->opcode, TABLE(rmw_rows), NULL, NULL);
  if (!row) return false;
  Atomic atomic = {.opcode = row->opcode};
  if (!pick_target(step, &message->before, &message->pointer, &atomic)) return false;
  if (!pick_ordering(step, &message->scope, &message->semantics, &atomic)) return false;
  if (row->data_count >= 1 && !pick_operand(step, &message->value, &atomic)) return false;
  if (row->opcode == SpvOpAtomicCompareExchange &&
      !(pick_operand(step, &message->comparator, &atomic) &&
        pick_number(step, &message->unequal_semantics, random_semantics, suits_failure, &atomic,
                    &atomic.unequal_semantics))) {
    return false;
  }
  build_atomic(step, &atomic);
  return true;
}
