/* One call of the mutator, in a form that can be saved and run again. */
#ifndef SPVMORPH_FUZZ_API_LIBFUZZER_MUTATOR_CALL_H
#define SPVMORPH_FUZZ_API_LIBFUZZER_MUTATOR_CALL_H

#include "fuzz/engine/mutator.h"

typedef struct {
  FuzzerInput input;
  FuzzerInput partner; /* Its bytes are null unless this is a crossover. */
  uint32_t random_seed;
  size_t max_size;
} MutatorCall;

VariantView run_mutator_call(Mutator *mutator, const MutatorCall *call, Text *output);

/* Appends the line "mutate|cross-over RANDOM_SEED MAX_SIZE INPUT_SIZE", then both inputs. */
void encode_mutator_call(const MutatorCall *call, Text *contents);
/* The call points into `contents`. */
bool decode_mutator_call(const Text *contents, MutatorCall *call, Error *error);

#endif
