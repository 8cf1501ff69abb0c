/* Pointers that may be treated as values: stored, selected, passed, returned and stepped. Physical
 * pointers always may, and logical ones where the module has variable pointers. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_VARYING_POINTER_H
#define SPVMORPH_TRANSFORMS_SHARED_VARYING_POINTER_H

#include "transforms/core/pick.h"
#include "transforms/shared/physical.h"

/* Whether any pointer of the module might vary. */
bool may_have_varying_pointers(const Module *module);

/* Whether a function's use of the pointer means the same once nothing tells where it comes from. */
bool may_vary(const Step *step, Id function, Id pointer);
/* The same for one load, store or atomic. In dead code its memory may be irrelevant, too. */
bool may_vary_for_access(const Step *step, Place place, Id pointer);
/* Records that the memory is now reached in a way that cannot be traced. */
void mark_as_varying(Step *step, Id pointer);

/* A matrix takes its layout from the member that holds it, which such a pointer does not tell. */
bool holds_matrix(const Module *module, Id type);

#endif
