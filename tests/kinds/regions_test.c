/* Regions, and wrapping, duplicating, flattening and outlining them. */
#include "tests/support/regions.h"

#define WRAP "{'wrapRegion': {'tag': 1, " REGION ", 'form': '%s', " RUN_TIME_GUARD "}}"
#define DUPLICATE "{'duplicateRegion': {'tag': 1, " REGION ", %s}}"
#define FLATTEN "{'flattenConditional': {'tag': 1, 'selection': {'ordinal': %u}}}"
#define OUTLINE "{'outlineRegion': {'tag': 1, " REGION "}}"
#define PARTITIONS \
  "OpCapability GroupNonUniformPartitionedNV OpExtension \"SPV_NV_shader_subgroup_partitioned\""
#define IRRELEVANT(id) "{'idIsIrrelevant': {'resultId': " #id "}}"

/* A selection from %30 to %50, within which %41 and %45 are in the two arms. */
static const char diamond[] = CONDITION
    "%30 = OpIMul %u %14 %14 OpStore %17 %30\n"
    "%31 = OpAccessChain %to_u %16 %zero %32 = OpIAdd %u %30 %one OpStore %31 %32\n"
    "OpSelectionMerge %48 None OpBranchConditional %20 %40 %44\n"
    "%40 = OpLabel %41 = OpISub %u %32 %19 OpBranch %48\n"
    "%44 = OpLabel %45 = OpLoad %u %17 OpBranch %48\n"
    "%48 = OpLabel %49 = OpPhi %u %41 %40 %45 %44 %50 = OpBitwiseXor %u %49 %19\n"
    "%90 = OpBitwiseOr %u %50 %30\n" SHOW_90;

/* A loop whose body, from %41 to %47, may break. */
static const char breaking_loop[] = CONDITION
    "OpBranch %30 %30 = OpLabel %31 = OpPhi %u %zero %4 %51 %50 %32 = OpULessThan %bool %31 %two\n"
    "%33 = OpCopyObject %bool %32 OpLoopMerge %60 %50 None OpBranchConditional %33 %40 %60\n"
    "%40 = OpLabel %41 = OpCopyObject %u %31 OpSelectionMerge %46 None\n"
    "OpBranchConditional %20 %44 %46 %44 = OpLabel OpBranch %60\n"
    "%46 = OpLabel %47 = OpCopyObject %u %31 OpBranch %50\n"
    "%50 = OpLabel %51 = OpIAdd %u %31 %one OpBranch %30\n"
    "%60 = OpLabel %90 = OpCopyObject %u %31\n" SHOW_90;

static const char derivative[] = CONDITION "%30 = OpDPdx %v4 %10 %99 = OpFAdd %v4 %30 %11";

static void each_form_runs_the_region_once(void **state) {
  (void)state;
  static const struct {
    const char *form, *lines;
    uint32_t dead_blocks;
    bool needs_phis;
  } rows[] = {
      {"if", "OpSelectionMerge * None\nOpBranchConditional * * *\n* = OpLabel\n%30", 0, true},
      {"if_else", "%50 = OpBitwiseXor * * *\nOpBranch *\n* = OpLabel\nOpBranch *", 1, true},
      {"case", "OpSwitch * * 1 *\n* = OpLabel\n%30", 0, true},
      {"default", "OpSwitch * *\n* = OpLabel\n%30", 0, false},
      {"do_while", "%50 = OpBitwiseXor * * *\nOpBranch *\n* = OpLabel\nOpBranchConditional", 0},
      {"break", "OpLoopMerge * * None\nOpBranch *\n* = OpLabel\n%30", 1, false},
      {"continue_and_break", "%50 = OpBitwiseXor * * *\nOpBranchConditional", 1, false},
      {"counted", "OpLoopMerge * * None\nOpBranchConditional * * *\n* = OpLabel\n%30", 0, true},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench((Bench){diamond});
    assert_applies(fixture, WRAP, 30, 90, rows[i].form);
    assert_contains(fixture, rows[i].lines);
    assert_int_equal(fixture->facts->dead_blocks.count, rows[i].dead_blocks);
    assert_int_equal(operand_of(fixture->module, 90, 0) != 50, rows[i].needs_phis);
    finish_equivalent(fixture);
  }
}

static void a_region_may_lie_in_a_loop_header_or_hold_a_loop(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){breaking_loop});
  assert_applies(fixture, WRAP, 32, 33, "counted");
  assert_int_equal(constructs_around(fixture->module, defining(fixture, 32)->block).depth, 2);
  assert_applies(fixture, "{'wrapRegion': {" REGION ", 'form': 'break'}}", 20, 90);
  assert_int_equal(constructs_around(fixture->module, defining(fixture, 32)->block).depth, 3);
  finish_equivalent(fixture);
}

static void what_is_no_region_is_refused(void **state) {
  (void)state;
  static const struct {
    const char *body;
    Id from, until;
  } rows[] = {
      {diamond, 32, 30},       /* Backwards. */
      {diamond, 30, 32},       /* A pointer leads out. */
      {diamond, 30, 41},       /* Into an arm. */
      {diamond, 41, 50},       /* Out of an arm. */
      {diamond, 30, 49},       /* Up to a phi. */
      {diamond, 30, 999},      /* No end. */
      {breaking_loop, 41, 47}, /* A break leads out. */
      {breaking_loop, 47, 51}, /* Into the continue construct. */
      {breaking_loop, 20, 32}, /* Into a loop. */
      {breaking_loop, 32, 90}, /* Out of a loop. */
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench((Bench){rows[i].body});
    assert_refused(fixture, "region", WRAP, rows[i].from, rows[i].until, "if");
    fixture_free(fixture);
  }
  Fixture *fixture = start_bench((Bench){diamond});
  assert_refused(fixture, "region", "{'wrapRegion': {'form': 'break'}}");
  assert_refused(fixture, "form", WRAP, 30, 90, "twice");
  assert_refused(fixture, "guard", "{'wrapRegion': {" REGION ", 'form': 'if'}}", 30, 90);
  fixture_free(fixture);
}

static void a_region_whose_end_is_gone_falls_back(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){diamond});
  assert_applies(fixture,
                 "{'wrapRegion': {'form': 'break', 'region': {'from': {'id': 30}, "
                 "'until': {'tag': 5, 'part': 128, 'fallback': [{'id': 41}, {'id': 30}]}}}}");
  assert_int_equal(count_of(fixture, SpvOpLoopMerge), 1);
  assert_int_equal(constructs_around(fixture->module, defining(fixture, 30)->block).depth, 0);
  finish_equivalent(fixture);
}

static void a_rounded_result_stays_with_its_store(void **state) {
  (void)state;
  Fixture *fixture = start_bench(
      (Bench){"%30 = OpFConvert %half %12 %31 = OpAccessChain %to_half %21 %zero OpStore %31 %30\n"
              "%99 = OpCopyObject %v4 %10",
              .capabilities = "OpCapability Float16 OpCapability StorageBuffer16BitAccess",
              .decorations = "OpDecorate %30 FPRoundingMode RTZ OpDecorate %block Block\n"
                             "OpMemberDecorate %block 0 Offset 0\n"
                             "OpDecorate %21 DescriptorSet 0 OpDecorate %21 Binding 0",
              .globals = "%half = OpTypeFloat 16 %block = OpTypeStruct %half\n"
                         "%to_half = OpTypePointer StorageBuffer %half\n"
                         "%to_block = OpTypePointer StorageBuffer %block\n"
                         "%21 = OpVariable %to_block StorageBuffer"});
  assert_refused(fixture, "region", WRAP, 30, 31, "if");
  assert_refused(fixture, "region", OUTLINE, 31, 99);
  assert_refused(fixture, "access", "{'moveAccessToFunction': {'access': {'ordinal': %u}}}",
                 ordinal_after(fixture, 31, 1));
  assert_applies(fixture, WRAP, 30, 99, "if");
  fixture_free(fixture);
}

static void both_copies_are_live_on_a_value(void **state) {
  (void)state;
  static const char *const conditions[] = {"'condition': {'id': 14}", "'condition': {'id': 20}"};
  for (size_t i = 0; i < LENGTH(conditions); i++) {
    Fixture *fixture = start_bench((Bench){diamond});
    assert_applies(fixture, DUPLICATE, 30, 90, conditions[i]);
    const Id joined = operand_of(fixture->module, 90, 0);
    assert_int_equal(operand_of(fixture->module, joined, 0), 50);
    assert_int_equal(operand_of(fixture->module, joined, 2), newest(fixture, SpvOpBitwiseXor));
    assert_int_equal(fixture->facts->dead_blocks.count, 0);
    finish_equivalent(fixture);
  }
}

static void a_copy_behind_a_guard_is_dead(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){diamond});
  assert_applies(fixture, DUPLICATE, 30, 90, RUN_TIME_GUARD);
  assert_true(is_in_dead_block(fixture, newest(fixture, SpvOpISub)));
  assert_false(is_in_dead_block(fixture, 41));
  finish_equivalent(fixture);
}

static void copies_diverge_only_where_nothing_can_tell(void **state) {
  (void)state;
  static const struct {
    Bench bench;
    const char *condition;
  } rows[] = {
      {{derivative}, "'condition': {'id': 20}"},
      {{diamond, .capabilities = SUBGROUPS}, "'condition': {'id': 20}"},
      {{diamond, .capabilities = PARTITIONS}, "'condition': {'id': 20}"},
      {{diamond, .facts = IRRELEVANT(20)}, "'condition': {'id': 20}"},
      {{diamond}, "'condition': {'id': 12}"},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench(rows[i].bench);
    assert_refused(fixture, "guard", DUPLICATE, 30, 99, rows[i].condition);
    assert_applies(fixture, DUPLICATE, 30, 99, RUN_TIME_GUARD);
    fixture_free(fixture);
  }
}

static void copies_and_phis_have_the_decorations_and_facts_of_originals(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      "%30 = OpISub %u %14 %one %31 = OpCompositeInsert %v4 %13 %11 0\n"
      "%32 = OpVectorShuffle %v4 %31 %10 1 2 3 4 %33 = OpCopyObject %u %30 %99 = OpFNegate %v4 %32",
      .decorations = "OpDecorate %group RelaxedPrecision %group = OpDecorationGroup\n"
                     "OpGroupDecorate %group %30",
      .facts = IRRELEVANT(13) "," IRRELEVANT(30)});
  assert_applies(fixture, DUPLICATE, 30, 33, "'condition': {'id': 14}");
  const Id like_30[] = {newest(fixture, SpvOpISub), operand_of(fixture->module, 33, 0)};
  for (size_t i = 0; i < LENGTH(like_30); i++) {
    assert_true(has_decoration(fixture->module, like_30[i], SpvDecorationRelaxedPrecision));
    assert_true(facts_say(fixture->facts, like_30[i], FACT_IRRELEVANT));
  }
  /* It has an irrelevant operand, but matters. */
  assert_false(facts_say(fixture->facts, newest(fixture, SpvOpCompositeInsert), FACT_IRRELEVANT));
  finish_equivalent(fixture);
}

static void a_copy_keeps_its_name_when_the_region_changes(void **state) {
  (void)state;
  uint32_t parts[2] = {0};
  for (uint32_t i = 0; i < LENGTH(parts); i++) {
    Fixture *fixture = start_bench((Bench){diamond});
    assert_applies(fixture, DUPLICATE, i ? 19 : 30, 90, "'condition': {'id': 14}");
    const Handle copy = definition_of(fixture->module, newest(fixture, SpvOpLabel));
    parts[i] = origin_of(&fixture->variant, copy).part;
    fixture_free(fixture);
  }
  assert_int_equal(parts[0], parts[1]);
}

static void flattening_turns_phis_into_selects(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){diamond});
  assert_applies(fixture, FLATTEN, ordinal_of_end(fixture, 4));
  assert_contains(fixture, "%49 = OpSelect * %20 %41 %45");
  assert_int_equal(count_of(fixture, SpvOpSelectionMerge), 0);
  finish_equivalent(fixture);
}

static void a_vector_needs_a_vector_condition_before_1_4(void **state) {
  (void)state;
  Fixture *fixture = start_bench(
      (Bench){CONDITION "OpSelectionMerge %48 None OpBranchConditional %20 %48 %44\n"
                        "%44 = OpLabel OpBranch %48 %48 = OpLabel %99 = OpPhi %v4 %11 %44 %10 %4"});
  assert_applies(fixture, FLATTEN, ordinal_of_end(fixture, 4));
  assert_contains(fixture,
                  "* = OpCompositeConstruct * %20 %20 %20 %20\n%99 = OpSelect * * %10 %11");
  finish_equivalent(fixture);
}

static void what_is_unsafe_stays_behind_the_condition(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      "%20 = OpINotEqual %bool %14 %14 %21 = OpISub %u %14 %14 OpStore %17 %one\n"
      "OpSelectionMerge %48 None OpBranchConditional %20 %40 %48 %40 = OpLabel\n"
      "%41 = OpUDiv %u %one %21 %42 = OpIAdd %u %41 %one %43 = OpAccessChain %to_u %16 %zero\n"
      "%44 = OpIMul %u %42 %two OpStore %43 %44 OpStore %17 %44 OpBranch %48\n"
      "%48 = OpLabel %90 = OpLoad %u %17\n" SHOW_90,
      .facts = "{'blockIsDeadFact': {'blockId': 40}},"
               "{'dataSynonymFact': {'data1': {'object': 42}, 'data2': {'object': 14}}}"});
  assert_applies(fixture, FLATTEN, ordinal_of_end(fixture, 4));
  assert_int_equal(count_of(fixture, SpvOpSelectionMerge), 2);
  assert_true(is_in_dead_block(fixture, 41) && is_in_dead_block(fixture, 44));
  assert_false(is_in_dead_block(fixture, 42));
  assert_int_equal(facts_about(fixture->facts, 42).number, 0);
  finish_equivalent(fixture);
}

static void a_value_computed_in_vain_is_not_defined(void **state) {
  (void)state;
  Fixture *fixture = start_bench(
      (Bench){CONDITION "OpSelectionMerge %48 None OpBranchConditional %20 %40 %48\n"
                        "%40 = OpLabel OpStore %17 %14 %41 = OpLoad %u %17 OpBranch %48\n"
                        "%48 = OpLabel %90 = OpPhi %u %41 %40 %one %4\n" SHOW_90});
  assert_true(facts_say(fixture->facts, 41, FACT_DEFINED));
  assert_applies(fixture, FLATTEN, ordinal_of_end(fixture, 4));
  assert_false(facts_say(fixture->facts, 41, FACT_DEFINED));
  finish_equivalent(fixture);
}

static void flattening_refuses(void **state) {
  (void)state;
#define ARM(code) \
  CONDITION "OpSelectionMerge %48 None OpBranchConditional %20 %40 %48 %40 = OpLabel " code
#define END " %99 = OpCopyObject %v4 %10"
  static const Bench rows[] = {
      {diamond, .facts = IRRELEVANT(20)},
      {ARM("OpKill %48 = OpLabel" END)},
      {ARM("OpSelectionMerge %46 None OpBranchConditional %20 %44 %46 %44 = OpLabel OpBranch %46\n"
           "%46 = OpLabel OpBranch %48 %48 = OpLabel" END)},
      {ARM("%41 = OpAccessChain %to_u %16 %zero OpBranch %44\n"
           "%44 = OpLabel OpStore %41 %one OpBranch %48 %48 = OpLabel" END)},
      {ARM("%41 = OpDPdx %f %12 OpBranch %48 %48 = OpLabel" END), .capabilities = SUBGROUPS},
      {ARM("OpBranch %48 %48 = OpLabel %49 = OpPhi %pair %null %40 %null %4" END),
       .globals = "%null = OpConstantNull %pair"},
      {"OpSelectionMerge %48 None OpSwitch %14 %40 1 %48 %40 = OpLabel OpBranch %48\n"
       "%48 = OpLabel" END},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench(rows[i]);
    assert_refused(fixture, "selection", FLATTEN, ordinal_of_end(fixture, 4));
    fixture_free(fixture);
  }
}

static void outlining_passes_values_in_and_out(void **state) {
  (void)state;
  static const struct {
    Id from, until;
    SpvOp result;
    uint32_t parameters;
  } rows[] = {{30, 90, SpvOpTypeStruct, 5}, {50, 90, SpvOpTypeInt, 2}, {30, 30, SpvOpTypeVoid, 0}};
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench((Bench){diamond});
    assert_applies(fixture, OUTLINE, rows[i].from, rows[i].until);
    const Id function = newest(fixture, SpvOpFunction);
    assert_int_equal(opcode_of(fixture->module, type_of(fixture->module, function)),
                     rows[i].result);
    assert_int_equal(count_of(fixture, SpvOpFunctionParameter), rows[i].parameters);
    assert_int_equal(defining(fixture, 50)->function == function, rows[i].parameters != 0);
    finish_equivalent(fixture);
  }
}

static void outlining_carries_facts(void **state) {
  (void)state;
  Fixture *fixture = start_bench(
      (Bench){"%30 = OpIAdd %u %14 %one OpStore %17 %30 %31 = OpISub %u %14 %one\n"
              "%32 = OpCopyObject %u %30 %90 = OpCopyObject %u %31\n" SHOW_90,
              .facts = IRRELEVANT(30) ", {'pointeeValueIsIrrelevantFact': {'pointerId': 17}}"});
  assert_applies(fixture, OUTLINE, 30, 32);
  const Facts *facts = fixture->facts;
  assert_true(
      facts_pointee_is_irrelevant(facts, newest(fixture, SpvOpFunctionParameter), (Path){0}));
  assert_true(facts_say(facts, operand_of(fixture->module, 32, 0), FACT_IRRELEVANT));
  assert_false(facts_say(facts, operand_of(fixture->module, 90, 0), FACT_IRRELEVANT));
  assert_true(facts_say(facts, newest(fixture, SpvOpFunctionCall), FACT_INTERNAL));
  finish_equivalent(fixture);
}

static void outlining_refuses(void **state) {
  (void)state;
  static const struct {
    Bench bench;
    Id from;
  } rows[] = {
      {{diamond}, 32}, /* An access chain leads in. */
      {{diamond, .decorations = "OpDecorate %17 Aliased"}, 30},
      {{diamond, .decorations = "OpDecorate %17 RelaxedPrecision OpDecorate %17 Volatile"}, 30},
      {{derivative, .capabilities = SUBGROUPS}, 30},
      {{ARM("OpReturn %48 = OpLabel" END)}, 20},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench(rows[i].bench);
    assert_refused(fixture, "region", OUTLINE, rows[i].from, 99);
    assert_applies(fixture, WRAP, rows[i].from, 99, "if");
    fixture_free(fixture);
  }
}

static void outlining_loses_no_restriction(void **state) {
  (void)state;
  Fixture *fixture = start_bench(
      (Bench){"%30 = OpLoad %u %17 %99 = OpCopyObject %v4 %10", "1.4",
              .decorations = "OpDecorate %17 RelaxedPrecision OpDecorate %17 NonWritable"});
  assert_refused(fixture, "region", OUTLINE, 30, 99);
  fixture_free(fixture);
}

static void what_is_known_only_behind_a_condition_stays_there(void **state) {
  (void)state;
#define HOIST "{'moveInstruction': {'instruction': {'id': %u}, 'up': true, 'distance': 9}}"
  /* Flattening loads %41 in vain, and leaves %43 and %44 with the access chain. */
  Fixture *fixture = start_bench(
      (Bench){CONDITION "OpSelectionMerge %48 None OpBranchConditional %20 %40 %48\n"
                        "%40 = OpLabel OpStore %17 %14 %41 = OpLoad %u %17\n"
                        "%42 = OpAccessChain %to_u %16 %zero %43 = OpNot %u %41\n"
                        "%44 = OpCompositeConstruct %v2 %12 %12 %45 = OpNot %u %14\n"
                        "OpStore %42 %43 OpBranch %48 %48 = OpLabel %99 = OpCopyObject %v4 %10",
              .facts = "{'dataSynonymFact': {'data1': {'object': 44, 'index': [0]}, "
                       "'data2': {'object': 12}}}"});
  assert_applies(fixture, FLATTEN, ordinal_of_end(fixture, 4));
  for (Id id = 43; id <= 45; id++) {
    assert_applies(fixture, HOIST, id);
    assert_int_equal(defining(fixture, id)->block == defining(fixture, 42)->block, id != 45);
  }
  finish_equivalent(fixture);
}

static void outlining_nests_no_struct_too_deep(void **state) {
  (void)state;
  Text types = {0};
  text_format(&types, "%%s1 = OpTypeStruct %%u\n");
  for (unsigned i = 2; i <= 255; i++) text_format(&types, "%%s%u = OpTypeStruct %%s%u\n", i, i - 1);
  text_format(&types, "%%null = OpConstantNull %%s255");
  Fixture *fixture =
      start_bench((Bench){"%30 = OpCopyObject %s255 %null %31 = OpCompositeExtract %s254 %30 0\n"
                          "%32 = OpCopyObject %v4 %10 %33 = OpCopyObject %s254 %31\n"
                          "%34 = OpCopyObject %s255 %30 %99 = OpCopyObject %v4 %32",
                          .globals = types.items});
  assert_refused(fixture, "region", OUTLINE, 30, 33);
  assert_applies(fixture, OUTLINE, 31, 33);
  ARRAY_FREE(types);
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_form_runs_the_region_once),
      cmocka_unit_test(a_region_may_lie_in_a_loop_header_or_hold_a_loop),
      cmocka_unit_test(what_is_no_region_is_refused),
      cmocka_unit_test(a_region_whose_end_is_gone_falls_back),
      cmocka_unit_test(a_rounded_result_stays_with_its_store),
      cmocka_unit_test(both_copies_are_live_on_a_value),
      cmocka_unit_test(a_copy_behind_a_guard_is_dead),
      cmocka_unit_test(copies_diverge_only_where_nothing_can_tell),
      cmocka_unit_test(copies_and_phis_have_the_decorations_and_facts_of_originals),
      cmocka_unit_test(a_copy_keeps_its_name_when_the_region_changes),
      cmocka_unit_test(flattening_turns_phis_into_selects),
      cmocka_unit_test(a_vector_needs_a_vector_condition_before_1_4),
      cmocka_unit_test(what_is_unsafe_stays_behind_the_condition),
      cmocka_unit_test(a_value_computed_in_vain_is_not_defined),
      cmocka_unit_test(flattening_refuses),
      cmocka_unit_test(outlining_passes_values_in_and_out),
      cmocka_unit_test(outlining_carries_facts),
      cmocka_unit_test(outlining_refuses),
      cmocka_unit_test(what_is_known_only_behind_a_condition_stays_there),
      cmocka_unit_test(outlining_loses_no_restriction),
      cmocka_unit_test(outlining_nests_no_struct_too_deep),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
