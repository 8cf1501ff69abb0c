/* Names a wrong result. Nothing in the difference itself tells of its cause, so the name is what
 * the reduced case cannot do without, as in "wrong result from --ccp on OpSDiv, OpSNegate". */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_WRONG_RESULT_H
#define SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_WRONG_RESULT_H

#include "fuzz/campaign/failing_variant.h"

/* The name of its seed follows. */
#define UNREDUCED_SIGNATURE WRONG_RESULT_SIGNATURE ", not reduced, of "

Signature reduced_signature(const Reproducer *reduced, const Needs *needs);
Signature unreduced_signature(const char *seed);
/* Sets the signature of one that minimize_failure has had. Until it is reduced, it goes by its
 * seed. */
void name_wrong_result(FailingVariant *failing);

/* Whether the module has all the operations that the signature of a wrong result names. */
bool may_be_case_of(const Module *module, const char *signature);

#endif
