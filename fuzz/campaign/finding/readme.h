/* The README.md of an entry: Markdown that is ready for a bug tracker. Whatever came
 * from a user or a target stands in code spans and blocks that it cannot end. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FINDING_README_H
#define SPVMORPH_FUZZ_CAMPAIGN_FINDING_README_H

#include "fuzz/campaign/finding/amber_case.h"

void write_case_readme(const FailingVariant *failing, const LedgerEntry *entry,
                       const char *assembly, const char *command, const AmberCase *amber,
                       Text *page);
void write_fault_readme(const CampaignConfig *config, const LedgerEntry *entry, const char *command,
                        Text *page);

#endif
