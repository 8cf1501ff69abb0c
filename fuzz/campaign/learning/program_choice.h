/* Passes over most synthesized programs that would meet a known bug under any recipe. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_LEARNING_PROGRAM_CHOICE_H
#define SPVMORPH_FUZZ_CAMPAIGN_LEARNING_PROGRAM_CHOICE_H

#include "fuzz/campaign/scheduler.h"

/* For a round on a family that is not blind. `drawn` gets each new program before it is made, so
 * that a crash of the synthesizer can be reported. */
void steer_program(RoundPlan *plan, SynthesisOptions *drawn);

#endif
