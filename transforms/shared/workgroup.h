/* The size of a module's workgroups, and its room for more globals and Workgroup memory. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_WORKGROUP_H
#define SPVMORPH_TRANSFORMS_SHARED_WORKGROUP_H

#include "transforms/core/variant.h"

bool has_room_for_global(const Variant *variant);
bool can_add_workgroup_variable(const Variant *variant);
/* Whether a Workgroup variable of this many bytes stays within what every device has. */
bool has_room_in_workgroup(const Variant *variant, uint64_t size);

/* Of the entry points that reach a function. */
typedef struct {
  uint32_t invocations; /* In the largest. */
  bool one_row;         /* Each has a height and a depth of 1. */
} Workgroups;

/* False if there are none, or if one is huge or can be specialized. */
bool find_workgroups(const Module *module, Id function, Workgroups *workgroups);
/* Whether a FACT_OWNED variable has an element for each invocation that runs the function. */
bool has_element_for_each(const Variant *variant, Id function, Id variable);

#endif
