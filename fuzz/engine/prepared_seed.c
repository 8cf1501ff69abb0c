#include "fuzz/engine/prepared_seed.h"

bool decode_sequence_with_seed(Sequence *sequence, const Text *contents, Error *error) {
  uint64_t seed_hash = 0;
  return sequence_decode(sequence, contents, &seed_hash, error) &&
         (sequence->seed.count || FAIL(error, "the sequence holds no seed module"));
}

bool prepared_seed_start(PreparedSeed *prepared, Error *error) {
  Text warnings = {0};
  const bool started = sequence_start(&prepared->sequence, &prepared->seed, &warnings, error);
  ARRAY_FREE(warnings);
  return started;
}

Expectation *prepared_seed_expectation(PreparedSeed *prepared) {
  if (!prepared->expectation.seed) expectation_init(&prepared->expectation, &prepared->seed);
  return &prepared->expectation;
}

void prepared_seed_free(PreparedSeed *prepared) {
  if (prepared->expectation.seed) expectation_free(&prepared->expectation);
  variant_free(&prepared->seed);
  sequence_free(&prepared->sequence);
}
