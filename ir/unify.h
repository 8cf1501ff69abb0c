/* Comparing and unifying declarations that say the same thing twice, as linkers and code generators
 * leave them. */
#ifndef SPVMORPH_IR_UNIFY_H
#define SPVMORPH_IR_UNIFY_H

#include "ir/module.h"

/* These two put the first difference that they find in `difference`, in words about "them". */

/* Sees through decoration groups. `except` may be ANY_DECORATION, to pass over none. */
bool have_same_decorations(const Module *module, Id a, Id b, uint32_t except, Error *difference);
/* The same type, or arrays, structs or pointers with equal parts, lengths and decorations. */
bool are_equal_types(const Module *module, Id a, Id b, Error *difference);
/* Of two ids of equal types. A specialization constant equals only itself. */
bool are_equal_constants(const Module *module, Id a, Id b);

/* Makes one of two equal types, or of two global variables of equal types, and returns it: the one
 * that is declared first. The other's uses go to it, and so do its names where it has none. The
 * other's decorations are dropped. Equal types that they are made of become one as well. An
 * interface that listed both variables is left with a repeat. */
Id unify(Module *module, Id a, Id b);

#endif
