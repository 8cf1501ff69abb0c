/* What naga 27 is known to stop at: features that it lacks, and bugs that are so easy to reach that
 * they would hide all others. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTERS_NAGA_OBSTACLES_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTERS_NAGA_OBSTACLES_H

#include "ir/obstacles.h"

ObstacleFinder find_naga_obstacles;

#endif
