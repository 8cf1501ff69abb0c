/* Brings a ledger that was stored in format 1 to the present one. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_MIGRATE_LEDGER_H
#define SPVMORPH_FUZZ_CAMPAIGN_MIGRATE_LEDGER_H

#include "fuzz/campaign/ledger.h"

/* Targets get labels, and findings their versions. A finding keeps its folder and its signature,
 * and is left without a key until it has been run again. All of the ledger is then unsaved. */
void migrate_ledger(Ledger *ledger);

/* The stamp of a migrated row of coverage: all that format 1 knew of a target. */
uint64_t migrated_stamp(const char *definition, const char *version);

#endif
