#include "transforms/values/identities.h"

#include "transforms/core/expression.h"

const Identity identities[] = {
    {"copy", "copy(x)", FOR_NUMERICS | FOR_AGGREGATES | EVEN_IF_UNDEFINED},
    {"bitcast", "cast(x)", FOR_INTEGERS | ONLY_TO_OTHER_SIGN},
    {"bitcast_and_back", "cast(recast(x))", FOR_INTEGERS | FOR_FLOATS},
    {"select_first", "select(true, x, y)", FOR_NUMERICS},
    {"select_if_equal", "select(eq(x, y), y, x)", FOR_BITS},
    {"add_zero", "add(x, 0)", FOR_INTEGERS},
    {"subtract_zero", "sub(x, 0)", FOR_INTEGERS},
    {"multiply_by_one", "mul(1, x)", FOR_INTEGERS},
    {"shift_by_zero", "shl(x, 0)", FOR_INTEGERS},
    {"negate_twice", "neg(neg(x))", FOR_INTEGERS},
    {"negate_complement", "sub(neg(not(x)), 1)", FOR_INTEGERS},
    {"add_and_subtract", "sub(add(x, y), y)", FOR_INTEGERS},
    {"or_zero", "or(x, 0)", FOR_BITS},
    {"xor_zero", "xor(0, x)", FOR_BITS},
    {"and_ones", "and(x, -1)", FOR_BITS},
    {"and_self", "and(x, x)", FOR_BITS},
    {"not_twice", "not(not(x))", FOR_BITS},
    {"xor_twice", "xor(xor(x, y), y)", FOR_BITS},
    {"absorb", "or(x, and(x, y))", FOR_BITS},
    {"split_by_mask", "or(and(x, y), and(x, not(y)))", FOR_BITS},
    {"through_int64", "resize(s64(x))", FOR_INTEGERS | IN_OTHER_WIDTH},
    {"through_high_half", "resize(shr(shl(u64(x), 32), 32))", FOR_INTEGERS | IN_OTHER_WIDTH},
    {"add_and_subtract_in_int64", "resize(sub(add(u64(x), s64(y)), u64(y)))",
     FOR_INTEGERS | IN_OTHER_WIDTH},
    {"low_bits_through_int16", "or(and(resize(u16(x)), 65535), and(x, -65536))",
     FOR_INTEGERS | IN_OTHER_WIDTH},
    {"cancel_in_int16", "add(x, resize(add(u16(y), neg(u16(y)))))", FOR_INTEGERS | IN_OTHER_WIDTH},
    {"low_bits_through_int8", "or(and(resize(u8(x)), 255), and(x, -256))",
     FOR_INTEGERS | IN_OTHER_WIDTH},
    {"cancel_in_int8", "add(x, resize(add(u8(y), neg(u8(y)))))", FOR_INTEGERS | IN_OTHER_WIDTH},
    /* Vulkan promises doubles no more than the precision of floats. */
    {"low_bits_through_float64", "or(truncate(f64(and(x, 65535))), and(x, -65536))",
     FOR_INTEGERS | IN_OTHER_WIDTH},
    {"low_bits_through_float16", "or(truncate(f16(and(x, 255))), and(x, -256))",
     FOR_INTEGERS | IN_OTHER_WIDTH},

    /* Chains of constants, for optimizers' folding rules. */
    {"add_and_subtract_constant", "sub(add(x, c), c)", FOR_INTEGERS},
    {"subtract_and_add_constant", "add(c, sub(x, c))", FOR_INTEGERS},
    {"subtract_from_constant_twice", "sub(c, sub(c, x))", FOR_INTEGERS},
    {"negate_sums", "neg(add(neg(add(x, c)), c))", FOR_INTEGERS},
    {"negate_difference", "sub(neg(sub(c, x)), -c)", FOR_INTEGERS},
    {"add_minimum_twice", "add(add(x, min), min)", FOR_INTEGERS},
    {"negate_product", "neg(mul(x, -1))", FOR_INTEGERS},
    {"multiply_by_maximum_twice", "mul(max, mul(x, max))", FOR_INTEGERS},
    {"common_factor", "add(mul(x, c), mul(sub(1, c), x))", FOR_INTEGERS},
    {"multiply_negations", "sub(mul(neg(x), -c), mul(x, sub(c, 1)))", FOR_INTEGERS},
    {"divide_by_one", "udiv(sdiv(x, 1), 1)", FOR_INTEGERS},
    {"divide_by_minus_one", "xor(neg(sdiv(or(x, 1), -1)), and(not(x), 1))", FOR_INTEGERS},
    {"split_by_constant", "xor(and(x, c), xor(or(x, c), c))", FOR_INTEGERS},
    {"rotate_by_one", "a = or(shl(x, top), shr(x, 1)); or(shr(a, top), shl(a, 1))", FOR_INTEGERS},
    {"sign_and_rest", "or(shl(sar(x, top), top), shr(shl(x, 1), 1))", FOR_INTEGERS},
    {"extract_all_bits", "uextract(sextract(x, 0, 32), 0, 32)", FOR_INTEGERS},
    {"clamp_to_full_range", "sclamp(x, min, max)", FOR_INTEGERS},
    {"magnitude_and_sign", "mul(abs(x), sign(x))", FOR_INTEGERS},

    /* Operands whose value no optimizer sees. A square is 0 or 1 modulo 4, and an odd one 1 modulo
     * 8. */
    {"add_opaque_zero", "add(x, and(mul(y, add(y, 1)), 1))", FOR_INTEGERS},
    {"xor_opaque_zero", "xor(and(mul(y, y), 2), x)", FOR_INTEGERS},
    {"shift_by_opaque_zero", "sar(x, and(mul(y, y), 2))", FOR_INTEGERS},
    {"multiply_by_opaque_one", "a = or(y, 1); mul(x, and(mul(a, a), 7))", FOR_INTEGERS},
    {"divide_by_opaque_one", "a = or(y, 1); sdiv(x, and(mul(a, a), 7))", FOR_INTEGERS},
    {"add_opaque_minimum_twice", "a = shl(or(y, 1), top); sub(add(x, a), neg(a))", FOR_INTEGERS},
    {"multiply_by_opaque_minus_one", "neg(mul(x, sar(or(y, min), top)))", FOR_INTEGERS},
    {"multiply_by_root_of_one", "a = or(shl(y, top), 1); mul(mul(x, a), a)", FOR_INTEGERS},
    {"select_on_guard", "select(p, x, y)", FOR_NUMERICS},
    {"select_against_guard", "select(not(p), y, x)", FOR_NUMERICS},
    {"and_guard", "and(p, x)", FOR_BOOLEANS},
    {"equals_guard", "eq(x, p)", FOR_BOOLEANS},
    {"choose_guard", "select(x, p, not(p))", FOR_BOOLEANS},

    /* Equations that cancel. */
    {"equals_twice", "eq(eq(x, y), y)", FOR_BOOLEANS},
    {"cancel_in_negation", "neg(sub(sub(y, x), y))", FOR_INTEGERS},
    {"cancel_carries", "sub(add(x, add(or(y, c), and(y, c))), add(y, c))", FOR_INTEGERS},
    {"cancel_extremes", "sub(add(x, add(smin(y, c), smax(y, c))), add(y, c))", FOR_INTEGERS},
    {"absorb_extreme", "umin(x, umax(x, y))", FOR_INTEGERS},
    {"select_extreme", "select(slt(x, y), smin(x, y), smax(x, y))", FOR_INTEGERS},
    {"clamp_between_masks", "uclamp(x, and(x, y), or(x, y))", FOR_INTEGERS},
    {"rotate_and_back",
     "a = and(y, top); b = and(neg(y), top); r = or(shl(x, a), shr(x, b)); or(shr(r, a), shl(r, "
     "b))",
     FOR_INTEGERS},
    {"reverse_twice", "reverse(xor(reverse(xor(x, y)), reverse(y)))", FOR_INTEGERS},
    {"reinsert_field", "a = and(y, 31); b = sub(32, a); insert(x, sextract(x, a, b), a, b)",
     FOR_INTEGERS},
    {"insert_no_bits", "insert(x, y, and(y, 31), and(mul(y, y), 2))", FOR_INTEGERS},
    {"insert_all_bits", "insert(y, x, 0, or(and(mul(y, y), 2), 32))", FOR_INTEGERS},
    {"count_all_bits", "add(x, sub(add(count(y), count(not(y))), 32))", FOR_INTEGERS},
    {"find_no_bit", "and(x, smsb(sar(y, top)))", FOR_INTEGERS},
    {"find_end_bits", "add(sub(x, umsb(or(y, min))), xor(lsb(or(y, 1)), top))", FOR_INTEGERS},
    {"add_without_carry", "add(x, high(add_carry(y, not(y))))", FOR_INTEGERS},
    {"cancel_borrow", "add(low(sub_borrow(x, y)), y)", FOR_INTEGERS},
    {"cancel_sign_extension", "sub(add(x, high(smul_extended(y, 1))), sar(y, top))", FOR_INTEGERS},
    {"cancel_high_product", "xor(x, sub(high(umul_extended(y, 2)), shr(y, top)))", FOR_INTEGERS},

    /* Division. Vulkan leaves a remainder undefined if an operand is negative. */
    {"quotient_and_remainder", "a = or(y, 1); add(mul(udiv(x, a), a), umod(x, a))", FOR_INTEGERS},
    {"signed_quotient_and_remainder",
     "a = shr(y, 1); b = or(and(y, 63), 2); r = add(mul(sdiv(a, b), b), smod(a, b)); "
     "sub(add(x, r), a)",
     FOR_INTEGERS},
    {"cancel_remainders", "a = shr(y, 1); b = sub(srem(a, 7), umod(a, 7)); or(x, b)", FOR_INTEGERS},
    {"negate_divisor", "a = or(and(y, 63), 2); b = add(sdiv(y, neg(a)), sdiv(y, a)); xor(x, b)",
     FOR_INTEGERS},
    {"negate_quotient", "a = neg(sdiv(y, c)); b = sdiv(y, c); add(add(x, a), b)", FOR_INTEGERS},
    {"negate_unsigned_quotient", "a = sub(umod(y, c), mul(neg(udiv(y, c)), c)); sub(add(x, a), y)",
     FOR_INTEGERS},
    {"negate_dividend", "a = xor(sdiv(neg(y), c), sdiv(add(not(y), 1), c)); add(x, a)",
     FOR_INTEGERS},
    {"negate_unsigned_dividend",
     "a = neg(y); b = add(mul(udiv(a, c), c), umod(a, c)); add(add(x, b), y)", FOR_INTEGERS},
    {"negate_quotient_of_constant",
     "a = or(and(y, 63), 2); b = neg(sdiv(c, a)); q = sdiv(c, a); add(add(x, b), q)", FOR_INTEGERS},
    {"divide_in_either_order", "a = sub(sdiv(sdiv(y, c), 3), sdiv(sdiv(y, 3), c)); sub(x, a)",
     FOR_INTEGERS},
    {"divide_product", "a = and(y, 15); b = sdiv(mul(a, -7), -7); xor(xor(x, a), b)", FOR_INTEGERS},

    {"vote_on_guard", "select(group_all(p), x, y)", FOR_NUMERICS | IN_SUBGROUP},
    {"broadcast_opaque_zero", "add(x, group_first(and(mul(y, y), 2)))", FOR_INTEGERS | IN_SUBGROUP},
    {"cancel_in_subgroup", "xor(x, and(y, not(group_or(y))))", FOR_INTEGERS | IN_SUBGROUP},
    {"absorb_subgroup_bits", "or(x, group_and(x))", FOR_INTEGERS | IN_SUBGROUP},
    {"sum_opaque_zeros", "add(x, group_add(and(mul(y, y), 2)))", FOR_INTEGERS | IN_SUBGROUP},
    {"between_subgroup_extremes", "smin(umax(x, group_umin(x)), group_smax(x))",
     FOR_INTEGERS | IN_SUBGROUP},
    {"between_scanned_extremes", "umin(smax(x, inclusive_smin(x)), inclusive_umax(x))",
     FOR_INTEGERS | IN_SUBGROUP},
    {"scan_opaque_ones", "a = or(y, 1); mul(x, exclusive_mul(and(mul(a, a), 7)))",
     FOR_INTEGERS | IN_SUBGROUP},
    {"scan_opaque_zeros", "xor(exclusive_xor(and(mul(y, y), 2)), x)", FOR_INTEGERS | IN_SUBGROUP},
    {"sum_own_cluster", "cluster_add(x)", FOR_INTEGERS | IN_SUBGROUP},
    {"shuffle_with_self", "shuffle_xor_0(x)", FOR_NUMERICS | IN_SUBGROUP},
    {"shuffle_up_by_zero", "shuffle_up_0(x)", FOR_NUMERICS | IN_SUBGROUP},

    /* However it is rounded, a float of 2^26 or more is a multiple of 8. */
    {"round_low_bits_away",
     "b = f32(67108864); a = truncate(precise_sub(precise_add(f32(and(y, 7)), b), b)); "
     "add(x, and(a, 7))",
     FOR_INTEGERS | NEEDS_EXACT_FLOATS},

    {"float_add_zero", "fadd(x, 0)", FOR_FLOATS | INEXACT},
    {"float_multiply_by_one", "fdiv(fmul(1, x), 1)", FOR_FLOATS | INEXACT},
    {"float_negate_difference", "fneg(fsub(0, x))", FOR_FLOATS | INEXACT},
    {"float_negate_quotient", "fmul(fneg(fdiv(x, -2)), 2)", FOR_FLOATS | INEXACT},
    {"float_divide_negation", "fdiv(fneg(x), -1)", FOR_FLOATS | INEXACT},
    {"float_fused", "fma(x, 1, 0)", FOR_FLOATS | INEXACT},
    {"float_mix", "mix(x, y, 0)", FOR_FLOATS | INEXACT},
};
const size_t identity_count = LENGTH(identities);

Table identity_table(void) { return TABLE(identities); }

static uint32_t draw_constant(Random *random) {
  static const uint32_t widths[] = {8, 16, 32, 32, 32};
  const Numeric numeric = {UNSIGNED, RANDOM_ITEM(random, widths), 1};
  const uint32_t bits = (uint32_t)random_literal(random, numeric).bits;
  return random_chance(random, 30) ? -bits : bits;
}

static bool is_safe_divisor(const Step *step, uint32_t number, const void *width) {
  (void)step;
  return ((number + 1) & width_mask(*(const uint32_t *)width)) > 2;
}

bool pick_identity_constant(Step *step, uint32_t *field, const Identity *identity, Numeric x,
                            uint64_t *c) {
  uint32_t number = 0;
  if (!expression_uses(identity->text, 'c')) return true;
  if (!pick_number(step, field, draw_constant, is_safe_divisor, &x.width, &number)) return false;
  *c = (uint64_t)sign_extend(number, 32);
  return true;
}
