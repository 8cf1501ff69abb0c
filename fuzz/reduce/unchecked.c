#include "fuzz/reduce/unchecked.h"

#include "ir/declarations.h"
#include "ir/pointers.h"
#include "ir/types.h"

enum { RESERVED_SEMANTICS = 0x21 };

static bool has_same_shape(const Module *edited, Id now, const Module *original, Id before) {
  const TypeInfo a = type_info(edited, type_of(edited, now));
  const TypeInfo b = type_info(original, type_of(original, before));
  if (!b.numeric.kind) return !a.numeric.kind && a.size == b.size;
  return is_same_numeric(a.numeric, b.numeric) ||
         is_same_numeric(with_other_sign(a.numeric), b.numeric);
}

/* SPIRV-Tools 2023.1 takes any types for the operation inside an OpSpecConstantOp. */
static bool keeps_its_types(const Module *edited, const Module *original, Handle handle) {
  const Operands operands = operands_at(edited, handle);
  bool kept =
      has_same_shape(edited, result_at(edited, handle), original, result_at(original, handle));
  for (uint32_t i = 0; kept && i < operands.count; i++) {
    kept = !operands.items[i].is_id || has_same_shape(edited, operands.items[i].word, original,
                                                      operand_at(original, handle, i));
  }
  return kept;
}

static bool has_sound_semantics(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  const uint32_t first = opcode == SpvOpMemoryBarrier ? 1 : 2;
  const uint32_t last = first + (opcode == SpvOpAtomicCompareExchange);
  for (uint32_t i = first; i <= last; i++) {
    const Id semantics = operand_at(module, handle, i);
    if (opcode_of(module, semantics) != SpvOpConstant ||
        (operand_of(module, semantics, 0) & RESERVED_SEMANTICS)) {
      return false;
    }
  }
  return true;
}

/* Nothing could supply such an input. */
static bool is_bare_input(const Module *module, Handle handle) {
  const Id id = result_at(module, handle);
  return operand_at(module, handle, 0) == SpvStorageClassInput &&
         !has_decoration(module, id, SpvDecorationBuiltIn) &&
         !has_decoration(module, id, SpvDecorationLocation) &&
         !has_member_decoration(module, pointee_of(module, id), ANY_MEMBER, ANY_DECORATION);
}

bool keeps_unchecked_rules(const Module *edited, const Module *original) {
  FOR_EACH_IN_MODULE (handle, original) {
    const SpvOp opcode = opcode_at(original, handle);
    if (instruction_at(edited, handle)->removed || opcode_at(edited, handle) != opcode) continue;
    if (opcode == SpvOpSpecConstantOp && !keeps_its_types(edited, original, handle)) return false;
    if (opcode == SpvOpVariable && is_bare_input(edited, handle) &&
        has_decoration(original, result_at(original, handle), SpvDecorationBuiltIn)) {
      return false;
    }
    if ((is_atomic(opcode) || opcode == SpvOpMemoryBarrier || opcode == SpvOpControlBarrier) &&
        !has_sound_semantics(edited, handle) && has_sound_semantics(original, handle)) {
      return false;
    }
  }
  return true;
}
