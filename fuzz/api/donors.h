/* What lies behind the public header's donors. */
#ifndef SPVMORPH_FUZZ_API_DONORS_H
#define SPVMORPH_FUZZ_API_DONORS_H

#include "fuzz/api/include/spvmorph.h"
#include "transforms/core/step.h"

/* For GenerateOptions: null for null. */
const Donors *import_donors(const SpvmorphDonors *donors);

#endif
