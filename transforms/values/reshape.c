#include "transforms/values/reshape.h"

#include "ir/intern.h"
#include "transforms/core/type_literal.h"
#include "transforms/shared/parts.h"

/* clang-format off */
static const char *const numerics[] = {
    "u8", "u8x2", "u8x4", "u16", "u16x2", "u16x4", "u32", "u32x2", "u32x4", "u64", "u64x2", "u64x3",
    "i8", "i8x2", "i8x4", "i16", "i16x2", "i16x4", "i32", "i32x2", "i32x4", "i64", "i64x2", "i64x3",
    "f16", "f16x2", "f16x4", "f32", "f32x2", "f64",
};
/* clang-format on */

Table numeric_table(void) { return TABLE(numerics); }

Numeric numeric_in_row(const void *row) {
  Numeric numeric = {0};
  parse_numeric(*(const char *const *)row, &numeric);
  return numeric;
}

/* One undefined component would spoil those that share its bits, and a lane reads the rest twice.
 */
static bool holds_operand(const Step *step, const void *row, const void *operand) {
  const Id id = *(const Id *)operand;
  const Numeric own = numeric_of(step->module, id);
  const Numeric other = numeric_in_row(row);
  const bool widens =
      is_integer(own) && other.components == own.components && other.width > own.width;
  const bool regroups = total_width(other) == total_width(own) && other.width != own.width;
  return is_integer(other) && (widens || regroups) && is_usable(step->module, other) &&
         is_steady(step, (Value){.id = id});
}

bool pick_reshape(Step *step, Spvmorph__ObscureOperand *message, Id operand, Reshape *reshape) {
  *reshape = (Reshape){operand, .part = numeric_of(step->module, operand)};
  if (!*message->as_type && !by_chance(step, 40)) return true;
  const void *row = pick_row(step, &message->as_type, numeric_table(), holds_operand, &operand);
  if (!row) return is_generating(step);
  reshape->part = reshape->whole = numeric_in_row(row);
  const uint32_t lanes = reshape->whole.components > 1 ? reshape->whole.components : 0;
  if (lanes && by_chance(step, 60)) message->lane = 1 + random_below(step->random, lanes);
  reshape->lane = message->lane;
  if (reshape->lane) reshape->part.components = 1;
  return reshape->lane <= lanes || refuse(step, &message->lane);
}

static Id build_as(Builder *builder, Id value, Numeric to) {
  const Numeric from = numeric_of(builder->module, value);
  const SpvOp opcode = total_width(from) == total_width(to)           ? SpvOpBitcast
                       : from.kind == UNSIGNED && to.kind == UNSIGNED ? SpvOpUConvert
                                                                      : SpvOpSConvert;
  return build(builder, opcode, intern_numeric(builder->module, to), OPERANDS(ID(value)));
}

static Path path_to_part(const Reshape *reshape) {
  return reshape->lane ? path_to(reshape->lane - 1) : (Path){0};
}

Id build_reshaped(Builder *builder, Reshape *reshape) {
  if (!reshape->whole.kind) return reshape->operand;
  reshape->reshaped = build_as(builder, reshape->operand, reshape->whole);
  return build_extract(builder, reshape->reshaped, path_to_part(reshape));
}

Id build_restored(Builder *builder, const Reshape *reshape, Id part) {
  if (!reshape->whole.kind) return part;
  const Id whole = build_insert(builder, part, reshape->reshaped, path_to_part(reshape));
  return build_as(builder, whole, numeric_of(builder->module, reshape->operand));
}
