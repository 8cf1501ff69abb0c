#include "transforms/core/pick_any.h"

enum { MAX_CANDIDATES = 32 };

static bool pick_other(Step *step, Reference **field, InstructionRule rule, Handle *handles,
                       uint32_t earlier) {
  Permutation order = search_order(step, is_generating(step) ? step->module->instructions.count
                                                             : (uint32_t)choice_count(*field));
  for (uint32_t i = 0, candidates = 0;
       candidates < MAX_CANDIDATES && permutation_next(&order, &i);) {
    const Handle handle = is_generating(step) ? i : resolve_instruction(step, *field, i);
    bool fresh = can_refer_to(step, handle) && rule.is_candidate(step, handle, rule.context);
    for (uint32_t j = 0; j < earlier; j++) fresh = fresh && handles[j] != handle;
    if (!fresh) continue;
    candidates++;
    if (facts_say(step->facts, block_at(step->module, handle), FACT_FROZEN) ||
        (rule.accepts && !rule.accepts(step, handle, rule.context))) {
      continue;
    }
    if (is_generating(step)) refer_to_instruction(step, field, handle);
    handles[earlier] = handle;
    return true;
  }
  return refuse(step, field);
}

bool pick_any(Step *step, Reference **field, InstructionRule rule, Handle *handle) {
  return pick_other(step, field, rule, handle, 0);
}

uint32_t pick_several(Step *step, Reference ***field, size_t *count, InstructionRule rule,
                      uint32_t limit, Handle *handles) {
  if (is_generating(step)) {
    *count = 1 + random_below(step->random, limit);
    *field = arena_allocate(step->arena, *count * sizeof(Reference *));
  }
  uint32_t picked = 0;
  for (size_t i = 0; i < *count && picked < limit; i++) {
    const bool found = pick_other(step, &(*field)[i], rule, handles, picked);
    if (!found && is_generating(step)) *count = picked;
    picked += found;
  }
  if (!picked) refuse(step, field);
  return picked;
}
