/* Passes over what surrounds the code: debug information, hints, entry points, decorations, modes,
 * capabilities and extensions. */
#include "fuzz/minimize/reduce/passes.h"
#include "fuzz/minimize/reduce/sweep.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/declarations.h"

static void drop_if_unused(Rewriter *rewriter, Handle handle, uint32_t choice) {
  (void)choice;
  erase_if_unused(rewriter, handle);
}

static void drop_dead_block(Rewriter *rewriter, Handle label, uint32_t choice) {
  drop_if_unused(rewriter, label, choice);
  mark_cfg_changed(rewriter, function_at(rewriter->module, label));
}

static void cut_operands(Rewriter *rewriter, Handle handle, uint32_t kept) {
  erase_operands(rewriter->module, handle, kept, UINT32_MAX);
}

static void drop_operand(Rewriter *rewriter, Handle handle, uint32_t index) {
  erase_operands(rewriter->module, handle, index, 1);
}

static void clear_control(Rewriter *rewriter, Handle handle, uint32_t index) {
  module_set_operand(rewriter->module, handle, index, 0);
  if (opcode_at(rewriter->module, handle) == SpvOpLoopMerge) {
    cut_operands(rewriter, handle, index + 1);
  }
}

static bool is_image_access(SpvOp opcode) {
  return (opcode >= SpvOpImageSampleImplicitLod && opcode <= SpvOpImageWrite) ||
         (opcode >= SpvOpImageSparseSampleImplicitLod && opcode <= SpvOpImageSparseDrefGather) ||
         opcode == SpvOpImageSparseRead;
}

/* Memory operands, image operands and branch weights all start at the first literal. */
static uint32_t required_operands(const Module *module, Handle handle) {
  const SpvOp opcode = opcode_at(module, handle);
  const Operands operands = operands_at(module, handle);
  if (opcode == SpvOpVariable) return 1;
  if (opcode == SpvOpSource) return 2;
  if (!is_image_access(opcode) && opcode != SpvOpBranchConditional &&
      (opcode < SpvOpLoad || opcode > SpvOpCopyMemorySized)) {
    return operands.count;
  }
  uint32_t count = 0;
  while (count < operands.count && operands.items[count].is_id) count++;
  return count;
}

/* Drops the image operand of the highest bit, for an access that cannot do without all of them. */
static void drop_last_image_operand(Rewriter *rewriter, Handle handle, uint32_t mask_index) {
  const uint32_t without_argument =
      SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsVolatileTexelMask |
      SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
      SpvImageOperandsNontemporalMask;
  Module *module = rewriter->module;
  const uint32_t mask = operand_at(module, handle, mask_index);
  if (!mask) return;
  const uint32_t bit = 1U << (31 - __builtin_clz(mask));
  const uint32_t arguments = bit & without_argument ? 0 : bit == SpvImageOperandsGradMask ? 2 : 1;
  module_set_operand(module, handle, mask_index, mask & ~bit);
  cut_operands(rewriter, handle, operands_at(module, handle).count - arguments);
}

static void list_hints(const Module *module, Handle handle, Edits *edits) {
  const SpvOp opcode = opcode_at(module, handle);
  if (opcode == SpvOpFunction || opcode == SpvOpSelectionMerge || opcode == SpvOpLoopMerge) {
    const uint32_t index = opcode == SpvOpFunction ? 0 : opcode == SpvOpSelectionMerge ? 1 : 2;
    if (operand_at(module, handle, index)) add_edit(edits, clear_control, handle, index);
  }
  const uint32_t required = required_operands(module, handle);
  if (required == operands_at(module, handle).count) return;
  add_edit(edits, cut_operands, handle, required);
  if (is_image_access(opcode)) add_edit(edits, drop_last_image_operand, handle, required);
}

/* What few tests care about: debug information, and all that no entry point needs or reaches. */
void list_dead_and_debug(const Module *module, Edits *edits) {
  bool *needed = find_needed(module);
  /* Backwards, since a declaration can go only with or after its users. */
  FOR_EACH_BACKWARDS (handle, module) {
    if (is_non_semantic(module, handle) ||
        instruction_at(module, handle)->section == SECTION_DEBUG ||
        (is_declaration(module, handle) &&
         (!needed[handle] || is_workgroup_size(module, handle)))) {
      add_edit(edits, drop_if_unused, handle, 0);
    } else if (opcode_at(module, handle) == SpvOpLabel &&
               !is_reachable(block_of(module, result_at(module, handle)))) {
      add_edit(edits, drop_dead_block, handle, 0);
    }
  }
  free(needed);
}

static void drop_entry_point(Rewriter *rewriter, Handle entry_point, uint32_t choice) {
  (void)choice;
  const Module *module = rewriter->module;
  const Id function = operand_at(module, entry_point, 1);
  erase_instruction(rewriter, entry_point);
  FOR_EACH_IN_SECTION (other, module, SECTION_ENTRY_POINTS) {
    if (operand_at(module, other, 1) == function) return;
  }
  FOR_EACH_IN_SECTION (mode, module, SECTION_EXECUTION_MODES) {
    if (operand_at(module, mode, 0) == function) erase_instruction(rewriter, mode);
  }
}

void list_entry_points(const Module *module, Edits *edits) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS)
    add_edit(edits, drop_entry_point, handle, 0);
}

/* Once Shader itself is dropped, a capability that implies it cannot be. */
static bool stands_for_shader(const Module *module, Handle capability) {
  return operand_at(module, capability, 0) != SpvCapabilityShader &&
         has_capability(module, SpvCapabilityShader);
}

static void declare_only_shader(Rewriter *rewriter, Handle capability, uint32_t choice) {
  (void)choice;
  module_set_operand(rewriter->module, capability, 0, SpvCapabilityShader);
}

static void address_logically(Rewriter *rewriter, Handle memory_model, uint32_t choice) {
  (void)choice;
  module_set_operand(rewriter->module, memory_model, 0, SpvAddressingModelLogical);
}

static bool has_needless_addressing(const Module *module, Handle memory_model) {
  FOR_EACH_BACKWARDS (handle, module) {
    if (opcode_at(module, handle) == SpvOpTypePointer &&
        operand_at(module, handle, 0) == SpvStorageClassPhysicalStorageBuffer) {
      return false;
    }
  }
  return operand_at(module, memory_model, 0) == SpvAddressingModelPhysicalStorageBuffer64;
}

/* Backwards, so that a capability comes after what needs it, and an operand before those that
 * dropping it would move. */
void list_declarations(const Module *module, Edits *edits) {
  FOR_EACH_BACKWARDS (handle, module) {
    switch (instruction_at(module, handle)->section) {
      case SECTION_CAPABILITIES:
        add_edit(edits, drop_if_unused, handle, 0);
        if (stands_for_shader(module, handle)) add_edit(edits, declare_only_shader, handle, 0);
        break;
      case SECTION_EXTENSIONS:
      case SECTION_EXECUTION_MODES:
      case SECTION_ANNOTATIONS: add_edit(edits, drop_if_unused, handle, 0); break;
      case SECTION_MEMORY_MODEL:
        if (has_needless_addressing(module, handle)) add_edit(edits, address_logically, handle, 0);
        break;
      case SECTION_ENTRY_POINTS:
        for (uint32_t i = operands_at(module, handle).count; i > interface_start(module, handle);) {
          add_edit(edits, drop_operand, handle, --i);
        }
        break;
      default: list_hints(module, handle, edits); break;
    }
  }
}
