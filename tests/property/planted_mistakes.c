/* Linked into the equivalence test with --wrap, to show that it can fail. Each mistake gives valid
 * modules, so only running them shows it. $SPVMORPH_MISTAKE chooses one. */
#include <string.h>

#include "transforms/core/expression.h"
#include "transforms/memory/address.h"

#define WRAPS(name) __asm__("__wrap_" #name)
#define REAL(name) __asm__("__real_" #name)

bool real_may_modify(const Step *step, Place place, const Address *address)
    REAL(may_modify_atomically);
bool planted_may_modify(const Step *step, Place place, const Address *address)
    WRAPS(may_modify_atomically);
bool real_may_store(const Step *step, Place place, const Address *address) REAL(may_store);
bool planted_may_store(const Step *step, Place place, const Address *address) WRAPS(may_store);
Id real_expression(Builder *builder, Expression expression) REAL(build_expression);
Id planted_expression(Builder *builder, Expression expression) WRAPS(build_expression);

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
