/* Keeps a reduction to modules that the reference interpreter runs without undefined behaviour. */
#ifndef SPVMORPH_FUZZ_REDUCE_DEFINEDNESS_H
#define SPVMORPH_FUZZ_REDUCE_DEFINEDNESS_H

#include "run/inputs.h"

typedef struct {
  const Inputs *inputs;
  uint64_t budget;
  bool allows_order_dependence;
} Definedness;

/* Takes the budget from what the input needs. Fails, with the reason, if that is not defined. */
bool definedness_init(Definedness *definedness, const Module *input, const Inputs *inputs,
                      Error *error);
/* Whether a valid module has entry points, and all are defined. */
bool stays_defined(const Definedness *definedness, const Module *module);

#endif
