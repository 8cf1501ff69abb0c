#include "ir/intern.h"

#include "ir/declarations.h"

enum { MAX_TWIN_MEMBERS = 4 };

Id declare_global(Module *module, SpvOp opcode, Id type, Operands operands) {
  const Id id = module_fresh_id(module);
  module_append(module, SECTION_GLOBALS, opcode, type, id, operands);
  return id;
}

static Id intern(Module *module, SpvOp opcode, Id type, Operands operands) {
  /* SPIR-V forbids a second declaration of these, decorated or not. */
  const bool unique = is_between(opcode, SpvOpTypeVoid, SpvOpTypeMatrix);
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Instruction *instruction = instruction_at(module, handle);
    if (instruction->opcode != opcode || instruction->type != type || instruction->unshared ||
        !has_operands(module, handle, operands)) {
      continue;
    }
    const Id id = instruction->result;
    if (unique || (!has_decoration(module, id, ANY_DECORATION) &&
                   !has_member_decoration(module, id, ANY_MEMBER, ANY_DECORATION))) {
      return id;
    }
  }
  return declare_global(module, opcode, type, operands);
}

Id intern_type(Module *module, SpvOp opcode, Operands operands) {
  return intern(module, opcode, 0, operands);
}

Id intern_numeric(Module *module, Numeric numeric) {
  if (numeric.components > 1) {
    const Id component = intern_numeric(module, (Numeric){numeric.kind, numeric.width, 1});
    return intern_type(module, SpvOpTypeVector,
                       OPERANDS(ID(component), LITERAL(numeric.components)));
  }
  if (numeric.kind == BOOLEAN) return intern_type(module, SpvOpTypeBool, NO_OPERANDS);
  if (numeric.kind == FLOATING) {
    return intern_type(module, SpvOpTypeFloat, OPERANDS(LITERAL(numeric.width)));
  }
  return intern_type(module, SpvOpTypeInt,
                     OPERANDS(LITERAL(numeric.width), LITERAL(numeric.kind == SIGNED)));
}

Id intern_pointer(Module *module, SpvStorageClass storage, Id pointee) {
  return intern_type(module, SpvOpTypePointer, OPERANDS(LITERAL(storage), ID(pointee)));
}

Id intern_array(Module *module, Id element, uint32_t length) {
  const Id count = intern_u32(module, length);
  return intern_type(module, SpvOpTypeArray, OPERANDS(ID(element), ID(count)));
}

Id intern_constant(Module *module, Numeric numeric, uint64_t bits) {
  const Id type = intern_numeric(module, numeric);
  if (numeric.components > 1) {
    const Id component = intern_constant(module, (Numeric){numeric.kind, numeric.width, 1}, bits);
    const Operand components[] = {ID(component), ID(component), ID(component), ID(component)};
    return intern(module, SpvOpConstantComposite, type, (Operands){components, numeric.components});
  }
  bits &= width_mask(numeric.width);
  if (numeric.kind == BOOLEAN) {
    return intern(module, bits ? SpvOpConstantTrue : SpvOpConstantFalse, type, NO_OPERANDS);
  }
  /* A narrow signed constant fills its word with its sign. */
  if (numeric.kind == SIGNED) bits = (uint64_t)sign_extend(bits, numeric.width);
  const Operand words[] = {LITERAL(bits), LITERAL(bits >> 32)};
  return intern(module, SpvOpConstant, type, (Operands){words, numeric.width > 32 ? 2 : 1});
}

Id intern_null(Module *module, Id type) {
  return intern(module, SpvOpConstantNull, type, NO_OPERANDS);
}

bool exists_with_other_sign(const Module *module, Id constant) {
  const Instruction *instruction = instruction_at(module, definition_of(module, constant));
  if (instruction->unshared || has_decoration(module, constant, ANY_DECORATION)) return false;
  if (instruction->opcode == SpvOpConstant || instruction->opcode == SpvOpConstantNull) {
    return is_usable(module, with_other_sign(numeric_of(module, constant)));
  }
  if (instruction->opcode != SpvOpConstantComposite ||
      instruction->operand_count > MAX_TWIN_MEMBERS) {
    return false;
  }
  const SpvOp shape = opcode_of(module, instruction->type);
  if (shape != SpvOpTypeVector && shape != SpvOpTypeArray) return false;
  for (uint32_t i = 0; i < instruction->operand_count; i++) {
    const Id member = operand_of(module, constant, i);
    if (!numeric_of(module, member).kind || !exists_with_other_sign(module, member)) return false;
  }
  return instruction->operand_count != 0;
}

Id intern_with_other_sign(Module *module, Id constant) {
  const Numeric numeric = with_other_sign(numeric_of(module, constant));
  if (opcode_of(module, constant) != SpvOpConstantComposite) {
    uint64_t bits = 0;
    constant_bits(module, constant, &bits);
    return intern_constant(module, numeric, bits);
  }
  Operand members[MAX_TWIN_MEMBERS] = {{0}};
  const uint32_t count = operands_at(module, definition_of(module, constant)).count;
  for (uint32_t i = 0; i < count; i++) {
    members[i] = ID(intern_with_other_sign(module, operand_of(module, constant, i)));
  }
  const Id type = numeric.kind ? intern_numeric(module, numeric)
                               : intern_array(module, type_of(module, members[0].word), count);
  return intern(module, SpvOpConstantComposite, type, (Operands){members, count});
}
