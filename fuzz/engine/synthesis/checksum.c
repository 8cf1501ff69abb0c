/* The checksum, through which a program's work reaches its output. Each update is one to one in
 * both the old sum and the new word, so that a wrong value is not lost on the way. */
#include "fuzz/engine/synthesis/synthesizer.h"

Id emit_checksum(Synthesizer *s) {
  return s->frame.checksum.pointer ? emit_load(s, s->frame.checksum) : s->frame.registers[0];
}

void set_checksum(Synthesizer *s, Id word) {
  if (s->frame.checksum.pointer) {
    emit_store(s, s->frame.checksum, word);
  } else {
    s->frame.registers[0] = word;
  }
}

/* Either may be 0, for nothing. */
static Id emit_mix(Synthesizer *s, Id sum, Id word) {
  static const uint32_t multipliers[] = {31, 16777619, 2654435761};
  if (!sum || !word) return sum | word;
  const Id product = emit_with_bits(s, SpvOpIMul, sum, ONE_OF(s, multipliers));
  return emit_binary(s, chance(s, 70) ? SpvOpIAdd : SpvOpBitwiseXor, U32, product, word);
}

static Id digest_number(Synthesizer *s, Rvalue value) {
  const Numeric numeric = value.type->numeric;
  if (numeric.kind == FLOATING) value = rvalue_of(s, emit_float_as_integer(s, value));
  DataType *words = number_type(s, with_components(U32, numeric.components));
  Id id = emit_conversion(s, value, words->numeric).id;
  if (is_integer(numeric) && numeric.width == 64) {
    Id high = emit_with_bits(s, SpvOpShiftRightLogical, value.id, 32);
    high = emit_conversion(s, rvalue_of(s, high), words->numeric).id;
    high = emit_with_bits(s, SpvOpIMul, high, 31);
    id = emit_binary(s, SpvOpIAdd, words->numeric, id, high);
  }
  Id sum = words->count ? 0 : id;
  for (uint32_t i = 0; i < words->count; i++) sum = emit_mix(s, sum, emit_extract(s, id, words, i));
  return sum;
}

/* 0 for an empty struct. */
static Id digest_value(Synthesizer *s, Id value, DataType *type) {
  if (type->numeric.kind || type->opcode == SpvOpTypePointer) {
    return digest_number(s, draw_number_in(s, value, type));
  }
  Id sum = 0;
  for (uint32_t i = 0; i < type->count; i++) {
    const Id part = emit_extract(s, value, type, i);
    sum = emit_mix(s, sum, digest_value(s, part, part_type(type, i)));
  }
  return sum;
}

void observe_word(Synthesizer *s, Id word) {
  if (word) set_checksum(s, emit_mix(s, emit_checksum(s), word));
}

void observe_number(Synthesizer *s, Rvalue value) { observe_word(s, digest_number(s, value)); }

void observe_value(Synthesizer *s, Id value, DataType *type) {
  observe_word(s, digest_value(s, value, type));
}

static void observe_element(Synthesizer *s, const void *array) {
  const Id index = emit_induction(s, s->scope.inductions[s->scope.induction_count - 1]);
  observe_lvalue(s, emit_part_of(s, *(const Lvalue *)array, 0, index));
}

void observe_lvalue(Synthesizer *s, Lvalue lvalue) {
  const DataType *type = lvalue.type;
  if (type->opcode == SpvOpTypeArray && (type->length || (type->count > 1 && type->scalars > 6))) {
    const LoopPlan plan = plan_counted_loop(s, type->length ? 4 : type->count, type->length);
    emit_loop(s, &plan, observe_element, &lvalue);
  } else if (type->count && !type->numeric.kind && chance(s, 60)) {
    for (uint32_t i = 0; i < type->count; i++) observe_lvalue(s, emit_part_of(s, lvalue, i, 0));
  } else if (type->scalars || type->has_pointer) {
    observe_value(s, emit_load(s, lvalue), lvalue.type);
  }
}

void observe_locals(Synthesizer *s, uint32_t first) {
  for (uint32_t i = first; i < s->frame.variables.count; i++) {
    const Lvalue variable = s->frame.variables.items[i];
    if (variable.storage == SpvStorageClassFunction) observe_lvalue(s, variable);
  }
}
