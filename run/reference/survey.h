/* Finds the regions that a run reaches through physical pointers, so that a driver can be given
 * them, and tells whether it matters where they lie. */
#ifndef SPVMORPH_RUN_REFERENCE_SURVEY_H
#define SPVMORPH_RUN_REFERENCE_SURVEY_H

#include "run/regions.h"

typedef struct {
  const Launch *launch;
  Regions regions;
  Outcome outcome; /* At the derived addresses. */
} Survey;

/* The launch must outlive the survey. On failure the outcome says what is unsupported, and the
 * survey needs freeing all the same. */
bool survey_init(Survey *survey, const Launch *launch, Outcome *outcome);
void survey_free(Survey *survey);

/* Whether the interpreter, with the regions at a device's base, stays within what was surveyed and
 * gives the same outputs once the addresses in them are restored. If not, concludes. */
bool is_same_when_placed(const Survey *survey, uint64_t base, Outcome *outcome);

#endif
