#include "fuzz/targets/symptom.h"

#include <stdio.h>
#include <string.h>

static bool names_wrong_output(const char *explanation) {
  return strstr(explanation, "another result at") || strstr(explanation, "reaches an output");
}

/* The interpreter stops at a race, before it could tell whether that does any harm. */
static bool race_spoils_output(Expectation *expectation, const Module *output) {
  Text explanation = {0};
  expectation->runner.ignores_races = true;
  const bool spoils = check_module(expectation, output, &explanation) == DISAGREES &&
                      names_wrong_output(text_string(&explanation));
  expectation->runner.ignores_races = false;
  ARRAY_FREE(explanation);
  return spoils;
}

static bool has_real_output(const Expectation *expectation) {
  bool found = false;
  for (uint32_t i = 0; i < expectation->run_count; i++) {
    Outcome outcome = {0};
    ARRAY_COPY(outcome.outputs, expectation->runs[i].outcome.outputs);
    ignore_regions(&outcome, &expectation->runner.ignored);
    FOR_EACH (const Output, output, outcome.outputs) {
      found = found || (!output->irrelevant && !output->order_dependent);
    }
    outcome_free(&outcome);
  }
  return found;
}

/* After the entry point come the verdict and the sort of fault, each up to a colon. */
static Signature name_fault(const char *explanation) {
  const char *start = strstr(explanation, "): ");
  start = start ? start + strlen("): ") : explanation;
  size_t length = strcspn(start, ":\n");
  if (start[length] == ':') length += 1 + strcspn(start + length + 1, ":(%0123456789\n");
  Signature fault;
  snprintf(fault.text, sizeof fault.text, "%.*s", (int)MIN(length, (size_t)200), start);
  return fault;
}

Signature symptom_of(Expectation *expectation, const Module *output, const char *explanation) {
  if (names_wrong_output(explanation) ||
      (strstr(explanation, "data race") && race_spoils_output(expectation, output))) {
    return (Signature){WRONG_OUTPUT_SYMPTOM};
  }
  Signature symptom;
  snprintf(symptom.text, sizeof symptom.text, "%.200s%s", name_fault(explanation).text,
           has_real_output(expectation) ? "" : ", with no outputs");
  return symptom;
}
