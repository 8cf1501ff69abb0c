/* Kinds that end, join and reorder blocks. */
#include "ir/calls.h"
#include "transforms/control_flow/kinds.def"
#include "transforms/shared/branches.h"

typedef struct {
  const char *name;
  SpvOp opcode;
} Terminator;

static const Terminator terminators[] = {{"return", SpvOpReturn},
                                         {"kill", SpvOpKill},
                                         {"terminate_invocation", SpvOpTerminateInvocation},
                                         {"unreachable", SpvOpUnreachable}};

static bool may_end_in(const Step *step, const void *row, const void *function) {
  const Module *module = step->module;
  const SpvOp opcode = ((const Terminator *)row)->opcode;
  const Id id = *(const Id *)function;
  if (opcode == SpvOpUnreachable) return true;
  if (opcode == SpvOpReturn) return can_return_null(module, id);
  return (opcode == SpvOpKill || module->version >= SPIRV_VERSION(1, 6) ||
          has_extension(module, "SPV_KHR_terminate_invocation")) &&
         has_capability(module, SpvCapabilityShader) && runs_only_in(module, id, STAGE_FRAGMENT) &&
         !callers_of(module, id)->pure;
}

static bool stays_reachable_without(const Module *module, Id label, Id source) {
  const Cfg *cfg = cfg_around(module, label);
  const Block *block = block_of(module, label);
  for (uint32_t i = 0; i < block->predecessor_count; i++) {
    const Block *other = predecessor_of(cfg, block, i);
    if (other->label != source && is_reachable(other) && !dominates(block, other, ORDINARY)) {
      return true;
    }
  }
  return false;
}

static bool can_end(const Step *step, Place place, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Handle end = end_of(block_of(module, place.block));
  return place.dead && opcode_at(module, end) == SpvOpBranch &&
         stays_reachable_without(module, operand_at(module, end, 0), place.block) &&
         !constructs_around(module, place.block).in_any_continue;
}

bool end_dead_block(Step *step, EndDeadBlock *message) {
  Module *module = step->module;
  Place place;
  if (!step->facts->dead_blocks.count) return refuse(step, &message->block);
  if (!pick_place(step, &message->block, can_end, NULL, &place)) return false;
  const Terminator *ending =
      pick_row(step, &message->ending, TABLE(terminators), may_end_in, &place.function);
  if (!ending) return false;

  const Handle branch = branch_at(module, place);
  drop_predecessor(module, operand_at(module, branch, 0), place.block);
  if (ending->opcode == SpvOpReturn) {
    rewrite_as_null_return(module, branch);
  } else {
    module_rewrite(module, branch, ending->opcode, 0, NO_OPERANDS);
  }
  restore_block_order(module, place.function);
  return true;
}

static bool is_jump_or_loop(SpvOp opcode) {
  return opcode == SpvOpBranch || opcode == SpvOpLoopMerge;
}

static bool is_named_by_other_header(const Module *module, Id label, Id header) {
  FOR_EACH (const Block, block, cfg_around(module, label)->blocks) {
    if (block->label != header && has_id_operand(module, block->merge, label)) return true;
  }
  return false;
}

/* A loop header can take in its body's first block, or a continue construct of one block. */
static bool fits_in_header(const Module *module, const Block *header, const Block *next) {
  const SpvOp ending = opcode_at(module, end_of(next));
  return (ending == SpvOpBranch || ending == SpvOpBranchConditional) &&
         operand_at(module, header->merge, 0) != next->label &&
         (operand_at(module, header->merge, 1) != next->label ||
          has_id_operand(module, next->terminator, header->label));
}

static bool can_take_in_successor(const Step *step, Place place, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Block *block = block_of(module, place.block);
  if (opcode_at(module, block->terminator) != SpvOpBranch) return false;
  const Block *next = block_of(module, operand_at(module, block->terminator, 0));
  return next->predecessor_count == 1 && (!block->merge || fits_in_header(module, block, next)) &&
         dominates(block, next, STRUCTURAL) && !facts_say(step->facts, next->label, FACT_FROZEN) &&
         (place.dead || !facts_say(step->facts, next->label, FACT_DEAD)) &&
         !has_decoration(module, next->label, ANY_DECORATION) &&
         !is_named_by_other_header(module, next->label, place.block);
}

bool merge_blocks(Step *step, MergeBlocks *message) {
  Module *module = step->module;
  Place place;
  if (!pick_instruction(step, &message->branch, is_jump_or_loop, can_take_in_successor, NULL,
                        &place)) {
    return false;
  }

  const Block first = *block_of(module, place.block);
  const Block second = *block_of(module, operand_at(module, first.terminator, 0));
  Words successors = successors_of(module, second.label);
  FOR_EACH (const Id, successor, successors) {
    rename_predecessor(module, *successor, second.label, first.label);
  }
  ARRAY_FREE(successors);
  FOR_EACH_PHI (phi, module, second.label) {
    module_rewrite(module, phi, SpvOpCopyObject, type_at(module, phi),
                   OPERANDS(ID(operand_at(module, phi, 0))));
  }
  place_block(module, second.label, after_block(module, first.label));
  module_remove(module, first.terminator);
  if (first.merge) {
    module_replace_id(module, first.merge, second.label, first.label);
    module_move(module, first.merge, second.terminator);
  }
  remove_with_names(step, definition_of(module, second.label));
  return true;
}

/* How many blocks lie between a block and its dominator. Moving up keeps each definition before its
 * uses, also those in unreachable blocks; moving down might not. */
static uint32_t room_above(const Module *module, Id label) {
  const Block *block = block_of(module, label);
  const Block *dominator = dominator_of(cfg_around(module, label), block, ORDINARY);
  return dominator ? (uint32_t)(block - dominator) - 1 : 0;
}

static bool has_room_above(const Step *step, Place place, const void *context) {
  (void)context;
  return room_above(step->module, place.block) != 0;
}

bool move_block(Step *step, MoveBlock *message) {
  Module *module = step->module;
  Place place;
  if (!pick_place(step, &message->block, has_room_above, NULL, &place)) return false;
  const uint32_t room = room_above(module, place.block);
  if (is_generating(step)) message->distance = random_below(step->random, room);

  const Block *passed = block_of(module, place.block) - 1 - MIN(message->distance, room - 1);
  place_block(module, place.block, definition_of(module, passed->label));
  return true;
}

/* Under maximal reconvergence an ordinary block may not have several predecessors. */
static bool can_have_preheader(const Step *step, Place place, const void *context) {
  (void)context;
  return block_of(step->module, place.block)->predecessor_count <= 2 ||
         !may_reconverge_maximally(step->module);
}

bool add_loop_preheader(Step *step, AddLoopPreheader *message) {
  Place place;
  if (!pick_instruction(step, &message->loop, is_loop_merge, can_have_preheader, NULL, &place)) {
    return false;
  }
  preheader_with_facts(step, place.block);
  return true;
}

static bool can_split(const Step *step, Place place, const void *context) {
  (void)context;
  return can_split_before(step->module, place.before);
}

bool split_block(Step *step, SplitBlock *message) {
  Place place;
  if (!pick_place(step, &message->before, can_split, NULL, &place)) return false;
  split_before(step, place.before);
  return true;
}
