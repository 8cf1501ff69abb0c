/* Steers mutation round the failures that a run goes on after. libFuzzer keeps such an input if it
 * has new coverage, and most of its mutants would fail in the same way. */
#ifndef SPVMORPH_FUZZ_API_LIBFUZZER_PARENT_CHOICE_H
#define SPVMORPH_FUZZ_API_LIBFUZZER_PARENT_CHOICE_H

#include "base/map.h"
#include "fuzz/engine/mutator.h"

/* Zeroed, it knows no input. */
typedef struct {
  Map failed; /* Hashes of inputs. */
  Text last_passed;
} Parents;

void note_outcome(Parents *parents, FuzzerInput input, bool has_failed);
/* The one that libFuzzer has offered, unless that failed. Then it is mostly the last that passed,
 * which holds until the next outcome. */
FuzzerInput choose_parent(const Parents *parents, FuzzerInput offered, uint32_t random_seed);

#endif
