/* From any number to any other, and between expressions and memory. */
#include <math.h>

#include "fuzz/engine/synthesis/synthesizer.h"

static Rvalue reshape(Synthesizer *s, Rvalue value, uint32_t components) {
  const uint32_t had = value.type->numeric.components;
  if (had == components) return value;
  DataType *type = number_type(s, with_components(value.type->numeric, components));
  if (components == 1) {
    return (Rvalue){emit_extract(s, value.id, value.type, below(s, had)), type, value.range};
  }
  OperandList list = {0};
  for (uint32_t i = 0; i < (had == 1 ? components : 2); i++) ARRAY_PUSH(list, ID(value.id));
  const uint32_t first = below(s, had);
  for (uint32_t i = 0; had > 1 && i < components; i++) ARRAY_PUSH(list, LITERAL((first + i) % had));
  const SpvOp opcode = had == 1 ? SpvOpCompositeConstruct : SpvOpVectorShuffle;
  return (Rvalue){emit_op_list(s, opcode, type->id, list), type, value.range};
}

static Rvalue from_boolean(Synthesizer *s, Id condition, Numeric to) {
  const Id one = to.kind == FLOATING ? float_constant(s, to, 1) : integer_constant(s, to, 1);
  const Id zero = integer_constant(s, to, 0);
  DataType *type = number_type(s, to);
  return (Rvalue){emit_op(s, SpvOpSelect, type->id, OPERANDS(ID(condition), ID(one), ID(zero))),
                  type};
}

static Rvalue from_integer(Synthesizer *s, Id id, Numeric to) {
  const Numeric from = numeric_of(s->module, id);
  if (to.kind == FLOATING) return emit_integer_as_float(s, id, to, tame_range(s, to.width).top);
  if (to.kind == BOOLEAN) {
    id = emit_with_bits(s, SpvOpBitwiseAnd, id, 1U << below(s, 2));
    id = emit_with_bits(s, SpvOpINotEqual, id, 0);
  } else if (from.width != to.width) {
    const bool extends_sign = (from.kind == SIGNED) != chance(s, s->style.mixed_signs);
    id = emit_unary(s, to.kind == SIGNED || extends_sign ? SpvOpSConvert : SpvOpUConvert, to, id);
  } else if (from.kind != to.kind) {
    id = emit_unary(s, SpvOpBitcast, to, id);
  }
  return rvalue_of(s, id);
}

static Rvalue from_float(Synthesizer *s, Rvalue value, Numeric to) {
  if (to.kind == FLOATING) {
    if (!fits_format(s, value.range, to.width)) {
      value = emit_narrowing(s, value, tame_range(s, MIN(to.width, 32U)));
    }
    const Id id = emit_unary(s, SpvOpFConvert, to, value.id);
    return (Rvalue){id, number_type(s, to), value.range};
  }
  if (to.kind == BOOLEAN || value.range.top > (int)to.width - 2 || chance(s, 50)) {
    return from_integer(s, emit_float_as_integer(s, value), to);
  }
  if (to.kind == SIGNED) return rvalue_of(s, emit_unary(s, SpvOpConvertFToS, to, value.id));
  const Id size = emit_unary(s, EXTENDED(FAbs), value.type->numeric, value.id);
  return rvalue_of(s, emit_unary(s, SpvOpConvertFToU, to, size));
}

Rvalue emit_conversion(Synthesizer *s, Rvalue value, Numeric to) {
  value = emit_snap(s, value);
  value = reshape(s, value, MIN(value.type->numeric.components, to.components));
  const Numeric from = value.type->numeric;
  const Numeric alike = with_components(to, from.components);
  if (!is_same_numeric(from, alike)) {
    value = from.kind == BOOLEAN    ? from_boolean(s, value.id, alike)
            : from.kind == FLOATING ? from_float(s, value, alike)
                                    : from_integer(s, value.id, alike);
  }
  return reshape(s, value, to.components);
}

/* Derived inputs lie between 0 and 1. */
Rvalue emit_from_stored(Synthesizer *s, Id id, DataType *type) {
  if (!type->is_raw) return rvalue_of(s, id);
  const int top = tame_range(s, type->numeric.width).top;
  id = clamp_float(&s->frame.builder, id, 1);
  id = emit_with_float(s, SpvOpFMul, id, ldexp(1, top - 1));
  id = emit_unary(s, EXTENDED(Trunc), type->numeric, id);
  return (Rvalue){id, number_type(s, type->numeric), {top}};
}

Id emit_to_stored(Synthesizer *s, Rvalue value, DataType *type) {
  value = emit_conversion(s, value, type->numeric);
  if (type->numeric.kind != FLOATING) return value.id;
  const FloatRange tame = tame_range(s, type->numeric.width);
  const Id id = emit_narrowing(s, value, tame).id;
  return type->is_raw ? emit_with_float(s, SpvOpFAdd, id, ldexp(1, tame.grain - 1)) : id;
}

Rvalue draw_conversion(Synthesizer *s, Numeric numeric, uint32_t depth) {
  const Numeric from = draw_numeric_of(s, chance(s, 40) ? FLOATING : SIGNED, numeric.components);
  return emit_conversion(s, draw_number(s, from, depth - 1), numeric);
}

/* Of the same size; NOT_NUMERIC if what was drawn does not divide it. */
static Numeric draw_other_shape(Synthesizer *s, Numeric numeric, ScalarKind kind) {
  const Numeric other = draw_numeric_of(s, kind, 1);
  const uint32_t bits = numeric.width * numeric.components;
  const bool divides = bits % other.width == 0 && bits / other.width <= 4;
  return divides ? with_components(other, bits / other.width) : (Numeric){0};
}

/* The bits keep their sign and the start of their fraction, and get the exponent of 1. */
static Rvalue draw_float_from_bits(Synthesizer *s, Numeric numeric, uint32_t depth) {
  Numeric integer = draw_other_shape(s, numeric, SIGNED);
  if (!integer.kind || integer.width < numeric.width) return (Rvalue){0};
  uint64_t kept = 0;
  uint64_t exponent = 0;
  for (uint32_t shift = 0; shift < MIN(integer.width, 64U); shift += numeric.width) {
    kept |= (3ULL << (fraction_width(numeric.width) - 2) | 1ULL << (numeric.width - 1)) << shift;
    exponent |= power_bits(numeric.width, 0) << shift;
  }
  Id bits = draw_number(s, integer, depth - 1).id;
  bits = emit_with_bits(s, SpvOpBitwiseAnd, bits, kept);
  bits = emit_with_bits(s, SpvOpBitwiseOr, bits, exponent);
  const Id id = emit_unary(s, SpvOpBitcast, numeric, bits);
  return (Rvalue){id, number_type(s, numeric), {1, -2}};
}

Rvalue draw_bitcast(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (numeric.kind == BOOLEAN) return (Rvalue){0};
  if (numeric.kind == FLOATING) return draw_float_from_bits(s, numeric, depth);
  const Numeric from = draw_other_shape(s, numeric, chance(s, 30) ? FLOATING : SIGNED);
  if (!from.kind || is_same_numeric(from, numeric)) return (Rvalue){0};
  const Id value = draw_value(s, raw_type(s, from), depth - 1);
  return rvalue_of(s, emit_unary(s, SpvOpBitcast, numeric, value));
}
