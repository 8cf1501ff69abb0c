/* Runs both arms of a selection, one after the other. What is unsafe to run in vain stays behind
 * the condition, in small selections of its own. */
#include "facts/dependences.h"
#include "facts/divergence.h"
#include "ir/effects.h"
#include "ir/ssa.h"
#include "transforms/core/clone.h"
#include "transforms/regions/kinds.def"
#include "transforms/regions/region.h"

enum { MAX_FLATTENED = 96, MAX_COMPONENTS = 4 };

typedef struct {
  Place place;
  Id condition, merge;
  Id blocks[MAX_FLATTENED]; /* Those of the true arm, and then those of the false one. */
  uint32_t true_count, count, size;
  Id ends[2]; /* Where each arm enters the merge block from. */
} Selection;

/* An arm is a row of blocks without constructs. */
static bool follow_arm(const Step *step, Id label, Selection *selection, Id *end) {
  const Module *module = step->module;
  for (*end = selection->place.block; label != selection->merge;) {
    const Block *block = block_of(module, label);
    if (block->predecessor_count != 1 || block->merge ||
        opcode_at(module, block->terminator) != SpvOpBranch ||
        facts_say(step->facts, label, FACT_FROZEN)) {
      return false;
    }
    FOR_EACH_IN_BLOCK (handle, module, label) {
      if (++selection->size > MAX_FLATTENED || is_tied_to_place(step, handle)) return false;
      /* It would give its variable a value when the arm is not taken. */
      if (debug_op_at(module, handle) == DEBUG_OP(Value)) return false;
      if (observes_active_invocations(module) && is_convergent(module, handle)) return false;
    }
    selection->blocks[selection->count++] = *end = label;
    label = operand_at(module, block->terminator, 0);
  }
  return true;
}

static bool can_select_phis(const Module *module, Id block) {
  uint32_t count = 0;
  FOR_EACH_PHI (phi, module, block) {
    const Numeric numeric = numeric_of(module, result_at(module, phi));
    if (++count > MAX_FLATTENED) return false;
    if (module->version < SPIRV_VERSION(1, 4) &&
        (!numeric.kind || numeric.components > MAX_COMPONENTS)) {
      return false;
    }
  }
  return has_only_plain_phis(module, block);
}

static bool describe_selection(const Step *step, Place place, Selection *selection) {
  const Module *module = step->module;
  const Handle branch = block_of(module, place.block)->terminator;
  *selection =
      (Selection){place, operand_at(module, branch, 0), operand_at(module, place.before, 0)};
  if (opcode_at(module, branch) != SpvOpBranchConditional ||
      !may_reuse(step, selection->condition) ||
      facts_say(step->facts, selection->merge, FACT_FROZEN) ||
      block_of(module, selection->merge)->predecessor_count != 2 ||
      !follow_arm(step, operand_at(module, branch, 1), selection, &selection->ends[0])) {
    return false;
  }
  selection->true_count = selection->count;
  return follow_arm(step, operand_at(module, branch, 2), selection, &selection->ends[1]) &&
         selection->ends[0] != selection->ends[1] && can_select_phis(module, selection->merge);
}

static bool is_simple_selection(const Step *step, Place place, const void *context) {
  (void)context;
  Selection selection;
  return describe_selection(step, place, &selection);
}

static bool is_defined_in_arm(const Module *module, Handle definition, Handle use,
                              const void *context) {
  (void)use;
  const Selection *selection = context;
  for (uint32_t i = 0; i < selection->count; i++) {
    if (selection->blocks[i] == block_at(module, definition)) return true;
  }
  return false;
}

static bool may_run_in_vain(const Module *module, Handle handle) {
  if (is_non_semantic(module, handle)) return true;
  if (!can_pass_through_phi(module, result_at(module, handle))) return false;
  const Effect effect = effect_of(module, handle);
  if (opcode_at(module, handle) != SpvOpLoad) return effect == EFFECT_NONE;
  const Id pointer = operand_at(module, handle, 0);
  return effect == EFFECT_READS && opcode_of(module, pointer) == SpvOpVariable &&
         (storage_of(module, pointer) == SpvStorageClassFunction ||
          storage_of(module, pointer) == SpvStorageClassPrivate);
}

/* What no phi can carry shares its selection with all its uses. */
static void find_guarded(const Module *module, Id label, Map *guarded) {
  const Block *block = block_of(module, label);
  for (Handle user = block->body; user != block->terminator; user = next_of(module, user)) {
    if (!may_run_in_vain(module, user)) map_put(guarded, user, 1);
    FOR_EACH_ID_OPERAND (id, module, user) {
      Handle handle = definition_of(module, id);
      if (block_at(module, handle) != label || can_pass_through_phi(module, id)) continue;
      for (; handle != next_of(module, user); handle = next_of(module, handle)) {
        if (can_insert_before(module, handle)) map_put(guarded, handle, 1);
      }
    }
  }
}

static void guard_run(Step *step, const Selection *selection, Handle from, Handle until,
                      bool when_true, bool dead) {
  const RegionBlocks blocks = isolate_region(step, from, until);
  Builder builder = remove_terminator(step->module, blocks.before);
  build_selection_merge(&builder, blocks.after);
  build_branch_conditional(&builder, selection->condition, when_true ? blocks.entry : blocks.after,
                           when_true ? blocks.after : blocks.entry);
  if (dead) facts_mark_dead(step->facts, blocks.entry);
}

/* What the seed claims of a value or of a loop, it claims only of the runs that take the arm. */
static bool can_run_unconditionally(const Step *step, Place place, Handle handle) {
  return may_speculate(step->facts, handle) &&
         (opcode_at(step->module, handle) != SpvOpLoad ||
          !access_may_add_dependence(step->facts, place.block,
                                     operand_at(step->module, handle, 0)));
}

/* What was known of a value held only when its arm was taken. */
static void speculate(Step *step, const Selection *selection, Id label, bool when_true) {
  const Module *module = step->module;
  const bool dead = facts_say(step->facts, label, FACT_DEAD);
  if (!selection->place.dead) facts_forget_dead(step->facts, label);
  Map guarded = {0};
  find_guarded(module, label, &guarded);
  const Handle terminator = block_of(module, label)->terminator;
  Handle run = 0;
  for (Handle handle = definition_of(module, label);; handle = next_of(module, handle)) {
    const Id result = result_at(module, handle);
    if (map_get(&guarded, handle)) {
      if (!run) run = handle;
      continue;
    }
    if (run) guard_run(step, selection, run, handle, when_true, dead);
    run = 0;
    if (handle == terminator) break;
    if (!type_of(module, result)) continue;
    if (!selection->place.dead && !can_run_unconditionally(step, selection->place, handle)) {
      break_claim(step, NULL);
    }
    facts_forget_synonyms(step->facts, result);
    facts_forget_defined(step->facts, result);
  }
  map_free(&guarded);
}

/* Before SPIR-V 1.4 a vector needs a condition for each component. */
static void rewrite_as_select(Module *module, const Selection *selection, Handle phi) {
  const Numeric numeric = numeric_of(module, result_at(module, phi));
  const Id a = incoming_value(module, phi, selection->ends[0]);
  const Id b = incoming_value(module, phi, selection->ends[1]);
  Id condition = selection->condition;
  if (module->version < SPIRV_VERSION(1, 4) && numeric.components > 1) {
    const Operand components[MAX_COMPONENTS] = {ID(condition), ID(condition), ID(condition),
                                                ID(condition)};
    condition = build(&(Builder){module, phi}, SpvOpCompositeConstruct,
                      intern_numeric(module, with_kind(numeric, BOOLEAN)),
                      (Operands){components, numeric.components});
  }
  module_rewrite(module, phi, SpvOpSelect, type_at(module, phi),
                 OPERANDS(ID(condition), ID(a), ID(b)));
}

static void line_up_arms(Module *module, const Selection *selection) {
  Id previous = selection->place.block;
  module_remove(module, selection->place.before);
  for (uint32_t i = 0; i < selection->count; i++) {
    const Id block = selection->blocks[i];
    place_block(module, block, after_block(module, previous));
    if (!i || i == selection->true_count) {
      module_rewrite(module, block_of(module, previous)->terminator, SpvOpBranch, 0,
                     OPERANDS(ID(block)));
      rename_predecessor(module, block, selection->place.block, previous);
    }
    previous = block;
  }
}

bool flatten_conditional(Step *step, FlattenConditional *message) {
  Module *module = step->module;
  Place place;
  Selection selection;
  if (!pick_instruction(step, &message->selection, is_selection_merge, is_simple_selection, NULL,
                        &place)) {
    return false;
  }
  describe_selection(step, place, &selection);
  if (!can_repair_ssa(module, place.function, is_defined_in_arm, &selection)) {
    return refuse(step, &message->selection);
  }

  FOR_EACH_PHI (phi, module, selection.merge) rewrite_as_select(module, &selection, phi);
  line_up_arms(module, &selection);
  for (uint32_t i = 0; i < selection.count; i++) {
    speculate(step, &selection, selection.blocks[i], i < selection.true_count);
  }
  repair_with_facts(step, place.block, NULL);
  return true;
}
