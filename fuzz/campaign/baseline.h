/* Gives a target the bare seed, which decides whether and how it is tested on variants. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_BASELINE_H
#define SPVMORPH_FUZZ_CAMPAIGN_BASELINE_H

#include "fuzz/campaign/trial.h"

/* Sets the trial's `is_usable`, its witness, and what its setup ignores. */
void take_baseline(Trial *trial);
/* The same if the campaign remembers how the seed did under the recipe; else it assumes the best.
 */
void recall_baseline(Trial *trial);
/* Has the seed tried again when it next comes up: the target may have come to fail on it. */
void doubt_baseline(const Trial *trial);

#endif
