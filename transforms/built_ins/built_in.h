/* What the kinds for built-in variables share. */
#ifndef SPVMORPH_TRANSFORMS_BUILT_INS_BUILT_IN_H
#define SPVMORPH_TRANSFORMS_BUILT_INS_BUILT_IN_H

#include "ir/built_ins.h"
#include "transforms/core/pick.h"

/* An input that is decorated with BuiltIn, perhaps with Flat, and with nothing else. Others, such
 * as Sample, would change what an entry point does that came to list it. */
bool is_bare_input(const Module *module, const BuiltIn *built_in);

#endif
