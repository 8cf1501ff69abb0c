#include "transforms/atomics/atomic.h"

#include "ir/cfg.h"
#include "ir/intern.h"
#include "transforms/atomics/integer_atomic.h"
#include "transforms/atomics/memory_model.h"
#include "transforms/shared/atomic_types.h"

typedef struct {
  const char *name;
  SpvOp opcode;
} OpcodeRow;

#define ROW(name) \
  { "OpAtomic" #name, SpvOpAtomic##name }
static const OpcodeRow atomic_opcodes[] = {
    ROW(Load),       ROW(Store),      ROW(Exchange), ROW(CompareExchange),
    ROW(IIncrement), ROW(IDecrement), ROW(IAdd),     ROW(ISub),
    ROW(SMin),       ROW(UMin),       ROW(SMax),     ROW(UMax),
    ROW(And),        ROW(Or),         ROW(Xor),      ROW(FAddEXT),
    ROW(FMinEXT),    ROW(FMaxEXT),
};

static bool pick_opcode(Step *step, char **field, RowTest *accepts, const void *context,
                        Atomic *atomic) {
  const OpcodeRow *row = pick_row(step, field, TABLE(atomic_opcodes), accepts, context);
  if (row) atomic->opcode = row->opcode;
  return row != NULL;
}

static bool is_integer_rmw(const Step *step, const void *row, const void *context) {
  (void)step;
  (void)context;
  const SpvOp opcode = ((const OpcodeRow *)row)->opcode;
  return is_between(opcode, SpvOpAtomicExchange, SpvOpAtomicXor);
}

bool pick_rmw_opcode(Step *step, char **field, Atomic *atomic) {
  return pick_opcode(step, field, is_integer_rmw, NULL, atomic);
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

static bool pick_operand(Step *step, Reference **field, Atomic *atomic) {
  const Numeric numeric = atomic->address.numeric;
  Value *operand = &atomic->data[atomic->data_count++];
  if (!atomic->neutral) return pick_data(step, field, atomic->place, 0, numeric, operand);
  *operand = literal_value(numeric, neutral_bits(atomic->opcode, numeric.width));
  return true;
}

bool pick_operands(Step *step, Reference **value, Reference **comparator,
                   uint32_t *unequal_semantics, Atomic *atomic) {
  switch (atomic->opcode) {
    case SpvOpAtomicLoad:
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIDecrement: return true;
    case SpvOpAtomicCompareExchange:
      return pick_operand(step, value, atomic) && pick_operand(step, comparator, atomic) &&
             pick_number(step, unequal_semantics, random_semantics, suits_failure, atomic,
                         &atomic->unequal_semantics);
    default: return pick_operand(step, value, atomic);
  }
}

typedef struct {
  AtomicTest *accepts;
  const Atomic *atomic;
} OpcodeSearch;

static bool is_possible(const Step *step, const void *row, const void *context) {
  const OpcodeSearch *search = context;
  const Atomic *atomic = search->atomic;
  const SpvOp opcode = ((const OpcodeRow *)row)->opcode;
  const bool can_be_neutral =
      opcode == SpvOpAtomicLoad || is_between(opcode, SpvOpAtomicIAdd, SpvOpAtomicXor);
  return (can_be_neutral || !atomic->neutral) &&
         (!search->accepts || search->accepts(step, opcode, atomic)) &&
         has_atomic(step->variant, opcode, atomic->address.numeric, atomic->address.storage);
}

bool pick_operation(Step *step, Spvmorph__AtomicOperation **field, AtomicTest *accepts,
                    Atomic *atomic) {
  if (is_generating(step)) *field = NEW_MESSAGE(atomic_operation, step->arena);
  Spvmorph__AtomicOperation *message = *field;
  const OpcodeSearch search = {accepts, atomic};
  return (message && pick_opcode(step, &message->opcode, is_possible, &search, atomic) &&
          pick_ordering(step, &message->scope, &message->semantics, atomic) &&
          pick_operands(step, &message->value, &message->comparator, &message->unequal_semantics,
                        atomic)) ||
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

void build_atomic_reset(Step *step, Builder *builder, Id pointer, uint32_t scope) {
  const Numeric numeric = type_info(step->module, pointee_of(step->module, pointer)).numeric;
  const Atomic store = {SpvOpAtomicStore, .scope = scope, .data = {literal_value(numeric, 0)},
                        .data_count = 1};
  build_atomic_on(step, builder, pointer, &store);
}

void build_atomic(Step *step, const Atomic *atomic) {
  const bool store_first = needs_own_store(step, atomic);
  Builder builder = builder_at(step, atomic->place);
  const Id pointer = build_address(step, &builder, &atomic->address, SpvOpAccessChain);
  if (store_first) build_atomic_reset(step, &builder, pointer, atomic->scope);
  const Id result = build_atomic_on(step, &builder, pointer, atomic);
  if (result) facts_mark_irrelevant(step->facts, result);
}
