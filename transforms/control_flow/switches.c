#include "transforms/control_flow/switches.h"

#include "transforms/control_flow/detour.h"
#include "transforms/control_flow/kinds.def"
#include "transforms/shared/branches.h"

enum { MAX_CASES = 64, MAX_PERTURBED_PHIS = 16 };

typedef struct {
  uint32_t literal;
  Id target;
} Case;

typedef struct {
  Handle branch;
  Id selector, default_target, merge;
  uint32_t count;
  Case cases[MAX_CASES + 1];
} Switch;

static uint32_t case_count(const Module *module, Place place) {
  return operands_at(module, branch_at(module, place)).count / 2 - 1;
}

static bool is_editable_switch(const Step *step, Place place) {
  const Module *module = step->module;
  const Handle branch = branch_at(module, place);
  const Id selector = operand_at(module, branch, 0);
  return opcode_at(module, place.before) == SpvOpSelectionMerge &&
         opcode_at(module, branch) == SpvOpSwitch && numeric_of(module, selector).width == 32 &&
         case_count(module, place) <= MAX_CASES && is_plain_value(module, selector) &&
         may_reuse(step, selector);
}

static Switch read_switch(const Module *module, Place place) {
  const Handle branch = branch_at(module, place);
  Switch read = {branch, operand_at(module, branch, 0), operand_at(module, branch, 1),
                 operand_at(module, place.before, 0), case_count(module, place)};
  for (uint32_t i = 0; i < read.count; i++) {
    read.cases[i] =
        (Case){operand_at(module, branch, 2 * i + 2), operand_at(module, branch, 2 * i + 3)};
  }
  return read;
}

static void write_switch(Module *module, const Switch *edited) {
  Operand operands[2 * MAX_CASES + 4] = {ID(edited->selector), ID(edited->default_target)};
  for (size_t i = 0; i < edited->count; i++) {
    operands[2 * i + 2] = LITERAL(edited->cases[i].literal);
    operands[2 * i + 3] = ID(edited->cases[i].target);
  }
  module_rewrite(module, edited->branch, SpvOpSwitch, 0,
                 (Operands){operands, 2 * edited->count + 2});
}

static uint32_t unlisted_literal(const Switch *edited, uint32_t literal) {
  for (uint32_t i = 0; i < edited->count; i++) {
    if (edited->cases[i].literal == literal) return unlisted_literal(edited, literal + 1);
  }
  return literal;
}

/* A case must come right before the one that it falls through to. */
static void insert_case(Switch *edited, Case added, Id leads_to) {
  uint32_t position = 0;
  while (position < edited->count &&
         (edited->cases[position].target != leads_to || leads_to == edited->merge)) {
    position++;
  }
  for (uint32_t i = edited->count++; i > position; i--) edited->cases[i] = edited->cases[i - 1];
  edited->cases[position] = added;
}

/* Whether each target but the merge block is entered only from the header. So nothing falls
 * through, and no target is another construct's merge block or continue target. */
static bool has_separate_arms(const Module *module, Place place) {
  const Cfg *cfg = cfg_of(module, place.function);
  const Block *header = block_of(module, place.block);
  for (uint32_t i = 0; i < header->successor_count[ORDINARY]; i++) {
    const Block *arm = successor_of(cfg, header, i);
    if (arm->label != operand_at(module, header->merge, 0) &&
        (arm->predecessor_count != 1 || !dominates(header, arm, STRUCTURAL))) {
      return false;
    }
  }
  return true;
}

/* In a switch, the arms could neither meet before the merge block nor break from an outer one. */
bool can_become_switch(const Step *step, Place place) {
  const Module *module = step->module;
  const Cfg *cfg = cfg_of(module, place.function);
  const Block *header = block_of(module, place.block);
  if (opcode_at(module, header->merge) != SpvOpSelectionMerge ||
      opcode_at(module, header->terminator) != SpvOpBranchConditional ||
      !may_reuse(step, operand_at(module, header->terminator, 0)) ||
      !has_separate_arms(module, place) || constructs_around(module, place.block).inner_switch) {
    return false;
  }
  FOR_EACH (const Block, block, cfg->blocks) {
    if (dominator_of(cfg, block, STRUCTURAL) == header &&
        !has_id_operand(module, header->terminator, block->label) &&
        !has_id_operand(module, header->merge, block->label)) {
      return false;
    }
  }
  return true;
}

void conditional_to_switch(Step *step, const BranchRewrite *rewrite) {
  Module *module = step->module;
  Builder builder = builder_at(step, rewrite->place);
  const Handle branch = branch_at(module, rewrite->place);
  const Id yes = intern_u32(module, rewrite->number);
  const Id no = intern_u32(module, rewrite->number + 1);
  const Id selector = build(&builder, SpvOpSelect, type_of(module, yes),
                            OPERANDS(ID(operand_at(module, branch, 0)), ID(yes), ID(no)));
  write_switch(module, &(Switch){branch, selector, operand_at(module, branch, 2), .count = 1,
                                 .cases = {{rewrite->number, operand_at(module, branch, 1)}}});
}

bool can_become_conditionals(const Step *step, Place place) {
  return is_editable_switch(step, place) && case_count(step->module, place) &&
         can_diverge_at(step, place) && has_separate_arms(step->module, place) &&
         constructs_around(step->module, place.block).depth < MAX_NESTING;
}

static Id build_case_test(Builder *builder, const Switch *old, Id target) {
  Module *module = builder->module;
  const Id boolean = intern_numeric(module, BOOL);
  Id any = 0;
  for (uint32_t i = 0; i < old->count; i++) {
    if (old->cases[i].target != target) continue;
    const Id literal =
        intern_constant(module, numeric_of(module, old->selector), old->cases[i].literal);
    const Id equal = build(builder, SpvOpIEqual, boolean, OPERANDS(ID(old->selector), ID(literal)));
    any = any ? build(builder, SpvOpLogicalOr, boolean, OPERANDS(ID(any), ID(equal))) : equal;
  }
  return any;
}

/* The tests stand in a switch with only a default, so that the arms can still break. */
void switch_to_conditionals(Step *step, const BranchRewrite *rewrite) {
  Module *module = step->module;
  const Place place = rewrite->place;
  const Switch old = read_switch(module, place);
  Words targets = successors_of(module, place.block);
  Builder builder = {module, after_block(module, place.block)};
  Id test = module_fresh_id(module);
  write_switch(module, &(Switch){old.branch, old.selector, test});
  /* The default is the first successor, and is taken last. */
  for (uint32_t i = 1; i <= targets.count; i++) {
    const Id target = targets.items[i % targets.count];
    start_block(step, &builder, test, place.dead);
    rename_predecessor(module, target, place.block, test);
    if (i == targets.count) break;
    const Id condition = build_case_test(&builder, &old, target);
    test = module_fresh_id(module);
    build_selection_merge(&builder, test);
    build_branch_conditional(&builder, condition, target, test);
  }
  build_branch(&builder, old.default_target);
  ARRAY_FREE(targets);
}

bool can_split_default(const Step *step, Place place) {
  return is_editable_switch(step, place) && can_diverge_at(step, place) &&
         has_separate_arms(step->module, place);
}

void split_default(Step *step, const BranchRewrite *rewrite) {
  Switch edited = read_switch(step->module, rewrite->place);
  const Id target = edited.default_target;
  insert_case(&edited, (Case){unlisted_literal(&edited, rewrite->number), target}, target);
  write_switch(step->module, &edited);
}

bool can_rotate_cases(const Step *step, Place place) {
  return is_editable_switch(step, place) && case_count(step->module, place) > 1 &&
         has_separate_arms(step->module, place);
}

void rotate_cases(Step *step, const BranchRewrite *rewrite) {
  const Switch old = read_switch(step->module, rewrite->place);
  Switch rotated = old;
  for (uint32_t i = 0; i < old.count; i++) {
    rotated.cases[i] = old.cases[(i + 1 + rewrite->number % (old.count - 1)) % old.count];
  }
  write_switch(step->module, &rotated);
}

/* add_switch_case. */

static Id target_of_case(const Module *module, Place place, const AddSwitchCase *message) {
  const uint32_t index = message->target % (case_count(module, place) + 1);
  return message->breaks ? operand_at(module, place.before, 0)
                         : operand_at(module, branch_at(module, place), 2 * index + 1);
}

static bool can_take_case(const Step *step, Place place, const void *message) {
  const Module *module = step->module;
  if (!is_editable_switch(step, place)) return false;
  const Id target = target_of_case(module, place, message);
  return target == operand_at(module, place.before, 0)
             ? can_add_dead_edge(module, place.before, target)
             : has_separate_arms(module, place);
}

/* Makes the selector avoid a literal, for another that leads to the default as well. */
static void remap_selector(Step *step, Place place, Switch *edited, uint32_t literal) {
  Module *module = step->module;
  const Id old = edited->selector;
  const Bits bits = facts_bits_of(step->facts, old);
  if (bits.known && bits.bits != literal) return;
  Builder builder = builder_at(step, place);
  const Numeric numeric = numeric_of(module, old);
  const Id avoided = intern_constant(module, numeric, literal);
  const Id other = intern_constant(module, numeric, unlisted_literal(edited, literal + 1));
  const Id hit =
      build(&builder, SpvOpIEqual, intern_numeric(module, BOOL), OPERANDS(ID(old), ID(avoided)));
  edited->selector =
      build(&builder, SpvOpSelect, type_of(module, old), OPERANDS(ID(hit), ID(other), ID(old)));
}

static Id build_dead_case(Step *step, Place place, Id target, Words *values) {
  Module *module = step->module;
  Builder builder = {module, after_block(module, place.block)};
  const Id block = module_fresh_id(module);
  start_block(step, &builder, block, true);
  for (uint32_t i = 0; i < MIN(values->count, (uint32_t)MAX_PERTURBED_PHIS); i++) {
    const Id value = values->items[i];
    if (is_plain_value(module, value) && may_reuse(step, value)) {
      values->items[i] = build_perturbed(&builder, value, i + 1);
    }
  }
  build_branch(&builder, target);
  return block;
}

bool add_switch_case(Step *step, AddSwitchCase *message) {
  Module *module = step->module;
  Place place;
  pick_flag(step, &message->breaks, 40);
  const bool own_block = pick_flag(step, &message->own_block, 75);
  if (is_generating(step)) {
    message->literal = (uint32_t)random_literal(step->random, U32).bits;
    message->target = random_below(step->random, MAX_CASES);
  }
  if (!pick_instruction(step, &message->branch, is_selection_merge, can_take_case, message,
                        &place)) {
    return false;
  }

  Switch edited = read_switch(module, place);
  const Id target = target_of_case(module, place, message);
  Case added = {unlisted_literal(&edited, message->literal), target};
  if (own_block || !has_id_operand(module, edited.branch, target)) {
    Words values = values_for_phis(module, target, place.before);
    if (own_block) added.target = build_dead_case(step, place, target, &values);
    extend_phis(module, target, values, own_block ? added.target : place.block);
  }
  remap_selector(step, place, &edited, added.literal);
  insert_case(&edited, added, target);
  write_switch(module, &edited);
  return true;
}
