/* libFuzzer's entry points. They are an archive member of their own, which only a fuzzer links. */
#include "fuzz/api/include/spvmorph.h"
#include "fuzz/api/libfuzzer/libfuzzer.h"

/* NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): not our names. */
int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerCustomCrossOver(const uint8_t *bytes, size_t size, const uint8_t *partner,
                                 size_t partner_size, uint8_t *output, size_t max_size,
                                 unsigned seed);
int __lsan_is_turned_off(void);

#pragma weak spvmorph_recipe_words

/* libFuzzer gives up unless some first input has coverage, and ignored bytes have no other. It
 * clears this section a word at a time. */
__attribute__((used, section("__libfuzzer_extra_counters"))) static volatile uint64_t was_called;

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  spvmorph_libfuzzer_initialize(count, arguments,
                                spvmorph_recipe_words ? spvmorph_recipe_words() : NULL);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  was_called = 1;
  spvmorph_libfuzzer_test(spvmorph_test, bytes, size);
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t max_size, unsigned seed) {
  return spvmorph_libfuzzer_mutate(bytes, size, NULL, 0, bytes, max_size, seed);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *bytes, size_t size, const uint8_t *partner,
                                 size_t partner_size, uint8_t *output, size_t max_size,
                                 unsigned seed) {
  return spvmorph_libfuzzer_mutate(bytes, size, partner, partner_size, output, max_size, seed);
}

int __lsan_is_turned_off(void) { return spvmorph_libfuzzer_has_jumped(); }
/* NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier) */
