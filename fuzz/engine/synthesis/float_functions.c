/* Float functions that round, in uses whose true result is known to be a multiple of 1/32. Rounding
 * to such a multiple then takes the error out. */
#include <math.h>
#include <stdio.h>

#include "fuzz/engine/synthesis/synthesizer.h"

/* x and y are 1/4, 1/2, 3/4 or 1. The widths are or-ed. */
static const struct {
  const char *text;
  uint32_t widths;
} formulas[] = {
    {"Asin(Sin(x))", 32},
    {"Acos(Cos(x))", 32},
    {"Atan(Tan(x))", 32},
    {"Atan2(Sin(x),Cos(x))", 32},
    {"Asinh(Sinh(x))", 32},
    {"Acosh(Cosh(x))", 32},
    {"Atanh(Tanh(x))", 32},
    {"Log(Exp(x))", 32},
    {"Log2(Exp2(x))", 32},
    {"Exp2(Log2(x))", 32},
    {"Pow(x,2)", 32},
    {"Degrees(Radians(x))", 32},
    {"OpQuantizeToF16(OpFSub(x,y))", 32},
    {"Sqrt(OpFMul(x,x))", 16 | 32 | 64},
    {"OpFMul(InverseSqrt(OpFMul(x,x)),OpFMul(x,x))", 16 | 32 | 64},
    {"OpFDiv(OpFMul(x,y),y)", 16 | 32 | 64},
    {"OpFMod(OpFSub(x,0.625),0.5)", 16 | 32 | 64},
    {"OpFRem(OpFSub(x,0.625),0.5)", 16 | 32 | 64},
    {"Round(OpFAdd(OpFMul(x,3),0.125))", 16 | 32 | 64},
    {"Ldexp(x,2)", 16 | 32 | 64},
    {"Ldexp(x,-3)", 32 | 64},
    {"FMin(OpFSub(x,y),1e38)", 32 | 64},
    {"FMax(x,2e-38)", 32 | 64},
    {"SmoothStep(0,1,x)", 32 | 64},
    {"OpFMul(Normalize(x),Length(x))", 32 | 64},
    {"OpFMul(Distance(x,y),Distance(y,x))", 32 | 64},
    {"Refract(x,y,1)", 32 | 64},
};

static const FloatRange range_of_formulas = {4, -5, true};

typedef struct {
  const char *text; /* What is left of it. */
  Numeric numeric;
  uint32_t depth;
  Id letters[2];
} Formula;

static Id draw_one_to_four(Synthesizer *s, Numeric numeric, uint32_t depth) {
  Id id = draw_number(s, with_components(U32, numeric.components), depth).id;
  id = emit_with_bits(s, SpvOpBitwiseAnd, id, 3);
  id = emit_with_bits(s, SpvOpIAdd, id, 1);
  return emit_unary(s, SpvOpConvertUToF, numeric, id);
}

static Id draw_quarters(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (chance(s, s->style.constants)) return float_constant(s, numeric, (1 + below(s, 4)) / 4.0);
  return emit_with_float(s, SpvOpFMul, draw_one_to_four(s, numeric, depth), 0.25);
}

static Id emit_formula(Synthesizer *s, Formula *formula, OperandType wanted) {
  const Numeric numeric = formula->numeric;
  char word[32];
  const int length = (int)strcspn(formula->text, "(,)");
  snprintf(word, sizeof word, "%.*s", length, formula->text);
  formula->text += length;
  if (*word == 'x' || *word == 'y') {
    Id *letter = &formula->letters[*word - 'x'];
    if (!*letter) *letter = draw_quarters(s, numeric, formula->depth);
    return *letter;
  }
  Operation operation = 0;
  if (!operation_named(word, &operation)) {
    const double number = strtod(word, NULL);
    if (wanted == OPERAND_ANY_INTEGER) {
      return integer_constant(s, with_components(I32, numeric.components), (uint64_t)(int)number);
    }
    return float_constant(s, wanted == OPERAND_COMPONENT ? with_components(numeric, 1) : numeric,
                          number);
  }
  const OpcodeInfo *row = opcode_info(operation);
  Operand operands[MAX_OPERATION_OPERANDS] = {{0}};
  uint32_t count = 0;
  for (; *formula->text++ != ')'; count++) {
    operands[count] = ID(emit_formula(s, formula, row->operands[count].type));
  }
  const DataType *type =
      number_type(s, row->shape == RESULT_SCALAR ? with_components(numeric, 1) : numeric);
  const Id id = emit_op(s, operation, type->id, (Operands){operands, count});
  return emit_conversion(s, rvalue_of(s, id), numeric).id;
}

Rvalue draw_formula(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (numeric.kind != FLOATING) return (Rvalue){0};
  size_t row = 0;
  do {
    row = below(s, LENGTH(formulas));
  } while (!(formulas[row].widths & numeric.width));
  Formula formula = {formulas[row].text, numeric, depth - 1};
  Id id = emit_formula(s, &formula, OPERAND_SAME);
  /* Those of 16 bits have coarser results, and need the wider margin. */
  const FloatRange range = numeric.width == 16 ? (FloatRange){2, -3, true} : range_of_formulas;
  return emit_snap(s, (Rvalue){id, number_type(s, numeric), range});
}

/* Modf or Frexp, which give their second part in a struct or through a pointer. */
Rvalue draw_float_parts(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (numeric.kind != FLOATING) return (Rvalue){0};
  const bool is_frexp = chance(s, 50);
  DataType *first = number_type(s, numeric);
  DataType *second = is_frexp ? number_type(s, with_components(I32, numeric.components)) : first;
  const Id x = is_frexp ? draw_quarters(s, numeric, depth - 1) : draw_value(s, first, depth - 1);
  Id parts[2] = {0};
  if (chance(s, 50)) {
    const Lvalue variable = emit_variable(s, SpvStorageClassFunction, second, 0);
    parts[0] = emit_op(s, is_frexp ? EXTENDED(Frexp) : EXTENDED(Modf), first->id,
                       OPERANDS(ID(x), ID(variable.pointer)));
    parts[1] = emit_load(s, variable);
  } else {
    const DataType *type = struct_type(s, (DataType *[]){first, second}, 2, UNPACKED);
    const Id pair = emit_op(s, is_frexp ? EXTENDED(FrexpStruct) : EXTENDED(ModfStruct), type->id,
                            OPERANDS(ID(x)));
    for (uint32_t i = 0; i < 2; i++) parts[i] = emit_extract(s, pair, type, i);
  }
  if (is_frexp) parts[1] = emit_unary(s, SpvOpConvertSToF, numeric, parts[1]);
  const FloatRange tame = tame_range(s, numeric.width);
  return (Rvalue){emit_binary(s, SpvOpFSub, numeric, parts[0], parts[1]), first,
                  (FloatRange){tame.top + 1, MIN(tame.grain, -2)}};
}

/* Bits are unpacked, moved among the components, and packed again. */
Rvalue draw_packing(Synthesizer *s, Numeric numeric, uint32_t depth) {
  static const struct {
    Operation pack, unpack;
    uint32_t components;
  } pairs[] = {{EXTENDED(PackSnorm4x8), EXTENDED(UnpackSnorm4x8), 4},
               {EXTENDED(PackUnorm4x8), EXTENDED(UnpackUnorm4x8), 4},
               {EXTENDED(PackSnorm2x16), EXTENDED(UnpackSnorm2x16), 2},
               {EXTENDED(PackUnorm2x16), EXTENDED(UnpackUnorm2x16), 2},
               {EXTENDED(PackHalf2x16), EXTENDED(UnpackHalf2x16), 2}};
  if (numeric.kind == FLOATING && numeric.width == 64) {
    const Numeric scalar = with_components(numeric, 1);
    const Id x = draw_value(s, raw_type(s, scalar), depth - 1);
    const Id words = emit_unary(s, EXTENDED(UnpackDouble2x32), with_components(U32, 2), x);
    const Id id = emit_unary(s, EXTENDED(PackDouble2x32), scalar, words);
    return emit_from_stored(s, id, raw_type(s, scalar));
  }
  if (!is_integer(numeric)) return (Rvalue){0};
  const size_t row = below(s, LENGTH(pairs));
  const uint32_t components = pairs[row].components;
  Id id = draw_number(s, U32, depth - 1).id;
  if (pairs[row].pack == EXTENDED(PackHalf2x16)) {
    /* Both halves become normal numbers. */
    id = emit_with_bits(s, SpvOpBitwiseAnd, id, 0xBFFFBFFF);
    id = emit_with_bits(s, SpvOpBitwiseOr, id, 0x04000400);
  }
  id = emit_unary(s, pairs[row].unpack, with_components(F32, components), id);
  const Operand shuffle[] = {ID(id), ID(id), LITERAL(1), LITERAL(0), LITERAL(3), LITERAL(2)};
  id = emit_op(s, SpvOpVectorShuffle, type_of(s->module, id), (Operands){shuffle, 2 + components});
  return rvalue_of(s, emit_unary(s, pairs[row].pack, U32, id));
}

/* A large term absorbs a small one, in every rounding mode, unless NoContraction is lost. The small
 * one is no product, since a fused sum is not folded. */
Rvalue draw_precise_sum(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (numeric.kind != FLOATING) return (Rvalue){0};
  const double large = ldexp(1, (int)fraction_width(numeric.width) + 5);
  const Id x = draw_one_to_four(s, numeric, depth - 1);
  const Id sum = emit_with_float(s, SpvOpFAdd, x, large);
  const Id rest = emit_with_float(s, SpvOpFSub, sum, large);
  emit_decoration(s, sum, SpvDecorationNoContraction);
  emit_decoration(s, rest, SpvDecorationNoContraction);
  return rvalue_of(s, emit_binary(s, SpvOpFOrdEqual, with_kind(numeric, BOOLEAN), rest, x));
}
