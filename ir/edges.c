#include "ir/edges.h"

#include "ir/cfg.h"
#include "ir/declarations.h"

Handle next_phi(const Module *module, Handle handle) {
  do {
    handle = next_of(module, handle);
  } while (is_non_semantic(module, handle));
  return opcode_at(module, handle) == SpvOpPhi ? handle : 0;
}

Id incoming_value(const Module *module, Handle phi, Id predecessor) {
  for (uint32_t i = 0; i < operands_at(module, phi).count; i += 2) {
    if (operand_at(module, phi, i + 1) == predecessor) return operand_at(module, phi, i);
  }
  return 0;
}

Words predecessors_of(const Module *module, Id block) {
  const Cfg *cfg = cfg_around(module, block);
  const Block *target = block_of(module, block);
  Words labels = {0};
  for (uint32_t i = 0; i < target->predecessor_count; i++) {
    ARRAY_PUSH(labels, predecessor_of(cfg, target, i)->label);
  }
  return labels;
}

Words successors_of(const Module *module, Id block) {
  const Cfg *cfg = cfg_around(module, block);
  const Block *source = block_of(module, block);
  Words labels = {0};
  for (uint32_t i = 0; i < source->successor_count[ORDINARY]; i++) {
    const Id label = successor_of(cfg, source, i)->label;
    if (!words_contain(&labels, label)) ARRAY_PUSH(labels, label);
  }
  return labels;
}

void rename_predecessor(Module *module, Id block, Id from, Id to) {
  FOR_EACH_PHI (phi, module, block) module_replace_id(module, phi, from, to);
}

void drop_predecessor(Module *module, Id block, Id predecessor) {
  FOR_EACH_PHI (phi, module, block) {
    const Operands operands = operands_at(module, phi);
    OperandList kept = {0};
    for (uint32_t i = 0; i < operands.count; i += 2) {
      if (operands.items[i + 1].word != predecessor) ARRAY_APPEND(kept, operands.items + i, 2);
    }
    module_rewrite(module, phi, SpvOpPhi, type_at(module, phi), (Operands){kept.items, kept.count});
    ARRAY_FREE(kept);
  }
}

void retarget_edge(Module *module, Id block, Id from, Id to) {
  module_replace_id(module, block_of(module, block)->terminator, from, to);
}

Handle after_block(const Module *module, Id block) {
  Handle last = 0;
  FOR_EACH_IN_BLOCK (handle, module, block) last = handle;
  return next_of(module, last);
}

void place_block(Module *module, Id block, Handle before) {
  const Handle end = after_block(module, block);
  if (before == end || before == definition_of(module, block)) return;
  for (Handle handle = definition_of(module, block), next = 0; handle != end; handle = next) {
    next = next_of(module, handle);
    module_move(module, handle, before);
  }
}

void restore_block_order(Module *module, Id function) {
  for (uint32_t i = 0; i < cfg_of(module, function)->blocks.count;) {
    const Cfg *cfg = cfg_of(module, function);
    const Block *block = &cfg->blocks.items[i];
    const Block *dominator = dominator_of(cfg, block, ORDINARY);
    if (dominator && dominator > block) {
      place_block(module, dominator->label, definition_of(module, block->label));
    } else {
      i++;
    }
  }
}

/* What the sources give a phi: their one value, or else a new phi before `before`. */
static Id gather_values(Module *module, const Words *sources, Handle phi, Handle before) {
  Id value = 0;
  OperandList entries = {0};
  bool differ = false;
  FOR_EACH (const Id, source, *sources) {
    differ |= value && incoming_value(module, phi, *source) != value;
    value = incoming_value(module, phi, *source);
    ARRAY_PUSH(entries, ID(value));
    ARRAY_PUSH(entries, ID(*source));
  }
  if (differ) {
    value = module_fresh_id(module);
    module_insert(module, before, SpvOpPhi, type_at(module, phi), value,
                  (Operands){entries.items, entries.count});
  }
  ARRAY_FREE(entries);
  return value;
}

Id split_predecessors(Module *module, const Words *sources, Id target, Handle before) {
  const Id block = module_fresh_id(module);
  Words branches = {0};
  FOR_EACH (const Id, source, *sources) ARRAY_PUSH(branches, block_of(module, *source)->terminator);
  module_insert(module, before, SpvOpLabel, 0, block, NO_OPERANDS);
  const Handle branch = module_insert(module, before, SpvOpBranch, 0, 0, OPERANDS(ID(target)));
  FOR_EACH (const Handle, source, branches) module_replace_id(module, *source, target, block);
  ARRAY_FREE(branches);
  FOR_EACH_PHI (phi, module, target) {
    const Id value = gather_values(module, sources, phi, branch);
    module_add_operands(module, phi, OPERANDS(ID(value), ID(block)));
  }
  FOR_EACH (const Id, source, *sources) drop_predecessor(module, target, *source);
  return block;
}

Id build_preheader(Module *module, Id header) {
  const Cfg *cfg = cfg_around(module, header);
  const Block *loop = block_of(module, header);
  Words entries = {0};
  Words merges = {0};
  for (uint32_t i = 0; i < loop->predecessor_count; i++) {
    const Block *source = predecessor_of(cfg, loop, i);
    if (!dominates(loop, source, STRUCTURAL)) ARRAY_PUSH(entries, source->label);
  }
  FOR_EACH (const Block, block, cfg->blocks) {
    if (block != loop && has_id_operand(module, block->merge, header)) {
      ARRAY_PUSH(merges, block->merge);
    }
  }
  const Id preheader = split_predecessors(module, &entries, header, definition_of(module, header));
  FOR_EACH (const Handle, merge, merges) module_replace_id(module, *merge, header, preheader);
  ARRAY_FREE(entries);
  ARRAY_FREE(merges);
  return preheader;
}
