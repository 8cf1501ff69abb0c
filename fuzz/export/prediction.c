#include "fuzz/export/prediction.h"

#include "fuzz/oracle/phrase.h"

bool predict(Prediction *prediction, const RunRequest *request, const IgnoredRanges *ignored,
             Error *error) {
  Outcome *outcome = &prediction->outcome;
  *prediction = (Prediction){0};
  run_reference(request, outcome);
  if (outcome->verdict) {
    return FAIL(error, "there are no results to expect: %s: %s", verdict_words(outcome->verdict),
                outcome->reason.message);
  }
  ignore_regions(outcome, ignored);
  measure_bounds(request, &prediction->bounds);
  return true;
}

void prediction_free(Prediction *prediction) {
  outcome_free(&prediction->outcome);
  bounds_free(&prediction->bounds);
}

/* Null for an output of the stage that the run leaves unwritten. */
static const Output *output_of(const Outcome *run, const Output *unwritten) {
  const Output *output = find_output(run, &unwritten->site);
  return output ? output : unwritten->has_initial ? unwritten : NULL;
}

/* It allows all that excuse_differences does. */
bool predict_output(const Prediction *prediction, Output *output) {
  Output unwritten = *output;
  unwritten.bits = output->initial;
  const Output *nominal = output_of(&prediction->outcome, &unwritten);
  if (!nominal || nominal->irrelevant || nominal->order_dependent || prediction->bounds.unbounded) {
    return false;
  }
  const double value = value_of_output(nominal);
  double tolerance = nominal->error;
  bool either_sign = false;
  FOR_EACH (const Outcome, run, prediction->bounds.runs) {
    const Output *other = output_of(run, &unwritten);
    if (!other) return false;
    const double distance = other->bits == nominal->bits ? 0 : fabs(value_of_output(other) - value);
    if (isnan(distance) ||
        (other->bits != nominal->bits && is_integer(other->numeric) && distance == 0)) {
      return false;
    }
    tolerance = fmax(tolerance, distance + other->error);
    either_sign |= other->either_sign || other->bits != nominal->bits;
  }
  if (tolerance > 0 && nominal->numeric.kind == FLOATING) {
    const Tolerance least = tolerance_of(nominal->numeric.width);
    tolerance = fmax(tolerance, least.absolute + least.relative * fabs(value));
  }
  output->bits = nominal->bits;
  output->error = tolerance > 0 ? nextafterf((float)tolerance, INFINITY) : 0;
  output->either_sign = either_sign;
  return isfinite(output->error) && (tolerance == 0 || isfinite(value));
}

uint32_t count_predicted(const Prediction *prediction) {
  uint32_t count = 0;
  FOR_EACH (const Output, output, prediction->outcome.outputs) {
    Output copy = *output;
    count += predict_output(prediction, &copy);
  }
  return count;
}
