/* The user's own patterns for what is unsupported, and for what the signature is. */
#ifndef SPVMORPH_FUZZ_TARGETS_PATTERNS_H
#define SPVMORPH_FUZZ_TARGETS_PATTERNS_H

#include "fuzz/targets/result.h"
#include "fuzz/targets/target.h"

/* Changes the type or the signature of a result, if a line of the message behind it matches. */
void apply_patterns(const Target *target, const char *message, Result *result);

#endif
