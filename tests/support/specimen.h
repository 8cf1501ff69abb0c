/* A built-in seed and a variant of it, for tests that look at what the generator makes. */
#ifndef SPVMORPH_TESTS_SUPPORT_SPECIMEN_H
#define SPVMORPH_TESTS_SUPPORT_SPECIMEN_H

#include "fuzz/engine/generate.h"

/* It points into itself. */
typedef struct {
  Sequence sequence;
  Variant seed;
  Growth growth;
} Specimen;

/* Loads the seed without its facts if `bare`. The variant has no steps yet, and is
 * not validated. */
void specimen_init(Specimen *specimen, const char *name, bool bare);
/* Starts the variant afresh. `counts` may be null. */
const Variant *specimen_grow(Specimen *specimen, GenerateOptions options, KindCounts *counts);
void specimen_free(Specimen *specimen);

#endif
