#include "ir/cfg.h"

#include <assert.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "ir/analyses.h"
#include "ir/declarations.h"
#include "ir/dominators.h"

static Position *position_of(const Module *module, Handle handle) {
  return &module->analyses->positions.items[handle];
}

/* Whether nothing new may come before this instruction in its block. */
static bool is_pinned_to_start(const Module *module, Handle handle) {
  const uint32_t opcode = opcode_at(module, handle);
  if (opcode != SpvOpExtInst) {
    return opcode == SpvOpLabel || opcode == SpvOpPhi || opcode == SpvOpVariable ||
           opcode == OP_UNTYPED_VARIABLE;
  }
  return operand_at(module, handle, 1) == NonSemanticShaderDebugInfo100DebugFunctionDefinition &&
         is_extended(module, handle, "NonSemantic.Shader.DebugInfo.");
}

/* Also numbers the block's instructions. */
static BlockSummary summarize_block(const Module *module, Id label) {
  BlockSummary summary = {0};
  uint32_t order = 0;
  FOR_EACH_IN_BLOCK (handle, module, label) {
    const SpvOp opcode = opcode_at(module, handle);
    position_of(module, handle)->order = order++;
    if (is_pinned_to_start(module, handle)) {
      summary.body = next_of(module, handle);
      summary.first_open = order;
    }
    if (opcode == SpvOpSelectionMerge || opcode == SpvOpLoopMerge) summary.merge = handle;
    summary.last = handle;
  }
  /* Lines and debug instructions may stand between a terminator and the next label. */
  summary.terminator = summary.last;
  while (is_non_semantic(module, summary.terminator)) {
    summary.terminator = instruction_at(module, summary.terminator)->previous;
  }
  summary.last_open =
      position_of(module, summary.merge ? summary.merge : summary.terminator)->order;
  return summary;
}

static Handle first_label(const Module *module, Id function) {
  FOR_EACH_IN_FUNCTION (handle, module, function) {
    if (opcode_at(module, handle) == SpvOpLabel) return handle;
  }
  return 0;
}

/* Walks the block only if it was edited. */
static void refresh_block(const Module *module, Handle label, Cfg *cfg) {
  Position *position = position_of(module, label);
  if (!position->summary.last) {
    position->summary = summarize_block(module, result_at(module, label));
  }
  Block *block = &cfg->blocks.items[position->block];
  block->body = position->summary.body;
  block->merge = position->summary.merge;
  block->terminator = position->summary.terminator;
}

static void find_blocks(const Module *module, Id function, Cfg *cfg) {
  cfg->blocks.count = 0;
  for (Handle label = first_label(module, function); opcode_at(module, label) == SpvOpLabel;
       label = next_of(module, position_of(module, label)->summary.last)) {
    position_of(module, label)->block = cfg->blocks.count;
    ARRAY_PUSH(cfg->blocks, (Block){.label = result_at(module, label)});
    refresh_block(module, label, cfg);
  }
}

static void add_edges(const Module *module, Handle handle, Cfg *cfg) {
  FOR_EACH_ID_OPERAND (id, module, handle) {
    const Handle target = definition_of(module, id);
    if (opcode_at(module, target) == SpvOpLabel &&
        function_at(module, target) == function_at(module, handle)) {
      ARRAY_PUSH(cfg->edges, position_of(module, target)->block);
    }
  }
}

static Block *target_of(Cfg *cfg, const Block *block, uint32_t index) {
  return &cfg->blocks.items[cfg->edges.items[block->first_successor + index]];
}

static void find_predecessors(Cfg *cfg) {
  FOR_EACH (const Block, block, cfg->blocks) {
    for (uint32_t i = 0; i < block->successor_count[ORDINARY]; i++) {
      target_of(cfg, block, i)->predecessor_count++;
    }
  }
  uint32_t end = cfg->edges.count;
  FOR_EACH (Block, block, cfg->blocks) {
    block->first_predecessor = end;
    end += block->predecessor_count;
    block->predecessor_count = 0;
  }
  ARRAY_RESIZE(cfg->edges, end);
  FOR_EACH (const Block, block, cfg->blocks) {
    for (uint32_t i = 0; i < block->successor_count[ORDINARY]; i++) {
      Block *target = target_of(cfg, block, i);
      const uint32_t count = target->predecessor_count;
      if (count && predecessor_of(cfg, target, count - 1) == block) continue;
      cfg->edges.items[target->first_predecessor + target->predecessor_count++] =
          (uint32_t)(block - cfg->blocks.items);
    }
  }
}

static void find_graph(const Module *module, Cfg *cfg) {
  cfg->edges.count = 0;
  FOR_EACH (Block, block, cfg->blocks) {
    block->first_successor = cfg->edges.count;
    add_edges(module, block->terminator, cfg);
    block->successor_count[ORDINARY] = cfg->edges.count - block->first_successor;
    add_edges(module, block->merge, cfg);
    block->successor_count[STRUCTURAL] = cfg->edges.count - block->first_successor;
  }
  find_predecessors(cfg);
  compute_dominators(cfg, ORDINARY);
  compute_dominators(cfg, STRUCTURAL);
}

static void refresh_cfg(const Module *module, Id function, FunctionAnalyses *analyses) {
  if (analyses->graph_is_fresh) {
    FOR_EACH (const Handle, label, analyses->edited) refresh_block(module, *label, &analyses->cfg);
  } else {
    find_blocks(module, function, &analyses->cfg);
    find_graph(module, &analyses->cfg);
  }
  analyses->edited.count = 0;
  analyses->graph_is_fresh = true;
}

const Cfg *cfg_of(const Module *module, Id function) {
  FunctionAnalyses *analyses = analyses_of_function(module, function);
  if (!analyses->graph_is_fresh || analyses->edited.count) refresh_cfg(module, function, analyses);
  return &analyses->cfg;
}

const Words *instructions_of(const Module *module, Id function) {
  FunctionAnalyses *analyses = analyses_of_function(module, function);
  if (analyses->instructions_are_fresh) return &analyses->instructions;
  Words handles = analyses->instructions;
  handles.count = 0;
  FOR_EACH_IN_FUNCTION (handle, module, function) ARRAY_PUSH(handles, handle);
  analyses->instructions = handles;
  analyses->instructions_are_fresh = true;
  return &analyses->instructions;
}

static const Block *block_holding(const Module *module, Handle handle) {
  const Instruction *instruction = instruction_at(module, handle);
  assert(!instruction->removed);
  const Cfg *cfg = cfg_of(module, instruction->function);
  return &cfg->blocks.items[position_of(module, definition_of(module, instruction->block))->block];
}

const Block *block_of(const Module *module, Id label) {
  return block_holding(module, definition_of(module, label));
}

bool runs_before(const Module *module, Handle earlier, Handle later) {
  const Instruction *first = instruction_at(module, earlier);
  const Instruction *second = instruction_at(module, later);
  if (first->function != second->function || !second->block) return false;
  if (!first->block) return first->opcode == SpvOpFunctionParameter;
  const Block *block = block_holding(module, earlier);
  if (first->block == second->block) {
    return position_of(module, earlier)->order < position_of(module, later)->order;
  }
  return dominates(block, block_holding(module, later), ORDINARY);
}

bool is_available(const Module *module, Id id, Handle before) {
  return is_global(module, id) || runs_before(module, definition_of(module, id), before);
}

bool can_insert_before(const Module *module, Handle before) {
  const Instruction *instruction = instruction_at(module, before);
  if (!instruction->block || instruction->removed) return false;
  cfg_of(module, instruction->function);
  const BlockSummary *summary =
      &position_of(module, definition_of(module, instruction->block))->summary;
  const uint32_t order = position_of(module, before)->order;
  return order >= summary->first_open && order <= summary->last_open;
}

Constructs constructs_around(const Module *module, Id label) {
  const Cfg *cfg = cfg_around(module, label);
  const Block *block = block_of(module, label);
  Constructs constructs = {0};
  for (const Block *header = dominator_of(cfg, block, STRUCTURAL); header;
       header = dominator_of(cfg, header, STRUCTURAL)) {
    const Handle merge = header->merge;
    if (!merge || dominates(block_of(module, operand_at(module, merge, 0)), block, STRUCTURAL)) {
      continue;
    }
    if (!constructs.depth++) constructs.innermost = merge;
    const bool is_loop = opcode_at(module, merge) == SpvOpLoopMerge;
    const bool in_continue =
        is_loop && dominates(block_of(module, operand_at(module, merge, 1)), block, STRUCTURAL);
    constructs.in_any_continue |= in_continue;
    if (constructs.loop) continue;
    if (is_loop) {
      constructs.loop = merge;
      constructs.in_continue = in_continue;
    } else if (opcode_at(module, header->terminator) == SpvOpSwitch && !constructs.inner_switch) {
      constructs.inner_switch = merge;
    }
  }
  return constructs;
}

/* Marks the blocks that `start` reaches without passing through `stop`. The caller frees. */
static bool *flood(const Cfg *cfg, const Block *start, const Block *stop) {
  bool *reached = allocate(cfg->blocks.count, sizeof *reached);
  Words pending = {0};
  ARRAY_PUSH(pending, (uint32_t)(start - cfg->blocks.items));
  while (pending.count) {
    const uint32_t index = pending.items[--pending.count];
    const Block *block = &cfg->blocks.items[index];
    if (reached[index] || block == stop) continue;
    reached[index] = true;
    ARRAY_APPEND(pending, cfg->edges.items + block->first_successor,
                 block->successor_count[ORDINARY]);
  }
  ARRAY_FREE(pending);
  return reached;
}

/* Whether the new edge lets control reach `target` without running the definition of `id`. */
static bool is_bypassed(const Module *module, Id id, Handle before, const Block *target) {
  const Handle definition = definition_of(module, id);
  const Instruction *instruction = instruction_at(module, definition);
  return instruction->block && instruction->opcode != SpvOpLabel &&
         instruction->block != target->label && !runs_before(module, definition, before) &&
         dominates(block_holding(module, definition), target, ORDINARY);
}

bool edge_keeps_dominance(const Module *module, Handle before, Id target) {
  const Cfg *cfg = cfg_of(module, function_at(module, before));
  const Block *to = block_of(module, target);
  const Block *common = dominator_of(cfg, to, ORDINARY);
  while (common && !dominates(common, block_holding(module, before), ORDINARY)) {
    common = dominator_of(cfg, common, ORDINARY);
  }
  /* A path that goes on through the common dominator was possible already. */
  bool *reached = flood(cfg, to, common);
  bool kept = true;
  FOR_EACH_IN_FUNCTION (user, module, function_at(module, before)) {
    if (!block_at(module, user)) continue;
    const bool phi = opcode_at(module, user) == SpvOpPhi;
    const Operands operands = operands_at(module, user);
    for (uint32_t j = 0; kept && j < operands.count; j += phi ? 2 : 1) {
      /* A phi uses a value at the end of the predecessor that it comes from. */
      const Handle use = phi ? definition_of(module, operands.items[j + 1].word) : user;
      kept = !operands.items[j].is_id || !reached[block_holding(module, use) - cfg->blocks.items] ||
             !is_bypassed(module, operands.items[j].word, before, to);
    }
  }
  free(reached);
  return kept;
}
