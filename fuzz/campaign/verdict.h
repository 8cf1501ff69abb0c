/* Whether a campaign has tested a target, as the target and the corpus now are. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_VERDICT_H
#define SPVMORPH_FUZZ_CAMPAIGN_VERDICT_H

#include "fuzz/campaign/config.h"

/* At the start of a run: forgets the coverage of targets that were replaced, and of seeds that have
 * changed or gone. */
void refresh_coverage(const CampaignConfig *config, Ledger *ledger);

/* From the best to the worst. */
typedef enum {
  TARGET_TESTED,
  TARGET_FAILS_ON_SEEDS, /* It works, but findings on bare seeds have kept it from all variants. */
  TARGET_UNTESTED,
} TargetVerdict;

/* Unless it was tested, appends a line for each of the chief causes. */
TargetVerdict verdict_on(const Ledger *ledger, const Target *target, Text *causes);

#endif
