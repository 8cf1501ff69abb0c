#include "transforms/control_flow/detour.h"

#include <ctype.h>
#include <string.h>

#include "transforms/shared/branches.h"
#include "transforms/shared/guard.h"
#include "transforms/shared/operand_rules.h"

enum { LETTERS = 26, TAIL = 'z' - 'a', SEARCH_LENGTH = 12 };

/* The text of shapes. */

typedef struct {
  const char *letters;
  uint32_t count;
} Names;

static Names names_after(const char *block, const char *keyword) {
  const char *letters = strstr(block, keyword);
  if (!letters) return (Names){"", 0};
  letters += strlen(keyword);
  return (Names){letters, (uint32_t)strcspn(letters, ")")};
}

static Names targets_of(const char *block) {
  return strstr(block, "unreachable") ? (Names){"", 0} : names_after(strrchr(block, '('), "(");
}

static uint32_t index_of(char name) { return (uint32_t)(tolower(name) - 'a'); }

static bool takes_edge(const char *block, uint32_t target) {
  const Names targets = targets_of(block);
  return memchr(targets.letters, 'A' + (int)target, targets.count) != NULL;
}

static bool has_edge(const char *block, uint32_t target) {
  const Names targets = targets_of(block);
  return takes_edge(block, target) || memchr(targets.letters, 'a' + (int)target, targets.count);
}

#define FOR_EACH_BLOCK(index, shape) \
  for (uint32_t index = 0; (index) < MAX_DETOUR_BLOCKS && (shape)->blocks[index]; (index)++)

static bool mentions(const DetourShape *shape, const char *keyword) {
  FOR_EACH_BLOCK (i, shape) {
    if (strstr(shape->blocks[i], keyword)) return true;
  }
  return false;
}

static bool needs_guard(const DetourShape *shape) {
  return mentions(shape, "if(") || mentions(shape, "switch(");
}

static bool has_phi(const DetourShape *shape, uint32_t block) {
  uint32_t predecessors = 0;
  FOR_EACH_BLOCK (i, shape) predecessors += has_edge(shape->blocks[i], block);
  return predecessors > 1 || block == TAIL;
}

/* Picking. */

typedef struct {
  Step *step;
  const DetourShape *shape;
  Place place;
  bool must_carry; /* Steers generation only. */
  Guard guard;
  bool has_decoy;
  Value decoy;
  RunTimeValue varying;
  uint32_t literal;

  Builder builder;
  Id carried, condition, two_bits;
  /* By block: the carried value as it arrives, and as it leaves along edges that are not taken. */
  Id labels[LETTERS], values[LETTERS], perturbed[LETTERS];
} Detour;

static bool can_be_carried(const Step *step, Place place, Handle user, uint32_t index) {
  const Module *module = step->module;
  const Id id = operand_at(module, user, index);
  const OperandRule rule = operand_rule(module, user, index);
  return rule.replaceable && !rule.constant_only && is_plain_value(module, id) &&
         is_available(module, id, place.before) && may_reuse(step, id) &&
         !facts_is_reserved(step->facts, result_at(module, user)) &&
         !has_decoration(module, id, SpvDecorationRelaxedPrecision);
}

/* The first use from the place on that a phi can stand in for. Its user is 0 if there is none. */
static Use next_use(const Step *step, Place place) {
  uint32_t budget = SEARCH_LENGTH;
  FOR_EACH_WHILE (user, step->module, place.before, block, place.block) {
    for (uint32_t i = 0; i < operands_at(step->module, user).count; i++) {
      if (can_be_carried(step, place, user, i)) {
        return (Use){user, i, operand_at(step->module, user, i)};
      }
    }
    if (!--budget) break;
  }
  return (Use){0};
}

static bool suits_module(const Step *step, const void *shape, const void *context) {
  (void)context;
  FOR_EACH_BLOCK (i, (const DetourShape *)shape) {
    const Names arms = names_after(((const DetourShape *)shape)->blocks[i], "if(");
    if (arms.count && arms.letters[0] == arms.letters[1]) return allows_equal_targets(step->module);
  }
  return true;
}

static bool suits_shape(const Step *step, Place place, const void *context) {
  const Detour *detour = context;
  const DetourShape *shape = detour->shape;
  return (!mentions(shape, "vary(") || can_diverge_at(step, place)) &&
         (!detour->must_carry || next_use(step, place).user) && can_nest(step, place, NULL) &&
         !(mentions(shape, "unreachable") && is_in_continue_once_split(step->module, place));
}

static bool is_decoy(const Step *step, Place place, Value value, const void *context) {
  (void)place;
  (void)context;
  return is_integer(value.numeric) && value.numeric.width == 32 && value.numeric.components == 1 &&
         is_steady(step, value);
}

static bool pick_selector(Step *step, Spvmorph__Detour *message, Detour *detour) {
  const ValueRule rule = {.literal = U32, .accepts = is_decoy, .prefers = is_run_time_value};
  if (is_generating(step)) message->literal = (uint32_t)random_literal(step->random, U32).bits;
  detour->literal = message->literal;
  detour->has_decoy = is_generating(step) ? by_chance(step, 85) : message->decoy != NULL;
  return !detour->has_decoy ||
         pick_value(step, &message->decoy, detour->place, rule, &detour->decoy);
}

static bool pick_round_trip(Step *step, Spvmorph__Detour *message, Table shapes, Detour *detour) {
  const DetourShape *shape = detour->shape =
      pick_row(step, &message->shape, shapes, suits_module, NULL);
  detour->must_carry = by_chance(step, 90);
  return shape && pick_place(step, &message->before, suits_shape, detour, &detour->place) &&
         (!needs_guard(shape) ||
          pick_guard(step, &message->guard, detour->place, &detour->guard)) &&
         (!mentions(shape, "switch(") || pick_selector(step, message, detour)) &&
         (!mentions(shape, "vary(") ||
          pick_divergent_value(step, &message->varying, &message->varying_address, detour->place,
                               &detour->varying));
}

/* Building. */

Id build_perturbed(Builder *builder, Id value, uint32_t salt) {
  Module *module = builder->module;
  const Id type = type_of(module, value);
  const Numeric numeric = numeric_of(module, value);
  switch (numeric.kind) {
    case NOT_NUMERIC: return intern_null(module, type);
    case BOOLEAN: return build(builder, SpvOpLogicalNot, type, OPERANDS(ID(value)));
    case FLOATING: return build(builder, SpvOpFNegate, type, OPERANDS(ID(value)));
    default:
      return build(builder, SpvOpIAdd, type,
                   OPERANDS(ID(value), ID(intern_constant(module, numeric, salt))));
  }
}

/* The top bits of a product, which depend on all bits of the value, be it an integer or a float. */
static Id build_two_bits(Detour *detour) {
  Step *step = detour->step;
  Builder *builder = &detour->builder;
  const Id type = intern_numeric(step->module, U32);
  Id value = build_run_time_value(step, builder, &detour->varying);
  value = build(builder, SpvOpIMul, type,
                OPERANDS(ID(value), ID(intern_u32(step->module, 0x9E3779B1))));
  return build(builder, SpvOpShiftRightLogical, type,
               OPERANDS(ID(value), ID(intern_u32(step->module, 30))));
}

static Id build_known_selector(Detour *detour, Names targets) {
  Step *step = detour->step;
  uint32_t bits = detour->literal;
  for (uint32_t i = 0; i < targets.count; i++) {
    if (isupper(targets.letters[i])) bits += i;
  }
  if (!detour->has_decoy) return intern_u32(step->module, bits);
  const Id decoy = value_id(step, detour->decoy);
  const Id known = intern_constant(step->module, detour->decoy.numeric, bits);
  const bool negated = detour->guard.negated;
  const Id selector = build(
      &detour->builder, SpvOpSelect, type_of(step->module, decoy),
      OPERANDS(ID(detour->condition), ID(negated ? decoy : known), ID(negated ? known : decoy)));
  facts_mark_bits(step->facts, selector, bits);
  return selector;
}

static Id label_at(const Detour *detour, Names names, uint32_t index) {
  return detour->labels[index_of(names.letters[index])];
}

static void build_merge(Detour *detour, const char *block) {
  const Names selection = names_after(block, "merge(");
  const Names loop = names_after(block, "loop(");
  if (selection.count) {
    build_selection_merge(&detour->builder, label_at(detour, selection, 0));
  } else if (loop.count) {
    build_loop_merge(&detour->builder, label_at(detour, loop, 0), label_at(detour, loop, 1));
  }
}

static void build_switch(Detour *detour, const char *block, Id selector, uint32_t literal) {
  const Names targets = targets_of(block);
  Operand operands[2 * MAX_DETOUR_BLOCKS] = {ID(selector)};
  for (size_t i = 0; i < targets.count; i++) {
    if (i) operands[2 * i] = LITERAL(literal + i);
    operands[2 * i + 1] = ID(label_at(detour, targets, (uint32_t)i));
  }
  build_merge(detour, block);
  build(&detour->builder, SpvOpSwitch, 0, (Operands){operands, 2 * targets.count});
}

static void build_ending(Detour *detour, const char *block) {
  Builder *builder = &detour->builder;
  Module *module = builder->module;
  const Names targets = targets_of(block);
  const bool varies = strstr(block, "vary(");
  if (strstr(block, "switch(")) {
    build_switch(detour, block, build_known_selector(detour, targets), detour->literal);
  } else if (varies && targets.count > 2) {
    build_switch(detour, block, detour->two_bits, 0);
  } else if (targets.count == 2) {
    Id condition = detour->condition;
    if (varies) {
      const Id two = intern_u32(module, 2);
      condition = build(builder, SpvOpULessThan, intern_numeric(module, BOOL),
                        OPERANDS(ID(detour->two_bits), ID(two)));
    }
    build_merge(detour, block);
    build_guarded_branch(builder, &detour->guard, condition, label_at(detour, targets, 0),
                         label_at(detour, targets, 1));
  } else {
    build_merge(detour, block);
    build(builder, targets.count ? SpvOpBranch : SpvOpUnreachable, 0,
          targets.count ? OPERANDS(ID(label_at(detour, targets, 0))) : NO_OPERANDS);
  }
}

/* Phis get their entries once all blocks are there. */
static void carry_through(Detour *detour, uint32_t index) {
  const DetourShape *shape = detour->shape;
  Id value = detour->carried;
  FOR_EACH_BLOCK (i, shape) {
    if (has_edge(shape->blocks[i], index)) value = detour->values[i];
  }
  if (has_phi(shape, index)) {
    value = build(&detour->builder, SpvOpPhi, type_of(detour->step->module, detour->carried),
                  NO_OPERANDS);
  }
  detour->values[index] = value;
  if (index == TAIL) return;
  const Names targets = targets_of(shape->blocks[index]);
  for (uint32_t i = 0; i < targets.count && !detour->perturbed[index]; i++) {
    const uint32_t target = index_of(targets.letters[i]);
    if (!takes_edge(shape->blocks[index], target) && has_phi(shape, target)) {
      detour->perturbed[index] = build_perturbed(&detour->builder, value, index + 1);
    }
  }
}

static void fill_phis(const Detour *detour) {
  Module *module = detour->step->module;
  for (uint32_t target = 0; target < LETTERS; target++) {
    if (!has_phi(detour->shape, target)) continue;
    FOR_EACH_BLOCK (i, detour->shape) {
      const char *block = detour->shape->blocks[i];
      if (!has_edge(block, target)) continue;
      const Id value = takes_edge(block, target) ? detour->values[i] : detour->perturbed[i];
      add_phi_entry(module, detour->values[target], value, detour->labels[i]);
    }
  }
}

static void build_block(Detour *detour, uint32_t index) {
  Step *step = detour->step;
  const Handle first = step->module->instructions.count;
  if (index) build_label(&detour->builder, detour->labels[index]);
  if (detour->carried) carry_through(detour, index);
  build_ending(detour, detour->shape->blocks[index]);
  for (Handle made = first; made < step->module->instructions.count; made++) {
    variant_name_part(step->variant, made, index);
  }
  bool entered = !index;
  FOR_EACH_BLOCK (i, detour->shape) entered |= takes_edge(detour->shape->blocks[i], index);
  if (detour->place.dead || !entered) facts_mark_dead(step->facts, detour->labels[index]);
}

static void deliver(Detour *detour, Use use) {
  Step *step = detour->step;
  detour->builder.before = next_of(step->module, detour->builder.before);
  carry_through(detour, TAIL);
  fill_phis(detour);
  const Id phi = detour->values[TAIL];
  replace_operand(step->module, use.user, use.index, phi);
  if (facts_say(step->facts, use.id, FACT_DEFINED)) {
    facts_mark_defined(step->facts, phi);
    facts_mark_synonyms(step->facts, &(Part){.object = use.id}, &(Part){.object = phi});
  }
}

bool add_detour(Step *step, Spvmorph__Detour **field, Table shapes) {
  Detour detour = {.step = step};
  if (is_generating(step)) *field = NEW_MESSAGE(detour, step->arena);
  if (!*field || !pick_round_trip(step, *field, shapes, &detour)) return refuse(step, field);

  const Use use = next_use(step, detour.place);
  detour.carried = use.id;
  detour.place = leave_loop_header(step, detour.place);
  detour.builder = builder_at(step, detour.place);
  if (needs_guard(detour.shape)) {
    detour.condition = build_guard(step, &detour.builder, &detour.guard);
  }
  if (mentions(detour.shape, "vary(")) detour.two_bits = build_two_bits(&detour);
  detour.labels[TAIL] = split_with_facts(step, &detour.builder, detour.place);
  FOR_EACH_BLOCK (i, detour.shape) {
    detour.labels[i] = i ? module_fresh_id(step->module) : detour.place.block;
  }
  FOR_EACH_BLOCK (i, detour.shape) build_block(&detour, i);
  if (use.user) deliver(&detour, use);
  return true;
}
