#include "fuzz/minimize/reduce/sweep.h"

#include "ir/calls.h"
#include "ir/declarations.h"

typedef struct {
  const Module *module;
  const bool *optional; /* By handle: a function does not need this one for its own sake. */
  bool *needed;
  Words pending;
} Marking;

/* Whether it only says something about its first operand, or about a group's targets. */
static bool is_annotation(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  const Section section = instruction_at(module, handle)->section;
  return opcode == SpvOpName || opcode == SpvOpMemberName || opcode == SpvOpTypeForwardPointer ||
         section == SECTION_EXECUTION_MODES ||
         (section == SECTION_ANNOTATIONS && opcode != SpvOpDecorationGroup);
}

/* How many operands each target of a group's application takes; 0 for other instructions. */
static uint32_t target_stride(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  return opcode == SpvOpGroupDecorate ? 1 : opcode == SpvOpGroupMemberDecorate ? 2 : 0;
}

bool is_declaration(const Module *module, Handle handle) {
  return result_at(module, handle) &&
         (!function_at(module, handle) || opcode_at(module, handle) == SpvOpFunction);
}

bool is_workgroup_size(const Module *module, Handle handle) {
  uint32_t built_in = 0;
  return find_decoration(module, result_at(module, handle), WHOLE, SpvDecorationBuiltIn,
                         &built_in) &&
         built_in == SpvBuiltInWorkgroupSize && !is_variable(module, result_at(module, handle));
}

static void need(Marking *marking, Handle handle) {
  if (!handle || marking->needed[handle]) return;
  marking->needed[handle] = true;
  ARRAY_PUSH(marking->pending, handle);
}

static void follow_uses(Marking *marking) {
  const Module *module = marking->module;
  while (marking->pending.count) {
    const Handle handle = marking->pending.items[--marking->pending.count];
    const Instruction *instruction = instruction_at(module, handle);
    Operands operands = operands_at(module, handle);
    if (instruction->opcode == SpvOpEntryPoint) operands.count = interface_start(module, handle);
    if (target_stride(module, handle)) operands.count = 1;
    need(marking, definition_of(module, instruction->type));
    need(marking, definition_of(module, instruction->function));
    for (uint32_t i = 0; i < operands.count; i++) {
      if (operands.items[i].is_id) need(marking, definition_of(module, operands.items[i].word));
    }
    if (instruction->opcode != SpvOpFunction) continue;
    FOR_EACH_IN_FUNCTION (part, module, instruction->result) {
      if (!marking->optional || !marking->optional[part]) need(marking, part);
    }
  }
}

static bool annotates_needed(const Marking *marking, Handle handle) {
  const Module *module = marking->module;
  const uint32_t stride = target_stride(module, handle);
  if (!stride) return marking->needed[definition_of(module, operand_at(module, handle, 0))];
  for (uint32_t i = 1; i < operands_at(module, handle).count; i += stride) {
    if (marking->needed[definition_of(module, operand_at(module, handle, i))]) return true;
  }
  return false;
}

/* `optional` and `pinned` are by handle, and may be null. */
static bool *mark(const Module *module, const bool *optional, const bool *pinned) {
  Marking marking = {module, optional, allocate(module->instructions.count, sizeof(bool))};
  Words annotations = {0};
  FOR_EACH_IN_MODULE (handle, module) {
    if (optional && optional[handle]) continue;
    if (is_annotation(module, handle)) {
      ARRAY_PUSH(annotations, handle);
    } else if (is_declaration(module, handle) ? pinned && pinned[handle]
                                              : !function_at(module, handle)) {
      need(&marking, handle);
    }
  }
  /* An annotation may bring in a group or a constant, which has annotations of its own. */
  while (marking.pending.count) {
    follow_uses(&marking);
    FOR_EACH (const Handle, handle, annotations) {
      if (annotates_needed(&marking, *handle)) need(&marking, *handle);
    }
  }
  ARRAY_FREE(annotations);
  ARRAY_FREE(marking.pending);
  return marking.needed;
}

bool *find_needed(const Module *module) { return mark(module, NULL, NULL); }

bool *find_used(const Module *module) {
  bool *used = allocate(module->instructions.count, sizeof *used);
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Operands operands = operands_at(module, handle);
    for (uint32_t i = 0; i < operands.count; i++) {
      if (operands.items[i].is_id) used[definition_of(module, operands.items[i].word)] = true;
    }
  }
  return used;
}

static void drop_lost_targets(Module *module, Handle handle, uint32_t first, uint32_t stride) {
  for (uint32_t end = operands_at(module, handle).count; end >= first + stride; end -= stride) {
    if (!definition_of(module, operand_at(module, handle, end - stride))) {
      erase_operands(module, handle, end - stride, stride);
    }
  }
}

static void remove_all_but(Module *module, const bool *needed) {
  /* Backwards, so that a label has nothing left to hand to the block before it. */
  FOR_EACH_BACKWARDS (handle, module) {
    if (!needed[handle]) module_remove(module, handle);
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS)
    drop_lost_targets(module, handle, interface_start(module, handle), 1);
  FOR_EACH_IN_SECTION (handle, module, SECTION_ANNOTATIONS) {
    if (target_stride(module, handle)) {
      drop_lost_targets(module, handle, 1, target_stride(module, handle));
    }
  }
}

void sweep_unused(Rewriter *rewriter, Sweep sweep) {
  const Module *original = rewriter->original;
  Module *module = rewriter->module;
  bool *was_needed = find_needed(original);
  bool *was_used = sweep == SWEEP_VALUES ? find_used(original) : NULL;
  bool *optional = allocate(module->instructions.count, sizeof *optional);
  bool *pinned = allocate(module->instructions.count, sizeof *pinned);
  FOR_EACH_IN_MODULE (handle, original) {
    const SpvOp opcode = opcode_at(original, handle);
    if (opcode == SpvOpLabel || opcode == SpvOpFunctionParameter) continue;
    optional[handle] = map_get(&rewriter->erasable, handle);
    if (is_declaration(original, handle)) {
      pinned[handle] =
          sweep == SWEEP_NOTHING || !was_needed[handle] || is_workgroup_size(original, handle);
    } else if (was_used && opcode != SpvOpFunctionCall) {
      optional[handle] |= was_used[handle];
    }
  }
  bool *needed = mark(module, optional, pinned);
  remove_all_but(module, needed);
  free(needed);
  free(pinned);
  free(optional);
  free(was_used);
  free(was_needed);
}

static bool has_gone(const Rewriter *rewriter, Id id) {
  return definition_of(rewriter->original, id) && !definition_of(rewriter->module, id);
}

void sweep_annotations(Rewriter *rewriter) {
  Module *module = rewriter->module;
  FOR_EACH_IN_MODULE (handle, module) {
    const Operands operands = operands_at(module, handle);
    if (is_annotation(module, handle) && operands.count && operands.items[0].is_id &&
        has_gone(rewriter, operands.items[0].word)) {
      module_remove(module, handle);
    }
  }
}
