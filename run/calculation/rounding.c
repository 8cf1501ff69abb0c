#include "run/calculation/rounding.h"

#include <float.h>

#include "base/random.h"

/* The share of the allowed error that a value gets, with its sign. The share varies so that the
 * errors of two values seldom cancel. */
static double share_of_error(Rounding rounding, double value) {
  if (rounding <= ROUNDING_DOWN) return rounding == ROUNDING_UP ? 1 : -1;
  const uint64_t bits = value == 0 ? 0 : float_to_bits(value, 64);
  const uint64_t hash = mix_bits(bits ^ mix_bits(rounding));
  const double share = 1 - (double)(hash >> 56) / 512;
  return hash & 1 ? share : -share;
}

/* Whether an error in this value is upward. */
static bool errs_upward(Rounding rounding, double value) {
  return share_of_error(rounding, value) > 0;
}

static double largest_float(uint32_t width) {
  return width == 16 ? 65504 : width == 32 ? FLT_MAX : DBL_MAX;
}

/* The distance between the floats around a finite value. */
static double unit_in_last_place(double value, uint32_t width) {
  const int least = least_exponent(width);
  return ldexp(1, (value == 0 ? least : MAX(ilogb(value), least)) - (int)fraction_width(width));
}

double flush(Precision precision, double value) {
  if (isnan(value) || fabs(value) >= ldexp(1, least_exponent(precision.width))) return value;
  return errs_upward(precision.rounding, 0) ? 0.0 : -0.0;
}

/* A driver may assume that there are no infinities and NaNs, and then give anything for one. It may
 * as well keep them, and let an overflow halfway through a formula spoil a modest result. */
static double settle(Precision precision, double value) {
  if (isfinite(value)) return flush(precision, value);
  if (precision.rounding > ROUNDING_DOWN) return isnan(value) ? NAN : value;
  return share_of_error(precision.rounding, value) * largest_float(precision.width);
}

double round_either_way(Precision precision, double value, double residual) {
  const uint32_t width = precision.width;
  uint64_t bits = float_to_bits(value, width);
  const double nearest = float_from_bits(bits, width);
  const double lost = value == nearest ? residual : value - nearest;
  if (!isfinite(nearest) || nearest == 0 || lost == 0 ||
      (lost > 0) != errs_upward(precision.rounding, value)) {
    return settle(precision, nearest);
  }
  bits = (lost > 0) == (nearest > 0) ? bits + 1 : bits - 1;
  return settle(precision, float_from_bits(bits, width));
}

double round_with_error(Precision precision, double value, double ulps, double absolute) {
  if (!isfinite(value)) return settle(precision, value);
  const double error =
      absolute + (value == 0 ? 0 : ulps * unit_in_last_place(value, precision.width));
  const double moved = value + share_of_error(precision.rounding, value) * error;
  return settle(precision, float_from_bits(float_to_bits(moved, precision.width), precision.width));
}

double round_toward_zero(double value, uint32_t width) {
  if (!isfinite(value)) return value;
  const double unit = unit_in_last_place(value, width);
  return copysign(fmin(trunc(fabs(value) / unit) * unit, largest_float(width)), value);
}

double round_to_whole(Rounding rounding, double value) {
  if (!rounding || fabs(value - trunc(value)) != 0.5) return nearbyint(value);
  return errs_upward(rounding, value) ? ceil(value) : floor(value);
}

uint64_t round_float(double value, uint32_t width, Rounding rounding, double ulps,
                     double absolute) {
  const Precision precision = {rounding, width};
  /* Processors differ in the sign of the NaNs that they make. */
  if (!rounding) return float_to_bits(isnan(value) ? NAN : value, width);
  return float_to_bits(ulps == 0 && absolute == 0
                           ? round_either_way(precision, value, 0)
                           : round_with_error(precision, value, ulps, absolute),
                       width);
}

uint64_t relax(Numeric numeric, Rounding rounding, uint64_t bits) {
  if (!rounding || numeric.width != 32) return bits;
  if (numeric.kind == FLOATING) {
    return float_to_bits(rounded((Precision){rounding, 16}, float_from_bits(bits, 32)), 32);
  }
  return numeric.kind == SIGNED ? (uint32_t)sign_extend(bits, 16) : bits & width_mask(16);
}
