/* Products of vectors and matrices, and the geometric functions of GLSL.std.450. */
#include "run/calculation/calculators.h"

enum { MAX_CELLS = MAX_COMPONENTS * MAX_COMPONENTS };

/* Returns what made the first undefined cell so, or 0. */
static Handle read_floats(const Calculation *calculation, Rounding rounding,
                          const Cell *const *operands, uint32_t operand, Estimate *values) {
  const uint32_t count = cell_count(calculation->shapes[operand]);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = read_float(calculation, rounding, operand, &operands[operand][i]);
  }
  return first_undefined(operands[operand], count);
}

/* The entries of `a` are `stride` apart. */
static Estimate dot(Precision precision, const Estimate *a, uint32_t stride, const Estimate *b,
                    uint32_t count) {
  Estimate sum = {0};
  for (uint32_t i = 0; i < count; i++) {
    const Estimate product = multiply(precision, a[(size_t)i * stride], b[i]);
    sum = i ? add(precision, sum, product) : product;
  }
  return sum;
}

/* All are matrix products, once a vector is taken as a row or a column. */
const char *calculate_product(const Calculation *calculation, Rounding rounding,
                              const Cell *const *operands, Cell *result) {
  const bool left_is_row =
      calculation->number == SpvOpDot || calculation->number == SpvOpVectorTimesMatrix;
  const Shape shape = calculation->shapes[0];
  const uint32_t rows = left_is_row ? 1 : shape.numeric.components;
  const uint32_t terms = left_is_row ? shape.numeric.components : shape.columns;
  Estimate left[MAX_CELLS] = {{0}};
  Estimate right[MAX_CELLS] = {{0}};
  const Handle left_undefined = read_floats(calculation, rounding, operands, 0, left);
  const bool suspect = read_floats(calculation, rounding, operands, 1, right) || left_undefined;
  for (uint32_t i = 0; i < cell_count(calculation->result); i++) {
    const uint32_t row = i % rows;
    const uint32_t column = i / rows * terms;
    Handle undefined = suspect ? first_undefined(operands[1] + column, terms) : 0;
    for (uint32_t j = 0; suspect && !undefined && j < terms; j++) {
      undefined = operands[0][j * rows + row].undefined;
    }
    const Estimate sum =
        dot(result_precision(calculation, rounding), left + row, rows, right + column, terms);
    result[i] = undefined ? (Cell){.undefined = undefined} : float_cell(calculation, rounding, sum);
  }
  return NULL;
}

const char *calculate_cross(const Calculation *calculation, Rounding rounding,
                            const Cell *const *operands, Cell *result) {
  const Precision precision = result_precision(calculation, rounding);
  Estimate a[MAX_CELLS] = {{0}};
  Estimate b[MAX_CELLS] = {{0}};
  read_floats(calculation, rounding, operands, 0, a);
  read_floats(calculation, rounding, operands, 1, b);
  for (uint32_t i = 0; i < 3; i++) {
    const uint32_t j = (i + 1) % 3;
    const uint32_t k = (i + 2) % 3;
    const Cell used[] = {operands[0][j], operands[0][k], operands[1][j], operands[1][k]};
    const Handle undefined = first_undefined(used, LENGTH(used));
    const Estimate value =
        subtract(precision, multiply(precision, a[j], b[k]), multiply(precision, b[j], a[k]));
    result[i] =
        undefined ? (Cell){.undefined = undefined} : float_cell(calculation, rounding, value);
  }
  return NULL;
}

static void scale(Precision precision, Estimate *vector, Estimate factor, uint32_t components) {
  for (uint32_t i = 0; i < components; i++) vector[i] = multiply(precision, vector[i], factor);
}

static void subtract_multiple(Precision precision, Estimate *vector, Estimate factor,
                              const Estimate *other, uint32_t components) {
  for (uint32_t i = 0; i < components; i++) {
    vector[i] = subtract(precision, vector[i], multiply(precision, factor, other[i]));
  }
}

static void reflect(Precision precision, Estimate *incident, const Estimate *normal,
                    uint32_t components) {
  const Estimate cosine = dot(precision, normal, 1, incident, components);
  subtract_multiple(precision, incident, multiply(precision, exactly(2), cosine), normal,
                    components);
}

static void refract(Precision precision, Estimate *incident, const Estimate *normal, Estimate ratio,
                    uint32_t components) {
  const Estimate one = exactly(1);
  const Estimate cosine = dot(precision, normal, 1, incident, components);
  const Estimate sine_squared = subtract(precision, one, multiply(precision, cosine, cosine));
  const Estimate k = subtract(precision, one,
                              multiply(precision, multiply(precision, ratio, ratio), sine_squared));
  if (k.value < 0) {
    scale(precision, incident,
          within(0, is_uncertain_comparison(precision, k, exactly(0)) ? INFINITY : 0), components);
    return;
  }
  scale(precision, incident, ratio, components);
  const Estimate factor =
      add(precision, multiply(precision, ratio, cosine), square_root(precision, k));
  subtract_multiple(precision, incident, factor, normal, components);
}

/* A sum of squares is not negative, whatever its bound allows. */
static Estimate length(Precision precision, const Estimate *vector, uint32_t components) {
  const Estimate square = dot(precision, vector, 1, vector, components);
  if (!(square.error > square.value)) return square_root(precision, square);
  return approximate(precision, within(sqrt(square.value), sqrt(square.value + square.error)), 7,
                     0);
}

static Estimate facing(Precision precision, Estimate cosine) {
  const double error = isinf(cosine.error) ? INFINITY : 2;
  return within(cosine.value < 0 ? 1 : -1,
                is_uncertain_comparison(precision, cosine, exactly(0)) ? error : 0);
}

/* Leaves the result in `x`. */
static void geometry(Precision precision, uint32_t number, Estimate *x, const Estimate *y,
                     const Estimate *z, uint32_t components) {
  if (number == GLSLstd450Distance) subtract_multiple(precision, x, exactly(1), y, components);
  switch (number) {
    case GLSLstd450Length:
    case GLSLstd450Distance: x[0] = length(precision, x, components); break;
    case GLSLstd450Normalize:
      scale(precision, x, inverse_square_root(precision, dot(precision, x, 1, x, components)),
            components);
      break;
    case GLSLstd450FaceForward:
      scale(precision, x, facing(precision, dot(precision, z, 1, y, components)), components);
      break;
    case GLSLstd450Reflect: reflect(precision, x, y, components); break;
    default: refract(precision, x, y, rounded(precision, z[0]), components);
  }
}

const char *calculate_geometry(const Calculation *calculation, Rounding rounding,
                               const Cell *const *operands, Cell *result) {
  Estimate vectors[MAX_CALCULATION_OPERANDS][MAX_COMPONENTS] = {{{0}}};
  for (uint32_t i = 0; i < calculation->operand_count; i++) {
    if (leave_undefined(calculation, read_floats(calculation, rounding, operands, i, vectors[i]),
                        result)) {
      return NULL;
    }
  }
  geometry(result_precision(calculation, rounding), calculation->number, vectors[0], vectors[1],
           vectors[2], calculation->shapes[0].numeric.components);
  for (uint32_t i = 0; i < calculation->result.numeric.components; i++) {
    result[i] = float_cell(calculation, rounding, vectors[0][i]);
  }
  return NULL;
}

static Estimate determinant(Precision precision, const Estimate *matrix, uint32_t size);

static Estimate cofactor(Precision precision, const Estimate *matrix, uint32_t size,
                         uint32_t column, uint32_t row) {
  Estimate rest[MAX_CELLS] = {{0}};
  uint32_t count = 0;
  for (uint32_t i = 0; i < size; i++) {
    for (uint32_t j = 0; j < size; j++) {
      if (i != column && j != row) rest[count++] = matrix[i * size + j];
    }
  }
  const Estimate minor = determinant(precision, rest, size - 1);
  return (column + row) % 2 ? negated(minor) : minor;
}

/* Along whichever column or row it is expanded, it has the same terms. */
static Estimate determinant(Precision precision, const Estimate *matrix, uint32_t size) {
  if (size <= 1) return matrix[0];
  Estimate cofactors[MAX_COMPONENTS] = {{0}};
  for (uint32_t i = 0; i < size; i++) cofactors[i] = cofactor(precision, matrix, size, 0, i);
  return dot(precision, matrix, 1, cofactors, size);
}

const char *calculate_determinant(const Calculation *calculation, Rounding rounding,
                                  const Cell *const *operands, Cell *result) {
  Estimate matrix[MAX_CELLS] = {{0}};
  if (leave_undefined(calculation, read_floats(calculation, rounding, operands, 0, matrix),
                      result)) {
    return NULL;
  }
  *result = float_cell(
      calculation, rounding,
      determinant(result_precision(calculation, rounding), matrix, calculation->shapes[0].columns));
  return NULL;
}

const char *calculate_inverse(const Calculation *calculation, Rounding rounding,
                              const Cell *const *operands, Cell *result) {
  const Precision precision = result_precision(calculation, rounding);
  const uint32_t size = calculation->result.columns;
  Estimate matrix[MAX_CELLS] = {{0}};
  if (leave_undefined(calculation, read_floats(calculation, rounding, operands, 0, matrix),
                      result)) {
    return NULL;
  }
  const Estimate divisor = determinant(precision, matrix, size);
  if (leave_undefined(calculation, divisor.value == 0 ? calculation->at : 0, result)) return NULL;
  for (uint32_t column = 0; column < size; column++) {
    for (uint32_t row = 0; row < size; row++) {
      const Estimate transposed = cofactor(precision, matrix, size, row, column);
      *result++ = float_cell(calculation, rounding, divide(precision, transposed, divisor));
    }
  }
  return NULL;
}
