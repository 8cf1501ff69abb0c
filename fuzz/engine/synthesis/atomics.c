/* Atomics and barriers. No result depends on the order of invocations: an atomic either has its
 * memory to itself, or commutes with all others there and has its result ignored. */
#include "fuzz/engine/synthesis/synthesizer.h"

/* Those that commute with each other share a row. */
static const SpvOp commuting[][4] = {
    {SpvOpAtomicIAdd, SpvOpAtomicISub, SpvOpAtomicIIncrement, SpvOpAtomicIDecrement},
    {SpvOpAtomicSMin},
    {SpvOpAtomicUMin},
    {SpvOpAtomicSMax},
    {SpvOpAtomicUMax},
    {SpvOpAtomicAnd},
    {SpvOpAtomicOr},
    {SpvOpAtomicXor},
};

static SpvOp draw_commuting(Synthesizer *s, uint32_t row) {
  return commuting[row][row ? 0 : below(s, 4)];
}

static uint32_t memory_bit(SpvStorageClass storage) {
  return storage == SpvStorageClassWorkgroup ? SpvMemorySemanticsWorkgroupMemoryMask
         : storage == SpvStorageClassImage   ? SpvMemorySemanticsImageMemoryMask
                                             : SpvMemorySemanticsUniformMemoryMask;
}

static Id scope_for(Synthesizer *s, SpvStorageClass storage) {
  const SpvScope widest = s->style.has_vulkan_memory_model ? SpvScopeQueueFamily : SpvScopeDevice;
  return integer_constant(s, U32, storage == SpvStorageClassWorkgroup ? SpvScopeWorkgroup : widest);
}

/* `value` is for an opcode that takes one. */
static Id emit_atomic(Synthesizer *s, SpvOp opcode, Lvalue target, Id value) {
  const uint32_t ordering = opcode == SpvOpAtomicLoad    ? SpvMemorySemanticsAcquireMask
                            : opcode == SpvOpAtomicStore ? SpvMemorySemanticsReleaseMask
                                                         : SpvMemorySemanticsAcquireReleaseMask;
  const uint32_t semantics = chance(s, 10) ? ordering | memory_bit(target.storage) : 0;
  Operand operands[6] = {ID(target.pointer), ID(scope_for(s, target.storage))};
  uint32_t count = 2;
  operands[count++] = ID(integer_constant(s, U32, semantics));
  const bool compares = opcode == SpvOpAtomicCompareExchange;
  if (compares) operands[count++] = ID(integer_constant(s, U32, 0));
  if (value) operands[count++] = ID(value);
  if (compares) {
    operands[count++] = ID(chance(s, 50) ? emit_atomic(s, SpvOpAtomicLoad, target, 0)
                                         : draw_value(s, target.type, 0));
  }
  return emit_op(s, opcode, opcode == SpvOpAtomicStore ? 0 : target.type->id,
                 (Operands){operands, count});
}

static Id draw_atomic_with(Synthesizer *s, SpvOp opcode, Lvalue target) {
  const bool takes_value = listed_operand_count(opcode_info(opcode)) > 3;
  const Id value = takes_value ? draw_value(s, target.type, below(s, 2)) : 0;
  return emit_atomic(s, opcode, target, value);
}

Rvalue draw_atomic_at(Synthesizer *s, Id pointer, DataType *type, SpvStorageClass storage) {
  const Lvalue target = {pointer, type, storage, true};
  SpvOp opcode = SpvOpAtomicLoad + below(s, SpvOpAtomicXor - SpvOpAtomicLoad + 1);
  if (opcode == SpvOpAtomicCompareExchangeWeak) opcode = SpvOpAtomicCompareExchange;
  Id result = draw_atomic_with(s, opcode, target);
  if (!result || chance(s, 20)) {
    const Id after = emit_atomic(s, SpvOpAtomicLoad, target, 0);
    result = result ? emit_binary(s, SpvOpIAdd, type->numeric, result, after) : after;
  }
  return rvalue_of(s, result);
}

static bool is_atomic_word(const DataType *type, const void *context) {
  (void)context;
  return is_integer(type->numeric) && type->numeric.width == 32 && !type->count;
}

/* It starts from a value that is known to be small, so the result is exact. */
static Rvalue draw_float_atomic(Synthesizer *s, SpvOp opcode) {
  const Lvalue own = emit_own_buffer(s, raw_type(s, F32));
  const Lvalue target = draw_part_of(s, own, (LvalueWish){is_number_type}, 0);
  emit_store(s, target, draw_value(s, target.type, 0));
  const Id value = opcode == SpvOpAtomicFAddEXT ? draw_value(s, number_type(s, F32), 0)
                                                : draw_value(s, target.type, 0);
  return emit_from_stored(s, emit_atomic(s, opcode, target, value), target.type);
}

Rvalue draw_atomic(Synthesizer *s, Numeric numeric, uint32_t depth) {
  (void)numeric;
  if (s->options.stage != STAGE_COMPUTE) return (Rvalue){0};
  const bool may_add_buffer = s->bindings < 6 && has_room(s, 25);
  const LvalueWish wish = {is_atomic_word, .for_writing = true, .is_for_atomics = true};
  Lvalue target = {0};
  if (may_add_buffer && chance(s, 20)) {
    if (use_capability(s, SpvCapabilityAtomicFloat32AddEXT)) {
      return draw_float_atomic(s, SpvOpAtomicFAddEXT);
    }
    if (use_capability(s, SpvCapabilityAtomicFloat32MinMaxEXT)) {
      return draw_float_atomic(s, chance(s, 50) ? SpvOpAtomicFMinEXT : SpvOpAtomicFMaxEXT);
    }
    if (use_capability(s, SpvCapabilityInt64Atomics)) {
      const Numeric wide = {chance(s, 50) ? SIGNED : UNSIGNED, 64, 1};
      target = draw_part_of(s, emit_own_buffer(s, number_type(s, wide)),
                            (LvalueWish){is_number_type}, 0);
    }
  }
  if (!target.pointer && !draw_lvalue(s, wish, depth, &target)) {
    if (!may_add_buffer) return (Rvalue){0};
    DataType *members[] = {number_type(s, U32), NULL};
    members[1] = array_type(s, number_type(s, I32), 2, STD430);
    const Lvalue buffer = emit_own_buffer(s, struct_type(s, members, 2, STD430));
    ARRAY_PUSH(s->globals, buffer);
    target = draw_part_of(s, buffer, wish, depth);
  }
  /* Plain accesses of the same invocation are ordered with it. */
  if (chance(s, 25)) emit_store(s, target, draw_value(s, target.type, 0));
  return draw_atomic_at(s, target.pointer, target.type, target.storage);
}

bool draw_shared_atomic(Synthesizer *s) {
  if (s->options.stage != STAGE_COMPUTE || !has_room(s, s->totals.pointer ? 0 : 30)) return false;
  if (!s->totals.pointer) {
    DataType *members[2] = {0};
    for (uint32_t i = 0; i < 2; i++) {
      members[i] = array_type(s, number_type(s, i ? I32 : U32), LENGTH(commuting), STD430);
    }
    s->totals = emit_buffer(s, WRITABLE_BUFFER, struct_type(s, members, 2, STD430), 0);
  }
  const uint32_t row = below(s, LENGTH(commuting));
  const Lvalue array = emit_part_of(s, s->totals, below(s, 2), 0);
  const Lvalue total = emit_part_of(s, array, row, 0);
  draw_atomic_with(s, draw_commuting(s, row), total);
  return true;
}

/* Barriers. */

static bool may_synchronize(const Synthesizer *s) {
  return s->options.stage == STAGE_COMPUTE && s->scope.convergence == UNIFORM && has_room(s, 25);
}

static void emit_barrier(Synthesizer *s) {
  const uint32_t bits =
      SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
  const Id scope = integer_constant(s, U32, SpvScopeWorkgroup);
  const Id semantics = integer_constant(s, U32, bits);
  if (chance(s, 25)) emit_op(s, SpvOpMemoryBarrier, 0, OPERANDS(ID(scope), ID(semantics)));
  emit_op(s, SpvOpControlBarrier, 0, OPERANDS(ID(scope), ID(scope), ID(semantics)));
}

/* A load if `value` is 0. The Vulkan memory model must be told that others share the memory. */
static Id emit_shared_access(Synthesizer *s, Lvalue lvalue, Id value) {
  const SpvOp opcode = value ? SpvOpStore : SpvOpLoad;
  Operand operands[4] = {ID(lvalue.pointer), ID(value)};
  uint32_t count = value ? 2 : 1;
  if (s->style.has_vulkan_memory_model) {
    operands[count++] = LITERAL(
        SpvMemoryAccessNonPrivatePointerMask |
        (value ? SpvMemoryAccessMakePointerAvailableMask : SpvMemoryAccessMakePointerVisibleMask));
    operands[count++] = ID(scope_for(s, lvalue.storage));
  }
  return emit_op(s, opcode, value ? 0 : lvalue.type->id, (Operands){operands, count});
}

static Lvalue emit_slot(Synthesizer *s, Lvalue slots, Id index) {
  const Id type = intern_pointer(s->module, slots.storage, slots.type->id);
  const Id pointer = emit_op(s, SpvOpAccessChain, type, OPERANDS(ID(slots.pointer), ID(index)));
  return (Lvalue){pointer, slots.type, slots.storage, true};
}

/* Each invocation leaves a value in Workgroup memory, and takes that of another. */
bool draw_exchange(Synthesizer *s) {
  if (!may_synchronize(s)) return false;
  DataType *type = chance(s, 70) ? draw_leaf_type(s, UNPACKED) : draw_aggregate_type(s);
  if (type->has_pointer) return false;
  const Lvalue slots = emit_own_workgroup_memory(s, type);
  const Id value = draw_value(s, type, SHALLOW);
  const Id own = emit_local_index(s);
  emit_shared_access(s, emit_slot(s, slots, own), value);
  emit_barrier(s);
  const Id beyond = emit_with_bits(s, SpvOpIAdd, own, 1 + below(s, 5));
  const Id other = emit_binary(s, SpvOpUMod, U32, beyond, s->group_size_id);
  const Id taken = emit_shared_access(s, emit_slot(s, slots, other), 0);
  emit_barrier(s);
  observe_value(s, taken, type);
  return true;
}

typedef struct {
  Lvalue total;
  uint32_t row;
} Reduction;

static void draw_start_of_reduction(Synthesizer *s, const void *context) {
  const Reduction *reduction = context;
  emit_shared_access(s, reduction->total, draw_value(s, reduction->total.type, 0));
}

static void draw_contribution(Synthesizer *s, const void *context) {
  const Reduction *reduction = context;
  draw_atomic_with(s, draw_commuting(s, reduction->row), reduction->total);
}

/* One invocation sets a word, any update it, and all read it. */
bool draw_reduction(Synthesizer *s) {
  if (!may_synchronize(s)) return false;
  DataType *type = number_type(s, chance(s, 50) ? I32 : U32);
  Reduction reduction = {emit_variable(s, SpvStorageClassWorkgroup, type, 0)};
  reduction.row = below(s, LENGTH(commuting));
  const Id is_first = emit_with_bits(s, SpvOpIEqual, emit_local_index(s), 0);
  emit_if(s, is_first, draw_start_of_reduction, NULL, &reduction);
  emit_barrier(s);
  draw_contribution(s, &reduction);
  if (chance(s, 50)) emit_if(s, draw_condition(s), draw_contribution, NULL, &reduction);
  emit_barrier(s);
  const Id total = chance(s, 70) ? emit_shared_access(s, reduction.total, 0)
                                 : emit_atomic(s, SpvOpAtomicLoad, reduction.total, 0);
  emit_barrier(s);
  observe_value(s, total, type);
  return true;
}
