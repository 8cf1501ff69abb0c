/* One call of the mutator, in a form that can be saved and run again. */
#ifndef SPVMORPH_FUZZ_API_LIBFUZZER_MUTATION_H
#define SPVMORPH_FUZZ_API_LIBFUZZER_MUTATION_H

#include "fuzz/engine/mutator.h"

typedef struct {
  Input input;
  Input partner; /* Its bytes are null unless this is a crossover. */
  uint32_t random_seed;
  size_t max_size;
} Mutation;

Sample run_mutation(Mutator *mutator, const Mutation *mutation, Text *output);

/* Appends the line "mutate|cross-over RANDOM_SEED MAX_SIZE INPUT_SIZE", then both inputs. */
void encode_mutation(const Mutation *mutation, Text *contents);
/* The mutation points into `contents`. */
bool decode_mutation(const Text *contents, Mutation *mutation, Error *error);

#endif
