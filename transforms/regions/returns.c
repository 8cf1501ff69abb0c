#include "transforms/regions/returns.h"

#include "facts/dependences.h"
#include "facts/divergence.h"
#include "ir/ssa.h"
#include "transforms/core/clone.h"
#include "transforms/regions/kinds.def"
#include "transforms/regions/region.h"

enum { MAX_RETURNS = 32, MAX_FUNCTION = 2000 };

static bool returns(const Module *module, const Block *block) {
  return is_reachable(block) && is_return_at(module, block->terminator);
}

Handle sole_return(const Module *module, Id function) {
  const Block *found = NULL;
  FOR_EACH (const Block, block, cfg_of(module, function)->blocks) {
    if (!returns(module, block)) continue;
    if (found) return 0;
    found = block;
  }
  return found && !constructs_around(module, found->label).depth ? found->terminator : 0;
}

/* The merge block that a return must pass next, on its way out from a block; 0 outside loops, and
 * in a kernel. */
static Id next_stop(const Module *module, Id block) {
  if (!has_capability(module, SpvCapabilityShader)) return 0;
  return operand_at(module, constructs_around(module, block).loop, 0);
}

static bool can_break_out(const Step *step, Id block, bool in_switch) {
  const Module *module = step->module;
  const bool dead = facts_say(step->facts, block, FACT_DEAD);
  const Id first_stop = next_stop(module, block);
  /* A kernel's loop may only be left by its merge block as well, though no validator checks it. */
  if (!first_stop && constructs_around(module, block).loop) return false;
  /* Every iteration of an outer loop would read the flag that the last one sets. */
  if (!dead && first_stop && next_stop(module, first_stop) &&
      is_in_independent_loop(step->facts, first_stop)) {
    return false;
  }
  for (Id stop = next_stop(module, block); stop; block = stop, stop = next_stop(module, stop)) {
    Place place;
    if (!locate_place(step, block_of(module, stop)->body, &place) || (place.dead && !dead) ||
        is_loop_header(module, place.block) || !has_only_plain_phis(module, stop) ||
        constructs_around(module, stop).in_continue) {
      return false;
    }
  }
  return !in_switch || !constructs_around(module, block).inner_switch;
}

static bool leaves_its_loop(const Module *module, Handle definition, Handle use,
                            const void *context) {
  (void)context;
  const Id stop = next_stop(module, block_at(module, definition));
  /* Structurally, a loop's merge block does not dominate those of the constructs around it. */
  return stop &&
         dominates(block_of(module, stop), block_of(module, block_at(module, use)), ORDINARY);
}

bool can_unify_returns(const Step *step, Id function, bool in_switch) {
  const Module *module = step->module;
  const Cfg *cfg = cfg_of(module, function);
  const Id type = type_of(module, function);
  /* The result waits in a variable, which may have no layout. */
  if (instructions_of(module, function)->count > MAX_FUNCTION ||
      observes_active_invocations(module) ||
      facts_say(step->facts, cfg->blocks.items[0].label, FACT_FROZEN) ||
      (!is_void(module, function) &&
       (!type_info(module, type).plain || type_info(module, type).decorated))) {
    return false;
  }
  uint32_t count = 0;
  FOR_EACH (const Block, block, cfg->blocks) {
    if (!returns(module, block)) continue;
    if (++count > MAX_RETURNS || facts_say(step->facts, block->label, FACT_FROZEN) ||
        !can_break_out(step, block->label, in_switch)) {
      return false;
    }
  }
  return count && can_repair_ssa(module, function, leaves_its_loop, NULL);
}

typedef struct {
  Id function, exit;
  Id result, returning; /* Variables, where they are needed. */
  Words returns;        /* Handles. */
  Words stops;
  Map next; /* From a return, or the label of a stop, to the stop after it. Both are handles. */
} ReturnUnifier;

static void plan_exits(const Module *module, ReturnUnifier *unifier) {
  FOR_EACH (const Block, block, cfg_of(module, unifier->function)->blocks) {
    if (!returns(module, block)) continue;
    ARRAY_PUSH(unifier->returns, block->terminator);
    Id stop = next_stop(module, block->label);
    map_put(&unifier->next, block->terminator, stop);
    while (stop && !map_find(&unifier->next, definition_of(module, stop), NULL)) {
      ARRAY_PUSH(unifier->stops, stop);
      map_put(&unifier->next, definition_of(module, stop), next_stop(module, stop));
      stop = next_stop(module, stop);
    }
  }
}

/* Returns the target of a new edge from the block of `from`, with its phis made ready. */
static Id lead_on(Step *step, const ReturnUnifier *unifier, Handle from) {
  const Id stop = map_get(&unifier->next, from);
  if (stop) extend_phis_with_nulls(step, stop, block_at(step->module, from));
  return stop ? stop : unifier->exit;
}

static void add_stop(Step *step, const ReturnUnifier *unifier, Id stop) {
  Module *module = step->module;
  const Place place = place_before(step, block_of(module, stop)->body);
  Builder builder = builder_at(step, place);
  const Id tail = split_with_facts(step, &builder, place);
  const Id returning = build(&builder, SpvOpLoad, pointee_of(module, unifier->returning),
                             OPERANDS(ID(unifier->returning)));
  const Id target = lead_on(step, unifier, definition_of(module, stop));
  build_branch_conditional(&builder, returning, target, tail);
}

static void rewrite_as_break(Step *step, const ReturnUnifier *unifier, Handle exit) {
  Module *module = step->module;
  Builder builder = {module, exit};
  if (unifier->result) {
    build(&builder, SpvOpStore, 0, OPERANDS(ID(unifier->result), ID(operand_at(module, exit, 0))));
  }
  if (map_get(&unifier->next, exit)) {
    const Id yes = intern_constant(module, BOOL, 1);
    build(&builder, SpvOpStore, 0, OPERANDS(ID(unifier->returning), ID(yes)));
  }
  const Id target = lead_on(step, unifier, exit);
  module_rewrite(module, exit, SpvOpBranch, 0, OPERANDS(ID(target)));
}

static void wrap_body(Step *step, const ReturnUnifier *unifier, bool in_switch) {
  Module *module = step->module;
  const Cfg *cfg = cfg_of(module, unifier->function);
  const Place place = place_before(step, cfg->blocks.items[0].body);
  Builder foot = {module, after_block(module, cfg->blocks.items[cfg->blocks.count - 1].label)};
  Builder head = builder_at(step, place);
  const Id body = split_with_facts(step, &head, place);
  if (in_switch) {
    const Id selector = intern_u32(module, 0);
    build_selection_merge(&head, unifier->exit);
    build(&head, SpvOpSwitch, 0, OPERANDS(ID(selector), ID(body)));
  } else {
    const Id header = module_fresh_id(module);
    const Id latch = module_fresh_id(module);
    build_branch(&head, header);
    start_block(step, &head, header, place.dead);
    build_loop_merge(&head, unifier->exit, latch);
    build_branch(&head, body);
    build_label(&foot, latch);
    build_branch(&foot, header);
  }
  start_block(step, &foot, unifier->exit, place.dead);
  const Id type = type_of(module, unifier->function);
  build_return(&foot,
               unifier->result ? build(&foot, SpvOpLoad, type, OPERANDS(ID(unifier->result))) : 0);
}

void unify_returns(Step *step, Id function, bool in_switch) {
  Module *module = step->module;
  ReturnUnifier unifier = {function, module_fresh_id(module)};
  plan_exits(module, &unifier);
  const Id type = type_of(module, function);
  if (!is_void(module, function)) {
    unifier.result = build_variable(module, function, SpvStorageClassFunction, type, 0);
  }
  if (unifier.stops.count) {
    const Id no = intern_constant(module, BOOL, 0);
    unifier.returning =
        build_variable(module, function, SpvStorageClassFunction, type_of(module, no), no);
  }
  wrap_body(step, &unifier, in_switch);
  FOR_EACH (const Id, stop, unifier.stops) add_stop(step, &unifier, *stop);
  FOR_EACH (const Handle, exit, unifier.returns) rewrite_as_break(step, &unifier, *exit);
  repair_with_facts(step, cfg_of(module, function)->blocks.items[0].label, NULL);
  ARRAY_FREE(unifier.returns);
  ARRAY_FREE(unifier.stops);
  map_free(&unifier.next);
}

static bool is_early_return(const Step *step, Place place, const void *context) {
  (void)context;
  return constructs_around(step->module, place.block).depth != 0;
}

bool merge_returns(Step *step, MergeReturns *message) {
  Place place;
  if (!pick_instruction(step, &message->exit, is_return, is_early_return, NULL, &place)) {
    return false;
  }
  const bool in_switch =
      pick_flag(step, &message->in_switch, 50) && can_unify_returns(step, place.function, true);
  if (!in_switch && !can_unify_returns(step, place.function, false)) {
    return refuse(step, &message->exit);
  }
  unify_returns(step, place.function, in_switch);
  return true;
}
