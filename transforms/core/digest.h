/* Folding values into one word, so that an optimizer must keep them for as long as that is used. */
#ifndef SPVMORPH_TRANSFORMS_CORE_DIGEST_H
#define SPVMORPH_TRANSFORMS_CORE_DIGEST_H

#include "ir/builder.h"

typedef struct {
  Builder *builder;
  Id word;             /* A u32 that depends on the scalars so far; 0 before the first. */
  uint32_t parts_left; /* How many more members of composites may be taken in. */
} Digest;

/* Passes over what is no plain value. Defined, finite values give a defined word. */
void digest_value(Digest *digest, Id value);

#endif
