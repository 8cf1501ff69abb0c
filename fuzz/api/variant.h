/* What lies behind the public header's variant. */
#ifndef SPVMORPH_FUZZ_API_VARIANT_H
#define SPVMORPH_FUZZ_API_VARIANT_H

#include "fuzz/api/include/spvmorph.h"
#include "fuzz/engine/mutator.h"

/* One that a fuzzer lends to spvmorph_test is just this, and owns only its encoding. */
struct SpvmorphVariant {
  VariantView view;
  Text *encoding; /* Empty until spvmorph_sequence is called. */
};

#endif
