/* The global variables that atomic instructions reach, and where in them: what a consumer whose IR
 * has atomic types must retype. */
#ifndef SPVMORPH_IR_ATOMIC_GLOBALS_H
#define SPVMORPH_IR_ATOMIC_GLOBALS_H

#include "ir/pointers.h"

typedef struct {
  /* Sorted by variable and then by path, with no two alike. A path holds the members of structs,
   * and UNKNOWN_INDEX, for "any", in place of every other index. A texel's ends at its image. */
  ARRAY(Part) parts;
  /* In the module's order, the handles of the atomics that may reach other memory too: their
   * pointer may be loaded, made from an integer, or passed in from outside the module. */
  Words untraced;
} AtomicGlobals;

AtomicGlobals find_atomic_globals(const Module *module);
void atomic_globals_free(AtomicGlobals *globals);

#endif
