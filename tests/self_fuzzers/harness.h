/* What the fuzzers of spvmorph's own code share. A property that does not hold aborts. */
#ifndef SPVMORPH_TESTS_SELF_FUZZERS_HARNESS_H
#define SPVMORPH_TESTS_SELF_FUZZERS_HARNESS_H

#include "fuzz/engine/sequence.h"

/* NOLINTBEGIN(readability-identifier-naming) */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,
                                 size_t other_size, uint8_t *out, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
/* NOLINTEND(readability-identifier-naming) */

_Noreturn void fail_property(const char *property, const char *detail);
#define REQUIRE(condition, property, detail) \
  ((condition) ? (void)0 : fail_property(property, detail))

/* Passes on the result of a call that, if it failed, must have said why in an empty error. */
bool check_has_message(bool succeeded, const Error *error);

bool same_text(const Text *a, const Text *b);
bool same_words(const Words *a, const Words *b);
Text text_of(const uint8_t *data, size_t size);
/* Frees a mutator's result, and returns its size in `out`: 0 if it does not fit. */
size_t copy_mutant(Text *mutant, uint8_t *out, size_t max_size);

/* Whatever the seed and the facts, generated steps must give a valid module. */
void check_steps_are_valid(const Variant *seed, uint64_t random_seed);

#endif
