/* Donated instructions that only compute, and the guards that keep them defined in live code. */
#include <string.h>

#include "ir/declarations.h"
#include "transforms/core/expression.h"
#include "transforms/core/operation.h"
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
  Operation first, last;
  const char *guards;
  uint32_t traits;
} Row;

#define CORE(first, last) SpvOp##first, SpvOp##last
#define GLSL(first, last) EXTENDED(first), EXTENDED(last)

/* The first row that fits counts. */
static const Row rows[] = {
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

static const Row *find_row(Operation operation) {
  for (size_t i = 0; i < LENGTH(rows); i++) {
    if (operation >= rows[i].first && operation <= rows[i].last) return &rows[i];
  }
  return NULL;
}

/* Guards. Each gives a value of the type that it is given. */

static Id combine(Import *import, Operation operation, Id x, Id y) {
  return build_operation(&import->builder, operation, type_of(import->module, x),
                         OPERANDS(ID(x), ID(y)));
}

static Id combine_with_bits(Import *import, Operation operation, Id x, uint64_t bits) {
  return combine(import, operation, x,
                 intern_constant(import->module, numeric_of(import->module, x), bits));
}

static Id mask(Import *import, Id x, uint64_t ones) {
  uint64_t bits = 0;
  if (!constant_bits(import->module, x, &bits)) {
    return combine_with_bits(import, SpvOpBitwiseAnd, x, ones);
  }
  return intern_constant(import->module, numeric_of(import->module, x), bits & ones);
}

Id clamp_index(Import *import, Id index, uint32_t count) {
  Module *module = import->module;
  const Numeric numeric = numeric_of(module, index);
  uint64_t bits = 0;
  if (constant_bits(module, index, &bits)) return intern_constant(module, numeric, bits % count);
  if (!(count & (count - 1))) return mask(import, index, count - 1);
  return combine_with_bits(import, EXTENDED(UMin), index, count - 1);
}

static Id clamp_float(Import *import, Id x, int exponent) {
  const Numeric numeric = numeric_of(import->module, x);
  const Id low = power_of_two(import, numeric, exponent, true);
  const Id high = power_of_two(import, numeric, exponent, false);
  return build_operation(&import->builder, EXTENDED(FClamp), type_of(import->module, x),
                         OPERANDS(ID(x), ID(low), ID(high)));
}

static Id make_positive(Import *import, Id x) {
  enum { SMALLEST_EXPONENT = -8 };
  const Numeric numeric = numeric_of(import->module, x);
  if (numeric.kind == FLOATING) {
    const Id size = build_operation(&import->builder, EXTENDED(FAbs), type_of(import->module, x),
                                    OPERANDS(ID(x)));
    return combine(import, EXTENDED(FMax), size,
                   power_of_two(import, numeric, SMALLEST_EXPONENT, false));
  }
  uint64_t bits = 0;
  x = mask(import, x, width_mask(numeric.width - 1));
  if (constant_bits(import->module, x, &bits) && bits) return x;
  return combine_with_bits(import, SpvOpBitwiseOr, x, 1);
}

/* `operand` points among the instruction's values, of which `first` is the first. */
static Id guard(Import *import, char letter, Operation operation, Id first,
                const Operand *operand) {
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
      return combine(import, operation - EXTENDED(FClamp) + EXTENDED(FMax), x, operand[-1].word);
    case 'e': return combine(import, SpvOpFAdd, operand[-1].word, make_positive(import, x));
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
static bool import_values(Import *import, Handle handle, uint32_t start, OperandList *list) {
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

static void note_decoration(Import *import, Handle handle, Id copy, SpvDecoration decoration) {
  if (!has_decoration(import->donor, result_at(import->donor, handle), decoration)) return;
  ARRAY_PUSH(import->decorations, copy);
  ARRAY_PUSH(import->decorations, decoration);
}

Id import_operation(Import *import, Handle handle, Id type) {
  const Module *donor = import->donor;
  const SpvOp opcode = opcode_at(donor, handle);
  const Operation operation = operation_at(donor, handle);
  const uint32_t start = operation >= FIRST_EXTENDED ? 2 : 0;
  const Row *row = find_row(operation);
  OperandList list = {0};
  if (!row || !type || !import_values(import, handle, start, &list) ||
      !is_allowed(import, row, opcode, type, list.items[start].word)) {
    ARRAY_FREE(list);
    return 0;
  }
  if (start) list.items[0].word = import_glsl(import->module);
  for (uint32_t i = start; i < list.count; i++) {
    const char letter = row->guards[MIN(i - start, strlen(row->guards) - 1)];
    list.items[i].word = guard(import, letter, operation, list.items[start].word, &list.items[i]);
  }
  const Id result = emit_list(import, opcode, type, list);
  if (!has_fast_math_default(import->module)) {
    note_decoration(import, handle, result, SpvDecorationNoContraction);
  }
  if (!import->live) note_decoration(import, handle, result, SpvDecorationRelaxedPrecision);
  const bool grows = (row->traits & GROWS) && numeric_of(import->module, result).kind == FLOATING;
  return import->live && grows ? clamp_float(import, result, LARGEST_EXPONENT) : result;
}
