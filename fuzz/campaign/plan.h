/* What a campaign is asked to do, and the rounds that follow from that.
 *
 * A round grows one variant from one seed, and gives it to every target after each stage. All its
 * choices follow from the plan, the random seed and its number. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_PLAN_H
#define SPVMORPH_FUZZ_CAMPAIGN_PLAN_H

#include "fuzz/campaign/seeds.h"
#include "fuzz/campaign/store.h"
#include "fuzz/engine/generate.h"
#include "fuzz/targets/process.h"
#include "fuzz/targets/target.h"

enum { MAX_TARGETS = 32 };

typedef struct {
  const char *folder, *version;
  SeedSet seeds;
  DonorSet donors; /* Those of `generation`. */
  Targets targets;
  Limits limits;

  GenerateOptions generation; /* Its random seed is the campaign's. */
  bool prefers_stored_seed;
  uint32_t shard, shard_count;
  uint32_t stage; /* Steps. */
  Validation validation;
  const Binding *scratch_buffer; /* May be null. */
  Strings allowed_capabilities;
  bool inexact;
  bool inputs_supplied; /* Also to the targets that are not built in. */

  uint32_t jobs;
  double minimize_seconds;
  bool minimizes;
  /* Each is 0 for no limit. The last two count earlier runs too. */
  double seconds, total_seconds;
  uint64_t variants;
} Plan;

typedef struct {
  uint32_t seed_index;
  /* A copy that shares its seed and facts with the plan, and so is never freed. */
  Sequence sequence;
  GenerateOptions generation;
  Random random; /* For recipes. */
} Round;

Round plan_round(const Plan *plan, const Progress *progress, uint64_t number);

static inline uint32_t stages_per_round(const Plan *plan) {
  return (plan->generation.steps + plan->stage - 1) / plan->stage;
}

/* Null if the plan has none of that name. */
const Target *target_named(const Plan *plan, const char *name);

#endif
