#include "ir/limits.h"

#include "base/map.h"
#include "ir/encoding.h"
#include "ir/module.h"

/* By id. */
typedef struct {
  Map depths, parts;
} Types;

/* `operands` start with the result. Any other instruction than these has a depth of 0. */
static bool check_type(Types *types, uint32_t opcode, const uint32_t *operands, uint32_t count,
                       Error *error) {
  uint32_t first = 1;
  switch (opcode) {
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: count = MIN(count, 2U); break;
    case SpvOpTypePointer: first = 2; break;
    case SpvOpTypeStruct: break;
    default: return true;
  }
  if (!count || !operands[0]) return true;
  uint32_t depth = 0;
  uint64_t parts = 0;
  for (uint32_t i = first; i < count; i++) {
    depth = MAX(depth, map_get(&types->depths, operands[i]));
    parts += MAX(map_get(&types->parts, operands[i]), 1U);
  }
  if (depth >= MAX_TYPE_DEPTH) {
    return FAIL(error, "the type %%%u is nested deeper than the limit of %d", operands[0],
                MAX_TYPE_DEPTH);
  }
  if (parts > MAX_TYPE_PARTS) {
    return FAIL(error, "the type %%%u has more members, at all depths, than the limit of %d",
                operands[0], MAX_TYPE_PARTS);
  }
  map_put(&types->depths, operands[0], depth + 1);
  if (opcode != SpvOpTypePointer) map_put(&types->parts, operands[0], (uint32_t)parts);
  return true;
}

static void offer_depth(const Module *module, Id label, uint32_t depth, Map *depths) {
  if (opcode_of(module, label) == SpvOpLabel && !map_find(depths, label, NULL)) {
    map_put(depths, label, depth);
  }
}

/* A block comes after its dominators, so the first instruction to name it tells its depth: its
 * header's merge instruction, or else a branch from the same construct or from its header. */
static bool check_control_flow(const Module *module, Error *error) {
  Map depths = {0};
  uint32_t depth = 0;
  Id block = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const SpvOp opcode = opcode_at(module, handle);
    if (opcode == SpvOpLabel) {
      block = result_at(module, handle);
      depth = map_get(&depths, block);
      if (depth > MAX_CONTROL_DEPTH) break;
    } else if (opcode == SpvOpSelectionMerge || opcode == SpvOpLoopMerge) {
      offer_depth(module, operand_at(module, handle, 0), depth++, &depths);
      if (opcode == SpvOpLoopMerge) {
        offer_depth(module, operand_at(module, handle, 1), depth, &depths);
      }
    } else if (is_between(opcode, SpvOpBranch, SpvOpSwitch)) {
      FOR_EACH_ID_OPERAND (id, module, handle) offer_depth(module, id, depth, &depths);
    }
  }
  const bool too_deep = map_get(&depths, block) > MAX_CONTROL_DEPTH;
  map_free(&depths);
  return !too_deep || FAIL(error, "the block %%%u is nested deeper than the limit of %d", block,
                           MAX_CONTROL_DEPTH);
}

bool check_id_bound(uint32_t bound, Error *error) {
  return bound <= MAX_ID_BOUND ||
         FAIL(error, "the id bound %u is above the limit of %u", bound, MAX_ID_BOUND);
}

bool check_limits(const Words *words, Error *error) {
  if (!check_id_bound(words->items[HEADER_BOUND], error)) return false;
  Types types = {0};
  uint32_t constructs = 0;
  bool within = true;
  for (uint32_t at = HEADER_WORDS, length = 0; within && at < words->count; at += length) {
    const uint32_t opcode = words->items[at] & SpvOpCodeMask;
    length = words->items[at] >> SpvWordCountShift;
    if (!length || length > words->count - at) break;
    constructs += opcode == SpvOpSelectionMerge || opcode == SpvOpLoopMerge;
    within = check_type(&types, opcode, &words->items[at + 1], length - 1, error);
  }
  map_free(&types.depths);
  map_free(&types.parts);
  if (!within || constructs <= MAX_CONTROL_DEPTH) return within;
  Module module;
  Error for_the_validator_to_say;
  within = !module_read(&module, words, (Environment){0}, &for_the_validator_to_say) ||
           check_control_flow(&module, error);
  module_free(&module);
  return within;
}
