/* Kinds that make a phi of a selection, or change a phi's entries. */
#include "transforms/control_flow/kinds.def"
#include "transforms/shared/branches.h"

typedef struct {
  const char *name;
  bool has_block[2];
} Arms;

static const Arms arm_rows[] = {
    {"both", {true, true}}, {"true", {true, false}}, {"false", {false, true}}};

static bool is_select(SpvOp opcode) { return opcode == SpvOpSelect; }

/* Selecting by an undefined condition is harmless, but branching on one is not. */
static bool can_become_branch(const Step *step, Place place, const void *context) {
  const Module *module = step->module;
  const Id result = result_at(module, place.before);
  const Id condition = operand_at(module, place.before, 0);
  return numeric_of(module, condition).components == 1 &&
         (is_plain_value(module, result) || is_pointer(module, result)) &&
         (place.dead || facts_say(step->facts, condition, FACT_DEFINED)) &&
         may_reuse(step, condition) && !facts_is_reserved(step->facts, result) &&
         can_diverge_at(step, place) && can_nest(step, place, context);
}

bool select_to_branch(Step *step, SelectToBranch *message) {
  Module *module = step->module;
  Place place;
  const Arms *arms = pick_row(step, &message->arms, TABLE(arm_rows), NULL, NULL);
  if (!arms ||
      !pick_instruction(step, &message->select, is_select, can_become_branch, NULL, &place)) {
    return false;
  }

  const Handle select = place.before;
  place = leave_loop_header(step, place);
  Builder builder = builder_at(step, place);
  const Id tail = split_with_facts(step, &builder, place);
  Id targets[2];
  Operand entries[4];
  for (size_t i = 0; i < 2; i++) {
    targets[i] = arms->has_block[i] ? module_fresh_id(module) : tail;
    entries[2 * i] = ID(operand_at(module, select, (uint32_t)i + 1));
    entries[2 * i + 1] = ID(arms->has_block[i] ? targets[i] : place.block);
  }
  build_selection_merge(&builder, tail);
  build_branch_conditional(&builder, operand_at(module, select, 0), targets[0], targets[1]);
  for (size_t i = 0; i < 2; i++) {
    if (!arms->has_block[i]) continue;
    start_block(step, &builder, targets[i], place.dead);
    build_branch(&builder, tail);
  }
  module_rewrite(module, select, SpvOpPhi, type_at(module, select), (Operands){entries, 4});
  return true;
}

static bool is_later_entry(const Step *step, Use use) {
  return opcode_at(step->module, use.user) == SpvOpPhi && use.index;
}

static bool is_dead_entry_of_live_phi(const Step *step, Use use) {
  const Instruction *phi = instruction_at(step->module, use.user);
  return phi->opcode == SpvOpPhi && use.place.dead &&
         !facts_say(step->facts, phi->block, FACT_DEAD) &&
         is_plain_value(step->module, phi->result) && !facts_is_reserved(step->facts, phi->result);
}

/* A copy of the phi would count as irrelevant if one of its values did. */
static bool is_other_relevant_value(const Step *step, Place place, Value value, const void *old) {
  (void)place;
  return value.id != *(const Id *)old && !is_irrelevant(step, value);
}

static bool is_made_in_block(const Step *step, Place place, Value value, const void *context) {
  (void)context;
  return block_at(step->module, definition_of(step->module, value.id)) == place.block;
}

bool rewrite_phi(Step *step, RewritePhi *message) {
  Module *module = step->module;
  Use use;
  const bool new_value = pick_flag(step, &message->new_value, 70);
  if (!pick_use(step, &message->entry, new_value ? is_dead_entry_of_live_phi : is_later_entry, NULL,
                &use)) {
    return false;
  }
  if (new_value) {
    const ValueRule rule = {.type = type_of(module, use.id),
                            .accepts = is_other_relevant_value,
                            .prefers = is_made_in_block,
                            .context = &use.id};
    Value value;
    if (!pick_value(step, &message->value, use.place, rule, &value)) return false;
    replace_operand(module, use.user, use.index, value_id(step, value));
    return true;
  }
  swap_operands(module, use.user, 0, use.index);
  swap_operands(module, use.user, 1, use.index + 1);
  return true;
}
