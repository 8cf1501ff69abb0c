/* Sending an operand through a phi at the nearest join above it. */
#include "ir/cfg.h"
#include "ir/declarations.h"
#include "ir/edges.h"
#include "ir/intern.h"
#include "transforms/shared/substitute.h"
#include "transforms/values/kinds.def"

enum { MAX_PREDECESSORS = 32 };

/* Whether a phi of the value can start a block that the value is available at the end of. */
static bool can_start(const Step *step, const Block *block, Id value) {
  return block->predecessor_count && block->predecessor_count <= MAX_PREDECESSORS &&
         block_at(step->module, definition_of(step->module, value)) != block->label;
}

static bool can_go_through_phi(const Step *step, Use use) {
  return can_start(step, block_of(step->module, use.place.block), use.id) &&
         takes_computed_value(step, use);
}

/* The nearest dominator with several predecessors, or else the use's own block. */
static Id find_join(const Step *step, Use use) {
  const Cfg *cfg = cfg_of(step->module, use.place.function);
  for (const Block *block = block_of(step->module, use.place.block); can_start(step, block, use.id);
       block = dominator_of(cfg, block, ORDINARY)) {
    if (block->predecessor_count > 1 && !facts_say(step->facts, block->label, FACT_FROZEN)) {
      return block->label;
    }
  }
  return use.place.block;
}

/* The newest synonym that is available at the end of a block, or else the value. */
static Id synonym_in(const Step *step, const Block *block, Id value) {
  const Module *module = step->module;
  const uint32_t number = facts_about(step->facts, value).number;
  Id found = value;
  FOR_EACH (const Synonym, synonym, step->facts->synonyms) {
    const Id id = synonym->part.object;
    if (synonym->number == number && !synonym->part.path.length &&
        type_of(module, id) == type_of(module, value) && definition_of(module, id) &&
        is_available(module, id, end_of(block)) && !has_decoration(module, id, ANY_DECORATION) &&
        !facts_is_reserved(step->facts, id)) {
      found = id;
    }
  }
  return found;
}

static Id value_from(Step *step, Id join, Id phi, Id predecessor, Id value, bool varied) {
  const Block *block = block_of(step->module, predecessor);
  if (!is_reachable(block) || (varied && facts_say(step->facts, predecessor, FACT_DEAD))) {
    return intern_null(step->module, type_of(step->module, value));
  }
  if (!varied) return value;
  return dominates(block_of(step->module, join), block, ORDINARY) ? phi
                                                                  : synonym_in(step, block, value);
}

bool add_phi_synonym(Step *step, AddPhiSynonym *message) {
  Module *module = step->module;
  Use use;
  if (!pick_use(step, &message->use, can_go_through_phi, is_live_seed_use, &use)) return false;
  const uint32_t varied = pick_bits(step, &message->varied, 90);
  const Id join = find_join(step, use);
  const Id phi = module_fresh_id(module);
  Words predecessors = predecessors_of(module, join);
  Operand operands[2 * MAX_PREDECESSORS];
  uint32_t count = 0;
  FOR_EACH (const Id, label, predecessors) {
    const bool varies = varied >> count / 2 & 1;
    operands[count++] = ID(value_from(step, join, phi, *label, use.id, varies));
    operands[count++] = ID(*label);
  }
  ARRAY_FREE(predecessors);
  module_insert(module, next_of(module, definition_of(module, join)), SpvOpPhi,
                type_of(module, use.id), phi, (Operands){operands, count});
  substitute(step, use, phi);
  return true;
}
