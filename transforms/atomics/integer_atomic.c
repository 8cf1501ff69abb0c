#include "transforms/atomics/integer_atomic.h"

#include "facts/inputs.h"
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/atomics/memory_model.h"
#include "transforms/atomics/reached_memory.h"

static bool read_atomic(const Module *module, Place place, IntegerAtomic *atomic) {
  const Handle handle = place.before;
  const Id pointer = operand_at(module, handle, 0);
  const Id type = is_pointer(module, pointer) ? pointee_of(module, pointer) : 0;
  uint64_t semantics = 0;
  const bool known = constant_bits(module, operand_at(module, handle, 2), &semantics);
  *atomic = (IntegerAtomic){.place = place,
                            .opcode = opcode_at(module, handle),
                            .pointer = pointer,
                            .scope = operand_at(module, handle, 1),
                            .semantics = operand_at(module, handle, 2),
                            .value = operand_at(module, handle, 3),
                            .type = type,
                            .numeric = type_info(module, type).numeric,
                            .semantics_bits = (uint32_t)semantics};
  return known && is_integer(atomic->numeric);
}

static bool is_open_to_rewriting(const Step *step, Place place, const void *context) {
  (void)context;
  const Module *module = step->module;
  IntegerAtomic atomic;
  /* OpenCL has one extension for some 64-bit operations and another for the rest, and atomic
   * counters have only a few. */
  return read_atomic(module, place, &atomic) &&
         (atomic.numeric.width == 32 ||
          (atomic.numeric.width == 64 && has_capability(module, SpvCapabilityShader))) &&
         storage_of(module, atomic.pointer) != SpvStorageClassAtomicCounter &&
         !has_decoration(module, result_at(module, place.before), SpvDecorationRelaxedPrecision) &&
         !callers_of(module, place.function)->pure;
}

static bool has_integer_form(SpvOp opcode) {
  return is_between(opcode, SpvOpAtomicLoad, SpvOpAtomicXor) &&
         opcode != SpvOpAtomicCompareExchangeWeak;
}

bool pick_integer_atomic(Step *step, Reference **field, IntegerAtomic *atomic) {
  Place place;
  return pick_instruction(step, field, has_integer_form, is_open_to_rewriting, NULL, &place) &&
         read_atomic(step->module, place, atomic);
}

bool may_access_more(const Step *step, const IntegerAtomic *atomic) {
  const bool stray_store = atomic->opcode == SpvOpAtomicStore && !atomic->place.dead &&
                           facts_may_be_out_of_range(step->facts, atomic->pointer);
  return !stray_store && !(atomic->semantics_bits & SpvMemorySemanticsVolatileMask) &&
         permits_atomics(step->module, atomic->pointer, false);
}

bool suits_compare_exchange(const Module *module, const IntegerAtomic *atomic, uint32_t semantics) {
  uint64_t scope = 0;
  return constant_bits(module, atomic->scope, &scope) &&
         is_legal_semantics(module, SpvOpAtomicCompareExchange, (uint32_t)scope, semantics) &&
         is_legal_unequal_semantics(module, (uint32_t)scope, semantics,
                                    reading_semantics(semantics));
}

uint64_t neutral_bits(SpvOp opcode, uint32_t width) {
  switch (opcode) {
    case SpvOpAtomicAnd:
    case SpvOpAtomicUMin: return width_mask(width);
    case SpvOpAtomicSMin: return width_mask(width) / 2;
    case SpvOpAtomicSMax: return width_mask(width) / 2 + 1;
    default: return 0;
  }
}

static const NeutralOperation neutral_operations[] = {
    {"or_zero", SpvOpAtomicOr},         {"xor_zero", SpvOpAtomicXor},
    {"and_ones", SpvOpAtomicAnd},       {"add_zero", SpvOpAtomicIAdd},
    {"subtract_zero", SpvOpAtomicISub}, {"umin_highest", SpvOpAtomicUMin},
    {"umax_zero", SpvOpAtomicUMax},     {"smin_highest", SpvOpAtomicSMin},
    {"smax_lowest", SpvOpAtomicSMax},   {"exchange_zero_for_zero", SpvOpAtomicCompareExchange},
};

static bool suits_semantics(const Step *step, const void *row, const void *may_compare) {
  (void)step;
  return ((const NeutralOperation *)row)->opcode != SpvOpAtomicCompareExchange ||
         *(const bool *)may_compare;
}

const NeutralOperation *pick_neutral_operation(Step *step, char **field,
                                               const IntegerAtomic *atomic, uint32_t semantics) {
  const bool may_compare = suits_compare_exchange(step->module, atomic, semantics);
  return pick_row(step, field, TABLE(neutral_operations), suits_semantics, &may_compare);
}

Operands neutral_operands(Module *module, const NeutralOperation *operation,
                          const IntegerAtomic *atomic, uint32_t semantics,
                          Operand storage[MAX_ATOMIC_OPERANDS]) {
  const bool compares = operation->opcode == SpvOpAtomicCompareExchange;
  const Id value = intern_constant(module, atomic->numeric,
                                   neutral_bits(operation->opcode, atomic->numeric.width));
  uint32_t count = 0;
  storage[count++] = ID(atomic->pointer);
  storage[count++] = ID(atomic->scope);
  storage[count++] = ID(intern_u32(module, semantics));
  if (compares) storage[count++] = ID(intern_u32(module, reading_semantics(semantics)));
  storage[count++] = ID(value);
  if (compares) storage[count++] = ID(value);
  return (Operands){storage, count};
}
