/* Gives a target the bare seed, which decides whether and how it is tested on variants. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_BASELINE_H
#define SPVMORPH_FUZZ_CAMPAIGN_BASELINE_H

#include "fuzz/campaign/trial.h"

/* Sets the trial's `is_usable`, its witness, and what its setup ignores. */
void take_baseline(Trial *trial);

#endif
