/* The core float instructions and conversions, componentwise. */
#include "run/calculation/calculators.h"

/* Vulkan allows x - y * floor(x / y), which can be wrong by all of y. */
static Estimate float_remainder(Precision precision, Estimate x, Estimate y, bool floored) {
  double rest = fmod(x.value, y.value);
  if (floored && rest != 0 && (rest < 0) != (y.value < 0)) rest += y.value;
  if (!precision.rounding) return exactly(rest);
  precision.keeps_specials = false;
  const Estimate whole = map_monotonic(floored ? floor : trunc, divide(precision, x, y));
  return rounded(precision, inherit(rest, subtract(precision, x, multiply(precision, y, whole))));
}

static uint64_t float_component(Component *component) {
  const uint32_t opcode = component->calculation->number;
  Precision precision = precision_in(component);
  const Estimate x = float_in(component, 0);
  const Estimate y = float_in(component, 1);
  if (opcode == SpvOpFRem || opcode == SpvOpFMod) {
    component->undefined = y.value == 0;
    return float_out(component, float_remainder(precision, x, y, opcode == SpvOpFMod));
  }
  precision.no_contraction = component->calculation->no_contraction && !precision.relaxed;
  switch (opcode) {
    case SpvOpFNegate: {
      /* -(a - b) may become b - a. */
      Estimate opposite = negated(x);
      opposite.either_sign |= x.roundings != 0;
      return float_out(component, opposite);
    }
    case SpvOpFAdd: return float_out(component, add(precision, x, y));
    case SpvOpFSub: return float_out(component, subtract(precision, x, y));
    case SpvOpFDiv: return float_out(component, divide(precision, x, y));
    default: return float_out(component, multiply(precision, x, y));
  }
}

COMPONENTWISE_CALCULATOR(calculate_float, float_component)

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

static uint64_t float_comparison_component(Component *component) {
  const Calculation *calculation = component->calculation;
  const Estimate x = float_in(component, 0);
  const Estimate y = float_in(component, 1);
  const Precision precision =
      precision_of(calculation, component->rounding, calculation->shapes[0].numeric.width);
  component->bound = unbounded_if(
      calculation->operand_count == 1 ? isinf(x.error) : is_uncertain_comparison(precision, x, y));
  return compare_floats(calculation->number, x.value, y.value);
}

COMPONENTWISE_CALCULATOR(calculate_float_comparison, float_comparison_component)

static uint64_t float_to_integer(Component *component, bool is_signed) {
  const Estimate truncated = map_monotonic(trunc, float_in(component, 0));
  const double whole = truncated.value;
  const double limit = ldexp(1, (int)component->calculation->result.numeric.width - is_signed);
  if (whole >= (is_signed ? -limit : 0) && whole < limit) {
    const bool stays_within = whole - truncated.error >= (is_signed ? -limit : 0) &&
                              whole + truncated.error < limit && truncated.error < 0x1p24;
    component->bound = stays_within ? (Bound){(float)truncated.error} : UNBOUNDED;
    return is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole;
  }
  component->fault = isnan(whole) ? "conversion of a NaN to an integer"
                                  : "conversion of a float to an integer that cannot hold it";
  return 0;
}

static uint64_t integer_to_float(Component *component, bool is_signed) {
  const Precision precision = precision_in(component);
  const int64_t value =
      sign_extend(component->bits[0], component->calculation->shapes[0].numeric.width);
  const double sign = is_signed && value < 0 ? -1 : 1;
  uint64_t magnitude = sign < 0 ? -(uint64_t)value : component->bits[0];
  /* Rounding to a double first could make a tie, so bits that it may lose become one that it keeps.
   */
  const uint64_t lost = magnitude & width_mask(11);
  if (component->calculation->result.numeric.width < 64 && magnitude >> 53 && lost) {
    magnitude = (magnitude - lost) | 1U << 11;
  }
  const double error = component->bound.error > 0 ? INFINITY : magnitude >> 53 ? 0x1p11 : 0;
  Estimate real = exactly(sign * (double)magnitude);
  real.error = error;
  return float_out(component, rounded(precision, real));
}

static Estimate quantize_to_half(Rounding rounding, Estimate x) {
  const double half = float_from_bits(float_to_bits(x.value, 16), 16);
  return inherit(fabs(half) < 0x1p-14 ? copysign(0, half) : half,
                 rounded((Precision){rounding, 16}, x));
}

static uint64_t conversion_component(Component *component) {
  switch (component->calculation->number) {
    case SpvOpConvertFToU: return float_to_integer(component, false);
    case SpvOpConvertFToS: return float_to_integer(component, true);
    case SpvOpConvertUToF: return integer_to_float(component, false);
    case SpvOpConvertSToF: return integer_to_float(component, true);
    case SpvOpUConvert: return component->bits[0];
    case SpvOpSConvert:
      return (uint64_t)sign_extend(component->bits[0],
                                   component->calculation->shapes[0].numeric.width);
    case SpvOpFConvert:
      return float_out(component, rounded(precision_in(component), float_in(component, 0)));
    default:
      return float_out(component, quantize_to_half(component->rounding, float_in(component, 0)));
  }
}

COMPONENTWISE_CALCULATOR(calculate_conversion, conversion_component)

static uint64_t toward_zero_component(Component *component) {
  const Estimate x = float_in(component, 0);
  const double narrow = round_toward_zero(x.value, component->calculation->result.numeric.width);
  return float_out(component, x.error > 0 ? inherit(narrow, rounded(precision_in(component), x))
                                          : exactly(narrow));
}

COMPONENTWISE_CALCULATOR(calculate_narrowing_toward_zero, toward_zero_component)
