/* The instructions of GLSL.std.450 that take floats apart and put them together. */
#include "run/calculation/calculators.h"

const char *calculate_split(const Calculation *calculation, Rounding rounding,
                            const Cell *const *operands, Cell *result) {
  const uint32_t components = calculation->result.numeric.components;
  const Numeric second = calculation->shapes[1].numeric;
  const bool whole = calculation->number <= GLSLstd450ModfStruct;
  for (uint32_t i = 0; i < components; i++) {
    const Estimate x = read_float(calculation, rounding, 0, &operands[0][i]);
    if (operands[0][i].undefined || (!whole && !isfinite(x.value))) {
      result[i] = result[components + i] = (Cell){
          .undefined = operands[0][i].undefined ? operands[0][i].undefined : calculation->at};
    } else if (whole) {
      double ignored = 0;
      const Estimate integral = map_monotonic(trunc, x);
      result[i] = float_cell(calculation, rounding,
                             within(modf(x.value, &ignored), x.error + integral.error));
      result[components + i] = second.kind == FLOATING ? float_cell(calculation, rounding, integral)
                                                       : (Cell){.undefined = calculation->at};
    } else {
      int exponent = 0;
      const double significand = frexp(x.value, &exponent);
      const double error = ldexp(x.error, -exponent);
      const bool keeps_exponent =
          error == 0 || (fabs(significand) - error > 0.5 && fabs(significand) + error < 1);
      result[i] =
          float_cell(calculation, rounding, within(significand, keeps_exponent ? error : INFINITY));
      result[components + i] = (Cell){(uint64_t)exponent & width_mask(second.width),
                                      .bound = unbounded_if(!keeps_exponent)};
    }
  }
  return NULL;
}

static uint64_t ldexp_component(Component *component) {
  const Numeric numeric = component->calculation->result.numeric;
  const Precision precision = precision_in(component);
  const int64_t exponent =
      sign_extend(component->bits[1], component->calculation->shapes[1].numeric.width);
  const int limited = (int)MAX(MIN(exponent, 4096), -4096);
  const Estimate x = float_in(component, 0);
  const double product = ldexp(x.value, limited);
  component->undefined =
      exponent > (numeric.width == 64 ? 1024 : 128) ||
      (isfinite(x.value) && !is_finite(numeric, float_to_bits(product, numeric.width)));
  /* An exponent that is too small may flush the result. */
  const double flushed = exponent < least_exponent(precision.width) ? fabs(product) : 0;
  const bool is_exponent_open = component->cells[1] && is_inexact(component->cells[1]);
  const double error = is_exponent_open ? INFINITY : ldexp(x.error, limited) + flushed;
  return float_out(component, rounded(precision, within(product, error)));
}

COMPONENTWISE_CALCULATOR(calculate_ldexp, ldexp_component)

/* Gives the bits of one field, and says whether they could be others. */
static uint64_t pack_component(const Calculation *calculation, Rounding rounding, const Cell *cell,
                               uint32_t width, bool *is_uncertain) {
  const uint32_t number = calculation->number;
  if (number == GLSLstd450PackDouble2x32) {
    *is_uncertain |= is_inexact(cell);
    return cell->bits;
  }
  const Estimate x = read_float(calculation, rounding, 0, cell);
  if (number == GLSLstd450PackHalf2x16) {
    *is_uncertain |= rounded((Precision){rounding, 16}, x).error > 0 ||
                     (x.value == 0 && (x.either_sign || signbit(x.value)));
    return float_to_bits(isnan(x.value) ? NAN : x.value, 16);
  }
  const bool is_signed = number == GLSLstd450PackSnorm4x8 || number == GLSLstd450PackSnorm2x16;
  const Precision precision = {rounding, 32};
  const Estimate clamped =
      minimum(precision, maximum(precision, x, exactly(is_signed ? -1 : 0)), exactly(1));
  const Estimate scaled =
      multiply(precision, clamped, exactly((double)width_mask(width - is_signed)));
  const double whole = nearbyint(scaled.value);
  /* A half may go either way. */
  *is_uncertain |= fabs(scaled.value - whole) + scaled.error >= 0.5;
  return (uint64_t)(int64_t)whole & width_mask(width);
}

const char *calculate_pack(const Calculation *calculation, Rounding rounding,
                           const Cell *const *operands, Cell *result) {
  const uint32_t components = calculation->shapes[0].numeric.components;
  if (leave_undefined(calculation, first_undefined(operands[0], components), result)) return NULL;
  uint64_t bits = 0;
  bool is_uncertain = false;
  for (uint32_t i = 0; i < components; i++) {
    const uint32_t width = calculation->result.numeric.width / components;
    bits |= pack_component(calculation, rounding, &operands[0][i], width, &is_uncertain)
            << i * width;
  }
  /* PackDouble2x32 leaves an infinity or a NaN unspecified. */
  *result = is_finite(calculation->result.numeric, bits)
                ? result_cell(calculation, rounding, bits, unbounded_if(is_uncertain))
                : (Cell){.undefined = calculation->at};
  return NULL;
}

static Estimate unpack_float(uint32_t number, Rounding rounding, uint64_t bits, uint32_t width) {
  if (number == GLSLstd450UnpackHalf2x16) {
    return estimate_of((Precision){rounding, 16}, &(Cell){bits}, 16);
  }
  const bool is_signed = number == GLSLstd450UnpackSnorm4x8 || number == GLSLstd450UnpackSnorm2x16;
  const double value = is_signed ? (double)sign_extend(bits, width) : (double)bits;
  const Precision precision = {rounding, 32};
  const double steps = (double)width_mask(width - is_signed);
  return maximum(precision, divide(precision, exactly(value), exactly(steps)), exactly(-1));
}

const char *calculate_unpack(const Calculation *calculation, Rounding rounding,
                             const Cell *const *operands, Cell *result) {
  const Numeric numeric = calculation->result.numeric;
  if (leave_undefined(calculation, operands[0]->undefined, result)) return NULL;
  for (uint32_t i = 0; i < numeric.components; i++) {
    const uint32_t width = calculation->shapes[0].numeric.width / numeric.components;
    const uint64_t bits = operands[0]->bits >> i * width & width_mask(width);
    result[i] = numeric.kind == FLOATING
                    ? float_cell(calculation, rounding,
                                 unpack_float(calculation->number, rounding, bits, width))
                    : result_cell(calculation, rounding, bits, (Bound){0});
    if (rounding && has_uncertain_bits(calculation, operands[0])) result[i].bound = UNBOUNDED;
  }
  return NULL;
}
