/* Keeping float arithmetic exact: the range that each operation gives, and ways back into one. */
#include <math.h>

#include "fuzz/engine/synthesis/synthesizer.h"

/* So many bits survive the errors of a few divisions. */
enum { APPROXIMATE_BITS = 14 };

typedef struct {
  FloatRange tame, widest;
  int bits; /* One is left to spare, for the subtraction that a comparison may become. */
} Format;

static Format format_of(const Synthesizer *s, uint32_t width) {
  if (width == 64) return (Format){{8, -4}, {30, -20}, 30};
  if (width == 32 && !s->style.is_relaxed) return (Format){{5, -2}, {30, -20}, 22};
  return (Format){{3, -1}, {12, -10}, 9};
}

FloatRange tame_range(const Synthesizer *s, uint32_t width) { return format_of(s, width).tame; }

FloatRange range_union(FloatRange a, FloatRange b) {
  return (FloatRange){MAX(a.top, b.top), MIN(a.grain, b.grain),
                      a.is_approximate || b.is_approximate};
}

static bool is_within(FloatRange inner, FloatRange outer) {
  return inner.top <= outer.top && inner.grain >= outer.grain;
}

bool fits_format(const Synthesizer *s, FloatRange range, uint32_t width) {
  const Format format = format_of(s, width);
  return is_within(range, format.widest) &&
         range.top - range.grain <= (range.is_approximate ? APPROXIMATE_BITS : format.bits);
}

static Id emit_scaled(Synthesizer *s, Id id, int exponent) {
  return exponent ? emit_with_float(s, SpvOpFMul, id, ldexp(1, exponent)) : id;
}

Rvalue emit_snap(Synthesizer *s, Rvalue value) {
  if (!value.range.is_approximate) return value;
  const Id scaled = emit_scaled(s, value.id, -value.range.grain);
  return (Rvalue){emit_unary(s, EXTENDED(RoundEven), value.type->numeric, scaled), value.type,
                  (FloatRange){value.range.top - value.range.grain}};
}

Id emit_float_as_integer(Synthesizer *s, Rvalue value) {
  value = emit_snap(s, value);
  const Id whole = emit_scaled(s, value.id, MAX(-value.range.grain, 0));
  return emit_unary(s, SpvOpConvertFToS, with_components(I32, value.type->numeric.components),
                    whole);
}

Rvalue emit_integer_as_float(Synthesizer *s, Id integer, Numeric to, int bits) {
  const Numeric from = numeric_of(s->module, integer);
  bits = MIN(bits, (int)from.width - 1);
  integer = emit_with_bits(s, SpvOpBitwiseAnd, integer, width_mask((uint32_t)bits));
  const bool is_negative = from.kind == SIGNED && chance(s, 50);
  if (is_negative) integer = emit_with_bits(s, SpvOpISub, integer, 1U << bits >> 1);
  const bool as_signed = is_negative || (from.kind == SIGNED) != chance(s, s->style.mixed_signs);
  Id id = emit_unary(s, as_signed ? SpvOpConvertSToF : SpvOpConvertUToF, to, integer);
  const int grain = -(int)chance(s, 25);
  id = emit_scaled(s, id, grain);
  return (Rvalue){id, number_type(s, to), {bits + grain, grain}};
}

static Rvalue narrow_matrix(Synthesizer *s, Rvalue matrix, FloatRange to) {
  OperandList columns = {0};
  for (uint32_t i = 0; i < matrix.type->count; i++) {
    const Rvalue column = {emit_extract(s, matrix.id, matrix.type, i), matrix.type->parts[0],
                           matrix.range};
    const Id narrow = emit_narrowing(s, column, to).id;
    ARRAY_PUSH(columns, ID(narrow));
  }
  return (Rvalue){emit_op_list(s, SpvOpCompositeConstruct, matrix.type->id, columns), matrix.type,
                  to};
}

/* Each way ends in a step that no compiler can move a sum across. */
Rvalue emit_narrowing(Synthesizer *s, Rvalue value, FloatRange to) {
  static const Operation roundings[] = {EXTENDED(Floor), EXTENDED(Ceil), EXTENDED(Trunc),
                                        EXTENDED(RoundEven)};
  value = emit_snap(s, value);
  if (is_within(value.range, to)) return value;
  if (value.type->opcode == SpvOpTypeMatrix) return narrow_matrix(s, value, to);
  const Numeric numeric = value.type->numeric;
  if (value.range.top > to.top && to.grain < 0 && chance(s, 50)) {
    return emit_integer_as_float(s, emit_float_as_integer(s, value), numeric, to.top);
  }
  Id id = value.range.top > to.top ? clamp_float(&s->frame.builder, value.id, to.top) : value.id;
  id = emit_unary(s, ONE_OF(s, roundings), numeric, id);
  return (Rvalue){id, value.type, {MAX(MIN(value.range.top, to.top), 0)}};
}

Rvalue emit_vague_use(Synthesizer *s, Id id) {
  id = clamp_float(&s->frame.builder, id, 0);
  id = emit_with_float(s, SpvOpFMul, id, 0.0625);
  id = emit_with_float(s, SpvOpFAdd, id, 0.5);
  return rvalue_of(s, emit_unary(s, EXTENDED(Floor), numeric_of(s->module, id), id));
}

/* A polynomial: how many factors its terms have, and the bits that adding them takes. */
typedef struct {
  Operation operation;
  int degree, carry;
} Polynomial;

static const Polynomial polynomials[] = {
    {SpvOpFAdd, 1, 1},
    {SpvOpFSub, 1, 1},
    {SpvOpFMul, 2, 0},
    {SpvOpVectorTimesScalar, 2, 0},
    {SpvOpMatrixTimesScalar, 2, 0},
    {SpvOpOuterProduct, 2, 0},
    {SpvOpDot, 2, 2},
    {SpvOpVectorTimesMatrix, 2, 2},
    {SpvOpMatrixTimesVector, 2, 2},
    {SpvOpMatrixTimesMatrix, 2, 2},
    {EXTENDED(Fract), 1, 1},
    {EXTENDED(Step), 1, 0},
    {EXTENDED(Fma), 2, 1},
    {EXTENDED(FMix), 2, 2},
    {EXTENDED(Cross), 2, 1},
    {EXTENDED(FaceForward), 2, 2},
    {EXTENDED(Reflect), 3, 4},
    {EXTENDED(Determinant), 4, 5},
};

/* Of degree 0 if it is none. What only picks or rounds an operand counts as linear. */
static Polynomial polynomial_of(Operation operation) {
  for (size_t i = 0; i < LENGTH(polynomials); i++) {
    if (polynomials[i].operation == operation) return polynomials[i];
  }
  const bool is_linear =
      operation == SpvOpTranspose ||
      (has_trait(operation, TRAIT_COMPONENTWISE) &&
       !has_trait(operation, TRAIT_GROWS | TRAIT_ONLY_32_BITS) && operation != SpvOpBitcast);
  return (Polynomial){operation, is_linear};
}

bool is_exact_on_floats(Operation operation) { return polynomial_of(operation).degree; }

/* A divisor is a power of two, whose exponent is from the range's grain to its top. */
static FloatRange range_of_result(Operation operation, const Rvalue *operands, uint32_t count) {
  const Polynomial polynomial = polynomial_of(operation);
  const FloatRange x = operands[0].range;
  const FloatRange y = operands[count - 1].range;
  if (operation == SpvOpFNegate) return x;
  if (operation == SpvOpFDiv) return (FloatRange){x.top - y.grain, x.grain - y.top, true};
  FloatRange all = {0};
  for (uint32_t i = 0; i < count; i++) all = range_union(all, operands[i].range);
  if (polynomial.degree == 2 && count == 2) {
    return (FloatRange){x.top + y.top + polynomial.carry, x.grain + y.grain, all.is_approximate};
  }
  return (FloatRange){all.top * polynomial.degree + polynomial.carry, all.grain * polynomial.degree,
                      all.is_approximate};
}

/* 0 if it holds no floats. */
static uint32_t float_width(const DataType *type) {
  const Numeric numeric = (type->opcode == SpvOpTypeMatrix ? type->parts[0] : type)->numeric;
  return numeric.kind == FLOATING ? numeric.width : 0;
}

FloatRange emit_fitting(Synthesizer *s, Operation operation, Rvalue *operands, uint32_t count) {
  const uint32_t width = float_width(operands[count - 1].type);
  if (!width) return (FloatRange){0};
  const FloatRange ever_narrower[] = {tame_range(s, width), {2}, {1}};
  for (size_t level = 0; level < LENGTH(ever_narrower); level++) {
    if (fits_format(s, range_of_result(operation, operands, count), width)) break;
    for (uint32_t i = 0; i < count - (operation == SpvOpFDiv); i++) {
      if (!float_width(operands[i].type)) continue;
      operands[i] = emit_narrowing(s, operands[i], ever_narrower[level]);
    }
  }
  return range_of_result(operation, operands, count);
}
