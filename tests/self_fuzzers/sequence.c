/* Fuzzes the parser of sequences. IS_JSON says which encoding the mutator keeps to. */
#include <string.h>

#include "tests/self_fuzzers/harness.h"
#include "tests/self_fuzzers/message_mutator.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

typedef struct {
  Text binary, json;
} Encodings;

static void encodings_free(Encodings *encodings) {
  ARRAY_FREE(encodings->binary);
  ARRAY_FREE(encodings->json);
}

static void check_start(Sequence *sequence) {
  Variant variant;
  Text warnings = {0};
  Error error = {0};
  sequence->seed_source = sequence->facts_source = "input";
  check_has_message(sequence_start(sequence, &variant, &warnings, &error), &error);
  ARRAY_FREE(warnings);
  variant_free(&variant);
}

static bool encode_again(const Text *contents, Encodings *encodings, Error *error) {
  Sequence sequence = {0};
  uint64_t seed_hash = 0;
  const bool decoded = sequence_decode(&sequence, contents, &seed_hash, error);
  if (decoded) {
    if (sequence.seed.count) check_start(&sequence);
    /* Where a file has neither seed nor target, the command line supplies both. */
    if (!sequence.environment.target) sequence.environment.target = target_envs;
    sequence_encode(&sequence, &sequence.steps, &encodings->binary, &encodings->json);
  }
  sequence_free(&sequence);
  return decoded;
}

static void check_encoding(const Encodings *first, const Text *encoding) {
  Encodings second = {0};
  Error error;
  REQUIRE(encode_again(encoding, &second, &error), "what was encoded decodes", error.message);
  REQUIRE(same_text(&first->json, &second.json), "the JSON stays the same", second.json.items);
  /* JSON cannot hold a string that is not UTF-8. */
  const bool lossy =
      encoding == &first->json && strstr(text_string(encoding), REPLACEMENT_CHARACTER);
  REQUIRE(lossy || same_text(&first->binary, &second.binary), "the binary form stays the same",
          second.json.items);
  encodings_free(&second);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Text contents = text_of(data, size);
  Encodings encodings = {0};
  Error error = {0};
  if (check_has_message(encode_again(&contents, &encodings, &error), &error)) {
    check_encoding(&encodings, &encodings.binary);
    check_encoding(&encodings, &encodings.json);
  }
  encodings_free(&encodings);
  ARRAY_FREE(contents);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  return mutate_encoded(&spvmorph__sequence__descriptor, IS_JSON, data, size, max_size, seed);
}
