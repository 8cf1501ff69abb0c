/* Products of vectors and matrices, and the geometric functions of GLSL.std.450. */
#include "run/calculation/calculators.h"

enum { MAX_CELLS = MAX_LANES * MAX_LANES };

/* Returns what made the first undefined cell so, or 0. */
static Handle read_floats(const Calculation *calculation, Rounding rounding,
                          const Cell *const *operands, uint32_t operand, double *values) {
  const uint32_t count = cell_count(calculation->shapes[operand]);
  for (uint32_t i = 0; i < count; i++) {
    values[i] = read_float(calculation, rounding, operand, operands[operand][i].bits);
  }
  return first_undefined(operands[operand], count);
}

static Precision result_precision(const Calculation *calculation, Rounding rounding) {
  return precision_of(calculation, rounding, calculation->result.numeric.width);
}

/* The entries of `a` are `stride` apart. */
static double dot(Precision precision, const double *a, uint32_t stride, const double *b,
                  uint32_t count) {
  double sum = 0;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t term = reassociates(precision) ? count - 1 - i : i;
    const double product = multiply(precision, a[term * stride], b[term]);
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
  const uint32_t rows = left_is_row ? 1 : shape.numeric.lanes;
  const uint32_t terms = left_is_row ? shape.numeric.lanes : shape.columns;
  double left[MAX_CELLS] = {0};
  double right[MAX_CELLS] = {0};
  const Handle left_undefined = read_floats(calculation, rounding, operands, 0, left);
  const bool suspect = read_floats(calculation, rounding, operands, 1, right) || left_undefined;
  for (uint32_t i = 0; i < cell_count(calculation->result); i++) {
    const uint32_t row = i % rows;
    const uint32_t column = i / rows * terms;
    Handle undefined = suspect ? first_undefined(operands[1] + column, terms) : 0;
    for (uint32_t j = 0; suspect && !undefined && j < terms; j++) {
      undefined = operands[0][j * rows + row].undefined;
    }
    const double sum =
        dot(result_precision(calculation, rounding), left + row, rows, right + column, terms);
    result[i] = undefined ? (Cell){.undefined = undefined} : float_cell(calculation, rounding, sum);
  }
  return NULL;
}

const char *calculate_cross(const Calculation *calculation, Rounding rounding,
                            const Cell *const *operands, Cell *result) {
  const Precision precision = result_precision(calculation, rounding);
  double a[MAX_CELLS] = {0};
  double b[MAX_CELLS] = {0};
  read_floats(calculation, rounding, operands, 0, a);
  read_floats(calculation, rounding, operands, 1, b);
  for (uint32_t i = 0; i < 3; i++) {
    const uint32_t j = (i + 1) % 3;
    const uint32_t k = (i + 2) % 3;
    const Cell used[] = {operands[0][j], operands[0][k], operands[1][j], operands[1][k]};
    const Handle undefined = first_undefined(used, LENGTH(used));
    const double value =
        subtract(precision, multiply(precision, a[j], b[k]), multiply(precision, b[j], a[k]));
    result[i] =
        undefined ? (Cell){.undefined = undefined} : float_cell(calculation, rounding, value);
  }
  return NULL;
}

static void scale(Precision precision, double *vector, double factor, uint32_t lanes) {
  for (uint32_t i = 0; i < lanes; i++) vector[i] = multiply(precision, vector[i], factor);
}

static void subtract_multiple(Precision precision, double *vector, double factor,
                              const double *other, uint32_t lanes) {
  for (uint32_t i = 0; i < lanes; i++) {
    vector[i] = subtract(precision, vector[i], multiply(precision, factor, other[i]));
  }
}

static void reflect(Precision precision, double *incident, const double *normal, uint32_t lanes) {
  const double cosine = dot(precision, normal, 1, incident, lanes);
  for (uint32_t i = 0; i < lanes; i++) {
    const double twice = reassociates(precision)
                             ? multiply(precision, cosine, multiply(precision, 2, normal[i]))
                             : multiply(precision, multiply(precision, 2, cosine), normal[i]);
    incident[i] = subtract(precision, incident[i], twice);
  }
}

static void refract(Precision precision, double *incident, const double *normal, double ratio,
                    uint32_t lanes) {
  const double cosine = dot(precision, normal, 1, incident, lanes);
  const double sine_squared = subtract(precision, 1, multiply(precision, cosine, cosine));
  const double k =
      subtract(precision, 1, multiply(precision, multiply(precision, ratio, ratio), sine_squared));
  scale(precision, incident, k < 0 ? 0 : ratio, lanes);
  if (k < 0) return;
  const double factor =
      add(precision, multiply(precision, ratio, cosine), square_root(precision, k));
  subtract_multiple(precision, incident, factor, normal, lanes);
}

/* Leaves the result in `x`. */
static void geometry(Precision precision, uint32_t number, double *x, const double *y,
                     const double *z, uint32_t lanes) {
  if (number == GLSLstd450Distance) subtract_multiple(precision, x, 1, y, lanes);
  switch (number) {
    case GLSLstd450Length:
    case GLSLstd450Distance: x[0] = square_root(precision, dot(precision, x, 1, x, lanes)); break;
    case GLSLstd450Normalize:
      scale(precision, x, inverse_square_root(precision, dot(precision, x, 1, x, lanes)), lanes);
      break;
    case GLSLstd450FaceForward:
      scale(precision, x, dot(precision, z, 1, y, lanes) < 0 ? 1 : -1, lanes);
      break;
    case GLSLstd450Reflect: reflect(precision, x, y, lanes); break;
    default: refract(precision, x, y, rounded(precision, z[0]), lanes);
  }
}

const char *calculate_geometry(const Calculation *calculation, Rounding rounding,
                               const Cell *const *operands, Cell *result) {
  double vectors[MAX_CALCULATION_OPERANDS][MAX_LANES] = {{0}};
  for (uint32_t i = 0; i < calculation->operand_count; i++) {
    if (leave_undefined(calculation, read_floats(calculation, rounding, operands, i, vectors[i]),
                        result)) {
      return NULL;
    }
  }
  geometry(result_precision(calculation, rounding), calculation->number, vectors[0], vectors[1],
           vectors[2], calculation->shapes[0].numeric.lanes);
  for (uint32_t i = 0; i < calculation->result.numeric.lanes; i++) {
    result[i] = float_cell(calculation, rounding, vectors[0][i]);
  }
  return NULL;
}

static double determinant(Precision precision, const double *matrix, uint32_t size);

static double cofactor(Precision precision, const double *matrix, uint32_t size, uint32_t column,
                       uint32_t row) {
  double rest[MAX_CELLS] = {0};
  uint32_t count = 0;
  for (uint32_t i = 0; i < size; i++) {
    for (uint32_t j = 0; j < size; j++) {
      if (i != column && j != row) rest[count++] = matrix[i * size + j];
    }
  }
  const double minor = determinant(precision, rest, size - 1);
  return (column + row) % 2 ? -minor : minor;
}

/* A driver may expand along any column or row, and each cancels and overflows differently. */
static double determinant(Precision precision, const double *matrix, uint32_t size) {
  if (size <= 1) return matrix[0];
  const uint32_t line = precision.rounding % size;
  const bool is_row = precision.rounding / size % 2;
  double cofactors[MAX_LANES] = {0};
  for (uint32_t i = 0; i < size; i++) {
    cofactors[i] = cofactor(precision, matrix, size, is_row ? i : line, is_row ? line : i);
  }
  return dot(precision, matrix + (is_row ? line : line * size), is_row ? size : 1, cofactors, size);
}

const char *calculate_determinant(const Calculation *calculation, Rounding rounding,
                                  const Cell *const *operands, Cell *result) {
  double matrix[MAX_CELLS] = {0};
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
  double matrix[MAX_CELLS] = {0};
  if (leave_undefined(calculation, read_floats(calculation, rounding, operands, 0, matrix),
                      result)) {
    return NULL;
  }
  const double exact = determinant((Precision){ROUNDING_EXACT, 64}, matrix, size);
  if (leave_undefined(calculation, exact == 0 ? calculation->at : 0, result)) return NULL;
  double divisor = rounding ? determinant(precision, matrix, size) : exact;
  /* In another order of the terms, an overflow may meet one of the other sign. */
  if (rounding && isinf(divisor)) divisor = NAN;
  for (uint32_t column = 0; column < size; column++) {
    for (uint32_t row = 0; row < size; row++) {
      const double transposed = cofactor(precision, matrix, size, row, column);
      *result++ = float_cell(calculation, rounding, divide(precision, transposed, divisor));
    }
  }
  return NULL;
}
