/* Tells steering and the sharing of effort what a round has shown. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_LEARNING_FEEDBACK_H
#define SPVMORPH_FUZZ_CAMPAIGN_LEARNING_FEEDBACK_H

#include "fuzz/campaign/scheduler.h"

/* The round is committed. Before that, the ledger had `earlier_entries`. */
void learn_from_round(Scheduler *scheduler, const RoundPlan *plan, const TaskOutput *output,
                      uint32_t earlier_entries);

#endif
