/* Giving a function a single return, outside all constructs. */
#ifndef SPVMORPH_TRANSFORMS_REGIONS_RETURNS_H
#define SPVMORPH_TRANSFORMS_REGIONS_RETURNS_H

#include "transforms/core/step.h"

/* The function's one reachable return, if that is in no construct; else 0. */
Handle sole_return(const Module *module, Id function);

/* The body goes in a loop or a switch, and each reachable return becomes a break from it. */
bool can_unify_returns(const Step *step, Id function, bool in_switch);
void unify_returns(Step *step, Id function, bool in_switch);

#endif
