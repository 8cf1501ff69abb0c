/* The calculators, and how they read operands and make results. Only run/calculation/ includes
 * this. A name with "glsl" or under that heading goes by numbers in GLSL.std.450, not opcodes. */
#ifndef SPVMORPH_RUN_CALCULATION_CALCULATORS_H
#define SPVMORPH_RUN_CALCULATION_CALCULATORS_H

#include <spirv/unified1/GLSL.std.450.h>

#include "run/calculation.h"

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

/* Whether a cell of the first operand could have other bits, even if it keeps its value. */
bool has_uncertain_bits(const Calculation *calculation, const Cell *cell);

enum { MAX_COMPONENTS = 4 };

static inline uint32_t cell_count(Shape shape) { return shape.numeric.components * shape.columns; }

/* Gives the whole result this cause of being undefined, unless that is 0. */
static inline bool leave_undefined(const Calculation *calculation, Handle cause, Cell *result) {
  if (cause) make_undefined(result, cell_count(calculation->result), cause);
  return cause != 0;
}

/* For arithmetic on floats of this width. Relaxed precision means something only at 32 bits. Only
 * core instructions need keep infinities and NaNs. NoContraction does not fix the order within one
 * instruction, so it is left to those that round once. */
static inline Precision precision_of(const Calculation *calculation, Rounding rounding,
                                     uint32_t width) {
  if (!rounding) return (Precision){rounding, (uint8_t)width};
  if (calculation->relaxed && width == 32) return (Precision){rounding, 16, true};
  Precision precision = precision_at(rounding, calculation->controls, width);
  precision.keeps_specials &= calculation->is_core;
  return precision;
}

static inline Precision result_precision(const Calculation *calculation, Rounding rounding) {
  return precision_of(calculation, rounding, calculation->result.numeric.width);
}

static inline Estimate read_float(const Calculation *calculation, Rounding rounding,
                                  uint32_t operand, const Cell *cell) {
  const uint32_t width = calculation->shapes[operand].numeric.width;
  return estimate_of(precision_of(calculation, rounding, width), cell, width);
}

static inline Cell float_cell(const Calculation *calculation, Rounding rounding, Estimate value) {
  return cell_of(result_precision(calculation, rounding), value, calculation->result.numeric.width);
}

static inline Cell result_cell(const Calculation *calculation, Rounding rounding, uint64_t bits,
                               Bound bound) {
  const Numeric numeric = calculation->result.numeric;
  Cell cell = {bits & width_mask(numeric.width), .bound = bound};
  if (rounding && calculation->relaxed) relax(numeric, &cell);
  return cell;
}

static inline Bound unbounded_if(bool condition) { return condition ? UNBOUNDED : (Bound){0}; }

/* One component of each operand, all defined. */
typedef struct {
  const Calculation *calculation;
  Rounding rounding;
  uint64_t bits[MAX_CALCULATION_OPERANDS];
  const Cell *cells[MAX_CALCULATION_OPERANDS]; /* Only where bounds are wanted. */
  /* Set by the ComponentFunction. The result starts as unbounded if any operand is inexact. */
  bool undefined;
  const char *fault;
  Bound bound;
} Component;

/* Returns the result's bits, which need not be cut to the width. */
typedef uint64_t ComponentFunction(Component *component);

static inline Estimate float_in(const Component *component, uint32_t operand) {
  if (operand >= component->calculation->operand_count) return exactly(0);
  if (component->rounding) {
    return read_float(component->calculation, component->rounding, operand,
                      component->cells[operand]);
  }
  return exactly(float_from_bits(component->bits[operand],
                                 component->calculation->shapes[operand].numeric.width));
}

static inline uint64_t float_out(Component *component, Estimate value) {
  const Cell cell = float_cell(component->calculation, component->rounding, value);
  if (component->rounding) component->bound = cell.bound;
  return cell.bits;
}

static inline Precision precision_in(const Component *component) {
  return result_precision(component->calculation, component->rounding);
}

/* A scalar operand serves every component. */
static inline const Cell *cell_in_component(const Calculation *calculation,
                                            const Cell *const *operands, uint32_t operand,
                                            uint32_t component) {
  return &operands[operand][calculation->shapes[operand].numeric.components > 1 ? component : 0];
}

/* Sets the cells of a component, and the bound that its result starts with. */
void start_bound(Component *component, const Cell *const *operands, uint32_t number);

/* This is inline so that `function` is called directly. */
static inline const char *for_each_component(const Calculation *calculation, Rounding rounding,
                                             const Cell *const *operands, Cell *result,
                                             ComponentFunction *function) {
  const char *fault = NULL;
  const uint64_t mask = width_mask(calculation->result.numeric.width);
  Component component = {calculation, rounding};
  for (uint32_t i = 0; i < cell_count(calculation->result); i++) {
    Handle undefined = 0;
    component.undefined = false;
    component.fault = NULL;
    for (uint32_t j = 0; j < calculation->operand_count; j++) {
      const Cell *cell = cell_in_component(calculation, operands, j, i);
      component.bits[j] = cell->bits;
      if (!undefined) undefined = cell->undefined;
    }
    if (rounding) start_bound(&component, operands, i);
    const uint64_t bits = undefined ? 0 : function(&component);
    if (component.undefined || component.fault) undefined = calculation->at;
    if (!fault) fault = component.fault;
    if (rounding && !undefined) {
      result[i] = result_cell(calculation, rounding, bits, component.bound);
    } else {
      result[i] = (Cell){undefined ? 0 : bits & mask, undefined};
    }
  }
  return fault;
}

#define COMPONENTWISE_CALCULATOR(name, function)                                                   \
  const char *name(const Calculation *calculation, Rounding rounding, const Cell *const *operands, \
                   Cell *result) {                                                                 \
    return for_each_component(calculation, rounding, operands, result, function);                  \
  }

#endif
