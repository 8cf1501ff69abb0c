/* The core float instructions and conversions, lane by lane. */
#include "run/calculation/calculators.h"

/* Vulkan allows x - y * floor(x / y), which can be wrong by all of y. */
static double float_remainder(Precision precision, double x, double y, bool floored) {
  if (precision.rounding) {
    const double quotient = divide(precision, x, y);
    return subtract(precision, x,
                    multiply(precision, y, floored ? floor(quotient) : trunc(quotient)));
  }
  const double rest = fmod(x, y);
  return floored && rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
}

static uint64_t float_lane(Lane *lane) {
  const uint32_t opcode = lane->calculation->number;
  const Precision precision = precision_in(lane);
  const double x = float_in(lane, 0);
  const double y = float_in(lane, 1);
  switch (opcode) {
    case SpvOpFNegate: return float_out(lane, -x);
    case SpvOpFAdd: return float_out(lane, add(precision, x, y));
    case SpvOpFSub: return float_out(lane, subtract(precision, x, y));
    case SpvOpFDiv: return float_out(lane, divide(precision, x, y));
    case SpvOpFRem:
    case SpvOpFMod:
      lane->undefined = y == 0;
      return float_out(lane, float_remainder(precision, x, y, opcode == SpvOpFMod));
    default: return float_out(lane, multiply(precision, x, y));
  }
}

LANEWISE_CALCULATOR(calculate_float, float_lane)

static bool compare_floats(uint32_t opcode, double x, double y) {
  switch (opcode) {
    case SpvOpIsNan: return isnan(x);
    case SpvOpIsInf: return fabs(x) == INFINITY;
    case SpvOpFOrdEqual: return x == y;
    case SpvOpFUnordEqual: return !(x < y || x > y);
    case SpvOpFOrdNotEqual: return x < y || x > y;
    case SpvOpFUnordNotEqual: return x != y;
    case SpvOpFOrdLessThan: return x < y;
    case SpvOpFUnordLessThan: return !(x >= y);
    case SpvOpFOrdGreaterThan: return x > y;
    case SpvOpFUnordGreaterThan: return !(x <= y);
    case SpvOpFOrdLessThanEqual: return x <= y;
    case SpvOpFUnordLessThanEqual: return !(x > y);
    case SpvOpFOrdGreaterThanEqual: return x >= y;
    default: return !(x < y);
  }
}

static uint64_t float_comparison_lane(Lane *lane) {
  return compare_floats(lane->calculation->number, float_in(lane, 0), float_in(lane, 1));
}

LANEWISE_CALCULATOR(calculate_float_comparison, float_comparison_lane)

static uint64_t float_to_integer(Lane *lane, bool is_signed) {
  const double whole = trunc(float_in(lane, 0));
  const double limit = ldexp(1, (int)lane->calculation->result.numeric.width - is_signed);
  if (whole >= (is_signed ? -limit : 0) && whole < limit) {
    return is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
  }
  lane->fault = isnan(whole) ? "conversion of a NaN to an integer"
                             : "conversion of a float to an integer that cannot hold it";
  return 0;
}

static uint64_t integer_to_float(const Lane *lane, bool is_signed) {
  const Precision precision = precision_in(lane);
  const int64_t value = sign_extend(lane->bits[0], lane->calculation->shapes[0].numeric.width);
  const double sign = is_signed && value < 0 ? -1 : 1;
  uint64_t magnitude = sign < 0 ? -(uint64_t)value : lane->bits[0];
  /* Rounding to a double first could make a tie, so bits that it may lose become one that it keeps.
   */
  const uint64_t lost = magnitude & width_mask(11);
  if (precision.width < 64 && magnitude >> 53 && lost) magnitude = (magnitude - lost) | 1U << 11;
  return float_out(lane, add(precision, sign * 0x1p32 * (double)(magnitude >> 32),
                             sign * (double)(magnitude & UINT32_MAX)));
}

static double quantize_to_half(Rounding rounding, double value) {
  const double half = float_from_bits(round_float(value, 16, rounding, 0, 0), 16);
  return fabs(half) < 0x1p-14 ? copysign(0, half) : half;
}

static uint64_t conversion_lane(Lane *lane) {
  switch (lane->calculation->number) {
    case SpvOpConvertFToU: return float_to_integer(lane, false);
    case SpvOpConvertFToS: return float_to_integer(lane, true);
    case SpvOpConvertUToF: return integer_to_float(lane, false);
    case SpvOpConvertSToF: return integer_to_float(lane, true);
    case SpvOpUConvert: return lane->bits[0];
    case SpvOpSConvert:
      return (uint64_t)sign_extend(lane->bits[0], lane->calculation->shapes[0].numeric.width);
    case SpvOpFConvert: return float_out(lane, rounded(precision_in(lane), float_in(lane, 0)));
    default: return float_out(lane, quantize_to_half(lane->rounding, float_in(lane, 0)));
  }
}

LANEWISE_CALCULATOR(calculate_conversion, conversion_lane)

static uint64_t toward_zero_lane(Lane *lane) {
  return float_out(lane,
                   round_toward_zero(float_in(lane, 0), lane->calculation->result.numeric.width));
}

LANEWISE_CALCULATOR(calculate_narrowing_toward_zero, toward_zero_lane)
