/* Reports a task that died, as a fault of ours. This runs in the campaign's own process, which has
 * only the task's output to tell it how far the task had come. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_TASK_CRASH_H
#define SPVMORPH_FUZZ_CAMPAIGN_TASK_CRASH_H

#include "fuzz/campaign/scheduler.h"
#include "fuzz/campaign/task.h"

void report_round_crash(Task *task, const RoundPlan *plan, const char *cause);
void report_revisit_crash(Task *task, const LedgerEntry *entry, const char *cause);

#endif
