/* Turns the public header's options into the engine's. */
#ifndef SPVMORPH_FUZZ_API_IMPORT_OPTIONS_H
#define SPVMORPH_FUZZ_API_IMPORT_OPTIONS_H

#include "fuzz/api/include/spvmorph.h"
#include "fuzz/engine/donors.h"
#include "fuzz/engine/generate.h"

struct SpvmorphDonors {
  DonorSet set;
};

/* Fills an empty sequence, apart from its seed and steps. Null options are the default ones. */
bool import_options(const SpvmorphOptions *given, Sequence *sequence, GenerateOptions *generation,
                    Error *error);

#endif
