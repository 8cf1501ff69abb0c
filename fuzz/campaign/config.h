/* What a campaign is asked to do. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_CONFIG_H
#define SPVMORPH_FUZZ_CAMPAIGN_CONFIG_H

#include <string.h>

#include "fuzz/campaign/finding/known.h"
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
  uint64_t fingerprints[MAX_TARGETS];
  Limits limits;
  Known known;

  GenerateOptions generation; /* Its random seed is the campaign's. */
  bool prefers_stored_random_seed;
  uint32_t shard, shard_count;
  uint32_t stage;        /* Steps; or 0 to leave that to the scheduler. */
  bool has_fixed_length; /* Else the steps of `generation` are only the usual number. */
  bool learns;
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

/* Null if there is none of that name. */
static inline const Target *target_named(const CampaignConfig *config, const char *name) {
  FOR_EACH (const Target, target, config->targets) {
    if (strcmp(target->name, name) == 0) return target;
  }
  return NULL;
}

/* Coverage holds for as long as this stays the same. */
static inline uint64_t coverage_stamp(const CampaignConfig *config, uint32_t target,
                                      const Seed *seed) {
  return mix_bits(config->fingerprints[target]) ^ seed->hash;
}

#endif
