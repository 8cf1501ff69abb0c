/* Other forms of a branch, which lead control the same way. */
#include "transforms/control_flow/kinds.def"
#include "transforms/control_flow/switches.h"
#include "transforms/shared/branches.h"

static bool ends_in(const Module *module, Place place, SpvOp opcode) {
  return opcode_at(module, branch_at(module, place)) == opcode;
}

static bool can_swap_arms(const Step *step, Place place) {
  const Id condition = operand_at(step->module, branch_at(step->module, place), 0);
  return ends_in(step->module, place, SpvOpBranchConditional) && may_reuse(step, condition);
}

static void swap_arms(Step *step, const BranchRewrite *rewrite) {
  Module *module = step->module;
  Builder builder = builder_at(step, rewrite->place);
  const Handle branch = branch_at(module, rewrite->place);
  const Id condition = operand_at(module, branch, 0);
  module_set_operand(
      module, branch, 0,
      build(&builder, SpvOpLogicalNot, type_of(module, condition), OPERANDS(ID(condition))));
  /* The targets, and then their weights. */
  for (uint32_t i = 1; i < operands_at(module, branch).count; i += 2) {
    swap_operands(module, branch, i, i + 1);
  }
}

/* Makes an OpBranch conditional on the guard, which is computed at the rewrite's place. */
static void add_second_target(Step *step, const BranchRewrite *rewrite, Handle branch, Id other) {
  Builder builder = builder_at(step, rewrite->place);
  const Id condition = build_guard(step, &builder, &rewrite->guard);
  const Id taken = operand_at(step->module, branch, 0);
  const bool negated = rewrite->guard.negated;
  module_rewrite(step->module, branch, SpvOpBranchConditional, 0,
                 OPERANDS(ID(condition), ID(negated ? other : taken), ID(negated ? taken : other)));
}

static bool can_have_equal_targets(const Step *step, Place place) {
  return allows_equal_targets(step->module) && ends_in(step->module, place, SpvOpBranch);
}

static void give_equal_targets(Step *step, const BranchRewrite *rewrite) {
  const Handle branch = branch_at(step->module, rewrite->place);
  add_second_target(step, rewrite, branch, operand_at(step->module, branch, 0));
}

/* The merge block of the loop whose unconditional back edge leaves this block, or 0. */
static Id exit_beside_back_edge(const Module *module, const Block *block) {
  if (opcode_at(module, block->terminator) != SpvOpBranch) return 0;
  const Block *header = block_of(module, operand_at(module, block->terminator, 0));
  return opcode_at(module, header->merge) == SpvOpLoopMerge && dominates(header, block, STRUCTURAL)
             ? operand_at(module, header->merge, 0)
             : 0;
}

static void add_exit(Step *step, const BranchRewrite *rewrite, Block block) {
  const Id exit = exit_beside_back_edge(step->module, &block);
  const Words values = values_for_phis(step->module, exit, rewrite->place.before);
  add_second_target(step, rewrite, block.terminator, exit);
  extend_phis(step->module, exit, values, block.label);
}

static bool is_plain_back_edge(const Step *step, Place place) {
  const Module *module = step->module;
  const Id exit = exit_beside_back_edge(module, block_of(module, place.block));
  return exit && can_add_dead_edge(module, place.before, exit);
}

static void make_back_edge_conditional(Step *step, const BranchRewrite *rewrite) {
  add_exit(step, rewrite, *block_of(step->module, rewrite->place.block));
}

/* Null unless it comes after the header, whose values it is to use. */
static const Block *unreachable_back_edge(const Module *module, Place place) {
  const Cfg *cfg = cfg_of(module, place.function);
  const Block *header = block_of(module, place.block);
  for (uint32_t i = 0; i < header->predecessor_count; i++) {
    const Block *block = predecessor_of(cfg, header, i);
    if (block > header && !is_reachable(block) && exit_beside_back_edge(module, block)) {
      return block;
    }
  }
  return NULL;
}

static bool has_unreachable_back_edge(const Step *step, Place place) {
  const Module *module = step->module;
  return is_loop_header(module, place.block) && unreachable_back_edge(module, place) &&
         can_extend_phis(module, operand_at(module, place.before, 0), place.before);
}

static void make_unreachable_continue_conditional(Step *step, const BranchRewrite *rewrite) {
  add_exit(step, rewrite, *unreachable_back_edge(step->module, rewrite->place));
}

/* The loop whose body the block is directly in, or heads; 0 if there is none. */
static Handle loop_directly_around(const Module *module, Place place) {
  const Handle merge = block_of(module, place.block)->merge;
  if (opcode_at(module, merge) == SpvOpSelectionMerge) return 0;
  const Constructs around = constructs_around(module, place.block);
  if (around.depth >= MAX_NESTING) return 0;
  if (merge) return operand_at(module, merge, 1) == place.block ? 0 : merge;
  return around.innermost == around.loop && !around.in_continue ? around.loop : 0;
}

static bool is_exit_test(const Step *step, Place place) {
  const Module *module = step->module;
  if (!ends_in(module, place, SpvOpBranchConditional)) return false;
  const Handle loop = loop_directly_around(module, place);
  const Handle branch = branch_at(module, place);
  const Id exit = operand_at(module, loop, 0);
  if (!loop || !has_id_operand(module, branch, exit)) return false;
  const Id body = operand_at(module, branch, operand_at(module, branch, 1) == exit ? 2 : 1);
  return body != exit &&
         (body == operand_at(module, loop, 1) ||
          dominates(block_of(module, place.block), block_of(module, body), STRUCTURAL));
}

/* `while (c) { body }` becomes `while (true) { if (c) { body; continue; } break; }`. */
static void continue_then_break(Step *step, const BranchRewrite *rewrite) {
  Module *module = step->module;
  const Id exit = operand_at(module, loop_directly_around(module, rewrite->place), 0);
  Place place = leave_loop_header(step, rewrite->place);
  const Handle behind = after_block(module, place.block);
  const Id breaker = split_predecessors_with_facts(step, &(Words){&place.block, 1}, exit, behind);
  if (place.dead) facts_mark_dead(step->facts, breaker);
  Builder builder = builder_at(step, place);
  build_selection_merge(&builder, breaker);
}

typedef struct {
  const char *name;
  bool (*fits)(const Step *step, Place place);
  void (*apply)(Step *step, const BranchRewrite *rewrite);
  bool needs_guard;
} Form;

static const Form forms[] = {
    {"swap_arms", can_swap_arms, swap_arms},
    {"equal_targets", can_have_equal_targets, give_equal_targets, true},
    {"conditional_back_edge", is_plain_back_edge, make_back_edge_conditional, true},
    {"conditional_unreachable_continue", has_unreachable_back_edge,
     make_unreachable_continue_conditional, true},
    {"continue_then_break", is_exit_test, continue_then_break},
    {"conditional_to_switch", can_become_switch, conditional_to_switch},
    {"switch_to_conditionals", can_become_conditionals, switch_to_conditionals},
    {"rotate_cases", can_rotate_cases, rotate_cases},
    {"split_default", can_split_default, split_default},
};

static bool starts_ending(SpvOp opcode) {
  return opcode == SpvOpSelectionMerge || opcode == SpvOpLoopMerge || opcode == SpvOpBranch ||
         opcode == SpvOpBranchConditional;
}

static bool fits_form(const Step *step, Place place, const void *form) {
  return ((const Form *)form)->fits(step, place);
}

bool rewrite_branch(Step *step, RewriteBranch *message) {
  BranchRewrite rewrite = {0};
  const Form *form = pick_row(step, &message->form, TABLE(forms), NULL, NULL);
  if (!form ||
      !pick_instruction(step, &message->branch, starts_ending, fits_form, form, &rewrite.place)) {
    return false;
  }
  if (form->needs_guard && !pick_guard(step, &message->guard, rewrite.place, &rewrite.guard)) {
    return false;
  }
  if (is_generating(step)) message->number = (uint32_t)random_literal(step->random, U32).bits;
  rewrite.number = message->number;
  form->apply(step, &rewrite);
  return true;
}
