#include "facts/marks.h"

#include "facts/edit.h"

static void add(Facts *facts, Id id, uint32_t added) { facts_edit(facts, id)->facts |= added; }

static void drop(Facts *facts, Id id, uint32_t dropped) {
  facts_edit(facts, id)->facts &= ~dropped;
}

void facts_mark_defined(Facts *facts, Id value) { add(facts, value, FACT_DEFINED); }

void facts_forget_defined(Facts *facts, Id value) { drop(facts, value, FACT_DEFINED); }

void facts_mark_run_time(Facts *facts, Id id) { add(facts, id, FACT_RUN_TIME); }

void facts_mark_clamp(Facts *facts, Id value) { add(facts, value, FACT_CLAMP); }

void facts_mark_internal(Facts *facts, Id value) { add(facts, value, FACT_INTERNAL); }

void facts_disable_inference(Facts *facts, Id value) { add(facts, value, FACT_NO_INFERENCE); }

void facts_mark_live_safe(Facts *facts, Id function) { add(facts, function, FACT_LIVE_SAFE); }

void facts_freeze_block(Facts *facts, Id label) {
  add(facts, label, FACT_FROZEN);
  FOR_EACH_IN_BLOCK (handle, facts->module, label) {
    if (type_at(facts->module, handle)) {
      facts_mark_internal(facts, result_at(facts->module, handle));
    }
  }
}

void facts_mark_holds_defined(Facts *facts, Id root) {
  add(facts, root, FACT_STORES_DEFINED | FACT_INITIALIZED);
}

void facts_mark_initialized(Facts *facts, Id root) { add(facts, root, FACT_INITIALIZED); }

void facts_forget_stores_defined(Facts *facts, Id root) { drop(facts, root, FACT_STORES_DEFINED); }

void facts_mark_written(Facts *facts, Id root) { add(facts, root, FACT_WRITTEN); }

void facts_mark_escaped(Facts *facts, Id root) { add(facts, root, FACT_WRITTEN | FACT_ALIASED); }

void facts_mark_owned(Facts *facts, Id variable, bool by_x) {
  add(facts, variable, FACT_OWNED | (by_x ? FACT_OWNED_BY_X : 0));
}

void facts_move_store(Facts *facts, Id root, Handle from, Handle to) {
  if (facts_about(facts, root).first_store == from) facts_edit(facts, root)->first_store = to;
}

void facts_inherit(Facts *facts, Id id, Id source, uint32_t wanted) {
  add(facts, id, facts_about(facts, source).facts & wanted);
}

/* A value with an irrelevant operand need not be irrelevant itself, so nothing may be inferred. */
void facts_mark_stand_in(Facts *facts, Id stand_in, Id original) {
  const uint32_t known = facts_about(facts, original).facts;
  if (known & FACT_DEAD) facts_mark_dead(facts, stand_in);
  add(facts, stand_in, known | FACT_NO_INFERENCE);
  if (!is_pointer(facts->module, original)) return;
  for (uint32_t i = facts->irrelevant_pointees.count; i-- > 0;) {
    const Part part = facts->irrelevant_pointees.items[i];
    if (part.object != original) continue;
    ARRAY_PUSH(facts->irrelevant_pointees, (Part){stand_in, part.path});
  }
}

void facts_copy_first_store(Facts *facts, Id copy, Id original, const Map *copies) {
  const Handle store = facts_about(facts, original).first_store;
  if (store) facts_edit(facts, copy)->first_store = map_get(copies, store);
}

void facts_merge_variables(Facts *facts, Id a, Id b) {
  const uint32_t of_a = facts_about(facts, a).facts;
  const uint32_t of_b = facts_about(facts, b).facts;
  const uint32_t of_both = (of_a & of_b) | ((of_a | of_b) & (FACT_WRITTEN | FACT_ALIASED));
  facts_edit(facts, a)->facts = of_both;
  facts_edit(facts, b)->facts = of_both;
}

void facts_forget_instruction(Facts *facts, Handle handle) {
  const Id id = result_at(facts->module, handle);
  uint32_t kept = 0;
  FOR_EACH (const Part, part, facts->irrelevant_pointees) {
    if (part->object != id) facts->irrelevant_pointees.items[kept++] = *part;
  }
  facts->irrelevant_pointees.count = kept;
  FOR_EACH (IdFacts, by_handle, facts->by_handle) {
    if (by_handle->first_store == handle) by_handle->first_store = 0;
  }
  if (opcode_at(facts->module, handle) == SpvOpLabel) facts_forget_dead(facts, id);
}
