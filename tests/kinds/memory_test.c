#include <string.h>

#include "tests/support/awkward.h"
#include "transforms/shared/scratch.h"

#define VARIABLE \
  "{'addVariable': {'tag': %u, 'storageClass': '%s', 'type': '%s', 'functionOf': {'id': %u}}}"
#define ACCESS "{'%s': {'tag': 9, 'before': {'id': %u}, 'pointer': {%s}}}"
#define FROM(id) "'from': {'id': " #id "}"
#define AT(number) "{'literal': {'type': 'u32', 'bits': " #number "}}"
#define PATH(indices) ", 'index': [" indices "]"
#define BY(id) "{'id': " #id "}"
#define SCRATCH "'scratchBuffer': true" PATH(AT(1) "," AT(15))
#define IRRELEVANT(id) "{'pointeeValueIsIrrelevantFact': {'pointerId': " #id "}}"
#define DEAD(id) "{'blockIsDeadFact': {'blockId': " #id "}}"

/* Places in the seed "buffers", given DEAD(30). */
enum { IN_DEAD_CODE = 32, IN_LIVE_CODE = 45, IN_CONST_FUNCTION = 64 };
enum { NONE = 0, CHAIN = 1, LOAD = 2, STORE = 4, ALL = 7 };

static Id made_variable(const Fixture *fixture, uint32_t tag) {
  return result_at(fixture->module, made_by(fixture, tag, SpvOpVariable));
}

/* Of the three kinds, those in `allowed` apply at the place, and the others are refused. */
static void assert_accesses(Fixture *fixture, Id before, const char *address, unsigned allowed) {
  static const char *const names[] = {"addAccessChain", "addLoad", "addStore"};
  for (unsigned i = 0; i < LENGTH(names); i++) {
    if (allowed >> i & 1) {
      if (!try_step(fixture, "{'%s': {'before': {'id': %u}, 'pointer': {%s}}}", names[i], before,
                    address)) {
        fail_msg("%s of %s is refused before %%%u", names[i], address, before);
      }
    } else {
      assert_refused(fixture, "pointer", ACCESS, names[i], before, address);
    }
  }
}

static void variables_are_initialized_and_irrelevant(void **state) {
  (void)state;
  Fixture *fixture = start_awkward("buffers", (Setup){0});
  const Module *module = fixture->module;
  assert_applies(
      fixture,
      "{'addVariable': {'tag': 1, 'storageClass': 'Private', 'type': 'i32x2', 'initialBits': 77}}");
  assert_applies(fixture, VARIABLE, 2, "Function", "{%84,f32[2]}", IN_CONST_FUNCTION);
  assert_applies(fixture, VARIABLE, 3, "Workgroup", "u32[4]", 0);
  uint64_t bits = 0;
  assert_true(constant_bits(module, operand_of(module, made_variable(fixture, 1), 1), &bits));
  assert_int_equal(bits, 77);
  assert_int_equal(instruction_at(module, made_by(fixture, 2, SpvOpVariable))->block, 62);
  assert_int_equal(opcode_of(module, operand_of(module, made_variable(fixture, 2), 1)),
                   SpvOpConstantNull);
  assert_int_equal(operand_of(module, made_variable(fixture, 3), 1), 0);
  static const SpvStorageClass classes[] = {SpvStorageClassPrivate, SpvStorageClassFunction,
                                            SpvStorageClassWorkgroup};
  for (uint32_t tag = 1; tag <= 3; tag++) {
    assert_int_equal(storage_of(module, made_variable(fixture, tag)), classes[tag - 1]);
    assert_true(
        facts_pointee_is_irrelevant(fixture->facts, made_variable(fixture, tag), (Path){0}));
  }
  /* Invocations share Workgroup memory, so live code may touch it only atomically. */
  assert_accesses(fixture, IN_LIVE_CODE, "'from': {'tag': 3, 'part': 59}" PATH(AT(3)), CHAIN);
  assert_accesses(fixture, IN_LIVE_CODE, "'from': {'tag': 1, 'part': 59}" PATH(AT(1)), ALL);
  assert_accesses(fixture, IN_CONST_FUNCTION, "'from': {'tag': 1, 'part': 59}", NONE);
  assert_accesses(fixture, IN_CONST_FUNCTION, "'from': {'tag': 2, 'part': 59}", LOAD | STORE);
  assert_valid(fixture);
  fixture_free(fixture);
}

static void variables_are_refused(void **state) {
  (void)state;
  static const struct {
    const char *seed, *field, *storage, *type;
  } rows[] = {
      {"buffers", "storage_class", "Uniform", "u32"},
      {"kernel", "storage_class", "Private", "u32"},
      {"workgroup_layout", "storage_class", "Workgroup", "u32"},
      {"buffers", "function_of", "Function", "u32"},
      {"buffers", "type", "Private", "u32["},
      {"buffers", "type", "Private", "u16"}, /* For storage only. */
      {"buffers", "type", "Private", "u8"},
      {"buffers", "type", "Private", "f64"},
      {"buffers", "type", "Private", "%82"}, /* A block. */
      {"buffers", "type", "Private", "%83"}, /* It has a layout. */
      {"buffers", "type", "Private", "%4"},
      {"buffers", "type", "Private", "u32[1025]"},
      {"kernel", "type", "Workgroup", "i32"},
      {"kernel", "type", "Workgroup", "f16"},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_awkward(rows[i].seed, (Setup){0});
    assert_refused(fixture, rows[i].field, VARIABLE, 1, rows[i].storage, rows[i].type, 0);
    fixture_free(fixture);
  }
  Fixture *fixture = start_awkward("buffers", (Setup){0});
  assert_refused(fixture, "initial_bits",
                 "{'addVariable': {'storageClass': 'Private', 'type': 'f32', 'initialBits': %u}}",
                 0x7F800000);
  for (uint32_t tag = 1; tag <= 3; tag++) {
    assert_applies(fixture, VARIABLE, tag, "Workgroup", "u32[1024]", 0);
  }
  assert_refused(fixture, "type", VARIABLE, 4, "Workgroup", "u32[1024]", 0);
  fixture_free(fixture);
}

static void each_sort_of_memory_allows_its_accesses(void **state) {
  (void)state;
  static const struct {
    const char *address;
    unsigned live, dead;
  } rows[] = {
      {FROM(999), NONE, NONE},
      {FROM(22), NONE, NONE}, /* No pointer. */
      {FROM(36), NONE, NONE}, /* Not available. */
      {FROM(2), LOAD, LOAD},
      {FROM(10), NONE, NONE}, /* A whole block. */
      {FROM(10) PATH(AT(0)), NONE, ALL},
      {FROM(11) PATH(AT(0)), CHAIN | LOAD, ALL},
      {FROM(11) PATH(AT(1)), CHAIN | LOAD, CHAIN | LOAD}, /* NonWritable, through a group. */
      {FROM(11) PATH(AT(2)), NONE, CHAIN | STORE},        /* NonReadable. */
      {FROM(11) PATH(AT(3)), NONE, NONE},                 /* 16 bits. */
      {FROM(11) PATH(AT(4)), NONE, NONE},                 /* 8 bits. */
      {FROM(11) PATH(AT(5)), NONE, ALL},                  /* Volatile. */
      {FROM(11) PATH(AT(6)), NONE, CHAIN},                /* A runtime array. */
      {FROM(11) PATH(AT(6) "," AT(0)), NONE, ALL},
      {FROM(11) PATH(AT(7)), NONE, NONE},
      {FROM(11) PATH(BY(22)), NONE, NONE}, /* A struct's index must be an OpConstant. */
      {FROM(11) PATH(BY(6)), NONE, NONE},
      {FROM(11) PATH(BY(7)), NONE, NONE},
      {FROM(12) PATH(AT(1) "," AT(0)), NONE, CHAIN | LOAD}, /* The descriptor may be unbound. */
      {FROM(12) PATH(BY(22) "," AT(0)), NONE, NONE},
      {FROM(13) PATH(AT(0)), NONE, NONE}, /* The pipeline need not supply it. */
      {FROM(14) PATH(AT(0) "," AT(2)), CHAIN | LOAD, CHAIN | LOAD},
      {FROM(14) PATH(AT(0) "," BY(22)), NONE, CHAIN | LOAD},
      {FROM(15), NONE, LOAD | STORE},
      {FROM(16), NONE, NONE}, /* Its length is a specialization constant. */
      {FROM(16) PATH(AT(0)), CHAIN | LOAD, ALL},
      {FROM(16) PATH(AT(1)), NONE, NONE},
      {FROM(21) PATH(AT(1) "," BY(22)), CHAIN | LOAD, ALL},
      {FROM(21) PATH(AT(1) "," BY(8)), NONE, NONE}, /* An undefined index. */
      {FROM(21) PATH(AT(1) "," BY(23)), NONE, NONE},
      {FROM(21) PATH(AT(1) "," AT(3)), NONE, NONE},
      {FROM(21) PATH(AT(0) "," AT(0)), NONE, NONE},
      {FROM(41), NONE, NONE}, /* A phi. */
      {SCRATCH, NONE, NONE},
  };
  Fixture *fixture = start_awkward("buffers", (Setup){.facts = DEAD(30)});
  for (size_t i = 0; i < LENGTH(rows); i++) {
    assert_accesses(fixture, IN_LIVE_CODE, rows[i].address, rows[i].live);
    assert_accesses(fixture, IN_DEAD_CODE, rows[i].address, rows[i].dead);
  }
  assert_refused(fixture, "before", ACCESS, "addAccessChain", 41, FROM(21) PATH(AT(0)));
  assert_refused(fixture, "before", ACCESS, "addLoad", 21, FROM(2));
  assert_refused(fixture, "before", ACCESS, "addStore", 30, FROM(21));
  assert_valid(fixture);
  fixture_free(fixture);
}

static void place_and_facts_decide_an_access(void **state) {
  (void)state;
  static const struct {
    const char *seed, *facts, *address;
    Id before;
    unsigned allowed;
    Id dead; /* Marked directly, since a facts file may not call a block that always runs dead. */
  } rows[] = {
      {"buffers", IRRELEVANT(21), FROM(21), IN_LIVE_CODE, LOAD | STORE},
      {"buffers", IRRELEVANT(11), FROM(11) PATH(AT(0)), IN_LIVE_CODE, CHAIN},
      {"buffers", IRRELEVANT(15), FROM(15), IN_LIVE_CODE, NONE},
      {"buffers", NULL, FROM(41), IN_LIVE_CODE, NONE, 40}, /* It may lead to a guarded member. */
      {"buffers", NULL, FROM(61), IN_CONST_FUNCTION, NONE},
      {"buffers", NULL, FROM(63), IN_CONST_FUNCTION, LOAD},
      {"stages", NULL, FROM(10), 21, LOAD},
      {"stages", NULL, FROM(10), 31, NONE, 30}, /* Listed by a stage that may not read it. */
      {"stages", NULL, FROM(10), 51, NONE, 50},
      {"stages", NULL, FROM(15), 31, NONE, 30}, /* A built-in output. */
      {"stages", NULL, FROM(12), 31, NONE, 30}, /* Another entry point's. */
      {"stages", NULL, FROM(12), 46, NONE},
      {"stages", NULL, FROM(12), 46, STORE, 40},
      {"stages", NULL, FROM(13), 46, NONE, 40}, /* An image. */
      {"stages", NULL, FROM(11) PATH(AT(3)), 46, CHAIN | LOAD},
      {"stages", NULL, FROM(16) PATH(AT(0)), 46, NONE}, /* An arrayed input. */
      {"workgroup_layout", NULL, FROM(10) PATH(AT(0)), 23, ALL, 20},
      {"workgroup_layout", NULL, FROM(10) PATH(AT(0)), 31, NONE, 30}, /* Exported. */
      {"kernel", NULL, FROM(11) PATH(AT(3)), 14, CHAIN | LOAD},
      {"kernel", NULL, FROM(13), 14, NONE}, /* Past the end. */
      {"kernel", IRRELEVANT(11), FROM(13), 14, NONE},
      {"kernel", NULL, FROM(6), 32, NONE, 31},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = start_awkward(rows[i].seed, (Setup){.facts = rows[i].facts});
    if (rows[i].dead) facts_mark_dead(fixture->facts, rows[i].dead);
    assert_accesses(fixture, rows[i].before, rows[i].address, rows[i].allowed);
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

static void workgroup_memory_stays_in_its_stages(void **state) {
  (void)state;
  Fixture *fixture = start_awkward("stages", (Setup){0});
  assert_applies(fixture, VARIABLE, 1, "Workgroup", "u32", 0);
  facts_mark_dead(fixture->facts, 20);
  facts_mark_dead(fixture->facts, 50);
  assert_accesses(fixture, 21, "'from': {'tag': 1, 'part': 59}", LOAD | STORE);
  assert_accesses(fixture, 51, "'from': {'tag': 1, 'part': 59}", NONE);
  assert_valid(fixture);
  fixture_free(fixture);
}

static void run_time_indices_are_clamped(void **state) {
  (void)state;
  Fixture *fixture =
      start_awkward("buffers", (Setup){.facts = "{'idIsIrrelevant': {'resultId': 28}}"});
  assert_applies(
      fixture,
      "{'addAccessChain': {'tag': 1, 'before': {'id': 45}, 'inBounds': true, 'pointer': {%s}}}",
      FROM(21) PATH(AT(1) "," BY(22)));
  assert_contains(fixture, "OpUMod %3 %22 %5\n* = OpInBoundsAccessChain * %21 * *\n%45 =");
  assert_int_equal(operand_at(fixture->module, made_by(fixture, 1, SpvOpInBoundsAccessChain), 2),
                   result_at(fixture->module, made_by(fixture, 1, SpvOpUMod)));
  assert_applies(fixture, VARIABLE, 2, "Private", "u32x4", 0);
  assert_applies(fixture, ACCESS, "addLoad", 45, "'from': {'tag': 2, 'part': 59}" PATH(BY(28)));
  assert_contains(fixture,
                  "OpBitwiseAnd %3 %28 %5\n* = OpAccessChain * * *\n* = OpLoad %3 *\n%45 =");
  assert_true(facts_say(fixture->facts, result_at(fixture->module, made_by(fixture, 9, SpvOpLoad)),
                        FACT_IRRELEVANT));
  /* An irrelevant index may choose only among irrelevant elements. */
  assert_accesses(fixture, 45, FROM(21) PATH(AT(1) "," BY(28)), NONE);
  fixture_free(fixture);
}

static void a_load_of_a_known_uniform_is_known(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){
      .assembly =
          "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
          "OpEntryPoint Vertex %1 \"main\"\nOpDecorate %block Block\n"
          "OpMemberDecorate %block 0 Offset 0\nOpDecorate %2 DescriptorSet 0\nOpDecorate %2 "
          "Binding 0\n"
          "%void = OpTypeVoid\n%action = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n"
          "%block = OpTypeStruct %uint\n%pointer = OpTypePointer Uniform %block\n"
          "%2 = OpVariable %pointer Uniform\n%1 = OpFunction %void None %action\n%3 = OpLabel\n"
          "%4 = OpCopyObject %pointer %2\nOpReturn\nOpFunctionEnd\n",
      .facts = "{'constantUniformFact': {'uniformBufferElementDescriptor': {'index': [0]}, "
               "'constantWord': [42]}}",
      .scratch_buffer = true});
  assert_applies(fixture, ACCESS, "addLoad", 4, FROM(2) PATH(AT(0)));
  const Id value = result_at(fixture->module, made_by(fixture, 9, SpvOpLoad));
  assert_int_equal(facts_bits_of(fixture->facts, value).bits, 42);
  assert_false(facts_say(fixture->facts, value, FACT_IRRELEVANT));
  /* A vertex shader has neither of these. */
  assert_refused(fixture, "storage_class", VARIABLE, 1, "Workgroup", "u32", 0);
  assert_non_null(strstr(text_string(&fixture->warnings), "the scratch buffer is not used"));
  fixture_free(fixture);
}

static void stores_take_harmless_values(void **state) {
  (void)state;
#define STORE_OF "{'addStore': {'before': {'id': %u}, 'pointer': {%s}, 'value': {'id': %u}}}"
  Fixture *fixture = start_awkward("buffers", (Setup){.facts = IRRELEVANT(21) "," DEAD(30)});
  const char *word = FROM(21) PATH(AT(0));
  /* Undefined, a boolean, a pointer, not available. */
  static const Id refused[] = {8, 23, 24, 37};
  for (size_t i = 0; i < LENGTH(refused); i++) {
    assert_refused(fixture, "value", STORE_OF, IN_LIVE_CODE, word, refused[i]);
  }
  assert_applies(fixture, STORE_OF, IN_LIVE_CODE, word, 22);
  assert_contains(fixture, "OpAccessChain * %21 %4\nOpStore * %22\n%45 =");
  assert_applies(fixture, ACCESS, "addStore", IN_DEAD_CODE, FROM(15));
  assert_contains(fixture, "OpStore %15 %7\n%32 =");
  /* An aggregate whose value is gone gets zeros. */
  assert_applies(fixture, STORE_OF, IN_LIVE_CODE, FROM(21), 999);
  assert_contains(fixture, "OpConstantNull %84");
  fixture_free(fixture);
}

static void the_scratch_buffer_is_declared_once_by_its_first_use(void **state) {
  (void)state;
  Fixture *fixture = start_awkward("buffers", (Setup){.facts = DEAD(30), .scratch_buffer = true});
  assert_accesses(fixture, IN_CONST_FUNCTION, SCRATCH, NONE);
  assert_accesses(fixture, IN_DEAD_CODE, "'scratchBuffer': true" PATH(AT(2) "," AT(0)), NONE);
  assert_accesses(fixture, IN_DEAD_CODE, "'scratchBuffer': true" PATH(AT(0) "," AT(16)), NONE);
  assert_accesses(fixture, IN_DEAD_CODE, "'scratchBuffer': true" PATH(BY(22) "," AT(0)), NONE);
  assert_int_equal(variable_at_binding(fixture->module, (Binding){7, 63}, 0), 0);
  assert_accesses(fixture, IN_LIVE_CODE, SCRATCH, CHAIN);
  assert_accesses(fixture, IN_DEAD_CODE, SCRATCH, ALL);
  const Id variable = variable_at_binding(fixture->module, (Binding){7, 63}, 0);
  assert_int_equal(storage_of(fixture->module, variable), SpvStorageClassStorageBuffer);
  assert_int_equal(variable_at_binding(fixture->module, (Binding){7, 63}, variable), 0);
  assert_valid(fixture);

  Error error;
  assert_false(scratch_allow(&fixture->variant, (Binding){0, 1}, &fixture->warnings, &error));
  assert_non_null(strstr(error.message, "variable %11 has it"));
  fixture_free(fixture);
}

static void the_scratch_buffer_suits_the_stage_and_version(void **state) {
  (void)state;
  Fixture *fixture = start_awkward("stages", (Setup){.scratch_buffer = true});
  assert_accesses(fixture, 21, SCRATCH, CHAIN);
  assert_accesses(fixture, 31, SCRATCH, NONE);
  assert_accesses(fixture, 46, SCRATCH, NONE);
  assert_accesses(fixture, 51, SCRATCH, NONE);
  assert_valid(fixture);
  fixture_free(fixture);

  fixture = fixture_start((Setup){
      .assembly = "; Version: 1.0\nOpCapability Shader\nOpMemoryModel Logical GLSL450\n"
                  "OpEntryPoint GLCompute %1 \"main\"\nOpExecutionMode %1 LocalSize 1 1 1\n"
                  "%void = OpTypeVoid\n%action = OpTypeFunction %void\n%uint = OpTypeInt 32 0\n"
                  "%1 = OpFunction %void None %action\n%2 = OpLabel\n%3 = OpUndef "
                  "%uint\nOpReturn\nOpFunctionEnd\n",
      .scratch_buffer = true});
  assert_applies(fixture, ACCESS, "addAccessChain", 3, SCRATCH);
  assert_contains(fixture, "OpDecorate * BufferBlock");
  assert_contains(fixture, "OpVariable * Uniform");
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(variables_are_initialized_and_irrelevant),
      cmocka_unit_test(variables_are_refused),
      cmocka_unit_test(each_sort_of_memory_allows_its_accesses),
      cmocka_unit_test(place_and_facts_decide_an_access),
      cmocka_unit_test(workgroup_memory_stays_in_its_stages),
      cmocka_unit_test(run_time_indices_are_clamped),
      cmocka_unit_test(a_load_of_a_known_uniform_is_known),
      cmocka_unit_test(stores_take_harmless_values),
      cmocka_unit_test(the_scratch_buffer_is_declared_once_by_its_first_use),
      cmocka_unit_test(the_scratch_buffer_suits_the_stage_and_version),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
