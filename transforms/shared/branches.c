#include "transforms/shared/branches.h"

Builder builder_at_end(Module *module, Id block) {
  return (Builder){module, end_of(block_of(module, block))};
}

Builder remove_terminator(Module *module, Id block) {
  const Handle terminator = block_of(module, block)->terminator;
  module_remove(module, terminator);
  return (Builder){module, next_of(module, terminator)};
}

void build_branch(Builder *builder, Id target) {
  build(builder, SpvOpBranch, 0, OPERANDS(ID(target)));
}

void build_branch_conditional(Builder *builder, Id condition, Id if_true, Id if_false) {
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

bool can_return_null(const Module *module, Id function) {
  return is_void(module, function) || type_info(module, type_of(module, function)).plain;
}

void rewrite_as_null_return(Module *module, Handle terminator) {
  const Id function = function_at(module, terminator);
  const Id null = is_void(module, function) ? 0 : intern_null(module, type_of(module, function));
  module_rewrite(module, terminator, null ? SpvOpReturnValue : SpvOpReturn, 0,
                 null ? OPERANDS(ID(null)) : NO_OPERANDS);
}

/* The validator checks dominance only in reachable blocks, so the rest may not stand up to it. */
bool can_add_dead_edge(const Module *module, Handle before, Id target) {
  return is_reachable(block_of(module, target)) && can_extend_phis(module, target, before) &&
         edge_keeps_dominance(module, before, target);
}

void swap_operands(Module *module, Handle handle, uint32_t a, uint32_t b) {
  const uint32_t first = operand_at(module, handle, a);
  module_set_operand(module, handle, a, operand_at(module, handle, b));
  module_set_operand(module, handle, b, first);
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
    const Id null = intern_null(module, type_at(module, phi));
    add_phi_entry(module, result_at(module, phi), null, predecessor);
    facts_forget_synonyms(step->facts, result_at(module, phi));
  }
}

/* A phi that gathers an irrelevant value would count as irrelevant, though its others are not. */
static Id give_facts_to_new_block(Step *step, Id block, Id target) {
  const Module *module = step->module;
  if (facts_say(step->facts, target, FACT_DEAD)) facts_mark_dead(step->facts, block);
  FOR_EACH_PHI (phi, module, block) {
    for (uint32_t i = 0; i < operands_at(module, phi).count; i += 2) {
      if (facts_say(step->facts, operand_at(module, phi, i), FACT_IRRELEVANT)) {
        facts_disable_inference(step->facts, result_at(module, phi));
      }
    }
  }
  return block;
}

Id split_predecessors_with_facts(Step *step, const Words *sources, Id target, Handle before) {
  return give_facts_to_new_block(step, split_predecessors(step->module, sources, target, before),
                                 target);
}

Id preheader_with_facts(Step *step, Id header) {
  return give_facts_to_new_block(step, build_preheader(step->module, header), header);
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
  facts_forget_instruction(step->facts, handle);
  module_remove(module, handle);
}
