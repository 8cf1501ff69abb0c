/* Computes a value in a block's predecessors, or in its successors. */
#include "facts/dependences.h"
#include "ir/effects.h"
#include "transforms/control_flow/kinds.def"
#include "transforms/core/clone.h"
#include "transforms/shared/branches.h"

enum { MAX_COPIES = 16 };

/* A decoration would have to go on the phi, or on the values that take the place of one. */
static bool is_free_to_copy(const Step *step, Id id) {
  return may_reuse(step, id) &&
         (is_global(step->module, id) || !has_decoration(step->module, id, ANY_DECORATION));
}

/* An operand as it is at the end of a predecessor of `block`; 0 if it has no value there. With no
 * predecessor, the operand itself. */
static Id operand_from(const Module *module, Id id, Id block, Id predecessor) {
  const Handle definition = definition_of(module, id);
  if (!predecessor || block_at(module, definition) != block) return id;
  return opcode_at(module, definition) == SpvOpPhi ? incoming_value(module, definition, predecessor)
                                                   : 0;
}

static bool can_copy(const Step *step, Handle handle, Id predecessor) {
  const Module *module = step->module;
  const Instruction *instruction = instruction_at(module, handle);
  if (!is_plain_value(module, instruction->result) || !is_free_to_copy(step, instruction->result)) {
    return false;
  }
  FOR_EACH_ID_OPERAND (id, module, handle) {
    const Id there = operand_from(module, id, instruction->block, predecessor);
    if (!there || !is_free_to_copy(step, id) || !is_free_to_copy(step, there) ||
        type_info(module, type_of(module, id)).has_image) {
      return false;
    }
  }
  return true;
}

static Id build_copy(Module *module, Handle handle, Id predecessor, Handle before) {
  const Id block = block_at(module, handle);
  const Operands operands = operands_at(module, handle);
  Map ids = {0};
  FOR_EACH (const Operand, operand, operands) {
    const Id id = operand->word;
    if (operand->is_id) map_put(&ids, id, operand_from(module, id, block, predecessor));
  }
  const Handle copy = copy_instructions(module, &(Words){&handle, 1}, before, &ids);
  map_free(&ids);
  return result_at(module, copy);
}

/* What is not free of effects must come first, and its copies must run only on the way to it. */
static bool can_go_to_predecessors(const Step *step, Place place, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Cfg *cfg = cfg_of(module, place.function);
  const Block *block = block_of(module, place.block);
  const Effect effect = effect_of(module, place.before);
  if (!block->predecessor_count || block->predecessor_count > MAX_COPIES || effect == EFFECT_ANY ||
      (effect != EFFECT_NONE &&
       (place.before != block->body || is_convergent(module, place.before)))) {
    return false;
  }
  for (uint32_t i = 0; i < block->predecessor_count; i++) {
    const Block *source = predecessor_of(cfg, block, i);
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

static void propagate_up(Step *step, Place place, const void *field) {
  Module *module = step->module;
  Words predecessors = predecessors_of(module, place.block);
  OperandList entries = {0};
  FOR_EACH (const Id, source, predecessors) {
    /* The predecessor may be in a loop, or an iteration, that the load was not in. */
    if (opcode_at(module, place.before) == SpvOpLoad &&
        access_may_add_dependence(step->facts, *source, operand_at(module, place.before, 0))) {
      break_claim(step, field);
    }
    const Id copy = build_copy(module, place.before, *source, end_of(block_of(module, *source)));
    ARRAY_PUSH(entries, ID(copy));
    ARRAY_PUSH(entries, ID(*source));
  }
  const Handle first = next_of(module, definition_of(module, place.block));
  if (first != place.before) module_move(module, place.before, first);
  module_rewrite(module, place.before, SpvOpPhi, type_at(module, place.before),
                 (Operands){entries.items, entries.count});
  ARRAY_FREE(predecessors);
  ARRAY_FREE(entries);
}

/* The successor of the value's block that is entered from nowhere else and dominates `label`. */
static const Block *successor_towards(const Step *step, Id value, Id label) {
  const Module *module = step->module;
  const Cfg *cfg = cfg_around(module, value);
  const Block *home = block_of(module, block_at(module, definition_of(module, value)));
  for (uint32_t i = 0; i < MIN(home->successor_count[ORDINARY], (uint32_t)MAX_COPIES); i++) {
    const Block *next = successor_of(cfg, home, i);
    if (next->predecessor_count == 1 && dominates(next, block_of(module, label), ORDINARY) &&
        !facts_say(step->facts, next->label, FACT_FROZEN)) {
      return next;
    }
  }
  return NULL;
}

/* A phi uses its value in the predecessor. */
static Id block_of_use(const Module *module, Handle user, uint32_t index) {
  return opcode_at(module, user) == SpvOpPhi ? operand_at(module, user, index + 1)
                                             : block_at(module, user);
}

static bool can_go_to_successors(const Step *step, Use use) {
  const Handle definition = definition_of(step->module, use.id);
  const Id home = block_at(step->module, definition);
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
      const Id copy = build_copy(module, definition_of(module, value), 0,
                                 block_of(module, use->successor)->body);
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
  propagate_up(step, place, &message->instruction);
  return true;
}
