/* Which values are computed from something that differs between the invocations of a subgroup. To
 * blame a module for a missing NonUniform takes that; it is not enough that a value cannot be
 * proved uniform. */
#ifndef SPVMORPH_IR_VARIATION_H
#define SPVMORPH_IR_VARIATION_H

#include "ir/module.h"

typedef enum { VARIATION_NONE, VARIATION_UNKNOWN, VARIATION_BY_INVOCATION } Variation;

/* By id; for a pointer, that of what a load gives. Id 0 has none. The caller frees. */
Variation *find_variations(const Module *module);

#endif
