/* Calculations, as the table of opcodes describes them. */
#include <math.h>

#include "fuzz/engine/synthesis/synthesizer.h"

enum { PROBES = 200, FAMILY_SIZE = 6 };

/* The table's domains are narrower than SPIR-V's, and would keep negative numbers out. */
static Id emit_guard(Synthesizer *s, Operation operation, const Operand *operands, uint32_t index) {
  const Domain domain = operand_info(opcode_info(operation), index).domain;
  const Id x = operands[index].word;
  if (numeric_of(s->module, x).kind == FLOATING && domain == DOMAIN_POSITIVE) return x;
  uint64_t bits = 0;
  const bool is_constant = constant_bits(s->module, x, &bits);
  const bool is_unsigned = operation == SpvOpUDiv || operation == SpvOpUMod;
  if (operation == EXTENDED(SAbs) || (domain == DOMAIN_POSITIVE && is_unsigned)) {
    return is_constant && bits && is_unsigned ? x : emit_with_bits(s, SpvOpBitwiseOr, x, 1);
  }
  if (operation == SpvOpSDiv && index == 1) {
    if (is_constant && bits && bits != width_mask(numeric_of(s->module, x).width)) return x;
    if (chance(s, 50)) {
      return emit_with_bits(s, SpvOpBitwiseOr, emit_with_bits(s, SpvOpBitwiseAnd, x, ~1ULL), 2);
    }
  }
  return bring_into_domain(&s->frame.builder, domain, operation, operands[0].word,
                           &operands[index]);
}

/* Without NaNs, these mean the same. */
static Operation draw_spelling(Synthesizer *s, Operation operation) {
  if (!chance(s, 25)) return operation;
  return operation == EXTENDED(FMin)     ? EXTENDED(NMin)
         : operation == EXTENDED(FMax)   ? EXTENDED(NMax)
         : operation == EXTENDED(FClamp) ? EXTENDED(NClamp)
                                         : operation;
}

Rvalue emit_operation(Synthesizer *s, Operation operation, DataType *type, Rvalue *operands,
                      uint32_t count) {
  FloatRange range = emit_fitting(s, operation, operands, count);
  Operand ids[MAX_OPERATION_OPERANDS] = {{0}};
  const bool is_guarded = !s->scope.is_dead || chance(s, 30);
  for (uint32_t i = 0; i < count; i++) {
    ids[i] = ID(operands[i].id);
    if (is_guarded && operands[i].type->numeric.kind) ids[i] = ID(emit_guard(s, operation, ids, i));
  }
  const Operation spelling = draw_spelling(s, operation);
  const Id id = emit_op(s, spelling, type->id, (Operands){ids, count});
  if (has_trait(operation, TRAIT_CONTRACTIBLE) && chance(s, s->style.precise)) {
    emit_decoration(s, id, SpvDecorationNoContraction);
  }
  const Numeric scalar = (type->numeric.kind ? type : type->parts[0])->numeric;
  if (scalar.kind != FLOATING) range = (FloatRange){0};
  if (s->style.is_relaxed && scalar.kind == FLOATING && scalar.width == 32 && chance(s, 80)) {
    emit_decoration(s, id, SpvDecorationRelaxedPrecision);
  }
  return (Rvalue){id, type, range};
}

static bool has_shape(const OpcodeInfo *row, Numeric numeric) {
  if (row->operation == EXTENDED(Cross)) return numeric.components == 3;
  return row->shape == RESULT_SCALAR_OR_VECTOR ||
         row->shape == (numeric.components == 1 ? RESULT_SCALAR : RESULT_VECTOR);
}

bool calculates(const Synthesizer *s, const OpcodeInfo *row, Numeric result) {
  const uint32_t count = listed_operand_count(row);
  if (row->effect > EFFECT_PARTIAL || !(row->kinds >> result.kind & 1) || !count ||
      !has_shape(row, result) || has_domain(row, DOMAIN_UNSTATED)) {
    return false;
  }
  for (uint32_t i = 0; i < count; i++) {
    const OperandType type = row->operands[i].type;
    const bool converts =
        type == OPERAND_RESIZED || (type == OPERAND_ANY_FLOAT && is_integer(result));
    if (type > OPERAND_WORD || converts) return false;
  }
  return (result.kind != FLOATING || is_exact_on_floats(row->operation)) &&
         is_in_every_shader(row->operation) && has_operation(s->module, row->operation, result);
}

Numeric draw_operand_numeric(Synthesizer *s, OperandType type, Numeric result, Numeric compared) {
  const bool other_sign = chance(s, s->style.mixed_signs);
  switch (type) {
    case OPERAND_INTEGER: return other_sign ? with_other_sign(result) : result;
    case OPERAND_BOOLEAN: return with_kind(result, BOOLEAN);
    case OPERAND_ANY_INTEGER: return other_sign ? with_other_sign(compared) : compared;
    case OPERAND_ANY_FLOAT: return compared;
    case OPERAND_COMPONENT: return with_components(result, 1);
    case OPERAND_VECTOR: return with_components(result, compared.components);
    case OPERAND_WORD: return other_sign ? U32 : I32;
    default: return result;
  }
}

static Numeric draw_compared(Synthesizer *s, const OpcodeInfo *row, Numeric result) {
  const OperandType first = row->operands[0].type;
  if (first == OPERAND_VECTOR) return with_components(result, 2 + below(s, 3));
  if (is_integer(result) && chance(s, 70)) return result;
  return draw_numeric_of(s, first == OPERAND_ANY_FLOAT ? FLOATING : SIGNED, result.components);
}

Rvalue draw_operation(Synthesizer *s, Numeric numeric, uint32_t depth) {
  const OpcodeInfo *row = NULL;
  for (uint32_t i = 0; i < PROBES && !row; i++) {
    row = &opcode_rows[below(s, opcode_row_count)];
    if (!calculates(s, row, numeric)) row = NULL;
  }
  if (!row) return (Rvalue){0};
  const uint32_t count = listed_operand_count(row);
  const Numeric compared = draw_compared(s, row, numeric);
  Rvalue operands[MAX_OPERATION_OPERANDS] = {{0}};
  for (uint32_t i = 0; i < count; i++) {
    const Numeric wanted = draw_operand_numeric(s, row->operands[i].type, numeric, compared);
    const bool repeats =
        i && is_same_numeric(operands[i - 1].type->numeric, wanted) && chance(s, 4);
    operands[i] =
        repeats ? operands[i - 1] : draw_number(s, wanted, i ? below(s, depth) : depth - 1);
  }
  return emit_operation(s, row->operation, number_type(s, numeric), operands, count);
}

/* Algebra: a tree of a few related operations over constants and two shared operands, which is
 * where a simplifier finds its patterns. */

typedef struct {
  ScalarKind kind; /* SIGNED stands for all integers. */
  Operation members[FAMILY_SIZE];
} Family;

static const Family families[] = {
    {SIGNED, {SpvOpIAdd, SpvOpISub}},
    {SIGNED, {SpvOpIAdd, SpvOpISub, SpvOpSNegate}},
    {SIGNED, {SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpIMul}},
    {SIGNED, {SpvOpIMul, SpvOpIMul, SpvOpSNegate}},
    {SIGNED, {SpvOpIMul, SpvOpSDiv, SpvOpUDiv, SpvOpSNegate, SpvOpUMod, SpvOpSMod}},
    {SIGNED, {SpvOpBitwiseAnd, SpvOpBitwiseOr, SpvOpBitwiseXor}},
    {SIGNED, {SpvOpBitwiseAnd, SpvOpBitwiseAnd, SpvOpIAdd, SpvOpISub, SpvOpNot}},
    {SIGNED,
     {SpvOpBitwiseAnd, SpvOpShiftLeftLogical, SpvOpShiftRightLogical, SpvOpShiftRightArithmetic}},
    {SIGNED, {SpvOpSelect, SpvOpSelect, SpvOpIAdd, SpvOpIMul, SpvOpBitwiseXor, SpvOpISub}},
    {SIGNED,
     {EXTENDED(SMin), EXTENDED(SMax), EXTENDED(UMin), EXTENDED(UMax), EXTENDED(SClamp),
      EXTENDED(UClamp)}},
    {FLOATING, {SpvOpFAdd, SpvOpFSub}},
    {FLOATING, {SpvOpFAdd, SpvOpFSub, SpvOpFNegate}},
    {FLOATING, {SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFMul}},
    {FLOATING, {SpvOpFMul, SpvOpFDiv}},
    {FLOATING, {SpvOpFMul, SpvOpFDiv, SpvOpFNegate}},
    {FLOATING, {SpvOpFMul, SpvOpFNegate, SpvOpVectorTimesScalar}},
    {FLOATING, {SpvOpSelect, SpvOpSelect, SpvOpFAdd, SpvOpFMul, EXTENDED(FMix)}},
    {FLOATING, {EXTENDED(FMin), EXTENDED(FMax), EXTENDED(FClamp), EXTENDED(FClamp)}},
    {BOOLEAN, {SpvOpLogicalAnd, SpvOpLogicalOr, SpvOpLogicalNot, SpvOpLogicalNot}},
    {BOOLEAN, {SpvOpLogicalEqual, SpvOpLogicalNotEqual, SpvOpLogicalNot, SpvOpSelect}},
};

typedef struct {
  const Family *family;
  Numeric numeric;
  uint32_t depth;            /* Of the shared operands. */
  Rvalue shared[2], divisor; /* Each is drawn when it is first used. */
} Algebra;

static Rvalue draw_power_of_two(Synthesizer *s, Algebra *algebra) {
  const int exponent = (int)below(s, 3) - 1;
  const Numeric numeric = algebra->numeric;
  DataType *type = number_type(s, numeric);
  const Id power = power_of_two(s->module, numeric, exponent, chance(s, 25));
  if (chance(s, 60)) return (Rvalue){power, type, {exponent, exponent}};
  if (!algebra->divisor.id) {
    const Id other = power_of_two(s->module, numeric, exponent + 1, false);
    const Id condition = draw_number(s, with_kind(numeric, BOOLEAN), 0).id;
    const Id id = emit_op(s, SpvOpSelect, type->id, OPERANDS(ID(condition), ID(power), ID(other)));
    algebra->divisor = (Rvalue){id, type, {exponent + 1, exponent}};
  }
  return algebra->divisor;
}

static bool divides(const Family *family) { return family->members[1] == SpvOpFDiv; }

static Rvalue draw_term(Synthesizer *s, Algebra *algebra, Numeric numeric) {
  if (divides(algebra->family) && chance(s, 50)) return draw_power_of_two(s, algebra);
  if (chance(s, 45)) return draw_constant(s, number_type(s, numeric));
  Rvalue *shared = &ONE_OF(s, algebra->shared);
  if (!shared->id) *shared = draw_number(s, algebra->numeric, algebra->depth);
  const bool only_sign_differs = is_same_numeric(with_other_sign(numeric), algebra->numeric);
  return only_sign_differs ? *shared : emit_conversion(s, *shared, numeric);
}

/* A divisor of floats is made of powers of two alone, so that the quotient can be snapped. */
static Rvalue draw_tree(Synthesizer *s, Algebra *algebra, uint32_t height, bool is_divisor) {
  const Numeric numeric = algebra->numeric;
  const OpcodeInfo *row = NULL;
  do {
    row = opcode_info(ONE_OF(s, algebra->family->members));
  } while (row->operation != SpvOpFDiv && !calculates(s, row, numeric));
  const uint32_t count = listed_operand_count(row);
  Rvalue operands[MAX_OPERATION_OPERANDS] = {{0}};
  for (uint32_t i = 0; i < count; i++) {
    const Numeric wanted = draw_operand_numeric(s, row->operands[i].type, numeric, numeric);
    const bool is_power = is_divisor || (row->operation == SpvOpFDiv && i == 1);
    if (wanted.kind == BOOLEAN && numeric.kind != BOOLEAN) {
      operands[i] = draw_number(s, wanted, algebra->depth);
    } else if (height && wanted.components == numeric.components &&
               chance(s, count > 1 ? 50 : 85)) {
      operands[i] = draw_tree(s, algebra, is_power ? 0 : height - 1, is_power);
    } else {
      operands[i] = is_power ? draw_power_of_two(s, algebra) : draw_term(s, algebra, wanted);
    }
  }
  return emit_operation(s, row->operation, number_type(s, numeric), operands, count);
}

Rvalue draw_algebra(Synthesizer *s, Numeric numeric, uint32_t depth) {
  const bool has_few_bits = !fits_format(s, (FloatRange){16}, numeric.width);
  const Family *family = NULL;
  do {
    family = &ONE_OF(s, families);
  } while (family->kind != (is_integer(numeric) ? SIGNED : numeric.kind) ||
           (divides(family) && has_few_bits));
  Algebra algebra = {family, numeric, depth / 2};
  return emit_snap(s, draw_tree(s, &algebra, 1 + below(s, 2), false));
}

Rvalue draw_extended_arithmetic(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (!is_integer(numeric)) return (Rvalue){0};
  const SpvOp opcode = SpvOpIAddCarry + below(s, 4);
  if (opcode != SpvOpSMulExtended) numeric.kind = UNSIGNED;
  DataType *half = number_type(s, numeric);
  const Id x = draw_number(s, numeric, depth - 1).id;
  const Id y = draw_number(s, numeric, 0).id;
  const Id type = intern_type(s->module, SpvOpTypeStruct, OPERANDS(ID(half->id), ID(half->id)));
  const Id pair = emit_op(s, opcode, type, OPERANDS(ID(x), ID(y)));
  const Id low = emit_op(s, SpvOpCompositeExtract, half->id, OPERANDS(ID(pair), LITERAL(0)));
  const Id high = emit_op(s, SpvOpCompositeExtract, half->id, OPERANDS(ID(pair), LITERAL(1)));
  return rvalue_of(s, emit_binary(s, SpvOpBitwiseXor, numeric, low, high));
}
