/* A picker for instructions that are no places: declarations, parameters, labels and the like. */
#ifndef SPVMORPH_TRANSFORMS_CORE_PICK_ANY_H
#define SPVMORPH_TRANSFORMS_CORE_PICK_ANY_H

#include "transforms/core/pick.h"

typedef bool InstructionTest(const Step *step, Handle handle, const void *context);

typedef struct {
  InstructionTest *is_candidate; /* Cheap, since it may see every instruction. */
  InstructionTest *accepts;      /* Sees only a few candidates. May be null. */
  const void *context;
} InstructionRule;

/* Picks an instruction anywhere in the module, except in a frozen block. */
bool pick_any(Step *step, Reference **field, InstructionRule rule, Handle *handle);

/* Picks up to `limit` different ones, and returns their number. Those that fail are left out.
 * Each is in `handles` before the rule is asked about the next. */
uint32_t pick_several(Step *step, Reference ***field, size_t *count, InstructionRule rule,
                      uint32_t limit, Handle *handles);

#endif
