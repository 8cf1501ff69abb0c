/* The capabilities that the user lets steps add. */
#ifndef SPVMORPH_TRANSFORMS_CAPABILITIES_ALLOWANCE_H
#define SPVMORPH_TRANSFORMS_CAPABILITIES_ALLOWANCE_H

#include "transforms/core/variant.h"

/* Appends a line to `warnings` instead if it can never be added to this module. */
void allow_capability(Variant *variant, const char *name, Text *warnings);
/* Whether it is allowed, or comes with one that is. */
bool may_gain_capability(const Variant *variant, uint32_t capability);

#endif
