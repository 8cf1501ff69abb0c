#include "transforms/shared/domains.h"

#include "ir/intern.h"

uint64_t power_bits(uint32_t width, int exponent) {
  const uint32_t fraction = fraction_width(width);
  return (uint64_t)((int64_t)width_mask(width - fraction - 2) + exponent) << fraction;
}

Id power_of_two(Module *module, Numeric numeric, int exponent, bool negative) {
  const uint64_t sign = (uint64_t)negative << (numeric.width - 1);
  return intern_constant(module, numeric, sign | power_bits(numeric.width, exponent));
}

static Id combine(Builder *builder, Operation operation, Id x, Id y) {
  return build_operation(builder, operation, type_of(builder->module, x), OPERANDS(ID(x), ID(y)));
}

static Id combine_with_bits(Builder *builder, Operation operation, Id x, uint64_t bits) {
  return combine(builder, operation, x,
                 intern_constant(builder->module, numeric_of(builder->module, x), bits));
}

static Id mask(Builder *builder, Id x, uint64_t ones) {
  uint64_t bits = 0;
  if (!constant_bits(builder->module, x, &bits)) {
    return combine_with_bits(builder, SpvOpBitwiseAnd, x, ones);
  }
  return intern_constant(builder->module, numeric_of(builder->module, x), bits & ones);
}

Id clamp_index(Builder *builder, Id index, uint32_t count) {
  Module *module = builder->module;
  const Numeric numeric = numeric_of(module, index);
  uint64_t bits = 0;
  if (constant_bits(module, index, &bits)) return intern_constant(module, numeric, bits % count);
  if (!(count & (count - 1))) return mask(builder, index, count - 1);
  return combine_with_bits(builder, EXTENDED(UMin), index, count - 1);
}

Id clamp_float(Builder *builder, Id x, int exponent) {
  const Numeric numeric = numeric_of(builder->module, x);
  const Id low = power_of_two(builder->module, numeric, exponent, true);
  const Id high = power_of_two(builder->module, numeric, exponent, false);
  return build_operation(builder, EXTENDED(FClamp), type_of(builder->module, x),
                         OPERANDS(ID(x), ID(low), ID(high)));
}

static Id make_positive(Builder *builder, Id x) {
  enum { SMALLEST_EXPONENT = -8 };
  const Numeric numeric = numeric_of(builder->module, x);
  if (numeric.kind == FLOATING) {
    const Id size =
        build_operation(builder, EXTENDED(FAbs), type_of(builder->module, x), OPERANDS(ID(x)));
    return combine(builder, EXTENDED(FMax), size,
                   power_of_two(builder->module, numeric, SMALLEST_EXPONENT, false));
  }
  uint64_t bits = 0;
  x = mask(builder, x, width_mask(numeric.width - 1));
  if (constant_bits(builder->module, x, &bits) && bits) return x;
  return combine_with_bits(builder, SpvOpBitwiseOr, x, 1);
}

Id bring_into_domain(Builder *builder, Domain domain, Operation operation, Id first,
                     const Operand *operand) {
  const Numeric numeric = numeric_of(builder->module, first);
  const Id x = operand->word;
  switch (domain) {
    case DOMAIN_COMPONENT_INDEX: return clamp_index(builder, x, numeric.components);
    case DOMAIN_POSITIVE:
    case DOMAIN_FITS_UNSIGNED: return make_positive(builder, x);
    case DOMAIN_NOT_NEGATIVE: return mask(builder, x, width_mask(numeric.width - 1));
    case DOMAIN_SMALL: return clamp_float(builder, x, -1);
    case DOMAIN_SHIFT_COUNT: return mask(builder, x, numeric.width - 1);
    case DOMAIN_BIT_FIELD: return mask(builder, x, 15);
    case DOMAIN_UPPER_BOUND:
      return combine(builder, operation - EXTENDED(FClamp) + EXTENDED(FMax), x, operand[-1].word);
    case DOMAIN_UPPER_EDGE:
      return combine(builder, SpvOpFAdd, operand[-1].word, make_positive(builder, x));
    default: return x;
  }
}
