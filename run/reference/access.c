#include "run/reference/access.h"

Scope scope_named_by(Values *values, Id constant) {
  switch (constant_value(values, constant)) {
    case SpvScopeInvocation:
    case SpvScopeShaderCallKHR: return SCOPE_INVOCATION;
    case SpvScopeSubgroup: return SCOPE_SUBGROUP;
    case SpvScopeWorkgroup: return SCOPE_WORKGROUP;
    default: return SCOPE_DEVICE;
  }
}

/* Compilers put the decoration of a whole block on each of its members. */
static bool has_only_coherent_members(const Module *module, Id type) {
  if (opcode_of(module, type) != SpvOpTypeStruct) return false;
  for (uint32_t i = 0; i < member_count(module, type); i++) {
    if (!has_member_decoration(module, type, i, SpvDecorationCoherent)) return false;
  }
  return true;
}

bool reaches_decoration(const Module *module, Id id, SpvDecoration decoration) {
  if (has_decoration(module, id, decoration)) return true;
  const SpvOp opcode = opcode_of(module, id);
  const bool steps = opcode == SpvOpPtrAccessChain || opcode == SpvOpInBoundsPtrAccessChain;
  if (!steps && !is_access_chain(opcode)) return false;
  const Operands operands = operands_at(module, definition_of(module, id));
  Id type = pointee_of(module, operands.items[0].word);
  for (uint32_t i = steps ? 2 : 1; i < operands.count; i++) {
    uint64_t member = 0;
    if (opcode_of(module, type) == SpvOpTypeStruct &&
        constant_bits(module, operands.items[i].word, &member) &&
        has_member_decoration(module, type, (uint32_t)member, decoration)) {
      return true;
    }
    type = member_type(module, type, (uint32_t)member);
  }
  return false;
}

/* Returns the index after the memory operands that start at `index`. */
static uint32_t read_memory_operands(Values *values, Handle at, uint32_t index, Access *access) {
  const uint32_t mask = operand_at(values->module, at, index++);
  *access = (Access){access->write, false, (mask & SpvMemoryAccessNonPrivatePointerMask) != 0};
  index += (mask & SpvMemoryAccessAlignedMask) != 0;
  static const uint32_t scoped[] = {SpvMemoryAccessMakePointerAvailableMask,
                                    SpvMemoryAccessMakePointerVisibleMask};
  for (size_t i = 0; i < LENGTH(scoped); i++) {
    if (!(mask & scoped[i])) continue;
    const Scope scope = scope_named_by(values, operand_at(values->module, at, index++));
    if (access->write == (i == 0)) access->scope = scope & 3U;
  }
  return index;
}

Access plain_access(Values *values, Handle at, bool write) {
  const Module *module = values->module;
  const SpvOp opcode = opcode_at(module, at);
  const bool is_source = opcode == SpvOpCopyMemory && !write;
  Access access = {write};
  const uint32_t next = read_memory_operands(values, at, opcode == SpvOpLoad ? 1 : 2, &access);
  /* A copy's second set of operands, if it has one, is for its source. */
  if (is_source && next < operands_at(module, at).count) {
    read_memory_operands(values, at, next, &access);
  }
  const Id pointee = pointee_of(module, operand_at(module, at, is_source));
  return has_only_coherent_members(module, pointee) ? made_coherent(access) : access;
}
