/* Moves an instruction past its neighbours, or up out of its block. */
#include "facts/divergence.h"
#include "ir/effects.h"
#include "transforms/control_flow/kinds.def"
#include "transforms/shared/branches.h"

enum { MAX_MOVES = 32 };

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
  const Block *dominator = dominator_of(cfg_of(module, instruction->function),
                                        block_of(module, instruction->block), ORDINARY);
  Place place;
  if (!dominator || !locate_place(step, end_of(dominator), &place) ||
      place.dead != facts_say(step->facts, instruction->block, FACT_DEAD) ||
      effect_of(module, handle) != EFFECT_NONE || !is_plain_value(module, instruction->result) ||
      has_synonyms(step->facts, instruction->result)) {
    return 0;
  }
  const bool defined = facts_say(step->facts, instruction->result, FACT_DEFINED);
  FOR_EACH_ID_OPERAND (id, module, handle) {
    if (!type_of(module, id)) continue;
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
  const Block *block = block_of(module, block_at(module, handle));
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
         !facts_is_reserved(step->facts, result_at(module, place.before)) &&
         next_position(step, place.before, *(const bool *)up);
}

/* Whether an instruction that is to stand before `before` makes a value run more widely than it
 * may: itself, by leaving its block or passing an end of the invocation, or one that it passes. */
static bool widens_claim(const Step *step, Handle moved, Handle before, bool up) {
  const Module *module = step->module;
  const Handle earlier = up ? before : moved;
  const bool may_lose_invocations = block_at(module, before) != block_at(module, moved) ||
                                    opcode_at(module, earlier) == SpvOpFunctionCall ||
                                    has_trait(opcode_at(module, earlier), TRAIT_ENDS_INVOCATION);
  return may_lose_invocations && !may_speculate(step->facts, up ? moved : next_of(module, moved));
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
    if (widens_claim(step, place.before, before, up)) break_claim(step, &message->instruction);
    module_move(step->module, place.before, before);
  }
  return true;
}
