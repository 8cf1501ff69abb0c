/* Peeling and splitting loops, inlining and cloning functions, and merging their returns. */
#include "ir/builder.h"
#include "tests/support/regions.h"

#define PEEL "{'peelLoop': {'tag': 1, 'loop': {'ordinal': %u}}}"
#define SPLIT "{'splitLoop': {'tag': 1, 'loop': {'ordinal': %u}, 'iterations': %s}}"
#define INLINE "{'inlineFunction': {'call': {'id': %u}}}"
#define CLONE "{'cloneFunction': {'tag': 1, 'call': {'id': %u}, 'wholeCaller': %s}}"
#define MERGE "{'mergeReturns': {'tag': 1, 'exit': {'ordinal': %u}, 'inSwitch': %s}}"
#define TIMES(count) "{'literal': {'type': 'u32', 'bits': " #count "}}"

/* In each loop %30 is the header, %31 counts, and %32 sums up. */
#define HEADER(latch)                                                       \
  CONDITION "OpBranch %30 %30 = OpLabel %31 = OpPhi %u %zero %4 %51 " latch \
            "\n"                                                            \
            "%32 = OpPhi %u %52 " latch " %19 %4\n"
#define ADVANCE "%51 = OpIAdd %u %31 %one %52 = OpIAdd %u %32 %51\n"
#define WHILE(control, body)                                                                    \
  HEADER("%50")                                                                                 \
  "%33 = OpULessThanEqual %bool %31 %two OpLoopMerge %60 %50 " control                          \
  "\n"                                                                                          \
  "OpBranchConditional %33 %40 %60 %40 = OpLabel " body " OpBranch %50 %50 = OpLabel\n" ADVANCE \
  "OpBranch %30 %60 = OpLabel %90 = OpCopyObject %u %32\n" SHOW_90

static const char *const loops[] = {
    WHILE("None", ""),
    HEADER("%30") ADVANCE "%53 = OpULessThan %bool %31 %two OpLoopMerge %60 %30 None\n"
                          "OpBranchConditional %53 %30 %60 %60 = OpLabel %90 = OpCopyObject %u %52\n" SHOW_90,
    HEADER("%50") "OpLoopMerge %60 %50 None OpBranch %40\n"
                  "%40 = OpLabel OpBranchConditional %20 %60 %50 %50 = OpLabel\n" ADVANCE
                  "%53 = OpUGreaterThan %bool %51 %two OpBranchConditional %53 %60 %30\n"
                  "%60 = OpLabel %90 = OpPhi %u %32 %40 %52 %50\n" SHOW_90,
};

static void peeling_leaves_a_copy_that_never_repeats(void **state) {
  (void)state;
  for (size_t i = 0; i < LENGTH(loops); i++) {
    Fixture *fixture = start_bench((Bench){loops[i]});
    assert_applies(fixture, PEEL, ordinal_of_end(fixture, 30));
    assert_int_equal(count_of(fixture, SpvOpLoopMerge), 2);
    assert_int_equal(count_of(fixture, SpvOpConstantFalse), 1);
    assert_false(is_global(fixture->module, operand_of(fixture->module, 31, 0)));
    finish_equivalent(fixture);
  }
}

static void splitting_hands_over_after_any_number_of_iterations(void **state) {
  (void)state;
  static const char *const counts[] = {TIMES(0), TIMES(1), TIMES(2), TIMES(9), "{'id': 19}"};
  for (size_t i = 0; i < LENGTH(loops) * LENGTH(counts); i++) {
    Fixture *fixture = start_bench((Bench){loops[i % LENGTH(loops)]});
    assert_applies(fixture, SPLIT, ordinal_of_end(fixture, 30), counts[i / LENGTH(loops)]);
    assert_int_equal(count_of(fixture, SpvOpLoopMerge), 2);
    assert_int_equal(opcode_of(fixture->module, operand_of(fixture->module, 31, 0)), SpvOpPhi);
    finish_equivalent(fixture);
  }
}

static void claims_about_iterations_are_dropped(void **state) {
  (void)state;
  Fixture *fixture =
      start_bench((Bench){WHILE("DontUnroll|MinIterations 3", ""), .version = "1.4"});
  assert_applies(fixture, PEEL, ordinal_of_end(fixture, 30));
  assert_contains(fixture, "OpLoopMerge %60 %50 DontUnroll\n");
  finish_equivalent(fixture);
}

static void loops_are_refused(void **state) {
  (void)state;
  static const Bench rows[] = {
      {WHILE("None", "%41 = OpDPdx %f %12"), .capabilities = SUBGROUPS},
      {WHILE("None", ""), .facts = "{'blockIsDeadFact': {'blockId': 60}}"},
      /* No back edge is reachable. */
      {"OpBranch %30 %30 = OpLabel OpLoopMerge %60 %50 None OpBranch %60\n"
       "%50 = OpLabel OpBranch %30 %60 = OpLabel %99 = OpCopyObject %v4 %10"},
      /* A pointer leads out. */
      {CONDITION "OpBranch %30 %30 = OpLabel %31 = OpAccessChain %to_u %16 %zero\n"
                 "OpLoopMerge %60 %30 None OpBranchConditional %20 %30 %60\n"
                 "%60 = OpLabel OpStore %31 %one %99 = OpCopyObject %v4 %10"},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench(rows[i]);
    assert_refused(fixture, "loop", PEEL, ordinal_of_end(fixture, 30));
    assert_refused(fixture, "loop", SPLIT, ordinal_of_end(fixture, 30), TIMES(1));
    fixture_free(fixture);
  }
  Fixture *fixture =
      start_bench((Bench){loops[1], .facts = "{'idIsIrrelevant': {'resultId': 53}}"});
  assert_refused(fixture, "loop", PEEL, ordinal_of_end(fixture, 30));
  fixture_free(fixture);
}

static void a_convergent_loop_is_split_only_at_a_constant(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){WHILE("None", "%41 = OpDPdx %f %12")});
  assert_refused(fixture, "iterations", SPLIT, ordinal_of_end(fixture, 30), "{'id': 19}");
  assert_applies(fixture, SPLIT, ordinal_of_end(fixture, 30), TIMES(1));
  finish_equivalent(fixture);
}

/* The function %100 takes the value %101 and the pointer %102. */
#define FUNCTION(body)                                                                  \
  "%callee = OpTypeFunction %u %u %to_u %100 = OpFunction %u None %callee\n"            \
  "%101 = OpFunctionParameter %u %102 = OpFunctionParameter %to_u %103 = OpLabel " body \
  " OpFunctionEnd\n"

static const char counter[] = FUNCTION(
    "%104 = OpVariable %to_u Function %one %105 = OpLoad %u %104 %106 = OpIAdd %u %105 %101\n"
    "OpStore %104 %106 OpStore %102 %106 OpReturnValue %106");

/* It returns from two loops deep at %130, and from a switch at %160. */
static const char searcher[] = FUNCTION(
    "OpBranch %110 %110 = OpLabel %111 = OpPhi %u %zero %103 %146 %145\n"
    "OpLoopMerge %150 %145 None OpBranch %120\n"
    "%120 = OpLabel %121 = OpIEqual %bool %111 %101 OpLoopMerge %140 %135 None OpBranch %122\n"
    "%122 = OpLabel OpSelectionMerge %132 None OpBranchConditional %121 %130 %132\n"
    "%130 = OpLabel OpReturnValue %111 %132 = OpLabel %133 = OpIMul %u %111 %two OpBranch %140\n"
    "%135 = OpLabel OpBranch %120 %140 = OpLabel %141 = OpPhi %u %111 %132\n"
    "OpStore %102 %133 OpBranch %145 %145 = OpLabel %146 = OpIAdd %u %141 %one\n"
    "%147 = OpULessThan %bool %146 %two OpBranchConditional %147 %110 %150\n"
    "%150 = OpLabel OpSelectionMerge %170 None OpSwitch %101 %170 2 %160\n"
    "%160 = OpLabel OpReturnValue %133 %170 = OpLabel OpReturnValue %101");

static const char chooser[] = FUNCTION(
    "%104 = OpIEqual %bool %101 %one OpSelectionMerge %140 None\n"
    "OpBranchConditional %104 %130 %132 %130 = OpLabel OpReturnValue %two\n"
    "%132 = OpLabel OpReturnValue %101 %140 = OpLabel OpReturnValue %zero");

static const char killer[] = FUNCTION(
    "%104 = OpUGreaterThan %bool %101 %two OpSelectionMerge %140 None\n"
    "OpBranchConditional %104 %130 %140 %130 = OpLabel OpKill %140 = OpLabel OpReturnValue %101");

/* Calls with 0, 1, 2 and 3, the first as %41 in a loop and the second as %55 in its latch. */
static const char caller[] =
    "OpStore %17 %zero OpBranch %30 %30 = OpLabel %31 = OpPhi %u %zero %4 %51 %50\n"
    "%32 = OpPhi %u %zero %4 %57 %50 OpLoopMerge %60 %50 None OpBranch %40\n"
    "%40 = OpLabel %41 = OpFunctionCall %u %100 %31 %17 %42 = OpLoad %u %17 OpBranch %50\n"
    "%50 = OpLabel %51 = OpIAdd %u %31 %one %55 = OpFunctionCall %u %100 %51 %17\n"
    "%52 = OpIAdd %u %41 %42 %56 = OpIAdd %u %55 %32 %54 = OpIMul %u %56 %two\n"
    "%57 = OpIAdd %u %54 %52 %53 = OpULessThanEqual %bool %51 %two\n"
    "OpBranchConditional %53 %30 %60 %60 = OpLabel %90 = OpCopyObject %u %57\n" SHOW_90;

static void inlining_copies_a_function_until_its_last_call_takes_it(void **state) {
  (void)state;
  const char *const callees[] = {counter, searcher};
  for (size_t i = 0; i < LENGTH(callees); i++) {
    Fixture *fixture = start_bench(
        (Bench){caller, .globals = callees[i], .decorations = "OpDecorate %100 RelaxedPrecision"});
    assert_applies(fixture, INLINE, 41);
    assert_int_equal(defining(fixture, 103)->function, 100);
    assert_applies(fixture, INLINE, 55);
    assert_int_equal(defining(fixture, 103)->function, defining(fixture, 55)->function);
    assert_int_equal(count_of(fixture, SpvOpFunction), 1);
    assert_contains(fixture, "%101 = OpCopyObject * %51");
    finish_equivalent(fixture);
  }
}

static void an_unreachable_return_does_not_end_the_caller(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){caller, .globals = chooser});
  assert_applies(fixture, INLINE, 41);
  assert_int_equal(count_of(fixture, SpvOpUnreachable), 1);
  finish_equivalent(fixture);
}

static void inlining_undoes_outlining_and_keeps_dead_code_dead(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      "%20 = OpINotEqual %bool %14 %14 OpSelectionMerge %48 None OpBranchConditional %20 %40 %48\n"
      "%40 = OpLabel %41 = OpFunctionCall %u %100 %14 %17 %42 = OpCopyObject %u %14 OpBranch %48\n"
      "%48 = OpLabel %99 = OpCopyObject %v4 %10",
      .globals = counter, .facts = "{'blockIsDeadFact': {'blockId': 40}}"});
  assert_applies(fixture, "{'outlineRegion': {'tag': 1, " REGION "}}", 41, 42);
  assert_applies(fixture, INLINE, 41);
  assert_applies(fixture, "{'inlineFunction': {'call': {'tag': 1, 'part': %u}}}",
                 SpvOpFunctionCall);
  assert_int_equal(count_of(fixture, SpvOpFunction), 1);
  assert_true(is_in_dead_block(fixture, 106));
  finish_equivalent(fixture);
}

static void inlining_refuses(void **state) {
  (void)state;
#define BOTH_RELAXED "OpDecorate %17 RelaxedPrecision OpDecorate %102 RelaxedPrecision "
  static const struct {
    Bench bench;
    Id call;
  } rows[] = {
      {{caller, .globals = counter}, 42},
      {{caller, .globals = killer}, 55}, /* In a continue construct. */
      {{caller, .globals = counter, .capabilities = SUBGROUPS}, 41},
      {{caller, .globals = counter, .decorations = "OpDecorate %102 RelaxedPrecision"}, 41},
      {{caller, .globals = counter, .decorations = BOTH_RELAXED "OpDecorate %102 Volatile"}, 41},
      {{caller, .globals = counter, .decorations = BOTH_RELAXED "OpDecorate %102 Coherent"}, 41},
      {{caller, .globals = FUNCTION("OpKill")}, 41},
      {{WHILE("DependencyInfinite", "%41 = OpFunctionCall %u %100 %31 %17"), .globals = counter},
       41},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench(rows[i].bench);
    assert_refused(fixture, "call", INLINE, rows[i].call);
    fixture_free(fixture);
  }
  Fixture *fixture = start_bench(
      (Bench){caller, .globals = killer,
              .decorations = BOTH_RELAXED "OpDecorate %17 Volatile OpDecorate %102 Volatile"});
  assert_applies(fixture, INLINE, 41);
  fixture_free(fixture);
  fixture = start_bench((Bench){caller, .globals = killer});
  assert_applies(fixture, INLINE, 41);
  fixture_free(fixture);
}

static void merging_leaves_one_return(void **state) {
  (void)state;
  static const struct {
    const char *callee, *in_switch;
    uint32_t loops, returns; /* The chooser's unreachable return stays. */
  } rows[] = {{chooser, "false", 2, 2},
              {chooser, "true", 1, 2},
              {searcher, "false", 4, 1},
              {searcher, "true", 4, 1}}; /* A break would only leave its own switch. */
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench((Bench){caller, .globals = rows[i].callee});
    assert_applies(fixture, MERGE, ordinal_of_end(fixture, 130), rows[i].in_switch);
    assert_int_equal(count_of(fixture, SpvOpLoopMerge), rows[i].loops);
    assert_int_equal(count_of(fixture, SpvOpReturnValue), rows[i].returns);
    finish_equivalent(fixture);
  }
}

static void merging_refuses(void **state) {
  (void)state;
  static const Bench rows[] = {
      {caller, .globals = searcher, .capabilities = SUBGROUPS},
      {caller, .globals = searcher, .facts = "{'blockIsDeadFact': {'blockId': 140}}"},
      {caller, .globals = FUNCTION("OpBranch %130 %130 = OpLabel OpReturnValue %101")},
      /* The loop's merge block is unreachable. */
      {caller, .globals = FUNCTION("OpBranch %110 %110 = OpLabel OpLoopMerge %150 %145 None\n"
                                   "OpBranch %130 %130 = OpLabel OpReturnValue %101\n"
                                   "%145 = OpLabel OpBranch %110 %150 = OpLabel OpUnreachable")},
      /* A break would skip a pointer. */
      {caller,
       .globals = FUNCTION("%104 = OpIEqual %bool %101 %one OpBranch %110 %110 = OpLabel\n"
                           "OpLoopMerge %150 %145 None OpBranchConditional %104 %130 %145\n"
                           "%130 = OpLabel OpReturnValue %101 %145 = OpLabel\n"
                           "%146 = OpCopyObject %to_u %102 OpBranchConditional %104 %110 %150\n"
                           "%150 = OpLabel OpStore %146 %one OpReturnValue %one")},
      /* The same, where the pointer is used after a selection around the loop. */
      {caller,
       .globals = FUNCTION("%104 = OpIEqual %bool %101 %one OpSelectionMerge %160 None\n"
                           "OpBranchConditional %104 %105 %110 %105 = OpLabel OpReturnValue %one\n"
                           "%110 = OpLabel OpLoopMerge %150 %145 None\n"
                           "OpBranchConditional %104 %130 %145\n"
                           "%130 = OpLabel OpReturnValue %101 %145 = OpLabel\n"
                           "%146 = OpCopyObject %to_u %102 OpBranchConditional %104 %110 %150\n"
                           "%150 = OpLabel OpBranch %160\n"
                           "%160 = OpLabel OpStore %146 %one OpReturnValue %one")},
      /* The same, where the pointer is made in an inner loop. */
      {caller,
       .globals = FUNCTION(
           "%104 = OpIEqual %bool %101 %one OpBranch %110 %110 = OpLabel\n"
           "OpLoopMerge %150 %145 None OpBranchConditional %104 %130 %140\n"
           "%130 = OpLabel OpReturnValue %101 %140 = OpLabel\n"
           "OpLoopMerge %142 %141 None OpBranch %141 %141 = OpLabel\n"
           "%146 = OpCopyObject %to_u %102 OpBranchConditional %104 %140 %142\n"
           "%142 = OpLabel OpBranch %145 %145 = OpLabel OpBranchConditional %104 %110 %150\n"
           "%150 = OpLabel OpStore %146 %one OpReturnValue %one")},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench(rows[i]);
    assert_refused(fixture, "exit", MERGE, ordinal_of_end(fixture, 130), "false");
    fixture_free(fixture);
  }
}

static void a_kernel_does_not_jump_out_of_its_loop(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){
      "OpCapability Addresses OpCapability Kernel OpMemoryModel Physical64 OpenCL\n"
      "OpEntryPoint Kernel %1 \"main\" %void = OpTypeVoid %bool = OpTypeBool\n"
      "%yes = OpConstantTrue %bool %type = OpTypeFunction %void %1 = OpFunction %void None %type\n"
      "%2 = OpLabel %41 = OpFunctionCall %void %3 OpReturn OpFunctionEnd\n"
      "%3 = OpFunction %void None %type %4 = OpLabel OpBranch %110\n"
      "%110 = OpLabel OpLoopMerge %150 %140 None OpBranchConditional %yes %130 %140\n"
      "%130 = OpLabel OpReturn %140 = OpLabel OpBranch %110\n"
      "%150 = OpLabel OpReturn OpFunctionEnd\n"});
  assert_refused(fixture, "exit", MERGE, ordinal_of_end(fixture, 130), "false");
  assert_refused(fixture, "call", INLINE, 41);
  fixture_free(fixture);
}

static void a_clone_takes_one_call_or_all_of_a_caller(void **state) {
  (void)state;
  for (int whole = 0; whole < 2; whole++) {
    Fixture *fixture = start_bench((Bench){
        caller, .globals = killer, .facts = "{'functionIsLivesafeFact': {'functionId': 100}}"});
    assert_applies(fixture, CLONE, 41, whole ? "true" : "false");
    const Id clone = newest(fixture, SpvOpFunction);
    assert_int_equal(operand_of(fixture->module, 41, 0), clone);
    assert_int_equal(operand_of(fixture->module, 55, 0), whole ? clone : 100);
    assert_true(facts_say(fixture->facts, clone, FACT_LIVE_SAFE));
    fixture_free(fixture);
  }
}

static void a_function_with_linkage_is_not_copied(void **state) {
  (void)state;
  Fixture *fixture =
      start_bench((Bench){caller, .globals = counter, .capabilities = "OpCapability Linkage",
                          .decorations = "OpDecorate %100 LinkageAttributes \"f\" Export"});
  assert_refused(fixture, "call", CLONE, 41, "false");
  assert_refused(fixture, "call", INLINE, 41);
  fixture_free(fixture);
}

static void a_loop_that_may_index_descriptors_is_split_only_at_a_constant(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      WHILE("None", ""), .decorations = "OpDecorate %21 DescriptorSet 0 OpDecorate %21 Binding 0",
      .globals = "%sampler = OpTypeSampler %samplers = OpTypeArray %sampler %two\n"
                 "%to_samplers = OpTypePointer UniformConstant %samplers\n"
                 "%21 = OpVariable %to_samplers UniformConstant"});
  assert_refused(fixture, "iterations", SPLIT, ordinal_of_end(fixture, 30), "{'id': 19}");
  assert_applies(fixture, SPLIT, ordinal_of_end(fixture, 30), TIMES(1));
  fixture_free(fixture);
}

static void copies_that_return_to_a_caller_do_not_diverge(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){caller, .globals = searcher});
  assert_refused(fixture, "iterations", SPLIT, ordinal_of_end(fixture, 110), "{'id': 101}");
  assert_applies(fixture, SPLIT, ordinal_of_end(fixture, 110), TIMES(1));
  finish_equivalent(fixture);
}

static void a_function_that_calls_itself_is_cloned_but_not_inlined(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      caller, .globals = FUNCTION("%104 = OpFunctionCall %u %100 %101 %102 OpReturnValue %104")});
  assert_refused(fixture, "call", INLINE, 41);
  assert_applies(fixture, CLONE, 41, "false");
  fixture_free(fixture);
}

static void a_clone_knows_which_parameters_are_constants(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){caller, .globals = counter});
  facts_mark_bits(fixture->facts, 101, 7);
  assert_true(try_step(fixture, CLONE, 41, "false"));
  const Id parameter = parameter_of(fixture->module, newest(fixture, SpvOpFunction), 0);
  assert_int_equal(facts_bits_of(fixture->facts, parameter).bits, 7);
  fixture_free(fixture);
}

static void an_inlined_table_that_may_not_be_written_keeps_only_its_initializer(void **state) {
  (void)state;
  Fixture *fixture = start_bench(
      (Bench){caller, "1.4", .decorations = "OpDecorate %104 NonWritable",
              .globals = FUNCTION("%104 = OpVariable %to_u Function %two %105 = OpLoad %u %104\n"
                                  "OpReturnValue %105")});
  assert_applies(fixture, INLINE, 41);
  assert_applies(fixture, "{'inlineFunction': {'call': {'id': 55}}}");
  assert_int_equal(count_of(fixture, SpvOpStore), 2); /* The seed's. */
  finish_equivalent(fixture);
}

static void a_loop_whose_values_must_be_uniform_is_split_only_at_a_constant(void **state) {
  (void)state;
#define TABLE_LAYOUT \
  "OpDecorate %block Block OpMemberDecorate %block 0 Offset 0 OpDecorate %table ArrayStride 16"
#define PUSHED                                                                   \
  "%length = OpConstant %u 4 %table = OpTypeArray %v4 %length\n"                 \
  "%block = OpTypeStruct %table %to_block = OpTypePointer PushConstant %block\n" \
  "%to_lane = OpTypePointer PushConstant %f %21 = OpVariable %to_block PushConstant\n"
#define LOOK_UP(indices) "%141 = OpAccessChain %to_lane %21 %zero " indices " %142 = OpLoad %f %141"
  static const struct {
    Bench bench;
    bool divergence_is_safe;
  } rows[] = {
      {{WHILE("None", LOOK_UP("%31 %one")), .decorations = TABLE_LAYOUT, .globals = PUSHED}},
      {{WHILE("None", "%41 = OpFunctionCall %u %100 %31 %17"), .decorations = TABLE_LAYOUT,
        .globals = PUSHED FUNCTION(LOOK_UP("%101 %one") " OpReturnValue %101")}},
      {{WHILE("None", ""), .decorations = "OpDecorate %31 Uniform"}},
      {{WHILE("None",
              "OpSelectionMerge %42 None OpBranchConditional %33 %42 %41\n"
              "%41 = OpLabel " LOOK_UP("%31 %one") " OpBranch %42 %42 = OpLabel"),
        .decorations = TABLE_LAYOUT, .globals = PUSHED,
        .facts = "{'blockIsDeadFact': {'blockId': 41}}"},
       true},
      /* The rule is about arrays, and not about vectors. */
      {{WHILE("None", LOOK_UP("%one %31")), .decorations = TABLE_LAYOUT, .globals = PUSHED}, true},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench(rows[i].bench);
    const uint32_t loop = ordinal_of_end(fixture, 30);
    if (!rows[i].divergence_is_safe) {
      assert_refused(fixture, "iterations", SPLIT, loop, "{'id': 19, 'fallback': [" TIMES(1) "]}");
    }
    assert_applies(fixture, SPLIT, loop, rows[i].divergence_is_safe ? "{'id': 19}" : TIMES(1));
    finish_equivalent(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(peeling_leaves_a_copy_that_never_repeats),
      cmocka_unit_test(splitting_hands_over_after_any_number_of_iterations),
      cmocka_unit_test(claims_about_iterations_are_dropped),
      cmocka_unit_test(loops_are_refused),
      cmocka_unit_test(a_convergent_loop_is_split_only_at_a_constant),
      cmocka_unit_test(inlining_copies_a_function_until_its_last_call_takes_it),
      cmocka_unit_test(an_unreachable_return_does_not_end_the_caller),
      cmocka_unit_test(inlining_undoes_outlining_and_keeps_dead_code_dead),
      cmocka_unit_test(inlining_refuses),
      cmocka_unit_test(merging_leaves_one_return),
      cmocka_unit_test(merging_refuses),
      cmocka_unit_test(a_kernel_does_not_jump_out_of_its_loop),
      cmocka_unit_test(a_clone_takes_one_call_or_all_of_a_caller),
      cmocka_unit_test(a_function_with_linkage_is_not_copied),
      cmocka_unit_test(a_loop_that_may_index_descriptors_is_split_only_at_a_constant),
      cmocka_unit_test(copies_that_return_to_a_caller_do_not_diverge),
      cmocka_unit_test(a_function_that_calls_itself_is_cloned_but_not_inlined),
      cmocka_unit_test(a_clone_knows_which_parameters_are_constants),
      cmocka_unit_test(an_inlined_table_that_may_not_be_written_keeps_only_its_initializer),
      cmocka_unit_test(a_loop_whose_values_must_be_uniform_is_split_only_at_a_constant),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
