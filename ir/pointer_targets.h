/* All that a pointer may point to, across blocks and functions. */
#ifndef SPVMORPH_IR_POINTER_TARGETS_H
#define SPVMORPH_IR_POINTER_TARGETS_H

#include "ir/pointers.h"

/* Each is a variable and a path that holds the members of structs, and UNKNOWN_INDEX for every
 * other index. A texel's path ends at its image. */
typedef struct {
  ARRAY(Part) parts;  /* No two are alike. */
  bool complete;      /* False if the pointer may also come from memory, or from another module. */
  Words intermediate; /* The pointers on the way, from the one asked about to the variables. */
} PointerTargets;

/* Follows access chains, copies, texel pointers, phis, selects, parameters and returned pointers.
 * A null pointer has no target, nor has a parameter of a function that nothing calls. */
PointerTargets find_pointer_targets(const Module *module, Id pointer);
/* Whether all targets are known, and no two are in different variables. */
bool is_within_one_variable(const PointerTargets *targets);
void pointer_targets_free(PointerTargets *targets);

#endif
