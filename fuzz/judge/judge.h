/* Whether two modules compute the same, on the reference interpreter. */
#ifndef SPVMORPH_FUZZ_JUDGE_JUDGE_H
#define SPVMORPH_FUZZ_JUDGE_JUDGE_H

#include "fuzz/judge/subject.h"
#include "run/difference.h"

static inline Job job_for(const Subject *subject, Handle entry_point, const Inputs *inputs,
                          uint64_t budget) {
  return (Job){subject->module, entry_point, inputs, &subject->claims, budget};
}

/* Compares the defined outcomes of two jobs. Only if they differ does it measure how sensitive to
 * rounding they are, which it records in them. `differences` may be null. */
Severity judge_outcomes(const Job jobs[2], Outcome outcomes[2], Differences *differences);

#endif
