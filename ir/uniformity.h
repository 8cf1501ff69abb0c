/* The one analysis of which values are the same in all invocations of an invocation group: a
 * workgroup, or a draw. Steps ask it what they may move, and the oracle what needs NonUniform. */
#ifndef SPVMORPH_IR_UNIFORMITY_H
#define SPVMORPH_IR_UNIFORMITY_H

#include "ir/module.h"

/* From the least varying to the most. */
typedef enum {
  UNIFORM_FOR_SURE, /* Wherever and whenever it is computed. */
  UNIFORM_IN_DOUBT,
  /* It is computed from something that differs within a subgroup. To blame a module for a missing
   * NonUniform takes that; it is not enough that a value cannot be proved uniform. */
  DIVERGENT,
} Uniformity;

/* By id; for a pointer, that of what a load gives. Id 0 has none. The caller frees. */
Uniformity *find_uniformity(const Module *module);
/* Whether one id is UNIFORM_FOR_SURE. It costs as much as all of them. */
bool is_uniform_anywhere(const Module *module, Id id);

#endif
