/* Float arithmetic that is as wrong as a Rounding asks. Only run/calculation/ includes this.
 *
 * Values are doubles. Under ROUNDING_EXACT they stay unrounded until they become a result: a double
 * has enough bits that rounding twice does no harm to a narrower sum, product, quotient or root. */
#ifndef SPVMORPH_RUN_CALCULATION_ROUNDING_H
#define SPVMORPH_RUN_CALCULATION_ROUNDING_H

#include <math.h>

#include "run/calculation.h"

typedef struct {
  Rounding rounding;
  uint32_t width; /* That the arithmetic is done in: 16 for relaxed precision. */
} Precision;

/* Of the smallest normal float. */
static inline int least_exponent(uint32_t width) {
  return width == 16 ? -14 : width == 32 ? -126 : -1022;
}

/* Whether to use the second of two formulas that differ only by reassociation. */
static inline bool reassociates(Precision precision) {
  return precision.rounding > ROUNDING_DOWN && precision.rounding % 2 == 0;
}

/* What a driver may read or write in place of a float: no denormal, and either zero. */
double flush(Precision precision, double value);
/* One of the two floats around `value + residual`, where the residual is what a double lost. */
double round_either_way(Precision precision, double value, double residual);
double round_with_error(Precision precision, double value, double ulps, double absolute);
double round_toward_zero(double value, uint32_t width);
/* To a whole number, with halves going to the even one under ROUNDING_EXACT. */
double round_to_whole(Rounding rounding, double value);

/* What the double nearest to a + b lacks (Knuth's two-sum). */
static inline double residual_of_sum(double a, double b) {
  const double b_part = (a + b) - a;
  return (a - ((a + b) - b_part)) + (b - b_part);
}

/* For what Vulkan calls correctly rounded. */
static inline double rounded(Precision precision, double value) {
  return precision.rounding ? round_either_way(precision, value, 0) : value;
}

static inline double add(Precision precision, double a, double b) {
  return precision.rounding ? round_either_way(precision, a + b, residual_of_sum(a, b)) : a + b;
}

static inline double subtract(Precision precision, double a, double b) {
  return add(precision, a, -b);
}

static inline double multiply(Precision precision, double a, double b) {
  return precision.rounding ? round_either_way(precision, a * b, fma(a, b, -(a * b))) : a * b;
}

/* Vulkan promises no more of a double than of a single. */
static inline double approximate(Precision precision, double value, double ulps, double absolute) {
  if (!precision.rounding) return value;
  return round_with_error(precision, value, precision.width == 64 ? ulps * 0x1p29 : ulps, absolute);
}

static inline double divide(Precision precision, double a, double b) {
  /* There is no bound where the divisor's reciprocal is denormal. */
  const bool flushed = precision.rounding && fabs(b) > ldexp(1, -least_exponent(precision.width));
  return approximate(precision, flushed ? 0 : a / b, 2.5, 0);
}

static inline double inverse_square_root(Precision precision, double value) {
  return approximate(precision, 1 / sqrt(value), 2, 0);
}

/* It inherits the errors of an inverse square root and a division. */
static inline double square_root(Precision precision, double value) {
  return approximate(precision, sqrt(value), 4.5, 0);
}

#endif
