/* Dead blocks, for kinds that need one of their own. */
#ifndef SPVMORPH_TRANSFORMS_CONTROL_FLOW_DEAD_CODE_H
#define SPVMORPH_TRANSFORMS_CONTROL_FLOW_DEAD_CODE_H

#include "transforms/control_flow/guard.h"

/* Builds `if (never) {}` at the place, and returns the dead block. That follows the block with the
 * guard, and comes before the one with the rest of the code. */
Id insert_dead_block(Step *step, Place place, const Guard *guard);

#endif
