/* Runs a campaign: starts tasks, records what they found, and keeps the folder up to date.
 *
 * While a campaign is open it takes SIGINT, SIGTERM and SIGHUP, as a request to stop at once. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_CAMPAIGN_H
#define SPVMORPH_FUZZ_CAMPAIGN_CAMPAIGN_H

#include "fuzz/campaign/config.h"

typedef struct Campaign Campaign;

typedef struct {
  uint64_t random_seed;
  bool resumed;
  double seconds;               /* Of this run. */
  uint64_t rounds, variants;    /* Of this run. */
  uint32_t minimizing, waiting; /* Findings. */
  bool winding_down;            /* No more rounds will start. */
  bool fruitless;               /* That is because no seed gives a variant for any target. */
  int signal;                   /* The one that stopped it, or 0. */
  bool failed;                  /* It stopped because of `error`: a full disk, for instance. */
  bool target_broke;            /* That is the error. */
  Error error;
  Text warnings; /* A line for each doubt about a seed that was loaded late. It only grows. */
} CampaignState;

/* Fills the empty ledger from the campaign's folder. Both must outlive the campaign. Null
 * on failure. */
Campaign *campaign_open(const CampaignConfig *config, Ledger *ledger, Error *error);
/* Works for a fraction of a second. Once it returns false, no task is left and all is saved. */
bool campaign_advance(Campaign *campaign);
const CampaignState *campaign_state(const Campaign *campaign);
/* A line for a person about what a job is doing. Appends nothing if it is idle. */
void describe_job(const Campaign *campaign, uint32_t job, Text *text);
void campaign_close(Campaign *campaign);

#endif
