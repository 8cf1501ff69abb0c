/* Decides what becomes of a result other than a plain pass: a case of a finding, or one that is
 * listed apart. Nothing is dropped. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_TRIAGE_H
#define SPVMORPH_FUZZ_CAMPAIGN_TRIAGE_H

#include "fuzz/campaign/trial.h"

typedef enum {
  FILED_AS_FINDING,
  FILED_AS_IT_IS,    /* It is no failure of the target's: an unsupported feature, for instance. */
  FILED_AS_PASS,     /* It only needed more time. */
  FILED_AS_DOUBTFUL, /* Looking again would tell no more. */
  FILED_AS_TRANSIENT,
} Filing;

/* Reports the result of run_trial, and may replace it with that of a later run. A wrong result
 * gets the signature of its finding. */
Filing triage(const Trial *trial, Result *result);

/* For a result that the next run did not repeat. */
void list_transient(const Trial *trial, const Result *result);

#endif
