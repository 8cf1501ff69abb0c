/* The reference interpreter, for compute, vertex and fragment entry points. It says "unsupported"
 * of whatever it meets and does not model. */
#ifndef SPVMORPH_RUN_REFERENCE_REFERENCE_H
#define SPVMORPH_RUN_REFERENCE_REFERENCE_H

#include "run/claims.h"
#include "run/difference.h"
#include "run/inputs.h"

enum { DEFAULT_BUDGET = 50 * 1000 * 1000 };

/* What runs add up to. */
typedef struct {
  bool *has_run; /* By the handle of a block's label. */
  uint64_t work; /* Instructions, and their like for setting up resources. */
} Profile;

typedef struct {
  const Module *module; /* A valid one. */
  Handle entry_point;
  const Inputs *inputs;
  const Claims *claims; /* May be null. */
  uint64_t budget;      /* Instructions over all invocations; 0 for the default. */
  bool ignores_races;   /* Gives the outputs of one order, where there is a data race. */
  DeviceLimits device;  /* For the bounds, if they are to hold on a driver. */
  /* Forgives what compilers do: a load or computation that they hoisted out of its condition gives
   * an undefined value rather than undefined behaviour, and an undefined output counts as absent.
   */
  bool lenient;
  Profile *profile; /* May be null. Each block then counts as one more instruction. */
} RunRequest;

static inline bool only_gives_value(const Module *module, Handle at) {
  return at && type_of(module, result_at(module, at)) && !is_atomic(opcode_at(module, at));
}

/* Fills a zeroed outcome. Where the order of invocations could matter it runs again in other
 * orders, and where something is claimed to be irrelevant it runs again with that scrambled. */
void run_reference(const RunRequest *request, Outcome *outcome);

/* Fills zeroed bounds, for a request that run_reference finds defined. */
void measure_bounds(const RunRequest *request, Bounds *bounds);

#endif
