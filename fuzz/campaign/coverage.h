/* How far each target has come with each seed, and what kept it from going further. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_COVERAGE_H
#define SPVMORPH_FUZZ_CAMPAIGN_COVERAGE_H

#include "base/map.h"
#include "base/text.h"

/* Stored as numbers. Each includes those before it, from DEPTH_LOADED on. */
typedef enum {
  DEPTH_NONE, /* It has not come up since the seed or the target last changed. */
  DEPTH_UNREADABLE,
  DEPTH_LOADED,
  DEPTH_UNRECORDED, /* It gave variants in a folder of format 1, which does not say to whom. */
  DEPTH_TESTED,     /* The target took a variant, and passed or was blamed. */
  DEPTH_COMPARED,   /* What came of one was held against the seed's results. */
  DEPTH_COUNT
} Depth;

#define WRONG_ON_SEED "the bare seed already gets a wrong result"

/* The strings of a row in a Coverage belong to that. */
typedef struct {
  const char *target, *seed;
  uint64_t stamp; /* Of the seed's contents and the target's fingerprint. */
  Depth depth;
  const char *cause; /* Why it is no deeper. */
  bool unsaved;
} CoverageRow;

/* Zeroed, it is empty. */
typedef struct {
  ARRAY(CoverageRow) rows;
  Strings strings;
  Map row_index, string_index;
} Coverage;

/* Keeps the deeper of this and what was known of its target and seed. */
CoverageRow *coverage_add(Coverage *coverage, CoverageRow row);
void coverage_free(Coverage *coverage);

/* Seeds that got no further than `depth`, for one cause. */
typedef struct {
  Depth depth;
  const char *cause;
  uint64_t count;
  ARRAY(const char *) seeds; /* Empty for those that have not come up. */
} Shortfall;

typedef struct {
  uint64_t loaded, tested, compared;
  bool is_tested; /* Which a runner is not if it compiles, but declines to run anything. */
  ARRAY(Shortfall) shortfalls; /* The largest first. They point into the coverage. */
} TargetCoverage;

TargetCoverage coverage_of(const Coverage *coverage, const char *target, uint64_t corpus_size);
void target_coverage_free(TargetCoverage *coverage);

#endif
