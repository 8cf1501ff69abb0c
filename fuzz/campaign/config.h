/* What a campaign is asked to do, and the rounds that follow from that.
 *
 * A round grows one variant from one seed, and gives it to every target after each stage. All its
 * choices follow from the config, the random seed and its number. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_CONFIG_H
#define SPVMORPH_FUZZ_CAMPAIGN_CONFIG_H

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
} CampaignConfig;

typedef struct {
  uint32_t seed_index;
  /* A copy that shares its seed and facts with the config, and so is never freed. */
  Sequence sequence;
  GenerateOptions generation;
  Random random; /* For recipes. */
} Round;

Round plan_round(const CampaignConfig *config, const Progress *progress, uint64_t number);

static inline uint32_t stages_per_round(const CampaignConfig *config) {
  return (config->generation.steps + config->stage - 1) / config->stage;
}

/* Null if the config has none of that name. */
const Target *target_named(const CampaignConfig *config, const char *name);

#endif
