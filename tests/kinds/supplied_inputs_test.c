/* What steps may read, and rely on, where an application supplies only what the seed needs. */
#include "tests/support/fixture.h"

#define LOAD "{'addLoad': {'tag': %u, 'before': {'id': %u}, 'pointer': {'from': {'id': %u}%s}}}"
#define AT(index) "{'literal': {'type': 'u32', 'bits': " #index "}}"
#define PATH(indices) ", 'index': [" indices "]"

enum { PUSHED = 2, UNIFORMS = 3, VARYING = 5, FIRST = 19 };

/* %2 is {uint a, b; uvec2 v}, %3 is {uint n; uvec4 tail[4]}, %4 is {uint first; uint rest[]} and
 * %5 is a uvec2. The body follows %19, in a block of the entry point. */
static Fixture *start(const char *body, const char *functions, Setup setup) {
  Text text = {0};
  text_format(
      &text, "%s%s OpReturn OpFunctionEnd %s",
      "; Version: 1.3\n OpCapability Shader OpMemoryModel Logical GLSL450\n"
      "OpEntryPoint Fragment %1 \"main\" %5 %6 OpExecutionMode %1 OriginUpperLeft\n"
      "OpDecorate %5 Flat OpDecorate %5 Location 0 OpDecorate %6 Location 0\n"
      "OpDecorate %P Block OpMemberDecorate %P 0 Offset 0 OpMemberDecorate %P 1 Offset 4\n"
      "OpMemberDecorate %P 2 Offset 8 OpDecorate %tail ArrayStride 16 OpDecorate %U Block\n"
      "OpMemberDecorate %U 0 Offset 0 OpMemberDecorate %U 1 Offset 16\n"
      "OpDecorate %3 DescriptorSet 0 OpDecorate %3 Binding 0 OpDecorate %rest ArrayStride 4\n"
      "OpDecorate %B Block OpMemberDecorate %B 0 Offset 0 OpMemberDecorate %B 1 Offset 4\n"
      "OpDecorate %4 DescriptorSet 0 OpDecorate %4 Binding 1\n"
      "%void = OpTypeVoid %action = OpTypeFunction %void %bool = OpTypeBool %u = OpTypeInt 32 0\n"
      "%unary = OpTypeFunction %u %u %v2 = OpTypeVector %u 2 %v4 = OpTypeVector %u 4\n"
      "%zero = OpConstant %u 0 %one = OpConstant %u 1 %two = OpConstant %u 2\n"
      "%four = OpConstant %u 4 %maybe = OpSpecConstantTrue %bool %P = OpTypeStruct %u %u %v2\n"
      "%tail = OpTypeArray %v4 %four %U = OpTypeStruct %u %tail %rest = OpTypeRuntimeArray %u\n"
      "%B = OpTypeStruct %u %rest %to_P = OpTypePointer PushConstant %P\n"
      "%pushed = OpTypePointer PushConstant %u %to_U = OpTypePointer Uniform %U\n"
      "%uniform = OpTypePointer Uniform %u %to_B = OpTypePointer StorageBuffer %B\n"
      "%in = OpTypePointer Input %v2 %out = OpTypePointer Output %u\n"
      "%own = OpTypePointer Function %v2 %2 = OpVariable %to_P PushConstant\n"
      "%3 = OpVariable %to_U Uniform %4 = OpVariable %to_B StorageBuffer\n"
      "%5 = OpVariable %in Input %6 = OpVariable %out Output\n"
      "%1 = OpFunction %void None %action %10 = OpLabel %11 = OpVariable %own Function\n"
      "%19 = OpCopyObject %u %zero\n",
      body, functions);
  setup.assembly = text.items;
  Fixture *fixture = fixture_start(setup);
  ARRAY_FREE(text);
  return fixture;
}

#define IF_MAYBE(code)                                                               \
  "OpSelectionMerge %41 None OpBranchConditional %maybe %40 %41 %40 = OpLabel " code \
  "\n"                                                                               \
  "%41 = OpLabel\n"
#define LOAD_A "%20 = OpAccessChain %pushed %2 %zero %21 = OpLoad %u %20\n"
#define LOAD_N "%20 = OpAccessChain %uniform %3 %zero %21 = OpLoad %u %20\n"
#define WHOLE_V "%20 = OpLoad %v2 %5\n"

static void live_code_reads_only_what_the_seed_is_sure_to(void **state) {
  (void)state;
  static const struct {
    const char *body;
    Id variable;
    const char *path;
    bool supplied;
    const char *functions;
  } rows[] = {
      {LOAD_N, UNIFORMS, PATH(AT(0)), true},
      {LOAD_N, UNIFORMS, PATH(AT(1) "," AT(3) "," AT(0))},
      {LOAD_N, UNIFORMS, PATH(AT(1))},
      {IF_MAYBE(LOAD_N "OpBranch %41"), UNIFORMS, PATH(AT(0))},
      {IF_MAYBE("OpBranch %41") LOAD_N, UNIFORMS, PATH(AT(0)), true},
      {IF_MAYBE("OpReturn") LOAD_N, UNIFORMS, PATH(AT(0))},
      {IF_MAYBE("OpKill") LOAD_N, UNIFORMS, PATH(AT(0))},
      {"%30 = OpFunctionCall %void %50\n" LOAD_N, UNIFORMS, PATH(AT(0)), false,
       "%50 = OpFunction %void None %action %51 = OpLabel " IF_MAYBE(
           "OpKill") "OpReturn OpFunctionEnd"},
      {"%30 = OpFunctionCall %void %50", UNIFORMS, PATH(AT(0)), true,
       "%50 = OpFunction %void None %action %51 = OpLabel " LOAD_N "OpReturn OpFunctionEnd"},
      /* The element that a run-time index chooses says nothing about the others. */
      {LOAD_N "%22 = OpAccessChain %uniform %3 %one %21 %zero %23 = OpLoad %u %22", UNIFORMS,
       PATH(AT(1) "," AT(0) "," AT(0))},

      {LOAD_A "OpStore %6 %21", PUSHED, PATH(AT(0)), true},
      {LOAD_A "OpStore %6 %21", PUSHED, PATH(AT(1))},
      {LOAD_A, PUSHED, PATH(AT(0))},
      {LOAD_A "OpStore %6 %21\n" IF_MAYBE("OpKill"), PUSHED, PATH(AT(0))},
      {LOAD_A "OpStore %6 %21 OpStore %6 %one", PUSHED, PATH(AT(0))},
      {LOAD_A "%22 = OpSelect %u %maybe %21 %one OpStore %6 %22", PUSHED, PATH(AT(0))},
      {LOAD_A IF_MAYBE("OpStore %6 %21 OpBranch %41"), PUSHED, PATH(AT(0))},
      {LOAD_A "%22 = OpIEqual %bool %21 %one OpSelectionMerge %41 None\n"
              "OpBranchConditional %22 %40 %41 %40 = OpLabel OpBranch %41 %41 = OpLabel",
       PUSHED, PATH(AT(0)), true},
      {LOAD_A "%22 = OpFunctionCall %u %50 %21 OpStore %6 %22", PUSHED, PATH(AT(0)), true,
       "%50 = OpFunction %u None %unary %51 = OpFunctionParameter %u %52 = OpLabel\n"
       "%53 = OpNot %u %51 OpReturnValue %53 OpFunctionEnd"},
      {"%20 = OpLoad %P %2 %21 = OpCompositeExtract %u %20 2 1 OpStore %6 %21", PUSHED,
       PATH(AT(2) "," AT(1)), true},
      {"%20 = OpLoad %P %2 %21 = OpCompositeExtract %u %20 2 1 OpStore %6 %21", PUSHED,
       PATH(AT(2))},

#define LANE_ONE(code) WHOLE_V code " %29 = OpCompositeExtract %u %28 1 OpStore %6 %29", VARYING
      {LANE_ONE("%28 = OpIAdd %v2 %20 %20"), PATH(AT(1)), true},
      {LANE_ONE("%28 = OpIAdd %v2 %20 %20"), PATH(AT(0))},
      {LANE_ONE("%28 = OpVectorShuffle %v2 %20 %20 1 2"), PATH(AT(0)), true},
      {LANE_ONE("%28 = OpVectorShuffle %v2 %20 %20 1 2"), PATH(AT(1))},
      {LANE_ONE("%28 = OpCompositeConstruct %v4 %one %20 %one"), PATH(AT(0)), true},
      {LANE_ONE("%28 = OpCompositeInsert %v2 %one %20 0"), PATH(AT(1)), true},
      {LANE_ONE("%28 = OpCompositeInsert %v2 %one %20 1"), PATH(AT(1))},
      {LANE_ONE("OpStore %11 %20 %28 = OpLoad %v2 %11"), PATH(AT(1)), true},
      {LANE_ONE("OpStore %11 %20 %21 = OpCompositeConstruct %v2 %one %one OpStore %11 %21\n"
                "%28 = OpLoad %v2 %11"),
       PATH(AT(1))},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    for (int in_application = 0; in_application < 2; in_application++) {
      Fixture *fixture = start(rows[i].body, rows[i].functions ? rows[i].functions : "",
                               (Setup){.in_application = in_application});
      if (rows[i].supplied || !in_application) {
        assert_applies(fixture, LOAD, 1, FIRST, rows[i].variable, rows[i].path);
      } else {
        assert_refused(fixture, "pointer", LOAD, 1, FIRST, rows[i].variable, rows[i].path);
      }
      fixture_free(fixture);
    }
  }
}

static void a_value_that_may_be_unwritten_feeds_no_guard(void **state) {
  (void)state;
#define GUARD_ON(id)                                                                     \
  "{'addDeadBlock': {'before': {'id': 24}, 'guard': {'predicate': 'square_mod_4', 'x': " \
  "{'id': " #id "}}}}"
  static const char body[] = LOAD_A
      "%22 = OpAccessChain %pushed %2 %one %23 = OpLoad %u %22\n"
      "%24 = OpNot %u %21 OpStore %6 %24";
  Fixture *fixture = start(body, "", (Setup){.in_application = true});
  assert_refused(fixture, "guard", GUARD_ON(23));
  assert_applies(fixture, GUARD_ON(21));
  finish_equivalent(fixture);
  fixture = start(body, "", (Setup){0});
  assert_applies(fixture, GUARD_ON(23));
  finish_equivalent(fixture);
}

static void what_the_seed_always_loads_may_still_be_out_of_bounds(void **state) {
  (void)state;
#define CHAIN                                                                                     \
  "{'addAccessChain': {'before': {'id': 19}, 'inBounds': %s, 'pointer': {'from': {'id': 3}" PATH( \
      AT(0)) "}}}"
  Fixture *fixture = start(LOAD_N, "", (Setup){.in_application = true});
  assert_refused(fixture, "in_bounds", CHAIN, "true");
  assert_applies(fixture, CHAIN, "false");
  finish_equivalent(fixture);
}

static void facts_and_dead_code_allow_more(void **state) {
  (void)state;
  Fixture *fixture = start(
      LOAD_A
      "OpStore %6 %21 %22 = OpIEqual %bool %one %zero OpSelectionMerge %41 None\n"
      "OpBranchConditional %22 %40 %41 %40 = OpLabel %42 = OpAccessChain %uniform %3 %zero\n"
      "OpBranch %41 %41 = OpLabel",
      "",
      (Setup){
          .in_application = true,
          .facts =
              "{'blockIsDeadFact': {'blockId': 40}}, {'constantUniformFact': "
              "{'uniformBufferElementDescriptor': {'index': [1, 2, 0]}, 'constantWord': [7]}}"});
  assert_applies(fixture, LOAD, 1, FIRST, UNIFORMS, PATH(AT(1) "," AT(2) "," AT(0)));
  assert_refused(fixture, "pointer", LOAD, 2, FIRST, UNIFORMS, PATH(AT(1) "," AT(2) "," AT(1)));
  assert_applies(fixture, LOAD, 2, 42, UNIFORMS, PATH(AT(1) "," AT(2) "," AT(1)));
  /* A pipeline must have every push constant that is named. */
  assert_refused(fixture, "pointer", LOAD, 3, 42, PUSHED, PATH(AT(1)));
  assert_applies(fixture, LOAD, 3, 42, PUSHED, PATH(AT(0)));
  finish_equivalent(fixture);
}

/* Two entry points, of which only the first always reads the uniform. %30 is live-safe. */
static const char two_entry_points[] =
    "; Version: 1.3\n OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %1 \"a\" OpEntryPoint GLCompute %2 \"b\"\n"
    "OpExecutionMode %1 LocalSize 1 1 1 OpExecutionMode %2 LocalSize 1 1 1\n"
    "OpDecorate %U Block OpMemberDecorate %U 0 Offset 0 OpDecorate %3 DescriptorSet 0\n"
    "OpDecorate %3 Binding 0 %void = OpTypeVoid %action = OpTypeFunction %void\n"
    "%bool = OpTypeBool %u = OpTypeInt 32 0 %zero = OpConstant %u 0 %U = OpTypeStruct %u\n"
    "%maybe = OpSpecConstantTrue %bool %to_U = OpTypePointer Uniform %U\n"
    "%3 = OpVariable %to_U Uniform %1 = OpFunction %void None %action %10 = OpLabel\n"
    "%11 = OpLoad %U %3 %12 = OpFunctionCall %void %30 OpReturn OpFunctionEnd\n"
    "%2 = OpFunction %void None %action %20 = OpLabel %21 = OpCopyObject %u %zero\n" IF_MAYBE(
        "%22 = OpLoad %U %3 OpBranch %41") "OpReturn OpFunctionEnd\n"
    "%30 = OpFunction %void None %action %31 = OpLabel %32 = OpCopyObject %u %zero\n"
    "OpReturn OpFunctionEnd";

static void a_call_brings_no_read_to_an_entry_point_that_may_lack_it(void **state) {
  (void)state;
#define CALL "{'addCall': {'before': {'id': %u}, 'function': {'id': 30}}}"
  Fixture *fixture =
      fixture_start((Setup){two_entry_points, .in_application = true,
                            .facts = "{'functionIsLivesafeFact': {'functionId': 30}}"});
  assert_applies(fixture, LOAD, 1, 32, 3, PATH(AT(0)));
  assert_refused(fixture, "function", CALL, 21);
  assert_applies(fixture, CALL, 11);
  finish_equivalent(fixture);
}

static const char robust[] =
    "; Version: 1.3\n OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %1 \"main\" OpExecutionMode %1 LocalSize 1 1 1\n"
    "OpDecorate %B Block OpMemberDecorate %B 0 Offset 0 OpMemberDecorate %B 1 Offset 4\n"
    "OpMemberDecorate %B 2 Offset 8 OpDecorate %2 DescriptorSet 0 OpDecorate %2 Binding 0\n"
    "%void = OpTypeVoid %action = OpTypeFunction %void %u = OpTypeInt 32 0\n"
    "%zero = OpConstant %u 0 %one = OpConstant %u 1 %two = OpConstant %u 2\n"
    "%B = OpTypeStruct %u %u %u %to_B = OpTypePointer StorageBuffer %B\n"
    "%word = OpTypePointer StorageBuffer %u %own = OpTypePointer Function %u\n"
    "%2 = OpVariable %to_B StorageBuffer %1 = OpFunction %void None %action %10 = OpLabel\n"
    "%11 = OpVariable %own Function %12 = OpAccessChain %word %2 %zero %13 = OpLoad %u %12\n"
    "OpStore %11 %13 %14 = OpNot %u %13 OpStore %12 %14 %20 = OpAccessChain %word %2 %one\n"
    "%21 = OpAtomicIAdd %u %20 %one %zero %two %22 = OpAtomicLoad %u %20 %one %zero\n"
    "OpAtomicStore %20 %one %zero %two OpReturn OpFunctionEnd";

static void nothing_rests_on_a_buffer_being_long_enough(void **state) {
  (void)state;
  static const struct {
    const char *step, *field;
  } rows[] = {
      {"'rewriteAtomic': {'atomic': {'id': 21}, 'form': 'compare_exchange_loop'}", "form"},
      {"'rewriteAtomic': {'atomic': {'id': 22}, 'form': 'neutral', 'operation': 'or_zero'}",
       "form"},
      {"'addAtomicBesideAccess': {'access': {'ordinal': 28}, 'after': true, "
       "'operation': {'opcode': 'OpAtomicOr', 'scope': 'DEVICE'}}",
       "access"},
      {"'rewriteAtomic': {'atomic': {'ordinal': 32}, 'form': 'exchange'}", "form"},
      {"'addNeutralAtomic': {'beside': {'id': 22}, 'operation': 'or_zero'}", "beside"},
      {"'rewriteAccess': {'instruction': {'id': 20}, 'form': 'toggle_in_bounds'}", "instruction"},
      {"'rewriteAccess': {'instruction': {'ordinal': 26}, 'form': 'store_as_copy_memory'}",
       "instruction"},
      {"'addDeadBlock': {'before': {'id': 22}, 'guard': {'predicate': 'square_mod_4', 'x': {'id': "
       "21}}}",
       "guard"},
  };
  for (size_t i = 0; i < LENGTH(rows); i++) {
    Fixture *fixture = fixture_start((Setup){robust, .in_application = true});
    assert_refused(fixture, rows[i].field, "{%s}", rows[i].step);
    fixture_free(fixture);
    fixture = fixture_start((Setup){robust});
    assert_applies(fixture, "{%s}", rows[i].step);
    finish_equivalent(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(live_code_reads_only_what_the_seed_is_sure_to),
      cmocka_unit_test(a_value_that_may_be_unwritten_feeds_no_guard),
      cmocka_unit_test(what_the_seed_always_loads_may_still_be_out_of_bounds),
      cmocka_unit_test(facts_and_dead_code_allow_more),
      cmocka_unit_test(a_call_brings_no_read_to_an_entry_point_that_may_lack_it),
      cmocka_unit_test(nothing_rests_on_a_buffer_being_long_enough),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
