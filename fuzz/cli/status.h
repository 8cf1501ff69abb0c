/* Shows a campaign's progress on stderr: a panel that is redrawn on a terminal, else
 * plain lines. */
#ifndef SPVMORPH_FUZZ_CLI_STATUS_H
#define SPVMORPH_FUZZ_CLI_STATUS_H

#include "fuzz/campaign/campaign.h"
#include "fuzz/cli/cli.h"

typedef struct {
  const CampaignConfig *config;
  const Campaign *campaign;
  const Ledger *ledger;
  bool quiet, is_live, told_of_end, told_of_skips;
  uint32_t told;       /* LedgerEntries. */
  uint32_t warned;     /* Bytes of the campaign's warnings. */
  uint32_t panel_size; /* The lines that are on the screen. */
  double next_seconds;
} StatusScreen;

StatusScreen status_start(const CampaignArgs *args, const CampaignConfig *config,
                          const Campaign *campaign, const Ledger *ledger);
/* Says what is new, and the progress if that is due. */
void status_show(StatusScreen *status);
/* Takes the panel away, so that something else can be printed. */
void status_clear(StatusScreen *status);
void status_end(StatusScreen *status);

/* Each file that the user named gets a warning, and all others share one. */
void say_skipped_seeds(const SeedSet *seeds);

#endif
