/* A step may put a call of a live-safe function anywhere, even between the instructions that an
 * earlier step added. That matters to kinds that keep a value in Private memory for a while. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_LIVE_SAFE_H
#define SPVMORPH_TRANSFORMS_SHARED_LIVE_SAFE_H

#include "transforms/core/step.h"

/* Whether a live-safe function, or one that it calls, names the variable or calls the function. */
bool is_used_by_live_safe_code(const Step *step, Id id);
/* Whether a function may keep a value in a new Private variable. */
bool may_use_private(const Step *step, Id function);

#endif
