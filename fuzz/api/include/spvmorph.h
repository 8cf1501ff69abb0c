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

/* Modules that steps take code from. Threads may share a set while none adds to it. */
typedef struct SpvmorphDonors SpvmorphDonors;

/* An empty set, which rules donation out. */
SpvmorphDonors *spvmorph_donors_create(void);
/* Validates a binary or assembly of `size` bytes, and adds a copy. If it cannot, it returns 0 with
 * the reason in `error`, and leaves the set as it was. */
int spvmorph_donors_add(SpvmorphDonors *donors, const void *module, size_t size,
                        SpvmorphError *error);
/* Does so for each built-in seed. */
int spvmorph_donors_add_builtin(SpvmorphDonors *donors, SpvmorphError *error);
void spvmorph_donors_free(SpvmorphDonors *donors);

/* Start from SPVMORPH_DEFAULT_OPTIONS, and set what you need: later releases add fields at the end.
 * Each is as the option of `spvmorph fuzz`. Any pointer may be null, and lists end with null. */
typedef struct {
  size_t size; /* Tells which fields your program knows. */
  uint64_t seed;
  uint32_t steps;
  int has_scratch_buffer;
  uint32_t scratch_set, scratch_binding;
  const char *target_env;
  const char *const *validator_flags; /* Without dashes, such as "scalar-block-layout". */
  const char *facts;                  /* The JSON text of a .facts file. */
  const char *const *only;
  const char *const *except;
  const char *const *allowed_capabilities;
  int inexact;                  /* Steps may change the low bits of float results. */
  const SpvmorphDonors *donors; /* In place of the built-in seeds. */
  size_t inputs_supplied;       /* Non-zero if you supply every input that the module declares. */
} SpvmorphOptions;

#define SPVMORPH_DEFAULT_OPTIONS \
  { sizeof(SpvmorphOptions), 0, 100, 0, 0, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, 0 }

/* Non-zero if the module, which is valid, is interesting. */
typedef int SpvmorphPredicate(const uint32_t *words, size_t word_count, void *context);

/* These three return a variant for spvmorph_free, or else null with the reason in `error`. They
 * keep no pointer to their arguments. Sizes are in bytes. */

/* The module is a binary or assembly. Null options are the default ones. */
SpvmorphVariant *spvmorph_fuzz(const void *module, size_t size, const SpvmorphOptions *options,
                               SpvmorphError *error);
/* The sequence is in either encoding. Steps whose precondition fails are left out. */
SpvmorphVariant *spvmorph_replay(const void *sequence, size_t size, SpvmorphError *error);
/* Cuts the steps down to those that keep the variant interesting, which it must be to begin with.
 * The predicate may pass `variant` to spvmorph_compare, since all candidates have its seed. */
SpvmorphVariant *spvmorph_shrink(const SpvmorphVariant *variant, SpvmorphPredicate *predicate,
                                 void *context, SpvmorphError *error);
void spvmorph_free(SpvmorphVariant *variant);

/* Such as "1.2.3". */
const char *spvmorph_version(void);

/* What these return lives as long as the variant. For a null variant they give null and 0. */
size_t spvmorph_step_count(const SpvmorphVariant *variant);
const uint32_t *spvmorph_words(const SpvmorphVariant *variant, size_t *word_count);
/* As spirv-val spells it, such as "vulkan1.1". */
const char *spvmorph_target_env(const SpvmorphVariant *variant);
/* The words of its recipe, which a stored input may have from another harness. It may have none. */
const char *const *spvmorph_recipe(const SpvmorphVariant *variant, size_t *count);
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
/* You may write this too. The mutator then gives variants recipes that are made of these words,
 * such as passes or options. The list ends with null, and lives for ever. */
const char *const *spvmorph_recipe_words(void);
/* Fails as spvmorph_fail does if spvmorph_compare finds the output invalid or different. */
void spvmorph_check(const SpvmorphVariant *variant, const uint32_t *output, size_t word_count);
/* Reports a failure to libFuzzer, as a crash. It returns only if the failure is suppressed. */
void spvmorph_fail(const char *message);

#ifdef __cplusplus
}
#endif

#endif
