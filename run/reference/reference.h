/* The reference interpreter, for compute, vertex and fragment entry points. It says "unsupported"
 * of whatever it meets and does not model. */
#ifndef SPVMORPH_RUN_REFERENCE_REFERENCE_H
#define SPVMORPH_RUN_REFERENCE_REFERENCE_H

#include "run/claims.h"
#include "run/inputs.h"
#include "run/outcome.h"

enum { DEFAULT_BUDGET = 50 * 1000 * 1000, SUBGROUP_SIZE = 8 };

typedef struct {
  const Module *module; /* A valid one. */
  Handle entry_point;
  const Inputs *inputs;
  const Claims *claims; /* May be null. */
  uint64_t budget;      /* Instructions over all invocations; 0 for the default. */
  bool overlooks_races; /* Gives the outputs of one order, where there is a data race. */
} Job;

/* Fills a zeroed outcome. Where the order of invocations could matter it runs again in other
 * orders, and where something is claimed to be irrelevant it runs again with that scrambled. */
void run_reference(const Job *job, Outcome *outcome);

/* Runs again under other legal roundings, and records in a defined outcome of run_reference how far
 * each output moved. An output that only those runs write is added, with its initial value. */
void measure_sensitivity(const Job *job, Outcome *outcome);

#endif
