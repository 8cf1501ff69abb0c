/* Edits that may make a module undefined where one run on the interpreter does not show it: on
 * other inputs, in a larger dispatch, or by a rule that it does not model. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_LATENT_UB_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_LATENT_UB_H

#include "ir/module.h"

/* The two are valid, and have the same handles. */
bool adds_latent_ub(const Module *edited, const Module *original);

#endif
