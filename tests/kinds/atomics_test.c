/* add_atomic_rmw, add_atomic_load and add_atomic_store. */
#include "tests/support/fixture.h"

/* Places, and then variables. BUFFER is a StorageBuffer, or a Uniform with BufferBlock. */
enum { EARLY = 40, DEAD = 41, LIVE = 42 };
enum { BUFFER = 10, SHARED, UNIFORM, PRIVATE, LOCAL, NO_WRITE, NO_READ, UNTOUCHED, UNUSED };
/* The members of each of those. */
enum { UINT, INT, SIBLING, LONG, FLOAT, VECTOR, ARRAY_MEMBER, READ_ONLY, WRITE_ONLY };

#define DEAD_FACT "{'blockIsDeadFact': {'blockId': 5}}"
#define IRRELEVANT(id) ", {'pointeeValueIsIrrelevantFact': {'pointerId': " #id "}}"
/* The first two members of BUFFER and of SHARED. */
#define MEMBER_FACTS DEAD_FACT IRRELEVANT(20) IRRELEVANT(21) IRRELEVANT(22) IRRELEVANT(23)

static void append_annotations(Text *seed, bool buffer_block) {
  static const uint32_t offsets[] = {0, 4, 8, 16, 24, 32, 48, 112, 116};
  for (size_t i = 0; i < LENGTH(offsets); i++) {
    text_format(seed, "OpMemberDecorate %%block %zu Offset %u\n", i, offsets[i]);
  }
  static const uint32_t resources[] = {BUFFER, UNIFORM, NO_WRITE, NO_READ, UNTOUCHED, UNUSED};
  for (size_t i = 0; i < LENGTH(resources); i++) {
    text_format(seed, "OpDecorate %%%u DescriptorSet 0\n OpDecorate %%%u Binding %zu\n",
                resources[i], resources[i], i);
  }
  text_format(seed, "OpDecorate %%block %s\n%s", buffer_block ? "BufferBlock" : "Block",
              "OpMemberDecorate %block 7 NonWritable\n OpMemberDecorate %block 8 NonReadable\n"
              "OpDecorate %15 NonWritable\n OpDecorate %16 NonReadable\n"
              "OpDecorate %array ArrayStride 16\n OpDecorate %uniform Block\n"
              "OpMemberDecorate %uniform 0 Offset 0\n");
}

static Fixture *start(bool buffer_block, const char *facts) {
  const char *storage = buffer_block ? "Uniform" : "StorageBuffer";
  Text seed = {0};
  text_format(&seed, "%s",
              "; Version: 1.3\n OpCapability Shader\n OpCapability Int64\n"
              "OpCapability Int64Atomics\n OpMemoryModel Logical GLSL450\n"
              "OpEntryPoint GLCompute %main \"main\"\n OpExecutionMode %main LocalSize 8 1 1\n");
  append_annotations(&seed, buffer_block);
  text_format(&seed, "%s",
              "%void = OpTypeVoid\n %type = OpTypeFunction %void\n %bool = OpTypeBool\n"
              "%true = OpConstantTrue %bool\n %u = OpTypeInt 32 0\n %i = OpTypeInt 32 1\n"
              "%long = OpTypeInt 64 0\n %f = OpTypeFloat 32\n %u2 = OpTypeVector %u 2\n"
              "%zero = OpConstant %u 0\n %one = OpConstant %u 1\n %four = OpConstant %u 4\n"
              "%30 = OpConstant %u 30\n %31 = OpConstant %i 31\n %32 = OpConstant %u 32\n"
              "%33 = OpConstant %i 33\n %34 = OpUndef %u\n %array = OpTypeArray %u %four\n"
              "%block = OpTypeStruct %u %i %u %long %f %u2 %array %u %u\n"
              "%plain = OpTypeStruct %u %i %u %long %f %u2\n"
              "%uniform = OpTypeStruct %u\n"
              "%shared = OpTypePointer Workgroup %plain\n %11 = OpVariable %shared Workgroup\n"
              "%constant = OpTypePointer Uniform %uniform\n %12 = OpVariable %constant Uniform\n"
              "%private = OpTypePointer Private %plain\n %13 = OpVariable %private Private\n"
              "%local = OpTypePointer Function %plain\n %shared_u = OpTypePointer Workgroup %u\n"
              "%shared_i = OpTypePointer Workgroup %i\n");
  text_format(&seed,
              "%%buffer = OpTypePointer %s %%block\n %%buffer_u = OpTypePointer %s %%u\n"
              "%%buffer_i = OpTypePointer %s %%i\n",
              storage, storage, storage);
  for (uint32_t id = BUFFER; id <= UNUSED; id = id == BUFFER ? NO_WRITE : id + 1) {
    text_format(&seed, "%%%u = OpVariable %%buffer %s\n", id, storage);
  }
  text_format(&seed, "%s",
              "%main = OpFunction %void None %type\n %entry = OpLabel\n"
              "%14 = OpVariable %local Function\n %20 = OpAccessChain %buffer_u %10 %zero\n"
              "%21 = OpAccessChain %buffer_i %10 %one\n %22 = OpAccessChain %shared_u %11 %zero\n"
              "%23 = OpAccessChain %shared_i %11 %one\n %a = OpAccessChain %buffer_u %15 %zero\n"
              "%b = OpAccessChain %buffer_u %16 %zero\n %c = OpAccessChain %buffer_u %17 %zero\n"
              "%d = OpLoad %uniform %12\n %35 = OpIAdd %u %34 %one\n %36 = OpLoad %u %c\n"
              "OpStore %20 %zero\n %40 = OpNot %u %zero\n"
              "OpSelectionMerge %6 None\n OpBranchConditional %true %6 %5\n"
              "%5 = OpLabel\n %41 = OpNot %u %zero\n OpBranch %6\n"
              "%6 = OpLabel\n %42 = OpNot %u %zero\n OpReturn\n OpFunctionEnd\n");
  Fixture *fixture = fixture_start((Setup){seed.items, "vulkan1.1", facts});
  ARRAY_FREE(seed);
  return fixture;
}

static uint32_t next_tag(const Fixture *fixture) { return fixture->sequence.steps.count + 1; }

#define STEP "{'%s 'tag': %u, 'before': {'id': %u}, 'pointer': "
#define AT_MEMBER "{'from': {'id': %u}, 'index': [{'literal': {'type': 'u32', 'bits': %u}}]}"
#define RMW "addAtomicRmw': {'opcode': 'OpAtomicIIncrement',"
#define LOAD "addAtomicLoad': {"
#define STORE "addAtomicStore': {'value': {'id': 30},"
static const char *const openings[] = {RMW, LOAD, STORE};

static void assert_operands(const Fixture *fixture, Handle atomic, Id pointer,
                            const uint64_t *constants, uint32_t count) {
  assert_int_equal(operands_at(fixture->module, atomic).count, count + 1);
  assert_int_equal(operand_at(fixture->module, atomic, 0), pointer);
  for (uint32_t i = 0; i < count; i++) {
    uint64_t bits = 0;
    assert_true(constant_bits(fixture->module, operand_at(fixture->module, atomic, i + 1), &bits));
    assert_int_equal(bits, constants[i]);
  }
}

#define OPCODE(name, count) \
  { "OpAtomic" #name, SpvOpAtomic##name, count }
static const struct {
  const char *name;
  SpvOp opcode;
  uint32_t count; /* Of operands after the pointer. */
} opcodes[] = {
    OPCODE(Exchange, 3),   OPCODE(CompareExchange, 5),
    OPCODE(IIncrement, 2), OPCODE(IDecrement, 2),
    OPCODE(IAdd, 3),       OPCODE(ISub, 3),
    OPCODE(SMin, 3),       OPCODE(UMin, 3),
    OPCODE(SMax, 3),       OPCODE(UMax, 3),
    OPCODE(And, 3),        OPCODE(Or, 3),
    OPCODE(Xor, 3),
};

static void add_every_opcode(Fixture *fixture, Id place, Id pointer) {
  const uint32_t value = 30 + pointer % 2;
  for (size_t i = 0; i < LENGTH(opcodes); i++) {
    const uint32_t tag = next_tag(fixture);
    assert_true(try_step(fixture,
                         STEP "{'from': {'id': %u}}, 'opcode': '%s', 'scope': 'DEVICE', "
                              "'semantics': 328, 'unequalSemantics': 66, 'value': {'id': %u}, "
                              "'comparator': {'id': %u}}}",
                         "addAtomicRmw': {", tag, place, pointer, opcodes[i].name, value,
                         value + 2));
    const Handle atomic = made_by(fixture, tag, opcodes[i].opcode);
    const uint64_t plain[] = {SpvScopeDevice, 328, value};
    const uint64_t compare[] = {SpvScopeDevice, 328, 66, value, value + 2};
    assert_operands(fixture, atomic, pointer, opcodes[i].count == 5 ? compare : plain,
                    opcodes[i].count);
    assert_int_equal(result_at(fixture->module, next_of(fixture->module, atomic)), place);
    assert_true(facts_say(fixture->facts, result_at(fixture->module, atomic), FACT_IRRELEVANT));
  }
}

static void test_every_opcode_on_every_storage(void **state) {
  (void)state;
  for (int round = 0; round < 4; round++) {
    const bool live = round & 2;
    Fixture *fixture = start(round & 1, live ? MEMBER_FACTS : DEAD_FACT);
    for (Id pointer = 20; pointer <= 23; pointer++) {
      add_every_opcode(fixture, live ? LIVE : DEAD, pointer);
    }
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

static void test_loads_and_stores(void **state) {
  (void)state;
  Fixture *fixture = start(false, MEMBER_FACTS);
  assert_applies(fixture, STEP "{'from': {'id': 22}}, 'scope': 'WORKGROUP', 'semantics': 258}}",
                 LOAD, 1, LIVE);
  const Handle load = made_by(fixture, 1, SpvOpAtomicLoad);
  assert_operands(fixture, load, 22, (uint64_t[]){SpvScopeWorkgroup, 258}, 2);
  assert_true(facts_say(fixture->facts, result_at(fixture->module, load), FACT_IRRELEVANT));
  assert_int_equal(made_by(fixture, 1, SpvOpAtomicStore), 0);
  assert_applies(fixture, STEP "{'from': {'id': 20}}, 'scope': 'DEVICE', 'semantics': 68}}", STORE,
                 2, LIVE);
  assert_operands(fixture, made_by(fixture, 2, SpvOpAtomicStore), 20,
                  (uint64_t[]){SpvScopeDevice, 68, 30}, 3);
  fixture_free(fixture);
}

static void check_member(Fixture *fixture, const char *kind, Id place, Id variable, uint32_t member,
                         bool applies) {
#define ARGUMENTS \
  STEP AT_MEMBER ", 'scope': 'DEVICE'}}", kind, next_tag(fixture), place, variable, member
  if (applies) {
    assert_true(try_step(fixture, ARGUMENTS));
  } else {
    assert_refused(fixture, "pointer", ARGUMENTS);
  }
}

static void test_live_code_needs_the_fact_on_that_member(void **state) {
  (void)state;
  for (int round = 0; round < 4; round++) {
    const bool fact = round & 2;
    Fixture *fixture = start(round & 1, fact ? MEMBER_FACTS : DEAD_FACT);
    for (size_t i = 0; i < LENGTH(openings); i++) {
      for (Id variable = BUFFER; variable <= SHARED; variable++) {
        check_member(fixture, openings[i], LIVE, variable, UINT, fact);
        check_member(fixture, openings[i], LIVE, variable, SIBLING, false);
        check_member(fixture, openings[i], DEAD, variable, SIBLING, true);
      }
      /* What nobody writes may be read. */
      check_member(fixture, openings[i], LIVE, UNTOUCHED, UINT, starts_with(openings[i], LOAD));
      check_member(fixture, openings[i], DEAD, UNUSED, UINT, false);
    }
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

static void test_memory_that_allows_no_atomics(void **state) {
  (void)state;
  static const uint32_t rows[][2] = {
      {UNIFORM, UINT},     {PRIVATE, UINT},      {LOCAL, UINT},          {NO_WRITE, UINT},
      {NO_READ, UINT},     {BUFFER, LONG},       {BUFFER, FLOAT},        {BUFFER, VECTOR},
      {SHARED, LONG},      {SHARED, FLOAT},      {BUFFER, ARRAY_MEMBER}, {SHARED, VECTOR},
      {BUFFER, READ_ONLY}, {BUFFER, WRITE_ONLY},
  };
  for (int buffer_block = 0; buffer_block < 2; buffer_block++) {
    Fixture *fixture =
        start(buffer_block, DEAD_FACT IRRELEVANT(10) IRRELEVANT(11) IRRELEVANT(12) IRRELEVANT(13)
                                IRRELEVANT(14) IRRELEVANT(15) IRRELEVANT(16));
    for (size_t i = 0; i < LENGTH(openings); i++) {
      for (Id place = DEAD; place <= LIVE; place++) {
        for (size_t r = 0; r < LENGTH(rows); r++) {
          check_member(fixture, openings[i], place, rows[r][0], rows[r][1], false);
        }
        check_member(fixture, openings[i], place, BUFFER, SIBLING, true);
        assert_refused(fixture, "pointer", STEP "{'from': {'id': 10}}, 'scope': 'DEVICE'}}",
                       openings[i], 999, place);
      }
    }
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

static void test_live_scopes_cover_the_memory(void **state) {
  (void)state;
  static const struct {
    Id place, pointer;
    const char *scopes; /* By number. */
  } rows[] = {
      {LIVE, 20, "-y-----"}, {LIVE, 22, "-yy----"}, {DEAD, 20, "-yyyy--"}, {DEAD, 22, "-yyyy--"}};
  for (int buffer_block = 0; buffer_block < 2; buffer_block++) {
    Fixture *fixture = start(buffer_block, MEMBER_FACTS);
    for (size_t i = 0; i < LENGTH(openings) * LENGTH(rows); i++) {
      for (uint32_t scope = 0; rows[i / 3].scopes[scope]; scope++) {
#define WITH_SCOPE                                                                \
  STEP "{'from': {'id': %u}}, 'scope': %u}}", openings[i % 3], next_tag(fixture), \
      rows[i / 3].place, rows[i / 3].pointer, scope
        if (rows[i / 3].scopes[scope] == 'y') {
          assert_true(try_step(fixture, WITH_SCOPE));
        } else {
          assert_refused(fixture, "scope", WITH_SCOPE);
        }
      }
    }
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

static void test_other_fields_are_checked(void **state) {
  (void)state;
#define OF(name) "addAtomicRmw': {'opcode': 'OpAtomic" #name "',"
  static const char *const rows[][2] = {
      {"opcode", OF(Load)},
      {"opcode", OF(CompareExchangeWeak)},
      {"semantics", RMW "'semantics': 80,"},
      {"semantics", LOAD "'semantics': 68,"},
      {"semantics", STORE "'semantics': 66,"},
      {"value", OF(IAdd)},
      {"value", OF(SMin) "'value': {'id': 31},"},
      {"value", OF(IAdd) "'value': {'id': 20},"},
      {"value", OF(IAdd) "'value': {'id': 35},"},
      {"value", OF(IAdd) "'value': {'id': 41},"},
      {"value", "addAtomicStore': {'value': {'id': 35},"},
      {"comparator", OF(CompareExchange) "'value': {'id': 30},"},
      {"comparator", OF(CompareExchange) "'value': {'id': 30}, 'comparator': {'id': 31},"},
      {"comparator", OF(CompareExchange) "'value': {'id': 30}, 'comparator': {'id': 35},"},
      {"unequal_semantics", OF(CompareExchange) "'value': {'id': 30}, 'comparator': {'id': 30}, "
                                                "'unequalSemantics': 66,"},
  };
  Fixture *fixture = start(false, MEMBER_FACTS);
  for (size_t i = 0; i < LENGTH(rows); i++) {
    assert_refused(fixture, rows[i][0], STEP "{'from': {'id': 20}}, 'scope': 'DEVICE'}}",
                   rows[i][1], 1, LIVE);
  }
  assert_refused(fixture, "before", STEP "{'from': {'id': 20}}}}", RMW, 1, LOCAL);
  assert_refused(fixture, "pointer", STEP "{'from': {'id': 21}}}}", RMW, 1, 20);
  /* Dead code may use a value that is not surely defined. */
  assert_applies(fixture, STEP "{'from': {'id': 20}}, 'scope': 'DEVICE'}}",
                 OF(IAdd) "'value': {'id': 35},", 1, DEAD);
  fixture_free(fixture);
}

/* Returns the store that the step made, on the variable of the step tagged `variable`. */
static Handle store_made_by(Fixture *fixture, const char *kind, Id place, uint32_t variable,
                            const char *indices) {
  const uint32_t tag = next_tag(fixture);
  assert_applies(fixture,
                 STEP "{'from': {'tag': %u, 'part': %u}, 'index': [%s]}, 'scope': 'WORKGROUP'}}",
                 kind, tag, place, variable, SpvOpVariable, indices);
  return made_by(fixture, tag, SpvOpAtomicStore);
}

static void test_added_workgroup_memory_is_stored_before_it_is_read(void **state) {
  (void)state;
  Fixture *fixture = start(false, DEAD_FACT);
  const Module *module = fixture->module;
  assert_applies(fixture,
                 "{'addVariable': {'tag': 1, 'storageClass': 'Workgroup', 'type': 'u32'}}");
  assert_applies(fixture,
                 "{'addVariable': {'tag': 2, 'storageClass': 'Workgroup', 'type': 'i32[4]'}}");
  assert_false(store_made_by(fixture, LOAD, DEAD, 1, ""));
  /* Neither a dead store nor a later one counts, but an earlier one does. */
  assert_true(store_made_by(fixture, STORE, DEAD, 1, ""));
  const Handle store = store_made_by(fixture, RMW, LIVE, 1, "");
  assert_operands(fixture, store, result_at(module, made_by(fixture, 1, SpvOpVariable)),
                  (uint64_t[]){SpvScopeWorkgroup, 0, 0}, 3);
  assert_int_equal(opcode_at(module, next_of(module, store)), SpvOpAtomicIIncrement);
  assert_true(store_made_by(fixture, LOAD, EARLY, 1, ""));
  assert_false(store_made_by(fixture, RMW, EARLY, 1, ""));
  for (int i = 0; i < 2; i++) {
    const Handle own = store_made_by(fixture, openings[i], LIVE, 2, "{'id': 36}");
    assert_int_not_equal(own, 0);
    assert_int_equal(operand_at(module, own, 0), operand_at(module, next_of(module, own), 0));
  }
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_every_opcode_on_every_storage),
      cmocka_unit_test(test_loads_and_stores),
      cmocka_unit_test(test_live_code_needs_the_fact_on_that_member),
      cmocka_unit_test(test_memory_that_allows_no_atomics),
      cmocka_unit_test(test_live_scopes_cover_the_memory),
      cmocka_unit_test(test_other_fields_are_checked),
      cmocka_unit_test(test_added_workgroup_memory_is_stored_before_it_is_read),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
