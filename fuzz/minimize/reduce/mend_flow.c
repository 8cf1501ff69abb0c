#include "fuzz/minimize/reduce/mend_flow.h"

#include "ir/cfg.h"

static bool is_cut_off(const Draft *draft, const Block *block, Graph graph) {
  if (block->dominance[graph].size) return false;
  const Handle label = definition_of(draft->original, block->label);
  return !label || map_get(&draft->released, label) ||
         block_of(draft->original, block->label)->dominance[graph].size;
}

static Words cut_off_blocks(const Draft *draft, Id function, Graph graph) {
  Words labels = {0};
  FOR_EACH (const Block, block, cfg_of(draft->module, function)->blocks) {
    if (is_cut_off(draft, block, graph)) ARRAY_PUSH(labels, block->label);
  }
  return labels;
}

/* Leaves the label and one instruction, which it returns. */
static Handle empty_block(Draft *draft, Id label) {
  Module *module = draft->module;
  const Handle start = definition_of(module, label);
  FOR_EACH_IN_BLOCK (handle, module, label) {
    if (handle != start) discard(draft, handle);
  }
  return module_insert(module, next_of(module, start), SpvOpUnreachable, 0, 0, NO_OPERANDS);
}

static void drop_cut_off_blocks(Draft *draft, Id function) {
  Module *module = draft->module;
  Map loop_headers = {0}; /* By continue target. */
  FOR_EACH (const Block, block, cfg_of(module, function)->blocks) {
    if (opcode_at(module, block->merge) == SpvOpLoopMerge && is_reachable(block)) {
      map_put(&loop_headers, operand_at(module, block->merge, 1), block->label);
    }
  }
  Words labels = cut_off_blocks(draft, function, ORDINARY);
  FOR_EACH (const Id, label, labels) {
    const Handle terminator = empty_block(draft, *label);
    /* A loop must have a back edge, even one that is never taken. */
    const Id header = map_get(&loop_headers, *label);
    if (header) module_rewrite(module, terminator, SpvOpBranch, 0, OPERANDS(ID(header)));
  }
  ARRAY_FREE(labels);
  map_free(&loop_headers);
  labels = cut_off_blocks(draft, function, STRUCTURAL);
  FOR_EACH (const Id, label, labels) {
    discard(draft, empty_block(draft, *label));
    discard(draft, definition_of(module, *label));
  }
  ARRAY_FREE(labels);
}

static bool names_lost_block(const Draft *draft, Handle handle) {
  const Operands operands = operands_at(draft->module, handle);
  for (uint32_t i = 0; i < operands.count; i++) {
    const Id id = operands.items[i].word;
    if (operands.items[i].is_id && !definition_of(draft->module, id) &&
        !map_get(&draft->lost_types, id)) {
      return true;
    }
  }
  return false;
}

/* A block that was dead before may lead to one that has gone. */
static void close_dead_ends(Draft *draft, Id function) {
  Words labels = {0};
  FOR_EACH (const Block, block, cfg_of(draft->module, function)->blocks) {
    if (names_lost_block(draft, block->terminator) || names_lost_block(draft, block->merge)) {
      ARRAY_PUSH(labels, block->label);
    }
  }
  FOR_EACH (const Id, label, labels) empty_block(draft, *label);
  ARRAY_FREE(labels);
}

static void mend_phi(Draft *draft, Handle phi, const Words *predecessors) {
  Module *module = draft->module;
  OperandList operands = {0};
  bool complete = predecessors->count != 0;
  FOR_EACH (const Id, predecessor, *predecessors) {
    Id value = 0;
    for (uint32_t i = 0; i < operands_at(module, phi).count; i += 2) {
      if (operand_at(module, phi, i + 1) == *predecessor) value = operand_at(module, phi, i);
    }
    if (!value) value = placeholder(draft, instruction_at(module, phi)->type);
    complete &= value != 0;
    ARRAY_PUSH(operands, ID(value));
    ARRAY_PUSH(operands, ID(*predecessor));
  }
  set_operands(module, phi, operands);
  if (!complete) discard(draft, phi);
}

static void mend_phis(Draft *draft, Id function) {
  const Module *module = draft->module;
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
      mend_phi(draft, handle, &predecessors[labels_seen - 1]);
    }
  }
  for (uint32_t i = 0; i < count; i++) ARRAY_FREE(predecessors[i]);
  free(predecessors);
}

void mend_flow(Draft *draft, Id function) {
  drop_cut_off_blocks(draft, function);
  close_dead_ends(draft, function);
  mend_phis(draft, function);
}
