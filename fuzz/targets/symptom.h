/* How a wrong result shows. All have one signature, so this is what keeps a minimizer from trading
 * a difference in an output for undefined behaviour that nobody could observe. */
#ifndef SPVMORPH_FUZZ_TARGETS_SYMPTOM_H
#define SPVMORPH_FUZZ_TARGETS_SYMPTOM_H

#include "fuzz/oracle/expectation.h"
#include "fuzz/targets/signature.h"

/* The strongest: an output is different or undefined. */
#define WRONG_OUTPUT_SYMPTOM "a wrong output"

/* For an output that disagrees with the expectation, as check_module has explained. */
Signature symptom_of(Expectation *expectation, const Module *output, const char *explanation);

#endif
