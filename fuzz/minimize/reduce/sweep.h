/* Finds and removes what nothing uses. A name, a decoration or a place in an interface is
 * no use. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_SWEEP_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_SWEEP_H

#include "fuzz/minimize/reduce/rewriter.h"

/* By handle: whether an entry point needs the instruction. The caller frees. */
bool *find_needed(const Module *module);
/* By handle: whether a function has the result as an operand. The caller frees. */
bool *find_used(const Module *module);

/* Whether it has a result and stands on its own: a global, a function, a string or an import. */
bool is_declaration(const Module *module, Handle handle);
/* It has an effect by its decoration alone. */
bool is_workgroup_size(const Module *module, Handle handle);

/* Removes what is erasable or, as far as `sweep` says, became unused; and the annotations of an id
 * that has gone. What was unused before stays, since the test may be after just that. */
void sweep_unused(Rewriter *rewriter, Sweep sweep);
/* Removes no more than the annotations of the ids that have gone, and uses no analysis. */
void sweep_annotations(Rewriter *rewriter);

#endif
