#include "transforms/regions/region.h"

#include "facts/divergence.h"
#include "ir/calls.h"
#include "ir/ssa.h"

enum { END_DRAWS = 6 };

void code_free(Code *code) {
  ARRAY_FREE(code->handles);
  map_free(&code->members);
  ARRAY_FREE(code->inputs);
  ARRAY_FREE(code->outputs);
}

bool code_has(const Module *module, const Code *code, CodeTest *test) {
  FOR_EACH (const Handle, handle, code->handles) {
    if (test(module, *handle)) return true;
  }
  return false;
}

bool is_tied_to_place(const Step *step, Handle handle) {
  const Module *module = step->module;
  return opcode_at(module, handle) == SpvOpExtInst && is_non_semantic(module, handle) &&
         !(step->variant->keeps_debug_info && debug_op_at(module, handle) != NO_DEBUG_OP);
}

bool is_cheap_to_copy(const Module *module, const Code *code) {
  uint32_t size = code->handles.count;
  FOR_EACH (const Handle, handle, code->handles) {
    if (size > MAX_REGION || opcode_at(module, *handle) != SpvOpFunctionCall) continue;
    size += inlined_size(module, operand_at(module, *handle, 0), MAX_REGION - size);
  }
  return size <= MAX_REGION;
}

/* Invocations that return from different copies are not promised to meet again in the caller. */
bool may_diverge(const Step *step, Place place, const Code *code) {
  const Module *module = step->module;
  return place.dead ||
         (can_diverge_at(step, place) && !has_convergent(module, &code->handles) &&
          (is_entry_point(module, place.function) || !code_has(module, code, is_return_at)));
}

bool may_change_convergence(const Step *step, Place place, const Code *code) {
  return can_diverge_at(step, place) || !has_convergent(step->module, &code->handles);
}

/* Finding regions. */

/* Gathers what branches and merge instructions lead to from `from`, short of `until`. False if
 * that is more than `limit`, or goes round to the first block. */
static bool gather(const Module *module, Handle from, Handle until, uint32_t limit, Code *code) {
  const Id first = block_at(module, from);
  Words pending = {0};
  ARRAY_PUSH(pending, from);
  bool gathered = true;
  while (gathered && pending.count) {
    const Handle start = pending.items[--pending.count];
    const Id block = block_at(module, start);
    FOR_EACH_WHILE (handle, module, start, block, block) {
      if (!gathered || handle == until || code_holds(code, handle)) break;
      /* A region that starts in a loop header lies within that loop. */
      if (block == first && opcode_at(module, handle) == SpvOpLoopMerge) continue;
      map_put(&code->members, handle, 1);
      ARRAY_PUSH(code->handles, handle);
      gathered = code->handles.count <= limit;
      if (opcode_at(module, handle) == SpvOpPhi) continue;
      FOR_EACH_ID_OPERAND (target, module, handle) {
        if (opcode_of(module, target) != SpvOpLabel) continue;
        gathered &= target != first;
        ARRAY_PUSH(pending, definition_of(module, target));
      }
    }
  }
  ARRAY_FREE(pending);
  return gathered;
}

/* The block that follows at the same depth of nesting, if control stays in the construct; or 0. */
static Id next_in_line(const Module *module, Id label, Id first) {
  const Block *block = block_of(module, label);
  if (block->merge && (label != first || !is_loop_header(module, label))) {
    return operand_at(module, block->merge, 0);
  }
  return opcode_at(module, block->terminator) == SpvOpBranch
             ? operand_at(module, block->terminator, 0)
             : 0;
}

static bool is_in_line(const Module *module, Region region) {
  Id block = region.start.block;
  if (block == region.end.block) {
    return !runs_before(module, region.end.before, region.start.before);
  }
  for (uint32_t i = 0; block && block != region.end.block && i < MAX_REGION; i++) {
    block = next_in_line(module, block, region.start.block);
  }
  return block == region.end.block;
}

/* A jump out of the region makes it take in the target, which a header outside then names. */
static bool cross_border(const Module *module, Region region, Code *code, Handle user, Id id) {
  const bool inside = code_holds(code, user);
  if (opcode_of(module, id) == SpvOpLabel) {
    return inside || (opcode_at(module, user) == SpvOpPhi && id == region.end.block);
  }
  Words *crossing = inside ? &code->inputs : &code->outputs;
  if (!words_contain(crossing, id)) ARRAY_PUSH(*crossing, id);
  /* Unreachable code may use a value from anywhere. */
  return inside ? is_available(module, id, region.start.before) : can_pass_through_phi(module, id);
}

/* False if something crosses it that may not. */
static bool find_border(const Module *module, Region region, Code *code) {
  FOR_EACH_IN_FUNCTION (user, module, region.start.function) {
    const Operands operands = operands_at(module, user);
    const bool inside = code_holds(code, user);
    FOR_EACH (const Operand, operand, operands) {
      const Handle definition = operand->is_id ? definition_of(module, operand->word) : 0;
      const bool local =
          block_at(module, definition) || opcode_at(module, definition) == SpvOpFunctionParameter;
      if (local && code_holds(code, definition) != inside &&
          !cross_border(module, region, code, user, operand->word)) {
        return false;
      }
    }
  }
  return true;
}

bool find_region(const Step *step, Handle from, Handle until, RegionTest *accepts, void *context,
                 Region *region) {
  const Module *module = step->module;
  Code code = {0};
  const bool found =
      can_insert_before(module, from) && can_insert_before(module, until) &&
      locate_place(step, from, &region->start) && locate_place(step, until, &region->end) &&
      is_in_line(module, *region) && gather(module, from, until, MAX_REGION, &code) &&
      can_nest(step, region->start, NULL) && can_split_before(module, until) &&
      find_border(module, *region, &code) && (!accepts || accepts(step, *region, &code, context));
  code_free(&code);
  return found;
}

/* Picking regions. */

/* The next place in line, with a whole construct taken in one stride; or 0. */
static Handle stride(const Module *module, Handle at, Id first) {
  const Block *block = block_of(module, block_at(module, at));
  if (at != end_of(block)) return next_of(module, at);
  Id next = next_in_line(module, block->label, first);
  if (!next || !dominates(block, block_of(module, next), ORDINARY)) return 0;
  if (is_loop_header(module, next)) next = next_in_line(module, next, 0);
  return is_reachable(block_of(module, next)) ? block_of(module, next)->body : 0;
}

/* An empty region is sound, but only worth having when its code is gone. */
static bool can_start_region(const Step *step, Place place, const void *context) {
  return stride(step->module, place.before, place.block) && can_nest(step, place, context);
}

static Handle draw_end(Step *step, Place start) {
  const uint32_t scale = 4U << random_below(step->random, 5);
  Handle at = start.before;
  for (uint32_t strides = 1 + random_below(step->random, scale); strides; strides--) {
    const Handle next = stride(step->module, at, start.block);
    if (!next) break;
    at = next;
  }
  return at;
}

/* Falls back on the seed's next instruction, and then on an empty region. */
static void store_end(Step *step, RegionMessage *message, Handle until) {
  const Module *module = step->module;
  refer_to_instruction(step, &message->until, until);
  FOR_EACH_WHILE (handle, module, until, function, function_at(module, until)) {
    if (!is_from_seed(module, handle) || !can_insert_before(module, handle)) continue;
    if (handle != until) refer_to_instruction(step, &message->until, handle);
    break;
  }
  for (size_t i = 0; i < choice_count(message->from); i++) {
    refer_to_instruction(step, &message->until, resolve_instruction(step, message->from, i));
  }
}

bool pick_region(Step *step, RegionMessage **field, RegionTest *accepts, void *context,
                 Region *region) {
  if (is_generating(step)) *field = NEW_MESSAGE(region, step->arena);
  RegionMessage *message = *field;
  Place start;
  PlaceTest *can_start = is_generating(step) ? can_start_region : can_nest;
  if (!message || !pick_place(step, &message->from, can_start, NULL, &start)) {
    return refuse(step, field);
  }
  for (size_t i = 0; i < (is_generating(step) ? END_DRAWS : choice_count(message->until)); i++) {
    const Handle until =
        is_generating(step) ? draw_end(step, start) : resolve_instruction(step, message->until, i);
    if (is_generating(step) && !can_refer_to(step, until)) continue;
    if (!find_region(step, start.before, until, accepts, context, region)) continue;
    if (is_generating(step)) store_end(step, message, until);
    return true;
  }
  return refuse(step, field);
}

/* Editing. */

RegionBlocks isolate_region(Step *step, Handle from, Handle until) {
  const Module *module = step->module;
  if (opcode_at(module, until) == SpvOpLoopMerge) until = next_of(module, until);
  const Place start = leave_loop_header(step, place_before(step, from));
  RegionBlocks blocks = {start.block, split_before(step, start.before).block, .dead = start.dead};
  blocks.last = block_at(module, until);
  blocks.after = split_before(step, until).block;
  return blocks;
}

Code code_of(const Module *module, RegionBlocks blocks) {
  const Handle entry = definition_of(module, blocks.entry);
  Code code = {0};
  gather(module, entry, definition_of(module, blocks.after), UINT32_MAX, &code);
  code.handles.count = 0;
  FOR_EACH_IN_FUNCTION (handle, module, function_at(module, entry)) {
    if (code_holds(&code, handle)) ARRAY_PUSH(code.handles, handle);
  }
  return code;
}
