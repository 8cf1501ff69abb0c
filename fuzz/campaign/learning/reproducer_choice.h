/* A finding's reproducer makes a good seed. It is tiny, and has little but a shape that one pass
 * got wrong, which others often do too. It may have undefined behaviour, so only an optimizer gets
 * it, and what that computes is not looked at. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_LEARNING_REPRODUCER_CHOICE_H
#define SPVMORPH_FUZZ_CAMPAIGN_LEARNING_REPRODUCER_CHOICE_H

#include "fuzz/campaign/scheduler.h"

/* Gives the round a reproducer for its seed, as often as that has paid. */
void consider_reproducers(const CampaignConfig *config, const Ledger *ledger, RoundPlan *plan);

#endif
