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

/* Floats are equal if they are within this much of each other, or are both NaN. */
typedef struct {
  double absolute, relative;
} Tolerance;

Tolerance tolerance_of(uint32_t width);
/* How far beyond the tolerance two outputs are apart: 0 if they are equal, and perhaps infinity. */
double excess(const Output *a, const Output *b);

/* Returns the greatest severity. Replaces `differences`, which may be null. A difference counts as
 * real until measure_sensitivity has been run on an outcome and says otherwise. */
Severity find_differences(const Outcome *a, const Outcome *b, Differences *differences);

/* Copies to `outcome` what another run of the same module found out about each site: whether it is
 * irrelevant, depends on order, or is sensitive. This lets the interpreter explain a
 * driver's run. */
void borrow_annotations(Outcome *outcome, const Outcome *annotated);

#endif
