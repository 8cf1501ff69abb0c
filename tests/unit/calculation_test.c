/* Single instructions against values that were worked out from the specifications. */
#include "run/calculation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ir/encoding.h"
#include "ir/grammar.h"
#include "tests/support/fixture.h"

enum { MAX_CELLS = 16, GLSL_SET = 9, EARLIER = 1000 };

/* A value is a type, such as u8, s32x2 or f32x3x2 (two columns of three), and then its cells. A
 * float may be "#" and its bits. "?" is undefined from EARLIER, and "!" is made so by the
 * instruction. Commas part operands, and the members of a result. */
typedef struct {
  const char *instruction, *operands, *result;
  const char *fault; /* Part of the undefined behaviour's text. */
  SpvDecoration decoration;
} Row;

/* Decoration 0 is RelaxedPrecision, and a row's 0 means none. */
#define RELAXED SpvDecorationMax
#define SIGNED_WRAP SpvDecorationNoSignedWrap
#define UNSIGNED_WRAP SpvDecorationNoUnsignedWrap
#define TOWARD_ZERO SpvDecorationFPRoundingMode

static const Row integers[] = {
    {"OpIAdd", "u8x3 255 1 ?, u8x3 1 2 3", "u8x3 0 3 ?"},
    {"OpISub", "u16 0, u16 1", "u16 65535"},
    {"OpIMul", "u64 0x100000001, u64 0x100000001", "u64 0x200000001"},
    {"OpSNegate", "s8x2 -128 5", "s8x2 -128 -5"},
    {"OpIAdd", "s8x2 126 -127, s8x2 1 -1", "s8x2 127 -128", NULL, SIGNED_WRAP},
    {"OpIAdd", "s8 127, s8 1", "s8 !", "NoSignedWrap", SIGNED_WRAP},
    {"OpISub", "s32 -1, s32 0x80000000", "s32 0x7fffffff", NULL, SIGNED_WRAP},
    {"OpISub", "s32 0, s32 0x80000000", "s32 !", "NoSignedWrap", SIGNED_WRAP},
    {"OpIMul", "s64 -0x100000000, s64 0x80000000", "s64 0x8000000000000000", NULL, SIGNED_WRAP},
    {"OpIMul", "s64 0x100000000, s64 0x80000000", "s64 !", "NoSignedWrap", SIGNED_WRAP},
    {"OpSNegate", "s16 -32768", "s16 !", "NoSignedWrap", SIGNED_WRAP},
    {"OpShiftLeftLogical", "s8 -1, u32 7", "s8 -128", NULL, SIGNED_WRAP},
    {"OpShiftLeftLogical", "s8 1, u32 7", "s8 !", "NoSignedWrap", SIGNED_WRAP},
    {"SAbs", "s8 -128", "s8 !", "NoSignedWrap", SIGNED_WRAP},
    {"OpIAdd", "u64 -2, u64 1", "u64 -1", NULL, UNSIGNED_WRAP},
    {"OpIAdd", "u64 -1, u64 1", "u64 !", "NoUnsignedWrap", UNSIGNED_WRAP},
    {"OpISub", "u8 1, u8 2", "u8 !", "NoUnsignedWrap", UNSIGNED_WRAP},
    {"OpIMul", "u8x2 15 16, u8x2 17 16", "u8x2 255 !", "NoUnsignedWrap", UNSIGNED_WRAP},
    {"OpShiftLeftLogical", "u8x2 1 2, u8x2 7 7", "u8x2 128 !", "NoUnsignedWrap", UNSIGNED_WRAP},
    {"OpUDiv", "u32x2 -1 ?, u32x2 2 2", "u32x2 0x7fffffff ?"},
    {"OpSDiv", "s32x3 -7 7 ?, s32x3 2 -2 -1", "s32x3 -3 -3 ?"},
    {"OpUMod", "u8 200, u8 7", "u8 4"},
    {"OpSRem", "s32x3 7 -7 7, s32x3 3 3 -3", "s32x3 1 ! !"},
    {"OpSMod", "s32x3 7 -7 7, s32x3 3 3 -3", "s32x3 1 ! !"},
    {"OpUDiv", "u32x2 4 4, u32x2 2 0", "u32x2 2 !", "by zero"},
    {"OpUMod", "u32 ?, u32 0", "u32 ?", "by zero"},
    {"OpSDiv", "s32 1, s32 ?", "s32 ?", "undefined value"},
    {"OpSDiv", "s8 -128, s8 -1", "s8 !", "by -1"},
    {"OpSRem", "s64 0x8000000000000000, s64 -1", "s64 !", "by -1"},
    {"OpIAddCarry", "u32x2 -1 1, u32x2 2 2", "u32x2 1 3, u32x2 1 0"},
    {"OpISubBorrow", "u8x2 1 ?, u8x2 2 2", "u8x2 255 ?, u8x2 1 ?"},
    {"OpUMulExtended", "u64 -1, u64 -1", "u64 1, u64 -2"},
    {"OpSMulExtended", "s64x2 -1 -2, s64x2 -1 3", "s64x2 1 -6, s64x2 0 -1"},
    {"OpSMulExtended", "s8 -128, s8 -128", "s8 0, s8 64"},
    {"OpULessThan", "s8x2 -1 1, s8x2 1 -1", "b1x2 0 1"},
    {"OpSLessThan", "u8x2 -1 1, u8x2 1 -1", "b1x2 1 0"},
    {"OpSGreaterThanEqual", "s64x2 -1 -1, s64x2 -1 0", "b1x2 1 0"},
    {"OpLogicalNot", "b1x2 0 1", "b1x2 1 0"},
    {"OpLogicalNotEqual", "b1x2 0 1, b1x2 1 1", "b1x2 1 0"},
    {"OpShiftRightArithmetic", "u16x3 0x8000 0x4000 1, u8x3 15 14 16", "u16x3 -1 1 !"},
    {"OpShiftRightLogical", "s64x2 -1 1, s8x2 63 -1", "s64x2 1 !"},
    {"OpShiftLeftLogical", "u32x2 3 1, u64x2 31 0x100000000", "u32x2 0x80000000 !"},
    {"OpBitFieldInsert", "u32x2 0 -1, u32x2 -1 0, u8 4, u8 8", "u32x2 0xff0 0xfffff00f"},
    {"OpBitFieldInsert", "u64 5, u64 9, u32 64, u32 0", "u64 5"},
    {"OpBitFieldInsert", "u64 5, u64 9, u32 0, u32 64", "u64 9"},
    {"OpBitFieldSExtract", "u32x2 0xa0 0x50, u32 4, u32 4", "u32x2 -6 5"},
    {"OpBitFieldSExtract", "u32 -1, u32 32, u32 0", "u32 0"},
    {"OpBitFieldUExtract", "u32 -1, u32 31, u32 2", "u32 !"},
    {"OpBitFieldUExtract", "u32 -1, u64 2, u64 -1", "u32 !"},
    {"OpBitReverse", "u16 0x1234", "u16 0x2c48"},
    {"OpBitCount", "u64 -2", "u8 63"},
    {"SAbs", "s8x2 -128 -3", "s8x2 -128 3"},
    {"SSign", "s16x3 -9 0 9", "s16x3 -1 0 1"},
    {"UMin", "u8 -1, u8 1", "u8 1"},
    {"SMin", "u8 -1, u8 1", "u8 -1"},
    {"SClamp", "s8x3 -9 9 0, s8x3 -1 -1 1, s8x3 1 1 -1", "s8x3 -1 1 !"},
    {"UClamp", "u8x2 9 0, u8x2 1 -1, u8x2 -1 1", "u8x2 9 !"},
    {"FindILsb", "u32x2 0 24", "s32x2 -1 3"},
    {"FindSMsb", "s32x4 0 -1 -3 24", "s32x4 -1 -1 1 4"},
    {"FindUMsb", "u32x2 0 -1", "s32x2 -1 31"},
};

static const Row conversions[] = {
    {"OpSConvert", "u8 0x80", "u64 -128"},
    {"OpUConvert", "s8 -1", "u32 255"},
    {"OpConvertFToU", "f32x3 -0.75 255.5 ?", "u8x3 0 255 ?"},
    {"OpConvertFToU", "f32 -1", "u32 !", "cannot hold"},
    {"OpConvertFToS", "f64 -0x1p63", "s64 0x8000000000000000"},
    {"OpConvertFToS", "f64 0x1p63", "s64 !", "cannot hold"},
    {"OpConvertFToS", "f16 nan", "s32 !", "NaN"},
    {"OpConvertSToF", "u8 0x80", "f16 -128"},
    {"OpConvertUToF", "u32x2 0x1000001 0x1000003", "f32x2 0x1000000 0x1000004"},
    /* Rounding by way of a double would make this a tie, and go down. */
    {"OpConvertUToF", "u64 0x8000008000000001", "f32 0x1.000002p63"},
    {"OpConvertSToF", "s64x2 0x8000000000000000 -0x20000000000003",
     "f64x2 -0x1p63 -0x20000000000004"},
    {"OpFConvert", "f32x4 65519 65520 0x1.006p0 0x1p-24", "f16x4 #7bff #7c00 #3c02 #1"},
    {"OpFConvert", "f32x3 1e9 -0x1.007p0 inf", "f16x3 #7bff #bc01 inf", NULL, TOWARD_ZERO},
    {"OpQuantizeToF16", "f32x4 0x1.001p0 1e5 -1e-5 nan", "f32x4 1 inf -0 nan"},
    {"OpBitcast", "f32 #7f800001", "u32 0x7f800001"},
    {"OpBitcast", "u8x4 1 2 3 ?", "u16x2 0x201 ?"},
    {"OpBitcast", "u64 0x3c00400042004400", "f16x4 4 3 2 1"},
    {"OpSelect", "b1x3 1 0 ?, u8x3 1 ? 3, u8x3 ? 5 6", "u8x3 1 5 ?"},
    {"OpSelect", "b1 0, f32x2x2 ? ? ? ?, f32x2x2 1 2 3 4", "f32x2x2 1 2 3 4"},
    {"OpAny", "b1x3 0 1 0", "b1 1"},
    {"OpAll", "b1x3 1 1 0", "b1 0"},
    {"OpAll", "b1x2 1 ?", "b1 ?"},
    {"OpVectorExtractDynamic", "u8x3 ? 2 ?, u64 1", "u8 2"},
    {"OpVectorExtractDynamic", "u8x3 1 2 3, s8 -1", "u8 !", "out of range"},
    {"OpVectorInsertDynamic", "u8x3 ? 2 ?, u8 7, u32 2", "u8x3 ? 2 7"},
    {"OpVectorInsertDynamic", "u8x2 1 2, u8 7, u32 ?", "u8x2 ! !", "undefined"},
    {"PackSnorm4x8", "f32x4 -2 1 0.25 0", "u32 0x00207f81"},
    {"PackUnorm2x16", "f32x2 0.25 2", "u32 0xffff4000"},
    {"PackHalf2x16", "f32x2 1 -2", "u32 0xc0003c00"},
    {"PackHalf2x16", "f32x2 1 ?", "u32 ?"},
    {"PackDouble2x32", "u32x2 1 0x3ff00000", "f64 0x1.0000000000001p0"},
    {"PackDouble2x32", "u32x2 0 0x7ff00000", "f64 !"},
    {"UnpackSnorm2x16", "u32 0x7fff8000", "f32x2 -1 1"},
    {"UnpackUnorm4x8", "u32 0x00ff3300", "f32x4 0 0.2 1 0"},
    {"UnpackHalf2x16", "u32 0xc0003c00", "f32x2 1 -2"},
    {"UnpackDouble2x32", "f64 -2", "u32x2 0 0xc0000000"},
};

static const Row floats[] = {
    {"OpFAdd", "f16x3 2048 2048 inf, f16x3 1 3 -inf", "f16x3 2048 2052 nan"},
    {"OpFMul", "f32 0x1p-126, f32 0.5", "f32 #400000"},
    {"OpFDiv", "f32x2 1 -1, f32x2 3 0", "f32x2 #3eaaaaab -inf"},
    {"OpFNegate", "f64 0", "f64 -0"},
    {"OpFRem", "f32x3 -7 7 1, f32x3 3 -3 0", "f32x3 -1 1 !"},
    {"OpFMod", "f32x3 -7 7 1, f32x3 3 -3 -0", "f32x3 2 -2 !"},
    {"OpFOrdNotEqual", "f32x3 nan 0 1, f32x3 1 -0 2", "b1x3 0 0 1"},
    {"OpFUnordLessThan", "f32x3 nan 1 1, f32x3 1 1 2", "b1x3 1 0 1"},
    {"OpIsInf", "f16x3 -inf nan 1", "b1x3 1 0 0"},
    {"OpIsNan", "f16x3 -inf nan 1", "b1x3 0 1 0"},
    {"RoundEven", "f32x3 2.5 3.5 -0.5", "f32x3 2 4 -0"},
    {"Fract", "f32x2 -0.25 3", "f32x2 0.75 0"},
    {"Degrees", "f32 #40490fdb", "f32 180"},
    {"Sin", "f32 1", "f32 0.8414709848"},
    {"Tan", "f32 1", "f32 1.5574077247"},
    {"Sinh", "f32 1", "f32 1.1752011936"},
    {"Cosh", "f32 1", "f32 1.5430806348"},
    {"Tanh", "f32 1", "f32 0.7615941560"},
    {"Asinh", "f32 1", "f32 0.8813735870"},
    {"Asin", "f32x2 1 1.5", "f32x2 1.5707963268 !"},
    {"Acos", "f32x2 0.5 -1.5", "f32x2 1.0471975512 !"},
    {"Acosh", "f32x3 1 2 0.5", "f32x3 0 1.3169578969 !"},
    {"Atanh", "f32x2 0.5 -1", "f32x2 0.5493061443 !"},
    {"Atan2", "f32x2 0 0, f32x2 -1 -0", "f32x2 3.1415926536 !"},
    {"Pow", "f32x4 2 0 0 -2, f32x4 10 1 0 2", "f32x4 1024 0 ! !"},
    {"Log", "f32x2 2 0", "f32x2 0.6931471806 !"},
    {"Log2", "f32x2 8 -1", "f32x2 3 !"},
    {"Sqrt", "f64x3 2 -0 -1", "f64x3 #3ff6a09e667f3bcd -0 !"},
    {"InverseSqrt", "f16x2 4 0", "f16x2 0.5 !"},
    {"FClamp", "f32x2 5 5, f32x2 1 2, f32x2 1 1", "f32x2 1 !"},
    {"NMin", "f32x2 nan 1, f32x2 2 nan", "f32x2 2 1"},
    {"NClamp", "f32x2 nan 0, f32x2 1 2, f32x2 2 1", "f32x2 1 !"},
    {"FMix", "f32 2, f32 10, f32 0.25", "f32 4"},
    {"Step", "f32x2 1 1, f32x2 1 0.5", "f32x2 1 0"},
    {"SmoothStep", "f32x2 0 1, f32x2 4 1, f32x2 1 1", "f32x2 0.15625 !"},
    {"Fma", "f32 0x1.000002p0, f32 0x1.000002p0, f32 -0x1.000004p0", "f32 0x1p-46"},
    {"ModfStruct", "f32x2 -1.25 ?", "f32x2 -0.25 ?, f32x2 -1 ?"},
    {"FrexpStruct", "f64x3 0.125 0 inf", "f64x3 0.5 0 !, s32x3 -2 0 !"},
    {"Ldexp", "f32x4 3 0.5 1 0, s32x4 -1 128 128 129", "f32x4 1.5 0x1p127 ! !"},
    {"OpVectorTimesScalar", "f32x2 1 ?, f32 3", "f32x2 3 ?"},
    {"OpMatrixTimesScalar", "f32x2x2 1 2 3 4, f32 2", "f32x2x2 2 4 6 8"},
    {"OpDot", "f32x3 1 2 3, f32x3 4 5 6", "f32 32"},
    {"OpMatrixTimesVector", "f32x2x3 1 2 3 ? 5 6, f32x3 1 10 100", "f32x2 531 ?"},
    {"OpVectorTimesMatrix", "f32x2 1 10, f32x2x3 1 2 3 ? 5 6", "f32x3 21 ? 65"},
    {"OpMatrixTimesMatrix", "f32x2x3 1 2 3 4 5 6, f32x3x2 1 0 1 0 1 1", "f32x2x2 6 8 8 10"},
    {"OpOuterProduct", "f32x2 1 2, f32x3 3 4 ?", "f32x2x3 3 6 4 8 ? ?"},
    {"Determinant", "f32x3x3 2 0 1 1 3 2 1 1 4", "f32 18"},
    {"Determinant", "f32x4x4 0 2 0 0 3 0 0 0 0 0 1 2 0 0 3 4", "f32 12"},
    {"MatrixInverse", "f32x2x2 1 2 3 4", "f32x2x2 -2 1 1.5 -0.5"},
    {"MatrixInverse", "f32x2x2 1 2 2 4", "f32x2x2 ! ! ! !"},
    {"Length", "f16x2 300 400", "f16 500"},
    {"Distance", "f32x2 1 1, f32x2 4 ?", "f32 ?"},
    {"Normalize", "f32x2 3 -4", "f32x2 0.6 -0.8"},
    {"Cross", "f32x3 1 2 ?, f32x3 4 5 6", "f32x3 ? ? -3"},
    {"FaceForward", "f32x2 1 2, f32x2 1 0, f32x2 0 1", "f32x2 -1 -2"},
    {"Reflect", "f32x2 1 -1, f32x2 0 1", "f32x2 1 1"},
    {"Refract", "f32x2 0.75 -0.5, f32x2 0 1, f32 1", "f32x2 0.75 -0.5"},
    {"Refract", "f32x2 1 0, f32x2 0 1, f32 2", "f32x2 0 0"},
};

/* The first result is one that a driver may give, and the second one that none may. */
static const Row bounds[] = {
    {"OpFAdd", "f32 1, f32 2", "f32 3, f32 0x1.800002p1"},
    {"OpFAdd", "f32 1, f32 1e-30", "f32 0x1.000002p0, f32 1.00001"},
    {"OpFSub", "f64 1, f64 1e-30", "f64 0x1.fffffffffffffp-1, f64 0.99999999999"},
    {"OpFMul", "f32 0x1p-126, f32 0.5", "f32 0, f32 1e-36"},
    {"OpFMul", "f32 0x1p-127, f32 4", "f32 0, f32 1e-36"},
    {"OpFDiv", "f32 3, f32 2", "f32 0x1.800004p0, f32 1.50001"},
    {"OpConvertUToF", "u32 0x1000001", "f32 0x1000002, f32 0x1000010"},
    {"OpConvertUToF", "u32 0xffffff", "f32 0xffffff, f32 0x1000000"},
    {"OpFConvert", "f32 0x1.001p0", "f16 0x1.004p0, f16 1.01"},
    {"Sin", "f32 0", "f32 -0x1p-11, f32 0x1p-10"},
    {"Log", "f32 1", "f32 0x1p-21, f32 0x1p-20"},
    {"Round", "f32 2.5", "f32 3, f32 4"},
    {"Floor", "f32 2.5", "f32 2, f32 3"},
    {"FMin", "f32 0.1, f32 7", "f32 0.1, f32 0.10000001"},
    {"OpFAdd", "f32 1, f32 0x1p-12", "f32 0x1.004p0, f32 1.02", NULL, RELAXED},
    {"OpIAdd", "s32 0x7ffe, s32 1", "s32 0x7fff, s32 0x7ffe", NULL, RELAXED},
    {"OpDot", "f32x3 1e8 -1e8 1, f32x3 1 1 1", "f32 0, f32 1000"},
    {"Fma", "f32 0x1.000002p0, f32 0x1.000002p0, f32 -0x1.000004p0", "f32 0, f32 1e-5"},
    {"FMix", "f32 1e8, f32 1, f32 1", "f32 0, f32 1000"},
    {"OpFMod", "f32 6, f32 3", "f32 3, f32 4"},
    {"Sinh", "f32 1e-10", "f32 1e-7, f32 1e-5"},
    {"PackUnorm4x8", "f32x4 0.25 0 1 0", "u32 0xff0040, u32 0xff003f"},
};

/* These can give anything, or at least more than a bound can describe. */
static const Row unbounded[] = {
    {"OpFMul", "f16 300, f16 300", "f16 0"},
    {"Length", "f16x2 300 400", "f16 0"},
    {"OpFOrdEqual", "f32 nan, f32 1", "b1 0"},
    {"OpIsInf", "f32 inf", "b1 0"},
    {"OpFOrdGreaterThan", "f32 0x1p-130, f32 0", "b1 0"},
    {"OpBitcast", "f32 -0", "u32 0"},
    {"PackUnorm4x8", "f32x4 0.5 0 1 0", "u32 0"},
    {"OpIAdd", "s32 0x7fff, s32 1", "s32 0", NULL, RELAXED},
    {"OpUGreaterThan", "u32 0x10000, u32 2", "b1 0", NULL, RELAXED},
};

typedef struct {
  Id type;
  Cell cells[2 * MAX_CELLS];
  uint32_t count;
} Parsed;

typedef struct {
  Module module;
  Handle at;
  Parsed operands[MAX_CALCULATION_OPERANDS], expected;
  Calculation calculation;
} Example;

static Id declare(Module *module, SpvOp opcode, Id type, Operands operands) {
  const Id id = module_fresh_id(module);
  module_append(module, SECTION_GLOBALS, opcode, type, id, operands);
  return id;
}

/* Appends a value's cells, and moves the text on to the next value. */
static void parse_value(Module *module, const char **text, Parsed *value) {
  const char kind = **text;
  char *next = NULL;
  const uint32_t width = (uint32_t)strtoul(*text + 1, &next, 10);
  value->type = kind == 'b'   ? declare(module, SpvOpTypeBool, 0, NO_OPERANDS)
                : kind == 'f' ? declare(module, SpvOpTypeFloat, 0, OPERANDS(LITERAL(width)))
                              : declare(module, SpvOpTypeInt, 0,
                                        OPERANDS(LITERAL(width), LITERAL(kind == 's')));
  for (SpvOp opcode = SpvOpTypeVector; *next == 'x'; opcode = SpvOpTypeMatrix) {
    const uint32_t count = (uint32_t)strtoul(next + 1, &next, 10);
    value->type = declare(module, opcode, 0, OPERANDS(ID(value->type), LITERAL(count)));
  }
  while (*next == ' ') {
    Cell *cell = &value->cells[value->count++];
    if (next[1] == '?' || next[1] == '!') {
      cell->undefined = next[1] == '?' ? EARLIER : UINT32_MAX;
      next += 2;
    } else if (next[1] == '#') {
      cell->bits = strtoull(next + 2, &next, 16);
    } else {
      cell->bits = kind == 'f' ? float_to_bits(strtod(next, &next), width)
                               : strtoull(next, &next, 0) & width_mask(width);
    }
  }
  *text = *next ? next + 2 : next;
}

static void start_module(Module *module, const char *target) {
  static const char assembly[] =
      "OpCapability Shader %9 = OpExtInstImport \"GLSL.std.450\" OpMemoryModel Logical GLSL450\n"
      "OpEntryPoint GLCompute %1 \"main\" OpExecutionMode %1 LocalSize 1 1 1 %2 = OpTypeVoid\n"
      "%3 = OpTypeFunction %2 %1 = OpFunction %2 None %3 %4 = OpLabel OpReturn OpFunctionEnd";
  Environment environment = {0};
  Words words = {0};
  Error error;
  assert_true(environment_set_target(&environment, target, &error));
  assert_true(decode_module(assembly, strlen(assembly), &environment, &words, &error));
  assert_true(module_read(module, &words, environment, &error));
  ARRAY_FREE(words);
}

static void decorate(Module *module, Id id, SpvDecoration decoration) {
  const Operand operands[] = {
      ID(id), LITERAL(decoration == RELAXED ? SpvDecorationRelaxedPrecision : decoration),
      LITERAL(SpvFPRoundingModeRTZ)};
  module_append(module, SECTION_ANNOTATIONS, SpvOpDecorate, 0, 0,
                (Operands){operands, decoration == TOWARD_ZERO ? 3 : 2});
}

/* Several values in the row's result make a struct if `as_struct`. */
static bool prepare_example(Example *example, const Row *row, const char *target, bool as_struct) {
  *example = (Example){0};
  Module *module = &example->module;
  start_module(module, target);
  uint32_t number = 0;
  const bool glsl = enumerant_value(glsl_names, row->instruction, &number);
  assert_true(glsl || enumerant_value(opcode_names, row->instruction, &number));
  Operand operands[2 + MAX_CALCULATION_OPERANDS] = {ID(GLSL_SET), LITERAL(number)};
  uint32_t count = glsl ? 2 : 0;
  const char *text = row->operands;
  for (Parsed *operand = example->operands; *text; operand++) {
    parse_value(module, &text, operand);
    operands[count++] = ID(declare(module, SpvOpUndef, operand->type, NO_OPERANDS));
  }
  text = row->result;
  parse_value(module, &text, &example->expected);
  Id type = example->expected.type;
  if (*text) {
    parse_value(module, &text, &example->expected);
    if (as_struct) {
      type = declare(module, SpvOpTypeStruct, 0, OPERANDS(ID(type), ID(example->expected.type)));
    }
  }
  const Id result =
      declare(module, glsl ? SpvOpExtInst : (SpvOp)number, type, (Operands){operands, count});
  if (row->decoration) decorate(module, result, row->decoration);
  example->at = definition_of(module, result);
  return prepare_calculation(module, example->at, &example->calculation);
}

static const char *calculate(const Example *example, Rounding rounding, Cell *result) {
  const Cell *operands[MAX_CALCULATION_OPERANDS];
  for (uint32_t i = 0; i < MAX_CALCULATION_OPERANDS; i++) operands[i] = example->operands[i].cells;
  return example->calculation.calculate(&example->calculation, rounding, operands, result);
}

static void check_cell(const Row *row, const Example *example, const Cell *result, uint32_t i) {
  Cell expected = example->expected.cells[i];
  if (expected.undefined == UINT32_MAX) expected.undefined = example->at;
  if (result[i].bits == expected.bits && result[i].undefined == expected.undefined &&
      !result[i].object) {
    return;
  }
  fail_msg("%s %s: cell %u has bits %llx and is undefined from %u, but %s was expected",
           row->instruction, row->operands, i, (unsigned long long)result[i].bits,
           result[i].undefined, row->result);
}

static void check_rows(const Row *rows, size_t count, const char *target) {
  for (const Row *row = rows; row < rows + count; row++) {
    Example example;
    if (!prepare_example(&example, row, target, true)) fail_msg("%s is refused", row->instruction);
    Cell result[2 * MAX_CELLS];
    memset(result, 0xFF, sizeof result);
    const char *fault = calculate(&example, ROUNDING_EXACT, result);
    if (row->fault ? !fault || !strstr(fault, row->fault) : fault != NULL) {
      fail_msg("%s %s: %s", row->instruction, row->operands, fault ? fault : "no fault");
    }
    for (uint32_t i = 0; i < example.expected.count; i++) check_cell(row, &example, result, i);
    assert_int_equal(result[example.expected.count].object, UINT32_MAX);
    module_free(&example.module);
  }
}

static void results_are_those_specified(void **state) {
  (void)state;
  check_rows(integers, LENGTH(integers), "vulkan1.1");
  check_rows(conversions, LENGTH(conversions), "vulkan1.1");
  check_rows(floats, LENGTH(floats), "vulkan1.1");
}

static void remainders_of_negatives_are_defined_outside_vulkan(void **state) {
  (void)state;
  static const Row rows[] = {
      {"OpSRem", "s8x4 -7 7 -7 -6, s8x4 3 -3 -3 3", "s8x4 -1 1 -1 0"},
      {"OpSMod", "s8x4 -7 7 -7 -6, s8x4 3 -3 -3 3", "s8x4 2 -2 -1 0"},
  };
  check_rows(rows, LENGTH(rows), "spv1.3");
}

static double distance(Numeric numeric, const Cell *a, const Cell *b) {
  if (numeric.kind != FLOATING) return a->bits != b->bits;
  return fabs(float_from_bits(a->bits, numeric.width) - float_from_bits(b->bits, numeric.width));
}

static void bounds_admit_what_is_legal_and_little_more(void **state) {
  (void)state;
  for (const Row *row = bounds; row < bounds + LENGTH(bounds); row++) {
    Example example;
    Cell result;
    assert_true(prepare_example(&example, row, "vulkan1.1", false));
    assert_null(calculate(&example, ROUNDING_NEAREST, &result));
    const Numeric numeric = example.calculation.result.numeric;
    if (distance(numeric, &result, &example.expected.cells[0]) > result.bound.error ||
        distance(numeric, &result, &example.expected.cells[1]) <= result.bound.error) {
      fail_msg("%s %s has an error of %g", row->instruction, row->operands, result.bound.error);
    }
    module_free(&example.module);
  }
}

static void what_may_be_assumed_away_is_unbounded(void **state) {
  (void)state;
  for (const Row *row = unbounded; row < unbounded + LENGTH(unbounded); row++) {
    Example example;
    Cell result;
    assert_true(prepare_example(&example, row, "vulkan1.1", false));
    assert_null(calculate(&example, ROUNDING_NEAREST, &result));
    if (!isinf(result.bound.error)) fail_msg("%s %s is bounded", row->instruction, row->operands);
    module_free(&example.module);
  }
}

static void no_contraction_rounds_once_in_the_mode_given(void **state) {
  (void)state;
  static const Row row = {"OpFSub", "f32 -1, f32 1e-30", "f32 -1", NULL,
                          SpvDecorationNoContraction};
  static const double results[] = {[ROUNDING_NEAREST] = -1,
                                   [ROUNDING_UP] = -1,
                                   [ROUNDING_DOWN] = -0x1.000002p0,
                                   [ROUNDING_TOWARD_ZERO] = -1};
  Example example;
  assert_true(prepare_example(&example, &row, "vulkan1.1", false));
  for (Rounding rounding = ROUNDING_NEAREST; rounding < ROUNDING_ANY; rounding++) {
    Cell result;
    assert_null(calculate(&example, rounding, &result));
    assert_int_equal(result.bits, float_to_bits(results[rounding], 32));
    assert_false(is_inexact(&result));
  }
  module_free(&example.module);
}

static void what_is_not_modelled_is_refused(void **state) {
  (void)state;
  static const Row rows[] = {
      {"InterpolateAtCentroid", "f32 1", "f32 1"},
      {"OpCopyObject", "f32 1", "f32 1"},
      {"OpIsFinite", "f32 1", "b1 1"},
      {"OpSelect", "b1 1, u8 1, u8 1", "u8 1, u8 1"},
      {"OpConvertUToF", "u32 1", "f32 1", NULL, TOWARD_ZERO},
      {"OpSConvert", "u32 1", "u8 1", NULL, SpvDecorationSaturatedConversion},
  };
  for (const Row *row = rows; row < rows + LENGTH(rows); row++) {
    Example example;
    if (prepare_example(&example, row, "vulkan1.1", true)) {
      fail_msg("%s is accepted", row->instruction);
    }
    module_free(&example.module);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(results_are_those_specified),
      cmocka_unit_test(remainders_of_negatives_are_defined_outside_vulkan),
      cmocka_unit_test(bounds_admit_what_is_legal_and_little_more),
      cmocka_unit_test(what_may_be_assumed_away_is_unbounded),
      cmocka_unit_test(no_contraction_rounds_once_in_the_mode_given),
      cmocka_unit_test(what_is_not_modelled_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
