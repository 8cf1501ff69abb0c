#include "ir/edges.h"
#include "tests/support/awkward.h"
#include "tests/support/flow_seed.h"

#define DETOUR "{'%s': {'tag': %u, 'detour': {'shape': '%s', 'before': {'%s': %u}, %s}}}"
#define INPUTS "'decoy': {'id': 11}, 'literal': 4294967294, 'varyingAddress': {'from': {'id': 2}}"

typedef struct {
  const char *kind, *name;
  uint32_t dead_blocks;
} Detour;

static const Detour shapes[] = {
    {"addSwitch", "empty", 0},
    {"addSwitch", "default_only", 0},
    {"addSwitch", "dead_default", 2},
    {"addSwitch", "dead_cases", 1},
    {"addSwitch", "shared_targets", 1},
    {"addSwitch", "fall_into_live", 1},
    {"addSwitch", "fall_from_live", 1},
    {"addSwitch", "fall_through_default", 0},
    {"addSwitch", "nested_break", 1},
    {"addSwitch", "nested_switch", 1},
    {"addSwitch", "in_loop", 1},
    {"addSwitch", "leaves_loop", 3},
    {"addSwitch", "in_continue", 1},
    {"addDeadLoop", "single_block", 0},
    {"addDeadLoop", "never_entered", 2},
    {"addDeadLoop", "conditional_back_edge", 0},
    {"addDeadLoop", "two_exits", 0},
    {"addDeadLoop", "continue_then_break", 2},
    {"addDeadLoop", "bare_continue_then_break", 1},
    {"addDeadLoop", "unreachable_continue", 1},
    {"addDeadLoop", "unreachable_conditional_continue", 1},
    {"addDeadLoop", "header_breaks", 1},
    {"addDeadLoop", "unreachable_selection_merge", 3},
    {"addDeadLoop", "endless", 3},
    {"addDeadLoop", "unreachable_loop_merge", 4},
    {"addDeadLoop", "selection_in_continue", 1},
    {"addDeadLoop", "loop_in_continue", 0},
    {"addDeadLoop", "merge_heads_loop", 0},
    {"addDeadLoop", "equal_targets", 0},
    {"addDivergentBranch", "one_arm", 1},
    {"addDivergentBranch", "two_arms", 0},
    {"addDivergentBranch", "switch", 0},
    {"addDivergentBranch", "break", 0},
    {"addDivergentBranch", "continue", 0},
};

static void each_shape_carries_a_value_unchanged(void **state) {
  (void)state;
  for (size_t i = 0; i < LENGTH(shapes); i++) {
    const Detour shape = shapes[i];
    Fixture *fixture = start_flow("", (Setup){0});
    assert_applies(fixture, DETOUR, shape.kind, 1, shape.name, "id", 21, OPAQUE ", " INPUTS);
    assert_int_equal(fixture->facts->dead_blocks.count, shape.dead_blocks);
    const Id carried = operand_of(fixture->module, 21, 0);
    assert_int_equal(opcode_of(fixture->module, carried), SpvOpPhi);
    assert_int_equal(facts_synonymy(fixture->facts, 13, &(Part){.object = carried}),
                     SYNONYMS_OF_ONE_TYPE);
    /* In a loop header, and with a constant selector. */
    assert_true(
        try_step(fixture, DETOUR, shape.kind, 2, shape.name, "id", 33, NEGATED ", " INPUTS));
    assert_applies(fixture, DETOUR, shape.kind, 3, shape.name, "id", 42,
                   OPAQUE ", 'varying': {'id': 31}");
    finish_equivalent(fixture);
  }
}

static void each_shape_is_valid_at_the_end_of_every_block(void **state) {
  (void)state;
  static const char *const seeds[] = {"constructs", "debug_info", "kernel"};
  for (size_t i = 0; i < LENGTH(seeds); i++) {
    Fixture *seed = start_awkward(seeds[i], (Setup){0});
    Fixture *fixture = start_awkward(seeds[i], (Setup){0});
    uint32_t tag = 0;
    FOR_EACH_IN_MODULE (handle, seed->module) {
      if (opcode_at(seed->module, handle) != SpvOpLabel) continue;
      for (size_t j = 0; j < LENGTH(shapes); j++) {
        try_step(fixture, DETOUR, shapes[j].kind, ++tag, shapes[j].name, "ordinal",
                 ordinal_of_end(seed, result_at(seed->module, handle)),
                 "'guard': {'predicate': 'constant'}, 'varying': {'literal': {'type': 'u32'}}");
      }
    }
    assert_true(fixture->sequence.steps.count >= LENGTH(shapes));
    assert_valid(fixture);
    fixture_free(fixture);
    fixture_free(seed);
  }
}

static void dead_edges_bring_other_values(void **state) {
  (void)state;
  Fixture *fixture = start_flow("", (Setup){0});
  assert_applies(fixture, DETOUR, "addSwitch", 1, "dead_cases", "id", 29, OPAQUE ", " INPUTS);
  assert_contains(fixture, "OpSwitch * * 4294967295 * 0 *");
  const Handle phi = definition_of(fixture->module, operand_of(fixture->module, 29, 0));
  assert_int_equal(operands_at(fixture->module, phi).count, 6);
  assert_int_equal(opcode_of(fixture->module, incoming_value(fixture->module, phi, 25)), SpvOpIAdd);
  assert_int_equal(operand_at(fixture->module, phi, 2), 28);
  fixture_free(fixture);
}

static void irrelevant_values_are_not_carried(void **state) {
  (void)state;
  Fixture *fixture = start_flow("", (Setup){.facts = IRRELEVANT(28)});
  assert_applies(fixture, DETOUR, "addDeadLoop", 1, "single_block", "id", 29, OPAQUE);
  assert_int_equal(operand_of(fixture->module, 29, 0), 28);
  assert_int_equal(opcode_of(fixture->module, operand_of(fixture->module, 29, 1)), SpvOpPhi);
  fixture_free(fixture);
}

static void a_detour_in_dead_code_is_dead_and_may_diverge(void **state) {
  (void)state;
  Fixture *fixture = start_flow("OpCapability GroupNonUniform", (Setup){.facts = DEAD(74)});
  assert_refused(fixture, "detour", DETOUR, "addDivergentBranch", 1, "two_arms", "id", 29,
                 OPAQUE ", " INPUTS);
  assert_applies(fixture, DETOUR, "addDivergentBranch", 1, "two_arms", "id", 75,
                 "'guard': {'predicate': 'constant'}, 'varying': {'id': 5}");
  assert_int_equal(fixture->facts->dead_blocks.count, 5);
  finish_equivalent(fixture);
}

static void detours_are_refused(void **state) {
  (void)state;
  static const struct {
    const char *kind, *shape;
    Id before;
    const char *rest;
  } rows[] = {
      {"addSwitch", "single_block", 29, OPAQUE},    /* Another kind's. */
      {"addDeadLoop", "equal_targets", 29, OPAQUE}, /* SPIR-V 1.6. */
      {"addDeadLoop", "single_block", 26, OPAQUE},  /* A phi. */
      {"addDeadLoop", "endless", 56, OPAQUE},       /* OpUnreachable in a continue construct. */
      {"addDeadLoop", "single_block", 29, INPUTS},  /* No guard. */
      {"addSwitch", "dead_cases", 29, OPAQUE ", 'decoy': {'id': 14}"}, /* Undefined. */
      {"addSwitch", "dead_cases", 29, OPAQUE ", 'decoy': {'id': 12}"}, /* A boolean. */
      {"addDivergentBranch", "one_arm", 29, OPAQUE},
      {"addDivergentBranch", "one_arm", 29, OPAQUE ", 'varying': {'id': 14}"},
      {"addDivergentBranch", "one_arm", 29, OPAQUE ", 'varyingAddress': {'from': {'id': 10}}"},
  };
  Fixture *fixture = start_flow("", (Setup){.target_env = "vulkan1.3"});
  assert_refused(fixture, "detour", "{'addSwitch': {'tag': 1}}");
  for (size_t i = 0; i < LENGTH(rows); i++) {
    assert_refused(fixture, "detour", DETOUR, rows[i].kind, 1, rows[i].shape, "id", rows[i].before,
                   rows[i].rest);
  }
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_shape_carries_a_value_unchanged),
      cmocka_unit_test(each_shape_is_valid_at_the_end_of_every_block),
      cmocka_unit_test(dead_edges_bring_other_values),
      cmocka_unit_test(irrelevant_values_are_not_carried),
      cmocka_unit_test(a_detour_in_dead_code_is_dead_and_may_diverge),
      cmocka_unit_test(detours_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
