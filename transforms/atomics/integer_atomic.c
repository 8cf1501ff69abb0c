#include "transforms/atomics/integer_atomic.h"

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
  return opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor &&
         opcode != SpvOpAtomicCompareExchangeWeak;
}

bool pick_integer_atomic(Step *step, Reference **field, IntegerAtomic *atomic) {
  Place place;
  return pick_instruction(step, field, has_integer_form, is_open_to_rewriting, NULL, &place) &&
         read_atomic(step->module, place, atomic);
}

bool may_access_more(const Step *step, const IntegerAtomic *atomic) {
  return !(atomic->semantics_bits & SpvMemorySemanticsVolatileMask) &&
         permits_more_atomics(step->module, atomic->pointer);
}

bool suits_compare_exchange(const Module *module, const IntegerAtomic *atomic, uint32_t semantics) {
  uint64_t scope = 0;
  return constant_bits(module, atomic->scope, &scope) &&
         is_legal_semantics(module, SpvOpAtomicCompareExchange, (uint32_t)scope, semantics) &&
         is_legal_unequal_semantics(module, (uint32_t)scope, semantics,
                                    reading_semantics(semantics));
}

static const NeutralOperation neutral_operations[] = {
    {"or_zero", SpvOpAtomicOr, ZERO},
    {"xor_zero", SpvOpAtomicXor, ZERO},
    {"and_ones", SpvOpAtomicAnd, ALL_ONES},
    {"add_zero", SpvOpAtomicIAdd, ZERO},
    {"subtract_zero", SpvOpAtomicISub, ZERO},
    {"umin_highest", SpvOpAtomicUMin, ALL_ONES},
    {"umax_zero", SpvOpAtomicUMax, ZERO},
    {"smin_highest", SpvOpAtomicSMin, HIGHEST_SIGNED},
    {"smax_lowest", SpvOpAtomicSMax, LOWEST_SIGNED},
    {"exchange_zero_for_zero", SpvOpAtomicCompareExchange, ZERO},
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
                          const IntegerAtomic *atomic, Id semantics,
                          Operand storage[MAX_ATOMIC_OPERANDS]) {
  const uint64_t ones = width_mask(atomic->numeric.width);
  const uint64_t bits[] = {
      [ZERO] = 0, [ALL_ONES] = ones, [LOWEST_SIGNED] = ones / 2 + 1, [HIGHEST_SIGNED] = ones / 2};
  const Id value = intern_constant(module, atomic->numeric, bits[operation->operand]);
  const uint32_t copies = operation->opcode == SpvOpAtomicCompareExchange ? 2 : 1;
  storage[0] = ID(atomic->pointer);
  storage[1] = ID(atomic->scope);
  for (uint32_t i = 0; i < copies; i++) {
    storage[2 + i] = ID(semantics);
    storage[2 + copies + i] = ID(value);
  }
  return (Operands){storage, 2 + 2 * copies};
}
