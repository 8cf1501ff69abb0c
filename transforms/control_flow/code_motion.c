/* Kinds that compute a value earlier or later. */
#include "ir/edges.h"
#include "ir/effects.h"
#include "transforms/control_flow/split.h"
#include "transforms/kinds.h"

enum { MAX_MOVES = 32, MAX_COPIES = 16 };

typedef ARRAY(Operand) OperandList;

static bool is_no_control_flow(SpvOp opcode) {
  return opcode < SpvOpPhi || opcode > SpvOpUnreachable;
}

static bool can_swap(const Module *module, Handle first, Handle second) {
  if (has_id_operand(module, second, result_at(module, first))) return false;
  const Effect a = effect_of(module, first);
  const Effect b = effect_of(module, second);
  return MIN(a, b) == EFFECT_NONE || MAX(a, b) <= EFFECT_READS;
}

static bool has_synonyms(const Facts *facts, Id value) {
  FOR_EACH (const Synonym, synonym, facts->synonyms) {
    if (synonym->part.object == value) return true;
  }
  return false;
}

/* The end of the dominator, for a value that can be computed there; else 0. It may have synonyms
 * only where it is, and be defined only there unless its operands are defined too. */
static Handle place_to_hoist_to(const Step *step, Handle handle) {
  const Module *module = step->module;
  const Instruction *instruction = instruction_at(module, handle);
  const Block *dominator = dominator_of(flow_of(module, instruction->function),
                                        block_of(module, instruction->block), ORDINARY);
  Place place;
  if (!dominator || !locate_place(step, end_of(dominator), &place) ||
      place.dead != facts_say(step->facts, instruction->block, FACT_DEAD) ||
      effect_of(module, handle) != EFFECT_NONE || !is_plain_value(module, instruction->result) ||
      has_synonyms(step->facts, instruction->result)) {
    return 0;
  }
  const bool defined = facts_say(step->facts, instruction->result, FACT_DEFINED);
  const Operands operands = operands_at(module, handle);
  for (uint32_t i = 0; i < operands.count; i++) {
    const Id id = operands.items[i].word;
    if (!operands.items[i].is_id || !type_of(module, id)) continue;
    if (!is_available(module, id, place.before) ||
        (defined && !facts_say(step->facts, id, FACT_DEFINED))) {
      return 0;
    }
  }
  return place.before;
}

/* What the instruction would stand before after one move; 0 if it cannot move. */
static Handle next_position(const Step *step, Handle handle, bool up) {
  const Module *module = step->module;
  const Block *block = block_of(module, instruction_at(module, handle)->block);
  if (up && handle == block->body) return place_to_hoist_to(step, handle);
  const Handle previous = instruction_at(module, handle)->previous;
  const Handle next = next_of(module, handle);
  if (up) return can_swap(module, previous, handle) ? previous : 0;
  return next != end_of(block) && can_swap(module, handle, next) ? next_of(module, next) : 0;
}

static bool can_move(const Step *step, Place place, const void *up) {
  const Module *module = step->module;
  return place.before != end_of(block_of(module, place.block)) &&
         !is_non_semantic(module, place.before) &&
         !facts_say(step->facts, result_at(module, place.before), FACT_SEALED) &&
         next_position(step, place.before, *(const bool *)up);
}

bool move_instruction(Step *step, MoveInstruction *message) {
  Place place;
  const bool up = pick_flag(step, &message->up, 50);
  if (!pick_instruction(step, &message->instruction, is_no_control_flow, can_move, &up, &place)) {
    return false;
  }
  if (is_generating(step)) message->distance = random_below(step->random, MAX_MOVES / 2);

  for (uint32_t i = 0; i <= MIN(message->distance, (uint32_t)MAX_MOVES); i++) {
    const Handle before = next_position(step, place.before, up);
    if (!before) break;
    module_move(step->module, place.before, before);
  }
  return true;
}

/* A copy would count as irrelevant if an operand did, and would lack any decoration. */
static bool is_free_to_copy(const Step *step, Id id) {
  return !facts_say(step->facts, id, FACT_IRRELEVANT | FACT_SEALED) &&
         (is_global(step->module, id) || !has_decoration(step->module, id, ANY_DECORATION));
}

/* An operand as it is at the end of a predecessor of `block`; 0 if it has no value there. With no
 * predecessor, the operand itself. */
static Id operand_from(const Module *module, Id id, Id block, Id predecessor) {
  const Handle definition = definition_of(module, id);
  if (!predecessor || instruction_at(module, definition)->block != block) return id;
  return opcode_at(module, definition) == SpvOpPhi ? incoming_value(module, definition, predecessor)
                                                   : 0;
}

static bool can_copy(const Step *step, Handle handle, Id predecessor) {
  const Module *module = step->module;
  const Instruction *instruction = instruction_at(module, handle);
  if (!is_plain_value(module, instruction->result) || !is_free_to_copy(step, instruction->result)) {
    return false;
  }
  const Operands operands = operands_at(module, handle);
  for (uint32_t i = 0; i < operands.count; i++) {
    if (!operands.items[i].is_id) continue;
    const Id id = operands.items[i].word;
    const Id there = operand_from(module, id, instruction->block, predecessor);
    if (!there || !is_free_to_copy(step, id) || !is_free_to_copy(step, there) ||
        type_info(module, type_of(module, id)).has_image) {
      return false;
    }
  }
  return true;
}

static Id build_copy(Step *step, Handle handle, Id predecessor, Handle before) {
  Module *module = step->module;
  const Instruction original = *instruction_at(module, handle);
  OperandList operands = {0};
  ARRAY_COPY(operands, operands_at(module, handle));
  FOR_EACH (Operand, operand, operands) {
    if (operand->is_id) {
      operand->word = operand_from(module, operand->word, original.block, predecessor);
    }
  }
  const Id copy = build(&(Builder){module, before}, original.opcode, original.type,
                        (Operands){operands.items, operands.count});
  ARRAY_FREE(operands);
  return copy;
}

/* What is not free of effects must come first, and its copies must run only on the way to it. */
static bool can_go_to_predecessors(const Step *step, Place place, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Flow *flow = flow_of(module, place.function);
  const Block *block = block_of(module, place.block);
  const Effect effect = effect_of(module, place.before);
  if (!block->predecessor_count || block->predecessor_count > MAX_COPIES || effect == EFFECT_ANY ||
      (effect != EFFECT_NONE &&
       (place.before != block->body || is_convergent(module, place.before)))) {
    return false;
  }
  for (uint32_t i = 0; i < block->predecessor_count; i++) {
    const Block *source = predecessor_of(flow, block, i);
    Place there;
    if (!locate_place(step, end_of(source), &there) ||
        !can_copy(step, place.before, source->label) ||
        (effect != EFFECT_NONE &&
         (source->successor_count[ORDINARY] > 1 || place.dead > there.dead))) {
      return false;
    }
  }
  return true;
}

static void propagate_up(Step *step, Place place) {
  Module *module = step->module;
  Words predecessors = predecessors_of(module, place.block);
  OperandList entries = {0};
  FOR_EACH (const Id, source, predecessors) {
    const Id copy = build_copy(step, place.before, *source, end_of(block_of(module, *source)));
    ARRAY_PUSH(entries, ID(copy));
    ARRAY_PUSH(entries, ID(*source));
  }
  const Handle first = next_of(module, definition_of(module, place.block));
  if (first != place.before) module_move(module, place.before, first);
  module_rewrite(module, place.before, SpvOpPhi, instruction_at(module, place.before)->type,
                 (Operands){entries.items, entries.count});
  ARRAY_FREE(predecessors);
  ARRAY_FREE(entries);
}

/* The successor of the value's block that is entered from nowhere else and dominates `label`. */
static const Block *successor_towards(const Step *step, Id value, Id label) {
  const Module *module = step->module;
  const Flow *flow = flow_around(module, value);
  const Block *home = block_of(module, instruction_at(module, definition_of(module, value))->block);
  for (uint32_t i = 0; i < MIN(home->successor_count[ORDINARY], (uint32_t)MAX_COPIES); i++) {
    const Block *next = successor_of(flow, home, i);
    if (next->predecessor_count == 1 && dominates(next, block_of(module, label), ORDINARY) &&
        !facts_say(step->facts, next->label, FACT_SEALED)) {
      return next;
    }
  }
  return NULL;
}

/* A phi uses its value in the predecessor. */
static Id block_of_use(const Module *module, Handle user, uint32_t index) {
  return opcode_at(module, user) == SpvOpPhi ? operand_at(module, user, index + 1)
                                             : instruction_at(module, user)->block;
}

static bool can_go_to_successors(const Step *step, Use use) {
  const Handle definition = definition_of(step->module, use.id);
  const Id home = instruction_at(step->module, definition)->block;
  return home && home != use.place.block && effect_of(step->module, definition) <= EFFECT_PARTIAL &&
         can_copy(step, definition, 0) && successor_towards(step, use.id, use.place.block);
}

typedef struct {
  Handle user;
  uint32_t index;
  Id successor;
} LaterUse;

/* The original stays, for the uses that no one successor dominates. */
static void propagate_down(Step *step, Id value, Id function) {
  Module *module = step->module;
  ARRAY(LaterUse) uses = {0};
  FOR_EACH_IN_FUNCTION (user, module, function) {
    const Operands operands = operands_at(module, user);
    for (uint32_t i = 0; i < operands.count; i++) {
      if (!operands.items[i].is_id || operands.items[i].word != value) continue;
      const Block *next = successor_towards(step, value, block_of_use(module, user, i));
      if (next) ARRAY_PUSH(uses, (LaterUse){user, i, next->label});
    }
  }
  Map copies = {0};
  FOR_EACH (const LaterUse, use, uses) {
    if (!map_get(&copies, use->successor)) {
      const Id copy =
          build_copy(step, definition_of(module, value), 0, block_of(module, use->successor)->body);
      map_put(&copies, use->successor, copy);
      if (facts_say(step->facts, value, FACT_DEFINED)) {
        facts_mark_synonyms(step->facts, &(Part){.object = value}, &(Part){.object = copy});
      }
    }
    module_set_operand(module, use->user, use->index, map_get(&copies, use->successor));
  }
  map_free(&copies);
  ARRAY_FREE(uses);
}

bool propagate_instruction(Step *step, PropagateInstruction *message) {
  Use use;
  if (pick_flag(step, &message->into_successors, 40)) {
    if (!pick_use(step, &message->use, can_go_to_successors, NULL, &use)) return false;
    propagate_down(step, use.id, use.place.function);
    return true;
  }
  Place place;
  if (!pick_instruction(step, &message->instruction, is_no_control_flow, can_go_to_predecessors,
                        NULL, &place)) {
    return false;
  }
  propagate_up(step, place);
  return true;
}
