#include "ir/effects.h"

#include "base/map.h"
#include "ir/declarations.h"
#include "ir/pointers.h"
#include "ir/types.h"

static const OpcodeInfo *info_at(const Module *module, Handle handle) {
  /* Lines and debug information stay where they are, but ask nothing of other invocations. */
  static const OpcodeInfo non_semantic = {.effect = EFFECT_ANY};
  return is_non_semantic(module, handle) ? &non_semantic
                                         : opcode_info(operation_at(module, handle));
}

static bool is_quiet_load(const Module *module, Handle load) {
  const uint32_t harmless = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
  const Id root = pointer_root(module, operand_at(module, load, 0));
  uint32_t built_in = 0;
  find_decoration(module, root, WHOLE, SpvDecorationBuiltIn, &built_in);
  return !(operand_at(module, load, 1) & ~harmless) && built_in != SpvBuiltInHelperInvocation &&
         (storage_of(module, root) == SpvStorageClassFunction ||
          !find_decoration(module, ANY_ID, WHOLE, SpvDecorationVolatile, NULL));
}

Effect effect_of(const Module *module, Handle handle) {
  const Id result = result_at(module, handle);
  if (opcode_at(module, handle) == SpvOpLoad && !is_quiet_load(module, handle)) return EFFECT_ANY;
  const Effect effect = info_at(module, handle)->effect;
  const bool must_not_wrap = has_decoration(module, result, SpvDecorationNoSignedWrap) ||
                             has_decoration(module, result, SpvDecorationNoUnsignedWrap);
  return must_not_wrap ? MAX(effect, EFFECT_PARTIAL) : effect;
}

static bool search_instruction(const Module *module, Handle handle, Map *visited);

static bool search_function(const Module *module, Id function, Map *visited) {
  if (map_find(visited, function, NULL)) return false;
  map_put(visited, function, 0);
  bool has_body = false;
  FOR_EACH_IN_FUNCTION (handle, module, function) {
    if (search_instruction(module, handle, visited)) return true;
    has_body |= opcode_at(module, handle) == SpvOpLabel;
  }
  return !has_body;
}

static bool search_instruction(const Module *module, Handle handle, Map *visited) {
  return opcode_at(module, handle) == SpvOpFunctionCall
             ? search_function(module, operand_at(module, handle, 0), visited)
             : info_at(module, handle)->traits & TRAIT_CONVERGENT;
}

bool reaches_convergent(const Module *module, Id function) {
  Map visited = {0};
  const bool found = search_function(module, function, &visited);
  map_free(&visited);
  return found;
}

bool is_convergent(const Module *module, Handle handle) {
  return opcode_at(module, handle) == SpvOpFunctionCall
             ? reaches_convergent(module, operand_at(module, handle, 0))
             : info_at(module, handle)->traits & TRAIT_CONVERGENT;
}
