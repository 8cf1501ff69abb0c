/* A seed that is ready for many variants to grow from: read, validated and analysed once. */
#ifndef SPVMORPH_FUZZ_ENGINE_PREPARED_SEED_H
#define SPVMORPH_FUZZ_ENGINE_PREPARED_SEED_H

#include "fuzz/engine/sequence.h"
#include "fuzz/oracle/expectation.h"

/* It points into itself, so it must not be moved. */
typedef struct {
  Sequence sequence;
  Variant seed;
  Expectation expectation;
} PreparedSeed;

/* As sequence_decode, but a sequence that does not hold its seed is refused. */
bool decode_sequence_with_seed(Sequence *sequence, const Text *contents, Error *error);

/* It is zeroed but for its sequence. It needs freeing even on failure. */
bool prepared_seed_start(PreparedSeed *prepared, Error *error);
/* Runs the seed on the interpreter, the first time that it is asked for. */
Expectation *prepared_seed_expectation(PreparedSeed *prepared);
void prepared_seed_free(PreparedSeed *prepared);

#endif
