#include "run/estimate.h"

#include "ir/declarations.h"

/* Multiplying out a product of sums loses ever more as it is repeated, and would leave no bound on
 * any loop. So with more sums than this as factors, only one at a time counts as distributed. */
enum { MAX_DEGREE = 4 };
enum { MAX_ROUNDINGS = 1 << 14 };

FloatControls float_controls_of(const Module *module, Handle entry_point) {
  FloatControls controls = {0};
  FOR_EACH_IN_SECTION (at, module, SECTION_EXECUTION_MODES) {
    if (operand_at(module, at, 0) != operand_at(module, entry_point, 1)) continue;
    const uint8_t width = (uint8_t)operand_at(module, at, 2);
    switch (operand_at(module, at, 1)) {
      case SpvExecutionModeSignedZeroInfNanPreserve: controls.specials |= width; break;
      case SpvExecutionModeDenormPreserve: controls.denormals |= width; break;
      case SpvExecutionModeRoundingModeRTE: controls.nearest_even |= width; break;
      default: break;
    }
  }
  /* This decoration overrides the mode, instruction by instruction. */
  if (has_decoration(module, ANY_ID, SpvDecorationFPFastMathMode)) controls.specials = 0;
  return controls;
}

static Estimate unbounded(double value) { return within(value, INFINITY); }

/* The distance between the floats around a finite value. */
static double unit_in_last_place(double value, uint32_t width) {
  const int least = least_exponent(width);
  return ldexp(1, (value == 0 ? least : MAX(ilogb(value), least)) - (int)fraction_width(width));
}

/* How far apart two roundings of one value can be, relative to it, with a margin. */
static double epsilon(Precision precision) {
  return ldexp(2, -(int)fraction_width(precision.width));
}

/* What may be lost of a result that is too small to be normal. */
static double underflow(Precision precision) {
  return ldexp(1, least_exponent(precision.width) -
                      (precision.keeps_denormals ? (int)fraction_width(precision.width) : 0));
}

static double nearest(double value, uint32_t width) {
  return float_from_bits(float_to_bits(value, width), width);
}

double round_toward_zero(double value, uint32_t width) {
  if (!isfinite(value)) return value;
  const double unit = unit_in_last_place(value, width);
  return copysign(fmin(trunc(fabs(value) / unit) * unit, largest_float(width)), value);
}

/* The exponent of the lowest bit that is set. */
static int16_t grain_of(double value) {
  if (value == 0 || !isfinite(value)) return INT8_MAX;
  int exponent = 0;
  const uint64_t significand = (uint64_t)ldexp(frexp(fabs(value), &exponent), 53);
  return (int16_t)(exponent - 53 + __builtin_ctzll(significand));
}

/* As a single term, whatever it was made of. */
static Estimate sealed(Estimate estimate) {
  return (Estimate){estimate.value, estimate.error, fabs(estimate.value) + estimate.error,
                    .grain = grain_of(estimate.value), .either_sign = estimate.either_sign};
}

static Estimate as_terms(Precision precision, Estimate estimate) {
  const bool is_open =
      estimate.roundings && estimate.roundings < MAX_ROUNDINGS && !precision.no_contraction;
  return is_open ? estimate : sealed(estimate);
}

static Estimate flushable(Precision precision, Estimate estimate) {
  const bool is_denormal =
      estimate.value != 0 && fabs(estimate.value) < ldexp(1, least_exponent(precision.width));
  if (!is_denormal || precision.keeps_denormals) return estimate;
  return within(estimate.value, estimate.error + fabs(estimate.value));
}

/* Relaxed precision promises a smaller range than a half has. */
static double range_of(Precision precision) {
  return precision.relaxed ? 0x1p14 : largest_float(precision.width);
}

Estimate rounded(Precision precision, Estimate estimate) {
  if (!precision.rounding) return estimate;
  const double size = fabs(estimate.value) + estimate.error;
  if (!isfinite(estimate.value) && precision.keeps_specials) return estimate;
  if (!(size <= range_of(precision))) return unbounded(estimate.value);
  if (estimate.error > 0 || nearest(estimate.value, precision.width) != estimate.value) {
    estimate.error += epsilon(precision) * size + underflow(precision);
  }
  return flushable(precision, estimate);
}

Estimate bound_operand(Precision precision, const Cell *cell, uint32_t width) {
  const Bound bound = cell->bound;
  const Estimate estimate = {float_from_bits(cell->bits, width),
                             bound.error,
                             bound.magnitude,
                             bound.roundings,
                             bound.grain,
                             bound.degree,
                             bound.either_sign};
  if (!isfinite(estimate.value) && !precision.keeps_specials) return unbounded(estimate.value);
  return precision.relaxed ? rounded(precision, estimate) : flushable(precision, estimate);
}

static float rounded_up(double value) {
  if (!(value <= largest_float(32))) return INFINITY;
  const float single = (float)value;
  return single < value ? nextafterf(single, INFINITY) : single;
}

Bound bound_of(Precision precision, Estimate estimate) {
  const double size = fabs(estimate.value) + estimate.error;
  const bool is_special =
      !isfinite(estimate.value) && precision.keeps_specials && estimate.error == 0;
  if (!is_special && !(size <= range_of(precision))) return UNBOUNDED;
  estimate = flushable(precision, estimate);
  /* A grain that does not fit is not exact any more; see finish_terms. */
  return (Bound){rounded_up(estimate.error), rounded_up(estimate.magnitude),
                 estimate.roundings,         (int8_t)MAX(MIN(estimate.grain, INT8_MAX), INT8_MIN),
                 estimate.degree & 0x7FU,    estimate.either_sign || !precision.keeps_specials};
}

/* Where an operand is not finite, or a divisor is 0. SignedZeroInfNanPreserve does not keep x - x
 * or x * 0 from becoming 0. */
static Estimate special(Precision precision, double value, Estimate a, Estimate b) {
  const bool survives = precision.no_contraction ||
                        (isfinite(a.value) != isfinite(b.value) && a.value != 0 && b.value != 0);
  const bool has_sign = !(b.value == 0 && b.either_sign);
  return precision.keeps_specials && survives && has_sign && a.error == 0 && b.error == 0
             ? exactly(value)
             : unbounded(value);
}

static bool are_ordinary(Estimate a, Estimate b) {
  return isfinite(a.value) && isfinite(b.value) && isfinite(a.error) && isfinite(b.error);
}

/* One of the two floats around `value + residual`, where the residual is what a double lost. */
static double round_directed(Precision precision, double value, double residual) {
  const uint32_t width = precision.width;
  const double near = nearest(value, width);
  const double lost = value == near ? residual : value - near;
  const bool upward = precision.rounding == ROUNDING_UP ||
                      (precision.rounding == ROUNDING_TOWARD_ZERO && value < 0);
  if (precision.rounding == ROUNDING_NEAREST || isnan(lost) || lost == 0 || (lost > 0) != upward) {
    return near;
  }
  const uint64_t bits = float_to_bits(near, width);
  return float_from_bits((lost > 0) == !signbit(near) ? bits + 1 : bits - 1, width);
}

/* `result` has the error that its operands bring. */
static Estimate round_once(Precision precision, Estimate result, double residual) {
  const bool is_tiny = fabs(result.value) < underflow(precision) && result.value != 0;
  if (result.error > 0 || precision.rounding == ROUNDING_ANY || is_tiny) {
    return rounded(precision, within(result.value, result.error + fabs(residual)));
  }
  return (Estimate){round_directed(precision, result.value, residual),
                    .either_sign = result.either_sign};
}

/* `counted` is how much of the terms' roundings the operands' errors have in them already. */
static Estimate finish_terms(Precision precision, Estimate result, double counted) {
  if (!(result.magnitude + result.error <= range_of(precision))) return unbounded(result.value);
  result.either_sign |= result.roundings > 1;
  const bool fits =
      result.grain >= MAX(least_exponent(precision.width), INT8_MIN + 1) &&
      result.magnitude < ldexp(2, result.grain + (int)fraction_width(precision.width));
  if (result.error == 0 && (fits || result.magnitude == 0)) return result;
  const double uncounted = fmax(result.roundings * result.magnitude - counted, result.magnitude);
  result.error += epsilon(precision) * uncounted + underflow(precision);
  return result;
}

static double counted_in(Estimate terms) {
  return terms.error > 0 ? terms.roundings * terms.magnitude : 0;
}

Estimate bound_sum(Precision precision, Estimate a, Estimate b) {
  if (!are_ordinary(a, b)) return special(precision, a.value + b.value, a, b);
  a = as_terms(precision, a);
  b = as_terms(precision, b);
  Estimate sum = {a.value + b.value,
                  a.error + b.error,
                  a.magnitude + b.magnitude,
                  (uint16_t)(a.roundings + b.roundings + 1),
                  MIN(a.grain, b.grain),
                  MAX(MAX(a.degree, b.degree), (uint8_t)1),
                  a.either_sign || b.either_sign};
  if (!precision.no_contraction) return finish_terms(precision, sum, counted_in(a) + counted_in(b));
  /* x - x is -0 when rounding down, and the residual is that of Knuth's two-sum. */
  sum.either_sign |= precision.rounding != ROUNDING_NEAREST;
  const double b_part = sum.value - a.value;
  return round_once(precision, sum, (a.value - (sum.value - b_part)) + (b.value - b_part));
}

Estimate bound_product(Precision precision, Estimate a, Estimate b) {
  if (!are_ordinary(a, b)) return special(precision, a.value * b.value, a, b);
  a = as_terms(precision, a);
  b = as_terms(precision, b);
  const double x = fabs(a.value);
  const double y = fabs(b.value);
  const uint32_t degree = (uint32_t)a.degree + b.degree;
  const Estimate product = {
      a.value * b.value,
      a.error * y + b.error * x + a.error * b.error,
      degree <= MAX_DEGREE ? a.magnitude * b.magnitude : fmax(a.magnitude * y, b.magnitude * x),
      (uint16_t)(a.roundings + b.roundings + 1),
      (int16_t)MIN(a.grain + b.grain, INT8_MAX),
      (uint8_t)MIN(degree, MAX_DEGREE + 1U),
      a.either_sign || b.either_sign};
  return precision.no_contraction
             ? round_once(precision, product, fma(a.value, b.value, -product.value))
             : finish_terms(precision, product, counted_in(a) * y + counted_in(b) * x);
}

/* Vulkan promises no more of a double than of a single. */
static double error_of_ulps(Precision precision, double size, double ulps) {
  if (size == 0) return 0;
  return ((precision.width == 64 ? ulps * 0x1p29 : ulps) + 1) *
             unit_in_last_place(size, precision.width) +
         underflow(precision);
}

Estimate approximate(Precision precision, Estimate estimate, double ulps, double absolute) {
  if (!precision.rounding) return estimate;
  const double size = fabs(estimate.value) + estimate.error;
  if (!(size <= range_of(precision))) return unbounded(estimate.value);
  return within(estimate.value, estimate.error + absolute + error_of_ulps(precision, size, ulps));
}

/* It may be a product with the reciprocal, and be distributed as one. */
Estimate bound_quotient(Precision precision, Estimate a, Estimate b) {
  const double value = a.value / b.value;
  if (!are_ordinary(a, b) || b.value == 0) return special(precision, value, a, b);
  const double least = fabs(b.value) - b.error;
  /* There is no bound where the divisor's reciprocal is denormal. */
  if (least <= 0 || fabs(b.value) + b.error > ldexp(1, -least_exponent(precision.width))) {
    return unbounded(value);
  }
  const Estimate reciprocal =
      approximate(precision, within(1 / b.value, b.error / least / fabs(b.value)), 5, 0);
  return inherit(value, bound_product(precision, a, reciprocal));
}

Estimate inherit(double value, Estimate formula) {
  if (value == formula.value || (isnan(value) && isnan(formula.value))) {
    formula.value = value;
    return formula;
  }
  if (!isfinite(value - formula.value)) return unbounded(value);
  formula.error += fabs(value - formula.value);
  formula.value = value;
  return formula;
}

Estimate map_monotonic(double (*function)(double), Estimate x) {
  const double value = function(x.value);
  if (x.error == 0) return within(value, 0);
  /* The error may be less than a double can add. */
  const double below = fabs(value - function(nextafter(x.value - x.error, -INFINITY)));
  const double above = fabs(value - function(nextafter(x.value + x.error, INFINITY)));
  return within(value, isinf(x.error) || isnan(below + above) ? INFINITY : fmax(below, above));
}

bool is_uncertain_comparison(Precision precision, Estimate a, Estimate b) {
  if (!precision.rounding) return false;
  if (!are_ordinary(a, b)) return isinf(a.error) || isinf(b.error);
  /* Terms may be moved from one side to the other. */
  precision.no_contraction = false;
  const double slack =
      a.roundings || b.roundings ? subtract(precision, a, b).error : a.error + b.error;
  return slack > 0 && !(fabs(a.value - b.value) > slack);
}

Estimate either(Estimate chosen, Estimate other) {
  const double reach = fabs(chosen.value - other.value) + other.error;
  if (isnan(reach)) return unbounded(chosen.value);
  return within(chosen.value, fmax(chosen.error, reach));
}

/* The lesser or the greater of two is no further off than either is. */
static Estimate extreme(Precision precision, Estimate chosen, Estimate other) {
  if (!is_uncertain_comparison(precision, chosen, other)) {
    chosen.either_sign |= other.value == 0;
    return chosen;
  }
  const double slack = subtract(precision, chosen, other).error;
  return inherit(chosen.value, add(precision, chosen, within(0, slack)));
}

Estimate minimum(Precision precision, Estimate a, Estimate b) {
  return b.value < a.value || isnan(a.value) ? extreme(precision, b, a) : extreme(precision, a, b);
}

Estimate maximum(Precision precision, Estimate a, Estimate b) {
  return a.value < b.value || isnan(a.value) ? extreme(precision, b, a) : extreme(precision, a, b);
}

static double reciprocal_root(double value) { return 1 / sqrt(value); }

Estimate inverse_square_root(Precision precision, Estimate x) {
  return approximate(precision, map_monotonic(reciprocal_root, x), 2, 0);
}

/* It inherits the errors of an inverse square root and a division. */
Estimate square_root(Precision precision, Estimate x) {
  return approximate(precision, map_monotonic(sqrt, x), 7, 0);
}

void relax(Numeric numeric, Cell *cell) {
  if (numeric.width != 32 || cell->undefined) return;
  if (numeric.kind == FLOATING) {
    const Precision relaxed = {ROUNDING_ANY, 16, true};
    cell->bound = bound_of(relaxed, bound_operand(relaxed, cell, 32));
    return;
  }
  const uint64_t cut =
      numeric.kind == SIGNED ? (uint32_t)sign_extend(cell->bits, 16) : cell->bits & width_mask(16);
  if (cut != cell->bits || is_inexact(cell)) cell->bound = UNBOUNDED;
}
