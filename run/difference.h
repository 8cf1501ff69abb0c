/* Where the outputs of two defined runs differ, and how much that means. */
#ifndef SPVMORPH_RUN_DIFFERENCE_H
#define SPVMORPH_RUN_DIFFERENCE_H

#include "run/outcome.h"

/* From the least to the most. */
typedef enum {
  DIFFERENCE_NONE,
  DIFFERENCE_ORDER_ONLY, /* The output depends on the order of invocations. */
  DIFFERENCE_FLOAT_ONLY, /* Legal changes of rounding can explain it. */
  DIFFERENCE_REAL,
} Severity;

typedef struct {
  Severity severity;
  Output outputs[2];
  bool present[2];
} Difference;

typedef ARRAY(Difference) Differences;

/* Floats that rounding can reach count as equal if they are within this much of each other. */
typedef struct {
  double absolute, relative;
} Tolerance;

double value_of_output(const Output *output);
Tolerance tolerance_of(uint32_t width);
bool are_within_tolerance(const Output *a, const Output *b);

/* What a module may legally compute. Zeroed, nobody knows, and only the tolerance applies. */
typedef struct {
  ARRAY(Outcome) runs; /* An output may be anything that is within its error in one of these. */
  bool unbounded;      /* No output has a bound. */
  /* Rounding can reach a branch, an address or the like, and may lead to undefined behaviour. */
  bool may_fault;
  uint64_t precise_operations; /* How often an instruction with NoContraction ran. */
  /* How often an infinity, a NaN or the edge of a domain left a result unbounded. */
  uint64_t breakdowns;
} Bounds;

void bounds_free(Bounds *bounds);

/* Compares bit for bit, except that all NaNs are alike. Replaces `differences`, and returns the
 * greatest severity. */
Severity find_differences(const Outcome *a, const Outcome *b, Differences *differences);

/* How far a module's bounds may excuse a difference from another. */
typedef enum {
  TRUST_FINITE_BOUNDS,
  TRUST_BOUNDS,
  TRUST_FULLY, /* A float that rounding can reach also has the tolerance, whatever its bound. */
} Trust;

/* Where the bounds allow both sides of a real difference, makes it float-only, or drops it if it is
 * within the tolerance. Returns the greatest severity that is left. */
Severity excuse_differences(const Bounds *bounds, Trust trust, Differences *differences);

/* Copies to `outcome` what another run of the same module found out about each site: whether it is
 * irrelevant or depends on order. This lets the interpreter explain a driver's run. A stage's
 * outputs that the other run left unwritten are dropped, since a driver may give them any value. */
void copy_annotations(Outcome *outcome, const Outcome *annotated);

#endif
