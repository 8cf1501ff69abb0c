/* Makes a function whole again after its branches have changed. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_MEND_FLOW_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_MEND_FLOW_H

#include "fuzz/minimize/reduce/draft.h"

/* Removes the blocks that the edits cut off, or empties those that a header still names, and gives
 * each phi one value for each predecessor. A block that was dead before stays unless released. */
void mend_flow(Draft *draft, Id function);

#endif
