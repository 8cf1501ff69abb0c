#include "fuzz/minimize/reduce/repair_cfg.h"

#include "ir/cfg.h"

static bool became_unreachable(const Rewriter *rewriter, const Block *block, Graph graph) {
  if (block->dominance[graph].size) return false;
  const Handle label = definition_of(rewriter->original, block->label);
  return !label || map_get(&rewriter->erasable, label) ||
         block_of(rewriter->original, block->label)->dominance[graph].size;
}

static Words newly_unreachable_blocks(const Rewriter *rewriter, Id function, Graph graph) {
  Words labels = {0};
  FOR_EACH (const Block, block, cfg_of(rewriter->module, function)->blocks) {
    if (became_unreachable(rewriter, block, graph)) ARRAY_PUSH(labels, block->label);
  }
  return labels;
}

/* Leaves the label and one instruction, which it returns. */
static Handle empty_block(Rewriter *rewriter, Id label) {
  Module *module = rewriter->module;
  const Handle start = definition_of(module, label);
  FOR_EACH_IN_BLOCK (handle, module, label) {
    if (handle != start) erase_instruction(rewriter, handle);
  }
  return module_insert(module, next_of(module, start), SpvOpUnreachable, 0, 0, NO_OPERANDS);
}

static void drop_unreachable_blocks(Rewriter *rewriter, Id function) {
  Module *module = rewriter->module;
  Map loop_headers = {0}; /* By continue target. */
  FOR_EACH (const Block, block, cfg_of(module, function)->blocks) {
    if (opcode_at(module, block->merge) == SpvOpLoopMerge && is_reachable(block)) {
      map_put(&loop_headers, operand_at(module, block->merge, 1), block->label);
    }
  }
  Words labels = newly_unreachable_blocks(rewriter, function, ORDINARY);
  FOR_EACH (const Id, label, labels) {
    const Handle terminator = empty_block(rewriter, *label);
    /* A loop must have a back edge, even one that is never taken. */
    const Id header = map_get(&loop_headers, *label);
    if (header) module_rewrite(module, terminator, SpvOpBranch, 0, OPERANDS(ID(header)));
  }
  ARRAY_FREE(labels);
  map_free(&loop_headers);
  labels = newly_unreachable_blocks(rewriter, function, STRUCTURAL);
  FOR_EACH (const Id, label, labels) {
    erase_instruction(rewriter, empty_block(rewriter, *label));
    erase_instruction(rewriter, definition_of(module, *label));
  }
  ARRAY_FREE(labels);
}

static bool names_lost_block(const Rewriter *rewriter, Handle handle) {
  const Operands operands = operands_at(rewriter->module, handle);
  for (uint32_t i = 0; i < operands.count; i++) {
    const Id id = operands.items[i].word;
    if (operands.items[i].is_id && !definition_of(rewriter->module, id) &&
        !map_get(&rewriter->erased_types, id)) {
      return true;
    }
  }
  return false;
}

/* A block that was dead before may lead to one that has gone. */
static void close_dead_ends(Rewriter *rewriter, Id function) {
  Words labels = {0};
  FOR_EACH (const Block, block, cfg_of(rewriter->module, function)->blocks) {
    if (names_lost_block(rewriter, block->terminator) || names_lost_block(rewriter, block->merge)) {
      ARRAY_PUSH(labels, block->label);
    }
  }
  FOR_EACH (const Id, label, labels) empty_block(rewriter, *label);
  ARRAY_FREE(labels);
}

static void repair_phi(Rewriter *rewriter, Handle phi, const Words *predecessors) {
  Module *module = rewriter->module;
  OperandList operands = {0};
  bool complete = predecessors->count != 0;
  FOR_EACH (const Id, predecessor, *predecessors) {
    Id value = 0;
    for (uint32_t i = 0; i < operands_at(module, phi).count; i += 2) {
      if (operand_at(module, phi, i + 1) == *predecessor) value = operand_at(module, phi, i);
    }
    if (!value) value = placeholder(rewriter, type_at(module, phi));
    complete &= value != 0;
    ARRAY_PUSH(operands, ID(value));
    ARRAY_PUSH(operands, ID(*predecessor));
  }
  set_operands(module, phi, operands);
  if (!complete) erase_instruction(rewriter, phi);
}

static void repair_phis(Rewriter *rewriter, Id function) {
  const Module *module = rewriter->module;
  const Cfg *cfg = cfg_of(module, function);
  const uint32_t count = cfg->blocks.count;
  Words *predecessors = allocate(count, sizeof *predecessors);
  FOR_EACH (const Block, block, cfg->blocks) {
    for (uint32_t i = 0; i < block->successor_count[ORDINARY]; i++) {
      Words *list = &predecessors[successor_of(cfg, block, i) - cfg->blocks.items];
      if (!list->count || list->items[list->count - 1] != block->label) {
        ARRAY_PUSH(*list, block->label);
      }
    }
  }
  uint32_t labels_seen = 0;
  FOR_EACH_IN_FUNCTION (handle, module, function) {
    labels_seen += opcode_at(module, handle) == SpvOpLabel;
    if (opcode_at(module, handle) == SpvOpPhi) {
      repair_phi(rewriter, handle, &predecessors[labels_seen - 1]);
    }
  }
  for (uint32_t i = 0; i < count; i++) ARRAY_FREE(predecessors[i]);
  free(predecessors);
}

void repair_cfg(Rewriter *rewriter, Id function) {
  drop_unreachable_blocks(rewriter, function);
  close_dead_ends(rewriter, function);
  repair_phis(rewriter, function);
}
