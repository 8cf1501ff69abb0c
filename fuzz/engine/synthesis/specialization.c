/* Specialization constants and their operations. A program is defined whatever values they get. */
#include "fuzz/engine/synthesis/synthesizer.h"
#include "run/cell.h"

static Id draw_spec_value(Synthesizer *s, Numeric numeric, uint32_t depth);

Id emit_spec_constant(Synthesizer *s, Numeric numeric, uint64_t bits) {
  const Id type = number_type(s, numeric)->id;
  if (numeric.kind == SIGNED) bits = (uint64_t)sign_extend(bits, numeric.width);
  const Operand words[] = {LITERAL(bits), LITERAL(bits >> 32)};
  const SpvOp truth = bits ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
  const Id id = numeric.kind == BOOLEAN
                    ? declare_global(s->module, truth, type, NO_OPERANDS)
                    : declare_global(s->module, SpvOpSpecConstant, type,
                                     (Operands){words, numeric.width > 32 ? 2 : 1});
  decorate(s->module, id, SpvDecorationSpecId, OPERANDS(LITERAL(s->spec_ids++)));
  return id;
}

static Id emit_spec_op(Synthesizer *s, Operation operation, Numeric numeric, Operands operands) {
  const Id type = number_type(s, numeric)->id;
  const Id id = declare_global(s->module, SpvOpSpecConstantOp, type, OPERANDS(LITERAL(operation)));
  module_add_operands(s->module, definition_of(s->module, id), operands);
  return id;
}

static Id emit_spec_op_with(Synthesizer *s, SpvOp opcode, Id x, uint64_t bits) {
  const Numeric numeric = numeric_of(s->module, x);
  const Id y = integer_constant(s, numeric, bits);
  return emit_spec_op(s, opcode, numeric, OPERANDS(ID(x), ID(y)));
}

static Id draw_spec_leaf(Synthesizer *s, Numeric numeric) {
  DataType *type = number_type(s, numeric);
  if (chance(s, 30)) return draw_constant(s, type).id;
  FOR_EACH (const Rvalue, known, s->spec_constants) {
    if (known->type == type && chance(s, 40)) return known->id;
  }
  Id id = 0;
  if (numeric.components > 1) {
    Operand parts[4] = {{0}};
    for (uint32_t i = 0; i < numeric.components; i++) {
      parts[i] = ID(draw_spec_value(s, with_components(numeric, 1), below(s, 2)));
    }
    id = declare_global(s->module, SpvOpSpecConstantComposite, type->id,
                        (Operands){parts, numeric.components});
  } else {
    const uint64_t bits = numeric.kind == FLOATING
                              ? float_to_bits(below(s, 16) / 8.0, numeric.width)
                          : numeric.kind == BOOLEAN ? below(s, 2)
                                                    : draw_bits(s, numeric.width);
    id = emit_spec_constant(s, numeric, bits);
  }
  ARRAY_PUSH(s->spec_constants, (Rvalue){id, type});
  return id;
}

static Id draw_spec_operand(Synthesizer *s, Domain domain, Numeric numeric, uint32_t result_width,
                            uint32_t depth) {
  const uint64_t not_negative = width_mask(numeric.width - 1);
  const bool is_limited = domain != DOMAIN_ANY && domain != DOMAIN_SIGNED_DIVIDEND;
  if (!is_limited) return draw_spec_value(s, numeric, depth);
  const uint64_t mask = domain == DOMAIN_SHIFT_COUNT ? result_width - 1 : not_negative;
  const bool is_positive = domain == DOMAIN_POSITIVE;
  if (chance(s, 50)) {
    const uint64_t bits = draw_bits(s, numeric.width) & mask;
    return integer_constant(s, numeric, MAX(bits, (uint64_t)is_positive));
  }
  const Id id = emit_spec_op_with(s, SpvOpBitwiseAnd, draw_spec_value(s, numeric, depth), mask);
  return is_positive ? emit_spec_op_with(s, SpvOpBitwiseOr, id, 1) : id;
}

static Id draw_spec_calculation(Synthesizer *s, Numeric numeric, uint32_t depth) {
  const OpcodeInfo *row = NULL;
  do {
    row = &opcode_rows[below(s, opcode_row_count)];
  } while (!(row->traits & TRAIT_SPECIALIZABLE) || !calculates(s, row, numeric));
  const Numeric compared =
      is_integer(numeric) ? numeric : draw_numeric_of(s, SIGNED, numeric.components);
  const uint32_t count = listed_operand_count(row);
  Operand operands[MAX_OPERATION_OPERANDS] = {{0}};
  for (uint32_t i = 0; i < count; i++) {
    const Numeric wanted = draw_operand_numeric(s, row->operands[i].type, numeric, compared);
    operands[i] =
        ID(draw_spec_operand(s, row->operands[i].domain, wanted, numeric.width, below(s, depth)));
  }
  return emit_spec_op(s, row->operation, numeric, (Operands){operands, count});
}

static Id draw_spec_composite_operation(Synthesizer *s, Numeric numeric, uint32_t depth) {
  const uint32_t size = 2 + below(s, 3);
  if (numeric.components > 1 && chance(s, 50)) {
    const Id part = draw_spec_value(s, with_components(numeric, 1), depth - 1);
    const Id whole = draw_spec_value(s, numeric, depth - 1);
    const uint32_t index = below(s, numeric.components);
    return emit_spec_op(s, SpvOpCompositeInsert, numeric,
                        OPERANDS(ID(part), ID(whole), LITERAL(index)));
  }
  Operand operands[6] = {ID(draw_spec_value(s, with_components(numeric, size), depth - 1))};
  if (numeric.components == 1) {
    operands[1] = LITERAL(below(s, size));
    return emit_spec_op(s, SpvOpCompositeExtract, numeric, (Operands){operands, 2});
  }
  operands[1] = ID(draw_spec_value(s, numeric, 0));
  for (uint32_t i = 0; i < numeric.components; i++) {
    operands[2 + i] = LITERAL(below(s, size + numeric.components));
  }
  return emit_spec_op(s, SpvOpVectorShuffle, numeric, (Operands){operands, 2 + numeric.components});
}

/* A member of a struct that has an array, after another may have been put in. */
static Id draw_spec_member(Synthesizer *s, Numeric numeric, uint32_t depth) {
  DataType *leaf = number_type(s, numeric);
  DataType *array = array_type(s, leaf, 2, UNPACKED);
  const DataType *type = struct_type(s, (DataType *[]){leaf, array}, 2, UNPACKED);
  const Id x = draw_spec_value(s, numeric, depth - 1);
  const Id y = draw_spec_value(s, numeric, 0);
  const Id pair = chance(s, 30) ? intern_null(s->module, array->id)
                                : declare_global(s->module, SpvOpSpecConstantComposite, array->id,
                                                 OPERANDS(ID(x), ID(y)));
  Id whole =
      declare_global(s->module, SpvOpSpecConstantComposite, type->id, OPERANDS(ID(y), ID(pair)));
  if (chance(s, 50)) {
    whole = declare_global(s->module, SpvOpSpecConstantOp, type->id,
                           OPERANDS(LITERAL(SpvOpCompositeInsert), ID(x), ID(whole), LITERAL(1),
                                    LITERAL(below(s, 2))));
  }
  return emit_spec_op(s, SpvOpCompositeExtract, numeric,
                      OPERANDS(ID(whole), LITERAL(1), LITERAL(below(s, 2))));
}

static Id draw_spec_value(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (!depth) return draw_spec_leaf(s, numeric);
  if (chance(s, 5)) return draw_spec_member(s, numeric, depth);
  if (chance(s, 20)) return draw_spec_composite_operation(s, numeric, depth);
  if (is_same_numeric(numeric, F32) && chance(s, 30)) {
    const Id x = draw_spec_leaf(s, numeric);
    return emit_spec_op(s, SpvOpQuantizeToF16, numeric, OPERANDS(ID(x)));
  }
  const Numeric from = draw_numeric_of(s, SIGNED, numeric.components);
  if (is_integer(numeric) && from.width != numeric.width && chance(s, 30)) {
    const Id x = draw_spec_value(s, from, depth - 1);
    const bool is_unsigned = numeric.kind == UNSIGNED && has_version(s, 4);
    return emit_spec_op(s, is_unsigned ? SpvOpUConvert : SpvOpSConvert, numeric, OPERANDS(ID(x)));
  }
  return draw_spec_calculation(s, numeric, depth);
}

Rvalue draw_specialized(Synthesizer *s, Numeric numeric, uint32_t depth) {
  /* What is kept for later must not hold the constants of dead code. */
  const bool was_dead = s->scope.is_dead;
  s->scope.is_dead = false;
  const Id id = draw_spec_value(s, numeric, below(s, depth + 2));
  s->scope.is_dead = was_dead;
  return emit_from_stored(s, id, raw_type(s, numeric));
}

DataType *draw_specialized_array(Synthesizer *s, DataType *element) {
  DataType type = {.opcode = SpvOpTypeArray,
                   .count = 1,
                   .parts = {element},
                   .scalars = element->scalars * 4,
                   .has_pointer = element->has_pointer};
  if (type.has_pointer) return element;
  type.length = emit_spec_constant(s, s->style.index, 2 + below(s, 3));
  if (chance(s, 50)) {
    type.count = 2;
    type.length = emit_spec_op_with(s, SpvOpBitwiseAnd, type.length, 3);
    type.length = emit_spec_op_with(s, SpvOpIAdd, type.length, type.count);
  }
  type.id =
      declare_global(s->module, SpvOpTypeArray, 0, OPERANDS(ID(element->id), ID(type.length)));
  return arena_copy(&s->arena, &type, sizeof type);
}
