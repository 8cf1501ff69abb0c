/* The modules that steps take code from: the built-in seeds, synthesized programs, or the user's
 * files. */
#ifndef SPVMORPH_FUZZ_ENGINE_DONORS_H
#define SPVMORPH_FUZZ_ENGINE_DONORS_H

#include "fuzz/engine/synthesis/synthesize.h"
#include "transforms/core/step.h"

extern const Donors builtin_donors;

typedef struct {
  const char *path;
  Text contents; /* Empty once it is checked, or if it must be read again for that. */
  uint64_t hash;
  bool looks_like_module;
  Words module;            /* Empty until it is checked. */
  const char *skip_reason; /* Why it is skipped, with its path; null if no reason is known. */
  bool is_synthetic;       /* Each draw then gives a new program, unless the options have a seed. */
  SynthesisOptions program;
} DonorFile;

/* Files are hashed at once, and loaded and validated when first drawn. What is drawn depends on the
 * contents of the good ones alone. Zeroed, it is empty; it points into itself, so it must not be
 * moved. */
typedef struct {
  Donors donors;
  Arena arena;
  ARRAY(DonorFile) files;
  Strings sources; /* The paths that were added. */
  bool skips_translation;
} DonorSet;

/* For a set that is drawn from even if it stays empty. */
void donor_set_init(DonorSet *set);
/* `path` is a module, a folder of them, a list of such paths, "builtin:" or "synthetic:". It fails
 * only if there is no such thing. The folder `except`, which may be null, is passed over. */
bool donor_set_add(DonorSet *set, const char *path, const char *except, Error *error);
/* As that, for a corpus, which passes over what must be compiled: only the sources that are loaded
 * as seeds are worth the time. */
bool donor_set_add_corpus(DonorSet *set, const char *path, const char *except, Error *error);
/* Adds a module that is in memory, or fails if it is invalid. */
bool donor_set_add_module(DonorSet *set, const void *bytes, size_t size, Error *error);
/* Validates files ahead of need: those that do not look like SPIR-V, and about `bytes` of the
 * others. Once all are checked, threads may share the set. */
void donor_set_check(DonorSet *set, size_t bytes);
void donor_set_free(DonorSet *set);

/* For GenerateOptions: null if nothing was added. */
static inline const Donors *donors_of(const DonorSet *set) {
  return set->sources.count ? &set->donors : NULL;
}

#endif
