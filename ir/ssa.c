#include "ir/ssa.h"

#include "ir/cfg.h"
#include "ir/declarations.h"
#include "ir/intern.h"

static Id block_with(const Module *module, Id id) {
  return block_at(module, definition_of(module, id));
}

/* The instruction at which an operand counts as used; 0 unless it is a value from another block. */
static Handle distant_use(const Module *module, Handle user, uint32_t index) {
  const Operand operand = operands_at(module, user).items[index];
  if (!operand.is_id || !type_of(module, operand.word) || !block_with(module, operand.word)) {
    return 0;
  }
  const Handle use = opcode_at(module, user) == SpvOpPhi
                         ? definition_of(module, operand_at(module, user, index + 1))
                         : user;
  const Id block = block_at(module, use);
  return block && block != block_with(module, operand.word) ? use : 0;
}

bool can_pass_through_phi(const Module *module, Id value) {
  return type_info(module, type_of(module, value)).plain &&
         !has_decoration(module, value, SpvDecorationFPRoundingMode);
}

bool can_repair_ssa(const Module *module, Id function, CutTest *is_cut, const void *context) {
  FOR_EACH_IN_FUNCTION (user, module, function) {
    for (uint32_t i = 0; i < operands_at(module, user).count; i++) {
      const Handle use = distant_use(module, user, i);
      const Id value = operand_at(module, user, i);
      if (use && !can_pass_through_phi(module, value) &&
          is_cut(module, definition_of(module, value), use, context)) {
        return false;
      }
    }
  }
  return true;
}

/* An operand that needs what reaches the end of a block. */
typedef struct {
  Handle user;
  uint32_t index;
  const Block *block;
} Request;

/* Adding phis changes no edge, so `cfg` stays true, and nothing here asks for a fresh one. */
typedef struct {
  Module *module;
  const Cfg *cfg;
  Id top;
  const Map *copies;
  Words *frontiers; /* By block index: its dominance frontier. */
  Map indices;      /* From a label to its block's index. */
  /* From a value and a label, where its paths join, to the phi there or 0. Label 0 marks the value
   * as known. */
  Map joins;
  ARRAY(Request) requests;
  RepairPhis phis;
} Repair;

static void find_requests(Repair *repair) {
  const Module *module = repair->module;
  FOR_EACH_IN_FUNCTION (user, module, function_at(module, definition_of(module, repair->top))) {
    for (uint32_t i = 0; i < operands_at(module, user).count; i++) {
      const Handle use = distant_use(module, user, i);
      if (!use) continue;
      const Block *block = block_of(module, block_at(module, use));
      const Block *source = block_of(module, block_with(module, operand_at(module, user, i)));
      if (is_reachable(block) && !dominates(source, block, ORDINARY)) {
        ARRAY_PUSH(repair->requests, (Request){user, i, block});
      }
    }
  }
}

static void find_frontiers(Repair *repair) {
  const Cfg *cfg = repair->cfg;
  repair->frontiers = allocate(cfg->blocks.count, sizeof *repair->frontiers);
  FOR_EACH (const Block, block, cfg->blocks) {
    map_put(&repair->indices, block->label, (uint32_t)(block - cfg->blocks.items));
    for (uint32_t i = 0; i < block->predecessor_count; i++) {
      for (const Block *above = predecessor_of(cfg, block, i);
           above && is_reachable(above) && above != dominator_of(cfg, block, ORDINARY);
           above = dominator_of(cfg, above, ORDINARY)) {
        Words *frontier = &repair->frontiers[above - cfg->blocks.items];
        if (frontier->count && frontier->items[frontier->count - 1] == block->label) break;
        ARRAY_PUSH(*frontier, block->label);
      }
    }
  }
}

static void find_joins(Repair *repair, Id value, Id copy) {
  if (map_find(&repair->joins, pair_key(value, 0), NULL)) return;
  map_put(&repair->joins, pair_key(value, 0), 0);
  Words pending = {0};
  ARRAY_PUSH(pending, block_with(repair->module, value));
  if (block_with(repair->module, copy)) ARRAY_PUSH(pending, block_with(repair->module, copy));
  while (pending.count) {
    const uint32_t index = map_get(&repair->indices, pending.items[--pending.count]);
    FOR_EACH (const Id, join, repair->frontiers[index]) {
      if (map_find(&repair->joins, pair_key(value, *join), NULL)) continue;
      map_put(&repair->joins, pair_key(value, *join), 0);
      ARRAY_PUSH(pending, *join);
    }
  }
  ARRAY_FREE(pending);
}

/* Its operands name the value itself, until their own requests are met. */
static Id add_phi(Repair *repair, Id value, const Block *block) {
  Module *module = repair->module;
  OperandList operands = {0};
  const Handle phi = module->instructions.count;
  for (uint32_t i = 0; i < block->predecessor_count; i++) {
    const Block *predecessor = predecessor_of(repair->cfg, block, i);
    ARRAY_PUSH(repair->requests, (Request){phi, operands.count, predecessor});
    ARRAY_PUSH(operands, ID(value));
    ARRAY_PUSH(operands, ID(predecessor->label));
  }
  const Id result = module_fresh_id(module);
  module_insert(module, next_of(module, definition_of(module, block->label)), SpvOpPhi,
                type_of(module, value), result, (Operands){operands.items, operands.count});
  ARRAY_FREE(operands);
  map_put(&repair->joins, pair_key(value, block->label), result);
  ARRAY_PUSH(repair->phis, (RepairPhi){result, value});
  return result;
}

static Id value_at_end(Repair *repair, Id value, const Block *block) {
  Module *module = repair->module;
  const Id copy = repair->copies ? map_get(repair->copies, value) : 0;
  find_joins(repair, value, copy);
  for (; block && is_reachable(block); block = dominator_of(repair->cfg, block, ORDINARY)) {
    Id phi = 0;
    if (block->label == block_with(module, value)) return value;
    if (block->label == block_with(module, copy)) return copy;
    if (block->label == repair->top) break;
    if (map_find(&repair->joins, pair_key(value, block->label), &phi)) {
      return phi ? phi : add_phi(repair, value, block);
    }
  }
  return intern_null(module, type_of(module, value));
}

RepairPhis repair_ssa(Module *module, Id top, const Map *copies) {
  Repair repair = {module, cfg_around(module, top), top, copies};
  find_requests(&repair);
  if (!repair.requests.count) return repair.phis;
  find_frontiers(&repair);
  for (uint32_t i = 0; i < repair.requests.count; i++) {
    const Request request = repair.requests.items[i];
    const Id value = operand_at(module, request.user, request.index);
    module_set_operand(module, request.user, request.index,
                       value_at_end(&repair, value, request.block));
  }
  for (uint32_t i = 0; i < repair.cfg->blocks.count; i++) ARRAY_FREE(repair.frontiers[i]);
  free(repair.frontiers);
  map_free(&repair.indices);
  map_free(&repair.joins);
  ARRAY_FREE(repair.requests);
  return repair.phis;
}
