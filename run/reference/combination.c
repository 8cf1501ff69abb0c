#include "run/reference/combination.h"

#include <math.h>

static Estimate combine_floats(Combination combination, Precision precision, Estimate a,
                               Estimate b) {
  switch (combination) {
    case COMBINE_ADD: return add(precision, a, b);
    case COMBINE_MULTIPLY: return multiply(precision, a, b);
    case COMBINE_MIN: return minimum(precision, a, b);
    default: return maximum(precision, a, b);
  }
}

Cell combine(Combination combination, Numeric numeric, Cell a, Cell b, Precision precision) {
  const uint32_t width = numeric.width;
  Cell result = {0};
  if (numeric.kind == FLOATING) {
    result = cell_of(precision,
                     combine_floats(combination, precision, estimate_of(precision, &a, width),
                                    estimate_of(precision, &b, width)),
                     width);
  }
  result.undefined = a.undefined ? a.undefined : b.undefined;
  if (numeric.kind == FLOATING) return result;
  if (is_inexact(&a) || is_inexact(&b)) result.bound = UNBOUNDED;
  const bool less = numeric.kind == SIGNED
                        ? sign_extend(a.bits, numeric.width) < sign_extend(b.bits, numeric.width)
                        : a.bits < b.bits;
  const uint64_t results[] = {
      [COMBINE_ADD] = a.bits + b.bits,        [COMBINE_MULTIPLY] = a.bits * b.bits,
      [COMBINE_MIN] = less ? a.bits : b.bits, [COMBINE_MAX] = less ? b.bits : a.bits,
      [COMBINE_AND] = a.bits & b.bits,        [COMBINE_OR] = a.bits | b.bits,
      [COMBINE_XOR] = a.bits ^ b.bits};
  result.bits = results[combination] & width_mask(width);
  return result;
}

Cell identity_of(Combination combination, Numeric numeric) {
  const uint64_t ones = width_mask(numeric.width);
  const uint64_t highest = numeric.kind == SIGNED ? ones / 2 : ones;
  const bool real = numeric.kind == FLOATING;
  switch (combination) {
    case COMBINE_MULTIPLY: return (Cell){real ? float_to_bits(1, numeric.width) : 1};
    case COMBINE_MIN: return (Cell){real ? float_to_bits(INFINITY, numeric.width) : highest};
    case COMBINE_MAX:
      return (Cell){real ? float_to_bits(-INFINITY, numeric.width) : ~highest & ones};
    case COMBINE_AND: return (Cell){ones};
    default: return (Cell){0};
  }
}
