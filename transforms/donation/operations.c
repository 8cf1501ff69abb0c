/* The donated instructions that only compute, and the guards that keep them defined in live code.
 */
#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

#include "ir/declarations.h"
#include "transforms/donation/import.h"

typedef enum {
  GROWS = 1, /* A float result may be larger than the operands. */
  DEAD_ONLY = 2,
  WORDS_ONLY = 4, /* Vulkan wants 32 bits. */
  FRAGMENT_ONLY = 8,
} Trait;

/* `guards` has a letter for each operand, and its last goes for the rest:
 *
 *   - any value      p positive       n not negative      u between -1/2 and 1/2
 *   i a lane's index s a shift count  b below 16          > at least the operand before
 *   e above the operand before */
typedef struct {
  uint32_t first, last;
  const char *guards;
  uint32_t traits;
} Row;

#define CORE(first, last) SpvOp##first, SpvOp##last
#define GLSL(first, last) GLSLstd450##first, GLSLstd450##last

/* In both tables the first row that fits counts. */
static const Row core_rows[] = {
    {CORE(VectorExtractDynamic, VectorExtractDynamic), "-i"},
    {CORE(VectorInsertDynamic, VectorInsertDynamic), "--i"},
    {CORE(VectorShuffle, VectorShuffle), "-"},
    {CORE(Transpose, Transpose), "-"},
    {CORE(ConvertFToU, ConvertFToU), "p"},
    {CORE(ConvertSToF, ConvertUToF), "-", GROWS},
    {CORE(ConvertFToS, QuantizeToF16), "-"},
    {CORE(Bitcast, Bitcast), "-"},
    {CORE(SNegate, FNegate), "-"},
    {CORE(SRem, SMod), "np"},
    {CORE(UDiv, FMod), "-p", GROWS},
    {CORE(IAdd, SMulExtended), "-", GROWS},
    {CORE(Any, IsInf), "-"},
    {CORE(LogicalEqual, FUnordGreaterThanEqual), "-"},
    {CORE(ShiftRightLogical, ShiftLeftLogical), "-s"},
    {CORE(BitwiseOr, Not), "-"},
    {CORE(BitFieldInsert, BitFieldInsert), "--b", WORDS_ONLY},
    {CORE(BitFieldSExtract, BitCount), "-b", WORDS_ONLY},
    {CORE(DPdx, Fwidth), "-", DEAD_ONLY | WORDS_ONLY | FRAGMENT_ONLY},
};

static const Row glsl_rows[] = {
    {GLSL(SAbs, SAbs), "p"},
    {GLSL(Round, Fract), "-"},
    {GLSL(Radians, Degrees), "-", GROWS},
    {GLSL(Acosh, Acosh), "-", DEAD_ONLY},
    {GLSL(Atan2, Atan2), "-p"},
    {GLSL(Pow, Pow), "pu"},
    {GLSL(Sin, Exp), "u"},
    {GLSL(Exp2, Exp2), "u"},
    {GLSL(Log, InverseSqrt), "p"},
    {GLSL(Determinant, Determinant), "-", GROWS},
    {GLSL(ModfStruct, SMax), "-"},
    {GLSL(FClamp, SClamp), "-->"},
    {GLSL(SmoothStep, SmoothStep), "-e-"},
    {GLSL(FMix, Fma), "-", GROWS},
    {GLSL(PackSnorm4x8, PackHalf2x16), "-"},
    {GLSL(UnpackSnorm2x16, UnpackUnorm2x16), "-"},
    {GLSL(UnpackSnorm4x8, UnpackDouble2x32), "-"},
    {GLSL(Normalize, Normalize), "p"},
    {GLSL(Length, Reflect), "-", GROWS},
    {GLSL(FindILsb, FindUMsb), "-"},
    {GLSL(Round, NClamp), "-", DEAD_ONLY},
};

static const Row *find_row(const Row *rows, size_t count, uint32_t number) {
  for (size_t i = 0; i < count; i++) {
    if (number >= rows[i].first && number <= rows[i].last) return &rows[i];
  }
  return NULL;
}

static Id glsl_set(Module *module) {
  static const char name[16] = "GLSL.std.450";
  FOR_EACH_IN_SECTION (handle, module, SECTION_IMPORTS) {
    if (string_starts_with(module, handle, 0, name)) return result_at(module, handle);
  }
  Operand words[sizeof name / 4] = {{0}};
  for (size_t i = 0; i < sizeof name; i++) words[i / 4].word |= (uint32_t)name[i] << i % 4 * 8;
  const Id set = module_fresh_id(module);
  module_append(module, SECTION_IMPORTS, SpvOpExtInstImport, 0, set,
                (Operands){words, LENGTH(words)});
  return set;
}

/* Guards. Each gives a value of the type that it is given. */

/* `y` and `z` may be 0. */
static Id glsl(Import *import, uint32_t number, Id x, Id y, Id z) {
  const Operand operands[] = {ID(glsl_set(import->module)), LITERAL(number), ID(x), ID(y), ID(z)};
  return emit(import, SpvOpExtInst, type_of(import->module, x),
              (Operands){operands, z   ? 5
                                   : y ? 4
                                       : 3});
}

static Id combine(Import *import, SpvOp opcode, Id x, uint64_t bits) {
  const Id constant = intern_constant(import->module, numeric_of(import->module, x), bits);
  return emit(import, opcode, type_of(import->module, x), OPERANDS(ID(x), ID(constant)));
}

static Id mask(Import *import, Id x, uint64_t ones) {
  uint64_t bits = 0;
  if (!constant_bits(import->module, x, &bits)) return combine(import, SpvOpBitwiseAnd, x, ones);
  return intern_constant(import->module, numeric_of(import->module, x), bits & ones);
}

Id clamp_index(Import *import, Id index, uint32_t count) {
  Module *module = import->module;
  const Numeric numeric = numeric_of(module, index);
  uint64_t bits = 0;
  if (constant_bits(module, index, &bits)) return intern_constant(module, numeric, bits % count);
  if (!(count & (count - 1))) return mask(import, index, count - 1);
  return glsl(import, GLSLstd450UMin, index, intern_constant(module, numeric, count - 1), 0);
}

static Id clamp_float(Import *import, Id x, int exponent) {
  const Numeric numeric = numeric_of(import->module, x);
  const Id low = power_of_two(import, numeric, exponent, true);
  return glsl(import, GLSLstd450FClamp, x, low, power_of_two(import, numeric, exponent, false));
}

static Id make_positive(Import *import, Id x) {
  enum { SMALLEST_EXPONENT = -8 };
  const Numeric numeric = numeric_of(import->module, x);
  if (numeric.kind == FLOATING) {
    const Id size = glsl(import, GLSLstd450FAbs, x, 0, 0);
    return glsl(import, GLSLstd450FMax, size,
                power_of_two(import, numeric, SMALLEST_EXPONENT, false), 0);
  }
  uint64_t bits = 0;
  x = mask(import, x, width_mask(numeric.width - 1));
  return constant_bits(import->module, x, &bits) && bits ? x
                                                         : combine(import, SpvOpBitwiseOr, x, 1);
}

/* `operand` points among the instruction's values, of which `first` is the first. */
static Id guard(Import *import, char letter, uint32_t number, Id first, const Operand *operand) {
  const Numeric numeric = numeric_of(import->module, first);
  const Id x = operand->word;
  if (letter == 'i') return clamp_index(import, x, numeric.lanes);
  switch (import->live ? letter : '-') {
    case 'p': return make_positive(import, x);
    case 'n': return mask(import, x, width_mask(numeric.width - 1));
    case 'u': return clamp_float(import, x, -1);
    case 's': return mask(import, x, numeric.width - 1);
    case 'b': return mask(import, x, 15);
    case '>':
      return glsl(import, number - GLSLstd450FClamp + GLSLstd450FMax, x, operand[-1].word, 0);
    case 'e': {
      const Id gap = make_positive(import, x);
      return emit(import, SpvOpFAdd, type_of(import->module, x), OPERANDS(operand[-1], ID(gap)));
    }
    default: return x;
  }
}

/* Copying. */

static bool is_allowed(const Import *import, const Row *row, SpvOp opcode, Id type, Id first) {
  const Module *module = import->module;
  const Numeric result = type_info(module, type).numeric;
  const Numeric operand = numeric_of(module, first);
  if (((row->traits & WORDS_ONLY) && operand.width != 32) ||
      ((row->traits & FRAGMENT_ONLY) && !import->is_fragment)) {
    return false;
  }
  if (opcode == SpvOpSelect && module->version < SPIRV_VERSION(1, 4)) {
    return result.lanes == operand.lanes;
  }
  if (!import->live) return true;
  /* No one instruction clamps a matrix, or makes a small float of any bits. */
  return !(row->traits & DEAD_ONLY) &&
         !((row->traits & GROWS) && opcode_of(module, type) == SpvOpTypeMatrix) &&
         !(opcode == SpvOpBitcast && result.kind == FLOATING);
}

/* False if one is left out, or is a pointer. */
static bool import_values(Import *import, Handle handle, uint32_t start, ImportedOperands *list) {
  const Operands operands = operands_at(import->donor, handle);
  ARRAY_APPEND(*list, operands.items, operands.count);
  for (uint32_t i = start; i < list->count; i++) {
    Operand *operand = &list->items[i];
    if (operand->is_id) operand->word = import_id(import, operand->word);
    if (operand->is_id && !is_plain_value(import->module, operand->word)) return false;
    /* A shuffle's undefined lane. */
    if (!operand->is_id && operand->word == UINT32_MAX) operand->word = 0;
  }
  return list->count > start;
}

/* An entry point with FPFastMathDefault, which older headers lack, may reach no NoContraction. */
static bool allows_no_contraction(const Module *module) {
  enum { FP_FAST_MATH_DEFAULT = 6028 };
  FOR_EACH_IN_SECTION (mode, module, SECTION_EXECUTION_MODES) {
    if (operand_at(module, mode, 1) == FP_FAST_MATH_DEFAULT) return false;
  }
  return true;
}

static void note_decoration(Import *import, Handle handle, Id copy, SpvDecoration decoration) {
  if (!has_decoration(import->donor, result_at(import->donor, handle), decoration)) return;
  ARRAY_PUSH(import->decorations, copy);
  ARRAY_PUSH(import->decorations, decoration);
}

Id import_operation(Import *import, Handle handle, Id type) {
  const Module *donor = import->donor;
  const SpvOp opcode = opcode_at(donor, handle);
  const uint32_t start = is_extended(donor, handle, "GLSL.std.450") ? 2 : 0;
  const uint32_t number = start ? operand_at(donor, handle, 1) : opcode;
  const Row *row = start ? find_row(glsl_rows, LENGTH(glsl_rows), number)
                         : find_row(core_rows, LENGTH(core_rows), number);
  ImportedOperands list = {0};
  Id result = 0;
  if (row && type && import_values(import, handle, start, &list) &&
      is_allowed(import, row, opcode, type, list.items[start].word)) {
    if (start) list.items[0].word = glsl_set(import->module);
    for (uint32_t i = start; i < list.count; i++) {
      const char letter = row->guards[MIN(i - start, strlen(row->guards) - 1)];
      list.items[i].word = guard(import, letter, number, list.items[start].word, &list.items[i]);
    }
    result = emit(import, opcode, type, (Operands){list.items, list.count});
    if (allows_no_contraction(import->module)) {
      note_decoration(import, handle, result, SpvDecorationNoContraction);
    }
    if (!import->live) note_decoration(import, handle, result, SpvDecorationRelaxedPrecision);
    if (import->live && (row->traits & GROWS) &&
        numeric_of(import->module, result).kind == FLOATING) {
      result = clamp_float(import, result, LARGEST_EXPONENT);
    }
  }
  ARRAY_FREE(list);
  return result;
}
