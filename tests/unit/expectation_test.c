/* What is, and what is not, held against a variant or a target's output. */
#include "fuzz/oracle/expectation.h"

#include <string.h>

#include "tests/support/fixture.h"

/* Two invocations. In the buffer %1 each has its %own word, which holds %x, and one is %shared. */
static Fixture *compute(const char *body, const char *facts) {
  Text text = {0};
  text_format(&text, "%s%s OpReturn OpFunctionEnd",
              "OpCapability Shader OpMemoryModel Logical GLSL450\n"
              "OpEntryPoint GLCompute %main \"main\" %index OpExecutionMode %main LocalSize 2 1 1\n"
              "OpDecorate %index BuiltIn LocalInvocationIndex OpDecorate %words ArrayStride 4\n"
              "OpDecorate %block BufferBlock OpMemberDecorate %block 0 Offset 0\n"
              "OpDecorate %1 DescriptorSet 0 OpDecorate %1 Binding 1\n"
              "%void = OpTypeVoid %type = OpTypeFunction %void %u = OpTypeInt 32 0\n"
              "%uv3 = OpTypeVector %u 3\n"
              "%bool = OpTypeBool %true = OpConstantTrue %bool %undef = OpUndef %u\n"
              "%zero = OpConstant %u 0 %one = OpConstant %u 1 %two = OpConstant %u 2\n"
              "%seven = OpConstant %u 7 %length = OpSpecConstant %u 2\n"
              "%pair = OpTypeArray %u %length\n"
              "%words = OpTypeArray %u %seven %block = OpTypeStruct %words\n"
              "%to_block = OpTypePointer Uniform %block %to_u = OpTypePointer Uniform %u\n"
              "%to_input = OpTypePointer Input %u %index = OpVariable %to_input Input\n"
              "%1 = OpVariable %to_block Uniform\n"
              "%main = OpFunction %void None %type %entry = OpLabel %i = OpLoad %u %index\n"
              "%shared = OpAccessChain %to_u %1 %zero %two\n"
              "%own = OpAccessChain %to_u %1 %zero %i %x = OpLoad %u %own\n",
              body);
  Fixture *fixture = fixture_start((Setup){text.items, .facts = facts});
  ARRAY_FREE(text);
  return fixture;
}

static Fixture *fragment(const char *body) {
  Text text = {0};
  text_format(&text, "%s%s OpReturn OpFunctionEnd",
              "OpCapability Shader OpMemoryModel Logical GLSL450\n"
              "OpEntryPoint Fragment %main \"main\" %out OpExecutionMode %main OriginUpperLeft\n"
              "OpDecorate %out Location 0 %void = OpTypeVoid %type = OpTypeFunction %void\n"
              "%f = OpTypeFloat 32 %one = OpConstant %f 1 %undef = OpUndef %f\n"
              "%infinity = OpConstant %f 0x1p+128\n"
              "%to_f = OpTypePointer Output %f %out = OpVariable %to_f Output\n"
              "%main = OpFunction %void None %type %entry = OpLabel\n",
              body);
  Fixture *fixture = fixture_start((Setup){text.items});
  ARRAY_FREE(text);
  return fixture;
}

#define STORE_SEVEN "OpStore %own %seven"
#define EXCHANGE "%old = OpAtomicExchange %u %shared %one %zero %i"
#define LOOP(exit) \
  "OpBranch %loop %loop = OpLabel OpLoopMerge %end %loop None " exit " %end = OpLabel"
#define IF_X \
  "%c = OpINotEqual %bool %x %zero OpSelectionMerge %end None OpBranchConditional %c %2 %end "
#define ENDLESS LOOP("OpBranch %loop")
#define LONG LOOP("OpBranchConditional %true %loop %end")

typedef enum { AS_OUTPUT, AS_VARIANT } Role;

/* Frees both fixtures. */
static void assert_agreement(Fixture *seed, Fixture *other, Role role, Agreement wanted,
                             const char *words) {
  Expectation expectation;
  Text explanation = {0};
  expectation_init(&expectation, &seed->variant);
  const Agreement agreement = role == AS_VARIANT
                                  ? check_variant(&expectation, &other->variant, &explanation)
                                  : check_module(&expectation, other->module, &explanation);
  if (agreement != wanted || !strstr(text_string(&explanation), words) ||
      (agreement == AGREES && explanation.count)) {
    fail_msg("agreement %d: %s", agreement, text_string(&explanation));
  }
  const char *list = strstr(text_string(&explanation), "another result at these");
  assert_true(!list || !strstr(list + 1, "another result at these"));
  ARRAY_FREE(explanation);
  expectation_free(&expectation);
  fixture_free(seed);
  fixture_free(other);
}

static void assert_output(const char *seed, const char *output, Agreement wanted,
                          const char *words) {
  assert_agreement(compute(seed, NULL), compute(output, NULL), AS_OUTPUT, wanted, words);
}

static void a_seed_has_a_standing_and_a_reason(void **state) {
  (void)state;
  static const struct {
    const char *body;
    SeedStatus status;
    const char *reason;
  } cases[] = {
      {STORE_SEVEN, SEED_DEFINED, ""},
      {LONG, SEED_UNKNOWN, "main (GLCompute): out of budget"},
      {EXCHANGE, SEED_ORDER_DEPENDENT, "order of invocations"},
      {"OpStore %own %undef", SEED_UNDEFINED, "undefined behaviour"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Fixture *seed = compute(cases[i].body, NULL);
    Expectation expectation;
    expectation_init(&expectation, &seed->variant);
    assert_int_equal(expectation.status, cases[i].status);
    assert_non_null(strstr(expectation.reason.message, cases[i].reason));
    expectation_free(&expectation);
    fixture_free(seed);
  }
}

#define DIVIDE_IN_ONE_COMPONENT(stored)                                                      \
  "%a = OpCompositeConstruct %uv3 %seven %seven %seven %b = OpCompositeConstruct %uv3 %one " \
  "%undef %one "                                                                             \
  "%c = OpUDiv %uv3 %a %b %d = OpCompositeExtract %u %c " stored " OpStore %own %d"

static void a_wrong_output_disagrees(void **state) {
  (void)state;
  assert_output(STORE_SEVEN, "OpStore %own %one", DISAGREES,
                "set 0, binding 1, offset 4: u32 7 expected, 1 found");
  assert_output(STORE_SEVEN, "OpStore %own %undef", DISAGREES, "an undefined value");
  assert_output(STORE_SEVEN, DIVIDE_IN_ONE_COMPONENT("1"), DISAGREES, "reaches an output");
  assert_output(STORE_SEVEN, "OpStore %shared %i", DISAGREES, "data race");
  assert_agreement(compute("", NULL), fragment(""), AS_OUTPUT, DISAGREES, "missing");
  assert_agreement(fragment("OpStore %out %one"), fragment(""), AS_OUTPUT, DISAGREES,
                   "nothing found");
}

static void legal_compilation_does_not_disagree(void **state) {
  (void)state;
  assert_output("OpStore %own %x", "", AGREES, "");
  assert_output(EXCHANGE, "%old = OpAtomicExchange %u %shared %one %zero %seven", AGREES, "");
  assert_output("", "%unused = OpUDiv %u %x %zero", AGREEMENT_UNKNOWN, "undefined");
  assert_output(STORE_SEVEN, DIVIDE_IN_ONE_COMPONENT("0"), AGREEMENT_UNKNOWN, "undefined value");
  assert_output("", "%past = OpIAdd %u %x %seven %p = OpAccessChain %to_u %1 %zero %past",
                AGREEMENT_UNKNOWN, "out of range");
  assert_output(STORE_SEVEN,
                STORE_SEVEN " %p = OpAccessChain %to_u %1 %zero %one %unused = OpLoad %u %p",
                AGREEMENT_UNKNOWN, "data race");
  assert_agreement(fragment(""), fragment("OpStore %out %one"), AS_OUTPUT, AGREES, "");
  assert_agreement(fragment(""), fragment("OpStore %out %undef"), AS_OUTPUT, AGREEMENT_UNKNOWN, "");
  assert_agreement(fragment("OpStore %out %infinity"), fragment("OpStore %out %one"), AS_OUTPUT,
                   AGREES_BUT_FOR_ROUNDING, "float-only");
}

static void speculation_is_no_excuse_once_its_result_is_used(void **state) {
  (void)state;
  assert_output("", "%q = OpUDiv %u %x %zero OpStore %own %q", DISAGREES, "reaches an output");
  assert_output(STORE_SEVEN, "%unused = OpUDiv %u %x %zero OpStore %own %one", DISAGREES,
                "7 expected, 1 found");
  assert_agreement(fragment("OpStore %out %one"), fragment("OpStore %out %undef"), AS_OUTPUT,
                   DISAGREES, "nothing found");
}

static void an_output_must_end_where_its_input_does(void **state) {
  (void)state;
  assert_output("", LONG, DISAGREES, "never ends");
  assert_output("", ENDLESS, DISAGREES, "never ends");
  Fixture *seed = compute("", NULL);
  Fixture *slow = compute(LONG, NULL);
  Expectation expectation;
  Text explanation = {0};
  expectation_init(&expectation, &seed->variant);
  assert_int_equal(check_compilation(&expectation, slow->module, slow->module, &explanation),
                   AGREEMENT_UNKNOWN);
  ARRAY_FREE(explanation);
  expectation_free(&expectation);
  fixture_free(seed);
  fixture_free(slow);
}

static void only_a_variant_with_no_way_out_is_taken_to_be_endless(void **state) {
  (void)state;
  assert_agreement(compute("", NULL), compute(LONG, NULL), AS_VARIANT, AGREEMENT_UNKNOWN, "budget");
  assert_agreement(compute("", NULL), compute(ENDLESS, NULL), AS_VARIANT, DISAGREES, "budget");
}

static void a_malformed_output_disagrees_though_it_only_gives_a_value(void **state) {
  (void)state;
  assert_output("", "%unused = OpCompositeConstruct %pair %x %x", AGREES, "");
  assert_output("", "%unused = OpCompositeConstruct %pair %x", DISAGREES, "malformed");
}

static void irrelevant_memory_is_ignored(void **state) {
  (void)state;
  const char *fact = "{'pointeeValueIsIrrelevantFact': {'pointerId': 1}}";
  assert_agreement(compute("", fact), compute(STORE_SEVEN, NULL), AS_OUTPUT, AGREES, "");
  assert_agreement(compute("OpStore %own %undef", fact), compute("OpStore %own %undef", NULL),
                   AS_OUTPUT, AGREEMENT_UNKNOWN, "");
}

static void a_variant_has_none_of_a_compilers_excuses(void **state) {
  (void)state;
  assert_agreement(compute("", NULL), compute("%unused = OpUDiv %u %x %zero", NULL), AS_VARIANT,
                   DISAGREES, "undefined behaviour");
  assert_agreement(compute("", NULL), compute(EXCHANGE, NULL), AS_VARIANT, DISAGREES,
                   "another order");
  assert_agreement(fragment(""), fragment("OpStore %out %one"), AS_VARIANT, DISAGREES,
                   "nothing expected");
  assert_agreement(compute("", NULL),
                   compute(IF_X "%2 = OpLabel OpBranch %end %end = OpLabel",
                           "{'blockIsDeadFact': {'blockId': 2}}"),
                   AS_VARIANT, DISAGREES, "false fact");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_seed_has_a_standing_and_a_reason),
      cmocka_unit_test(a_wrong_output_disagrees),
      cmocka_unit_test(legal_compilation_does_not_disagree),
      cmocka_unit_test(speculation_is_no_excuse_once_its_result_is_used),
      cmocka_unit_test(an_output_must_end_where_its_input_does),
      cmocka_unit_test(only_a_variant_with_no_way_out_is_taken_to_be_endless),
      cmocka_unit_test(a_malformed_output_disagrees_though_it_only_gives_a_value),
      cmocka_unit_test(irrelevant_memory_is_ignored),
      cmocka_unit_test(a_variant_has_none_of_a_compilers_excuses),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
