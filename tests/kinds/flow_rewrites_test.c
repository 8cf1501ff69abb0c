#include "ir/edges.h"
#include "tests/support/awkward.h"
#include "tests/support/flow_seed.h"

#define CONSTANT "'guard': {'predicate': 'constant'}"
#define REWRITE "{'rewriteBranch': {'tag': 9, 'branch': {'ordinal': %u}, 'form': '%s', %s}}"
#define CASE "{'addSwitchCase': {'tag': 9, 'branch': {'ordinal': %u}, %s}}"
#define END "{'endDeadBlock': {'block': {'id': %u}, 'ending': '%s'}}"
#define MERGE "{'mergeBlocks': {'branch': {'ordinal': %u}}}"
#define PREHEADER "{'addLoopPreheader': {'tag': %u, 'loop': {'ordinal': %u}}}"
#define SELECT "{'selectToBranch': {'tag': 9, 'select': {'id': %u}, 'arms': '%s'}}"
#define PHI "{'rewritePhi': {'entry': {'instruction': {'id': %u}, 'operand': %u}, %s}}"
#define MOVE "{'moveInstruction': {'instruction': {'id': %u}, 'up': %s, 'distance': %u}}"
#define UP "{'propagateInstruction': {'tag': %u, 'instruction': {'id': %u}}}"
#define DOWN                                                     \
  "{'propagateInstruction': {'tag': 9, 'intoSuccessors': true, " \
  "'use': {'instruction': {'id': %u}, 'operand': %u}}}"
#define MAXIMAL "OpExtension \"SPV_KHR_maximal_reconvergence\"\n"
#define SUBGROUPS "OpCapability GroupNonUniform"

static Fixture *start(const char *facts) { return start_flow("", (Setup){.facts = facts}); }
static Fixture *start_constructs(const char *facts) {
  return start_awkward("constructs", (Setup){.facts = facts});
}

static void each_form_of_branch_leads_the_same_way(void **state) {
  (void)state;
  static const struct {
    const char *form;
    Id block;
    const char *rest, *lines;
  } rows[] = {
      {"swap_arms", 9, OPAQUE,
       "OpLogicalNot * %12\nOpSelectionMerge %25 None\nOpBranchConditional * %22 %20 9 1"},
      {"equal_targets", 20, OPAQUE, "OpBranchConditional * %25 %25"},
      {"equal_targets", 55, OPAQUE, "OpBranchConditional * %30 %30"},
      {"conditional_back_edge", 55, OPAQUE,
       "* %30 %60\n%60 = OpLabel\n%61 = OpPhi %3 %32 %30 %32 %55"},
      {"conditional_back_edge", 55, NEGATED, "OpBranchConditional * %60 %30"},
      {"continue_then_break", 30, OPAQUE,
       "OpLoopMerge %60 %55 None\nOpBranch *\n* = OpLabel\nOpSelectionMerge * None\n"
       "OpBranchConditional %33 %40 *\n* = OpLabel\nOpBranch %60"},
      {"conditional_to_switch", 9, "'number': 4294967295", "OpSwitch * %22 4294967295 %20"},
      {"switch_to_conditionals", 40, OPAQUE,
       "OpSwitch %31 *\n* = OpLabel\n* = OpIEqual * %31 %5\n* = OpIEqual * %31 *\n* = OpLogicalOr"},
      {"rotate_cases", 40, "'number': 4", "OpSwitch %31 %45 4 %41 5 %50 1 %41 2 %43"},
      {"split_default", 40, "'number': 1", "OpSwitch %31 %45 1 %41 2 %43 4 %41 5 %50 3 %45"},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start(NULL);
    assert_applies(fixture, REWRITE, ordinal_of_end(fixture, rows[i].block), rows[i].form,
                   rows[i].rest);
    assert_contains(fixture, rows[i].lines);
    finish_equivalent(fixture);
  }
}

static void an_unreachable_continue_block_gets_a_conditional_branch(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_applies(fixture,
                 "{'addDeadLoop': {'tag': 1, 'detour': {'shape': 'unreachable_continue', "
                 "'before': {'id': 29}, " OPAQUE "}}}");
  const Module *module = fixture->module;
  Handle loop = definition_of(module, 25);
  while (opcode_at(module, loop) != SpvOpLoopMerge) loop = next_of(module, loop);
  assert_applies(fixture,
                 "{'rewriteBranch': {'tag': 2, 'branch': {'tag': 1, 'part': %u}, "
                 "'form': 'conditional_unreachable_continue', " OPAQUE "}}",
                 origin_of(&fixture->variant, loop).part);
  const Block *latch = block_of(module, operand_at(module, loop, 1));
  assert_false(is_reachable(latch));
  assert_int_equal(operand_at(module, latch->terminator, 2), operand_at(module, loop, 0));
  finish_equivalent(fixture);
}

static void forms_of_branch_are_refused(void **state) {
  (void)state;
  static const struct {
    const char *form;
    Id block;
  } rows[] = {
      {"swap_arms", 7},
      {"equal_targets", 10},
      {"conditional_back_edge", 7},             /* It enters the loop. */
      {"conditional_back_edge", 27},            /* Conditional already. */
      {"conditional_unreachable_continue", 30}, /* Reachable. */
      {"conditional_unreachable_continue", 70}, /* Conditional already. */
      {"continue_then_break", 10},              /* A loop of one block. */
      {"continue_then_break", 27},              /* In the continue construct. */
      {"continue_then_break", 80},              /* No exit. */
      {"conditional_to_switch", 30},            /* A loop header. */
      {"conditional_to_switch", 35},            /* In a switch. */
      {"switch_to_conditionals", 33},           /* A case falls through. */
      {"switch_to_conditionals", 82},           /* No case. */
      {"rotate_cases", 33},
      {"rotate_cases", 82},
      {"split_default", 33},
      {"split_default", 90},
  };
  Fixture *fixture = start_constructs(NULL);
  for (size_t i = 0; i < LENGTH(rows); i++) {
    assert_refused(fixture, "branch", REWRITE, ordinal_of_end(fixture, rows[i].block), rows[i].form,
                   CONSTANT);
  }
  assert_refused(fixture, "form", REWRITE, ordinal_of_end(fixture, 7), "unheard_of", CONSTANT);
  assert_refused(fixture, "guard", REWRITE, ordinal_of_end(fixture, 7), "equal_targets",
                 "'number': 0");
  fixture_free(fixture);

  fixture = start_flow(SUBGROUPS, (Setup){.target_env = "vulkan1.3", .facts = IRRELEVANT(12)});
  assert_refused(fixture, "branch", REWRITE, ordinal_of_end(fixture, 20), "equal_targets",
                 CONSTANT);
  assert_refused(fixture, "branch", REWRITE, ordinal_of_end(fixture, 9), "swap_arms", CONSTANT);
  assert_refused(fixture, "branch", REWRITE, ordinal_of_end(fixture, 9), "conditional_to_switch",
                 CONSTANT);
  assert_refused(fixture, "branch", REWRITE, ordinal_of_end(fixture, 40), "switch_to_conditionals",
                 CONSTANT);
  fixture_free(fixture);
}

static void an_added_case_is_never_taken(void **state) {
  (void)state;
  /* The seed's selector does take the values 0, 3 and 6. */
  static const char *const rows[][2] = {
      {"'literal': 3, 'breaks': true", "%45 1 %41 2 %43 4 %41 5 %50 3 %50"},
      {"'literal': 4, 'breaks': true, 'ownBlock': true", "5 %50 6 *\n* = OpLabel\n* = OpIAdd"},
      {"'literal': 0, 'target': 2", "%45 1 %41 0 %43 2 %43"},
      {"'literal': 2, 'target': 7, 'ownBlock': true", "%45 1 %41 3 * 2 %43"},
      {"'literal': 3, 'ownBlock': true", "5 %50 3 *\n* = OpLabel\nOpBranch %45"},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start(NULL);
    assert_applies(fixture, CASE, ordinal_of_end(fixture, 40), rows[i][0]);
    assert_contains(fixture, rows[i][1]);
    assert_int_equal(fixture->facts->dead_blocks.count, made_by(fixture, 9, SpvOpLabel) != 0);
    finish_equivalent(fixture);
  }
}

static void cases_are_refused(void **state) {
  (void)state;
  Fixture *fixture = start_constructs(NULL);
  assert_refused(fixture, "branch", CASE, ordinal_of_end(fixture, 35), "'breaks': true");
  /* Where cases fall through already, only a break can be added. */
  assert_refused(fixture, "branch", CASE, ordinal_of_end(fixture, 33), "'target': 1");
  assert_applies(fixture, CASE, ordinal_of_end(fixture, 33), "'breaks': true, 'ownBlock': true");
  fixture_free(fixture);
  fixture = start(IRRELEVANT(31));
  assert_refused(fixture, "branch", CASE, ordinal_of_end(fixture, 40), "'breaks': true");
  fixture_free(fixture);
}

static void a_dead_block_ends_the_function(void **state) {
  (void)state;
  static const char *const rows[][2] = {
      {"return", "OpReturnValue *\n%77 = OpLabel\n%78 = OpPhi %3 %71 %72\nOpReturnValue"},
      {"unreachable", "OpUnreachable\n%77 = OpLabel"}};
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start(DEAD(74));
    assert_refused(fixture, "block", END, 21, rows[i][0]);
    assert_refused(fixture, "ending", END, 75, "kill");
    assert_applies(fixture, END, 75, rows[i][0]);
    assert_contains(fixture, rows[i][1]);
    assert_refused(fixture, "block", END, 75, rows[i][0]);
    finish_equivalent(fixture);
  }
  /* The only way on, and a continue construct. */
  Fixture *fixture = start_constructs(DEAD(22) "," DEAD(60));
  assert_refused(fixture, "block", END, 23, "return");
  assert_refused(fixture, "block", END, 61, "return");
  fixture_free(fixture);
}

/* Once block 4 ends, block 5 dominates block 6, which stands before it. */
static const char fragment[] =
    "OpCapability Shader\n OpMemoryModel Logical GLSL450\n OpEntryPoint Fragment %1 \"main\"\n"
    "OpExecutionMode %1 OriginUpperLeft\n %void = OpTypeVoid\n %action = OpTypeFunction %void\n"
    "%bool = OpTypeBool\n %2 = OpConstantFalse %bool\n %1 = OpFunction %void None %action\n"
    "%3 = OpLabel\n OpSelectionMerge %6 None\n OpBranchConditional %2 %4 %5\n"
    "%4 = OpLabel\n %7 = OpCopyObject %bool %2\n OpBranch %6\n"
    "%6 = OpLabel\n OpReturn\n %5 = OpLabel\n OpBranch %6\n OpFunctionEnd\n";

static void a_dead_block_of_a_fragment_shader_ends_the_invocation(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){fragment, "vulkan1.0", DEAD(4)});
  assert_refused(fixture, "ending", END, 7, "terminate_invocation");
  assert_applies(fixture, END, 7, "kill");
  assert_contains(fixture, "OpKill\n%5 = OpLabel\nOpBranch %6\n%6 = OpLabel");
  fixture_free(fixture);
  fixture = fixture_start((Setup){fragment, "vulkan1.3", DEAD(4)});
  assert_applies(fixture, END, 7, "terminate_invocation");
  assert_contains(fixture, "OpTerminateInvocation");
  fixture_free(fixture);
}

static void blocks_are_merged(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  /* Before a join, a loop header and a continue target; and a conditional branch. */
  static const Id refused[] = {20, 25, 50, 30};
  for (size_t i = 0; i < LENGTH(refused); i++) {
    assert_refused(fixture, "branch", MERGE, ordinal_of_end(fixture, refused[i]));
  }
  assert_applies(fixture, "{'splitBlock': {'tag': 1, 'before': {'id': 28}}}");
  assert_applies(fixture, "{'mergeBlocks': {'branch': {'tag': 1, 'part': %d}}}", SpvOpBranch);
  assert_int_equal(block_with(fixture, 28), 25);
  assert_contains(fixture, "%31 = OpPhi %3 %4 %25 %56 %55");
  finish_equivalent(fixture);

  fixture = start_constructs(NULL);
  const uint32_t header = ordinal_of_end(fixture, 52);
  assert_applies(fixture, MERGE, header);
  assert_applies(fixture, MERGE, header);
  assert_contains(fixture,
                  "%56 = OpCopyObject %3 %8\nOpLoopMerge %60 %52 None\nOpBranchConditional");
  fixture_free(fixture);

  fixture = start_constructs(DEAD(53));
  assert_refused(fixture, "branch", MERGE, header);
  fixture_free(fixture);
}

static void merging_drops_the_name_and_the_phis(void **state) {
  (void)state;
  static const char seed[] =
      "OpCapability Shader\n OpMemoryModel Logical GLSL450\n OpEntryPoint GLCompute %1 \"main\"\n"
      "OpExecutionMode %1 LocalSize 1 1 1\n OpName %4 \"second\"\n %void = OpTypeVoid\n"
      "%action = OpTypeFunction %void\n %bool = OpTypeBool\n %2 = OpConstantFalse %bool\n"
      "%1 = OpFunction %void None %action\n %3 = OpLabel\n OpBranch %4\n"
      "%4 = OpLabel\n %5 = OpPhi %bool %2 %3\n OpReturn\n OpFunctionEnd\n";
  Fixture *fixture = fixture_start((Setup){seed});
  assert_applies(fixture, MERGE, ordinal_of_end(fixture, 3));
  assert_contains(fixture, "%3 = OpLabel\n%5 = OpCopyObject * %2\nOpReturn");
  fixture_free(fixture);
}

static void a_block_moves_up_as_far_as_its_dominator(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_refused(fixture, "block", "{'moveBlock': {'block': {'id': 11}}}");
  assert_refused(fixture, "block", "{'moveBlock': {'block': {'id': 21}}}");
  assert_applies(fixture, "{'moveBlock': {'block': {'id': 46}}}");
  assert_contains(fixture, "%46 = OpIAdd %3 %32 %7\nOpBranch %50\n%43 = OpLabel");
  assert_applies(fixture, "{'moveBlock': {'block': {'id': 62}, 'distance': 4294967295}}");
  assert_contains(fixture, "OpBranchConditional %33 %40 %60\n%60 = OpLabel");
  finish_equivalent(fixture);
}

static void a_preheader_takes_over_the_way_into_a_loop(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_refused(fixture, "loop", PREHEADER, 1, ordinal_of_end(fixture, 40));
  assert_applies(fixture, PREHEADER, 1, ordinal_of_end(fixture, 30));
  const Id preheader = result_at(fixture->module, made_by(fixture, 1, SpvOpLabel));
  assert_int_equal(incoming_value(fixture->module, definition_of(fixture->module, 32), preheader),
                   29);
  finish_equivalent(fixture);

  /* A header that is a continue target, and one that is a merge block with two ways in. */
  fixture = start_constructs(NULL);
  assert_applies(fixture, PREHEADER, 1, ordinal_of_end(fixture, 52));
  assert_int_equal(operand_at(fixture->module, block_of(fixture->module, 30)->merge, 1),
                   result_at(fixture->module, made_by(fixture, 1, SpvOpLabel)));
  assert_applies(fixture, PREHEADER, 2, ordinal_of_end(fixture, 80));
  assert_int_equal(block_of(fixture->module, 80)->predecessor_count, 2);
  fixture_free(fixture);
}

static void a_select_becomes_a_phi(void **state) {
  (void)state;
  static const char *const rows[][2] = {{"both", "%13 = OpPhi %3 %7 * %11 *"},
                                        {"true", "%13 = OpPhi %3 %7 * %11 %9"},
                                        {"false", "%13 = OpPhi %3 %7 %9 %11 *"}};
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start(NULL);
    assert_applies(fixture, SELECT, 13, rows[i][0]);
    assert_contains(fixture, rows[i][1]);
    finish_equivalent(fixture);
  }
  Fixture *fixture = start(IRRELEVANT(12));
  assert_refused(fixture, "arms", SELECT, 13, "none");
  assert_refused(fixture, "select", SELECT, 12, "both");
  assert_refused(fixture, "select", SELECT, 13, "both");
  assert_refused(fixture, "select", SELECT, 14, "both"); /* The condition is undefined. */
  fixture_free(fixture);
  fixture = start_flow(SUBGROUPS, (Setup){0});
  assert_refused(fixture, "select", SELECT, 13, "both");
  fixture_free(fixture);
}

static void phis_are_rewritten(void **state) {
  (void)state;
  Fixture *fixture = start(DEAD(74) "," IRRELEVANT(75));
  assert_refused(fixture, "entry", PHI, 26, 0, "'tag': 0");
  assert_refused(fixture, "entry", PHI, 26, 1, "'tag': 0");
  assert_refused(fixture, "entry", PHI, 28, 1, "'tag': 0");
  assert_applies(fixture, PHI, 51, 4, "'tag': 0");
  assert_contains(fixture, "%51 = OpPhi %3 %46 %45 %44 %43 %42 %41 %31 %40");
  assert_refused(fixture, "entry", PHI, 78, 0, "'newValue': true, 'value': {'id': 6}");
  assert_refused(fixture, "value", PHI, 78, 2, "'newValue': true, 'value': {'id': 73}");
  assert_applies(fixture, PHI, 78, 2, "'newValue': true, 'value': {'id': 6}");
  assert_contains(fixture, "%78 = OpPhi %3 %71 %72 %6 %74");
  assert_refused(fixture, "value", PHI, 78, 2, "'newValue': true, 'value': {'id': 75}");
  finish_equivalent(fixture);
}

static void an_instruction_moves_until_something_stops_it(void **state) {
  (void)state;
  static const struct {
    Id id;
    const char *up;
    uint32_t distance;
    const char *lines; /* Null if it is refused. */
  } rows[] = {
      {27, "false", 9, "%27 = OpLoad %3 %10\nOpStore %10 %28"},
      {28, "true", 9, "%28 = OpIAdd %3 %26 %5\n%27 = OpLoad"},
      {29, "true", 0, "%29 = OpIAdd %3 %28 %27\nOpStore"},
      {14, "true", UINT32_MAX, "%10 = OpVariable * Function\n%14 = OpSelect"},
      {21, "true", 0, "%21 = OpIMul %3 %13 %6\nOpSelectionMerge %25"},
      {23, "true"},  /* A division stays behind its guard. */
      {27, "true"},  /* So does a load. */
      {33, "true"},  /* It uses a phi. */
      {12, "true"},  /* It uses what it follows. */
      {28, "false"}, /* What follows uses it. */
      {29, "false"}, /* The block's last. */
      {62, "false"}, /* A call, before what may be undefined behaviour. */
      {26, "false"},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start(NULL);
    if (rows[i].lines) {
      assert_applies(fixture, MOVE, rows[i].id, rows[i].up, rows[i].distance);
      assert_contains(fixture, rows[i].lines);
    } else {
      assert_refused(fixture, "instruction", MOVE, rows[i].id, rows[i].up, 0);
    }
    finish_equivalent(fixture);
  }
  Fixture *fixture = start(DEAD(74));
  assert_refused(fixture, "instruction", MOVE, 75, "true", 0);
  fixture_free(fixture);
}

static void an_instruction_goes_into_predecessors(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  /* In the entry block; behind a guard; an operand from the block; a call. */
  static const Id refused[] = {12, 23, 29, 62};
  for (size_t i = 0; i < LENGTH(refused); i++) {
    assert_refused(fixture, "instruction", UP, 1, refused[i]);
  }
  assert_applies(fixture, UP, 1, 28);
  assert_contains(fixture, "* = OpIAdd %3 %21 %5\nOpBranch %25");
  assert_contains(fixture, "%28 = OpPhi %3 * %20 * %22");
  assert_applies(fixture, UP, 2, 27);
  assert_contains(fixture, "* = OpLoad %3 %10\nOpBranch %25");
  assert_applies(fixture, UP, 3, 33);
  assert_contains(fixture, "* = OpULessThan * %56 %11\nOpBranch %30");
  finish_equivalent(fixture);

  fixture = start(IRRELEVANT(21));
  assert_refused(fixture, "instruction", UP, 1, 28);
  fixture_free(fixture);
}

static void an_instruction_goes_into_successors(void **state) {
  (void)state;
  Fixture *fixture = start(NULL);
  assert_refused(fixture, "use", DOWN, 29, 0); /* In its own block. */
  assert_refused(fixture, "use", DOWN, 23, 1); /* A load. */
  assert_refused(fixture, "use", DOWN, 21, 1); /* A constant. */
  assert_applies(fixture, DOWN, 21, 0);
  assert_contains(fixture, "%20 = OpLabel\n* = OpSelect %3 %12 %7 %11\n%21 = OpIMul");
  assert_int_equal(operand_of(fixture->module, 21, 0),
                   result_at(fixture->module, made_by(fixture, 9, SpvOpSelect)));
  assert_contains(fixture, "OpStore %10 %13");
  finish_equivalent(fixture);
}

static void maximal_reconvergence_allows_no_equal_targets_and_no_plain_joins(void **state) {
  (void)state;
  Fixture *fixture = start_flow(MAXIMAL, (Setup){0});
  assert_refused(fixture, "branch", REWRITE, ordinal_of_end(fixture, 20), "equal_targets",
                 CONSTANT);
  assert_refused(
      fixture, "detour",
      "{'addDeadLoop': {'detour': {'shape': 'equal_targets', 'before': {'id': 29}, " CONSTANT
      "}}}");
  fixture_free(fixture);
  fixture = fixture_start(
      (Setup){"OpCapability Shader " MAXIMAL "OpMemoryModel Logical GLSL450\n"
              "OpEntryPoint GLCompute %1 \"main\" OpExecutionMode %1 LocalSize 1 1 1\n"
              "%void = OpTypeVoid %action = OpTypeFunction %void %bool = OpTypeBool\n"
              "%2 = OpConstantFalse %bool %1 = OpFunction %void None %action\n"
              "%3 = OpLabel OpSelectionMerge %5 None OpBranchConditional %2 %4 %5 %4 = OpLabel "
              "OpBranch %5\n"
              "%5 = OpLabel OpLoopMerge %6 %5 None OpBranchConditional %2 %5 %6\n"
              "%6 = OpLabel OpReturn OpFunctionEnd"});
  assert_refused(fixture, "loop", PREHEADER, 1, ordinal_of_end(fixture, 5));
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_form_of_branch_leads_the_same_way),
      cmocka_unit_test(an_unreachable_continue_block_gets_a_conditional_branch),
      cmocka_unit_test(forms_of_branch_are_refused),
      cmocka_unit_test(an_added_case_is_never_taken),
      cmocka_unit_test(cases_are_refused),
      cmocka_unit_test(a_dead_block_ends_the_function),
      cmocka_unit_test(a_dead_block_of_a_fragment_shader_ends_the_invocation),
      cmocka_unit_test(blocks_are_merged),
      cmocka_unit_test(merging_drops_the_name_and_the_phis),
      cmocka_unit_test(a_block_moves_up_as_far_as_its_dominator),
      cmocka_unit_test(a_preheader_takes_over_the_way_into_a_loop),
      cmocka_unit_test(a_select_becomes_a_phi),
      cmocka_unit_test(phis_are_rewritten),
      cmocka_unit_test(an_instruction_moves_until_something_stops_it),
      cmocka_unit_test(an_instruction_goes_into_predecessors),
      cmocka_unit_test(an_instruction_goes_into_successors),
      cmocka_unit_test(maximal_reconvergence_allows_no_equal_targets_and_no_plain_joins),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
