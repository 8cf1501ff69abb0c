#include "ir/opcodes.h"

#include "ir/declarations.h"

/* The words of opcodes.def. */

enum {
  EXACT = TRAIT_EXACT,
  EXACT_IF_INTEGER = TRAIT_EXACT_IF_INTEGER,
  EXACT_IF_WIDE = TRAIT_EXACT_IF_WIDE,
  APPROXIMATE = TRAIT_APPROXIMATE,
  CONTRACTIBLE = TRAIT_CONTRACTIBLE,
  GROWS = TRAIT_GROWS,
  COMPONENTWISE = TRAIT_COMPONENTWISE,
  EITHER_SIGN = TRAIT_EITHER_SIGN,
  SPECIALIZABLE = TRAIT_SPECIALIZABLE,
  ONLY_32_BITS = TRAIT_ONLY_32_BITS,
  VULKAN_32_BITS = TRAIT_VULKAN_32_BITS,
  CONVERGENT = TRAIT_CONVERGENT,
  DERIVATIVE = TRAIT_DERIVATIVE,
  ATOMIC = TRAIT_ATOMIC,
  VARIADIC = TRAIT_VARIADIC,
  ENDS_INVOCATION = TRAIT_ENDS_INVOCATION,
  /* What most integer arithmetic has, and most subgroup operations. */
  MODULAR = EXACT | COMPONENTWISE | SPECIALIZABLE | EITHER_SIGN,
  SUBGROUP = CONVERGENT | VULKAN_32_BITS,
};

/* clang-format off */
#define NOTHING           RESULT_NONE, 0
#define ANY_TYPE          RESULT_ANY, 0
#define PAIRS             RESULT_PAIR, 0
#define MATRICES          RESULT_MATRIX, 1 << FLOATING
#define FLOAT_VECTORS     RESULT_VECTOR, 1 << FLOATING
#define BOOLEAN_SCALAR    RESULT_SCALAR, 1 << BOOLEAN
#define INTEGER_SCALAR    RESULT_SCALAR, 1 << SIGNED | 1 << UNSIGNED
#define FLOAT_SCALAR      RESULT_SCALAR, 1 << FLOATING
#define BOOLEANS          RESULT_SCALAR_OR_VECTOR, 1 << BOOLEAN
#define INTEGERS          RESULT_SCALAR_OR_VECTOR, 1 << SIGNED | 1 << UNSIGNED
#define UNSIGNED_INTEGERS RESULT_SCALAR_OR_VECTOR, 1 << UNSIGNED
#define FLOATS            RESULT_SCALAR_OR_VECTOR, 1 << FLOATING
#define NUMERICS          INTEGERS | 1 << BOOLEAN | 1 << FLOATING

#define NO_OPERAND              {OPERAND_NONE}
#define UNTOUCHED               {OPERAND_VALUE, SIGN_FIXED, DOMAIN_FIXED}
#define SCOPE                   {OPERAND_WORD, SIGN_NEUTRAL, DOMAIN_CONSTANT}
#define SEMANTICS               SCOPE
#define IMAGE                   {OPERAND_IMAGE, SIGN_FIXED, DOMAIN_FIXED}
#define MASK                    {OPERAND_WORD, SIGN_FIXED, DOMAIN_IMAGE_OPERANDS}
#define SAME(domain)            {OPERAND_SAME, SIGN_FIXED, DOMAIN_##domain}
#define SAME_BITS(domain)       {OPERAND_SAME, SIGN_NEUTRAL, DOMAIN_##domain}
#define INTEGER(domain)         {OPERAND_INTEGER, SIGN_NEUTRAL, DOMAIN_##domain}
#define RESIZED(domain)         {OPERAND_RESIZED, SIGN_FIXED, DOMAIN_##domain}
#define RESIZED_INTEGER(domain) {OPERAND_RESIZED, SIGN_NEUTRAL, DOMAIN_##domain}
#define CONDITION(domain)       {OPERAND_BOOLEAN, SIGN_FIXED, DOMAIN_##domain}
#define ANY_INTEGER(domain)     {OPERAND_ANY_INTEGER, SIGN_NEUTRAL, DOMAIN_##domain}
#define ANY_FLOAT(domain)       {OPERAND_ANY_FLOAT, SIGN_FIXED, DOMAIN_##domain}
#define COMPONENT(domain)        {OPERAND_COMPONENT, SIGN_FIXED, DOMAIN_##domain}
#define VECTOR(domain)          {OPERAND_VECTOR, SIGN_FIXED, DOMAIN_##domain}
#define WORD(domain)            {OPERAND_WORD, SIGN_NEUTRAL, DOMAIN_##domain}
#define TWO_FLOATS(domain)      {OPERAND_TWO_FLOATS, SIGN_FIXED, DOMAIN_##domain}
#define FOUR_FLOATS(domain)     {OPERAND_FOUR_FLOATS, SIGN_FIXED, DOMAIN_##domain}
#define TWO_WORDS(domain)       {OPERAND_TWO_WORDS, SIGN_NEUTRAL, DOMAIN_##domain}
#define MATRIX(domain)          {OPERAND_MATRIX, SIGN_FIXED, DOMAIN_##domain}
#define COMPOSITE(domain)       {OPERAND_COMPOSITE, SIGN_FIXED, DOMAIN_##domain}
#define POINTER(domain)         {OPERAND_POINTER, SIGN_FIXED, DOMAIN_##domain}
#define VALUE(domain)           {OPERAND_VALUE, SIGN_FIXED, DOMAIN_##domain}
#define OFFSET(domain)          {OPERAND_VALUE, SIGN_NEUTRAL_UNLESS_NEGATIVE, DOMAIN_##domain}
/* clang-format on */

const OpcodeInfo opcode_rows[] = {
#define OP(name, effect, traits, result, ...) \
  {SpvOp##name, EFFECT_##effect, traits, result, {__VA_ARGS__}},
#define GLSL(name, effect, traits, result, ...) \
  {EXTENDED(name), EFFECT_##effect, traits, result, {__VA_ARGS__}},
#include "ir/opcodes.def"
#undef OP
#undef GLSL
};
const uint32_t opcode_row_count = LENGTH(opcode_rows);

enum {
#define OP(name, ...) ROW_##name,
#define GLSL(name, ...) ROW_GLSL_##name,
#include "ir/opcodes.def"
#undef OP
#undef GLSL
};

const OpcodeInfo *opcode_info(Operation operation) {
  static const OpcodeInfo unknown = {.effect = EFFECT_ANY, .traits = CONVERGENT};
  /* clang-format off */
  switch (operation) {
#define OP(name, ...) case SpvOp##name: return &opcode_rows[ROW_##name];
#define GLSL(name, ...) case EXTENDED(name): return &opcode_rows[ROW_GLSL_##name];
#include "ir/opcodes.def"
    default: return &unknown;
  }
  /* clang-format on */
}

uint32_t listed_operand_count(const OpcodeInfo *info) {
  uint32_t count = 0;
  while (count < MAX_ROW_OPERANDS && info->operands[count].type) count++;
  return count;
}

OperandInfo operand_info(const OpcodeInfo *info, uint32_t index) {
  const uint32_t count = listed_operand_count(info);
  if (index < count) return info->operands[index];
  const bool repeats = (info->traits & VARIADIC) || has_domain(info, DOMAIN_IMAGE_OPERANDS);
  return repeats ? info->operands[count - 1] : (OperandInfo)UNTOUCHED;
}

OperandInfo image_operand_info(uint32_t mask, uint32_t position) {
  static const struct {
    uint32_t bit;
    OperandInfo info;
  } operands[] = {
      {SpvImageOperandsBiasMask, VALUE(UNSTATED)},
      {SpvImageOperandsLodMask, WORD(UNSTATED)},
      {SpvImageOperandsGradMask, VALUE(UNSTATED)},
      {SpvImageOperandsGradMask, VALUE(UNSTATED)},
      {SpvImageOperandsConstOffsetMask, OFFSET(CONSTANT)},
      {SpvImageOperandsOffsetMask, OFFSET(UNSTATED)},
      {SpvImageOperandsConstOffsetsMask, OFFSET(CONSTANT)},
      {SpvImageOperandsSampleMask, WORD(UNSTATED)},
      {SpvImageOperandsMinLodMask, VALUE(UNSTATED)},
      {SpvImageOperandsMakeTexelAvailableMask, WORD(CONSTANT)},
      {SpvImageOperandsMakeTexelVisibleMask, WORD(CONSTANT)},
  };
  for (size_t i = 0; i < LENGTH(operands); i++) {
    if ((mask & operands[i].bit) && !position--) return operands[i].info;
  }
  return (OperandInfo)UNTOUCHED;
}

bool has_domain(const OpcodeInfo *info, Domain domain) {
  for (uint32_t i = 0; i < listed_operand_count(info); i++) {
    if (info->operands[i].domain == domain) return true;
  }
  return false;
}

bool takes_any_operands(const OpcodeInfo *info) {
  for (uint32_t i = 0; i < listed_operand_count(info); i++) {
    if (info->operands[i].domain != DOMAIN_ANY) return false;
  }
  return true;
}

static const GrammarItem *item_of(Operation operation) {
  return grammar_item(operation < FIRST_EXTENDED ? GRAMMAR_OPCODE : GRAMMAR_GLSL,
                      operation % FIRST_EXTENDED);
}

bool is_in_every_shader(Operation operation) {
  const GrammarItem *item = item_of(operation);
  bool implied = item && !item->capabilities.count;
  for (uint32_t i = 0; item && i < item->capabilities.count; i++) {
    implied |= capability_implies(SpvCapabilityShader, item->capabilities.items[i]);
  }
  return implied;
}

const char *operation_name(Operation operation) {
  return enumerant_name(operation < FIRST_EXTENDED ? opcode_names : glsl_names,
                        operation % FIRST_EXTENDED);
}

bool operation_named(const char *name, Operation *operation) {
  if (!enumerant_value(glsl_names, name, operation)) {
    return enumerant_value(opcode_names, name, operation);
  }
  *operation += FIRST_EXTENDED;
  return true;
}

Operation operation_at(const Module *module, Handle handle) {
  return is_extended(module, handle, "GLSL.std.450")
             ? FIRST_EXTENDED + operand_at(module, handle, 1)
             : (Operation)opcode_at(module, handle);
}
