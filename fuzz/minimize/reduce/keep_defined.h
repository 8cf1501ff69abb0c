/* Keeps a reduction to modules that the reference interpreter runs without undefined behaviour, and
 * without an undefined value that the input does not have, even one that nothing uses. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_KEEP_DEFINED_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_KEEP_DEFINED_H

#include "base/map.h"
#include "run/inputs.h"

typedef struct {
  const Inputs *inputs;
  uint64_t budget;
  bool allows_order_dependence;
  Map undefined; /* The ids that hold an undefined value at some time in the input. */
} Definedness;

/* Takes the budget from what the input needs. Fails, with the reason, if that is not defined. It
 * needs freeing even then. */
bool definedness_init(Definedness *definedness, const Module *input, const Inputs *inputs,
                      Error *error);
void definedness_free(Definedness *definedness);
/* Whether a valid module has entry points, and all are defined. Its ids mean what the input's do.
 */
bool stays_defined(const Definedness *definedness, const Module *module);

#endif
