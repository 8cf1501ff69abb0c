/* Instructions whose result depends on their operands' values alone: conversions, arithmetic,
 * comparisons, bit and logical operations, selection, dynamic vector indexing, products of vectors
 * and matrices, and GLSL.std.450. Moving the parts of composites is in run/values.h. */
#ifndef SPVMORPH_RUN_CALCULATION_H
#define SPVMORPH_RUN_CALCULATION_H

#include "run/estimate.h"

enum { MAX_CALCULATION_OPERANDS = 4 };

/* A scalar or a vector has one column. */
typedef struct {
  Numeric numeric;
  uint32_t columns;
} Shape;

typedef struct Calculation Calculation;

/* Returns null, or the undefined behaviour that it met, such as "division by zero". An undefined
 * operand, or one outside the instruction's domain, gives an undefined result. */
typedef const char *Calculator(const Calculation *calculation, Rounding rounding,
                               const Cell *const *operands, Cell *result);

struct Calculation {
  Calculator *calculate;
  Handle at;
  uint32_t number; /* The opcode, or the number in GLSL.std.450. */
  uint32_t operand_count;
  Id operands[MAX_CALCULATION_OPERANDS];
  Shape shapes[MAX_CALCULATION_OPERANDS];
  Shape result; /* Of the first member, if the result is a struct. */
  bool relaxed, no_contraction, no_signed_wrap, no_unsigned_wrap, vulkan;
  bool is_core;           /* Not of GLSL.std.450. */
  FloatControls controls; /* None, unless the caller sets them. */
};

/* False if the instruction is none of the above, is on types that are not numeric (a pointer, or
 * OpSelect on an aggregate), or has a decoration that is not modelled. It sees through
 * OpSpecConstantOp. Modf and Frexp give what ModfStruct and FrexpStruct would, in twice the cells
 * of their result, and leave their pointer out of `operands`. */
bool prepare_calculation(const Module *module, Handle handle, Calculation *calculation);

#endif
