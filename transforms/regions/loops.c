/* Runs a loop's first iterations in a copy. The copy either ends as the loop would have, or hands
 * the state of its header over to the original:
 *
 *   copy; if (more) { original } */
#include "facts/divergence.h"
#include "ir/uniformity.h"
#include "transforms/core/clone.h"
#include "transforms/regions/kinds.def"
#include "transforms/regions/region.h"

typedef struct {
  Id header, latch, merge; /* The latch is the block with the back edge. */
  Region region;           /* From the branch into the loop to the end of the merge block's phis. */
  bool divergence_is_safe; /* Invocations may change over at different iterations. */
  bool relies_on_uniformity;
  RegionBlocks blocks;
  Map ids; /* Of the copy. */
} Loop;

static bool describe_loop(const Step *step, Place place, Loop *loop) {
  const Module *module = step->module;
  const Cfg *cfg = cfg_of(module, place.function);
  const Block *header = block_of(module, place.block);
  const Block *above = dominator_of(cfg, header, ORDINARY);
  if (header->predecessor_count != 2 || !above) return false;
  const Block *latch = predecessor_of(cfg, header, predecessor_of(cfg, header, 0) == above);
  *loop = (Loop){place.block, latch->label, operand_at(module, place.before, 0)};
  Place end_of_latch;
  return opcode_at(module, above->terminator) == SpvOpBranch &&
         operand_at(module, above->terminator, 0) == loop->header &&
         locate_place(step, end_of(above), &loop->region.start) &&
         locate_place(step, latch->terminator, &end_of_latch) &&
         locate_place(step, block_of(module, loop->merge)->body, &loop->region.end) &&
         (loop->region.start.dead || !loop->region.end.dead) &&
         has_only_plain_phis(module, loop->header) && has_only_plain_phis(module, loop->merge);
}

static bool can_copy_loop(const Step *step, Region region, const Code *code, void *context) {
  Loop *loop = context;
  if (!is_cheap_to_copy(step->module, code)) return false;
  loop->divergence_is_safe =
      may_diverge(step, region.start, code) && !has_descriptor_array(step->module);
  loop->relies_on_uniformity =
      !region.start.dead && relies_on_uniformity(step->facts, &code->handles);
  return may_change_convergence(step, region.start, code);
}

static bool pick_loop(Step *step, Reference **field, PlaceTest *accepts, Loop *loop) {
  Place place;
  return pick_instruction(step, field, is_loop_merge, accepts, NULL, &place) &&
         describe_loop(step, place, loop) &&
         (find_region(step, loop->region.start.before, loop->region.end.before, can_copy_loop, loop,
                      &loop->region) ||
          refuse(step, field));
}

static Id copy_of(const Loop *loop, Id id) { return mapped_id(&loop->ids, id); }

static void copy_loop(Step *step, Loop *loop) {
  Module *module = step->module;
  /* The other controls make claims about the iterations. */
  const Handle merge = block_of(module, loop->header)->merge;
  const uint32_t control =
      operand_at(module, merge, 2) & (SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask);
  module_rewrite(module, merge, SpvOpLoopMerge, 0,
                 OPERANDS(ID(loop->merge), ID(operand_at(module, merge, 1)), LITERAL(control)));
  const RegionBlocks blocks = loop->blocks =
      isolate_region(step, loop->region.start.before, loop->region.end.before);
  Code code = code_of(module, blocks);
  clone_instructions(step, &code.handles, definition_of(module, blocks.entry), &loop->ids);
  code_free(&code);
  retarget_edge(module, blocks.before, blocks.entry, copy_of(loop, blocks.entry));
}

/* The original runs if the copy was left from the block `source` with `more` true. It starts from
 * the values that the copy's header phis have, or else are about to get from its latch. */
static void hand_over(Step *step, Loop *loop, Id source, Id more, bool from_latch) {
  Module *module = step->module;
  const Id merge = copy_of(loop, loop->merge);
  const Id done = intern_constant(module, BOOL, 0);
  Words predecessors = predecessors_of(module, merge);
  Builder builder = {module, next_of(module, definition_of(module, merge))};
  const Id goes_on = build(&builder, SpvOpPhi, type_of(module, done), NO_OPERANDS);
  FOR_EACH (const Id, block, predecessors) {
    add_phi_entry(module, goes_on, *block == source ? more : done, *block);
  }
  ARRAY_FREE(predecessors);
  builder = remove_terminator(module, merge);
  build_selection_merge(&builder, loop->blocks.after);
  build_branch_conditional(&builder, goes_on, loop->blocks.entry, loop->blocks.after);
  FOR_EACH_PHI (phi, module, loop->header) {
    const Id state = from_latch ? incoming_value(module, phi, loop->latch) : result_at(module, phi);
    module_set_operand(module, phi, operand_at(module, phi, 1) == loop->latch ? 2 : 0,
                       copy_of(loop, state));
  }
  repair_with_facts(step, loop->blocks.before, &loop->ids);
  map_free(&loop->ids);
}

static bool can_peel(const Step *step, Place place, const void *context) {
  (void)context;
  const Module *module = step->module;
  Loop loop;
  if (!describe_loop(step, place, &loop)) return false;
  const Handle branch = block_of(module, loop.latch)->terminator;
  return opcode_at(module, branch) == SpvOpBranch ||
         (opcode_at(module, branch) == SpvOpBranchConditional &&
          has_id_operand(module, branch, loop.merge) &&
          may_reuse(step, operand_at(module, branch, 0)));
}

bool peel_loop(Step *step, PeelLoop *message) {
  Module *module = step->module;
  Loop loop;
  if (!pick_loop(step, &message->loop, can_peel, &loop)) return false;

  copy_loop(step, &loop);
  const Id latch = copy_of(&loop, loop.latch);
  const Id merge = copy_of(&loop, loop.merge);
  const Handle branch = block_of(module, latch)->terminator;
  Id more = operand_at(module, branch, 0);
  if (opcode_at(module, branch) == SpvOpBranch) {
    more = intern_constant(module, BOOL, 1);
    extend_phis_with_nulls(step, merge, latch);
  } else if (operand_at(module, branch, 1) == merge) {
    Builder builder = builder_at_end(module, latch);
    more = build(&builder, SpvOpLogicalNot, type_of(module, more), OPERANDS(ID(more)));
  }
  /* The copy stays a loop, for the sake of its breaks and continues. */
  const Id never = intern_constant(module, BOOL, 0);
  module_rewrite(module, branch, SpvOpBranchConditional, 0,
                 OPERANDS(ID(never), ID(copy_of(&loop, loop.header)), ID(merge)));
  hand_over(step, &loop, latch, more, true);
  return true;
}

static bool can_split_loop(const Step *step, Place place, const void *context) {
  (void)context;
  Loop loop;
  return describe_loop(step, place, &loop) &&
         can_split_before(step->module, block_of(step->module, place.block)->body);
}

static bool can_count_iterations(const Step *step, Place place, Value value, const void *loop) {
  (void)place;
  return is_integer(value.numeric) && value.numeric.width == 32 && value.numeric.components == 1 &&
         is_steady(step, value) &&
         (((const Loop *)loop)->divergence_is_safe || constant_of(step, value).known);
}

/* Invocations that change over at different times are then at different iterations side by side,
 * so a value that was dynamically uniform no longer is. */
static bool pick_count(Step *step, Reference **field, Loop *loop, Value *count) {
  if (by_chance(step, 50)) {
    *count = literal_value(U32, 1 + random_below(step->random, 4));
    refer_to_value(step, field, *count);
    return true;
  }
  const ValueRule rule = {.literal = U32, .accepts = can_count_iterations, .context = loop};
  if (!pick_value(step, field, loop->region.start, rule, count)) return false;
  if (loop->relies_on_uniformity && count->id && !is_uniform_anywhere(step->module, count->id)) {
    break_claim(step, field);
  }
  return true;
}

bool split_loop(Step *step, SplitLoop *message) {
  Module *module = step->module;
  Loop loop;
  Value limit;
  if (!pick_loop(step, &message->loop, can_split_loop, &loop) ||
      !pick_count(step, &message->iterations, &loop, &limit)) {
    return false;
  }

  copy_loop(step, &loop);
  const Id header = copy_of(&loop, loop.header);
  const Id merge = copy_of(&loop, loop.merge);
  const Id body = split_before(step, block_of(module, header)->body).block;
  const Id latch = loop.latch == loop.header ? body : copy_of(&loop, loop.latch);
  const Id zero = intern_u32(module, 0);
  const Id one = intern_u32(module, 1);
  const Id bound = value_id(step, limit);
  const Id type = type_of(module, one);
  const Handle branch = block_of(module, header)->terminator;
  Builder builder = builder_at_end(module, header);
  const Id count =
      build(&builder, SpvOpPhi, type, OPERANDS(ID(zero), ID(copy_of(&loop, loop.blocks.entry))));
  const Id next = build(&builder, SpvOpIAdd, type, OPERANDS(ID(count), ID(one)));
  add_phi_entry(module, count, next, latch);
  const Id stays =
      build(&builder, SpvOpULessThan, intern_numeric(module, BOOL), OPERANDS(ID(count), ID(bound)));
  module_rewrite(module, branch, SpvOpBranchConditional, 0,
                 OPERANDS(ID(stays), ID(body), ID(merge)));
  extend_phis_with_nulls(step, merge, header);
  hand_over(step, &loop, header, intern_constant(module, BOOL, 1), false);
  return true;
}
