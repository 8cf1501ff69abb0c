#include "ir/cfg.h"
#include "tests/support/awkward.h"
#include "tests/support/flow_seed.h"
#include "transforms/shared/guard.h"

#define CONSTANT "'guard': {'predicate': 'constant'}"
#define SPLIT "{'splitBlock': {'tag': 1, 'before': {'id': %u}}}"
#define DEAD_BLOCK "{'addDeadBlock': {'tag': 1, 'before': {'id': %u}, " CONSTANT "}}"
#define GUARDED "{'addDeadBlock': {'tag': 1, 'before': {'id': %u}, 'guard': {%s}}}"
#define BREAK                                                                                      \
  "{'addDeadBreak': {'tag': 1, 'before': {'id': %u}, 'construct': '%s', 'ownBlock': %s, " CONSTANT \
  "}}"
#define CONTINUE \
  "{'addDeadContinue': {'tag': 1, 'before': {'id': %u}, 'ownBlock': %s, " CONSTANT "}}"

static Fixture *start(const char *seed) { return start_awkward(seed, (Setup){0}); }

static void split_keeps_the_effect_of_each_shape(void **state) {
  (void)state;
  static const struct {
    const char *seed;
    Id before;
    const char *lines;
  } rows[] = {
      {"constructs", 38,
       "%37 = OpLabel\nOpBranch *\n* = OpLabel\n%38 = OpCopyObject %3 %36\nOpBranch %40"},
      {"constructs", 36, "%36 = OpCopyObject %3 %34\nOpSelectionMerge %40 None"},
      {"constructs", 32, "OpLoopMerge %70 %52 None\nOpBranch *\n* = OpLabel\n%32 = OpULessThan"},
      {"constructs", 81, "%81 = OpCopyObject %3 %8\nOpBranchConditional %9 %87 %82"},
      {"stages", 42, "OpLabel\n%42 = OpLoad"},
      {"stages", 46, "OpLabel\n%46 = OpCopyObject"},
      {"debug_info", 15, "OpLabel\n%15 = OpLoad"},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start(rows[i].seed);
    assert_applies(fixture, SPLIT, rows[i].before);
    assert_int_equal(block_with(fixture, rows[i].before),
                     result_at(fixture->module, made_by(fixture, 1, SpvOpLabel)));
    assert_contains(fixture, rows[i].lines);
    fixture_free(fixture);
  }
}

static void split_of_a_one_block_loop_moves_its_continue_target(void **state) {
  (void)state;
  Fixture *fixture = start("constructs");
  assert_applies(fixture, SPLIT, 13);
  const Id tail = block_with(fixture, 13);
  assert_int_equal(operand_at(fixture->module, block_of(fixture->module, 10)->merge, 1), tail);
  assert_int_equal(operand_of(fixture->module, 11, 3), tail);
  fixture_free(fixture);
}

static void debug_instructions_after_a_terminator_are_no_terminator(void **state) {
  (void)state;
  Fixture *fixture = start("debug_info");
  assert_applies(fixture, SPLIT, 22);
  assert_int_equal(operand_of(fixture->module, 31, 3), block_with(fixture, 22));
  fixture_free(fixture);
}

static void split_and_dead_block_refuse_places(void **state) {
  (void)state;
  static const struct {
    const char *seed;
    Id before;
  } rows[] = {
      {"constructs", 999},      /* Missing. */
      {"constructs", 4},        /* In no function. */
      {"constructs", 10},       /* A label. */
      {"constructs", 11},       /* A phi. */
      {"constructs", 76},       /* Unreachable. */
      {"constructs", 21},       /* The header's branch needs its merge instruction. */
      {"debug_info", 12},       /* A variable. */
      {"debug_info", 14},       /* The function's definition stays in its first block. */
      {"debug_info", 23},       /* After a terminator. */
      {"debug_info", 33},       /* After the last terminator. */
      {"debug_info", 40},       /* Between functions. */
      {"stages", 43},           /* Between an image and its use. */
      {"stages", 45},           /* Between a sampled image and its use. */
      {"workgroup_layout", 23}, /* Between an acceleration structure and its use. */
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start(rows[i].seed);
    assert_refused(fixture, "before", SPLIT, rows[i].before);
    assert_refused(fixture, "before", DEAD_BLOCK, rows[i].before);
    fixture_free(fixture);
  }
}

static void only_what_never_runs_is_dead(void **state) {
  (void)state;
  for (int negated = 0; negated < 2; negated++) {
    Fixture *fixture = start("constructs");
    assert_applies(
        fixture, GUARDED, 38,
        negated ? "'predicate': 'constant', 'negated': true" : "'predicate': 'constant'");
    const Module *module = fixture->module;
    const Handle branch = block_of(module, 37)->terminator;
    const Id dead = operand_at(module, branch, negated ? 1 : 2);
    assert_int_equal(opcode_of(module, operand_at(module, branch, 0)),
                     negated ? SpvOpConstantFalse : SpvOpConstantTrue);
    assert_int_equal(operand_at(module, branch, negated ? 2 : 1), block_with(fixture, 38));
    assert_int_equal(fixture->facts->dead_blocks.count, 1);
    assert_true(facts_say(fixture->facts, dead, FACT_DEAD));
    assert_int_equal(operand_at(module, block_of(module, dead)->terminator, 0),
                     block_with(fixture, 38));
    fixture_free(fixture);
  }
  Fixture *fixture =
      start_awkward("constructs", (Setup){.facts = "{'blockIsDeadFact': {'blockId': 37}}"});
  assert_applies(fixture, SPLIT, 38);
  assert_true(facts_say(fixture->facts, block_with(fixture, 38), FACT_DEAD));
  fixture_free(fixture);
}

static void nesting_is_limited(void **state) {
  (void)state;
  Fixture *fixture = start("constructs");
  assert_applies(fixture, DEAD_BLOCK, 92);
  uint32_t tag = 1;
  /* A step's first OpBranch ends its dead block. */
  while (try_step(fixture,
                  "{'addDeadBlock': {'tag': %u, 'before': {'tag': %u, 'part': %d}, " CONSTANT "}}",
                  tag + 1, tag, SpvOpBranch)) {
    tag++;
  }
  assert_int_equal(tag, 199);
  assert_refused(
      fixture, "before",
      "{'addDeadBreak': {'before': {'tag': %u, 'part': %d}, 'construct': 'selection', " CONSTANT
      "}}",
      tag, SpvOpBranch);
  fixture_free(fixture);
}

static void guards_refuse_unsteady_operands(void **state) {
  (void)state;
  static const char *const guards[] = {
      "'predicate': 'unheard_of'",
      "'predicate': 'square_mod_4'",
      "'predicate': 'square_mod_4', 'x': {'id': 8}",  /* Undefined. */
      "'predicate': 'square_mod_4', 'x': {'id': 23}", /* A boolean. */
      "'predicate': 'square_mod_4', 'x': {'id': 24}", /* A pointer. */
      "'predicate': 'square_mod_4', 'x': {'id': 28}", /* Irrelevant. */
      "'predicate': 'square_mod_4', 'x': {'id': 37}", /* Not available. */
      "'predicate': 'seven_squares', 'x': {'id': 22}",
      "'predicate': 'seven_squares', 'x': {'id': 22}, 'y': {'id': 8}",
      "'predicate': 'square_mod_4', 'xAddress': {'from': {'id': 15}}", /* Shared. */
      "'predicate': 'square_mod_4', 'xAddress': {'from': {'id': 43}}", /* Written. */
      "'predicate': 'square_mod_4', 'xAddress': {'from': {'id': 21}, 'index': [{'id': 4}]}",
  };
  Fixture *fixture =
      start_awkward("buffers", (Setup){.facts = "{'idIsIrrelevant': {'resultId': 28}}"});
  assert_refused(fixture, "guard", "{'addDeadBlock': {'before': {'id': 45}}}");
  assert_refused(fixture, "guard",
                 "{'addDeadBreak': {'before': {'id': 32}, 'construct': 'selection'}}");
  for (size_t i = 0; i < LENGTH(guards); i++) {
    assert_refused(fixture, "guard", GUARDED, 45, guards[i]);
  }
  assert_applies(fixture, GUARDED, 45,
                 "'predicate': 'square_mod_4', 'xAddress': {'from': {'id': 24}}");
  assert_int_equal(operand_at(fixture->module, made_by(fixture, 1, SpvOpLoad), 0), 24);
  fixture_free(fixture);
}

/* Evaluates `id`, with x for %8 and y for %12. */
static uint32_t evaluate(const Module *module, Id id, uint32_t x, uint32_t y) {
  uint64_t bits = 0;
  if (id == 8 || id == 12) return id == 8 ? x : y;
  if (constant_bits(module, id, &bits)) return (uint32_t)bits;
  const uint32_t a = evaluate(module, operand_of(module, id, 0), x, y);
  const uint32_t b =
      operand_of(module, id, 1) ? evaluate(module, operand_of(module, id, 1), x, y) : 0;
  switch (opcode_of(module, id)) {
    case SpvOpIAdd: return a + b;
    case SpvOpISub: return a - b;
    case SpvOpIMul: return a * b;
    case SpvOpSNegate: return 0 - a;
    case SpvOpNot: return ~a;
    case SpvOpBitwiseAnd: return a & b;
    case SpvOpBitwiseOr: return a | b;
    case SpvOpBitwiseXor: return a ^ b;
    case SpvOpShiftLeftLogical: assert_true(b < 32); return a << b;
    case SpvOpShiftRightLogical: assert_true(b < 32); return a >> b;
    case SpvOpIEqual: return a == b;
    case SpvOpINotEqual: return a != b;
    case SpvOpULessThan: return a < b;
    case SpvOpUGreaterThanEqual: return a >= b;
    case SpvOpSLessThan: return sign_extend(a, 32) < sign_extend(b, 32);
    case SpvOpSGreaterThanEqual: return sign_extend(a, 32) >= sign_extend(b, 32);
    default: fail_msg("cannot evaluate opcode %d", opcode_of(module, id)); return 0;
  }
}

/* Numbers next to a power of two, then small negative ones, then random ones. */
static uint32_t sample(uint32_t index) {
  return index < 96    ? (1U << index / 3) + index % 3 - 1
         : index < 112 ? 96 - index
                       : (uint32_t)mix_bits(index);
}

static void no_guard_ever_enters_its_dead_block(void **state) {
  (void)state;
  enum { SAMPLES = 200 };
  for (size_t i = 0; i < 2 * opaque_predicate_count; i++) {
    Fixture *fixture = start("constructs");
    const Module *module = fixture->module;
    assert_applies(fixture,
                   "{'addDeadBlock': {'tag': 1, 'before': {'id': 38}, 'guard': {'predicate': '%s', "
                   "'negated': %s, 'x': {'id': 8}, 'y': {'id': 12}}}}",
                   opaque_predicates[i / 2].name, i % 2 ? "true" : "false");
    const Handle branch = made_by(fixture, 1, SpvOpBranchConditional);
    for (uint32_t j = 0; j < SAMPLES * SAMPLES; j++) {
      const uint32_t x = j % SAMPLES < SAMPLES - 50 ? sample(j % SAMPLES) : sample(j);
      const uint32_t y = sample(j / SAMPLES);
      const bool condition = evaluate(module, operand_at(module, branch, 0), x, y);
      if (condition == i % 2 ||
          operand_at(module, branch, condition ? 1 : 2) != block_with(fixture, 38)) {
        fail_msg("%s fails for x = %u, y = %u", opaque_predicates[i / 2].name, x, y);
      }
    }
    fixture_free(fixture);
  }
}

static void jumps_reach_the_innermost_construct(void **state) {
  (void)state;
  static const struct {
    const char *construct; /* Null to continue. */
    Id before, target;
    bool own_block;
  } rows[] = {
      {"selection", 38, 40},  {"switch", 38, 47}, {"switch", 44, 47, true}, {"loop", 38, 70},
      {"loop", 50, 70, true}, {"loop", 54, 60},   {"loop", 73, 80},         {NULL, 50, 52},
      {NULL, 50, 52, true},   {NULL, 54, 55},     {NULL, 23, 27, true},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start("constructs");
    const Module *module = fixture->module;
    const Id head = block_with(fixture, rows[i].before);
    const char *own_block = rows[i].own_block ? "true" : "false";
    if (rows[i].construct) {
      assert_applies(fixture, BREAK, rows[i].before, rows[i].construct, own_block);
    } else {
      assert_applies(fixture, CONTINUE, rows[i].before, own_block);
    }
    const Handle branch = block_of(module, head)->terminator;
    Id target = operand_at(module, branch, 2);
    assert_int_equal(operand_at(module, branch, 1), block_with(fixture, rows[i].before));
    assert_int_equal(facts_say(fixture->facts, target, FACT_DEAD), rows[i].own_block);
    if (rows[i].own_block) target = operand_at(module, block_of(module, target)->terminator, 0);
    assert_int_equal(target, rows[i].target);
    fixture_free(fixture);
  }
}

static void jumps_are_refused(void **state) {
  (void)state;
  Fixture *fixture = start("constructs");
  assert_refused(fixture, "construct", BREAK, 38, "function", "false");
  assert_refused(fixture, "own_block", BREAK, 38, "selection", "true");
  static const struct {
    Id before;
    const char *construct;
  } breaks[] = {
      {9, "loop"},       {9, "switch"},     {9, "selection"}, /* In no construct. */
      {32, "loop"},                                           /* In the header. */
      {28, "loop"},      {61, "loop"},                        /* In the continue construct. */
      {34, "switch"},    {50, "switch"},                      /* Before and after it. */
      {44, "selection"}, {50, "selection"},                   /* Another construct is innermost. */
      {92, "selection"},                                      /* The merge block is unreachable. */
  };
  for (size_t i = 0; i < LENGTH(breaks); i++) {
    assert_refused(fixture, "before", BREAK, breaks[i].before, breaks[i].construct, "false");
  }
  /* In no loop, a header, a continue construct; the target is unreachable; %49 is skipped. */
  static const Id continues[] = {9, 12, 32, 28, 56, 61, 73, 38, 49};
  for (size_t i = 0; i < LENGTH(continues); i++) {
    assert_refused(fixture, "before", CONTINUE, continues[i], "false");
  }
  assert_refused(fixture, "guard", "{'addDeadContinue': {'before': {'id': 50}}}");
  fixture_free(fixture);

  fixture = start("kernel");
  assert_refused(fixture, "before", BREAK, 32, "loop", "false");
  assert_refused(fixture, "before", CONTINUE, 32, "false");
  fixture_free(fixture);
}

static void a_jump_gives_each_phi_a_value(void **state) {
  (void)state;
  Fixture *fixture = start("buffers");
  /* None of the phi's pointers is available yet. */
  assert_refused(fixture, "before", BREAK, 31, "selection", "false");
  assert_applies(fixture, BREAK, 32, "selection", "false");
  assert_contains(fixture,
                  "%41 = OpPhi * %31 * %36 %35 %31 %30\n%42 = OpPhi %3 %32 * %37 %35 %7 %30");
  fixture_free(fixture);
}

static void every_step_at_the_end_of_every_block_is_valid(void **state) {
  (void)state;
  static const char *const steps[][2] = {
      {"splitBlock", "'tag': 1"},
      {"addDeadBlock", CONSTANT},
      {"addDeadBreak", "'construct': 'loop', 'ownBlock': true, " CONSTANT},
      {"addDeadBreak", "'construct': 'switch', " CONSTANT},
      {"addDeadBreak", "'construct': 'selection', " CONSTANT},
      {"addDeadContinue", CONSTANT},
  };
  for (size_t i = 0; i < LENGTH(awkward_seeds); i++) {
    Fixture *seed = start(awkward_seeds[i]);
    for (size_t j = 0; j < LENGTH(steps); j++) {
      Fixture *fixture = start(awkward_seeds[i]);
      FOR_EACH_IN_MODULE (handle, seed->module) {
        if (opcode_at(seed->module, handle) != SpvOpLabel) continue;
        try_step(fixture, "{'%s': {'before': {'ordinal': %u}, %s}}", steps[j][0],
                 ordinal_of_end(seed, result_at(seed->module, handle)), steps[j][1]);
      }
      assert_true(j > 1 || fixture->sequence.steps.count);
      assert_valid(fixture);
      fixture_free(fixture);
    }
    fixture_free(seed);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(split_keeps_the_effect_of_each_shape),
      cmocka_unit_test(split_of_a_one_block_loop_moves_its_continue_target),
      cmocka_unit_test(debug_instructions_after_a_terminator_are_no_terminator),
      cmocka_unit_test(split_and_dead_block_refuse_places),
      cmocka_unit_test(only_what_never_runs_is_dead),
      cmocka_unit_test(nesting_is_limited),
      cmocka_unit_test(guards_refuse_unsteady_operands),
      cmocka_unit_test(no_guard_ever_enters_its_dead_block),
      cmocka_unit_test(jumps_reach_the_innermost_construct),
      cmocka_unit_test(jumps_are_refused),
      cmocka_unit_test(a_jump_gives_each_phi_a_value),
      cmocka_unit_test(every_step_at_the_end_of_every_block_is_valid),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
