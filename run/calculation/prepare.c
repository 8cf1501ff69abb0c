/* Finds an instruction's calculator and the shapes that it works on. */
#include "ir/declarations.h"
#include "run/calculation/calculators.h"

typedef struct {
  uint32_t first, last;
  Calculator *calculate;
} Range;

/* Both tables are in order of number, and end with a null calculator. */
#define CORE(first, last) SpvOp##first, SpvOp##last
static const Range core_ranges[] = {
    {CORE(VectorExtractDynamic, VectorInsertDynamic), calculate_dynamic_index},
    {CORE(ConvertFToU, QuantizeToF16), calculate_conversion},
    {CORE(Bitcast, Bitcast), calculate_bitcast},
    {CORE(SNegate, SNegate), calculate_integer},
    {CORE(FNegate, FNegate), calculate_float},
    {CORE(IAdd, IAdd), calculate_integer},
    {CORE(FAdd, FAdd), calculate_float},
    {CORE(ISub, ISub), calculate_integer},
    {CORE(FSub, FSub), calculate_float},
    {CORE(IMul, IMul), calculate_integer},
    {CORE(FMul, FMul), calculate_float},
    {CORE(UDiv, SDiv), calculate_division},
    {CORE(FDiv, FDiv), calculate_float},
    {CORE(UMod, SMod), calculate_division},
    {CORE(FRem, MatrixTimesScalar), calculate_float},
    {CORE(VectorTimesMatrix, Dot), calculate_product},
    {CORE(IAddCarry, SMulExtended), calculate_wide},
    {CORE(Any, All), calculate_any_or_all},
    {CORE(IsNan, IsInf), calculate_float_comparison},
    {CORE(LogicalEqual, LogicalNotEqual), calculate_comparison},
    {CORE(LogicalOr, LogicalNot), calculate_bits},
    {CORE(Select, Select), calculate_select},
    {CORE(IEqual, SLessThanEqual), calculate_comparison},
    {CORE(FOrdEqual, FUnordGreaterThanEqual), calculate_float_comparison},
    {CORE(ShiftRightLogical, BitCount), calculate_bits},
    {0},
};

#define GLSL(first, last) GLSLstd450##first, GLSLstd450##last
static const Range glsl_ranges[] = {
    {GLSL(Round, FAbs), calculate_glsl_float},
    {GLSL(SAbs, SAbs), calculate_glsl_integer},
    {GLSL(FSign, FSign), calculate_glsl_float},
    {GLSL(SSign, SSign), calculate_glsl_integer},
    {GLSL(Floor, Degrees), calculate_glsl_float},
    {GLSL(Sin, InverseSqrt), calculate_transcendental},
    {GLSL(Determinant, Determinant), calculate_determinant},
    {GLSL(MatrixInverse, MatrixInverse), calculate_inverse},
    {GLSL(Modf, ModfStruct), calculate_split},
    {GLSL(FMin, FMin), calculate_glsl_float},
    {GLSL(UMin, SMin), calculate_glsl_integer},
    {GLSL(FMax, FMax), calculate_glsl_float},
    {GLSL(UMax, SMax), calculate_glsl_integer},
    {GLSL(FClamp, FClamp), calculate_glsl_float},
    {GLSL(UClamp, SClamp), calculate_glsl_integer},
    {GLSL(FMix, FMix), calculate_glsl_float},
    {GLSL(Step, Fma), calculate_glsl_float},
    {GLSL(Frexp, FrexpStruct), calculate_split},
    {GLSL(Ldexp, Ldexp), calculate_ldexp},
    {GLSL(PackSnorm4x8, PackDouble2x32), calculate_pack},
    {GLSL(UnpackSnorm2x16, UnpackDouble2x32), calculate_unpack},
    {GLSL(Length, Distance), calculate_geometry},
    {GLSL(Cross, Cross), calculate_cross},
    {GLSL(Normalize, Refract), calculate_geometry},
    {GLSL(FindILsb, FindUMsb), calculate_glsl_integer},
    {GLSL(NMin, NClamp), calculate_glsl_float},
    {0},
};

static Calculator *find_calculator(const Range *range, uint32_t number) {
  while (range->calculate && range->last < number) range++;
  return range->first <= number ? range->calculate : NULL;
}

static bool find_shape(const Module *module, Id type, Shape *shape) {
  const bool matrix = opcode_of(module, type) == SpvOpTypeMatrix;
  *shape = (Shape){type_info(module, matrix ? operand_of(module, type, 0) : type).numeric,
                   matrix ? operand_of(module, type, 1) : 1};
  return shape->numeric.kind && shape->numeric.components <= MAX_COMPONENTS &&
         shape->columns <= MAX_COMPONENTS;
}

static bool find_shapes(const Module *module, Operands operands, Calculation *calculation) {
  Id type = type_at(module, calculation->at);
  if (calculation->calculate == calculate_split) {
    /* The shape of the second part goes where a second operand's would. */
    const Id second = operands.count > 1 ? pointee_of(module, operands.items[1].word)
                                         : member_type(module, type, 1);
    if (!find_shape(module, second, &calculation->shapes[1])) return false;
    if (operands.count == 1) type = member_type(module, type, 0);
    operands.count = MIN(operands.count, 1U);
  } else if (calculation->calculate == calculate_wide) {
    type = member_type(module, type, 0);
  }
  if (!operands.count || operands.count > MAX_CALCULATION_OPERANDS) return false;
  calculation->operand_count = operands.count;
  for (uint32_t i = 0; i < operands.count; i++) {
    calculation->operands[i] = operands.items[i].word;
    if (!find_shape(module, type_of(module, operands.items[i].word), &calculation->shapes[i])) {
      return false;
    }
  }
  return find_shape(module, type, &calculation->result);
}

static bool read_decorations(const Module *module, Calculation *calculation) {
  const Id id = result_at(module, calculation->at);
  if (!has_decoration(module, id, ANY_DECORATION)) return true;
  calculation->relaxed = has_decoration(module, id, SpvDecorationRelaxedPrecision);
  calculation->no_contraction = has_decoration(module, id, SpvDecorationNoContraction);
  calculation->no_signed_wrap = has_decoration(module, id, SpvDecorationNoSignedWrap);
  calculation->no_unsigned_wrap = has_decoration(module, id, SpvDecorationNoUnsignedWrap);
  uint32_t mode = 0;
  if (find_decoration(module, id, WHOLE, SpvDecorationFPRoundingMode, &mode)) {
    if (calculation->number != SpvOpFConvert || mode != SpvFPRoundingModeRTZ) return false;
    calculation->calculate = calculate_narrowing_toward_zero;
  }
  return !has_decoration(module, id, SpvDecorationSaturatedConversion);
}

bool prepare_calculation(const Module *module, Handle handle, Calculation *calculation) {
  uint32_t number = opcode_at(module, handle);
  Operands operands = operands_at(module, handle);
  const bool glsl = is_extended(module, handle, "GLSL.std.450");
  if (glsl || number == SpvOpSpecConstantOp) {
    const uint32_t skipped = glsl ? 2 : 1;
    number = operand_at(module, handle, skipped - 1);
    operands = (Operands){operands.items + skipped, operands.count - skipped};
  }
  Calculator *calculate = find_calculator(glsl ? glsl_ranges : core_ranges, number);
  if (!calculate) return false;
  const TargetEnv *target = module->environment.target;
  *calculation =
      (Calculation){calculate, handle, number, .vulkan = target && target->client == CLIENT_VULKAN,
                    .is_core = !glsl};
  return find_shapes(module, operands, calculation) && read_decorations(module, calculation);
}
