#include "fuzz/reduce/definedness.h"

#include "run/reference/reference.h"

/* An edit may well lengthen a loop, but one that makes it endless should be found out quickly. */
enum { BUDGET_FACTOR = 2, BUDGET_SLACK = 10 * 1000 };

bool definedness_init(Definedness *definedness, const Module *input, const Inputs *inputs,
                      Error *error) {
  *definedness = (Definedness){inputs};
  FOR_EACH_IN_SECTION (entry_point, input, SECTION_ENTRY_POINTS) {
    Outcome outcome = {0};
    run_reference(&(Job){input, entry_point, inputs}, &outcome);
    const bool defined = outcome.verdict == VERDICT_DEFINED;
    if (!defined) {
      Text name = {0};
      string_at(input, entry_point, 2, &name);
      error_set(error, "entry point \"%s\": %s", text_string(&name), outcome.reason.message);
      ARRAY_FREE(name);
    }
    definedness->budget = MAX(definedness->budget, outcome.executed * BUDGET_FACTOR + BUDGET_SLACK);
    definedness->allows_order_dependence |= has_order_dependent_output(&outcome);
    outcome_free(&outcome);
    if (!defined) return false;
  }
  return definedness->budget || FAIL(error, "it has no entry point");
}

bool stays_defined(const Definedness *definedness, const Module *module) {
  bool defined = false;
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    Outcome outcome = {0};
    run_reference(&(Job){module, entry_point, definedness->inputs, NULL, definedness->budget},
                  &outcome);
    defined = outcome.verdict == VERDICT_DEFINED &&
              (definedness->allows_order_dependence || !has_order_dependent_output(&outcome));
    outcome_free(&outcome);
    if (!defined) break;
  }
  return defined;
}
