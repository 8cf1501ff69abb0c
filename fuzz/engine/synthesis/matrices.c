/* Products of matrices, and their functions. */
#include "fuzz/engine/synthesis/synthesizer.h"

static DataType *matrix_of(Synthesizer *s, Numeric numeric, uint32_t rows, uint32_t columns) {
  return matrix_type(s, number_type(s, with_components(numeric, rows)), columns, UNPACKED);
}

static uint32_t draw_dimension(Synthesizer *s) { return chance(s, 60) ? 2 : 3 + below(s, 2); }

static Rvalue draw_matrix(Synthesizer *s, DataType *type, uint32_t depth) {
  if (chance(s, s->style.constants)) return draw_constant(s, type);
  if (depth && chance(s, 40)) return draw_matrix_product(s, type, depth);
  const Id id = draw_value(s, type, depth);
  return (Rvalue){id, type, tame_range(s, type->parts[0]->numeric.width)};
}

Rvalue draw_matrix_product(Synthesizer *s, DataType *type, uint32_t depth) {
  static const SpvOp opcodes[] = {SpvOpTranspose, SpvOpMatrixTimesScalar, SpvOpOuterProduct,
                                  SpvOpMatrixTimesMatrix};
  const SpvOp opcode = ONE_OF(s, opcodes);
  const Numeric column = type->parts[0]->numeric;
  Rvalue operands[2] = {{0}};
  if (opcode == SpvOpTranspose) {
    operands[0] = draw_matrix(s, matrix_of(s, column, type->count, column.components), depth - 1);
  } else if (opcode == SpvOpMatrixTimesScalar) {
    operands[0] = draw_matrix(s, type, depth - 1);
    operands[1] = draw_number(s, with_components(column, 1), 0);
  } else if (opcode == SpvOpOuterProduct) {
    operands[0] = draw_number(s, column, depth - 1);
    operands[1] = draw_number(s, with_components(column, type->count), 0);
  } else {
    const uint32_t inner = draw_dimension(s);
    operands[0] = draw_matrix(s, matrix_of(s, column, column.components, inner), depth - 1);
    operands[1] = draw_matrix(s, matrix_of(s, column, inner, type->count), 0);
  }
  return emit_operation(s, opcode, type, operands, opcode == SpvOpTranspose ? 1 : 2);
}

/* The inverse of a shear has the same entries, but for a sign. */
static Rvalue draw_inverse(Synthesizer *s, Numeric numeric, uint32_t depth) {
  DataType *type = matrix_of(s, numeric, 2, 2);
  DataType *column = type->parts[0];
  const Id one = float_constant(s, column->parts[0]->numeric, 1);
  const Id zero = float_constant(s, column->parts[0]->numeric, 0);
  const Id shear = draw_value(s, column->parts[0], depth);
  const Id first = emit_op(s, SpvOpCompositeConstruct, column->id, OPERANDS(ID(one), ID(shear)));
  const Id second = emit_op(s, SpvOpCompositeConstruct, column->id, OPERANDS(ID(zero), ID(one)));
  Id matrix = emit_op(s, SpvOpCompositeConstruct, type->id, OPERANDS(ID(first), ID(second)));
  matrix = emit_op(s, EXTENDED(MatrixInverse), type->id, OPERANDS(ID(matrix)));
  Rvalue result = {emit_extract(s, matrix, type, 0), column, tame_range(s, numeric.width)};
  result.range.is_approximate = true;
  return emit_snap(s, result);
}

Rvalue draw_matrix_use(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (numeric.kind != FLOATING || !has_room(s, 30)) return (Rvalue){0};
  const uint32_t inner = draw_dimension(s);
  Rvalue operands[2] = {{0}};
  if (numeric.components == 1 && chance(s, 50)) {
    if (numeric.width > 16 && chance(s, 40)) return draw_inverse(s, numeric, depth - 1);
    operands[0] = draw_matrix(s, matrix_of(s, numeric, inner, inner), depth - 1);
    return emit_operation(s, EXTENDED(Determinant), number_type(s, numeric), operands, 1);
  }
  if (numeric.components == 1) numeric.components = draw_dimension(s);
  const bool is_on_right = chance(s, 50);
  DataType *type = is_on_right ? matrix_of(s, numeric, inner, numeric.components)
                               : matrix_of(s, numeric, numeric.components, inner);
  operands[is_on_right] = draw_matrix(s, type, depth - 1);
  operands[!is_on_right] = draw_number(s, with_components(numeric, inner), depth / 2);
  return emit_operation(s, is_on_right ? SpvOpVectorTimesMatrix : SpvOpMatrixTimesVector,
                        number_type(s, numeric), operands, 2);
}
