/* Where a mutator grows its variants. It remembers seeds, and the variants that some prefixes of
 * sequences give, so that little is replayed and nothing is validated twice in a row. */
#ifndef SPVMORPH_FUZZ_ENGINE_VARIANT_CACHE_H
#define SPVMORPH_FUZZ_ENGINE_VARIANT_CACHE_H

#include "fuzz/engine/generate.h"
#include "fuzz/engine/mutator.h"

enum { STOCKS_KEPT = 128, SNAPSHOTS_KEPT = 64 };

typedef struct {
  uint64_t key; /* Of what it was read from; 0 if the slot is free. */
  Stock *stock;
  uint64_t identity; /* The hash of its encoding without steps, */
  size_t size;       /* and the size of that. */
} StockSlot;

typedef struct {
  uint64_t history; /* The hash of the seed and the steps; 0 if the slot is free. */
  bool is_validated;
  Variant variant;
} Snapshot;

/* Zeroed, it is empty. */
typedef struct {
  StockSlot stocks[STOCKS_KEPT];
  uint32_t next_stock;
  Snapshot snapshots[SNAPSHOTS_KEPT];

  /* What is growing now. */
  const StockSlot *current;
  Growth growth;
  uint64_t history;
  bool is_validated;
} Nursery;

void nursery_free(Nursery *nursery);

/* The steps of a sequence, which live in `arena`. False, with no steps, for anything else. */
bool unpack_steps(Input input, Arena *arena, Steps *steps);
/* Makes an input's seed the current one, and gives its steps likewise. False if it is no input. */
bool nursery_open(Nursery *nursery, Input input, Arena *arena, Steps *steps, Error *error);
/* The same for a built-in seed, with its facts. */
bool nursery_open_builtin(Nursery *nursery, size_t index);

/* Starts again from the seed, and applies those of the first `count` steps that can be. The steps
 * are not the growth's own. */
void nursery_rewind(Nursery *nursery, const Steps *steps, uint32_t count);
/* Applies a step if it can, as apply_step does. Only a step that `is_new` is validated. */
bool nursery_offer(Nursery *nursery, StepMessage *step, bool is_new, const char **refusal);
/* Adds random steps as generate does, and validates each. */
void nursery_generate(Nursery *nursery, const GenerateOptions *options, Arena *arena);
/* Sees that the variant is validated and written. */
Sample nursery_finish(Nursery *nursery);

#endif
