#include "fuzz/api/libfuzzer/parent_choice.h"

#include <xxhash.h>

#include "base/random.h"

/* Other bugs may lie close to a known one. */
enum { FAILED_PARENT_PERCENT = 10 };

static uint64_t hash_input(FuzzerInput input) { return XXH64(input.bytes, input.size, 0) | 1; }

void note_outcome(Parents *parents, FuzzerInput input, bool has_failed) {
  if (has_failed) {
    map_put(&parents->failed, hash_input(input), 1);
    return;
  }
  text_truncate(&parents->last_passed, 0);
  text_append(&parents->last_passed, input.bytes, input.size);
}

FuzzerInput choose_parent(const Parents *parents, FuzzerInput offered, uint32_t random_seed) {
  const Text *passed = &parents->last_passed;
  /* The mutation draws from the plain seed. */
  Random random = {mix_bits(random_seed)};
  if (!passed->count || !map_find(&parents->failed, hash_input(offered), NULL) ||
      random_chance(&random, FAILED_PARENT_PERCENT)) {
    return offered;
  }
  return (FuzzerInput){(const uint8_t *)passed->items, passed->count};
}
