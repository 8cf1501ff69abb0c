/* add_atomic_beside_access, add_owned_element, move_access_to_function and select_pointer. */
#include "tests/support/stage_seed.h"
#include "transforms/shared/guard.h"

#define OPERATION "'operation': {'opcode': 'OpAtomic%s', 'scope': 1, 'value': {'id': 16}}}}"
#define BESIDE(name, more) \
  "{'addAtomicBesideAccess': {'tag': %u, 'access': {'" name "': %u}, " more OPERATION
#define BEFORE_STORE BESIDE("ordinal", "")
#define AFTER_STORE BESIDE("ordinal", "'after': true,")
#define BESIDE_LOAD BESIDE("id", "")
#define OWNED                                                                             \
  "{'addOwnedElement': {'tag': 1, 'before': {'id': 42}, 'element': '%s', 'withCounter': " \
  "true," OPERATION
#define MOVE(name)                                         \
  "{'moveAccessToFunction': {'tag': %u, 'access': {'" name \
  "': %u}, 'asParameter': %s, 'extraCalls': %u}}"
#define SELECT                                                                          \
  "{'selectPointer': {'access': {'id': %u}, 'other': {'id': %u}, 'byPhi': %s, 'guard':" \
  "{'predicate': '%s', 'negated': %s, 'x': {'id': 16}, 'y': {'id': 16}}}}"

static Id result_of(const Fixture *fixture, uint32_t tag, SpvOp opcode) {
  assert_true(made_by(fixture, tag, opcode));
  return result_at(fixture->module, made_by(fixture, tag, opcode));
}

static bool made_has(const Fixture *fixture, uint32_t tag, SpvOp opcode, Fact fact) {
  return facts_say(fixture->facts, result_of(fixture, tag, opcode), fact);
}

static void test_an_atomic_after_a_store_reads_it_back(void **state) {
  (void)state;
  for (TestStage stage = COMPUTE; stage <= MESH; stage++) {
    Fixture *fixture = start_stage((StageSeed){stage});
    const uint32_t store = store_to(fixture, FIRST_POINTER);
    assert_applies(fixture, AFTER_STORE, 1, store, "SMin");
    assert_contains(fixture, "OpStore %20 %16\n* = OpAtomicSMin * %20");
    const Id result = result_of(fixture, 1, SpvOpAtomicSMin);
    assert_int_equal(facts_bits_of(fixture->facts, operand_of(fixture->module, result, 3)).bits,
                     INT32_MAX);
    assert_int_equal(facts_synonymy(fixture->facts, result, &(Part){INDEX}),
                     stage == FRAGMENT ? NOT_SYNONYMS : SYNONYMS_OF_ONE_TYPE);
    assert_refused(fixture, "operation", AFTER_STORE, 2, store, "IIncrement");
    assert_refused(fixture, "operation", AFTER_STORE, 2, store, "Exchange");
    fixture_free(fixture);
  }
}

static void test_an_atomic_before_a_store_is_overwritten(void **state) {
  (void)state;
  Fixture *fixture = start_stage((StageSeed){COMPUTE});
  assert_applies(fixture, BEFORE_STORE, 1, store_to(fixture, FIRST_POINTER), "Exchange");
  assert_contains(fixture, "* = OpAtomicExchange * %20 * * %16\nOpStore %20 %16");
  assert_true(made_has(fixture, 1, SpvOpAtomicExchange, FACT_IRRELEVANT));
  assert_refused(fixture, "operation", BEFORE_STORE, 2, store_to(fixture, SHARED_POINTER), "IAdd");
  assert_applies(fixture, BEFORE_STORE, 2, store_to(fixture, SHARED_POINTER), "Store");
  assert_refused(fixture, "access", BEFORE_STORE, 3, store_to(fixture, LOCAL), "Store");
  fixture_free(fixture);
}

static void test_a_stage_that_may_run_twice_writes_no_other_value(void **state) {
  (void)state;
  for (TestStage stage = COMPUTE; stage <= MESH; stage++) {
    Fixture *fixture = start_stage((StageSeed){stage});
    const uint32_t store = store_to(fixture, FIRST_POINTER);
    assert_applies(fixture, BEFORE_STORE, 1, store, "Load");
    if (stage == COMPUTE || stage == MESH) {
      assert_applies(fixture, BEFORE_STORE, 2, store, "Store");
    } else {
      assert_refused(fixture, "operation", BEFORE_STORE, 2, store, "Store");
      assert_refused(fixture, "operation", BEFORE_STORE, 2, store, "IAdd");
    }
    fixture_free(fixture);
  }
}

static void test_only_a_load_goes_beside_a_load(void **state) {
  (void)state;
  Fixture *fixture = start_stage((StageSeed){COMPUTE});
  assert_refused(fixture, "operation", BESIDE_LOAD, 1, BUFFER_LOAD, "Or");
  assert_refused(fixture, "access", BESIDE_LOAD, 1, VOLATILE_LOAD, "Load");
  assert_refused(fixture, "index", BESIDE_LOAD, 1, SHARED_LOAD, "Load");
  assert_refused(fixture, "index", BESIDE("id", "'index': [2],"), 1, SHARED_LOAD, "Load");
  assert_applies(fixture, BESIDE("id", "'index': [1],"), 1, SHARED_LOAD, "Load");
  assert_contains(fixture, "* = OpAccessChain * %11 *\n* = OpAtomicLoad * * * *\n%33 = OpLoad");
  fixture_free(fixture);

  const StageSeed others[] = {{.facts = IRRELEVANT_POINTEE(20)},
                              {.annotations = "OpDecorate %10 Volatile"}};
  for (size_t i = 0; i < LENGTH(others); i++) {
    fixture = start_stage(others[i]);
    assert_refused(fixture, "access", BESIDE_LOAD, 1, BUFFER_LOAD, "Load");
    fixture_free(fixture);
  }
}

static void test_a_member_keeps_its_restrictions(void **state) {
  (void)state;
  static const char *const annotations[] = {"OpMemberDecorate %block 0 NonWritable",
                                            "OpMemberDecorate %block 0 NonReadable",
                                            "OpMemberDecorate %block 0 Volatile"};
  for (size_t i = 0; i < LENGTH(annotations); i++) {
    Fixture *fixture = start_stage(
        (StageSeed){COMPUTE, .annotations = annotations[i], .code = "%50 = OpLoad %block %10"});
    assert_refused(fixture, "index", BESIDE("id", "'index': [0],"), 1, 50, "Load");
    assert_applies(fixture, BESIDE("id", "'index': [2],"), 1, 50, "Load");
    fixture_free(fixture);
  }
}

static void test_each_invocation_owns_an_element(void **state) {
  (void)state;
  for (TestStage stage = COMPUTE; stage <= MESH; stage++) {
    Fixture *fixture = start_stage((StageSeed){stage});
    if (stage == VERTEX || stage == FRAGMENT) {
      assert_refused(fixture, "before", OWNED, "u32", "IAdd");
      fixture_free(fixture);
      continue;
    }
    assert_refused(fixture, "element", OWNED, "f32", "IAdd");
    assert_applies(fixture, OWNED, "{i32,{u32,i32}}", "IAdd");
    const Module *module = fixture->module;
    const Id own = operand_at(module, made_by(fixture, 1, SpvOpStore), 0);
    const Id variable = pointer_root(module, own);
    assert_int_equal(member_count(module, member_type(module, pointee_of(module, variable), 1)),
                     stage == MESH ? 6 : 4);
    assert_true(facts_pointee_is_irrelevant(fixture->facts, own, (Path){0}));
    assert_true(facts_pointee_is_irrelevant(fixture->facts, variable, (Path){1, {0}}));
    assert_false(facts_pointee_is_irrelevant(fixture->facts, variable, (Path){3, {1, 0, 0}}));
    fixture_free(fixture);
  }
}

static void test_an_irrelevant_index_owns_nothing(void **state) {
  (void)state;
  Fixture *fixture = start_stage((StageSeed){COMPUTE, .facts = IRRELEVANT_POINTEE(17)});
  assert_refused(fixture, "before", OWNED, "u32", "IAdd");
  fixture_free(fixture);
}

/* Entry point %1 has two invocations and calls the live-safe %3, which %2 may come to call. */
static Fixture *start_with_second_entry_point(const char *built_in, const char *size) {
  Text text = {0};
  text_format(
      &text,
      "; Version: 1.3\n OpCapability Shader OpMemoryModel Logical GLSL450\n"
      "OpEntryPoint GLCompute %%1 \"a\" %%lane OpEntryPoint GLCompute %%2 \"b\" %%lane\n"
      "OpExecutionMode %%1 LocalSize 2 1 1 OpExecutionMode %%2 LocalSize %s\n"
      "OpDecorate %%lane BuiltIn LocalInvocation%s %%void = OpTypeVoid %%u = OpTypeInt 32 0\n"
      "%%action = OpTypeFunction %%void %%16 = OpConstant %%u 0 %%Id = OpTypeVector %%u 3\n"
      "%%to_Id = OpTypePointer Input %%Id %%to_Index = OpTypePointer Input %%u\n"
      "%%lane = OpVariable %%to_%s Input %%1 = OpFunction %%void None %%action %%4 = OpLabel\n"
      "%%21 = OpFunctionCall %%void %%3 OpReturn OpFunctionEnd\n"
      "%%2 = OpFunction %%void None %%action %%5 = OpLabel %%22 = OpNot %%u %%16 OpReturn\n"
      "OpFunctionEnd %%3 = OpFunction %%void None %%action %%6 = OpLabel %%42 = OpNot %%u %%16\n"
      "OpReturn OpFunctionEnd\n",
      size, built_in, built_in);
  Fixture *fixture =
      fixture_start((Setup){text.items, .facts = "{'functionIsLivesafeFact': {'functionId': 3}}"});
  ARRAY_FREE(text);
  return fixture;
}

static void test_a_live_call_needs_an_element_for_each_of_its_invocations(void **state) {
  (void)state;
  static const char call[] = "{'addCall': {'before': {'id': 22}, 'function': {'id': 3}}}";
  static const struct {
    const char *built_in, *size;
    bool fits;
  } cases[] = {{"Index", "2 1 1", true}, {"Index", "1 2 1", true}, {"Index", "3 1 1", false},
               {"Id", "2 1 1", true},    {"Id", "1 2 1", false},   {"Id", "3 1 1", false}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Fixture *fixture = start_with_second_entry_point(cases[i].built_in, cases[i].size);
    assert_applies(fixture, OWNED, "u32", "IAdd");
    if (cases[i].fits) {
      assert_applies(fixture, "%s", call);
    } else {
      assert_refused(fixture, "function", "%s", call);
    }
    fixture_free(fixture);
  }
}

static void test_an_atomic_moves_with_its_chain(void **state) {
  (void)state;
  for (TestStage stage = COMPUTE; stage <= MESH; stage++) {
    Fixture *fixture = start_stage((StageSeed){stage});
    assert_refused(fixture, "as_parameter", MOVE("id"), 1, BUFFER_ATOMIC, "true", 0);
    assert_refused(fixture, "extra_calls", MOVE("id"), 1, BUFFER_ATOMIC, "false", 3);
    assert_refused(fixture, "access", MOVE("id"), 1, INDEX, "false", 0);
    assert_applies(fixture, MOVE("id"), 1, BUFFER_ATOMIC, "false", 1);
    assert_contains(fixture, "%31 = OpFunctionCall * * %16 %30");
    assert_contains(fixture,
                    "* = OpAccessChain * %10 * *\n* = OpAtomicIAdd * * * * *\nOpReturnValue");
    assert_true(made_has(fixture, 1, SpvOpFunctionParameter, FACT_DEFINED));
    assert_int_equal(made_has(fixture, 1, SpvOpAtomicIAdd, FACT_DEFINED), stage != FRAGMENT);
    fixture_free(fixture);
  }
}

static void test_a_variable_becomes_a_parameter(void **state) {
  (void)state;
  Fixture *fixture = start_stage((StageSeed){COMPUTE, .facts = IRRELEVANT_POINTEE(11)});
  assert_refused(fixture, "as_parameter", MOVE("id"), 1, LOCAL_LOAD, "false", 0);
  assert_applies(fixture, MOVE("ordinal"), 1, store_to(fixture, LOCAL), "true", 0);
  assert_applies(fixture, MOVE("id"), 2, LOCAL_LOAD, "true", 0);
  assert_contains(fixture, "* = OpFunctionCall * * %12 %16\n%32 = OpFunctionCall * * %12");
  assert_true(made_has(fixture, 2, SpvOpLoad, FACT_DEFINED));
  assert_false(made_has(fixture, 1, SpvOpFunctionParameter, FACT_INITIALIZED));

  assert_applies(fixture, MOVE("id"), 3, SHARED_LOAD, "true", 0);
#define ATOMIC_INSIDE(from)                                                                    \
  "{'addAtomicLoad': {'before': {'tag': 3, 'part': 61}, 'scope': 2, 'pointer': {'from': " from \
  ", 'index': [{'literal': {'type': 'u32'}}]}}}"
  assert_applies(fixture, ATOMIC_INSIDE("{'tag': 3, 'part': 55}"));
  assert_refused(fixture, "pointer", ATOMIC_INSIDE("{'id': 11}"));
  fixture_free(fixture);
}

static void test_a_function_is_no_better_than_its_call(void **state) {
  (void)state;
  Fixture *fixture = start_stage((StageSeed){
      .annotations = "OpDecorate %32 RelaxedPrecision",
      .code = "%50 = OpUndef %u\n %51 = OpNot %u %50\n %52 = OpAtomicOr %u %20 %one %zero %51",
      .facts = ", {'idIsIrrelevant': {'resultId': 16}}, {'idIsIrrelevant': {'resultId': 52}}"});
  assert_refused(fixture, "access", MOVE("id"), 1, LOCAL_LOAD, "true", 0);
  assert_refused(fixture, "access", MOVE("id"), 1, BUFFER_ATOMIC, "false", 0);
  assert_applies(fixture, MOVE("id"), 1, DEAD_LOAD, "false", 0);
  assert_true(made_has(fixture, 1, SpvOpLabel, FACT_DEAD));
  assert_applies(fixture, MOVE("id"), 2, 52, "false", 0);
  assert_false(made_has(fixture, 2, SpvOpLabel, FACT_DEAD));
  assert_false(made_has(fixture, 2, SpvOpFunctionParameter, FACT_DEFINED));
  assert_true(made_has(fixture, 2, SpvOpAtomicOr, FACT_IRRELEVANT));
  fixture_free(fixture);
}

static void test_variable_pointers(void **state) {
  (void)state;
  const char *predicate = opaque_predicates[opaque_predicate_count - 1].name;
  Fixture *fixture = start_stage((StageSeed){COMPUTE});
  assert_refused(fixture, "access", SELECT, BUFFER_ATOMIC, FIRST_POINTER, "false", predicate,
                 "true");
  fixture_free(fixture);
  for (TestStage stage = COMPUTE; stage <= MESH; stage++) {
    fixture = start_stage((StageSeed){stage, false, "OpCapability VariablePointersStorageBuffer"});
    assert_refused(fixture, "other", SELECT, BUFFER_ATOMIC, LOCAL, "false", predicate, "true");
    assert_refused(fixture, "access", SELECT, LOCAL_LOAD, LOCAL, "false", predicate, "true");
    assert_applies(fixture, SELECT, BUFFER_ATOMIC, FIRST_POINTER, "false", predicate, "true");
    assert_contains(fixture, "* = OpSelect * * %20 %21\n%31 = OpAtomicIAdd");
    assert_applies(fixture, SELECT, VOLATILE_LOAD, ELEMENT_POINTER, "true", predicate, "false");
    assert_contains(fixture, "* = OpPhi * %20 * %21 *\n%34 = OpLoad");
    assert_applies(fixture, MOVE("id"), 1, BUFFER_LOAD, "true", 0);
    assert_contains(fixture, "%30 = OpFunctionCall * * %10");
    fixture_free(fixture);
  }
}

static void test_trimming_keeps_what_new_pointers_need(void **state) {
  (void)state;
  static const char trim[] = "{'trimCapabilities': {'capability': ['%s']}}";
  Fixture *fixture = start_stage((StageSeed){COMPUTE, false, "OpCapability VariablePointers"});
  assert_applies(fixture, MOVE("id"), 1, BUFFER_LOAD, "true", 0);
  assert_applies(fixture, trim, "VariablePointers");
  assert_false(try_step(fixture, trim, "VariablePointersStorageBuffer"));
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_an_atomic_after_a_store_reads_it_back),
      cmocka_unit_test(test_an_atomic_before_a_store_is_overwritten),
      cmocka_unit_test(test_only_a_load_goes_beside_a_load),
      cmocka_unit_test(test_each_invocation_owns_an_element),
      cmocka_unit_test(test_a_live_call_needs_an_element_for_each_of_its_invocations),
      cmocka_unit_test(test_an_atomic_moves_with_its_chain),
      cmocka_unit_test(test_a_variable_becomes_a_parameter),
      cmocka_unit_test(test_a_function_is_no_better_than_its_call),
      cmocka_unit_test(test_variable_pointers),
      cmocka_unit_test(test_a_member_keeps_its_restrictions),
      cmocka_unit_test(test_a_stage_that_may_run_twice_writes_no_other_value),
      cmocka_unit_test(test_an_irrelevant_index_owns_nothing),
      cmocka_unit_test(test_trimming_keeps_what_new_pointers_need),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
