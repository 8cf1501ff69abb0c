/* Integer and boolean instructions, lane by lane. */
#include "run/calculation/calculators.h"

static const char signed_wrap[] = "signed overflow under NoSignedWrap";
static const char unsigned_wrap[] = "unsigned overflow under NoUnsignedWrap";

static uint32_t width_in(const Lane *lane) { return lane->calculation->shapes[0].numeric.width; }

static int64_t signed_in(const Lane *lane, uint32_t operand) {
  return sign_extend(lane->bits[operand], width_in(lane));
}

static bool is_negative(uint64_t bits, uint32_t width) { return bits >> (width - 1) & 1; }

static bool is_minimum(uint64_t bits, uint32_t width) { return bits == (uint64_t)1 << (width - 1); }

/* The upper half of a product of twice the width. */
static uint64_t unsigned_high_product(uint64_t a, uint64_t b, uint32_t width) {
  if (width < 64) return a * b >> width;
  const uint64_t half = UINT32_MAX;
  const uint64_t first = (a >> 32) * (b & half) + ((a & half) * (b & half) >> 32);
  const uint64_t second = (a & half) * (b >> 32) + (first & half);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

static uint64_t signed_high_product(uint64_t a, uint64_t b, uint32_t width) {
  const uint64_t excess = (is_negative(a, width) ? b : 0) + (is_negative(b, width) ? a : 0);
  return (unsigned_high_product(a, b, width) - excess) & width_mask(width);
}

static uint64_t shift_arithmetically(uint64_t bits, uint64_t count, uint32_t width) {
  const uint64_t fill = is_negative(bits, width) ? width_mask(width) : 0;
  return ((bits & width_mask(width)) ^ fill) >> count ^ fill;
}

static bool wraps_signed(uint32_t opcode, uint64_t a, uint64_t b, uint32_t width) {
  switch (opcode) {
    case SpvOpSNegate: return is_minimum(a, width);
    case SpvOpIAdd: return is_negative(~(a ^ b) & (a ^ (a + b)), width);
    case SpvOpISub: return is_negative((a ^ b) & (a ^ (a - b)), width);
    case SpvOpIMul:
      return signed_high_product(a, b, width) != shift_arithmetically(a * b, width - 1, width);
    default: return shift_arithmetically(a << b, b, width) != a;
  }
}

static bool wraps_unsigned(uint32_t opcode, uint64_t a, uint64_t b, uint32_t width) {
  switch (opcode) {
    case SpvOpSNegate: return false;
    case SpvOpIAdd: return b > width_mask(width) - a;
    case SpvOpISub: return b > a;
    case SpvOpIMul: return unsigned_high_product(a, b, width) != 0;
    default: return a > width_mask(width) >> b;
  }
}

static void check_wrapping(Lane *lane) {
  const Calculation *calculation = lane->calculation;
  const uint64_t a = lane->bits[0];
  const uint64_t b = lane->bits[1];
  if (calculation->no_signed_wrap && wraps_signed(calculation->number, a, b, width_in(lane))) {
    lane->fault = signed_wrap;
  } else if (calculation->no_unsigned_wrap &&
             wraps_unsigned(calculation->number, a, b, width_in(lane))) {
    lane->fault = unsigned_wrap;
  }
}

static uint64_t integer_lane(Lane *lane) {
  check_wrapping(lane);
  switch (lane->calculation->number) {
    case SpvOpSNegate: return -lane->bits[0];
    case SpvOpIAdd: return lane->bits[0] + lane->bits[1];
    case SpvOpISub: return lane->bits[0] - lane->bits[1];
    default: return lane->bits[0] * lane->bits[1];
  }
}

LANEWISE_CALCULATOR(calculate_integer, integer_lane)

static uint64_t division_lane(Lane *lane) {
  const uint32_t opcode = lane->calculation->number;
  const int64_t a = signed_in(lane, 0);
  const int64_t b = signed_in(lane, 1);
  lane->undefined = !lane->bits[1] || !b;
  if (lane->undefined) return 0;
  if (opcode == SpvOpUDiv) return lane->bits[0] / lane->bits[1];
  if (opcode == SpvOpUMod) return lane->bits[0] % lane->bits[1];
  if (b == -1 && is_minimum(lane->bits[0], width_in(lane))) {
    lane->fault = "division of the minimum integer by -1";
    return 0;
  }
  if (opcode == SpvOpSDiv) return (uint64_t)(a / b);
  lane->undefined = lane->calculation->vulkan && (a < 0 || b < 0);
  const int64_t rest = a % b;
  return (uint64_t)(opcode == SpvOpSMod && rest && (rest < 0) != (b < 0) ? rest + b : rest);
}

const char *calculate_division(const Calculation *calculation, Rounding rounding,
                               const Cell *const *operands, Cell *result) {
  const char *fault = for_each_lane(calculation, rounding, operands, result, division_lane);
  /* A bad divisor is at fault even where the dividend is undefined. */
  for (uint32_t i = 0; i < calculation->result.numeric.components; i++) {
    if (operands[1][i].undefined) return "division by an undefined value";
    if (!operands[1][i].bits) return "division by zero";
  }
  return fault;
}

static uint64_t comparison_lane(Lane *lane) {
  const uint64_t a = lane->bits[0];
  const uint64_t b = lane->bits[1];
  switch (lane->calculation->number) {
    case SpvOpLogicalEqual:
    case SpvOpIEqual: return a == b;
    case SpvOpUGreaterThan: return a > b;
    case SpvOpUGreaterThanEqual: return a >= b;
    case SpvOpULessThan: return a < b;
    case SpvOpULessThanEqual: return a <= b;
    case SpvOpSGreaterThan: return signed_in(lane, 0) > signed_in(lane, 1);
    case SpvOpSGreaterThanEqual: return signed_in(lane, 0) >= signed_in(lane, 1);
    case SpvOpSLessThan: return signed_in(lane, 0) < signed_in(lane, 1);
    case SpvOpSLessThanEqual: return signed_in(lane, 0) <= signed_in(lane, 1);
    default: return a != b;
  }
}

LANEWISE_CALCULATOR(calculate_comparison, comparison_lane)

static uint64_t shift(Lane *lane) {
  const uint64_t count = lane->bits[1];
  lane->undefined = count >= width_in(lane);
  if (lane->undefined) return 0;
  switch (lane->calculation->number) {
    case SpvOpShiftRightLogical: return lane->bits[0] >> count;
    case SpvOpShiftRightArithmetic:
      return shift_arithmetically(lane->bits[0], count, width_in(lane));
    default: check_wrapping(lane); return lane->bits[0] << count;
  }
}

static uint64_t bit_field(Lane *lane) {
  const uint32_t opcode = lane->calculation->number;
  const bool inserts = opcode == SpvOpBitFieldInsert;
  const uint64_t offset = lane->bits[inserts ? 2 : 1];
  const uint64_t count = lane->bits[inserts ? 3 : 2];
  lane->undefined = offset > width_in(lane) || count > width_in(lane) - offset;
  if (lane->undefined || !count) return inserts ? lane->bits[0] : 0;
  const uint64_t mask = width_mask((uint32_t)count);
  if (inserts) return (lane->bits[0] & ~(mask << offset)) | (lane->bits[1] & mask) << offset;
  const uint64_t field = lane->bits[0] >> offset & mask;
  return opcode == SpvOpBitFieldSExtract ? (uint64_t)sign_extend(field, (uint32_t)count) : field;
}

static uint64_t reverse_bits(uint64_t bits, uint32_t width) {
  uint64_t reversed = 0;
  for (uint32_t i = 0; i < width; i++) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

static uint64_t bits_lane(Lane *lane) {
  switch (lane->calculation->number) {
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr: return lane->bits[0] | lane->bits[1];
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd: return lane->bits[0] & lane->bits[1];
    case SpvOpBitwiseXor: return lane->bits[0] ^ lane->bits[1];
    case SpvOpLogicalNot:
    case SpvOpNot: return ~lane->bits[0];
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract: return bit_field(lane);
    case SpvOpBitReverse: return reverse_bits(lane->bits[0], width_in(lane));
    case SpvOpBitCount: return (uint64_t)__builtin_popcountll(lane->bits[0]);
    default: return shift(lane);
  }
}

const char *calculate_bits(const Calculation *calculation, Rounding rounding,
                           const Cell *const *operands, Cell *result) {
  const char *fault = for_each_lane(calculation, rounding, operands, result, bits_lane);
  const bool is_or = calculation->number == SpvOpLogicalOr;
  if (!is_or && calculation->number != SpvOpLogicalAnd) return fault;
  /* Compilers turn `valid && x` into one instruction, so either operand may decide alone. */
  for (uint32_t i = 0; i < calculation->result.numeric.components; i++) {
    for (uint32_t j = 0; j < 2; j++) {
      const Cell *operand = &operands[j][i];
      if (!operand->undefined && operand->bits == is_or &&
          (result[i].undefined || !is_inexact(operand))) {
        result[i] = *operand;
      }
    }
  }
  return fault;
}

static uint64_t low_lane(Lane *lane) {
  switch (lane->calculation->number) {
    case SpvOpIAddCarry: return lane->bits[0] + lane->bits[1];
    case SpvOpISubBorrow: return lane->bits[0] - lane->bits[1];
    default: return lane->bits[0] * lane->bits[1];
  }
}

static uint64_t high_lane(Lane *lane) {
  const uint64_t a = lane->bits[0];
  const uint64_t b = lane->bits[1];
  switch (lane->calculation->number) {
    case SpvOpIAddCarry: return wraps_unsigned(SpvOpIAdd, a, b, width_in(lane));
    case SpvOpISubBorrow: return b > a;
    case SpvOpUMulExtended: return unsigned_high_product(a, b, width_in(lane));
    default: return signed_high_product(a, b, width_in(lane));
  }
}

const char *calculate_wide(const Calculation *calculation, Rounding rounding,
                           const Cell *const *operands, Cell *result) {
  for_each_lane(calculation, rounding, operands, result, low_lane);
  return for_each_lane(calculation, rounding, operands,
                       result + calculation->result.numeric.components, high_lane);
}

/* -1 if no bit is set. */
static uint64_t highest_bit(uint64_t bits) {
  uint64_t position = UINT64_MAX;
  for (; bits; bits >>= 1) position++;
  return position;
}

static uint64_t glsl_integer_lane(Lane *lane) {
  const uint64_t *bits = lane->bits;
  const int64_t a = signed_in(lane, 0);
  const int64_t b = signed_in(lane, 1);
  const int64_t c = signed_in(lane, 2);
  switch (lane->calculation->number) {
    case GLSLstd450SAbs:
      if (lane->calculation->no_signed_wrap && is_minimum(bits[0], width_in(lane))) {
        lane->fault = signed_wrap;
      }
      return a < 0 ? -bits[0] : bits[0];
    case GLSLstd450SSign: return a < 0 ? UINT64_MAX : a > 0;
    case GLSLstd450UMin: return MIN(bits[0], bits[1]);
    case GLSLstd450UMax: return MAX(bits[0], bits[1]);
    case GLSLstd450SMin: return (uint64_t)MIN(a, b);
    case GLSLstd450SMax: return (uint64_t)MAX(a, b);
    case GLSLstd450UClamp:
      lane->undefined = bits[1] > bits[2];
      return MIN(MAX(bits[0], bits[1]), bits[2]);
    case GLSLstd450SClamp: lane->undefined = b > c; return (uint64_t)MIN(MAX(a, b), c);
    case GLSLstd450FindILsb: return highest_bit(bits[0] & -bits[0]);
    case GLSLstd450FindSMsb: return highest_bit(a < 0 ? ~(uint64_t)a : bits[0]);
    default: return highest_bit(bits[0]);
  }
}

LANEWISE_CALCULATOR(calculate_glsl_integer, glsl_integer_lane)
