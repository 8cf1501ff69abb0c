#include "fuzz/minimize/reduce/keep_defined.h"

#include "run/reference/reference.h"

/* An edit may well lengthen a loop, but one that makes it endless should be found out quickly. */
enum { BUDGET_FACTOR = 2, BUDGET_SLACK = 10 * 1000 };

/* A claim that each value is defined, which the interpreter then audits. */
static Outcome run_claiming_values(const Definedness *definedness, const Module *module,
                                   Handle entry_point, uint64_t budget) {
  Claims claims = {0};
  FOR_EACH_IN_SECTION (handle, module, SECTION_FUNCTIONS) {
    const Id id = result_at(module, handle);
    const TypeInfo type = type_info(module, type_of(module, id));
    if ((type.plain || type.numeric.kind) && opcode_at(module, handle) != SpvOpFunction &&
        !map_get(&definedness->undefined, id)) {
      ARRAY_PUSH(claims.defined_values, id);
    }
  }
  Outcome outcome = {0};
  run_reference(&(RunRequest){module, entry_point, definedness->inputs, &claims, budget}, &outcome);
  ARRAY_FREE(claims.defined_values);
  return outcome;
}

/* Gives up one claim after another, until those that are left hold. */
static Outcome run_input(Definedness *definedness, const Module *input, Handle entry_point) {
  for (;;) {
    Outcome outcome = run_claiming_values(definedness, input, entry_point, 0);
    const Id culprit = result_at(input, outcome.culprit);
    if (outcome.verdict != VERDICT_FALSE_FACT || !culprit ||
        map_get(&definedness->undefined, culprit)) {
      return outcome;
    }
    map_put(&definedness->undefined, culprit, true);
    outcome_free(&outcome);
  }
}

bool definedness_init(Definedness *definedness, const Module *input, const Inputs *inputs,
                      Error *error) {
  *definedness = (Definedness){inputs};
  FOR_EACH_IN_SECTION (entry_point, input, SECTION_ENTRY_POINTS) {
    Outcome outcome = run_input(definedness, input, entry_point);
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

void definedness_free(Definedness *definedness) { map_free(&definedness->undefined); }

bool stays_defined(const Definedness *definedness, const Module *module) {
  bool defined = false;
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    Outcome outcome = run_claiming_values(definedness, module, entry_point, definedness->budget);
    defined = outcome.verdict == VERDICT_DEFINED &&
              (definedness->allows_order_dependence || !has_order_dependent_output(&outcome));
    outcome_free(&outcome);
    if (!defined) break;
  }
  return defined;
}
