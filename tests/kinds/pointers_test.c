/* Variable and physical pointers: the kinds that make them, and what other kinds do with them. */
#include <string.h>

#include "ir/declarations.h"
#include "tests/support/fixture.h"

#define VARIABLE "OpCapability VariablePointers "
#define IN_BUFFERS "OpCapability VariablePointersStorageBuffer "
#define PHYSICAL "OpCapability PhysicalStorageBufferAddresses "
#define WIDE "OpCapability Int64 "

typedef struct {
  const char *version, *capabilities, *decorations, *facts;
} Source;

static const char *or_else(const char *text, const char *otherwise) {
  return text ? text : otherwise;
}

/* %19 is the invocation's number. The pointers %20 and %21 lead into buffer %10, %22 into buffer
 * %11, %23 into Workgroup memory %12, %24 into a matrix, %25 into Function memory, and %26 and %27
 * into physical memory if the module has any. %30 to %36 load through them, and %37 is an atomic.
 */
static Fixture *start(Source source) {
  const char *capabilities = or_else(source.capabilities, "");
  const bool physical = strstr(capabilities, PHYSICAL) != NULL;
  Text text = {0};
  text_format(&text, "; Version: %s\nOpCapability Shader %s OpMemoryModel %s GLSL450\n",
              or_else(source.version, "1.5"), capabilities,
              physical ? "PhysicalStorageBuffer64" : "Logical");
  text_format(&text, "OpEntryPoint GLCompute %%main \"main\" %%9 %s %s\n",
              source.version ? "" : "%10 %11 %12 %13", physical ? "%14" : "");
  text_format(&text, "%s %s %s",
              "OpExecutionMode %main LocalSize 4 1 1 OpDecorate %9 BuiltIn LocalInvocationIndex\n"
              "OpDecorate %words ArrayStride 4 OpDecorate %B Block OpMemberDecorate %B 0 Offset 0\n"
              "OpMemberDecorate %B 1 Offset 16 OpDecorate %M Block OpMemberDecorate %M 0 Offset 0\n"
              "OpMemberDecorate %M 0 MatrixStride 8 OpMemberDecorate %M 0 ColMajor\n"
              "OpDecorate %10 DescriptorSet 0 OpDecorate %10 Binding 0\n"
              "OpDecorate %11 DescriptorSet 0 OpDecorate %11 Binding 1\n"
              "OpDecorate %13 DescriptorSet 0 OpDecorate %13 Binding 2\n",
              physical ? "OpDecorate %P Block OpMemberDecorate %P 0 Offset 0" : "",
              or_else(source.decorations, ""));
  text_format(&text, " %s %s %s",
              "%void = OpTypeVoid %fn = OpTypeFunction %void %u = OpTypeInt 32 0\n"
              "%f = OpTypeFloat 32 %f2 = OpTypeVector %f 2 %m = OpTypeMatrix %f2 2\n"
              "%0u = OpConstant %u 0 %1u = OpConstant %u 1 %4u = OpConstant %u 4\n"
              "%words = OpTypeArray %u %4u %cells = OpTypeArray %u %4u\n"
              "%B = OpTypeStruct %words %words %M = OpTypeStruct %m %in = OpTypePointer Input %u\n"
              "%to_B = OpTypePointer StorageBuffer %B %to_M = OpTypePointer StorageBuffer %M\n"
              "%to_u = OpTypePointer StorageBuffer %u %to_f = OpTypePointer StorageBuffer %f\n"
              "%to_cells = OpTypePointer Workgroup %cells %to_cell = OpTypePointer Workgroup %u\n"
              "%own = OpTypePointer Function %u %9 = OpVariable %in Input\n"
              "%10 = OpVariable %to_B StorageBuffer %11 = OpVariable %to_B StorageBuffer\n"
              "%12 = OpVariable %to_cells Workgroup %13 = OpVariable %to_M StorageBuffer\n",
              physical
                  ? "%at_B = OpTypePointer PhysicalStorageBuffer %B %P = OpTypeStruct %at_B\n"
                    "%at_u = OpTypePointer PhysicalStorageBuffer %u\n"
                    "%to_P = OpTypePointer PushConstant %P %14 = OpVariable %to_P PushConstant\n"
                    "%to_address = OpTypePointer PushConstant %at_B\n"
                  : "",
              "%main = OpFunction %void None %fn %1 = OpLabel %25 = OpVariable %own Function %1u\n"
              "%19 = OpLoad %u %9 %20 = OpAccessChain %to_u %10 %0u %19\n"
              "%21 = OpAccessChain %to_u %10 %1u %19 %22 = OpAccessChain %to_u %11 %0u %19\n"
              "%23 = OpAccessChain %to_cell %12 %19 %24 = OpAccessChain %to_f %13 %0u %1u %1u\n"
              "%30 = OpLoad %u %20 %32 = OpLoad %u %22 OpStore %23 %32 %33 = OpLoad %u %23\n"
              "%34 = OpLoad %f %24 %35 = OpLoad %u %25\n");
  text_format(&text, "%s %s",
              physical
                  ? "%15 = OpAccessChain %to_address %14 %0u %16 = OpLoad %at_B %15\n"
                    "%26 = OpAccessChain %at_u %16 %0u %19 %27 = OpAccessChain %at_u %16 %1u %19\n"
                    "%36 = OpLoad %u %26 Aligned 4 %37 = OpAtomicIAdd %u %27 %1u %0u %36\n"
                  : "%36 = OpCopyObject %u %35\n",
              "%40 = OpIMul %u %30 %33 %41 = OpIAdd %u %40 %36 OpStore %21 %41\n"
              "OpReturn OpFunctionEnd\n");
  Fixture *fixture = fixture_start((Setup){text.items, .facts = source.facts});
  ARRAY_FREE(text);
  return fixture;
}

#define GUARD "{'predicate': 'square_mod_4', 'negated': true, 'x': {'id': 19}}"
#define ROUTE                                                                                \
  "{'routePointer': {'tag': %u, 'use': {'instruction': {'id': %u}}, 'form': '%s', 'other': " \
  "{'id': %u}, 'guard': " GUARD " %s}}"
#define STEP "{'stepPointer': {'tag': 1, 'chain': {'id': %u}, 'operand': %u, 'form': '%s'}}"
#define CAST "{'castPointer': {'tag': 1, 'access': {'id': %u}, 'view': '%s' %s}}"
#define DEAD_BLOCK "{'addDeadBlock': {'tag': 7, 'before': {'id': 41}, 'guard': " GUARD "}}"

static const struct {
  const char *name;
  SpvOp logical, physical; /* What gives the pointer back; OpNop if the form is refused. */
} routes[] = {
    {"variable", SpvOpLoad, SpvOpLoad},
    {"member", SpvOpLoad, SpvOpLoad},
    {"array", SpvOpLoad, SpvOpLoad},
    {"both_arms", SpvOpLoad, SpvOpLoad},
    {"reassigned", SpvOpLoad, SpvOpLoad},
    {"phi", SpvOpPhi, SpvOpPhi},
    {"loop", SpvOpPhi, SpvOpPhi},
    {"select", SpvOpSelect, SpvOpSelect},
    {"null_check", SpvOpSelect, SpvOpSelect},
    {"returned", SpvOpFunctionCall, SpvOpFunctionCall},
    {"returned_early", SpvOpFunctionCall, SpvOpFunctionCall},
    {"out_parameter", SpvOpLoad, SpvOpLoad},
    {"returned_in_struct", SpvOpNop, SpvOpCompositeExtract},
    {"composite", SpvOpNop, SpvOpCompositeExtract},
    {"address", SpvOpNop, SpvOpBitcast},
    {"other_type", SpvOpNop, SpvOpBitcast},
};

static SpvOp source_of(const Fixture *fixture, Id user) {
  return opcode_of(fixture->module, operand_of(fixture->module, user, 0));
}

static void each_route_gives_the_pointer_back(void **state) {
  (void)state;
  for (size_t i = 0; i < LENGTH(routes); i++) {
    Fixture *fixture = start((Source){.capabilities = VARIABLE PHYSICAL});
    assert_true(try_step(fixture, ROUTE, 1, 36, routes[i].name, 27, ""));
    assert_int_equal(source_of(fixture, 36), routes[i].physical);
    if (routes[i].logical) {
      assert_true(try_step(fixture, ROUTE, 2, 30, routes[i].name, 22, ""));
      assert_true(try_step(fixture, ROUTE, 3, 33, routes[i].name, 0, ""));
      assert_int_equal(source_of(fixture, 30), routes[i].logical);
      assert_true(facts_say(fixture->facts, 10, FACT_ALIASED));
      assert_true(facts_say(fixture->facts, 12, FACT_ALIASED));
    } else {
      assert_refused(fixture, "form", ROUTE, 2, 30, routes[i].name, 22, "");
    }
    finish_equivalent(fixture);
  }
}

static void a_module_with_kernels_gets_no_signed_type(void **state) {
  (void)state;
  Fixture *fixture = start((Source){.capabilities = PHYSICAL "OpCapability Kernel "});
  assert_applies(fixture, ROUTE, 1, 36, "other_type", 0, "");
  const Id cast = result_at(fixture->module, made_by(fixture, 1, SpvOpBitcast));
  assert_int_equal(opcode_of(fixture->module, pointee_of(fixture->module, cast)), SpvOpTypeFloat);
  finish_equivalent(fixture);
}

static void a_route_may_be_private_or_wide(void **state) {
  (void)state;
  Fixture *fixture = start((Source){.capabilities = PHYSICAL WIDE});
  assert_refused(fixture, "global", ROUTE, 1, 36, "select", 27, ", 'global': true");
  assert_applies(fixture, ROUTE, 1, 36, "variable", 27, ", 'global': true");
  const Id slot = result_at(fixture->module, made_by(fixture, 1, SpvOpVariable));
  assert_int_equal(storage_of(fixture->module, slot), SpvStorageClassPrivate);
  assert_true(has_decoration(fixture->module, slot, SpvDecorationAliasedPointer));
  assert_applies(fixture, ROUTE, 2, 26, "address", 0, ", 'wide': true");
  assert_int_equal(source_of(fixture, 26), SpvOpConvertUToPtr);
  assert_applies(fixture, ROUTE, 3, 27, "null_check", 0, ", 'wide': true");
  fixture_free(fixture);
}

static void one_buffer_is_all_that_the_weaker_capability_allows(void **state) {
  (void)state;
  Fixture *fixture = start((Source){"1.3", IN_BUFFERS});
  assert_refused(fixture, "use", ROUTE, 1, 33, "variable", 0, "");
  assert_refused(fixture, "form", ROUTE, 1, 30, "null_check", 0, "");
  assert_refused(fixture, "form", ROUTE, 1, 20, "variable", 0, "");
  assert_applies(fixture, ROUTE, 1, 30, "select", 22, "");
  assert_contains(fixture, "OpConstantNull");
  assert_false(has_id_operand(fixture->module, made_by(fixture, 1, SpvOpSelect), 22));
  assert_applies(fixture, ROUTE, 2, 32, "variable", 0, "");
  assert_refused(fixture, "use", ROUTE, 3, 32, "select", 0, "");
  fixture_free(fixture);
}

static void a_choice_between_buffers_keeps_its_capability(void **state) {
  (void)state;
  static const char trim[] = "{'trimCapabilities': {'capability': ['VariablePointers']}}";
  for (Id other = 21; other <= 22; other++) {
    Fixture *fixture = start((Source){.capabilities = VARIABLE});
    assert_applies(fixture, ROUTE, 1, 30, "select", other, "");
    assert_int_equal(try_step(fixture, "%s", trim), other == 21);
    finish_equivalent(fixture);
  }
}

static void some_pointers_may_not_vary(void **state) {
  (void)state;
  static const struct {
    Source source;
    Id chain, access;
  } cases[] = {
      {{0}, 20, 30},
      {{.capabilities = PHYSICAL}, 20, 30},
      {{.capabilities = VARIABLE}, 24, 34},
      {{.capabilities = VARIABLE}, 25, 35},
      {{NULL, VARIABLE, "OpDecorate %10 Coherent"}, 20, 30},
      {{NULL, VARIABLE, "OpMemberDecorate %B 0 Volatile"}, 20, 30},
      {{NULL, VARIABLE "OpCapability ShaderNonUniform", "OpDecorate %20 NonUniform"}, 20, 30},
      {{NULL, PHYSICAL, "OpDecorate %10 Restrict"}, 26, 36},
      {{NULL, VARIABLE, NULL, "{'pointeeValueIsIrrelevantFact': {'pointerId': 11}}"}, 22, 32},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Fixture *fixture = start(cases[i].source);
    assert_refused(fixture, "use", ROUTE, 1, cases[i].access, "variable", 0, "");
    assert_refused(fixture, "chain", STEP, cases[i].chain, 2, "from_first");
    assert_refused(fixture, "access", CAST, cases[i].access, "struct", "");
    assert_refused(fixture, "access",
                   "{'moveAccessToFunction': {'access': {'id': %u}, 'asParameter': true, "
                   "'byPointer': true}}",
                   cases[i].access);
    fixture_free(fixture);
  }
}

static void each_step_reaches_the_same_element(void **state) {
  (void)state;
  static const struct {
    const char *form;
    bool logical, physical;
  } steps[] = {{"from_first", true, true},
               {"by_zero", true, true},
               {"back_and_forth", true, true},
               {"by_difference", true, false},
               {"by_address", false, true}};
  for (size_t i = 0; i < LENGTH(steps); i++) {
    Fixture *fixture = start((Source){.capabilities = VARIABLE PHYSICAL WIDE});
    assert_refused(fixture, "operand", STEP, 21, 1, steps[i].form);
    assert_int_equal(try_step(fixture, STEP, 21, 2, steps[i].form), steps[i].logical);
    assert_int_equal(try_step(fixture, STEP, 23, 1, steps[i].form), steps[i].logical);
    assert_int_equal(try_step(fixture, STEP, 26, 2, steps[i].form), steps[i].physical);
    assert_int_equal(opcode_of(fixture->module, 21) == SpvOpPtrAccessChain, steps[i].logical);
    assert_int_equal(facts_say(fixture->facts, 12, FACT_ALIASED), steps[i].logical);
    assert_int_equal(source_of(fixture, 26) != SpvOpLoad, steps[i].physical);
    finish_equivalent(fixture);
  }
}

static const char *const views[] = {"struct", "block", "array", "list", "block_list"};

static void an_access_goes_through_each_view(void **state) {
  (void)state;
  for (size_t i = 0; i < LENGTH(views); i++) {
    Fixture *fixture = start((Source){.capabilities = PHYSICAL});
    assert_refused(fixture, "whole", CAST, 37, views[i], ", 'whole': true");
    assert_true(try_step(fixture, CAST, 37, views[i], ", 'byAddress': true"));
    assert_int_equal(source_of(fixture, operand_of(fixture->module, 37, 0)), SpvOpBitcast);
    assert_int_equal(try_step(fixture, CAST, 36, views[i], ", 'whole': true"), i == 0);
    assert_int_equal(opcode_of(fixture->module, 36), i ? SpvOpLoad : SpvOpCompositeExtract);
    finish_equivalent(fixture);
  }
}

static void an_access_moves_into_a_function_with_its_pointer(void **state) {
  (void)state;
  static const Id accesses[] = {30, 33, 36, 37};
  Fixture *fixture = start((Source){.capabilities = VARIABLE PHYSICAL});
  for (size_t i = 0; i < LENGTH(accesses); i++) {
    const Id pointer = operand_of(fixture->module, accesses[i], 0);
    assert_true(try_step(fixture,
                         "{'moveAccessToFunction': {'access': {'id': %u}, 'asParameter': true, "
                         "'byPointer': true, 'extraCalls': 1}}",
                         accesses[i]));
    assert_int_equal(opcode_of(fixture->module, accesses[i]), SpvOpFunctionCall);
    assert_int_equal(operand_of(fixture->module, accesses[i], 1), pointer);
  }
  finish_equivalent(fixture);
}

static void a_region_takes_a_physical_pointer_as_a_parameter(void **state) {
  (void)state;
#define OUTLINE "{'outlineRegion': {'region': {'from': {'id': 26}, 'until': {'id': 40}} %s}}"
  Fixture *fixture = start((Source){.capabilities = PHYSICAL});
  assert_refused(fixture, "region", OUTLINE, "");
  assert_applies(fixture, OUTLINE, ", 'passesAddresses': true");
  assert_int_equal(source_of(fixture, 26), SpvOpFunctionParameter);
  fixture_free(fixture);
}

#define ACCESS                                                                                  \
  "{'addPhysicalAccess': {'tag': 1, 'use': {'instruction': %s, 'operand': 1}, 'layer': "        \
  "[{'shape': 'vector', 'count': 3}, {'shape': 'struct', 'count': 2, 'position': 1}], 'view': " \
  "'%s', 'form': '%s', 'x': {'id': 19}, 'hops': %u}}"
#define DEAD_STORE "{'tag': 8, 'part': 62}"

static Fixture *start_with_dead_store(const char *allowed) {
  static const char seed[] =
      "; Version: 1.3\nOpCapability Shader OpMemoryModel Logical GLSL450\n"
      "OpEntryPoint GLCompute %main \"main\" %9 OpExecutionMode %main LocalSize 1 1 1\n"
      "OpDecorate %9 BuiltIn LocalInvocationIndex %void = OpTypeVoid %fn = OpTypeFunction %void\n"
      "%u = OpTypeInt 32 0 %in = OpTypePointer Input %u %own = OpTypePointer Function %u\n"
      "%9 = OpVariable %in Input %main = OpFunction %void None %fn %1 = OpLabel\n"
      "%25 = OpVariable %own Function %19 = OpLoad %u %9 %41 = OpIAdd %u %19 %19\n"
      "OpReturn OpFunctionEnd\n";
  Fixture *fixture = fixture_start((Setup){seed, .allowed = {allowed}});
  assert_true(try_step(fixture, DEAD_BLOCK));
  assert_true(try_step(fixture,
                       "{'addStore': {'tag': 8, 'before': {'tag': 7, 'part': %u}, 'pointer': "
                       "{'from': {'id': 25}}, 'value': {'id': 19}}}",
                       SpvOpBranch));
  return fixture;
}

static void dead_code_gains_physical_memory_once_that_is_allowed(void **state) {
  (void)state;
  static const char *const forms[] = {"load_whole", "store", "atomic", "load_whole", "load"};
  for (size_t i = 0; i < LENGTH(views); i++) {
    Fixture *fixture = start_with_dead_store("PhysicalStorageBufferAddresses");
    const unsigned hops = strstr(views[i], "list") ? 2 : 0;
    assert_refused(fixture, "use", ACCESS, DEAD_STORE, views[i], forms[i], hops);
    assert_true(
        try_step(fixture, "{'addCapability': {'capability': 'PhysicalStorageBufferAddresses'}}"));
    assert_contains(fixture, "OpMemoryModel Logical");
    assert_refused(fixture, "use", ACCESS, "{'id': 41}", views[i], forms[i], hops);
    assert_refused(fixture, "hops", ACCESS, DEAD_STORE, views[i], forms[i], hops + 1);
    assert_refused(fixture, "form", ACCESS, DEAD_STORE, "block", "load_whole", 0);
    assert_applies(fixture, ACCESS, DEAD_STORE, views[i], forms[i], hops);
    assert_contains(fixture, "OpMemoryModel PhysicalStorageBuffer64");
    assert_int_not_equal(operand_at(fixture->module, made_by(fixture, 8, SpvOpStore), 1), 19);
    assert_false(try_step(
        fixture, "{'trimCapabilities': {'capability': ['PhysicalStorageBufferAddresses']}}"));
    fixture_free(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_route_gives_the_pointer_back),
      cmocka_unit_test(a_module_with_kernels_gets_no_signed_type),
      cmocka_unit_test(a_route_may_be_private_or_wide),
      cmocka_unit_test(one_buffer_is_all_that_the_weaker_capability_allows),
      cmocka_unit_test(a_choice_between_buffers_keeps_its_capability),
      cmocka_unit_test(some_pointers_may_not_vary),
      cmocka_unit_test(each_step_reaches_the_same_element),
      cmocka_unit_test(an_access_goes_through_each_view),
      cmocka_unit_test(an_access_moves_into_a_function_with_its_pointer),
      cmocka_unit_test(a_region_takes_a_physical_pointer_as_a_parameter),
      cmocka_unit_test(dead_code_gains_physical_memory_once_that_is_allowed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
