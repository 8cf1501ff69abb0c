#include "fuzz/minimize/reduce/rewriter.h"

#include "fuzz/minimize/reduce/repair_cfg.h"
#include "fuzz/minimize/reduce/sweep.h"
#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/intern.h"

Rewriter rewriter_start(Module *module, const Module *original, bool avoids_undef) {
  module_copy(module, original);
  return (Rewriter){module, original, avoids_undef};
}

OperandList copy_operands(const Module *module, Handle handle) {
  OperandList list = {0};
  ARRAY_COPY(list, operands_at(module, handle));
  return list;
}

void set_operands(Module *module, Handle handle, OperandList operands) {
  module_rewrite(module, handle, opcode_at(module, handle), type_at(module, handle),
                 (Operands){operands.items, operands.count});
  ARRAY_FREE(operands);
}

void set_type(Module *module, Handle handle, Id type) {
  OperandList operands = copy_operands(module, handle);
  module_rewrite(module, handle, opcode_at(module, handle), type,
                 (Operands){operands.items, operands.count});
  ARRAY_FREE(operands);
}

void erase_operands(Module *module, Handle handle, uint32_t first, uint32_t count) {
  const Operands operands = operands_at(module, handle);
  OperandList kept = {0};
  for (uint32_t i = 0; i < operands.count; i++) {
    if (i < first || i - first >= count) ARRAY_PUSH(kept, operands.items[i]);
  }
  set_operands(module, handle, kept);
}

Handle after_first_label(const Module *module, Id function) {
  FOR_EACH_IN_FUNCTION (handle, module, function) {
    if (opcode_at(module, handle) == SpvOpLabel) return next_of(module, handle);
  }
  return 0;
}

bool has_placeholder(const Rewriter *rewriter, Id type) {
  const Module *module = rewriter->original;
  const TypeInfo info = type_info(module, type);
  if (info.plain || info.numeric.kind || rewriter->avoids_undef) return info.plain;
  if (opcode_of(module, type) != SpvOpTypePointer) {
    return definition_of(module, type) && !is_void_type(module, type);
  }
  /* A logical pointer must come from a variable. */
  return has_capability(module, SpvCapabilityAddresses) ||
         operand_of(module, type, 0) == SpvStorageClassPhysicalStorageBuffer;
}

Id placeholder(Rewriter *rewriter, Id type) {
  Module *module = rewriter->module;
  if (!has_placeholder(rewriter, type)) return 0;
  Id id = map_get(&rewriter->placeholders, type);
  if (definition_of(module, id)) return id;
  const SpvOp opcode = rewriter->avoids_undef ? SpvOpConstantNull : SpvOpUndef;
  id = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Instruction *instruction = instruction_at(module, handle);
    if (id || instruction->type != type) continue;
    uint64_t bits = 0;
    if (instruction->opcode == opcode ||
        (rewriter->avoids_undef && constant_bits(module, instruction->result, &bits) && !bits)) {
      id = instruction->result;
    }
  }
  if (!id) id = declare_global(module, opcode, type, NO_OPERANDS);
  map_put(&rewriter->placeholders, type, id);
  return id;
}

Id fresh_variable(Rewriter *rewriter, Id function, Id pointer_type) {
  Module *module = rewriter->module;
  const SpvStorageClass storage = operand_of(module, pointer_type, 0);
  Operand operands[] = {LITERAL(storage), ID(0)};
  if (rewriter->avoids_undef && storage != SpvStorageClassWorkgroup) {
    operands[1].word = placeholder(rewriter, operand_of(module, pointer_type, 1));
  }
  const Operands used = {operands, operands[1].word ? 2 : 1};
  if (storage != SpvStorageClassFunction) {
    const Id variable = declare_global(module, SpvOpVariable, pointer_type, used);
    /* Only from 1.4 does an interface list every global. */
    if (module->version < SPIRV_VERSION(1, 4)) return variable;
    FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS)
      module_add_operands(module, entry_point, OPERANDS(ID(variable)));
    return variable;
  }
  const Handle start = after_first_label(module, function);
  if (!start) return 0;
  const Id variable = module_fresh_id(module);
  module_insert(module, start, SpvOpVariable, pointer_type, variable, used);
  return variable;
}

void erase_instruction(Rewriter *rewriter, Handle handle) {
  const Instruction *instruction = instruction_at(rewriter->module, handle);
  if (instruction->removed) return;
  if (instruction->result) map_put(&rewriter->erased_types, instruction->result, instruction->type);
  module_remove(rewriter->module, handle);
}

Id current_id(const Rewriter *rewriter, Id id) {
  while (id && !definition_of(rewriter->module, id) && map_get(&rewriter->replacements, id)) {
    id = map_get(&rewriter->replacements, id);
  }
  return id;
}

void replace_instruction(Rewriter *rewriter, Handle handle, Id replacement) {
  const Id id = result_at(rewriter->module, handle);
  replacement = current_id(rewriter, replacement);
  if (replacement != id) map_put(&rewriter->replacements, id, replacement);
  erase_instruction(rewriter, handle);
}

void erase_if_unused(Rewriter *rewriter, Handle handle) {
  map_put(&rewriter->erasable, handle, true);
}

void mark_cfg_changed(Rewriter *rewriter, Id function) {
  map_put(&rewriter->changed_cfgs, function, true);
}

/* Names, decorations and interfaces say something about an id, and do not pass to its replacement.
 */
static bool takes_replacements(const Module *module, Handle handle) {
  return instruction_at(module, handle)->section >= SECTION_GLOBALS ||
         opcode_at(module, handle) == SpvOpExecutionModeId;
}

static void redirect_uses(Rewriter *rewriter) {
  Module *module = rewriter->module;
  if (!rewriter->replacements.count) return;
  FOR_EACH_IN_MODULE (handle, module) {
    if (!takes_replacements(module, handle)) continue;
    const Id type = current_id(rewriter, type_at(module, handle));
    if (type != type_at(module, handle)) set_type(module, handle, type);
    for (uint32_t i = 0; i < operands_at(module, handle).count; i++) {
      const Operand operand = operands_at(module, handle).items[i];
      if (operand.is_id && current_id(rewriter, operand.word) != operand.word) {
        module_set_operand(module, handle, i, current_id(rewriter, operand.word));
      }
    }
  }
}

static bool are_alike(const Module *module, Handle a, Handle b) {
  return opcode_at(module, a) == opcode_at(module, b) && type_at(module, a) == type_at(module, b) &&
         has_operands(module, a, operands_at(module, b));
}

static bool merge_duplicates(Rewriter *rewriter) {
  const Module *module = rewriter->module;
  bool merged = false;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    if (!id || is_variable(module, id) || opcode_at(module, handle) == SpvOpTypeStruct ||
        has_decoration(module, id, ANY_DECORATION)) {
      continue;
    }
    Handle duplicate = section_start(module, SECTION_GLOBALS);
    while (!are_alike(module, duplicate, handle)) duplicate = next_of(module, duplicate);
    if (duplicate == handle ||
        has_decoration(module, result_at(module, duplicate), ANY_DECORATION)) {
      continue;
    }
    replace_instruction(rewriter, handle, result_at(module, duplicate));
    merged = true;
  }
  return merged;
}

/* Returns whether it had to remove the instruction. */
static bool fill_lost_operands(Rewriter *rewriter, Handle handle) {
  Module *module = rewriter->module;
  for (uint32_t i = 0; i < operands_at(module, handle).count; i++) {
    const Operand operand = operands_at(module, handle).items[i];
    if (!operand.is_id || definition_of(module, operand.word)) continue;
    const Id filler = function_at(module, handle) && !is_non_semantic(module, handle)
                          ? placeholder(rewriter, map_get(&rewriter->erased_types, operand.word))
                          : 0;
    if (!filler) {
      erase_instruction(rewriter, handle);
      return true;
    }
    module_set_operand(module, handle, i, filler);
  }
  return false;
}

static void fill_lost_uses(Rewriter *rewriter) {
  const Module *module = rewriter->module;
  for (bool again = true; again;) {
    again = false;
    FOR_EACH_IN_MODULE (handle, module) {
      if (instruction_at(module, handle)->section >= SECTION_GLOBALS &&
          opcode_at(module, handle) != SpvOpFunction) {
        again |= fill_lost_operands(rewriter, handle);
      }
    }
  }
}

void rewriter_finish(Rewriter *rewriter, Sweep sweep) {
  do {
    redirect_uses(rewriter);
  } while (rewriter->merges_duplicates && merge_duplicates(rewriter));
  FOR_EACH_IN_SECTION (handle, rewriter->module, SECTION_FUNCTIONS) {
    const Id id = result_at(rewriter->module, handle);
    if (id && map_get(&rewriter->changed_cfgs, id)) repair_cfg(rewriter, id);
  }
  fill_lost_uses(rewriter);
  sweep_unused(rewriter, sweep);
  map_free(&rewriter->replacements);
  map_free(&rewriter->erased_types);
  map_free(&rewriter->placeholders);
  map_free(&rewriter->erasable);
  map_free(&rewriter->changed_cfgs);
}
