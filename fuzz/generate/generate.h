/* Chooses random steps. The same seeds and options give the same steps on every machine. */
#ifndef SPVMORPH_FUZZ_GENERATE_GENERATE_H
#define SPVMORPH_FUZZ_GENERATE_GENERATE_H

#include "fuzz/replay/growth.h"

typedef struct {
  uint64_t random_seed;
  uint32_t steps;
  bool excluded[KIND_COUNT];
  double seconds; /* 0 for no limit. */
} GenerateOptions;

typedef enum {
  STOP_DONE,
  STOP_NOTHING_APPLIES,
  STOP_OUT_OF_IDS,
  STOP_OUT_OF_TIME,
  STOP_REJECTED
} Stop;

typedef struct {
  uint32_t attempts[KIND_COUNT], successes[KIND_COUNT];
} KindCounts;

/* Adds steps, whose messages go into `arena`, and adds to `counts`, which may be null. */
Stop generate(Growth *growth, const GenerateOptions *options, Arena *arena, KindCounts *counts);

const char *describe_stop(Stop stop);

#endif
