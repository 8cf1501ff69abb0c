/* Linked into the equivalence test with --wrap, to show that it can fail. Each mistake gives valid
 * modules, so only running them shows it. $SPVMORPH_MISTAKE chooses one. */
#include <string.h>

#include "facts/dependences.h"
#include "facts/divergence.h"
#include "facts/inputs.h"
#include "tests/support/wrap.h"
#include "transforms/core/expression.h"
#include "transforms/shared/address.h"

bool real_may_modify(const Step *step, Place place, const Address *address)
    REAL(may_modify_atomically);
bool planted_may_modify(const Step *step, Place place, const Address *address)
    WRAPS(may_modify_atomically);
bool real_may_store(const Step *step, Place place, const Address *address) REAL(may_store);
bool planted_may_store(const Step *step, Place place, const Address *address) WRAPS(may_store);
Id real_expression(Builder *builder, Expression expression) REAL(build_expression);
Id planted_expression(Builder *builder, Expression expression) WRAPS(build_expression);
bool real_is_supplied(const Facts *facts, Id function, const Part *part) REAL(facts_is_supplied);
bool planted_is_supplied(const Facts *facts, Id function, const Part *part)
    WRAPS(facts_is_supplied);
bool real_may_widen(const Facts *facts, Handle handle) REAL(may_speculate);
bool planted_may_widen(const Facts *facts, Handle handle) WRAPS(may_speculate);
bool real_counts_on_uniformity(const Facts *facts, const Words *code) REAL(relies_on_uniformity);
bool planted_counts_on_uniformity(const Facts *facts, const Words *code)
    WRAPS(relies_on_uniformity);
bool real_gained_write(const Footprints *before, const Footprints *after) REAL(gained_write);
bool planted_gained_write(const Footprints *before, const Footprints *after) WRAPS(gained_write);
void real_mark_clamp(Facts *facts, Id value) REAL(facts_mark_clamp);
void planted_mark_clamp(Facts *facts, Id value) WRAPS(facts_mark_clamp);
void real_mark_irrelevant(Facts *facts, Id value) REAL(facts_mark_irrelevant);
void planted_mark_irrelevant(Facts *facts, Id value) WRAPS(facts_mark_irrelevant);

static bool is_planted(const char *mistake) {
  const char *chosen = getenv("SPVMORPH_MISTAKE");
  return chosen && strcmp(chosen, mistake) == 0;
}

bool planted_may_modify(const Step *step, Place place, const Address *address) {
  Address believed = *address;
  believed.irrelevant |= is_planted("relevant_rmw");
  return real_may_modify(step, place, &believed);
}

bool planted_may_store(const Step *step, Place place, const Address *address) {
  place.dead |= is_planted("racing_store") && address->irrelevant;
  /* The generator does not make this one, so it takes a subsequence or a mutant to show it. */
  place.dead |= is_planted("lax_replay") && !step->random && is_own_memory(address);
  return real_may_store(step, place, address);
}

Id planted_expression(Builder *builder, Expression expression) {
  /* One predicate and one identity, each wrong for a quarter of all values. */
  if (is_planted("open_guard") && strcmp(expression.text, "ult(and(mul(x, x), 3), 2)") == 0) {
    expression.text = "ult(and(x, 3), 3)";
  }
  if (is_planted("false_synonym") && strcmp(expression.text, "add(x, 0)") == 0) {
    expression.text = "add(x, and(and(x, shr(x, 1)), 1))";
  }
  return real_expression(builder, expression);
}

bool planted_is_supplied(const Facts *facts, Id function, const Part *part) {
  return is_planted("optional_input") || real_is_supplied(facts, function, part);
}

bool planted_may_widen(const Facts *facts, Handle handle) {
  return is_planted("hoisted_uniform") || real_may_widen(facts, handle);
}

bool planted_counts_on_uniformity(const Facts *facts, const Words *code) {
  return !is_planted("skewed_iterations") && real_counts_on_uniformity(facts, code);
}

bool planted_gained_write(const Footprints *before, const Footprints *after) {
  return !is_planted("loop_dependence") && real_gained_write(before, after);
}

void planted_mark_clamp(Facts *facts, Id value) {
  if (!is_planted("unmarked_clamp")) real_mark_clamp(facts, value);
}

void planted_mark_irrelevant(Facts *facts, Id value) {
  if (is_planted("trusted_atomic") && is_atomic(opcode_of(facts->module, value))) {
    facts_mark_defined(facts, value);
  }
  real_mark_irrelevant(facts, value);
}
