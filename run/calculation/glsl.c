/* The float functions of GLSL.std.450 that work componentwise. Error bounds, and the formulas that
 * others inherit theirs from, are those of Vulkan's "Precision of GLSL.std.450 Instructions". */
#include "run/calculation/calculators.h"

static Estimate clamp(Precision precision, Estimate x, Estimate low, Estimate high) {
  return minimum(precision, maximum(precision, x, low), high);
}

/* Compilers also compute it as x + (y - x) * share, whose terms are no larger. */
static Estimate mix(Precision precision, Estimate x, Estimate y, Estimate share) {
  return add(precision, multiply(precision, x, subtract(precision, exactly(1), share)),
             multiply(precision, y, share));
}

static Estimate smooth_step(Precision precision, Estimate low, Estimate high, Estimate x) {
  const Estimate ratio =
      divide(precision, subtract(precision, x, low), subtract(precision, high, low));
  const Estimate t = clamp(precision, ratio, exactly(0), exactly(1));
  return multiply(precision, multiply(precision, t, t),
                  subtract(precision, exactly(3), multiply(precision, exactly(2), t)));
}

static Estimate multiply_add(const Component *component, Estimate x, Estimate y, Estimate z) {
  const Precision precision = precision_in(component);
  const double fused = component->calculation->result.numeric.width == 32
                           ? fmaf((float)x.value, (float)y.value, (float)z.value)
                           : fma(x.value, y.value, z.value);
  return inherit(fused, add(precision, multiply(precision, x, y), z));
}

/* No float is the true factor. */
static Estimate change_unit(Precision precision, Estimate angle, double factor) {
  return multiply(precision, angle, approximate(precision, exactly(factor), 1, 0));
}

static double sign_of(double x) { return (x > 0) - (x < 0); }

static Estimate absolute(Estimate x) {
  if (signbit(x.value)) x = negated(x);
  x.either_sign = true;
  return x;
}

/* A half may go either way. */
static Estimate round_to_whole(Estimate x) {
  const Estimate whole = map_monotonic(nearbyint, x);
  return within(whole.value, whole.error + (fabs(x.value - trunc(x.value)) == 0.5));
}

/* Beyond the domain the result is undefined. */
static Estimate near_domain_edge(bool is_near, Estimate result) {
  return is_near ? within(result.value, INFINITY) : result;
}

static Estimate glsl_float(Component *component, Estimate x, Estimate y, Estimate z) {
  const Precision precision = precision_in(component);
  switch (component->calculation->number) {
    case GLSLstd450Round: return round_to_whole(x);
    case GLSLstd450RoundEven: return map_monotonic(nearbyint, x);
    case GLSLstd450Trunc: return map_monotonic(trunc, x);
    case GLSLstd450FAbs: return absolute(x);
    case GLSLstd450FSign: return map_monotonic(sign_of, x);
    case GLSLstd450Floor: return map_monotonic(floor, x);
    case GLSLstd450Ceil: return map_monotonic(ceil, x);
    case GLSLstd450Fract: return subtract(precision, x, map_monotonic(floor, x));
    case GLSLstd450Radians: return change_unit(precision, x, M_PI / 180);
    case GLSLstd450Degrees: return change_unit(precision, x, 180 / M_PI);
    case GLSLstd450FMin:
    case GLSLstd450NMin: return minimum(precision, x, y);
    case GLSLstd450FMax:
    case GLSLstd450NMax: return maximum(precision, x, y);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
      component->undefined = y.value > z.value;
      return near_domain_edge(is_uncertain_comparison(precision, y, z), clamp(precision, x, y, z));
    case GLSLstd450FMix: return mix(precision, x, y, z);
    case GLSLstd450Step:
      return near_domain_edge(
          isinf(x.error + y.error),
          within(y.value < x.value ? 0 : 1, is_uncertain_comparison(precision, x, y)));
    case GLSLstd450SmoothStep:
      component->undefined = x.value >= y.value;
      return smooth_step(precision, x, y, z);
    default: return multiply_add(component, x, y, z);
  }
}

static uint64_t glsl_float_component(Component *component) {
  return float_out(component, glsl_float(component, float_in(component, 0), float_in(component, 1),
                                         float_in(component, 2)));
}

COMPONENTWISE_CALCULATOR(calculate_glsl_float, glsl_float_component)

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
static Estimate wave(Precision precision, double (*function)(double), Estimate angle) {
  const double own = (precision.width == 16 ? 0x1p-7 : 0x1p-11) * fmax(fabs(angle.value) / M_PI, 1);
  const double error = isinf(angle.error) ? INFINITY : fmin(angle.error + own, 2);
  return approximate(precision, within(function(angle.value), error), 0, 0);
}

/* The angle jumps where y changes its sign to the left of the origin. */
static Estimate arc(Precision precision, Estimate y, Estimate x) {
  const double reach = hypot(x.error, y.error) / hypot(x.value, y.value);
  const bool jumps = x.value < 0 && fabs(y.value) <= y.error;
  return approximate(precision,
                     within(atan2(y.value, x.value), jumps ? 2 * M_PI + reach : asin(reach)),
                     precision.width == 16 ? 5 : 4096, 0x1p-126);
}

static Estimate power(Precision precision, double (*function)(double), Estimate x) {
  return approximate(precision, map_monotonic(function, x),
                     (precision.width == 16 ? 1 : 3) + 2 * (fabs(x.value) + x.error), 0);
}

static Estimate logarithm(Precision precision, double (*function)(double), Estimate x) {
  const bool is_near_one = x.value + x.error >= 0.5 && x.value - x.error <= 2;
  return approximate(precision, map_monotonic(function, x), 3,
                     !is_near_one            ? 0
                     : precision.width == 16 ? 0x1p-7
                                             : 0x1p-21);
}

/* sinh for a sign of -1, cosh for 1. */
static Estimate hyperbolic(Precision precision, Estimate x, double sign) {
  const Estimate falling = power(precision, exp, negated(x));
  return multiply(precision,
                  add(precision, power(precision, exp, x), sign < 0 ? negated(falling) : falling),
                  exactly(0.5));
}

/* asinh for a sign of 1, acosh for -1. */
static Estimate inverse_hyperbolic(Precision precision, Estimate x, double sign) {
  const Estimate square = add(precision, multiply(precision, x, x), exactly(sign));
  return logarithm(precision, log, add(precision, x, square_root(precision, square)));
}

static Estimate other_leg(Precision precision, Estimate x) {
  return square_root(precision, subtract(precision, exactly(1), multiply(precision, x, x)));
}

static Estimate allowed_value(Precision precision, uint32_t number, Estimate x, Estimate y) {
  const Estimate one = exactly(1);
  switch (number) {
    case GLSLstd450Sin: return wave(precision, sin, x);
    case GLSLstd450Cos: return wave(precision, cos, x);
    case GLSLstd450Tan: return divide(precision, wave(precision, sin, x), wave(precision, cos, x));
    case GLSLstd450Asin: return arc(precision, x, other_leg(precision, x));
    case GLSLstd450Acos: return arc(precision, other_leg(precision, x), x);
    case GLSLstd450Atan: return arc(precision, x, one);
    case GLSLstd450Atan2: return arc(precision, x, y);
    case GLSLstd450Sinh: return hyperbolic(precision, x, -1);
    case GLSLstd450Cosh: return hyperbolic(precision, x, 1);
    case GLSLstd450Tanh:
      return divide(precision, hyperbolic(precision, x, -1), hyperbolic(precision, x, 1));
    case GLSLstd450Asinh: return inverse_hyperbolic(precision, x, 1);
    case GLSLstd450Acosh: return inverse_hyperbolic(precision, x, -1);
    case GLSLstd450Atanh: {
      const Estimate ratio = divide(precision, add(precision, one, x), subtract(precision, one, x));
      return multiply(precision, logarithm(precision, log, ratio), exactly(0.5));
    }
    case GLSLstd450Pow:
      if (x.value == 0 && x.error == 0 && y.value > y.error) return within(0, 0);
      return power(precision, exp2, multiply(precision, y, logarithm(precision, log2, x)));
    case GLSLstd450Exp: return power(precision, exp, x);
    case GLSLstd450Exp2: return power(precision, exp2, x);
    case GLSLstd450Log: return logarithm(precision, log, x);
    case GLSLstd450Log2: return logarithm(precision, log2, x);
    case GLSLstd450Sqrt: return square_root(precision, x);
    default: return inverse_square_root(precision, x);
  }
}

static uint64_t transcendental_component(Component *component) {
  const uint32_t number = component->calculation->number;
  const Estimate x = float_in(component, 0);
  const Estimate y = float_in(component, 1);
  const double value = true_value(number, x.value, y.value);
  component->undefined = is_outside_domain(number, x.value, y.value);
  return float_out(component,
                   component->rounding
                       ? inherit(value, allowed_value(precision_in(component), number, x, y))
                       : exactly(value));
}

COMPONENTWISE_CALCULATOR(calculate_transcendental, transcendental_component)
