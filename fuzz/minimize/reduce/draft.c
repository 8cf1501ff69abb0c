#include "fuzz/minimize/reduce/draft.h"

#include "fuzz/minimize/reduce/mend_flow.h"
#include "fuzz/minimize/reduce/sweep.h"
#include "ir/calls.h"
#include "ir/declarations.h"
#include "ir/intern.h"

Draft draft_start(Module *module, const Module *original, bool avoids_undef) {
  module_copy(module, original);
  return (Draft){module, original, avoids_undef};
}

OperandList copy_operands(const Module *module, Handle handle) {
  OperandList list = {0};
  ARRAY_COPY(list, operands_at(module, handle));
  return list;
}

void set_operands(Module *module, Handle handle, OperandList operands) {
  module_rewrite(module, handle, opcode_at(module, handle), instruction_at(module, handle)->type,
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

bool has_placeholder(const Draft *draft, Id type) {
  const Module *module = draft->original;
  const TypeInfo info = type_info(module, type);
  if (info.plain || info.numeric.kind || draft->avoids_undef) return info.plain;
  if (opcode_of(module, type) != SpvOpTypePointer) {
    return definition_of(module, type) && !is_void(module, type);
  }
  /* A logical pointer must come from a variable. */
  return has_capability(module, SpvCapabilityAddresses) ||
         operand_of(module, type, 0) == SpvStorageClassPhysicalStorageBuffer;
}

Id placeholder(Draft *draft, Id type) {
  Module *module = draft->module;
  if (!has_placeholder(draft, type)) return 0;
  Id id = map_get(&draft->placeholders, type);
  if (definition_of(module, id)) return id;
  const SpvOp opcode = draft->avoids_undef ? SpvOpConstantNull : SpvOpUndef;
  id = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Instruction *instruction = instruction_at(module, handle);
    if (id || instruction->type != type) continue;
    uint64_t bits = 0;
    if (instruction->opcode == opcode ||
        (draft->avoids_undef && constant_bits(module, instruction->result, &bits) && !bits)) {
      id = instruction->result;
    }
  }
  if (!id) id = declare_global(module, opcode, type, NO_OPERANDS);
  map_put(&draft->placeholders, type, id);
  return id;
}

Id fresh_variable(Draft *draft, Id function, Id pointer_type) {
  Module *module = draft->module;
  const SpvStorageClass storage = operand_of(module, pointer_type, 0);
  Operand operands[] = {LITERAL(storage), ID(0)};
  if (draft->avoids_undef && storage != SpvStorageClassWorkgroup) {
    operands[1].word = placeholder(draft, operand_of(module, pointer_type, 1));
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

void discard(Draft *draft, Handle handle) {
  const Instruction *instruction = instruction_at(draft->module, handle);
  if (instruction->removed) return;
  if (instruction->result) map_put(&draft->lost_types, instruction->result, instruction->type);
  module_remove(draft->module, handle);
}

Id current_id(const Draft *draft, Id id) {
  while (id && !definition_of(draft->module, id) && map_get(&draft->successors, id)) {
    id = map_get(&draft->successors, id);
  }
  return id;
}

void supersede(Draft *draft, Handle handle, Id successor) {
  const Id id = result_at(draft->module, handle);
  successor = current_id(draft, successor);
  if (successor != id) map_put(&draft->successors, id, successor);
  discard(draft, handle);
}

void release(Draft *draft, Handle handle) { map_put(&draft->released, handle, true); }

void note_rewiring(Draft *draft, Id function) { map_put(&draft->rewired, function, true); }

/* Names, decorations and interfaces say something about an id, and do not pass to its successor. */
static bool takes_successors(const Module *module, Handle handle) {
  return instruction_at(module, handle)->section >= SECTION_GLOBALS ||
         opcode_at(module, handle) == SpvOpExecutionModeId;
}

static void redirect_uses(Draft *draft) {
  Module *module = draft->module;
  if (!draft->successors.count) return;
  FOR_EACH_IN_MODULE (handle, module) {
    if (!takes_successors(module, handle)) continue;
    const Id type = current_id(draft, instruction_at(module, handle)->type);
    if (type != instruction_at(module, handle)->type) set_type(module, handle, type);
    for (uint32_t i = 0; i < operands_at(module, handle).count; i++) {
      const Operand operand = operands_at(module, handle).items[i];
      if (operand.is_id && current_id(draft, operand.word) != operand.word) {
        module_set_operand(module, handle, i, current_id(draft, operand.word));
      }
    }
  }
}

static bool are_alike(const Module *module, Handle a, Handle b) {
  return opcode_at(module, a) == opcode_at(module, b) &&
         instruction_at(module, a)->type == instruction_at(module, b)->type &&
         has_operands(module, a, operands_at(module, b));
}

static bool merge_duplicates(Draft *draft) {
  const Module *module = draft->module;
  bool merged = false;
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    if (!id || is_variable(module, id) || opcode_at(module, handle) == SpvOpTypeStruct ||
        has_decoration(module, id, ANY_DECORATION)) {
      continue;
    }
    Handle twin = section_start(module, SECTION_GLOBALS);
    while (!are_alike(module, twin, handle)) twin = next_of(module, twin);
    if (twin == handle || has_decoration(module, result_at(module, twin), ANY_DECORATION)) continue;
    supersede(draft, handle, result_at(module, twin));
    merged = true;
  }
  return merged;
}

/* Returns whether it had to remove the instruction. */
static bool fill_lost_operands(Draft *draft, Handle handle) {
  Module *module = draft->module;
  for (uint32_t i = 0; i < operands_at(module, handle).count; i++) {
    const Operand operand = operands_at(module, handle).items[i];
    if (!operand.is_id || definition_of(module, operand.word)) continue;
    const Id filler = function_at(module, handle) && !is_non_semantic(module, handle)
                          ? placeholder(draft, map_get(&draft->lost_types, operand.word))
                          : 0;
    if (!filler) {
      discard(draft, handle);
      return true;
    }
    module_set_operand(module, handle, i, filler);
  }
  return false;
}

static void fill_lost_uses(Draft *draft) {
  const Module *module = draft->module;
  for (bool again = true; again;) {
    again = false;
    FOR_EACH_IN_MODULE (handle, module) {
      if (instruction_at(module, handle)->section >= SECTION_GLOBALS &&
          opcode_at(module, handle) != SpvOpFunction) {
        again |= fill_lost_operands(draft, handle);
      }
    }
  }
}

void draft_finish(Draft *draft, Sweep sweep) {
  do {
    redirect_uses(draft);
  } while (draft->merges_duplicates && merge_duplicates(draft));
  FOR_EACH_IN_SECTION (handle, draft->module, SECTION_FUNCTIONS) {
    const Id id = result_at(draft->module, handle);
    if (id && map_get(&draft->rewired, id)) mend_flow(draft, id);
  }
  fill_lost_uses(draft);
  sweep_unused(draft, sweep);
  map_free(&draft->successors);
  map_free(&draft->lost_types);
  map_free(&draft->placeholders);
  map_free(&draft->released);
  map_free(&draft->rewired);
}
