#include "transforms/control_flow/branches.h"

Builder builder_at_end(Module *module, Id block) {
  return (Builder){module, end_of(block_of(module, block))};
}

Builder reopen(Module *module, Id block) {
  const Handle terminator = block_of(module, block)->terminator;
  module_remove(module, terminator);
  return (Builder){module, next_of(module, terminator)};
}

void build_jump(Builder *builder, Id target) {
  build(builder, SpvOpBranch, 0, OPERANDS(ID(target)));
}

void build_fork(Builder *builder, Id condition, Id if_true, Id if_false) {
  build(builder, SpvOpBranchConditional, 0, OPERANDS(ID(condition), ID(if_true), ID(if_false)));
}

void build_selection_merge(Builder *builder, Id merge) {
  build(builder, SpvOpSelectionMerge, 0, OPERANDS(ID(merge), LITERAL(SpvSelectionControlMaskNone)));
}

void build_loop_merge(Builder *builder, Id merge, Id continue_target) {
  build(builder, SpvOpLoopMerge, 0,
        OPERANDS(ID(merge), ID(continue_target), LITERAL(SpvLoopControlMaskNone)));
}

void start_block(Step *step, Builder *builder, Id label, bool dead) {
  build_label(builder, label);
  if (dead) facts_mark_dead(step->facts, label);
}

void add_phi_entry(Module *module, Id phi, Id value, Id predecessor) {
  module_add_operands(module, definition_of(module, phi), OPERANDS(ID(value), ID(predecessor)));
}

bool has_only_plain_phis(const Module *module, Id block) {
  FOR_EACH_PHI (phi, module, block) {
    if (!is_plain_value(module, result_at(module, phi))) return false;
  }
  return true;
}

void extend_phis_with_nulls(Step *step, Id block, Id predecessor) {
  Module *module = step->module;
  FOR_EACH_PHI (phi, module, block) {
    const Id null = intern_null(module, instruction_at(module, phi)->type);
    module_add_operands(module, phi, OPERANDS(ID(null), ID(predecessor)));
    facts_forget_synonyms(step->facts, result_at(module, phi));
  }
}

bool is_name_or_decoration(const Module *module, Handle handle) {
  const Section section = instruction_at(module, handle)->section;
  return section == SECTION_DEBUG || section == SECTION_ANNOTATIONS;
}

void remove_with_names(Step *step, Handle handle) {
  Module *module = step->module;
  const Id id = result_at(module, handle);
  for (Handle other = section_start(module, SECTION_DEBUG);
       id && is_name_or_decoration(module, other); other = next_of(module, other)) {
    if (has_id_operand(module, other, id)) module_remove(module, other);
  }
  uint32_t kept = 0;
  FOR_EACH (const Part, part, step->facts->irrelevant_pointees) {
    if (part->object != id) step->facts->irrelevant_pointees.items[kept++] = *part;
  }
  step->facts->irrelevant_pointees.count = kept;
  FOR_EACH (Knowledge, knowledge, step->facts->knowledge) {
    if (knowledge->first_store == handle) knowledge->first_store = 0;
  }
  if (opcode_at(module, handle) == SpvOpLabel) facts_forget_dead(step->facts, id);
  module_remove(module, handle);
}
