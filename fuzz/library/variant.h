/* What lies behind the public header's variant. */
#ifndef SPVMORPH_FUZZ_LIBRARY_VARIANT_H
#define SPVMORPH_FUZZ_LIBRARY_VARIANT_H

#include "fuzz/library/spvmorph.h"
#include "fuzz/mutate/mutator.h"

/* One that a fuzzer lends to spvmorph_test is just this, and owns only its encoding. */
struct SpvmorphVariant {
  Sample sample;
  Text *encoding; /* Empty until spvmorph_sequence is called. */
};

#endif
