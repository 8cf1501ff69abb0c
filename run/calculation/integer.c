/* Integer and boolean instructions, componentwise. */
#include "run/calculation/calculators.h"

static const char signed_wrap[] = "signed overflow under NoSignedWrap";
static const char unsigned_wrap[] = "unsigned overflow under NoUnsignedWrap";

static uint32_t width_in(const Component *component) {
  return component->calculation->shapes[0].numeric.width;
}

static int64_t signed_in(const Component *component, uint32_t operand) {
  return sign_extend(component->bits[operand], width_in(component));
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

static void check_wrapping(Component *component) {
  const Calculation *calculation = component->calculation;
  const uint64_t a = component->bits[0];
  const uint64_t b = component->bits[1];
  if (calculation->no_signed_wrap && wraps_signed(calculation->number, a, b, width_in(component))) {
    component->fault = signed_wrap;
  } else if (calculation->no_unsigned_wrap &&
             wraps_unsigned(calculation->number, a, b, width_in(component))) {
    component->fault = unsigned_wrap;
  }
}

static uint64_t integer_component(Component *component) {
  check_wrapping(component);
  switch (component->calculation->number) {
    case SpvOpSNegate: return -component->bits[0];
    case SpvOpIAdd: return component->bits[0] + component->bits[1];
    case SpvOpISub: return component->bits[0] - component->bits[1];
    default: return component->bits[0] * component->bits[1];
  }
}

COMPONENTWISE_CALCULATOR(calculate_integer, integer_component)

static uint64_t division_component(Component *component) {
  const uint32_t opcode = component->calculation->number;
  const int64_t a = signed_in(component, 0);
  const int64_t b = signed_in(component, 1);
  component->undefined = !component->bits[1] || !b;
  if (component->undefined) return 0;
  if (opcode == SpvOpUDiv) return component->bits[0] / component->bits[1];
  if (opcode == SpvOpUMod) return component->bits[0] % component->bits[1];
  if (b == -1 && is_minimum(component->bits[0], width_in(component))) {
    component->fault = "division of the minimum integer by -1";
    return 0;
  }
  if (opcode == SpvOpSDiv) return (uint64_t)(a / b);
  component->undefined = component->calculation->vulkan && (a < 0 || b < 0);
  const int64_t rest = a % b;
  return (uint64_t)(opcode == SpvOpSMod && rest && (rest < 0) != (b < 0) ? rest + b : rest);
}

const char *calculate_division(const Calculation *calculation, Rounding rounding,
                               const Cell *const *operands, Cell *result) {
  const char *fault =
      for_each_component(calculation, rounding, operands, result, division_component);
  /* A bad divisor is at fault even where the dividend is undefined. */
  for (uint32_t i = 0; i < calculation->result.numeric.components; i++) {
    if (operands[1][i].undefined) return "division by an undefined value";
    if (!operands[1][i].bits) return "division by zero";
  }
  return fault;
}

static uint64_t comparison_component(Component *component) {
  const uint64_t a = component->bits[0];
  const uint64_t b = component->bits[1];
  switch (component->calculation->number) {
    case SpvOpLogicalEqual:
    case SpvOpIEqual: return a == b;
    case SpvOpUGreaterThan: return a > b;
    case SpvOpUGreaterThanEqual: return a >= b;
    case SpvOpULessThan: return a < b;
    case SpvOpULessThanEqual: return a <= b;
    case SpvOpSGreaterThan: return signed_in(component, 0) > signed_in(component, 1);
    case SpvOpSGreaterThanEqual: return signed_in(component, 0) >= signed_in(component, 1);
    case SpvOpSLessThan: return signed_in(component, 0) < signed_in(component, 1);
    case SpvOpSLessThanEqual: return signed_in(component, 0) <= signed_in(component, 1);
    default: return a != b;
  }
}

COMPONENTWISE_CALCULATOR(calculate_comparison, comparison_component)

static uint64_t shift(Component *component) {
  const uint64_t count = component->bits[1];
  component->undefined = count >= width_in(component);
  if (component->undefined) return 0;
  switch (component->calculation->number) {
    case SpvOpShiftRightLogical: return component->bits[0] >> count;
    case SpvOpShiftRightArithmetic:
      return shift_arithmetically(component->bits[0], count, width_in(component));
    default: check_wrapping(component); return component->bits[0] << count;
  }
}

static uint64_t bit_field(Component *component) {
  const uint32_t opcode = component->calculation->number;
  const bool inserts = opcode == SpvOpBitFieldInsert;
  const uint64_t offset = component->bits[inserts ? 2 : 1];
  const uint64_t count = component->bits[inserts ? 3 : 2];
  component->undefined = offset > width_in(component) || count > width_in(component) - offset;
  if (component->undefined || !count) return inserts ? component->bits[0] : 0;
  const uint64_t mask = width_mask((uint32_t)count);
  if (inserts) {
    return (component->bits[0] & ~(mask << offset)) | (component->bits[1] & mask) << offset;
  }
  const uint64_t field = component->bits[0] >> offset & mask;
  return opcode == SpvOpBitFieldSExtract ? (uint64_t)sign_extend(field, (uint32_t)count) : field;
}

static uint64_t reverse_bits(uint64_t bits, uint32_t width) {
  uint64_t reversed = 0;
  for (uint32_t i = 0; i < width; i++) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

static uint64_t bits_component(Component *component) {
  switch (component->calculation->number) {
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr: return component->bits[0] | component->bits[1];
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd: return component->bits[0] & component->bits[1];
    case SpvOpBitwiseXor: return component->bits[0] ^ component->bits[1];
    case SpvOpLogicalNot:
    case SpvOpNot: return ~component->bits[0];
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract: return bit_field(component);
    case SpvOpBitReverse: return reverse_bits(component->bits[0], width_in(component));
    case SpvOpBitCount: return (uint64_t)__builtin_popcountll(component->bits[0]);
    default: return shift(component);
  }
}

const char *calculate_bits(const Calculation *calculation, Rounding rounding,
                           const Cell *const *operands, Cell *result) {
  const char *fault = for_each_component(calculation, rounding, operands, result, bits_component);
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

static uint64_t low_component(Component *component) {
  switch (component->calculation->number) {
    case SpvOpIAddCarry: return component->bits[0] + component->bits[1];
    case SpvOpISubBorrow: return component->bits[0] - component->bits[1];
    default: return component->bits[0] * component->bits[1];
  }
}

static uint64_t high_component(Component *component) {
  const uint64_t a = component->bits[0];
  const uint64_t b = component->bits[1];
  switch (component->calculation->number) {
    case SpvOpIAddCarry: return wraps_unsigned(SpvOpIAdd, a, b, width_in(component));
    case SpvOpISubBorrow: return b > a;
    case SpvOpUMulExtended: return unsigned_high_product(a, b, width_in(component));
    default: return signed_high_product(a, b, width_in(component));
  }
}

const char *calculate_wide(const Calculation *calculation, Rounding rounding,
                           const Cell *const *operands, Cell *result) {
  for_each_component(calculation, rounding, operands, result, low_component);
  return for_each_component(calculation, rounding, operands,
                            result + calculation->result.numeric.components, high_component);
}

/* -1 if no bit is set. */
static uint64_t highest_bit(uint64_t bits) {
  uint64_t position = UINT64_MAX;
  for (; bits; bits >>= 1) position++;
  return position;
}

static uint64_t glsl_integer_component(Component *component) {
  const uint64_t *bits = component->bits;
  const int64_t a = signed_in(component, 0);
  const int64_t b = signed_in(component, 1);
  const int64_t c = signed_in(component, 2);
  switch (component->calculation->number) {
    case GLSLstd450SAbs:
      if (component->calculation->no_signed_wrap && is_minimum(bits[0], width_in(component))) {
        component->fault = signed_wrap;
      }
      return a < 0 ? -bits[0] : bits[0];
    case GLSLstd450SSign: return a < 0 ? UINT64_MAX : a > 0;
    case GLSLstd450UMin: return MIN(bits[0], bits[1]);
    case GLSLstd450UMax: return MAX(bits[0], bits[1]);
    case GLSLstd450SMin: return (uint64_t)MIN(a, b);
    case GLSLstd450SMax: return (uint64_t)MAX(a, b);
    case GLSLstd450UClamp:
      component->undefined = bits[1] > bits[2];
      return MIN(MAX(bits[0], bits[1]), bits[2]);
    case GLSLstd450SClamp: component->undefined = b > c; return (uint64_t)MIN(MAX(a, b), c);
    case GLSLstd450FindILsb: return highest_bit(bits[0] & -bits[0]);
    case GLSLstd450FindSMsb: return highest_bit(a < 0 ? ~(uint64_t)a : bits[0]);
    default: return highest_bit(bits[0]);
  }
}

COMPONENTWISE_CALCULATOR(calculate_glsl_integer, glsl_integer_component)
