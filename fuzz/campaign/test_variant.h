/* Gives a target a variant, files what comes of it, and notes what that has covered. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_TEST_VARIANT_H
#define SPVMORPH_FUZZ_CAMPAIGN_TEST_VARIANT_H

#include "fuzz/campaign/trial.h"

/* The trial is usable. Afterwards it still is if the variant has got through. */
void test_variant(Trial *trial);

#endif
