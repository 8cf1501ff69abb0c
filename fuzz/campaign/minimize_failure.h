/* Shrinks the steps and the recipe of a confirmed failure, and reduces its module. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_MINIMIZE_FAILURE_H
#define SPVMORPH_FUZZ_CAMPAIGN_MINIMIZE_FAILURE_H

#include "fuzz/campaign/failing_variant.h"

/* It goes on from the reduced module, if there is one. The failure stays confirmed, unless a fault
 * of ours comes to light. */
void minimize_failure(FailingVariant *failing, double seconds);

#endif
