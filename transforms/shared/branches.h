/* What the kinds that write blocks and branches share. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_BRANCHES_H
#define SPVMORPH_TRANSFORMS_SHARED_BRANCHES_H

#include "ir/edges.h"
#include "ir/intern.h"
#include "transforms/shared/split.h"

static inline bool is_loop_merge(SpvOp opcode) { return opcode == SpvOpLoopMerge; }
static inline bool is_selection_merge(SpvOp opcode) { return opcode == SpvOpSelectionMerge; }

static inline bool is_no_control_flow(SpvOp opcode) {
  return opcode < SpvOpPhi || opcode > SpvOpUnreachable;
}

/* Of a function or a call. */
static inline bool is_void(const Module *module, Id id) {
  return opcode_of(module, type_of(module, id)) == SpvOpTypeVoid;
}

/* Whether a value may get new uses. Those of an irrelevant one may later be replaced one at a time,
 * and would make their results count as irrelevant. */
static inline bool may_reuse(const Step *step, Id value) {
  return !facts_say(step->facts, value, FACT_IRRELEVANT | FACTS_THAT_RESERVE);
}

/* A cursor before a block's merge instruction or terminator. */
Builder builder_at_end(Module *module, Id block);
/* Removes a block's terminator. The cursor is where a new one, and then new blocks, can go. */
Builder remove_terminator(Module *module, Id block);

void start_block(Step *step, Builder *builder, Id label, bool dead);
void build_branch(Builder *builder, Id target);
void build_branch_conditional(Builder *builder, Id condition, Id if_true, Id if_false);
void build_selection_merge(Builder *builder, Id merge);
void build_loop_merge(Builder *builder, Id merge, Id continue_target);

/* Whether a function's result is void, or has a null constant. */
bool can_return_null(const Module *module, Id function);
void rewrite_as_null_return(Module *module, Handle terminator);

/* Whether an edge that is never taken may lead from just before `before` to a block. */
bool can_add_dead_edge(const Module *module, Handle before, Id target);
void swap_operands(Module *module, Handle handle, uint32_t a, uint32_t b);

void add_phi_entry(Module *module, Id phi, Id value, Id predecessor);
bool has_only_plain_phis(const Module *module, Id block);
/* Gives the block's phis, which lose their synonyms, null constants for a new predecessor. */
void extend_phis_with_nulls(Step *step, Id block, Id predecessor);

/* As split_predecessors and build_preheader, with facts. */
Id split_predecessors_with_facts(Step *step, const Words *sources, Id target, Handle before);
Id preheader_with_facts(Step *step, Id header);

bool is_name_or_decoration(const Module *module, Handle handle);
/* Removes an instruction, with its names, its decorations and the facts that mention it. */
void remove_with_names(Step *step, Handle handle);

#endif
