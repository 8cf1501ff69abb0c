#include "transforms/atomics/atomic.h"

#include "ir/flow.h"
#include "ir/intern.h"
#include "transforms/atomics/atomic_types.h"
#include "transforms/atomics/integer_atomic.h"
#include "transforms/atomics/memory_model.h"

typedef struct {
  const char *name;
  SpvOp opcode;
} OpcodeRow;

#define ROW(name) \
  { "OpAtomic" #name, SpvOpAtomic##name }
static const OpcodeRow opcode_rows[] = {
    ROW(Load),       ROW(Store),      ROW(Exchange), ROW(CompareExchange),
    ROW(IIncrement), ROW(IDecrement), ROW(IAdd),     ROW(ISub),
    ROW(SMin),       ROW(UMin),       ROW(SMax),     ROW(UMax),
    ROW(And),        ROW(Or),         ROW(Xor),      ROW(FAddEXT),
    ROW(FMinEXT),    ROW(FMaxEXT),
};

typedef struct {
  AtomicTest *accepts;
  const Atomic *atomic;
} OpcodeSearch;

static bool is_accepted(const Step *step, const void *row, const void *context) {
  const OpcodeSearch *search = context;
  return !search->accepts ||
         search->accepts(step, ((const OpcodeRow *)row)->opcode, search->atomic);
}

static bool pick_opcode_by(Step *step, char **field, RowTest *test, AtomicTest *accepts,
                           Atomic *atomic) {
  const OpcodeRow *row =
      pick_row(step, field, TABLE(opcode_rows), test, &(OpcodeSearch){accepts, atomic});
  if (row) atomic->opcode = row->opcode;
  return row != NULL;
}

bool pick_opcode(Step *step, char **field, AtomicTest *accepts, Atomic *atomic) {
  return pick_opcode_by(step, field, is_accepted, accepts, atomic);
}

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

bool pick_ordering(Step *step, Spvmorph__Scope *scope, uint32_t *semantics, Atomic *atomic) {
  return pick_number(step, scope, random_scope, is_safe_scope, atomic, &atomic->scope) &&
         pick_number(step, semantics, random_semantics, suits_atomic, atomic, &atomic->semantics);
}

bool pick_unequal_semantics(Step *step, uint32_t *field, Atomic *atomic) {
  return pick_number(step, field, random_semantics, suits_failure, atomic,
                     &atomic->unequal_semantics);
}

bool pick_operand(Step *step, Reference **field, Atomic *atomic) {
  return pick_data(step, field, atomic->place, 0, atomic->address.numeric,
                   &atomic->data[atomic->data_count++]);
}

bool takes_value(SpvOp opcode) {
  return opcode != SpvOpAtomicLoad && opcode != SpvOpAtomicIIncrement &&
         opcode != SpvOpAtomicIDecrement;
}

static bool is_possible(const Step *step, const void *row, const void *context) {
  const Atomic *atomic = ((const OpcodeSearch *)context)->atomic;
  const SpvOp opcode = ((const OpcodeRow *)row)->opcode;
  const bool can_be_neutral =
      opcode == SpvOpAtomicLoad || (opcode >= SpvOpAtomicIAdd && opcode <= SpvOpAtomicXor);
  return (can_be_neutral || !atomic->neutral) && is_accepted(step, row, context) &&
         has_atomic(step->variant, opcode, atomic->address.numeric, atomic->address.storage);
}

static bool pick_operands(Step *step, Spvmorph__AtomicOperation *message, Atomic *atomic) {
  const Numeric numeric = atomic->address.numeric;
  if (!takes_value(atomic->opcode)) return true;
  if (atomic->neutral) {
    atomic->data[atomic->data_count++] =
        literal_value(numeric, neutral_bits(atomic->opcode, numeric.width));
    return true;
  }
  return pick_operand(step, &message->value, atomic) &&
         (atomic->opcode != SpvOpAtomicCompareExchange ||
          (pick_operand(step, &message->comparator, atomic) &&
           pick_unequal_semantics(step, &message->unequal_semantics, atomic)));
}

bool pick_operation(Step *step, Spvmorph__AtomicOperation **field, AtomicTest *accepts,
                    Atomic *atomic) {
  if (is_generating(step)) *field = NEW_MESSAGE(atomic_operation, step->arena);
  Spvmorph__AtomicOperation *message = *field;
  return (message && pick_opcode_by(step, &message->opcode, is_possible, accepts, atomic) &&
          pick_ordering(step, &message->scope, &message->semantics, atomic) &&
          pick_operands(step, message, atomic)) ||
         refuse(step, field);
}

/* Added Workgroup memory starts undefined, so an invocation stores to an element before it reads
 * it. */
bool needs_own_store(const Step *step, const Atomic *atomic) {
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

Id build_atomic_on(Step *step, Builder *builder, Id pointer, const Atomic *atomic) {
  Module *module = step->module;
  Operand operands[6] = {ID(pointer), ID(intern_u32(module, atomic->scope))};
  uint32_t count = 2;
  operands[count++] = ID(intern_u32(module, atomic->semantics));
  if (atomic->opcode == SpvOpAtomicCompareExchange) {
    operands[count++] = ID(intern_u32(module, atomic->unequal_semantics));
  }
  for (uint32_t i = 0; i < atomic->data_count; i++) {
    operands[count++] = ID(value_id(step, atomic->data[i]));
  }
  const Id type = atomic->opcode == SpvOpAtomicStore ? 0 : pointee_of(module, pointer);
  return build(builder, atomic->opcode, type, (Operands){operands, count});
}

void build_atomic(Step *step, const Atomic *atomic) {
  const bool store_first = needs_own_store(step, atomic);
  Builder builder = builder_at(step, atomic->place);
  const Id pointer = build_address(step, &builder, &atomic->address, SpvOpAccessChain);
  if (store_first) {
    const Atomic store = {.opcode = SpvOpAtomicStore,
                          .scope = atomic->scope,
                          .data = {literal_value(atomic->address.numeric, 0)},
                          .data_count = 1};
    build_atomic_on(step, &builder, pointer, &store);
  }
  const Id result = build_atomic_on(step, &builder, pointer, atomic);
  if (result) facts_mark_irrelevant(step->facts, result);
}
