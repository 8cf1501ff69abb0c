/* Takes what a task has found into the campaign's ledger and folder. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_COMMIT_TASK_H
#define SPVMORPH_FUZZ_CAMPAIGN_COMMIT_TASK_H

#include "fuzz/campaign/task.h"

/* Both fail, with the ledger as it was, if a folder cannot be written. */
bool commit_round(const Task *task, const Seed *seed, Store *store, Ledger *ledger,
                  Map *seed_results, Error *error);
/* `index` is the finding's in the ledger. */
bool commit_revisit(const Task *task, uint32_t index, Store *store, Ledger *ledger, Error *error);

#endif
