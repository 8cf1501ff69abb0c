/* Passes over constructs, branches and blocks. They only change edges: the rewriter drops what
 * becomes unreachable. */
#include "fuzz/minimize/reduce/passes.h"
#include "ir/cfg.h"

#define FOR_EACH_BLOCK(block, module)                                                  \
  FOR_EACH_IN_SECTION (block##_label, module, SECTION_FUNCTIONS)                       \
    for (const Block *block = opcode_at(module, block##_label) == SpvOpLabel           \
                                  ? block_of(module, result_at(module, block##_label)) \
                                  : NULL;                                              \
         block; block = NULL)

static const Block *original_block_at(const Rewriter *rewriter, Handle handle) {
  return block_of(rewriter->original, block_at(rewriter->original, handle));
}

static void make_branch(Rewriter *rewriter, Handle terminator, Id target) {
  module_rewrite(rewriter->module, terminator, SpvOpBranch, 0, OPERANDS(ID(target)));
  mark_cfg_changed(rewriter, function_at(rewriter->module, terminator));
}

void make_return(Rewriter *rewriter, Handle terminator) {
  Module *module = rewriter->module;
  const Id function = function_at(module, terminator);
  const Id type = type_of(module, function);
  const Id value = placeholder(rewriter, type);
  if (value) {
    module_rewrite(module, terminator, SpvOpReturnValue, 0, OPERANDS(ID(value)));
  } else {
    module_rewrite(module, terminator, is_void_type(module, type) ? SpvOpReturn : SpvOpUnreachable,
                   0, NO_OPERANDS);
  }
  mark_cfg_changed(rewriter, function);
}

/* `merge_block` is null for a whole function. */
static bool is_inside(const Block *block, const Block *header, const Block *merge_block) {
  return dominates(header, block, STRUCTURAL) &&
         !(merge_block && dominates(merge_block, block, STRUCTURAL));
}

/* Moves all the instructions of a construct into its header. In the order of the layout each
 * definition still comes before its uses. */
static void gather(Rewriter *rewriter, const Block *header, const Block *merge_block) {
  const Module *original = rewriter->original;
  const Cfg *cfg = cfg_of(original, function_at(original, header->terminator));
  FOR_EACH (const Block, block, cfg->blocks) {
    if (block == header || !is_inside(block, header, merge_block)) continue;
    FOR_EACH_IN_BLOCK (handle, original, block->label) {
      if (is_removable(original, handle) && opcode_at(original, handle) != SpvOpPhi &&
          block_at(rewriter->module, handle) == block->label) {
        module_move(rewriter->module, handle, header->terminator);
      }
    }
  }
}

static void flatten_function(Rewriter *rewriter, Handle label, uint32_t choice) {
  (void)choice;
  const Block *entry = original_block_at(rewriter, label);
  if (entry->merge) erase_instruction(rewriter, entry->merge);
  gather(rewriter, entry, NULL);
  make_return(rewriter, entry->terminator);
}

void list_functions_to_flatten(const Module *module, Edits *edits) {
  FOR_EACH_BLOCK (block, module) {
    const Handle label = definition_of(module, block->label);
    const Cfg *cfg = cfg_of(module, function_at(module, label));
    if (block == cfg->blocks.items && cfg->blocks.count > 1) {
      add_edit(edits, flatten_function, label, 0);
    }
  }
}

static void dissolve_construct(Rewriter *rewriter, Handle merge, uint32_t keeps_instructions) {
  const Block *header = original_block_at(rewriter, merge);
  const Id exit = operand_at(rewriter->module, merge, 0);
  erase_instruction(rewriter, merge);
  if (keeps_instructions) gather(rewriter, header, block_of(rewriter->original, exit));
  make_branch(rewriter, header->terminator, exit);
}

void list_constructs_to_skip(const Module *module, Edits *edits) {
  FOR_EACH_BLOCK (block, module) {
    if (block->merge) add_edit(edits, dissolve_construct, block->merge, false);
  }
}

void list_constructs_to_flatten(const Module *module, Edits *edits) {
  FOR_EACH_BLOCK (block, module) {
    if (block->merge) add_edit(edits, dissolve_construct, block->merge, true);
  }
}

static bool has_target(const Module *module, Handle terminator, Id target) {
  const Operands operands = operands_at(module, terminator);
  for (uint32_t i = 0; i < operands.count; i++) {
    if (operands.items[i].is_id && operands.items[i].word == target) return true;
  }
  return false;
}

static void retarget(Rewriter *rewriter, Handle terminator, Id from, Id to) {
  Module *module = rewriter->module;
  for (uint32_t i = 0; i < operands_at(module, terminator).count; i++) {
    const Operand operand = operands_at(module, terminator).items[i];
    if (operand.is_id && operand.word == from) module_set_operand(module, terminator, i, to);
  }
  mark_cfg_changed(rewriter, function_at(module, terminator));
}

/* Once a loop or switch has gone, nothing may break or continue to `exit`. A nested branch goes to
 * the end of its own construct instead, and a conditional one takes its other arm. */
static void close_exits(Rewriter *rewriter, Handle merge, Id exit) {
  const Module *original = rewriter->original;
  const Module *module = rewriter->module;
  const Block *header = original_block_at(rewriter, merge);
  FOR_EACH (const Block, block, cfg_of(original, function_at(original, merge))->blocks) {
    const Handle terminator = block->terminator;
    if (!has_target(module, terminator, exit) || !dominates(header, block, STRUCTURAL)) continue;
    const Handle around =
        block->merge ? block->merge : constructs_around(original, block->label).innermost;
    if (opcode_at(module, terminator) == SpvOpBranchConditional &&
        (!block->merge || around == merge)) {
      const Id first = operand_at(module, terminator, 1);
      make_branch(rewriter, terminator, first == exit ? operand_at(module, terminator, 2) : first);
    }
    if (around && around != merge) {
      retarget(rewriter, terminator, exit, operand_at(original, around, 0));
    }
  }
}

static void unwrap_loop(Rewriter *rewriter, Handle merge, uint32_t choice) {
  (void)choice;
  const Module *original = rewriter->original;
  const Block *header = original_block_at(rewriter, merge);
  const Id exit = operand_at(original, merge, 0);
  const Id continue_target = operand_at(original, merge, 1);
  close_exits(rewriter, merge, exit);
  if (continue_target != header->label) close_exits(rewriter, merge, continue_target);
  FOR_EACH (const Block, block, cfg_of(original, function_at(original, merge))->blocks) {
    if (dominates(header, block, STRUCTURAL) &&
        has_target(original, block->terminator, header->label)) {
      make_branch(rewriter, block->terminator, exit);
    }
  }
  erase_instruction(rewriter, merge);
}

static void take_arm(Rewriter *rewriter, Handle terminator, Id target) {
  const Module *module = rewriter->module;
  if (opcode_at(module, terminator) == SpvOpBranch || !has_target(module, terminator, target)) {
    return;
  }
  const Handle merge = original_block_at(rewriter, terminator)->merge;
  const bool is_switch = opcode_at(module, terminator) == SpvOpSwitch;
  make_branch(rewriter, terminator, target);
  if (opcode_at(module, merge) != SpvOpSelectionMerge) return;
  if (is_switch) close_exits(rewriter, merge, operand_at(module, merge, 0));
  erase_instruction(rewriter, merge);
}

/* The default goes to the merge block instead. */
static void drop_case(Rewriter *rewriter, Handle terminator, uint32_t index) {
  Module *module = rewriter->module;
  const Operands operands = operands_at(module, terminator);
  const Handle merge = original_block_at(rewriter, terminator)->merge;
  if (opcode_at(module, terminator) != SpvOpSwitch || index >= operands.count) return;
  if (index > 1) {
    const uint32_t literals = operands.items[2].is_id || operands.items[3].is_id ? 1 : 2;
    erase_operands(module, terminator, index - literals, literals + 1);
  } else if (merge) {
    module_set_operand(module, terminator, index, operand_at(module, merge, 0));
  }
  mark_cfg_changed(rewriter, function_at(module, terminator));
}

void list_branches(const Module *module, Edits *edits) {
  FOR_EACH_BLOCK (block, module) {
    const Handle terminator = block->terminator;
    const SpvOp opcode = opcode_at(module, terminator);
    const Operands operands = operands_at(module, terminator);
    if (opcode_at(module, block->merge) == SpvOpLoopMerge) {
      add_edit(edits, unwrap_loop, block->merge, 0);
    }
    if (opcode != SpvOpBranchConditional && opcode != SpvOpSwitch) continue;
    for (uint32_t i = operands.count - 1; opcode == SpvOpSwitch && i > 0; i--) {
      if (operands.items[i].is_id) add_edit(edits, drop_case, terminator, i);
    }
    for (uint32_t i = 1; i < operands.count; i++) {
      if (operands.items[i].is_id) add_edit(edits, take_arm, terminator, operands.items[i].word);
    }
  }
}

/* Appends the block that a branch leads to, and that nothing else does, to the branch's own. */
static void absorb_successor(Rewriter *rewriter, Handle branch, uint32_t choice) {
  (void)choice;
  Module *module = rewriter->module;
  if (opcode_at(module, branch) != SpvOpBranch) return;
  const Id own = block_at(module, branch);
  const Id successor = current_id(rewriter, operand_at(module, branch, 0));
  const Handle label = definition_of(module, successor);
  if (!label || successor == own) return;
  const Handle previous = instruction_at(module, branch)->previous;
  while (block_at(module, next_of(module, label)) == successor) {
    const Handle handle = next_of(module, label);
    if (opcode_at(module, handle) == SpvOpPhi) {
      replace_instruction(rewriter, handle, operand_at(module, handle, 0));
    } else {
      module_move(module, handle, branch);
    }
  }
  const Handle terminator = instruction_at(module, branch)->previous;
  if (opcode_at(module, previous) == SpvOpLoopMerge && previous != terminator) {
    module_move(module, previous, terminator);
  }
  erase_instruction(rewriter, branch);
  replace_instruction(rewriter, label, own);
}

/* Sends whatever leads to a block that only branches straight on to its target. */
static void forward_block(Rewriter *rewriter, Handle label, uint32_t choice) {
  (void)choice;
  const Module *module = rewriter->module;
  const Handle branch = next_of(module, label);
  if (opcode_at(module, branch) != SpvOpBranch) return;
  const Id target = current_id(rewriter, operand_at(module, branch, 0));
  if (target == result_at(module, label)) return;
  mark_cfg_changed(rewriter, function_at(module, label));
  erase_instruction(rewriter, branch);
  replace_instruction(rewriter, label, target);
}

void list_block_merges(const Module *module, Edits *edits) {
  uint32_t *arrivals = allocate(module->bound, sizeof *arrivals);
  FOR_EACH_BLOCK (block, module) {
    const Cfg *cfg = cfg_of(module, function_at(module, block->terminator));
    for (uint32_t i = 0; i < block->successor_count[ORDINARY]; i++) {
      arrivals[successor_of(cfg, block, i)->label]++;
    }
  }
  FOR_EACH_BLOCK (block, module) {
    if (opcode_at(module, block->terminator) != SpvOpBranch) continue;
    const Handle label = definition_of(module, block->label);
    if (arrivals[operand_at(module, block->terminator, 0)] == 1) {
      add_edit(edits, absorb_successor, block->terminator, 0);
    } else if (next_of(module, label) == block->terminator && arrivals[block->label]) {
      add_edit(edits, forward_block, label, 0);
    }
  }
  free(arrivals);
}
