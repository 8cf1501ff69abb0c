/* What naga 27 is known to stop at: features that it lacks, and bugs that are so easy to reach that
 * they would hide all others. */
#ifndef SPVMORPH_FUZZ_TARGET_NAGA_OBSTACLES_H
#define SPVMORPH_FUZZ_TARGET_NAGA_OBSTACLES_H

#include "fuzz/generate/generate.h"

ObstacleFinder find_naga_obstacles;

#endif
