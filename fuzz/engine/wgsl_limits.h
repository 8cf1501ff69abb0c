/* What WGSL has no counterpart for, so that its translators refuse it. */
#ifndef SPVMORPH_FUZZ_ENGINE_WGSL_LIMITS_H
#define SPVMORPH_FUZZ_ENGINE_WGSL_LIMITS_H

#include "fuzz/engine/ingredients.h"

/* For a lone variant, which has no campaign to learn them in. The caller frees them. */
Triggers wgsl_limits(void);

#endif
