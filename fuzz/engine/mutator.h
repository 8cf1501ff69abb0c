/* Mutation and crossover of sequences, for a coverage-guided fuzzer.
 *
 * An input is a sequence in its binary encoding, or a binary module, which stands for a sequence
 * with no steps. What comes out is always a sequence whose every step applies, and whose variant
 * the validator has accepted. It depends on the arguments, the donors and the words alone, never on
 * what the mutator has cached. Nothing here prints, starts a process or touches a file. */
#ifndef SPVMORPH_FUZZ_ENGINE_MUTATOR_H
#define SPVMORPH_FUZZ_ENGINE_MUTATOR_H

#include "fuzz/engine/growth.h"
#include "fuzz/engine/prepared_seed.h"

typedef struct Mutator Mutator;

typedef struct {
  const uint8_t *bytes;
  size_t size;
} FuzzerInput;

/* New steps take code from `donors`, which must outlive it; null stands for the built-in seeds. */
Mutator *mutator_create(const Donors *donors);
/* Lets mutants have recipes of these words. The list ends with null, and must outlive it. */
void mutator_offer_words(Mutator *mutator, const char *const *words);
void mutator_free(Mutator *mutator);

/* The variant that an input stands for, which the mutator owns. It holds until the next call. If
 * the growth is `rejected`, that is a fault of ours, and its steps reproduce it. */
typedef struct {
  PreparedSeed *prepared;
  const Growth *growth;
} VariantView;

/* Fails on bytes that are no input. It costs next to nothing for what the mutator has just made. */
bool mutator_read(Mutator *mutator, FuzzerInput input, VariantView *view, Error *error);

/* Both replace `output`, and leave it empty if nothing fits into `max_size` or the variant that
 * they return is rejected. Bytes that are no input give a variant of a seed of our own. */
VariantView mutate(Mutator *mutator, FuzzerInput input, uint32_t random_seed, size_t max_size,
                   Text *output);
/* Gives `input` the recipe of `partner`, or some of its steps with those that they depend on. */
VariantView cross_over(Mutator *mutator, FuzzerInput input, FuzzerInput partner,
                       uint32_t random_seed, size_t max_size, Text *output);

static inline bool is_rejected(VariantView view) { return view.growth && view.growth->rejected; }

#endif
