/* Takes what a task has found into the campaign's ledger and folder. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_COMMIT_TASK_H
#define SPVMORPH_FUZZ_CAMPAIGN_COMMIT_TASK_H

#include "fuzz/campaign/task.h"

/* `seed` is that of a round, and null for a task that minimized. It fails, with the ledger as it
 * was, if a folder cannot be written. */
bool commit_task(const Task *task, const char *seed, Store *store, Ledger *ledger,
                 Map *seed_results, Error *error);

#endif
