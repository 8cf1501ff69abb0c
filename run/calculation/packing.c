/* The instructions of GLSL.std.450 that take floats apart and put them together. */
#include "run/calculation/calculators.h"

const char *calculate_split(const Calculation *calculation, Rounding rounding,
                            const Cell *const *operands, Cell *result) {
  const uint32_t lanes = calculation->result.numeric.lanes;
  const Numeric second = calculation->shapes[1].numeric;
  const bool whole = calculation->number <= GLSLstd450ModfStruct;
  for (uint32_t i = 0; i < lanes; i++) {
    const double x = read_float(calculation, rounding, 0, operands[0][i].bits);
    if (operands[0][i].undefined || (!whole && !isfinite(x))) {
      result[i] = result[lanes + i] = (Cell){
          .undefined = operands[0][i].undefined ? operands[0][i].undefined : calculation->at};
    } else if (whole) {
      double integral = 0;
      const double fraction = modf(x, &integral);
      result[i] = float_cell(calculation, rounding, rounding && isinf(x) ? NAN : fraction);
      result[lanes + i] = second.kind == FLOATING ? float_cell(calculation, rounding, integral)
                                                  : (Cell){.undefined = calculation->at};
    } else {
      int exponent = 0;
      result[i] = float_cell(calculation, rounding, frexp(x, &exponent));
      result[lanes + i] = (Cell){(uint64_t)exponent & width_mask(second.width)};
    }
  }
  return NULL;
}

static uint64_t ldexp_lane(Lane *lane) {
  const Numeric numeric = lane->calculation->result.numeric;
  const Precision precision = precision_in(lane);
  const int64_t exponent = sign_extend(lane->bits[1], lane->calculation->shapes[1].numeric.width);
  const double x = float_in(lane, 0);
  const double product = ldexp(x, (int)MAX(MIN(exponent, 4096), -4096));
  lane->undefined = exponent > (numeric.width == 64 ? 1024 : 128) ||
                    (isfinite(x) && !is_finite(numeric, float_to_bits(product, numeric.width)));
  const bool flushed = lane->rounding && exponent < least_exponent(precision.width);
  return float_out(lane, flushed ? 0 : rounded(precision, product));
}

LANEWISE_CALCULATOR(calculate_ldexp, ldexp_lane)

static uint64_t pack_lane(const Calculation *calculation, Rounding rounding, uint64_t bits,
                          uint32_t width) {
  const uint32_t number = calculation->number;
  if (number == GLSLstd450PackDouble2x32) return bits;
  const double x = read_float(calculation, rounding, 0, bits);
  if (number == GLSLstd450PackHalf2x16) return round_float(x, 16, rounding, 0, 0);
  const bool is_signed = number == GLSLstd450PackSnorm4x8 || number == GLSLstd450PackSnorm2x16;
  /* A NaN may be clamped to either end. */
  const double clamped = rounding && isnan(x) ? 1 : fmin(fmax(x, is_signed ? -1 : 0), 1);
  const double scaled =
      multiply((Precision){rounding, 32}, clamped, (double)width_mask(width - is_signed));
  return (uint64_t)(int64_t)round_to_whole(rounding, scaled) & width_mask(width);
}

const char *calculate_pack(const Calculation *calculation, Rounding rounding,
                           const Cell *const *operands, Cell *result) {
  const uint32_t lanes = calculation->shapes[0].numeric.lanes;
  if (leave_undefined(calculation, first_undefined(operands[0], lanes), result)) return NULL;
  uint64_t bits = 0;
  for (uint32_t i = 0; i < lanes; i++) {
    const uint32_t width = calculation->result.numeric.width / lanes;
    bits |= pack_lane(calculation, rounding, operands[0][i].bits, width) << i * width;
  }
  /* PackDouble2x32 leaves an infinity or a NaN unspecified. */
  *result = is_finite(calculation->result.numeric, bits) ? result_cell(calculation, rounding, bits)
                                                         : (Cell){.undefined = calculation->at};
  return NULL;
}

static double unpack_float(uint32_t number, Rounding rounding, uint64_t bits, uint32_t width) {
  if (number == GLSLstd450UnpackHalf2x16) {
    return rounded((Precision){rounding, 16}, float_from_bits(bits, 16));
  }
  const bool is_signed = number == GLSLstd450UnpackSnorm4x8 || number == GLSLstd450UnpackSnorm2x16;
  const double value = is_signed ? (double)sign_extend(bits, width) : (double)bits;
  return fmin(
      fmax(divide((Precision){rounding, 32}, value, (double)width_mask(width - is_signed)), -1), 1);
}

const char *calculate_unpack(const Calculation *calculation, Rounding rounding,
                             const Cell *const *operands, Cell *result) {
  const Numeric numeric = calculation->result.numeric;
  if (leave_undefined(calculation, operands[0]->undefined, result)) return NULL;
  for (uint32_t i = 0; i < numeric.lanes; i++) {
    const uint32_t width = calculation->shapes[0].numeric.width / numeric.lanes;
    const uint64_t bits = operands[0]->bits >> i * width & width_mask(width);
    result[i] = numeric.kind == FLOATING
                    ? float_cell(calculation, rounding,
                                 unpack_float(calculation->number, rounding, bits, width))
                    : result_cell(calculation, rounding, bits);
  }
  return NULL;
}
