#include "fuzz/campaign/diagnosis/peculiarities.h"

#include "ir/cfg.h"
#include "ir/declarations.h"
#include "ir/types.h"
#include "ir/validator.h"

const char *peculiarity_name(Peculiarity peculiarity) {
  static const char *const names[PECULIARITY_COUNT] = {
      [HAS_NAME_OF_ENTRY_POINT] = "the name of the entry point",
      [HAS_CLASHING_NAMES] = "equal names",
      [HAS_SPELLED_NAME] = "a particular name",
      [HAS_MIXED_SIGNS] = "mixed signs",
      [HAS_TWIN_STRUCTS] = "look-alike structs",
      [HAS_ANNOTATED_VALUE] = "a named or decorated value",
      [HAS_MEMORY_OPERANDS] = "memory operands",
      [HAS_NULL_COMPOSITE] = "a null composite",
      [HAS_OTHER_WIDTHS] = "numbers not of 32 bits",
      [HAS_KERNEL] = "a kernel",
      [HAS_PHYSICAL_POINTER] = "a physical pointer",
      [HAS_CUBE] = "a cube",
      [HAS_SEVERAL_LOOPS] = "several loops",
      [HAS_LOOP_CONTROL] = "a loop control",
      [HAS_LATE_CONTINUE] = "a continue block after its merge block",
      [HAS_POINTER_FROM_LOOP] = "a pointer that leaves its loop",
  };
  return names[peculiarity];
}

bool fails_likewise(const Reproduction *failure, const Module *changed, bool *is_valid) {
  Words words = {0};
  Result result = {0};
  Error ignored;
  module_write(changed, &words);
  *is_valid = is_valid_in(changed->environment, &words, &ignored);
  const bool fails = *is_valid && reproduce(failure, &words, &result, &ignored) &&
                     (failure->type == RESULT_WRONG_RESULT ? is_same_failure(failure, &result)
                                                           : result.type == failure->type);
  result_free(&result);
  ARRAY_FREE(words);
  return fails;
}

/* Names. */

static void note_name(const Module *module, Handle handle, uint32_t index, Strings *names,
                      Arena *arena, uint32_t *found) {
  Text name = {0};
  string_at(module, handle, index, &name);
  const bool is_entry_point = opcode_at(module, handle) == SpvOpEntryPoint;
  /* The reducer calls what must have a name n1, n2 and so on. */
  const bool is_neutral = !name.count || (is_entry_point && strcmp(name.items, "main") == 0) ||
                          (*name.items == 'n' && name.count > 1 &&
                           strspn(name.items + 1, "0123456789") == name.count - 1);
  if (!is_neutral) *found |= 1U << HAS_SPELLED_NAME;
  if (name.count && names->count && has_word(names, name.items)) {
    /* Entry points come first. */
    *found |= 1U << (strcmp(name.items, names->items[0]) == 0 ? HAS_NAME_OF_ENTRY_POINT
                                                              : HAS_CLASHING_NAMES);
  }
  add_word(names, arena, "%s", text_string(&name));
  ARRAY_FREE(name);
}

static uint32_t find_annotations(const Module *module) {
  Arena arena = {0};
  Strings names = {0};
  uint32_t found = 0;
  FOR_EACH_IN_MODULE (handle, module) {
    const SpvOp opcode = opcode_at(module, handle);
    if (opcode == SpvOpName) note_name(module, handle, 1, &names, &arena, &found);
    if (opcode == SpvOpMemberName || opcode == SpvOpEntryPoint) {
      note_name(module, handle, 2, &names, &arena, &found);
    }
    if (opcode != SpvOpName && opcode != SpvOpDecorate) continue;
    const Handle target = definition_of(module, operand_at(module, handle, 0));
    /* A pointer may be required to say whether it aliases. */
    if (block_at(module, target) && opcode_at(module, target) != SpvOpVariable) {
      found |= 1U << HAS_ANNOTATED_VALUE;
    }
  }
  ARRAY_FREE(names);
  arena_free(&arena);
  return found;
}

/* Types. */

static bool have_one_shape(const Module *module, Id first, Id second) {
  if (first == second) return true;
  const SpvOp opcode = opcode_of(module, first);
  const uint32_t count = member_count(module, first);
  bool same = (opcode == SpvOpTypeStruct || opcode == SpvOpTypeArray) &&
              opcode == opcode_of(module, second) && count == member_count(module, second);
  for (uint32_t i = 0; same && i < (opcode == SpvOpTypeArray ? 1 : count); i++) {
    same = have_one_shape(module, member_type(module, first, i), member_type(module, second, i));
  }
  return same;
}

bool is_twin_struct(const Module *module, Id type) {
  if (opcode_of(module, type) != SpvOpTypeStruct) return false;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id other = result_at(module, handle);
    if (other != type && have_one_shape(module, type, other)) return true;
  }
  return false;
}

static void merge_into_earlier_type(Module *module, Handle type) {
  const SpvOp opcode = opcode_at(module, type);
  if (!is_between(opcode, SpvOpTypeInt, SpvOpTypeSampledImage) && opcode != SpvOpTypeFunction) {
    return;
  }
  for (Handle earlier = section_start(module, SECTION_GLOBALS); earlier != type;
       earlier = next_of(module, earlier)) {
    if (opcode_at(module, earlier) != opcode ||
        !has_operands(module, earlier, operands_at(module, type))) {
      continue;
    }
    const Id id = result_at(module, type);
    module_remove(module, type);
    FOR_EACH_IN_MODULE (user, module)
      module_replace_id(module, user, id, result_at(module, earlier));
    return;
  }
}

/* Whether the failure goes once all integers have one signedness, whichever that is. */
static bool needs_mixed_signs(const Reproduction *failure, const Module *module) {
  uint32_t signs = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (opcode_at(module, handle) == SpvOpTypeInt) {
      signs |= 1U << (operand_at(module, handle, 1) & 1);
    }
  }
  Module changed = {0};
  bool has_passed = false;
  bool has_failed = false;
  for (uint32_t sign = 0; signs == 3 && !has_failed && sign < 2; sign++) {
    module_copy(&changed, module);
    FOR_EACH_IN_SECTION (handle, &changed, SECTION_GLOBALS) {
      if (opcode_at(&changed, handle) == SpvOpTypeInt) {
        module_set_operand(&changed, handle, 1, sign);
      }
      merge_into_earlier_type(&changed, handle);
    }
    bool is_valid = false;
    has_failed = fails_likewise(failure, &changed, &is_valid);
    has_passed |= is_valid;
  }
  module_free(&changed);
  return has_passed && !has_failed;
}

/* An undefined value in its place would leave no result to be wrong. */
static bool needs_null_composite(const Reproduction *failure, const Module *module) {
  Module changed = {0};
  bool has_one = false;
  module_copy(&changed, module);
  FOR_EACH_IN_SECTION (handle, &changed, SECTION_GLOBALS) {
    const Id type = type_at(&changed, handle);
    if (opcode_at(&changed, handle) != SpvOpConstantNull || !member_count(&changed, type)) continue;
    module_rewrite(&changed, handle, SpvOpUndef, type, NO_OPERANDS);
    has_one = true;
  }
  bool is_valid = false;
  const bool is_needed = has_one && failure->type != RESULT_WRONG_RESULT &&
                         !fails_likewise(failure, &changed, &is_valid) && is_valid;
  module_free(&changed);
  return is_needed;
}

/* Code. */

static bool leaves_its_loop(const Module *module, Id pointer, Handle user) {
  const Id home = block_at(module, definition_of(module, pointer));
  const Id away = block_at(module, user);
  if (!home || home == away || opcode_of(module, pointer) == SpvOpVariable) return false;
  const Handle loop = is_loop_header(module, home) ? block_of(module, home)->merge
                                                   : constructs_around(module, home).loop;
  return loop && dominates(block_of(module, operand_at(module, loop, 0)), block_of(module, away),
                           STRUCTURAL);
}

static uint32_t find_in_instruction(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  const uint32_t count = operands_at(module, handle).count;
  uint32_t found = 0;
  if (((opcode == SpvOpLoad && count > 1) || (opcode == SpvOpStore && count > 2)) &&
      storage_of(module, operand_at(module, handle, 0)) != SpvStorageClassPhysicalStorageBuffer) {
    found |= 1U << HAS_MEMORY_OPERANDS;
  }
  if (opcode == SpvOpLoopMerge && operand_at(module, handle, 2)) found |= 1U << HAS_LOOP_CONTROL;
  if (opcode == SpvOpLoopMerge && block_of(module, operand_at(module, handle, 0)) <
                                      block_of(module, operand_at(module, handle, 1))) {
    found |= 1U << HAS_LATE_CONTINUE;
  }
  if ((opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat) && operand_at(module, handle, 0) != 32) {
    found |= 1U << HAS_OTHER_WIDTHS;
  }
  if (opcode == SpvOpTypePointer &&
      operand_at(module, handle, 0) == SpvStorageClassPhysicalStorageBuffer) {
    found |= 1U << HAS_PHYSICAL_POINTER;
  }
  if (opcode == SpvOpTypeImage && operand_at(module, handle, 1) == SpvDimCube) {
    found |= 1U << HAS_CUBE;
  }
  if (!block_at(module, handle)) return found;
  if (is_twin_struct(module, type_at(module, handle))) found |= 1U << HAS_TWIN_STRUCTS;
  FOR_EACH_ID_OPERAND (id, module, handle) {
    if (is_pointer(module, id) && leaves_its_loop(module, id, handle)) {
      found |= 1U << HAS_POINTER_FROM_LOOP;
    }
  }
  return found;
}

uint32_t find_peculiarities(const Reproduction *failure, const Module *module) {
  uint32_t found = find_annotations(module);
  uint32_t loops = 0;
  FOR_EACH_IN_MODULE (handle, module) {
    found |= find_in_instruction(module, handle);
    loops += opcode_at(module, handle) == SpvOpLoopMerge;
  }
  if (loops > 1) found |= 1U << HAS_SEVERAL_LOOPS;
  /* What must stay defined is reduced less far, and keeps such things by chance. */
  if (failure->type == RESULT_WRONG_RESULT) {
    found &= ~(1U << HAS_TWIN_STRUCTS | 1U << HAS_ANNOTATED_VALUE | 1U << HAS_MEMORY_OPERANDS |
               1U << HAS_LATE_CONTINUE | 1U << HAS_SEVERAL_LOOPS | 1U << HAS_POINTER_FROM_LOOP);
  }
  if (has_capability(module, SpvCapabilityKernel)) found |= 1U << HAS_KERNEL;
  if (needs_mixed_signs(failure, module)) found |= 1U << HAS_MIXED_SIGNS;
  if (needs_null_composite(failure, module)) found |= 1U << HAS_NULL_COMPOSITE;
  return found;
}
