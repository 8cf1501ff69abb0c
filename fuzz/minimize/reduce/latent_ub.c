#include "fuzz/minimize/reduce/latent_ub.h"

#include "fuzz/minimize/reduce/rewriter.h"
#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/pointers.h"
#include "ir/types.h"

static bool is_barrier(SpvOp opcode) {
  return opcode == SpvOpControlBarrier || opcode == SpvOpMemoryBarrier;
}

static bool has_same_value(const Module *edited, const Module *original, Handle handle,
                           uint32_t index) {
  const Id now = operand_at(edited, handle, index);
  const Id before = operand_at(original, handle, index);
  uint64_t bits[2];
  if (!constant_bits(original, before, &bits[0])) return now == before;
  return constant_bits(edited, now, &bits[1]) && bits[0] == bits[1];
}

/* A barrier or an access may go, but one that stays orders what it did. */
static bool weakens_ordering(const Module *edited, const Module *original, Handle handle) {
  const SpvOp opcode = opcode_at(original, handle);
  uint32_t first = is_atomic(opcode);
  uint32_t end = opcode == SpvOpMemoryBarrier ? 2 : opcode == SpvOpAtomicCompareExchange ? 4 : 3;
  if (is_plain_access(opcode)) {
    const uint32_t mask = opcode == SpvOpLoad ? 1 : 2;
    const uint32_t before = operand_at(original, handle, mask);
    const uint32_t hints = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
    const SpvStorageClass storage = storage_of(edited, operand_at(edited, handle, 0));
    if (!(before & ~hints) || storage == SpvStorageClassFunction ||
        storage == SpvStorageClassPrivate) {
      return false;
    }
    if (operand_at(edited, handle, mask) != before) return true;
    first = mask + 1 + !!(before & SpvMemoryAccessAlignedMask);
    end = operands_at(original, handle).count;
  } else if (!is_atomic(opcode) && !is_barrier(opcode)) {
    return false;
  }
  for (uint32_t i = first; i < end; i++) {
    if (!has_same_value(edited, original, handle, i)) return true;
  }
  return false;
}

static bool loses_decoration(const Module *edited, const Module *original, Handle handle) {
  static const SpvDecoration decorations[] = {SpvDecorationCoherent, SpvDecorationVolatile,
                                              SpvDecorationAliased};
  const Id id = result_at(original, handle);
  for (size_t i = 0; id && i < LENGTH(decorations); i++) {
    if (has_decoration(original, id, decorations[i]) &&
        !has_decoration(edited, id, decorations[i])) {
      return true;
    }
    /* If members have gone, the others' numbers say nothing. */
    const uint32_t members = opcode_at(original, handle) == SpvOpTypeStruct &&
                                     member_count(original, id) == member_count(edited, id)
                                 ? member_count(original, id)
                                 : 0;
    for (uint32_t member = 0; member < members; member++) {
      if (has_member_decoration(original, id, member, decorations[i]) &&
          !has_member_decoration(edited, id, member, decorations[i])) {
        return true;
      }
    }
  }
  return false;
}

static uint32_t count_undefined_operands(const Module *module, Handle handle) {
  const Operands operands = operands_at(module, handle);
  uint32_t count = 0;
  for (uint32_t i = 0; i < operands.count; i++) {
    count += operands.items[i].is_id && opcode_of(module, operands.items[i].word) == SpvOpUndef;
  }
  return count;
}

static bool call_tree_mentions(const Module *module, Id function, Id variable) {
  Words functions = call_tree(module, function);
  bool mentions = false;
  FOR_EACH (const Id, member, functions) {
    FOR_EACH_IN_FUNCTION (handle, module, *member) {
      mentions = mentions || has_id_operand(module, handle, variable);
    }
  }
  ARRAY_FREE(functions);
  return mentions;
}

/* Without Aliased, a compiler may take a callee's parameters and globals to be distinct. */
static bool passes_alias(const Module *module, Handle call) {
  const uint32_t count = operands_at(module, call).count;
  for (uint32_t i = 1; i < count; i++) {
    if (!is_pointer(module, operand_at(module, call, i))) continue;
    const Id root = pointer_root(module, operand_at(module, call, i));
    for (uint32_t j = 1; j < i; j++) {
      if (pointer_root(module, operand_at(module, call, j)) == root) return true;
    }
    if (is_global(module, root) && call_tree_mentions(module, operand_at(module, call, 0), root)) {
      return true;
    }
  }
  return false;
}

static bool is_latent_ub(const Module *edited, const Module *original, Handle handle) {
  const SpvOp opcode = opcode_at(edited, handle);
  const uint32_t count = operands_at(edited, handle).count;
  const uint32_t former_count = operands_at(original, handle).count;
  if (opcode == SpvOpTypeStruct && !count && former_count) return true;
  if (opcode == SpvOpVariable && count < former_count) return true;
  if (opcode == SpvOpFunctionCall && passes_alias(edited, handle) &&
      !passes_alias(original, handle)) {
    return true;
  }
  return weakens_ordering(edited, original, handle) || loses_decoration(edited, original, handle) ||
         count_undefined_operands(edited, handle) > count_undefined_operands(original, handle);
}

enum { LOADED = 1, MAYBE_WRITTEN = 2 };

/* By variable. Whatever else than a load takes a pointer may write through it. */
static Map find_accesses(const Module *module) {
  Map accesses = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Operands operands = operands_at(module, handle);
    if (pointer_source(module, result_at(module, handle))) continue;
    for (uint32_t i = 0; i < operands.count; i++) {
      if (!operands.items[i].is_id || !is_pointer(module, operands.items[i].word)) continue;
      const Id root = pointer_root(module, operands.items[i].word);
      const uint32_t access = opcode_at(module, handle) == SpvOpLoad ? LOADED : MAYBE_WRITTEN;
      map_put(&accesses, root, map_get(&accesses, root) | access);
    }
  }
  return accesses;
}

static bool starts_undefined(const Module *module, Handle handle) {
  const SpvStorageClass storage = operand_at(module, handle, 0);
  return opcode_at(module, handle) == SpvOpVariable && operands_at(module, handle).count == 1 &&
         (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
          storage == SpvStorageClassWorkgroup);
}

static bool loads_what_nothing_writes(const Module *edited, const Module *original) {
  Map now = find_accesses(edited);
  Map before = find_accesses(original);
  bool loads = false;
  FOR_EACH_IN_MODULE (handle, edited) {
    const Id id = result_at(edited, handle);
    loads = loads || (starts_undefined(edited, handle) && map_get(&now, id) == LOADED &&
                      map_get(&before, id) != LOADED);
  }
  map_free(&now);
  map_free(&before);
  return loads;
}

bool adds_latent_ub(const Module *edited, const Module *original) {
  FOR_EACH_IN_MODULE (handle, original) {
    if (!is_removed(edited, handle) && opcode_at(edited, handle) == opcode_at(original, handle) &&
        is_latent_ub(edited, original, handle)) {
      return true;
    }
  }
  return loads_what_nothing_writes(edited, original);
}
