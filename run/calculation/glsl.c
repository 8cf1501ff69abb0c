/* The float functions of GLSL.std.450 that work lane by lane. Error bounds, and the formulas that
 * others inherit theirs from, are those of Vulkan's "Precision of GLSL.std.450 Instructions". */
#include "run/calculation/calculators.h"

/* FMin, FMax and FClamp may give either operand if one is a NaN. */
static double either_if_nan(Rounding rounding, double x, double y, double otherwise) {
  return rounding && isunordered(x, y) ? NAN : otherwise;
}

/* Unlike fmin and fmax, these choose between two zeros in the same way everywhere. */
static double minimum(double x, double y) { return y < x || isnan(x) ? y : x; }
static double maximum(double x, double y) { return x < y || isnan(x) ? y : x; }
static double clamp(double x, double low, double high) { return minimum(maximum(x, low), high); }

static double mix(Precision precision, double x, double y, double share) {
  if (reassociates(precision)) {
    return add(precision, x, multiply(precision, subtract(precision, y, x), share));
  }
  return add(precision, multiply(precision, x, subtract(precision, 1, share)),
             multiply(precision, y, share));
}

static double smooth_step(Precision precision, double low, double high, double x) {
  const double t =
      clamp(divide(precision, subtract(precision, x, low), subtract(precision, high, low)), 0, 1);
  return multiply(precision, multiply(precision, t, t), subtract(precision, 3, 2 * t));
}

static double multiply_add(Precision precision, double x, double y, double z) {
  if (precision.rounding) return add(precision, multiply(precision, x, y), z);
  return precision.width == 32 ? fmaf((float)x, (float)y, (float)z) : fma(x, y, z);
}

/* No float is the true factor. */
static double change_unit(Precision precision, double angle, double factor) {
  return multiply(precision, angle, approximate(precision, factor, 1, 0));
}

static double glsl_float(Lane *lane, double x, double y, double z) {
  const Precision precision = precision_in(lane);
  const Rounding rounding = lane->rounding;
  switch (lane->calculation->number) {
    case GLSLstd450Round: return round_to_whole(rounding, x);
    case GLSLstd450RoundEven: return nearbyint(x);
    case GLSLstd450Trunc: return trunc(x);
    case GLSLstd450FAbs: return fabs(x);
    case GLSLstd450FSign: return either_if_nan(rounding, x, x, (x > 0) - (x < 0));
    case GLSLstd450Floor: return floor(x);
    case GLSLstd450Ceil: return ceil(x);
    case GLSLstd450Fract: return subtract(precision, x, floor(x));
    case GLSLstd450Radians: return change_unit(precision, x, M_PI / 180);
    case GLSLstd450Degrees: return change_unit(precision, x, 180 / M_PI);
    case GLSLstd450FMin: return either_if_nan(rounding, x, y, minimum(x, y));
    case GLSLstd450FMax: return either_if_nan(rounding, x, y, maximum(x, y));
    case GLSLstd450FClamp:
      lane->undefined = y > z;
      return either_if_nan(rounding, x, isnan(y) ? y : z, clamp(x, y, z));
    case GLSLstd450NMin: return minimum(x, y);
    case GLSLstd450NMax: return maximum(x, y);
    case GLSLstd450NClamp: lane->undefined = y > z; return clamp(x, y, z);
    case GLSLstd450FMix: return mix(precision, x, y, z);
    case GLSLstd450Step: return y < x ? 0 : 1;
    case GLSLstd450SmoothStep: lane->undefined = x >= y; return smooth_step(precision, x, y, z);
    default: return multiply_add(precision, x, y, z);
  }
}

static uint64_t glsl_float_lane(Lane *lane) {
  return float_out(lane, glsl_float(lane, float_in(lane, 0), float_in(lane, 1), float_in(lane, 2)));
}

LANEWISE_CALCULATOR(calculate_glsl_float, glsl_float_lane)

static bool is_outside_domain(uint32_t number, double x, double y) {
  switch (number) {
    case GLSLstd450Asin:
    case GLSLstd450Acos: return fabs(x) > 1;
    case GLSLstd450Acosh: return x < 1;
    case GLSLstd450Atanh: return fabs(x) >= 1;
    case GLSLstd450Atan2: return x == 0 && y == 0;
    case GLSLstd450Pow: return x < 0 || (x == 0 && y <= 0);
    case GLSLstd450Log:
    case GLSLstd450Log2:
    case GLSLstd450InverseSqrt: return x <= 0;
    case GLSLstd450Sqrt: return x < 0;
    default: return false;
  }
}

static double true_value(uint32_t number, double x, double y) {
  static double (*const functions[])(double) = {
      [GLSLstd450Sin] = sin,     [GLSLstd450Cos] = cos,     [GLSLstd450Tan] = tan,
      [GLSLstd450Asin] = asin,   [GLSLstd450Acos] = acos,   [GLSLstd450Atan] = atan,
      [GLSLstd450Sinh] = sinh,   [GLSLstd450Cosh] = cosh,   [GLSLstd450Tanh] = tanh,
      [GLSLstd450Asinh] = asinh, [GLSLstd450Acosh] = acosh, [GLSLstd450Atanh] = atanh,
      [GLSLstd450Exp] = exp,     [GLSLstd450Log] = log,     [GLSLstd450Exp2] = exp2,
      [GLSLstd450Log2] = log2,   [GLSLstd450Sqrt] = sqrt,
  };
  switch (number) {
    case GLSLstd450Atan2: return atan2(x, y);
    case GLSLstd450Pow: return pow(x, y);
    case GLSLstd450InverseSqrt: return 1 / sqrt(x);
    default: return functions[number](x);
  }
}

/* Nothing is promised beyond pi. There the error grows with the angle, as reducing it makes it. */
static double wave(Precision precision, double value, double angle) {
  const double error = (precision.width == 16 ? 0x1p-7 : 0x1p-11) * fmax(fabs(angle) / M_PI, 1);
  return approximate(precision, value, 0, fmin(error, 2));
}

static double arc(Precision precision, double value) {
  return approximate(precision, value, precision.width == 16 ? 5 : 4096, 0);
}

static double power(Precision precision, double value, double exponent) {
  return approximate(precision, value, (precision.width == 16 ? 1 : 3) + 2 * fabs(exponent), 0);
}

static double logarithm(Precision precision, double value, double x) {
  if (x < 0.5 || x > 2) return approximate(precision, value, 3, 0);
  return approximate(precision, value, 0, precision.width == 16 ? 0x1p-7 : 0x1p-21);
}

/* sinh for a sign of -1, cosh for 1. */
static double hyperbolic(Precision precision, double x, double sign) {
  return multiply(precision,
                  add(precision, power(precision, exp(x), x), sign * power(precision, exp(-x), x)),
                  0.5);
}

/* asinh for a sign of 1, acosh for -1. */
static double inverse_hyperbolic(Precision precision, double x, double sign) {
  const double sum =
      add(precision, x, square_root(precision, add(precision, multiply(precision, x, x), sign)));
  return logarithm(precision, log(sum), sum);
}

static double other_leg(Precision precision, double x) {
  return square_root(precision, subtract(precision, 1, multiply(precision, x, x)));
}

static double allowed_value(Precision precision, uint32_t number, double x, double y) {
  switch (number) {
    case GLSLstd450Sin:
    case GLSLstd450Cos: return wave(precision, true_value(number, x, y), x);
    case GLSLstd450Tan:
      return divide(precision, wave(precision, sin(x), x), wave(precision, cos(x), x));
    case GLSLstd450Asin: return arc(precision, atan2(x, other_leg(precision, x)));
    case GLSLstd450Acos: return arc(precision, atan2(fabs(other_leg(precision, x)), x));
    case GLSLstd450Atan:
    case GLSLstd450Atan2: return arc(precision, true_value(number, x, y));
    case GLSLstd450Sinh: return hyperbolic(precision, x, -1);
    case GLSLstd450Cosh: return hyperbolic(precision, x, 1);
    case GLSLstd450Tanh:
      return divide(precision, hyperbolic(precision, x, -1), hyperbolic(precision, x, 1));
    case GLSLstd450Asinh: return inverse_hyperbolic(precision, x, 1);
    case GLSLstd450Acosh: return inverse_hyperbolic(precision, x, -1);
    case GLSLstd450Atanh: {
      const double ratio = divide(precision, add(precision, 1, x), subtract(precision, 1, x));
      return multiply(precision, logarithm(precision, log(ratio), ratio), 0.5);
    }
    case GLSLstd450Pow: {
      if (x == 0) return 0;
      const double exponent = multiply(precision, y, logarithm(precision, log2(x), x));
      return power(precision, exp2(exponent), exponent);
    }
    case GLSLstd450Exp:
    case GLSLstd450Exp2: return power(precision, true_value(number, x, y), x);
    case GLSLstd450Log:
    case GLSLstd450Log2: return logarithm(precision, true_value(number, x, y), x);
    case GLSLstd450Sqrt: return square_root(precision, x);
    default: return inverse_square_root(precision, x);
  }
}

static uint64_t transcendental_lane(Lane *lane) {
  const uint32_t number = lane->calculation->number;
  const double x = float_in(lane, 0);
  const double y = float_in(lane, 1);
  lane->undefined = is_outside_domain(number, x, y);
  return float_out(lane, lane->rounding ? allowed_value(precision_in(lane), number, x, y)
                                        : true_value(number, x, y));
}

LANEWISE_CALCULATOR(calculate_transcendental, transcendental_lane)
