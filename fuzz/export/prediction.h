/* What a device must give at each site, as far as a value and a tolerance can say it. */
#ifndef SPVMORPH_FUZZ_EXPORT_PREDICTION_H
#define SPVMORPH_FUZZ_EXPORT_PREDICTION_H

#include "fuzz/oracle/entry_run.h"

/* Zeroed, it has nothing to free. */
typedef struct {
  Outcome outcome;
  Bounds bounds;
} Prediction;

/* Fails unless the run is defined. It needs freeing even then. */
bool predict(Prediction *prediction, const RunRequest *request, const IgnoredRanges *ignored,
             Error *error);
void prediction_free(Prediction *prediction);

/* `output` gives a site, and its value if nothing writes there. It gets the value, and the
 * tolerance as its error. False if a device may give anything. */
bool predict_output(const Prediction *prediction, Output *output);
/* How many of the outputs that the run writes have a prediction. */
uint32_t count_predicted(const Prediction *prediction);

#endif
