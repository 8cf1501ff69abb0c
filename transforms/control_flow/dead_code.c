/* Blocks and jumps that never run. */
#include "transforms/control_flow/kinds.def"
#include "transforms/shared/branches.h"
#include "transforms/shared/guard.h"

bool add_dead_block(Step *step, AddDeadBlock *message) {
  Place place;
  Guard guard;
  if (!pick_place(step, &message->before, can_nest, NULL, &place)) return false;
  if (!pick_guard(step, &message->guard, place, &guard)) return false;
  insert_dead_block(step, place, &guard);
  return true;
}

typedef enum { BREAK_LOOP, BREAK_SWITCH, BREAK_SELECTION, CONTINUE_LOOP } JumpKind;

/* By JumpKind. */
static const char *const broken_constructs[] = {"loop", "switch", "selection"};

/* The block that such a jump from the place would go to; 0 if structured control flow has none. */
static Id jump_target(const Module *module, Place place, JumpKind kind) {
  const Constructs around = constructs_around(module, place.block);
  const Handle loop = around.in_continue ? 0 : around.loop;
  if (around.depth >= MAX_NESTING) return 0;
  switch (kind) {
    case BREAK_LOOP: return operand_at(module, loop, 0);
    case CONTINUE_LOOP: return operand_at(module, loop, 1);
    case BREAK_SWITCH: return operand_at(module, around.inner_switch, 0);
    case BREAK_SELECTION: break;
  }
  const bool in_selection =
      around.innermost != around.loop && around.innermost != around.inner_switch;
  return in_selection ? operand_at(module, around.innermost, 0) : 0;
}

static bool can_jump(const Step *step, Place place, const void *kind) {
  const Module *module = step->module;
  if (!has_capability(module, SpvCapabilityShader) || is_loop_header(module, place.block)) {
    return false;
  }
  const Id target = jump_target(module, place, *(const JumpKind *)kind);
  return target && can_split_before(module, place.before) &&
         can_add_dead_edge(module, place.before, target);
}

static bool add_dead_jump(Step *step, JumpKind kind, Reference **before, bool own_block,
                          GuardMessage **guard_field) {
  Module *module = step->module;
  Place place;
  Guard guard;
  if (!pick_place(step, before, can_jump, &kind, &place)) return false;
  if (!pick_guard(step, guard_field, place, &guard)) return false;

  const Id target = jump_target(module, place, kind);
  const Id source = own_block ? module_fresh_id(module) : place.block;
  const Words values = values_for_phis(module, target, place.before);
  if (own_block) {
    build_dead_block(step, place, &guard, source, target);
  } else {
    Builder builder = builder_at(step, place);
    const Id condition = build_guard(step, &builder, &guard);
    build_guarded_branch(&builder, &guard, condition, split_with_facts(step, &builder, place),
                         target);
  }
  extend_phis(module, target, values, source);
  return true;
}

bool add_dead_break(Step *step, AddDeadBreak *message) {
  const char *const *row =
      pick_row(step, &message->construct, TABLE(broken_constructs), NULL, NULL);
  if (!row) return false;
  const JumpKind kind = (JumpKind)(row - broken_constructs);
  /* Only the innermost selection can be left, and a block of its own would be in another. */
  const bool own_block = pick_flag(step, &message->own_block, kind == BREAK_SELECTION ? 0 : 50);
  if (own_block && kind == BREAK_SELECTION) return refuse(step, &message->own_block);
  return add_dead_jump(step, kind, &message->before, own_block, &message->guard);
}

bool add_dead_continue(Step *step, AddDeadContinue *message) {
  const bool own_block = pick_flag(step, &message->own_block, 50);
  return add_dead_jump(step, CONTINUE_LOOP, &message->before, own_block, &message->guard);
}
