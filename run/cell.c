#include "run/cell.h"

#include <math.h>
#include <string.h>

enum { HALF_SIGN = 0x8000, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00, HALF_ONE = 0x400 };

static double from_half(uint32_t bits) {
  const int exponent = (int)(bits >> 10 & 0x1F);
  const uint32_t fraction = bits & (HALF_ONE - 1);
  const double magnitude = exponent == 0x1F ? (fraction ? NAN : INFINITY)
                           : exponent       ? ldexp(fraction + HALF_ONE, exponent - 25)
                                            : ldexp(fraction, -24);
  return bits & HALF_SIGN ? -magnitude : magnitude;
}

static uint32_t to_half(double value) {
  const uint32_t sign = signbit(value) ? HALF_SIGN : 0;
  if (isnan(value)) return sign | HALF_NAN;
  if (fabs(value) >= 65520) return sign | HALF_INFINITY;
  const int exponent = fabs(value) < 0x1p-14 ? -14 : ilogb(value);
  /* A significand that rounds up to 2 carries into the exponent by itself. */
  const uint32_t significand = (uint32_t)nearbyint(ldexp(fabs(value), 10 - exponent));
  return sign | ((uint32_t)(exponent + 14) * HALF_ONE + significand);
}

double float_from_bits(uint64_t bits, uint32_t width) {
  if (width == 16) return from_half((uint32_t)bits);
  if (width == 32) {
    float single = 0;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    return single;
  }
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

uint64_t float_to_bits(double value, uint32_t width) {
  if (width == 16) return to_half(value);
  if (width == 32) {
    uint32_t word = 0;
    memcpy(&word, &(float){(float)value}, sizeof word);
    return word;
  }
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}
