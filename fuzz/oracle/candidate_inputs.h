/* The sets of inputs that a search tries. Each follows from the module and a number alone. */
#ifndef SPVMORPH_FUZZ_ORACLE_CANDIDATE_INPUTS_H
#define SPVMORPH_FUZZ_ORACLE_CANDIDATE_INPUTS_H

#include "run/inputs.h"

typedef ARRAY(double) Numbers;

/* What a module suggests of its inputs. */
typedef struct {
  const Module *module;
  Numbers integers, floats; /* What it compares with, and the sizes of its workgroups. */
  Words spec_constants;     /* Those that any value leaves the module valid for. */
  bool is_compute;
} InputHints;

InputHints gather_hints(const Module *module);
void hints_free(InputHints *hints);

/* Keeps all that `given` says, and borrows from it as borrow_inputs does. */
Inputs candidate_inputs(const InputHints *hints, const Inputs *given, uint32_t number);

#endif
