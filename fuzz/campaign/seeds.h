/* The seeds of a campaign. The first few hundred are loaded at once. The others are only looked at,
 * and are loaded by each round that needs one. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_SEEDS_H
#define SPVMORPH_FUZZ_CAMPAIGN_SEEDS_H

#include "fuzz/engine/sequence.h"
#include "fuzz/engine/synthesis/synthesize.h"

typedef struct {
  const char *path;
  uint64_t hash;    /* Of the file and its inputs file, when the campaign started. */
  Sequence *loaded; /* Without steps; or null. */
  /* A family of synthesized programs is one seed, whatever their number. A round works on a copy
   * whose options name one of them, and nothing is remembered of that. */
  bool is_family;
  SynthesisOptions program;
  const char *reproducer; /* The file of one that is not of the corpus, but a finding's. */
} Seed;

/* Before a finding's name, it stands for the path of such a seed. */
#define REPRODUCER_PREFIX "finding:"

static inline bool is_reproducer_name(const char *name) {
  return starts_with(name, REPRODUCER_PREFIX);
}

typedef struct {
  const char *path, *reason;
  bool is_named; /* By the user, and not merely in a folder. */
} SkippedFile;

/* Zeroed but for the environment, which may be set, it is empty. */
typedef struct {
  Environment environment;
  Arena arena;
  ARRAY(Seed) list;
  Map index; /* From the hash of a path. */
  size_t loaded_bytes;
  uint32_t translated; /* How many are sources or in scripts, which take longer to load. */
  ARRAY(SkippedFile) skipped;
  Text warnings; /* A line for each doubt about the facts of a seed that is loaded. */
} SeedSet;

/* `path` is a module, a source or a script, a folder of them, "builtin:" for all the built-in
 * seeds, or "synthetic:". It fails only if there is no such thing. The folder `except` is passed
 * over. */
bool seeds_add(SeedSet *seeds, const char *path, const char *except, Error *error);
void seeds_free(SeedSet *seeds);

/* Its path, or the name of the one program that a family's copy stands for. */
void append_seed_name(const Seed *seed, Text *name);
/* Whether a module of that name is the seed of that path, or a program of that family. */
bool stands_for(const char *path, const char *name);
/* Null if there is none. */
const Seed *seed_named(const SeedSet *seeds, const char *path);
/* The seed's own sequence, or else `spare`, which is zeroed and needs freeing. Null on failure. */
const Sequence *sequence_of(const SeedSet *seeds, const Seed *seed, Sequence *spare, Text *warnings,
                            Error *error);

#endif
