#include "fuzz/minimize/reduce/construct_rules.h"

#include "ir/cfg.h"

enum { MERGE_BLOCK, CONTINUE_TARGET };

static const Block *named_by(const Module *module, Handle merge, uint32_t operand) {
  return merge ? block_of(module, operand_at(module, merge, operand)) : NULL;
}

static bool is_structurally_reachable(const Block *block) {
  return block->dominance[STRUCTURAL].size != 0;
}

static bool is_in_construct(const Module *module, const Block *header, const Block *block) {
  return dominates(header, block, STRUCTURAL) &&
         !dominates(named_by(module, header->merge, MERGE_BLOCK), block, STRUCTURAL);
}

static bool may_exit_to(const Module *module, const Block *header, const Block *target) {
  if (target == named_by(module, header->merge, MERGE_BLOCK)) return true;
  if (is_loop_header(module, header->label)) return false;
  const Constructs around = constructs_around(module, header->label);
  return target == named_by(module, around.loop, MERGE_BLOCK) ||
         target == named_by(module, around.loop, CONTINUE_TARGET) ||
         (opcode_at(module, header->terminator) != SpvOpSwitch &&
          target == named_by(module, around.inner_switch, MERGE_BLOCK));
}

static bool is_entered_and_left_properly(const Module *module, const Cfg *cfg,
                                         const Block *header) {
  FOR_EACH (const Block, block, cfg->blocks) {
    if (!is_structurally_reachable(block)) continue;
    const bool is_inside = is_in_construct(module, header, block);
    for (uint32_t i = 0; i < block->successor_count[ORDINARY]; i++) {
      const Block *target = successor_of(cfg, block, i);
      if (is_in_construct(module, header, target) == is_inside) continue;
      if (is_inside ? !may_exit_to(module, header, target) : target != header) return false;
    }
  }
  return true;
}

/* Null unless there is exactly one. */
static const Block *back_edge_block(const Cfg *cfg, const Block *header) {
  const Block *found = NULL;
  for (uint32_t i = 0; i < header->predecessor_count; i++) {
    const Block *block = predecessor_of(cfg, header, i);
    if (!dominates(header, block, STRUCTURAL)) continue;
    if (found) return NULL;
    found = block;
  }
  return found;
}

/* Every path from the continue target must lead to the back edge. */
static bool has_continue_construct(const Module *module, const Cfg *cfg, const Block *header) {
  const Block *start = named_by(module, header->merge, CONTINUE_TARGET);
  const Block *end = back_edge_block(cfg, header);
  if (!end || !dominates(start, end, STRUCTURAL)) return false;
  for (uint32_t i = 0; i < end->successor_count[ORDINARY]; i++) {
    const Block *target = successor_of(cfg, end, i);
    if (target != header && target != named_by(module, header->merge, MERGE_BLOCK)) return false;
  }
  if (start == header) return end == header;
  for (uint32_t i = 0; i < start->predecessor_count; i++) {
    if (!is_in_construct(module, header, predecessor_of(cfg, start, i))) return false;
  }
  FOR_EACH (const Block, block, cfg->blocks) {
    if (block == end || !dominates(start, block, STRUCTURAL)) continue;
    if (!block->successor_count[STRUCTURAL]) return false;
    for (uint32_t i = 0; i < block->successor_count[STRUCTURAL]; i++) {
      if (!dominates(start, successor_of(cfg, block, i), STRUCTURAL)) return false;
    }
  }
  return dominates(header, start, STRUCTURAL);
}

static bool is_well_formed(const Module *module, const Cfg *cfg, const Block *header) {
  const Block *merge_block = named_by(module, header->merge, MERGE_BLOCK);
  return merge_block != header && dominates(header, merge_block, STRUCTURAL) &&
         is_entered_and_left_properly(module, cfg, header) &&
         (!is_loop_header(module, header->label) || has_continue_construct(module, cfg, header));
}

uint32_t count_malformed_constructs(const Module *module) {
  uint32_t count = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    if (opcode_at(module, handle) != SpvOpFunction) continue;
    const Cfg *cfg = cfg_of(module, result_at(module, handle));
    FOR_EACH (const Block, block, cfg->blocks) {
      count +=
          block->merge && is_structurally_reachable(block) && !is_well_formed(module, cfg, block);
    }
  }
  return count;
}
