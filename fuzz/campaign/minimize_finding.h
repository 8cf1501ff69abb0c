/* The task that minimizes a finding. It starts from the finding's folder, so it is the same at once
 * and after a restart. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_MINIMIZE_FINDING_H
#define SPVMORPH_FUZZ_CAMPAIGN_MINIMIZE_FINDING_H

#include "fuzz/campaign/task.h"

/* Reports the entry again, minimized. */
void minimize_finding(Task *task, const LedgerEntry *entry);

#endif
