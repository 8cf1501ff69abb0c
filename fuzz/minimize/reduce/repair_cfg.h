/* Repairs a function's blocks and phis after its branches have changed. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_REPAIR_CFG_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_REPAIR_CFG_H

#include "fuzz/minimize/reduce/rewriter.h"

/* Removes the blocks that became unreachable, or empties those that a header still names, and gives
 * each phi one value for each predecessor. A block that was dead before stays unless it was given
 * to erase_if_unused. */
void repair_cfg(Rewriter *rewriter, Id function);

#endif
