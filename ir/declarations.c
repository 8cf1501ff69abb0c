#include "ir/declarations.h"

#include <string.h>

#include "ir/analyses.h"
#include "ir/grammar.h"

static void index_capability(Map *capabilities, uint32_t capability) {
  if (map_find(capabilities, pair_key(1, capability), NULL)) return;
  map_put(capabilities, pair_key(1, capability), 1);
  for (uint32_t i = 0; i < capability_implication_count; i++) {
    const Implication *implication = &capability_implications[i];
    if (implication->capability == capability) index_capability(capabilities, implication->implied);
  }
}

static uint64_t decoration_key(Id id, uint32_t member, uint32_t decoration) {
  return pair_key(id, (id == ANY_ID ? 0 : member << 16) | (decoration & 0xFFFF));
}

static void index_decoration(Map *index, Id id, uint32_t member, uint32_t decoration,
                             uint32_t value) {
  const uint32_t any = member == WHOLE ? WHOLE : ANY_MEMBER;
  map_put(index, decoration_key(id, member, decoration), value);
  map_put(index, decoration_key(id, any, decoration), value);
  map_put(index, decoration_key(id, any, ANY_DECORATION), 0);
  map_put(index, decoration_key(ANY_ID, 0, decoration), value);
}

static bool decorates_whole(SpvOp opcode) {
  return opcode == SpvOpDecorate || opcode == SpvOpDecorateId || opcode == SpvOpDecorateString;
}

static void index_group(const Module *module, Handle use, Map *index) {
  const bool members = opcode_at(module, use) == SpvOpGroupMemberDecorate;
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    if (!decorates_whole(opcode_at(module, handle))) continue;
    if (operand_at(module, handle, 0) != operand_at(module, use, 0)) continue;
    for (uint32_t i = 1; i < operands_at(module, use).count; i += members ? 2 : 1) {
      index_decoration(index, operand_at(module, use, i),
                       members ? operand_at(module, use, i + 1) : WHOLE,
                       operand_at(module, handle, 1), operand_at(module, handle, 2));
    }
  }
}

static const Analyses *declarations_of(const Module *module) {
  Analyses *analyses = module->analyses;
  if (analyses->declarations_are_fresh) return analyses;
  analyses->declarations_are_fresh = true;
  map_clear(&analyses->capabilities);
  FOR_EACH_IN_SECTION (handle, module, SECTION_CAPABILITIES) {
    index_capability(&analyses->capabilities, operand_at(module, handle, 0));
  }
  Map *index = &analyses->decorations;
  map_clear(index);
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    const SpvOp opcode = opcode_at(module, handle);
    const Id target = operand_at(module, handle, 0);
    if (decorates_whole(opcode)) {
      index_decoration(index, target, WHOLE, operand_at(module, handle, 1),
                       operand_at(module, handle, 2));
    } else if (opcode == SpvOpMemberDecorate || opcode == SpvOpMemberDecorateString) {
      index_decoration(index, target, operand_at(module, handle, 1), operand_at(module, handle, 2),
                       operand_at(module, handle, 3));
    } else if (opcode == SpvOpGroupDecorate || opcode == SpvOpGroupMemberDecorate) {
      index_group(module, handle, index);
    }
  }
  return analyses;
}

bool has_capability(const Module *module, SpvCapability capability) {
  return map_find(&declarations_of(module)->capabilities, pair_key(1, capability), NULL);
}

bool has_extension(const Module *module, const char *name) {
  bool found = false;
  Text declared = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_EXTENSIONS) {
    declared.count = 0;
    string_at(module, handle, 0, &declared);
    found = found || strcmp(text_string(&declared), name) == 0;
  }
  ARRAY_FREE(declared);
  return found;
}

bool has_fast_math_default(const Module *module) {
  enum { FP_FAST_MATH_DEFAULT = 6028 }; /* Older headers lack it. */
  FOR_EACH_IN_SECTION (mode, module, SECTION_EXECUTION_MODES) {
    if (operand_at(module, mode, 1) == FP_FAST_MATH_DEFAULT) return true;
  }
  return false;
}

bool uses_vulkan_memory_model(const Module *module) {
  return operand_at(module, section_start(module, SECTION_MEMORY_MODEL), 1) == SpvMemoryModelVulkan;
}

bool find_decoration(const Module *module, Id id, uint32_t member, uint32_t decoration,
                     uint32_t *value) {
  return id && map_find(&declarations_of(module)->decorations,
                        decoration_key(id, member, decoration), value);
}

bool binding_of(const Module *module, Id variable, Binding *binding) {
  *binding = (Binding){0};
  find_decoration(module, variable, WHOLE, SpvDecorationDescriptorSet, &binding->set);
  return find_decoration(module, variable, WHOLE, SpvDecorationBinding, &binding->binding);
}

Id variable_at_binding(const Module *module, Binding binding, Id except) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    Binding found;
    if (id != except && is_global_variable(module, id) && binding_of(module, id, &found) &&
        found.set == binding.set && found.binding == binding.binding) {
      return id;
    }
  }
  return 0;
}

bool is_extended(const Module *module, Handle handle, const char *prefix) {
  return opcode_at(module, handle) == SpvOpExtInst &&
         string_starts_with(module, definition_of(module, operand_at(module, handle, 0)), 0,
                            prefix);
}

bool is_non_semantic(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  if (opcode != SpvOpExtInst) return opcode == SpvOpLine || opcode == SpvOpNoLine;
  return is_extended(module, handle, "NonSemantic.") || is_extended(module, handle, "DebugInfo") ||
         is_extended(module, handle, "OpenCL.DebugInfo");
}
