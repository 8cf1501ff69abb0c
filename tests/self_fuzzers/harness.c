#include "tests/self_fuzzers/harness.h"

#include <stdio.h>
#include <string.h>

#include "fuzz/engine/donors.h"
#include "fuzz/engine/growth.h"

enum { GENERATED_STEPS = 12 };

void fail_property(const char *property, const char *detail) {
  fprintf(stderr, "BROKEN: %s\n%s\n", property, detail);
  abort();
}

bool check_has_message(bool succeeded, const Error *error) {
  REQUIRE(succeeded || *error->message, "a refusal gives its cause", "");
  return succeeded;
}

bool same_text(const Text *a, const Text *b) {
  return a->count == b->count && memcmp(text_string(a), text_string(b), a->count) == 0;
}

bool same_words(const Words *a, const Words *b) {
  return a->count == b->count &&
         (!a->count || memcmp(a->items, b->items, a->count * sizeof(uint32_t)) == 0);
}

Text text_of(const uint8_t *data, size_t size) {
  Text text = {0};
  text_append(&text, data, size);
  return text;
}

size_t copy_mutant(Text *mutant, uint8_t *out, size_t max_size) {
  const size_t size = mutant->count <= max_size ? mutant->count : 0;
  memcpy(out, text_string(mutant), size);
  ARRAY_FREE(*mutant);
  return size;
}

void check_steps_are_valid(const Variant *seed, uint64_t random_seed) {
  Growth growth;
  Arena arena = {0};
  Random random = {random_seed};
  growth_init(&growth, seed, VALIDATE_FINAL);
  for (unsigned i = 0; i < GENERATED_STEPS; i++) {
    const Kind *kind = &RANDOM_ITEM(&random, kinds);
    StepMessage *step = generate_step(&builtin_donors, &growth.variant, kind, &random, &arena);
    if (step) growth_record(&growth, step);
  }
  if (!growth_finish(&growth)) {
    error_add_context(&growth.rejection, "%s",
                      kind_of(growth.steps.items[growth.steps.count - 1])->name);
    fail_property("generated steps are valid", growth.rejection.message);
  }
  growth_free(&growth);
  arena_free(&arena);
}
