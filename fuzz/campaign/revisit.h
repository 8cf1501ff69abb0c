/* The task that takes a finding up again, to minimize it or to learn its key. It starts from the
 * finding's folder, so it is the same at once and after a restart. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_REVISIT_H
#define SPVMORPH_FUZZ_CAMPAIGN_REVISIT_H

#include "fuzz/campaign/task.h"

bool needs_revisit(const CampaignConfig *config, const LedgerEntry *entry);
/* Reports the entry again if there is news of it, with a folder only if its files have changed. */
void revisit_finding(Task *task, const LedgerEntry *entry);

#endif
