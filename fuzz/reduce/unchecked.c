#include "fuzz/reduce/unchecked.h"

#include "fuzz/reduce/draft.h"
#include "ir/declarations.h"
#include "ir/pointers.h"
#include "ir/types.h"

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

/* Older validators take nearly any bits. Relaxed is right wherever they take that. */
static bool keeps_its_semantics(const Module *edited, const Module *original, Handle handle) {
  const SpvOp opcode = opcode_at(original, handle);
  const uint32_t first = opcode == SpvOpMemoryBarrier ? 1 : 2;
  const uint32_t last = first + (opcode == SpvOpAtomicCompareExchange);
  for (uint32_t i = first; i <= last; i++) {
    const Id now = operand_at(edited, handle, i);
    const Id before = operand_at(original, handle, i);
    const uint32_t bits = operand_of(edited, now, 0);
    if (opcode_of(original, before) == SpvOpConstant &&
        (opcode_of(edited, now) != SpvOpConstant ||
         (bits && bits != operand_of(original, before, 0)))) {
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
    if (is_removed(edited, handle) || opcode_at(edited, handle) != opcode) continue;
    if (opcode == SpvOpSpecConstantOp && !keeps_its_types(edited, original, handle)) return false;
    if (opcode == SpvOpVariable && is_bare_input(edited, handle) &&
        has_decoration(original, result_at(original, handle), SpvDecorationBuiltIn)) {
      return false;
    }
    if ((is_atomic(opcode) || opcode == SpvOpMemoryBarrier || opcode == SpvOpControlBarrier) &&
        !keeps_its_semantics(edited, original, handle)) {
      return false;
    }
  }
  return true;
}
