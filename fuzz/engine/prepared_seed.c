#include "fuzz/engine/prepared_seed.h"

bool decode_whole_sequence(Sequence *sequence, const Text *contents, Error *error) {
  uint64_t seed_hash = 0;
  return sequence_decode(sequence, contents, &seed_hash, error) &&
         (sequence->seed.count || FAIL(error, "the sequence holds no seed module"));
}

bool stock_start(Stock *stock, Error *error) {
  Text warnings = {0};
  const bool started = sequence_start(&stock->sequence, &stock->seed, &warnings, error);
  ARRAY_FREE(warnings);
  return started;
}

Expectation *stock_expectation(Stock *stock) {
  if (!stock->expectation.seed) expectation_init(&stock->expectation, &stock->seed);
  return &stock->expectation;
}

void stock_free(Stock *stock) {
  if (stock->expectation.seed) expectation_free(&stock->expectation);
  variant_free(&stock->seed);
  sequence_free(&stock->sequence);
}
