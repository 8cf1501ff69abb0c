/* Copies of code, and values that stand in for others: with decorations, facts and stable names. */
#ifndef SPVMORPH_TRANSFORMS_CORE_CLONE_H
#define SPVMORPH_TRANSFORMS_CORE_CLONE_H

#include "transforms/core/step.h"

/* An id that the map lacks stands for itself. */
static inline Id mapped_id(const Map *ids, Id id) {
  return id && map_get(ids, id) ? map_get(ids, id) : id;
}

/* Copies instructions in the given order, to before `before`, or to the end of the module if that
 * is 0. Each result gets a fresh id, unless `ids` has one for
 * it, and `ids` gains those; types and operands are renamed by it. The results' decorations come
 * along. Returns the first copy, whose handle the others' follow. Interfaces are left alone. */
Handle copy_instructions(Module *module, const Words *originals, Handle before, Map *ids);

/* The same within the variant, where a copy is named after its original and has its facts, except
 * synonyms. So each run of a copy must take the place of a run of the original. */
Handle clone_instructions(Step *step, const Words *originals, Handle before, Map *ids);

/* Gives a new value that only passes another on, such as a phi or a parameter, that one's facts
 * except synonyms, and its RelaxedPrecision and NonUniform. */
void stand_in_for(Step *step, Id stand_in, Id value);

/* As repair_ssa, with phis that stand in for their values and are named after them. */
void repair_with_facts(Step *step, Id top, const Map *copies);

#endif
