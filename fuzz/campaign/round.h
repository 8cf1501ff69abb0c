/* Carries out a plan: grow, execute, judge, confirm, record. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_ROUND_H
#define SPVMORPH_FUZZ_CAMPAIGN_ROUND_H

#include "fuzz/campaign/scheduler.h"
#include "fuzz/campaign/task.h"

void run_round(Task *task, RoundPlan *plan);

#endif
