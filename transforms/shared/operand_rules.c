#include "transforms/shared/operand_rules.h"

#include "ir/declarations.h"
#include "ir/pointers.h"

/* Whether an index into `array`, which `root` leads to, chooses a descriptor and lacks the
 * capability to be computed. An array of images may also be reached through a parameter. */
static bool is_fixed_descriptor_index(const Module *module, Id root, Id array) {
  const bool of_descriptors =
      (is_descriptor_array(module, root) && array == pointee_of(module, root)) ||
      (storage_of(module, root) == SpvStorageClassUniformConstant &&
       type_info(module, array).has_image);
  const Indexing *indexing = descriptor_indexing(module, root);
  return of_descriptors && !(indexing && has_capability(module, indexing->dynamic));
}

static Domain domain_of_chain_index(const Module *module, Handle chain, uint32_t first,
                                    uint32_t index) {
  const Id base = operand_at(module, chain, 0);
  Id type = pointee_of(module, base);
  for (uint32_t i = first; i < index; i++) {
    uint64_t member = 0;
    constant_bits(module, operand_at(module, chain, i), &member);
    type = member_type(module, type, (uint32_t)member);
  }
  if (!type) return DOMAIN_FIXED;
  return opcode_of(module, type) == SpvOpTypeStruct ||
                 is_fixed_descriptor_index(module, pointer_root(module, base), type)
             ? DOMAIN_CONSTANT
             : DOMAIN_CHAIN_INDEX;
}

/* The coordinate of a subpass input under Vulkan, and the sample of an image that has only one. */
static bool image_needs_constant(const Module *module, Handle user, uint32_t index) {
  enum { DIMENSION = 1, MULTISAMPLED = 4 };
  const Id image = operand_at(module, user, 0);
  if (opcode_at(module, user) == SpvOpImageTexelPointer) {
    return index == 2 && !operand_of(module, pointee_of(module, image), MULTISAMPLED);
  }
  return opcode_at(module, user) == SpvOpImageRead && index == 1 &&
         module->environment.target->client == CLIENT_VULKAN &&
         operand_of(module, type_of(module, image), DIMENSION) == SpvDimSubpassData;
}

/* What the table says, made exact for this instruction. */
static OperandInfo operand_info_at(const Module *module, Handle user, const OpcodeInfo *row,
                                   uint32_t index) {
  const uint32_t first = first_row_operand(row->operation);
  if (index < first) return (OperandInfo){0};
  OperandInfo info = operand_info(row, index - first);
  const uint32_t last = listed_operand_count(row) - 1;
  if (info.domain == DOMAIN_IMAGE_OPERANDS) {
    return image_operand_info(operand_at(module, user, last), index - last - 1);
  }
  if (info.domain == DOMAIN_CHAIN_INDEX) {
    info.domain = domain_of_chain_index(module, user, last, index);
  }
  if (image_needs_constant(module, user, index)) info.domain = DOMAIN_CONSTANT;
  return info;
}

/* Cases in which signedness matters after all. */
static bool signedness_matters(const Module *module, Handle user, Numeric numeric) {
  const Id result = result_at(module, user);
  /* A relaxed instruction may cut its operands to 16 bits, and extend them by their types. */
  if (has_decoration(module, result, SpvDecorationRelaxedPrecision)) return true;
  /* The literals of a narrow switch are extended by the selector's type. */
  if (opcode_at(module, user) == SpvOpSwitch) return numeric.width < 32;
  /* A bitcast must change the type, and one to a pointer takes unsigned bits. */
  return opcode_at(module, user) == SpvOpBitcast &&
         (is_pointer(module, result) ||
          is_same_numeric(with_other_sign(numeric), numeric_of(module, result)));
}

OperandRule operand_rule(const Module *module, Handle user, uint32_t index) {
  const Operands operands = operands_at(module, user);
  if (index >= operands.count || !operands.items[index].is_id) return (OperandRule){0};
  const Id id = operands.items[index].word;
  const Id result = result_at(module, user);
  const OpcodeInfo *row = opcode_info(operation_at(module, user));
  const OperandInfo info = operand_info_at(module, user, row, index);
  /* NonUniform must sit on the very id that an access consumes. */
  if (info.domain == DOMAIN_FIXED || has_decoration(module, id, SpvDecorationNonUniform)) {
    return (OperandRule){0};
  }
  if (info.type == OPERAND_POINTER) return (OperandRule){.replaceable = is_pointer(module, id)};
  if (!is_plain_value(module, id)) return (OperandRule){0};
  const bool may_overflow = has_decoration(module, result, SpvDecorationNoSignedWrap) ||
                            has_decoration(module, result, SpvDecorationNoUnsignedWrap);
  /* Other invocations would see a new operand, or a library function would. */
  const bool is_opaque = (row->traits & TRAIT_CONVERGENT) || row->operation >= FIRST_EXTENDED;
  return (OperandRule){
      .replaceable = true,
      .neutral =
          info.sign != SIGN_FIXED && !signedness_matters(module, user, numeric_of(module, id)),
      .keeps_negatives = info.sign == SIGN_NEUTRAL_UNLESS_NEGATIVE,
      .constant_only = info.domain == DOMAIN_CONSTANT,
      .total =
          info.domain == DOMAIN_ANY && !is_opaque && !may_overflow && !is_pointer(module, result),
  };
}

bool result_takes_other_sign(const Module *module, Handle handle) {
  const Operation operation = operation_at(module, handle);
  const Numeric flipped = with_other_sign(numeric_of(module, result_at(module, handle)));
  if (!is_usable(module, flipped)) return false;
  if (operation == SpvOpBitcast) {
    /* It must change the type, and one from a pointer is left as it is. */
    const Numeric source = numeric_of(module, operand_at(module, handle, 0));
    return source.kind && !is_same_numeric(source, flipped);
  }
  return has_trait(operation, TRAIT_EITHER_SIGN);
}
