/* add_copy_memory, push_through_variable, save_and_restore, rewrite_access, and where the generator
 * puts stores. */
#include "tests/support/bench.h"
#include "transforms/kinds.h"

#define IRRELEVANT(id) "{'pointeeValueIsIrrelevantFact': {'pointerId': " #id "}}"
#define DEAD_ARM                                                                             \
  "%40 = OpINotEqual %bool %14 %14 OpSelectionMerge %6 None OpBranchConditional %40 %5 %6\n" \
  "%5 = OpLabel %41 = OpFNegate %v4 %10 OpBranch %6 %6 = OpLabel\n"
#define DEAD "{'blockIsDeadFact': {'blockId': 5}}"

/* The uniform %50 has a row-major matrix and an array; the storage buffer %51 a runtime array. */
static Bench with_buffers(const char *body) {
  return (Bench){
      body,
      .decorations =
          "OpDecorate %50 DescriptorSet 0 OpDecorate %50 Binding 0 OpDecorate %block Block\n"
          "OpMemberDecorate %block 0 Offset 0 OpMemberDecorate %block 0 RowMajor\n"
          "OpMemberDecorate %block 0 MatrixStride 16 OpMemberDecorate %block 1 Offset 64\n"
          "OpDecorate %laid_out ArrayStride 16 OpDecorate %any ArrayStride 16\n"
          "OpDecorate %51 DescriptorSet 0 OpDecorate %51 Binding 1 OpDecorate %buffer Block\n"
          "OpMemberDecorate %buffer 0 Offset 0",
      .globals =
          "%laid_out = OpTypeArray %v4 %two %block = OpTypeStruct %m4 %laid_out\n"
          "%to_block = OpTypePointer Uniform %block %50 = OpVariable %to_block Uniform\n"
          "%to_m4 = OpTypePointer Uniform %m4 %to_laid_out = OpTypePointer Uniform %laid_out\n"
          "%any = OpTypeRuntimeArray %v4 %buffer = OpTypeStruct %any\n"
          "%to_buffer = OpTypePointer StorageBuffer %buffer %51 = OpVariable %to_buffer "
          "StorageBuffer\n"
          "%to_element = OpTypePointer StorageBuffer %v4"};
}

/* add_copy_memory and add_store. */

#define COPY                                                                  \
  "{'addCopyMemory': {'before': {'id': %u}, 'target': {'from': {'id': %u}}, " \
  "'source': {'from': {'id': %u}}}}"

static void copies_go_to_irrelevant_memory_from_defined_memory(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){"%20 = OpAccessChain %to_v4 %16 %one %zero\n" DEAD_ARM
                                         "%99 = OpFNegate %v4 %11",
                                         .facts = IRRELEVANT(15) "," DEAD});
  assert_refused(fixture, "before", COPY, 7, 15, 7);
  assert_refused(fixture, "target", COPY, 99, 20, 7);
  assert_refused(fixture, "source", COPY, 99, 15, 20);
  assert_refused(fixture, "source", COPY, 41, 15, 17);
  assert_applies(fixture, COPY, 99, 15, 7);
  assert_applies(fixture, COPY, 41, 9, 20);
  assert_contains(fixture, "OpCopyMemory %15 %7\n%99");
  assert_contains(fixture, "OpCopyMemory %9 %20\n%41");
  finish_equivalent(fixture);
}

static void generated_stores_mostly_keep_dead_code_alive(void **state) {
  (void)state;
  enum { STORES = 100 };
  Fixture *fixture =
      start_bench((Bench){DEAD_ARM "%99 = OpFNegate %v4 %11", .facts = IRRELEVANT(15) "," DEAD});
  Random random = {0};
  uint32_t lasting = 0;
  for (uint32_t i = 0; i < STORES; i++) {
    const StepMessage *step = generate_step(NULL, &fixture->variant, kind_named("add_store"),
                                            &random, &fixture->sequence.arena);
    assert_non_null(step);
    const Handle store = made_by(fixture, tag_of(step), SpvOpStore);
    lasting += pointer_root(fixture->module, operand_at(fixture->module, store, 0)) != 15 &&
               !is_global(fixture->module, operand_at(fixture->module, store, 1));
  }
  assert_in_range(lasting, STORES / 2, STORES - 1);
  finish_equivalent(fixture);
}

/* push_through_variable. */

#define PUSH                                                                               \
  "{'pushThroughVariable': {'tag': %u, 'use': {'instruction': {'id': %u}}, 'form': '%s', " \
  "'layer': [%s], %s}}"

static void every_form_of_push_keeps_the_value(void **state) {
  (void)state;
  static const char *const forms[] = {"direct", "store_whole", "load_whole", "copy_whole",
                                      "store_neighbour"};
  static const char *const options[] = {
      "'dynamicStore': true, 'global': true, " RUN_TIME_GUARD,
      "'dynamicLoad': true, 'initialized': true, " RUN_TIME_GUARD};
  static const char layers[] =
      "{'shape': 'matrix', 'count': 3, 'position': 2},"
      "{'shape': 'struct', 'count': 2, 'position': 1},"
      "{'shape': 'array', 'count': 2}";
  Fixture *fixture = start_bench((Bench){"%99 = OpFNegate %v4 %11", "1.4"});
  const Module *module = fixture->module;
  for (uint32_t i = 0; i < 2 * LENGTH(forms); i++) {
    assert_true(try_step(fixture, PUSH, i + 1, 99, forms[i / 2], layers, options[i % 2]));
    assert_int_equal(operand_at(module, made_by(fixture, i + 1, SpvOpVariable), 0),
                     i % 2 ? SpvStorageClassFunction : SpvStorageClassPrivate);
    assert_true(facts_synonymy(fixture->facts, operand_of(module, 99, 0), &(Part){.object = 11}));
  }
  assert_true(made_by(fixture, 1, SpvOpSelect) && made_by(fixture, 7, SpvOpCopyMemory));
  finish_equivalent(fixture);
}

static void a_push_in_dead_code_leaves_no_synonym(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){DEAD_ARM "%99 = OpFNegate %v4 %11", .facts = DEAD});
  assert_applies(fixture, PUSH, 1, 41, "direct", "", "'global': false");
  assert_contains(fixture, "OpStore * %10\n* = OpLoad * *\n%41");
  assert_int_equal(fixture->facts->synonyms.count, 0);
  finish_equivalent(fixture);
}

static void pushes_are_refused(void **state) {
  (void)state;
  Bench bench = with_buffers(
      "%20 = OpAccessChain %to_laid_out %50 %one %21 = OpLoad %laid_out %20\n"
      "%22 = OpCompositeExtract %v4 %21 1 %23 = OpFNegate %v4 %22 OpReturn OpFunctionEnd\n"
      "%60 = OpFunction %void None %type %61 = OpLabel %24 = OpLoad %v4 %7\n"
      "%99 = OpFNegate %v4 %24");
  bench.facts = "{'functionIsLivesafeFact': {'functionId': 60}}";
  Fixture *fixture = start_bench(bench);
  assert_refused(fixture, "use", PUSH, 1, 22, "direct", "", "'global': false");
  assert_refused(fixture, "form", PUSH, 1, 23, "load_whole", "", "'global': false");
  assert_refused(fixture, "form", PUSH, 1, 23, "store_neighbour", "{'shape': 'array', 'count': 1}",
                 "'global': false");
  assert_refused(fixture, "layer", PUSH, 1, 23, "direct", "{'shape': 'lanes', 'count': 4}",
                 "'global': false");
  assert_refused(fixture, "guard", PUSH, 1, 23, "direct", "", "'dynamicLoad': true");
  assert_refused(fixture, "global", PUSH, 1, 99, "direct", "", "'global': true");
  fixture_free(fixture);
}

static void a_result_with_a_rounding_mode_goes_straight_to_its_store(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      "%20 = OpFConvert %half %12 OpStore %50 %20 %99 = OpFNegate %v4 %11",
      .capabilities = "OpCapability Float16 OpCapability StorageInputOutput16", .interface = "%50",
      .decorations = "OpDecorate %20 FPRoundingMode RTZ OpDecorate %50 Location 1",
      .globals = "%half = OpTypeFloat 16 %to_half = OpTypePointer Output %half\n"
                 "%50 = OpVariable %to_half Output"});
  assert_refused(fixture, "use",
                 "{'pushThroughVariable': {'use': {'instruction': {'ordinal': %u}, 'operand': 1}}}",
                 ordinal_after(fixture, 20, 1));
  fixture_free(fixture);
}

/* save_and_restore. */

#define SAVE                                                                    \
  "{'saveAndRestore': {'before': {'id': %u}, 'pointer': {'from': {'id': %u}}, " \
  "'value': {'id': %u}, 'span': %u, 'byCopy': %s}}"

static void memory_is_restored_before_anything_reads_it(void **state) {
  (void)state;
  Fixture *fixture =
      start_bench((Bench){"OpStore %15 %10 %20 = OpFNegate %v4 %11 %21 = OpFAdd %v4 %20 %20\n"
                          "%22 = OpLoad %v4 %15 %99 = OpFAdd %v4 %21 %22",
                          .facts = IRRELEVANT(17)});
  assert_refused(fixture, "pointer", SAVE, 20, 17, 14, 0, "false");
  assert_refused(fixture, "pointer", SAVE, 20, 9, 11, 0, "false");
  assert_refused(fixture, "pointer", SAVE, 20, 7, 11, 0, "false");
  assert_applies(fixture, SAVE, 20, 15, 11, UINT32_MAX, "false");
  assert_contains(fixture,
                  "OpLoad * %15\nOpStore %15 %11\n%20 = OpFNegate * %11\n"
                  "%21 = OpFAdd * %20 %20\nOpStore %15 *\n%22");
  /* The sum is not surely defined, so zeros take its place. */
  assert_applies(fixture, SAVE, 99, 15, 21, 1, "true");
  assert_contains(fixture,
                  "OpCopyMemory * %15\nOpStore %15 *\n%99 = OpFAdd * %21 %22\nOpCopyMemory %15");
  const Handle store =
      instruction_at(fixture->module, definition_of(fixture->module, 99))->previous;
  assert_int_equal(opcode_of(fixture->module, operand_at(fixture->module, store, 1)),
                   SpvOpConstantNull);
  finish_equivalent(fixture);
}

/* Private memory, where a later step may call a live-safe function. */

/* The entry point has the Private variables %50 and %51. %60 calls %70, which reads %50. */
static Fixture *start_with_callee(bool live_safe) {
  return start_bench((Bench){
      "%20 = OpFunctionCall %void %60 %21 = OpLoad %u %51 OpReturn OpFunctionEnd\n"
      "%60 = OpFunction %void None %type %61 = OpLabel %62 = OpFunctionCall %void %70\n"
      "OpReturn OpFunctionEnd\n"
      "%70 = OpFunction %void None %type %71 = OpLabel %72 = OpLoad %u %50\n"
      "%73 = OpUDiv %u %two %72 OpReturn OpFunctionEnd\n"
      "%80 = OpFunction %void None %type %81 = OpLabel %99 = OpLoad %v4 %7",
      .globals = "%private = OpTypePointer Private %u %50 = OpVariable %private Private %one\n"
                 "%51 = OpVariable %private Private %one",
      .facts = live_safe ? "{'functionIsLivesafeFact': {'functionId': 60}}" : NULL});
}

/* Counts the generated steps whose first store is to Private memory, by function or by variable. */
static uint32_t count_private_stores(bool live_safe, const char *kind, Id function_or_variable) {
  Fixture *fixture = start_with_callee(live_safe);
  const Module *module = fixture->module;
  Random random = {0};
  uint32_t count = 0;
  for (uint32_t i = 0; i < 100; i++) {
    const StepMessage *step =
        generate_step(NULL, &fixture->variant, kind_named(kind), &random, &fixture->sequence.arena);
    const Handle store = step ? made_by(fixture, tag_of(step), SpvOpStore) : 0;
    const Id root = pointer_root(module, operand_at(module, store, 0));
    count += storage_of(module, root) == SpvStorageClassPrivate &&
             (root == function_or_variable ||
              instruction_at(module, store)->function == function_or_variable);
  }
  fixture_free(fixture);
  return count;
}

static void no_value_waits_in_private_memory_that_live_safe_code_uses(void **state) {
  (void)state;
  assert_int_not_equal(count_private_stores(false, "push_through_variable", 70), 0);
  assert_int_equal(count_private_stores(true, "push_through_variable", 70), 0);
  assert_int_not_equal(count_private_stores(false, "save_and_restore", 50), 0);
  assert_int_equal(count_private_stores(true, "save_and_restore", 50), 0);
  assert_int_not_equal(count_private_stores(true, "save_and_restore", 51), 0);
}

/* rewrite_access. */

#define REWRITE "{'rewriteAccess': {'instruction': {'ordinal': %u}, 'form': '%s'}}"

/* The instruction to rewrite stands `distance` after %30. */
typedef struct {
  const char *form, *body;
  uint32_t distance;
  const char *lines;
} Row;

#define STORED "%30 = OpFNegate %v4 %11 OpStore %15 %30 %99 = OpLoad %v4 %15"
#define COPIED "%30 = OpLoad %v4 %8 OpCopyMemory %15 %8 %99 = OpLoad %v4 %15"
#define CHAINED                                                                   \
  "%20 = OpAccessChain %to_array %16 %one %30 = OpAccessChain %to_v4 %20 %zero\n" \
  "%31 = OpAccessChain %to_v4 %16 %one %zero OpStore %30 %11 %99 = OpLoad %v4 %31"

static void every_form_of_access_keeps_the_result(void **state) {
  (void)state;
  static const Row rows[] = {
      {"through_variable", "%30 = OpCopyObject %v4 %11 %99 = OpFNegate %v4 %30", 0,
       "OpStore * %11\n%30 = OpLoad"},
      {"through_variable", STORED, 2, "OpCopyMemory * %15\n%99 = OpLoad"},
      {"load_as_copy_object", STORED, 2, "%99 = OpCopyObject * %30"},
      {"store_as_copy_memory", "%30 = OpLoad %v4 %8 OpStore %15 %30 %99 = OpLoad %v4 %15", 1,
       "OpCopyMemory %15 %8"},
      {"copy_memory_as_store", COPIED, 1, "OpLoad * %8\nOpStore %15"},
      {"load_members", STORED, 2, "%99 = OpCompositeConstruct"},
      {"store_members", STORED, 1, "OpCompositeExtract * %30 0\nOpStore"},
      {"empty_chain", STORED, 1, "OpAccessChain * %15\nOpStore"},
      {"split_chain", CHAINED, 1, "OpAccessChain * %16 *\n%31 = OpAccessChain * * *\n"},
      {"join_chains", CHAINED, 0, "%30 = OpAccessChain * %16 * *\n"},
      {"toggle_in_bounds", CHAINED, 0, "%30 = OpInBoundsAccessChain"},
      {"empty_mask", STORED, 1, "OpStore %15 %30 None"},
      {"volatile", STORED, 2, "OpLoad * %15 Volatile"},
      {"aligned", STORED, 1, "OpStore %15 %30 Aligned 4"},
      {"nontemporal", COPIED, 1, "OpCopyMemory %15 %8 Nontemporal"},
      {"two_masks", COPIED, 1, "OpCopyMemory %15 %8 None Nontemporal"},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_bench((Bench){rows[i].body, "1.4"});
    assert_true(
        try_step(fixture, REWRITE, ordinal_after(fixture, 30, rows[i].distance), rows[i].form));
    assert_contains(fixture, rows[i].lines);
    finish_equivalent(fixture);
  }
}

static void assert_not_rewritten(Bench bench, const char *form, uint32_t distance) {
  Fixture *fixture = start_bench(bench);
  assert_refused(fixture, "instruction", REWRITE, ordinal_after(fixture, 30, distance), form);
  fixture_free(fixture);
}

static void accesses_are_refused(void **state) {
  (void)state;
#define OUTPUT " %99 = OpFNegate %v4 %11"
  static const Row rows[] = {
      {"load_as_copy_object",
       "%30 = OpFNegate %v4 %11 OpStore %15 %30 OpCopyMemory %15 %7 %99 = OpLoad %v4 %15", 3},
      {"store_as_copy_memory", "%30 = OpLoad %v4 %15 OpStore %15 %11 OpStore %9 %30" OUTPUT, 2},
      {"load_members", "%30 = OpLoad %v4 %7 Volatile" OUTPUT},
      {"load_members", "%30 = OpLoad %u %17" OUTPUT},
      {"volatile", "%30 = OpLoad %v4 %7 None" OUTPUT},
      {"aligned", "%30 = OpLoad %pair %16" OUTPUT},
      {"two_masks", COPIED, 1},
      {"split_chain", CHAINED},
      {"join_chains", CHAINED, 1},
      {"through_variable", "%20 = OpAccessChain %to_m4 %50 %zero %30 = OpLoad %m4 %20" OUTPUT},
      {"through_variable",
       "%20 = OpAccessChain %to_laid_out %50 %one %30 = OpLoad %laid_out %20" OUTPUT},
      {"toggle_in_bounds", "%30 = OpAccessChain %to_element %51 %zero %two" OUTPUT},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    assert_not_rewritten(with_buffers(rows[i].body), rows[i].form, rows[i].distance);
  }
  assert_not_rewritten((Bench){STORED, .decorations = "OpDecorate %15 RelaxedPrecision"},
                       "store_members", 1);
  assert_not_rewritten((Bench){STORED, .decorations = "OpDecorate %99 RelaxedPrecision"},
                       "load_members", 2);
  assert_not_rewritten((Bench){STORED, .facts = IRRELEVANT(15)}, "load_as_copy_object", 2);
  assert_not_rewritten((Bench){"%20 = OpAccessChain %to_u %16 %zero %30 = OpLoad %pair %16" OUTPUT,
                               .facts = IRRELEVANT(20)},
                       "load_members", 0);
}

static void accesses_by_members_keep_facts_true(void **state) {
  (void)state;
  Fixture *fixture = start_bench((Bench){
      "%30 = OpCopyObject %v4 %11 OpStore %15 %30 %31 = OpLoad %v4 %15 %99 = OpFNegate %v4 %11",
      .facts = IRRELEVANT(15)});
  assert_refused(fixture, "form", REWRITE, ordinal_after(fixture, 30, 1), "junk");
  assert_applies(fixture, REWRITE, ordinal_after(fixture, 30, 1), "store_members");
  assert_int_equal(facts_about(fixture->facts, 15).first_store, 0);
  assert_applies(fixture, REWRITE, ordinal_after(fixture, 31, 0), "load_members");
  assert_true(facts_say(fixture->facts, operand_of(fixture->module, 31, 0), FACT_IRRELEVANT));
  finish_equivalent(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(copies_go_to_irrelevant_memory_from_defined_memory),
      cmocka_unit_test(generated_stores_mostly_keep_dead_code_alive),
      cmocka_unit_test(every_form_of_push_keeps_the_value),
      cmocka_unit_test(a_push_in_dead_code_leaves_no_synonym),
      cmocka_unit_test(pushes_are_refused),
      cmocka_unit_test(a_result_with_a_rounding_mode_goes_straight_to_its_store),
      cmocka_unit_test(memory_is_restored_before_anything_reads_it),
      cmocka_unit_test(no_value_waits_in_private_memory_that_live_safe_code_uses),
      cmocka_unit_test(every_form_of_access_keeps_the_result),
      cmocka_unit_test(accesses_are_refused),
      cmocka_unit_test(accesses_by_members_keep_facts_true),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
