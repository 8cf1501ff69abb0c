/* libspvmorph makes valid SPIR-V modules whose right results are known, to test their consumers.
 *
 * For a structure-aware fuzzer, define spvmorph_test and link with -fsanitize=fuzzer. The other
 * functions serve any program. None starts a process, and different variants may be used by
 * different threads. */
#ifndef SPVMORPH_H
#define SPVMORPH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A valid module that means the same as its seed, with the steps that made it. */
typedef struct SpvmorphVariant SpvmorphVariant;

typedef struct {
  char message[2048];
} SpvmorphError;

/* What these return lives as long as the variant. */
const uint32_t *spvmorph_words(const SpvmorphVariant *variant, size_t *word_count);
/* As spirv-val spells it, such as "vulkan1.1". */
const char *spvmorph_target_env(const SpvmorphVariant *variant);
/* The contents of a .transformations file. */
const uint8_t *spvmorph_sequence(const SpvmorphVariant *variant, size_t *size);

typedef enum {
  SPVMORPH_SAME,
  SPVMORPH_UNKNOWN, /* The results cannot be compared, or rounding can explain the difference. */
  SPVMORPH_INVALID,
  SPVMORPH_DIFFERENT,
} SpvmorphVerdict;

/* Validates what a consumer made of the variant, and compares it with the seed on the reference
 * interpreter. Unless it is the same, `why` says why. Any SpvmorphError pointer may be null. */
SpvmorphVerdict spvmorph_compare(const SpvmorphVariant *variant, const uint32_t *output,
                                 size_t word_count, SpvmorphError *why);

/* Fuzzers. */

/* You write this. libFuzzer calls it with each variant, which lives until it returns. */
void spvmorph_test(const SpvmorphVariant *variant);
/* Fails as spvmorph_fail does if spvmorph_compare finds the output invalid or different. */
void spvmorph_check(const SpvmorphVariant *variant, const uint32_t *output, size_t word_count);
/* Reports a failure to libFuzzer, as a crash. It returns only if the failure is suppressed. */
void spvmorph_fail(const char *message);

#ifdef __cplusplus
}
#endif

#endif
