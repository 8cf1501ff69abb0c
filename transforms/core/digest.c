#include "transforms/core/digest.h"

#include "ir/intern.h"

static Id as_word(Builder *builder, Id scalar) {
  Module *module = builder->module;
  const Id u32 = intern_numeric(module, U32);
  const Numeric numeric = numeric_of(module, scalar);
  if (numeric.kind == BOOLEAN) {
    const Id one = intern_u32(module, 1);
    return build(builder, SpvOpSelect, u32,
                 OPERANDS(ID(scalar), ID(one), ID(intern_u32(module, 0))));
  }
  if (is_same_numeric(numeric, U32)) return scalar;
  if (numeric.kind == FLOATING && numeric.width != 32) {
    const Id f32 = intern_numeric(module, with_kind(U32, FLOATING));
    return as_word(builder, build(builder, SpvOpFConvert, f32, OPERANDS(ID(scalar))));
  }
  return build(builder, numeric.width == 32 ? SpvOpBitcast : SpvOpUConvert, u32,
               OPERANDS(ID(scalar)));
}

void digest_value(Digest *digest, Id value) {
  Builder *builder = digest->builder;
  const Module *module = builder->module;
  const Id type = type_of(module, value);
  if (!is_plain_value(module, value)) return;
  if (numeric_of(module, value).components == 1) {
    const Id word = as_word(builder, value);
    /* Unlike with an exclusive or, equal parts do not cancel. */
    digest->word = digest->word ? build(builder, SpvOpIAdd, type_of(module, word),
                                        OPERANDS(ID(digest->word), ID(word)))
                                : word;
    return;
  }
  const uint32_t count = member_count(module, type);
  /* An array's ends stand for all of it. */
  const uint32_t stride = is_array_type(module, type) ? MAX(count - 1, 1U) : 1;
  for (uint32_t i = 0; i < count && digest->parts_left; i += stride) {
    digest->parts_left--;
    digest_value(digest, build(builder, SpvOpCompositeExtract, member_type(module, type, i),
                               OPERANDS(ID(value), LITERAL(i))));
  }
}
