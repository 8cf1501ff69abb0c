/* Finds sets of inputs on which a seed is defined, ends, writes something, and runs as many of its
 * blocks as it can. The search reads no clock, and its work is bounded.
 *
 * `given` is the user's set, or null for the derived one. The other sets keep all that it says. */
#ifndef SPVMORPH_FUZZ_ORACLE_INPUT_SEARCH_H
#define SPVMORPH_FUZZ_ORACLE_INPUT_SEARCH_H

#include "fuzz/oracle/expectation.h"

enum { MAX_FOUND_SETS = 3 };
/* The instructions that a seed may take on one set. */
enum { SET_BUDGET = 4000000 };

/* All that is needed to make the sets again. It fits the value of a Map. */
typedef union {
  uint8_t numbers[sizeof(uint32_t)]; /* Of candidates, the best first; 0 after the last. */
  uint32_t bits;
} FoundSets;

typedef struct {
  FoundSets found;
  uint32_t best; /* The candidate that runs the most blocks, or 0 if none beats the given set. */
  /* The blocks that entry points can reach, and those of them that defined runs do reach. */
  uint32_t blocks, blocks_of_given, blocks_of_best, blocks_of_all;
  uint32_t tried;
} InputSearch;

InputSearch search_inputs(const Variant *seed, const Inputs *given);

/* What a seed computes on each of its sets. It must not be moved. */
typedef struct {
  Expectation items[1 + MAX_FOUND_SETS];
  uint32_t count; /* At least 1. If there are more, all are defined. */
} InputSets;

/* The given set comes first, unless it is not defined and another is. `budget` is that set's, or 0
 * for the search's own. The seed and `given` must outlive the sets. */
void input_sets_init(InputSets *sets, const Variant *seed, const Inputs *given, FoundSets found,
                     uint64_t budget);
void input_sets_free(InputSets *sets);

#endif
