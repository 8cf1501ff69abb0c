/* Chooses random steps. The same seeds and options give the same steps on every machine. */
#ifndef SPVMORPH_FUZZ_ENGINE_GENERATE_H
#define SPVMORPH_FUZZ_ENGINE_GENERATE_H

#include "fuzz/engine/donors.h"
#include "fuzz/engine/growth.h"
#include "fuzz/engine/ingredients.h"

typedef struct {
  uint64_t random_seed;
  uint32_t steps;
  bool excluded[KIND_COUNT];
  bool all_kinds;       /* Enables all the others, not a random subset. */
  double seconds;       /* 0 for no limit. */
  uint32_t max_growth;  /* No step starts once this many instructions were added; 0 for no limit. */
  Triggers avoided;     /* A step that completes one is taken back. They are borrowed. */
  const Donors *donors; /* Null for the built-in seeds. */
} GenerateOptions;

typedef enum {
  STOP_DONE,
  STOP_NOTHING_APPLIES,
  STOP_OUT_OF_IDS,
  STOP_TOO_LARGE,
  STOP_OUT_OF_TIME,
  STOP_REJECTED
} StopReason;

typedef struct {
  uint32_t attempts[KIND_COUNT], successes[KIND_COUNT];
} KindCounts;

/* Adds steps, whose messages go into `arena`, and adds to `counts`, which may be null. */
StopReason generate(Growth *growth, const GenerateOptions *options, Arena *arena,
                    KindCounts *counts);

/* A variant uses a random subset of the kinds, in its own proportions: features that are left out
 * cannot mask a bug in the others. A kind that fails is tried less until others make progress. */
typedef struct {
  uint32_t full[KIND_COUNT], current[KIND_COUNT];
} KindWeights;

/* For growing in stages, which gives the same steps as growing at once. */
typedef struct {
  const GenerateOptions *options;
  Random random;
  KindWeights weights;
  double deadline;
} Generator;

Generator generator_start(const GenerateOptions *options);
/* As generate, with `steps` in place of the options'. */
StopReason generate_more(Generator *generator, Growth *growth, uint32_t steps, Arena *arena,
                         KindCounts *counts);

const char *describe_stop(StopReason stop);

#endif
