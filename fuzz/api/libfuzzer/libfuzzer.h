/* What libFuzzer's entry points call. This folder is the program in a fuzzer, so it prints, exits,
 * and has state of its own. One thread at a time may use it. See docs/libfuzzer.md. */
#ifndef SPVMORPH_FUZZ_API_LIBFUZZER_LIBFUZZER_H
#define SPVMORPH_FUZZ_API_LIBFUZZER_LIBFUZZER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct SpvmorphVariant;

/* `recipe_words` may be null. */
void spvmorph_libfuzzer_initialize(int *count, char ***arguments, const char *const *recipe_words);
/* Calls `test` with the crash handler installed, unless the bytes stand for no variant. */
void spvmorph_libfuzzer_test(void (*test)(const struct SpvmorphVariant *variant),
                             const uint8_t *bytes, size_t size);
/* `partner` is null for a mutation. `output` may be `bytes`. Returns the output's size. */
size_t spvmorph_libfuzzer_mutate(const uint8_t *bytes, size_t size, const uint8_t *partner,
                                 size_t partner_size, uint8_t *output, size_t max_size,
                                 unsigned random_seed);
/* Whether a crash was jumped out of, which leaks what the consumer held. */
int spvmorph_libfuzzer_has_jumped(void);

/* For a harness with an LLVMFuzzerTestOneInput of its own: calls `test` on any bytes, so that
 * $SPVMORPH_SUPPRESS and $SPVMORPH_KEEP_GOING apply to its crashes and to spvmorph_fail. It needs
 * no initialization, and does not bring in the mutator's entry points. So with a leak sanitizer,
 * the harness defines __lsan_is_turned_off to return spvmorph_libfuzzer_has_jumped(). */
void spvmorph_libfuzzer_guard(void (*test)(const uint8_t *bytes, size_t size), const uint8_t *bytes,
                              size_t size);

#ifdef __cplusplus
}
#endif

#endif
