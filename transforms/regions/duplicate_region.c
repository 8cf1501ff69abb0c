/* A region and its copy, as the two arms of a selection. */
#include "transforms/core/clone.h"
#include "transforms/regions/kinds.def"
#include "transforms/regions/region.h"
#include "transforms/shared/guard.h"

static bool can_duplicate(const Step *step, Region region, const Code *code,
                          void *divergence_is_safe) {
  if (!is_cheap_to_copy(step->module, code)) return false;
  *(bool *)divergence_is_safe = may_diverge(step, region.start, code);
  return true;
}

static bool can_choose_copy(const Step *step, Place place, Value value, const void *context) {
  (void)place;
  (void)context;
  return value.id && value.numeric.components == 1 && is_steady(step, value) &&
         (value.numeric.kind == BOOLEAN || is_integer(value.numeric));
}

static Id build_choice(Builder *builder, Value value) {
  Module *module = builder->module;
  if (value.numeric.kind == BOOLEAN) return value.id;
  const Id one = intern_constant(module, value.numeric, 1);
  const Id bit = build(builder, SpvOpBitwiseAnd, value.type, OPERANDS(ID(value.id), ID(one)));
  return build(builder, SpvOpIEqual, intern_numeric(module, BOOL), OPERANDS(ID(bit), ID(one)));
}

bool duplicate_region(Step *step, DuplicateRegion *message) {
  Module *module = step->module;
  const ValueRule rule = {.accepts = can_choose_copy, .prefers = is_run_time_value};
  Region region;
  Value choice;
  Guard guard = {0};
  bool divergence_is_safe = false;
  if (!pick_region(step, &message->region, can_duplicate, &divergence_is_safe, &region)) {
    return false;
  }
  const bool both_live = divergence_is_safe && !by_chance(step, 35) &&
                         pick_value(step, &message->condition, region.start, rule, &choice);
  if ((!both_live || is_generating(step)) &&
      !pick_guard(step, &message->guard, region.start, &guard) && !both_live) {
    return false;
  }

  const RegionBlocks blocks = isolate_region(step, region.start.before, region.end.before);
  Builder builder = builder_at_end(module, blocks.before);
  const Id condition =
      both_live ? build_choice(&builder, choice) : build_guard(step, &builder, &guard);
  Code code = code_of(module, blocks);
  Map ids = {0};
  clone_instructions(step, &code.handles, definition_of(module, blocks.after), &ids);
  FOR_EACH (const Handle, handle, code.handles) {
    if (both_live || opcode_at(module, *handle) != SpvOpLabel) continue;
    facts_mark_dead(step->facts, mapped_id(&ids, result_at(module, *handle)));
  }
  const Id copy = mapped_id(&ids, blocks.entry);
  builder = remove_terminator(module, blocks.before);
  build_selection_merge(&builder, blocks.after);
  if (both_live) {
    build_branch_conditional(&builder, condition, blocks.entry, copy);
  } else {
    build_guarded_branch(&builder, &guard, condition, blocks.entry, copy);
  }
  repair_with_facts(step, blocks.before, &ids);
  map_free(&ids);
  code_free(&code);
  return true;
}
