#include "fuzz/minimize/reduce/well_formed.h"

#include "ir/declarations.h"
#include "ir/encoding.h"

bool read_invalid_module(Module *module, const Words *words, Environment environment,
                         Error *error) {
  if (words->count < HEADER_WORDS) return module_read(module, words, environment, error);
  Words unbounded = {0};
  ARRAY_COPY(unbounded, *words);
  unbounded.items[HEADER_BOUND] = MAX_ID_BOUND;
  const bool read = module_read(module, &unbounded, environment, error);
  module->bound = words->items[HEADER_BOUND];
  ARRAY_FREE(unbounded);
  return read;
}

static bool is_merge(SpvOp opcode) {
  return opcode == SpvOpLoopMerge || opcode == SpvOpSelectionMerge;
}

static bool ends_block(SpvOp opcode) {
  return is_between(opcode, SpvOpBranch, SpvOpUnreachable) || opcode == SpvOpTerminateInvocation ||
         opcode == SpvOpIgnoreIntersectionKHR || opcode == SpvOpTerminateRayKHR ||
         opcode == SpvOpEmitMeshTasksEXT;
}

typedef enum { OUTSIDE, AMONG_PARAMETERS, IN_BLOCK, AFTER_MERGE, AFTER_BLOCK, MISPLACED } Place;

/* Where the next instruction is, if this one may stand at `place`. */
static Place place_after(const Module *module, Handle handle, Place place) {
  const SpvOp opcode = opcode_at(module, handle);
  const bool between_blocks = place == AMONG_PARAMETERS || place == AFTER_BLOCK;
  if (ends_block(opcode)) {
    return place == IN_BLOCK || place == AFTER_MERGE ? AFTER_BLOCK : MISPLACED;
  }
  if (is_merge(opcode)) return place == IN_BLOCK ? AFTER_MERGE : MISPLACED;
  switch (opcode) {
    case SpvOpFunction: return place == OUTSIDE ? AMONG_PARAMETERS : MISPLACED;
    case SpvOpFunctionParameter: return place == AMONG_PARAMETERS ? place : MISPLACED;
    case SpvOpLabel: return between_blocks ? IN_BLOCK : MISPLACED;
    case SpvOpFunctionEnd: return between_blocks ? OUTSIDE : MISPLACED;
    case SpvOpPhi: return place == IN_BLOCK ? place : MISPLACED;
    default: break;
  }
  if (instruction_at(module, handle)->section != SECTION_FUNCTIONS) return place;
  if (is_between(opcode, SpvOpTypeVoid, SpvOpSpecConstantOp)) return MISPLACED;
  return place == IN_BLOCK || is_non_semantic(module, handle) ? place : MISPLACED;
}

/* Blind edits may leave an instruction with the function or block that it used to be in. */
static bool has_nested_layout(const Module *module) {
  Place place = OUTSIDE;
  Id function = 0;
  Id block = 0;
  FOR_EACH_IN_MODULE (handle, module) {
    const SpvOp opcode = opcode_at(module, handle);
    if (opcode == SpvOpFunction) function = result_at(module, handle);
    if (opcode == SpvOpLabel || opcode == SpvOpFunctionEnd) block = result_at(module, handle);
    place = place_after(module, handle, place);
    if (place == MISPLACED || function_at(module, handle) != function ||
        block_at(module, handle) != block) {
      return false;
    }
    if (opcode == SpvOpFunctionEnd) function = 0;
  }
  return place == OUTSIDE;
}

static bool must_be_label(SpvOp opcode, uint32_t index) {
  if (opcode == SpvOpPhi) return index % 2;
  if (opcode == SpvOpBranchConditional || opcode == SpvOpSwitch) return index > 0;
  return opcode == SpvOpBranch || is_merge(opcode);
}

/* `seen` is by handle: whether it comes before the user. */
static bool is_proper_operand(const Module *module, Handle user, uint32_t index, const bool *seen) {
  const Handle definition = definition_of(module, operand_at(module, user, index));
  const SpvOp opcode = opcode_at(module, user);
  const SpvOp defined_by = opcode_at(module, definition);
  if (!definition) return false;
  if (must_be_label(opcode, index)) {
    return defined_by == SpvOpLabel && function_at(module, definition) == function_at(module, user);
  }
  if (instruction_at(module, user)->section < SECTION_GLOBALS || is_non_semantic(module, user)) {
    return true;
  }
  return defined_by != SpvOpLabel &&
         (seen[definition] || opcode == SpvOpPhi || defined_by == SpvOpFunction ||
          defined_by == SpvOpTypePointer);
}

static bool has_proper_ids(const Module *module, Handle handle, const bool *seen) {
  const Id type = type_at(module, handle);
  if (result_at(module, handle) >= module->bound) return false;
  if (type &&
      !(seen[definition_of(module, type)] && is_global(module, type) && !type_of(module, type))) {
    return false;
  }
  const Operands operands = operands_at(module, handle);
  for (uint32_t i = 0; i < operands.count; i++) {
    if (operands.items[i].is_id && !is_proper_operand(module, handle, i, seen)) return false;
  }
  return true;
}

/* Constants are held in 64 bits. */
static bool has_odd_width(const Module *module, Handle handle) {
  const uint32_t width = operand_at(module, handle, 0);
  return is_between(opcode_at(module, handle), SpvOpTypeInt, SpvOpTypeFloat) &&
         (!width || width > 64);
}

bool is_well_formed_module(const Module *module) {
  if (!has_nested_layout(module)) return false;
  bool *seen = allocate(module->instructions.count, sizeof *seen);
  bool proper = true;
  FOR_EACH_IN_MODULE (handle, module) {
    proper = proper && has_proper_ids(module, handle, seen) && !has_odd_width(module, handle);
    seen[handle] = true;
  }
  free(seen);
  return proper;
}
