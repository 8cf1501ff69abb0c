/* What a task does. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_WORK_H
#define SPVMORPH_FUZZ_CAMPAIGN_WORK_H

#include "fuzz/campaign/task.h"

void play_round(Task *task, Round *round);
/* Reports the entry again, minimized, from what its folder holds. */
void minimize_finding(Task *task, const Entry *entry);

/* For the campaign's own process: these report a task that died while doing what its
 * output says. */
void report_round_crash(Task *task, const Round *round, const char *cause);
void report_minimizer_crash(Task *task, const Entry *entry, const char *cause);

#endif
