/* Each invariant of the facts can be broken, and is then reported. */
#include "facts/invariants.h"

#include <string.h>

#include "ir/builder.h"
#include "tests/support/awkward.h"

static void assert_broken(Fixture *fixture, const char *words) {
  Error error;
  assert_false(facts_check_invariants(fixture->facts, &error));
  if (!strstr(error.message, words)) fail_msg("expected \"%s\" in: %s", words, error.message);
  fixture_free(fixture);
}

static Fixture *start(void) {
  Fixture *fixture = start_awkward("claims", (Setup){.in_application = true});
  Error error;
  assert_true(facts_check_invariants(fixture->facts, &error));
  return fixture;
}

static Builder before(const Fixture *fixture, Id id) {
  return (Builder){fixture->module, definition_of(fixture->module, id)};
}

static void facts_that_contradict_each_other_are_found(void **state) {
  (void)state;
  Fixture *fixture = start();
  facts_mark_written(fixture->facts, 11);
  assert_broken(fixture, "its own sort of id");

  fixture = start();
  facts_mark_synonyms(fixture->facts, &(Part){.object = 11}, &(Part){.object = 22});
  facts_mark_irrelevant(fixture->facts, 22);
  assert_broken(fixture, "no synonyms");

  fixture = start();
  facts_mark_synonyms(fixture->facts, &(Part){.object = 11}, &(Part){.object = 12});
  assert_broken(fixture, "differs from its synonyms");

  fixture = start();
  decorate(fixture->module, 11, SpvDecorationRelaxedPrecision, NO_OPERANDS);
  assert_broken(fixture, "full precision");

  fixture = start();
  facts_mark_dead(fixture->facts, 20);
  facts_inherit(fixture->facts, 25, 20, FACT_DEAD);
  assert_broken(fixture, "not listed once");

  fixture = start();
  ARRAY_PUSH(fixture->facts->irrelevant_pointees, (Part){.object = 23});
  assert_broken(fixture, "its root does not say so");
}

static void code_that_contradicts_the_facts_is_found(void **state) {
  (void)state;
  Fixture *fixture = start();
  const Handle store = next_of(fixture->module, definition_of(fixture->module, 23));
  facts_move_store(fixture->facts, 3, 0, store);
  module_remove(fixture->module, store);
  assert_broken(fixture, "first store");

  fixture = start();
  facts_mark_clamp(fixture->facts, 11);
  assert_broken(fixture, "serves only as an index");

  fixture = start();
  facts_mark_irrelevant(fixture->facts, 12);
  Builder builder = before(fixture, 22);
  build(&builder, SpvOpBranchConditional, 0, OPERANDS(ID(12), ID(25), ID(25)));
  assert_broken(fixture, "depends on nothing irrelevant");

  fixture = start();
  const Id other = build_variable(fixture->module, 0, SpvStorageClassStorageBuffer,
                                  pointee_of(fixture->module, 3), 0);
  module_set_operand(fixture->module, definition_of(fixture->module, 23), 0, other);
  assert_broken(fixture, "known to be written");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(facts_that_contradict_each_other_are_found),
                                     cmocka_unit_test(code_that_contradicts_the_facts_is_found)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
