#include "run/reference/combination.h"

#include <math.h>

static uint64_t combine_floats(Combination combination, uint32_t width, uint64_t left,
                               uint64_t right, Rounding rounding) {
  const double a = float_from_bits(left, width);
  const double b = float_from_bits(right, width);
  if (combination == COMBINE_ADD || combination == COMBINE_MULTIPLY) {
    return round_float(combination == COMBINE_ADD ? a + b : a * b, width, rounding, 1, 0);
  }
  return float_to_bits(combination == COMBINE_MIN ? fmin(a, b) : fmax(a, b), width);
}

Cell combine(Combination combination, Numeric numeric, Cell a, Cell b, Rounding rounding) {
  Cell result = {.undefined = a.undefined ? a.undefined : b.undefined};
  const bool less = numeric.kind == SIGNED
                        ? sign_extend(a.bits, numeric.width) < sign_extend(b.bits, numeric.width)
                        : a.bits < b.bits;
  const uint64_t results[] = {
      [COMBINE_ADD] = a.bits + b.bits,        [COMBINE_MULTIPLY] = a.bits * b.bits,
      [COMBINE_MIN] = less ? a.bits : b.bits, [COMBINE_MAX] = less ? b.bits : a.bits,
      [COMBINE_AND] = a.bits & b.bits,        [COMBINE_OR] = a.bits | b.bits,
      [COMBINE_XOR] = a.bits ^ b.bits};
  result.bits = numeric.kind == FLOATING
                    ? combine_floats(combination, numeric.width, a.bits, b.bits, rounding)
                    : results[combination] & width_mask(numeric.width);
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
