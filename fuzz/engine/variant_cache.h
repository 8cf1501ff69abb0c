/* A mutator's current variant, with a cache of seeds and of the variants that some prefixes of
 * sequences give, so that little is replayed and nothing is validated twice in a row. */
#ifndef SPVMORPH_FUZZ_ENGINE_VARIANT_CACHE_H
#define SPVMORPH_FUZZ_ENGINE_VARIANT_CACHE_H

#include "fuzz/engine/generate.h"
#include "fuzz/engine/mutator.h"

enum { SEEDS_KEPT = 128, SNAPSHOTS_KEPT = 64 };

typedef struct {
  uint64_t key; /* Of what it was read from; 0 if the slot is free. */
  PreparedSeed *prepared;
  uint64_t seed_hash; /* The hash of its encoding without steps, */
  size_t size;        /* and the size of that. Neither counts the recipe. */
} SeedSlot;

typedef struct {
  uint64_t prefix_hash; /* The hash of the seed and the steps; 0 if the slot is free. */
  bool is_validated;
  Variant variant;
} Snapshot;

/* Zeroed, it is empty. */
typedef struct {
  SeedSlot seeds[SEEDS_KEPT];
  uint32_t next_seed;
  Snapshot snapshots[SNAPSHOTS_KEPT];

  /* What is growing now. */
  const SeedSlot *current;
  Growth growth;
  uint64_t prefix_hash;
  bool is_validated;
} VariantCache;

void variant_cache_free(VariantCache *cache);

/* The steps and the recipe of a sequence, which live in `arena`. False, with neither, for anything
 * else. */
bool unpack_input(FuzzerInput input, Arena *arena, Steps *steps, Strings *recipe);
/* Makes an input's seed the current one, gives that the input's recipe, and gives its steps
 * likewise. False if it is no input. */
bool variant_cache_open(VariantCache *cache, FuzzerInput input, Arena *arena, Steps *steps,
                        Error *error);
/* The same for a built-in seed, with its facts, or a synthesized one. It has no recipe. */
bool variant_cache_open_named(VariantCache *cache, const char *name);

static inline Strings *current_recipe(const VariantCache *cache) {
  return &cache->current->prepared->sequence.recipe;
}

/* Starts again from the seed, and applies those of the first `count` steps that can be. The steps
 * are not the growth's own. */
void variant_cache_rewind(VariantCache *cache, const Steps *steps, uint32_t count);
/* Applies a step if it can, as apply_step does. Only a step that `is_new` is validated. */
bool variant_cache_apply(VariantCache *cache, StepMessage *step, bool is_new, const char **refusal);
/* Adds random steps as generate does, and validates each. */
void variant_cache_generate(VariantCache *cache, const GenerateOptions *options, Arena *arena);
/* Sees that the variant is validated and written. */
VariantView variant_cache_finish(VariantCache *cache);

#endif
