/* The calculators, and how they read operands and make results. Only run/calculation/ includes
 * this. A name with "glsl" or under that heading goes by numbers in GLSL.std.450, not opcodes. */
#ifndef SPVMORPH_RUN_CALCULATION_CALCULATORS_H
#define SPVMORPH_RUN_CALCULATION_CALCULATORS_H

#include <spirv/unified1/GLSL.std.450.h>

#include "run/calculation/rounding.h"

Calculator calculate_integer, calculate_division, calculate_comparison, calculate_bits,
    calculate_wide;
Calculator calculate_float, calculate_float_comparison, calculate_conversion,
    calculate_narrowing_toward_zero;
Calculator calculate_select, calculate_any_or_all, calculate_bitcast, calculate_dynamic_index;
Calculator calculate_product;
/* GLSL.std.450. */
Calculator calculate_glsl_integer, calculate_glsl_float, calculate_transcendental;
Calculator calculate_geometry, calculate_cross, calculate_determinant, calculate_inverse;
Calculator calculate_split, calculate_ldexp, calculate_pack, calculate_unpack;

enum { MAX_LANES = 4 };

static inline uint32_t cell_count(Shape shape) { return shape.numeric.lanes * shape.columns; }

/* Gives the whole result this cause of being undefined, unless that is 0. */
static inline bool leave_undefined(const Calculation *calculation, Handle cause, Cell *result) {
  if (cause) make_undefined(result, cell_count(calculation->result), cause);
  return cause != 0;
}

/* Relaxed precision means something only at 32 bits. */
static inline Precision precision_of(const Calculation *calculation, Rounding rounding,
                                     uint32_t width) {
  return (Precision){rounding, rounding && calculation->relaxed && width == 32 ? 16 : width};
}

static inline double read_float(const Calculation *calculation, Rounding rounding, uint32_t operand,
                                uint64_t bits) {
  const uint32_t width = calculation->shapes[operand].numeric.width;
  const double value = float_from_bits(bits, width);
  if (!rounding) return value;
  const Precision precision = precision_of(calculation, rounding, width);
  return precision.width == width ? flush(precision, value) : rounded(precision, value);
}

static inline uint64_t float_result(const Calculation *calculation, Rounding rounding,
                                    double value) {
  const uint32_t width = calculation->result.numeric.width;
  /* Processors differ in the sign of the NaNs that they make. */
  if (isnan(value)) return float_to_bits(NAN, width);
  return float_to_bits(rounding ? flush((Precision){rounding, width}, value) : value, width);
}

static inline Cell result_cell(const Calculation *calculation, Rounding rounding, uint64_t bits) {
  const Numeric numeric = calculation->result.numeric;
  if (calculation->relaxed) bits = relax(numeric, rounding, bits);
  return (Cell){bits & width_mask(numeric.width)};
}

static inline Cell float_cell(const Calculation *calculation, Rounding rounding, double value) {
  return result_cell(calculation, rounding, float_result(calculation, rounding, value));
}

/* One lane of each operand, all defined. */
typedef struct {
  const Calculation *calculation;
  Rounding rounding;
  uint64_t bits[MAX_CALCULATION_OPERANDS];
  /* Set by the LaneFunction. */
  bool undefined;
  const char *fault;
} Lane;

/* Returns the result's bits, which need not be cut to the width. */
typedef uint64_t LaneFunction(Lane *lane);

static inline double float_in(const Lane *lane, uint32_t operand) {
  if (operand >= lane->calculation->operand_count) return 0;
  return read_float(lane->calculation, lane->rounding, operand, lane->bits[operand]);
}

static inline uint64_t float_out(const Lane *lane, double value) {
  return float_result(lane->calculation, lane->rounding, value);
}

static inline Precision precision_in(const Lane *lane) {
  return precision_of(lane->calculation, lane->rounding, lane->calculation->result.numeric.width);
}

/* A scalar operand serves every lane. This is inline so that `function` is called directly. */
static inline const char *for_each_lane(const Calculation *calculation, Rounding rounding,
                                        const Cell *const *operands, Cell *result,
                                        LaneFunction *function) {
  const char *fault = NULL;
  for (uint32_t i = 0; i < cell_count(calculation->result); i++) {
    Lane lane = {calculation, rounding};
    Handle undefined = 0;
    for (uint32_t j = 0; j < calculation->operand_count; j++) {
      const Cell *cell = &operands[j][calculation->shapes[j].numeric.lanes > 1 ? i : 0];
      lane.bits[j] = cell->bits;
      if (!undefined) undefined = cell->undefined;
    }
    const uint64_t bits = undefined ? 0 : function(&lane);
    if (lane.undefined || lane.fault) undefined = calculation->at;
    if (!fault) fault = lane.fault;
    result[i] =
        undefined ? (Cell){.undefined = undefined} : result_cell(calculation, rounding, bits);
  }
  return fault;
}

#define LANEWISE_CALCULATOR(name, function)                                                        \
  const char *name(const Calculation *calculation, Rounding rounding, const Cell *const *operands, \
                   Cell *result) {                                                                 \
    return for_each_lane(calculation, rounding, operands, result, function);                       \
  }

#endif
