/* The seeds of a campaign. They are read once, so that their files may change while it runs. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_SEEDS_H
#define SPVMORPH_FUZZ_CAMPAIGN_SEEDS_H

#include "fuzz/engine/sequence.h"

typedef struct {
  const char *path, *reason;
} SkippedFile;

/* Zeroed but for the environment, which may be set, it is empty. */
typedef struct {
  Environment environment;
  Arena arena;
  ARRAY(Sequence) sequences; /* Without steps. Each goes by its seed_source. */
  ARRAY(SkippedFile) skipped;
  Text warnings; /* A line for each doubt about a seed's facts. */
} SeedSet;

/* `path` is a module, a folder of them, or "builtin:" for all the built-in seeds. It fails only if
 * there is no such thing. The folder `except` is passed over. */
bool seeds_add(SeedSet *seeds, const char *path, const char *except, Error *error);
void seeds_free(SeedSet *seeds);

#endif
