/* Makes a module smaller for as long as a test finds it interesting. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_REDUCE_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_REDUCE_H

#include "fuzz/minimize/reduce/keep_defined.h"
#include "fuzz/minimize/tester.h"

typedef struct Reducer {
  Tester *tester;
  const Definedness *definedness; /* Null if candidates need only be valid. */
  /* Called for each new best, unless it is null. */
  void (*improved)(struct Reducer *reducer);
  void *context;
  Words best; /* At first the input, which is interesting. */
  uint32_t instructions;
  /* Candidates then need only parse, but one that is well formed gives way only to another such.
   * `definedness` must be null. */
  bool input_is_invalid;
} Reducer;

/* Goes on until no edit is left that gives a smaller, interesting module, or the tester stops. If
 * the input is valid, the test sees only valid modules. `input` is what `best` encodes. */
void reduce(Reducer *reducer, const Module *input);

#endif
