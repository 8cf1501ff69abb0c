#include "transforms/shared/split.h"

#include "facts/divergence.h"

Id split_with_facts(Step *step, Builder *builder, Place place) {
  const Id tail = module_fresh_id(step->module);
  build_split(builder, tail);
  if (place.dead) facts_mark_dead(step->facts, tail);
  return tail;
}

Place place_before(const Step *step, Handle before) {
  const Instruction *at = instruction_at(step->module, before);
  return (Place){before, at->block, at->function, facts_say(step->facts, at->block, FACT_DEAD)};
}

/* A loop header's OpLoopMerge stays behind, so a place there moves to the branch. */
Place split_before(Step *step, Handle before) {
  if (opcode_at(step->module, before) == SpvOpLoopMerge) before = next_of(step->module, before);
  Builder builder = {step->module, before};
  const Id tail = split_with_facts(step, &builder, place_before(step, before));
  build(&builder, SpvOpBranch, 0, OPERANDS(ID(tail)));
  return place_before(step, before);
}

bool can_nest(const Step *step, Place place, const void *context) {
  (void)context;
  return can_split_before(step->module, place.before) &&
         constructs_around(step->module, place.block).depth < MAX_NESTING;
}

Place leave_loop_header(Step *step, Place place) {
  return is_loop_header(step->module, place.block) ? split_before(step, place.before) : place;
}

bool is_in_continue_once_split(const Module *module, Place place) {
  return constructs_around(module, place.block).in_any_continue ||
         (is_loop_header(module, place.block) &&
          operand_at(module, block_of(module, place.block)->merge, 1) == place.block);
}

bool can_diverge_at(const Step *step, Place place) {
  return place.dead || !observes_active_invocations(step->module);
}
