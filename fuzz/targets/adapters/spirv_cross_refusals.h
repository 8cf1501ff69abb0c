/* How SPIRV-Cross says that a language, or its own support for it, has a limit, apart from "not
 * supported" and the like. The target and the libFuzzer harness share this. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTERS_SPIRV_CROSS_REFUSALS_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTERS_SPIRV_CROSS_REFUSALS_H

static const char *const spirv_cross_refusals[] = {
    "require",
    "Need ",
    "Only ",
    "an only",
    "only available",
    "is supported",
    "are supported",
    "must be",
    "must point",
    "must come",
    "does not exist in",
    "MSL cannot",
    "annot express",
    "annot be expressed",
    "annot represent",
    "be flattened",
    "Cannot flatten",
    "Cannot declare",
    "Cannot emit",
    "Cannot implement",
    "Cannot load",
    "Cannot pack",
    "Cannot perform",
    "Cannot query",
    "Cannot trivially",
    "Cannot use",
};

#endif
