/* The seeds that property tests and benchmarks run on. */
#ifndef SPVMORPH_TESTS_SUPPORT_SEEDS_H
#define SPVMORPH_TESTS_SUPPORT_SEEDS_H

#include "fuzz/engine/donors.h"
#include "fuzz/engine/sequence.h"

/* The built-in seeds, those of tests/awkward/, a few synthesized ones, and the modules under
 * $SPVMORPH_EXTRA_CORPUS and $SPVMORPH_APPS outside folders named newer/, in a fixed order. */
Strings list_seeds(void);
void free_paths(Strings *paths);
/* Fills an empty set with the same modules but the applications', ready for threads to share. */
void load_donors(DonorSet *donors);

/* Replaces the capabilities that the sequence allows. One number in three gives some, chiefly such
 * as kinds make use of. Their names go into `arena`. */
void choose_capabilities(Sequence *sequence, uint64_t number, Arena *arena);
/* The options of `fuzz` that give the sequence's own, and the donors. */
void print_sequence_options(const Sequence *sequence, const DonorSet *donors);

/* The spirv-val that $SPVMORPH_CURRENT_SPIRV_VAL names, or null. */
const char *current_validator(void);
/* Runs it. The error is what it printed. */
bool current_validator_accepts(const Words *module, Environment environment, Error *error);

#endif
