/* Float arithmetic that also bounds how far from its result any legal implementation can be. The
 * rules are those of "Precision and Operation of SPIR-V Instructions" in the Vulkan specification.
 *
 * Without NoContraction a sum of products may be reassociated, distributed and fused at will. Each
 * rounding in it may then happen at the size of all its terms together, so an estimate carries that
 * size and the number of roundings. If the terms are so coarse that a float holds every partial
 * sum, no order rounds at all, and the error is 0.
 *
 * Values are doubles, and stay unrounded until they become a result: a double has enough bits that
 * rounding twice does no harm to a narrower sum, product, quotient or root. */
#ifndef SPVMORPH_RUN_ESTIMATE_H
#define SPVMORPH_RUN_ESTIMATE_H

#include <math.h>

#include "run/cell.h"

/* ROUNDING_EXACT gives the nearest float to each true result, and no bounds. The others give
 * bounds, and differ in how an addition or multiplication with NoContraction rounds: its result is
 * as exact as the device's rounding mode is known, and a bound would also admit what lies between.
 */
typedef enum {
  ROUNDING_EXACT,
  ROUNDING_NEAREST,
  ROUNDING_UP,
  ROUNDING_DOWN,
  ROUNDING_TOWARD_ZERO,
  ROUNDING_ANY, /* To the nearest, with a bound that takes in both neighbours. */
} Rounding;

/* The widths, or-ed, for which an entry point has each of these execution modes. */
typedef struct {
  uint8_t specials; /* SignedZeroInfNanPreserve. */
  uint8_t denormals;
  uint8_t nearest_even;
} FloatControls;

FloatControls float_controls_of(const Module *module, Handle entry_point);

typedef struct {
  Rounding rounding;
  uint8_t width; /* That the arithmetic is done in: 16 for relaxed precision. */
  bool relaxed, no_contraction, keeps_specials, keeps_denormals;
} Precision;

static inline Precision precision_at(Rounding rounding, FloatControls controls, uint32_t width) {
  return (Precision){rounding && (controls.nearest_even & width) ? ROUNDING_NEAREST : rounding,
                     (uint8_t)width, .keeps_specials = (controls.specials & width) != 0,
                     .keeps_denormals = (controls.denormals & width) != 0};
}

/* The fields after the value are those of a Bound. */
typedef struct {
  double value, error, magnitude;
  uint16_t roundings;
  int16_t grain;
  uint8_t degree;
  bool either_sign;
} Estimate;

static inline Estimate exactly(double value) { return (Estimate){value}; }

static inline Estimate within(double value, double error) {
  return (Estimate){value, isnan(error) ? INFINITY : error, .either_sign = true};
}

/* Of the smallest normal float. */
static inline int least_exponent(uint32_t width) {
  return width == 16 ? -14 : width == 32 ? -126 : -1022;
}

static inline double largest_float(uint32_t width) {
  return width == 16 ? 65504 : width == 32 ? 0x1.fffffep127 : 0x1.fffffffffffffp1023;
}

double round_toward_zero(double value, uint32_t width);

/* These are for the inline functions below. */
Estimate bound_operand(Precision precision, const Cell *cell, uint32_t width);
Bound bound_of(Precision precision, Estimate estimate);
Estimate bound_sum(Precision precision, Estimate a, Estimate b);
Estimate bound_product(Precision precision, Estimate a, Estimate b);
Estimate bound_quotient(Precision precision, Estimate a, Estimate b);

/* What an instruction may take a cell for: a denormal may be flushed, an infinity or a NaN assumed
 * away, and relaxed precision cut. */
static inline Estimate estimate_of(Precision precision, const Cell *cell, uint32_t width) {
  return precision.rounding ? bound_operand(precision, cell, width)
                            : exactly(float_from_bits(cell->bits, width));
}

static inline Cell cell_of(Precision precision, Estimate estimate, uint32_t width) {
  /* Processors differ in the sign of the NaNs that they make. */
  Cell cell = {float_to_bits(isnan(estimate.value) ? NAN : estimate.value, width)};
  if (precision.rounding) cell.bound = bound_of(precision, estimate);
  return cell;
}

static inline Estimate add(Precision precision, Estimate a, Estimate b) {
  return precision.rounding ? bound_sum(precision, a, b) : exactly(a.value + b.value);
}

static inline Estimate negated(Estimate estimate) {
  estimate.value = -estimate.value;
  return estimate;
}

static inline Estimate subtract(Precision precision, Estimate a, Estimate b) {
  return add(precision, a, negated(b));
}

static inline Estimate multiply(Precision precision, Estimate a, Estimate b) {
  return precision.rounding ? bound_product(precision, a, b) : exactly(a.value * b.value);
}

static inline Estimate divide(Precision precision, Estimate a, Estimate b) {
  return precision.rounding ? bound_quotient(precision, a, b) : exactly(a.value / b.value);
}

/* For a conversion to the precision's width, which may give either neighbour. */
Estimate rounded(Precision precision, Estimate estimate);
/* For a function that may be this far from its true result, and that nothing is moved across. */
Estimate approximate(Precision precision, Estimate estimate, double ulps, double absolute);
/* The true result of an instruction that may be as wrong as a formula is. */
Estimate inherit(double value, Estimate formula);
/* The function's true result. It must be monotonic, and a NaN outside its domain. */
Estimate map_monotonic(double (*function)(double), Estimate x);

/* Whether a comparison of the two could come out otherwise. */
bool is_uncertain_comparison(Precision precision, Estimate a, Estimate b);
/* `chosen`, where an implementation might choose `other`. */
Estimate either(Estimate chosen, Estimate other);
/* Unlike fmin and fmax, these choose between two zeros in the same way everywhere. */
Estimate minimum(Precision precision, Estimate a, Estimate b);
Estimate maximum(Precision precision, Estimate a, Estimate b);

Estimate inverse_square_root(Precision precision, Estimate x);
Estimate square_root(Precision precision, Estimate x);

/* Widens a scalar's bound by what RelaxedPrecision may cut off. */
void relax(Numeric numeric, Cell *cell);

#endif
