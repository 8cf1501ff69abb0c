/* promote_to_atomic, rewrite_atomic, add_neutral_atomic and strengthen_ordering. */
#include <string.h>

#include "fuzz/oracle/expectation.h"
#include "tests/support/fixture.h"

typedef enum { COMPUTE, VERTEX, FRAGMENT, MESH } Shader;

/* `live` and `dead` are code of the entry point, and `callee` of a function that it calls with %22
 * as its parameter %25. Only compute and mesh shaders have Workgroup memory. */
typedef struct {
  const char *live, *dead, *callee;
  Shader shader;
  bool vulkan_model;
  const char *capabilities, *decorations, *facts, *target_env;
} Seed;

/* %20 and %21 are the members of buffer %10, %22 is a Workgroup variable, %23 is in buffer %11, %24
 * in a uniform block, and %26 is a texel. Constants are named by their values, and %9 is
 * not one. */
static const char globals[] =
    "OpDecorate %block Block\n OpMemberDecorate %block 0 Offset 0\n"
    "OpMemberDecorate %block 1 Offset 4\n OpMemberDecorate %block 2 Offset 8\n"
    "OpMemberDecorate %block 3 Offset 16\n OpDecorate %10 DescriptorSet 0\n"
    "OpDecorate %11 DescriptorSet 0\n OpDecorate %12 DescriptorSet 0\n OpDecorate %13 "
    "DescriptorSet 0\n"
    "OpDecorate %10 Binding 0\n OpDecorate %11 Binding 1\n OpDecorate %12 Binding 2\n"
    "OpDecorate %13 Binding 3\n"
    "%void = OpTypeVoid\n %type = OpTypeFunction %void\n %bool = OpTypeBool\n"
    "%true = OpConstantTrue %bool\n %u = OpTypeInt 32 0\n %i = OpTypeInt 32 1\n"
    "%f = OpTypeFloat 32\n %long = OpTypeInt 64 0\n %u2 = OpTypeVector %u 2\n"
    "%origin = OpConstantNull %u2\n %undefined = OpUndef %u\n %c0 = OpConstant %u 0\n"
    "%c1 = OpConstant %u 1\n %c2 = OpConstant %u 2\n %c3 = OpConstant %u 3\n"
    "%c5 = OpConstant %u 5\n %i1 = OpConstant %i 1\n %i2 = OpConstant %i 2\n %i0 = OpConstant %i "
    "0\n"
    "%acquire = OpConstant %u 0x42\n %release = OpConstant %u 0x44\n %both = OpConstant %u 0x48\n"
    "%volatile = OpConstant %u 0x8000\n"
    "%block = OpTypeStruct %u %i %f %long\n %buffer = OpTypePointer StorageBuffer %block\n"
    "%to_u = OpTypePointer StorageBuffer %u\n %to_i = OpTypePointer StorageBuffer %i\n"
    "%to_f = OpTypePointer StorageBuffer %f\n %to_long = OpTypePointer StorageBuffer %long\n"
    "%uniform = OpTypePointer Uniform %block\n %uniform_u = OpTypePointer Uniform %u\n"
    "%shared = OpTypePointer Workgroup %u\n %takes_shared = OpTypeFunction %void %shared\n"
    "%image = OpTypeImage %u 2D 0 0 0 2 R32ui\n %to_image = OpTypePointer UniformConstant %image\n"
    "%texel = OpTypePointer Image %u\n %10 = OpVariable %buffer StorageBuffer\n"
    "%11 = OpVariable %buffer StorageBuffer\n %12 = OpVariable %uniform Uniform\n"
    "%13 = OpVariable %to_image UniformConstant\n %22 = OpVariable %shared Workgroup\n";

static const char *or_nothing(const char *text) { return text ? text : ""; }

static void append_header(Text *text, Seed seed) {
  static const char *const models[] = {"GLCompute", "Vertex", "Fragment", "MeshEXT"};
  static const char *const modes[] = {
      "OpExecutionMode %main LocalSize 8 1 1\n", "", "OpExecutionMode %main OriginUpperLeft\n",
      ("OpExecutionMode %main LocalSize 8 1 1\n OpExecutionMode %main OutputPoints\n"
       "OpExecutionMode %main OutputVertices 1\n OpExecutionMode %main OutputPrimitivesEXT 1\n")};
  text_format(
      text,
      "; Version: 1.5\n OpCapability Shader\n OpCapability Int64\n OpCapability Int64Atomics\n"
      "%s%s%s OpMemoryModel Logical %s\n OpEntryPoint %s %%main \"main\" %%10 %%11 %%12 %%13 "
      "%s\n%s%s",
      or_nothing(seed.capabilities), seed.vulkan_model ? "OpCapability VulkanMemoryModel\n" : "",
      seed.shader == MESH ? "OpCapability MeshShadingEXT\n OpExtension \"SPV_EXT_mesh_shader\"\n"
                          : "",
      seed.vulkan_model ? "Vulkan" : "GLSL450", models[seed.shader],
      seed.shader == COMPUTE || seed.shader == MESH ? "%22" : "", modes[seed.shader],
      or_nothing(seed.decorations));
}

static Fixture *start(Seed seed) {
  Text text = {0};
  Text facts = {0};
  append_header(&text, seed);
  text_format(&text, "%s%s%s%s%s%s%s", globals,
              "%main = OpFunction %void None %type\n %entry = OpLabel\n"
              "%20 = OpAccessChain %to_u %10 %c0\n %21 = OpAccessChain %to_i %10 %c1\n"
              "%23 = OpAccessChain %to_u %11 %c0\n %24 = OpAccessChain %uniform_u %12 %c0\n"
              "%26 = OpImageTexelPointer %texel %13 %origin %c0\n %9 = OpLoad %u %24\n",
              or_nothing(seed.live),
              seed.callee ? "%call = OpFunctionCall %void %callee %22\n" : "",
              "OpSelectionMerge %6 None\n OpBranchConditional %true %6 %5\n %5 = OpLabel\n",
              or_nothing(seed.dead), "OpBranch %6\n %6 = OpLabel\n OpReturn\n OpFunctionEnd\n");
  if (seed.callee) {
    text_format(
        &text,
        "%%callee = OpFunction %%void None %%takes_shared\n"
        "%%25 = OpFunctionParameter %%shared\n %%body = OpLabel\n%s OpReturn\n OpFunctionEnd",
        seed.callee);
  }
  text_format(&facts, "{'blockIsDeadFact': {'blockId': 5}}%s", or_nothing(seed.facts));
  Fixture *fixture = fixture_start(
      (Setup){text.items, seed.target_env ? seed.target_env : "vulkan1.2", facts.items});
  ARRAY_FREE(text);
  ARRAY_FREE(facts);
  return fixture;
}

/* A step whose field names the first instruction with this opcode. */
static void append_step(Text *step, const Fixture *fixture, const char *opening, SpvOp opcode) {
  Handle handle = 1;
  while (opcode_at(fixture->module, handle) != opcode) handle++;
  text_format(step, "{%s: {'ordinal': %u}}}", opening, handle - 1);
}

static void assert_gives(Seed seed, const char *step, const char *lines) {
  Fixture *fixture = start(seed);
  assert_applies(fixture, "%s", step);
  assert_contains(fixture, lines);
  fixture_free(fixture);
}

static void assert_blames(Seed seed, const char *step, const char *field) {
  Fixture *fixture = start(seed);
  assert_refused(fixture, field, "%s", step);
  fixture_free(fixture);
}

static void assert_constant(const Fixture *fixture, Handle user, uint32_t index, uint64_t wanted) {
  uint64_t bits = 0;
  assert_true(constant_bits(fixture->module, operand_at(fixture->module, user, index), &bits));
  assert_int_equal(bits, wanted);
}

/* The step applies, and the interpreter finds the seed's results and no false fact. */
static void assert_keeps_results(Fixture *fixture, const char *step) {
  Variant before = {0};
  Expectation expectation;
  Text explanation = {0};
  variant_copy(&before, &fixture->variant);
  expectation_init_on(&expectation, &before, &(Inputs){.dispatch = {2}, .seed = 1}, 0);
  assert_int_equal(expectation.runs[0].outcome.verdict, VERDICT_DEFINED);
  assert_applies(fixture, "%s", step);
  if (check_variant(&expectation, &fixture->variant, &explanation) != AGREES) {
    fail_msg("%s: %s", step, text_string(&explanation));
  }
  ARRAY_FREE(explanation);
  expectation_free(&expectation);
  variant_free(&before);
}

#define THE_ATOMIC(fixture) definition_of((fixture)->module, 30)
#define IRRELEVANT_POINTEE ", {'pointeeValueIsIrrelevantFact': {'pointerId': 20}}"

/* Promotion. */

#define PROMOTE(scope) "{'promoteToAtomic': {'access': {'id': 30}, 'scope': '" #scope "'}}"
#define LOAD "%30 = OpLoad %u %20\n"
#define PROMOTED "%30 = OpAtomicLoad * %20 * *"

static void promotes_one_access_or_all(void **state) {
  (void)state;
  const Seed seed = {
      LOAD
      "%31 = OpLoad %i %21 Aligned|Nontemporal 4\n OpStore %20 %30\n"
      "%32 = OpLoad %u %23\n %a = OpAccessChain %to_f %10 %c2\n %33 = OpLoad %f %a\n"};
  assert_gives(seed, PROMOTE(DEVICE), PROMOTED "\n%31 = OpLoad");
  assert_gives(seed,
               "{'promoteToAtomic': {'access': {'id': 30}, 'scope': 1, 'wholeVariable': true}}",
               PROMOTED
               "\n%31 = OpAtomicLoad * %21 * *\nOpAtomicStore %20 * * %30\n%32 = OpLoad * %23\n"
               "* = OpAccessChain * %10 *\n%33 = OpLoad");
  assert_blames(seed, PROMOTE(WORKGROUP), "scope");
  assert_blames(seed, PROMOTE(QUEUE_FAMILY), "scope");
}

static void promotes_through_parameters_and_selects(void **state) {
  (void)state;
  assert_gives((Seed){"%30 = OpLoad %u %22\n", .callee = "OpStore %25 %c1\n", .shader = MESH},
               "{'promoteToAtomic': {'access': {'id': 30}, 'scope': 2, 'wholeVariable': true}}",
               "OpAtomicStore %25");
  Seed seed = {"%a = OpSelect %to_u %true %20 %23\n %30 = OpLoad %u %a\n",
               .capabilities = "OpCapability VariablePointers\n"};
  assert_gives(seed, PROMOTE(DEVICE), "%30 = OpAtomicLoad");
  seed.decorations = "OpDecorate %11 NonWritable\n";
  assert_blames(seed, PROMOTE(DEVICE), "access");
}

static void promotion_respects_the_memory(void **state) {
  (void)state;
  static const char *const accesses[] = {
      "%30 = OpLoad %u %24\n", "%30 = OpLoad %block %10\n", "%30 = OpLoad %u %20 Volatile\n",
      "%a = OpAccessChain %to_f %10 %c2\n %30 = OpLoad %f %a\n",
      "%a = OpAccessChain %to_long %10 %c3\n %30 = OpLoad %long %a\n"};
  static const char *const decorations[] = {
      "OpDecorate %10 NonWritable\n", "OpMemberDecorate %block 0 NonWritable\n",
      "OpMemberDecorate %block 0 NonReadable\n", "OpMemberDecorate %block 0 RelaxedPrecision\n",
      "OpDecorate %30 RelaxedPrecision\n"};
  for (size_t i = 0; i < LENGTH(accesses); i++) {
    assert_blames((Seed){accesses[i]}, PROMOTE(DEVICE), "access");
  }
  for (size_t i = 0; i < LENGTH(decorations); i++) {
    assert_blames((Seed){LOAD, .decorations = decorations[i]}, PROMOTE(DEVICE), "access");
  }
  assert_gives((Seed){LOAD, .capabilities = "OpCapability ShaderNonUniform\n",
                      .decorations = "OpMemberDecorate %block 1 NonWritable\n"
                                     "OpDecorate %10 Volatile\n OpDecorate %20 NonUniform\n"},
               PROMOTE(DEVICE), PROMOTED);
}

static void helper_invocations_keep_their_loads(void **state) {
  (void)state;
  assert_blames((Seed){LOAD, .shader = FRAGMENT}, PROMOTE(DEVICE), "access");
  assert_gives((Seed){.dead = LOAD, .shader = FRAGMENT}, PROMOTE(DEVICE), PROMOTED);
  assert_gives((Seed){LOAD, .shader = VERTEX}, PROMOTE(DEVICE), PROMOTED);
  Fixture *fixture = start((Seed){"OpStore %20 %c1\n" LOAD, .shader = FRAGMENT});
  Text step = {0};
  append_step(&step, fixture, "'promoteToAtomic': {'scope': 1, 'wholeVariable': true, 'access'",
              SpvOpStore);
  assert_applies(fixture, "%s", step.items);
  assert_contains(fixture, "OpAtomicStore %20 * * *\n%30 = OpLoad");
  ARRAY_FREE(step);
  fixture_free(fixture);
}

static void promotion_keeps_visibility_and_volatile(void **state) {
  (void)state;
  Fixture *fixture = start(
      (Seed){"%30 = OpLoad %u %22 Volatile|Aligned|MakePointerVisible|NonPrivatePointer 4 %c5\n"
             "OpStore %22 %30 MakePointerAvailable|NonPrivatePointer %i1\n",
             .vulkan_model = true, .capabilities = "OpCapability VulkanMemoryModelDeviceScope\n"});
  assert_refused(fixture, "scope", PROMOTE(WORKGROUP));
  assert_applies(fixture,
                 "{'promoteToAtomic': {'access': {'id': 30}, 'scope': 5, 'wholeVariable': true}}");
  assert_constant(fixture, THE_ATOMIC(fixture), 1, SpvScopeQueueFamily);
  assert_constant(fixture, THE_ATOMIC(fixture), 2, SpvMemorySemanticsVolatileMask);
  assert_contains(fixture, "%30 = OpAtomicLoad * %22 * *\nOpStore %22");
  fixture_free(fixture);
}

/* Equal forms. */

#define REWRITE(form) "{'rewriteAtomic': {'tag': 1, 'atomic': {'id': 30}, 'form': '" #form "'}}"
#define OR_ZERO \
  "{'rewriteAtomic': {'atomic': {'id': 30}, 'form': 'neutral', 'operation': 'or_zero'}}"
#define LOOP REWRITE(compare_exchange_loop)
#define ADD "%30 = OpAtomicIAdd %u %20 %c1 %c0 %9\n"
#define ATOMIC_LOAD "%30 = OpAtomicLoad %u %20 %c1 %c0\n"

static void sums_go_in_every_direction(void **state) {
  (void)state;
  static const struct {
    const char *form;
    SpvOp opcode;
    uint32_t operand;
  } tour[] = {{"add", SpvOpAtomicIAdd, 1},          {"subtract", SpvOpAtomicISub, UINT32_MAX},
              {"increment", SpvOpAtomicIIncrement}, {"subtract", SpvOpAtomicISub, UINT32_MAX},
              {"add", SpvOpAtomicIAdd, 1},          {"increment", SpvOpAtomicIIncrement}};
  Fixture *fixture = start((Seed){"%30 = OpAtomicIIncrement %i %21 %c1 %c0\n"});
  for (size_t i = 0; i < LENGTH(tour); i++) {
    assert_refused(fixture, "form", REWRITE(decrement));
    assert_applies(fixture, "{'rewriteAtomic': {'atomic': {'id': 30}, 'form': '%s'}}",
                   tour[i].form);
    assert_int_equal(opcode_of(fixture->module, 30), tour[i].opcode);
    if (tour[i].operand) assert_constant(fixture, THE_ATOMIC(fixture), 3, tour[i].operand);
  }
  fixture_free(fixture);

  fixture =
      start((Seed){"%a = OpAccessChain %to_long %10 %c3\n"
                   "%30 = OpAtomicIDecrement %long %a %c1 %c0\n"});
  assert_keeps_results(fixture, REWRITE(add));
  assert_constant(fixture, THE_ATOMIC(fixture), 3, UINT64_MAX);
  assert_applies(fixture, "{'rewriteAtomic': {'atomic': {'id': 30}, 'form': 'decrement'}}");
  fixture_free(fixture);

  assert_gives((Seed){ADD, .shader = FRAGMENT}, REWRITE(subtract),
               "* = OpSNegate * %9\n%30 = OpAtomicISub");
  assert_blames((Seed){ADD}, REWRITE(increment), "form");
  assert_blames((Seed){ADD}, REWRITE(add), "form");
  assert_blames((Seed){ADD, .decorations = "OpDecorate %30 RelaxedPrecision\n"}, REWRITE(subtract),
                "atomic");
  assert_blames((Seed){"%a = OpAccessChain %to_f %10 %c2\n %30 = OpAtomicLoad %f %a %c1 %c0\n"},
                OR_ZERO, "atomic");
}

static void store_becomes_exchange(void **state) {
  (void)state;
  Seed seed = {"OpAtomicStore %20 %c1 %release %9\n"};
  Fixture *fixture = start(seed);
  Text step = {0};
  append_step(&step, fixture, "'rewriteAtomic': {'tag': 1, 'form': 'exchange', 'atomic'",
              SpvOpAtomicStore);
  assert_keeps_results(fixture, step.items);
  const Handle exchange = made_by(fixture, 1, SpvOpAtomicExchange);
  assert_constant(fixture, exchange, 2, 0x44);
  assert_false(facts_say(fixture->facts, result_at(fixture->module, exchange), FACT_DEFINED));
  assert_refused(fixture, "atomic", "%s", step.items);
  fixture_free(fixture);

  seed.decorations = "OpDecorate %10 NonReadable\n";
  fixture = start(seed);
  text_truncate(&step, 0);
  append_step(&step, fixture, "'rewriteAtomic': {'form': 'exchange', 'atomic'", SpvOpAtomicStore);
  assert_refused(fixture, "form", "%s", step.items);
  fixture_free(fixture);
  ARRAY_FREE(step);
}

static void every_neutral_operation_is_neutral(void **state) {
  (void)state;
  static const char *const operations[] = {
      "or_zero",      "xor_zero",  "and_ones",     "add_zero",    "subtract_zero",
      "umin_highest", "umax_zero", "smin_highest", "smax_lowest", "exchange_zero_for_zero"};
  /* The highest and the lowest number, read as signed and as unsigned. */
  static const char *const contents[] = {"OpNot %u %c0", "OpCopyObject %u %c0",
                                         "OpBitReverse %u %c1", "OpUDiv %u %ones %c2"};
  Text code = {0};
  Text step = {0};
  for (size_t i = 0; i < LENGTH(operations) * LENGTH(contents); i++) {
    code.count = step.count = 0;
    text_format(&code,
                "%%ones = OpNot %%u %%c0\n %%a = %s\n OpAtomicStore %%20 %%c1 %%c0 %%a\n"
                "%%30 = OpAtomicLoad %%u %%20 %%c1 %%acquire\n",
                contents[i % LENGTH(contents)]);
    text_format(&step,
                "{'rewriteAtomic': {'atomic': {'id': 30}, 'form': 'neutral', 'operation': '%s'}}",
                operations[i / LENGTH(contents)]);
    Fixture *fixture = start((Seed){code.items});
    assert_keeps_results(fixture, step.items);
    assert_int_not_equal(opcode_of(fixture->module, 30), SpvOpAtomicLoad);
    fixture_free(fixture);
  }
  ARRAY_FREE(code);
  ARRAY_FREE(step);
}

/* Outside Vulkan, only current validators object to a load that releases. */
static void a_failed_exchange_never_releases(void **state) {
  (void)state;
  Fixture *fixture = start((Seed){"%30 = OpAtomicLoad %u %20 %c1 %both\n", .target_env = "spv1.5"});
  assert_applies(fixture,
                 "{'rewriteAtomic': {'atomic': {'id': 30}, 'form': 'neutral', 'operation': "
                 "'exchange_zero_for_zero'}}");
  assert_constant(fixture, THE_ATOMIC(fixture), 3, 0x42);
  fixture_free(fixture);
}

static void load_writes_only_where_nothing_races(void **state) {
  (void)state;
  static const Seed refused[] = {
      {ATOMIC_LOAD "%31 = OpLoad %u %20\n"},
      {ATOMIC_LOAD "%31 = OpLoad %block %10\n"},
      {ATOMIC_LOAD "%31 = OpAtomicLoad %u %20 %c2 %c0\n"},
      {"%30 = OpAtomicLoad %u %20 %c2 %c0\n", .facts = IRRELEVANT_POINTEE},
      {"%30 = OpAtomicLoad %u %22 %c2 %c0\n", .callee = "%31 = OpLoad %u %25\n"},
      {"%30 = OpAtomicLoad %u %26 %c1 %c0\n %31 = OpLoad %image %13\n"},
      {"%30 = OpAtomicLoad %u %20 %c5 %volatile\n", .vulkan_model = true},
      {ATOMIC_LOAD, .decorations = "OpDecorate %10 Aliased\n"},
      {ATOMIC_LOAD, .decorations = "OpDecorate %10 Volatile\n"},
      {.dead = ATOMIC_LOAD, .decorations = "OpDecorate %10 NonWritable\n"},
      {ATOMIC_LOAD, .shader = VERTEX},
      {ATOMIC_LOAD, .shader = FRAGMENT},
      {ATOMIC_LOAD, .shader = MESH},
  };
  static const Seed accepted[] = {
      {ATOMIC_LOAD "%31 = OpLoad %i %21\n %32 = OpLoad %u %23\n", "%33 = OpLoad %u %20\n"},
      {"%30 = OpAtomicLoad %u %26 %c1 %c0\n"},
      {"%30 = OpAtomicLoad %u %22 %c2 %c0\n", .shader = MESH},
      {ATOMIC_LOAD, .shader = VERTEX, .facts = IRRELEVANT_POINTEE},
      {"%31 = OpLoad %u %20\n", ATOMIC_LOAD, .shader = FRAGMENT},
  };
  for (size_t i = 0; i < LENGTH(refused); i++) assert_blames(refused[i], OR_ZERO, "form");
  for (size_t i = 0; i < LENGTH(accepted); i++) {
    assert_gives(accepted[i], OR_ZERO, "%30 = OpAtomicOr");
  }
}

#define NEUTRAL(after)                                                                             \
  "{'addNeutralAtomic': {'tag': 1, 'beside': {'id': 30}, 'operation': 'or_zero', 'after': " #after \
  "}}"

static void plain_loads_and_new_writes_exclude_each_other(void **state) {
  (void)state;
  static const char *const writes[] = {OR_ZERO, NEUTRAL(true)};
  const char *load = "{'addLoad': {'before': {'id': 30}, 'pointer': {'from': {'id': 20}}}}";
  for (size_t i = 0; i < LENGTH(writes); i++) {
    Fixture *fixture = start((Seed){ATOMIC_LOAD});
    assert_keeps_results(fixture, writes[i]);
    assert_refused(fixture, "pointer", "%s", load);
    fixture_free(fixture);
    fixture = start((Seed){ATOMIC_LOAD});
    assert_applies(fixture, "%s", load);
    assert_false(try_step(fixture, "%s", writes[i]));
    fixture_free(fixture);
  }
}

static void every_rmw_becomes_a_loop(void **state) {
  (void)state;
  static const char *const names[] = {"Exchange", "IAdd", "ISub",       "SMin",
                                      "UMin",     "SMax", "UMax",       "And",
                                      "Or",       "Xor",  "IIncrement", "IDecrement"};
  Text code = {0};
  for (size_t i = 0; i < 2 * LENGTH(names); i++) {
    const char *name = names[i / 2];
    code.count = 0;
    text_format(&code, "%%a = %s %%u %%9\n %%30 = OpAtomic%s %%u %%20 %%c1 %%both %s\n",
                i % 2 ? "OpNot" : "OpCopyObject", name, strstr(name, "crement") ? "" : "%a");
    Fixture *fixture = start((Seed){code.items, .facts = ", {'idIsIrrelevant': {'resultId': 30}}"});
    assert_keeps_results(fixture, LOOP);
    const Handle attempt = made_by(fixture, 1, SpvOpAtomicCompareExchange);
    assert_int_equal(operand_of(fixture->module, 30, 0), result_at(fixture->module, attempt));
    assert_constant(fixture, attempt, 2, 0x48);
    assert_constant(fixture, attempt, 3, 0x42);
    assert_constant(fixture, made_by(fixture, 1, SpvOpAtomicLoad), 2, 0x42);
    fixture_free(fixture);
  }
  ARRAY_FREE(code);
}

#define COUNT_TO_THREE(predecessor)                                                  \
  "OpBranch %head\n %head = OpLabel\n %n = OpPhi %u %c0 %entry %next %" #predecessor \
  "\n %next = OpIAdd %u %n %c1\n %more = OpULessThan %bool %next %c3\n"

static void loop_fits_in_other_loops(void **state) {
  (void)state;
  static const char *const loops[] = {
      COUNT_TO_THREE(head) ADD
      "OpLoopMerge %end %head None\n OpBranchConditional %more %head %end\n %end = OpLabel\n",
      COUNT_TO_THREE(back) ADD
      "OpLoopMerge %end %back None\n OpBranchConditional %more %back %end\n"
      "%back = OpLabel\n OpBranch %head\n %end = OpLabel\n",
      COUNT_TO_THREE(back) "OpLoopMerge %end %back None\n OpBranch %back\n %back = OpLabel\n" ADD
                           "OpControlBarrier %c2 %c2 %c0\n OpBranchConditional %more %head %end\n "
                           "%end = OpLabel\n"};
  for (size_t i = 0; i < LENGTH(loops); i++) {
    Fixture *fixture = start((Seed){loops[i]});
    assert_keeps_results(fixture, LOOP);
    fixture_free(fixture);
  }
}

static void loop_must_branch_on_defined_values_and_reconverge(void **state) {
  (void)state;
  static const Seed only_when_dead[] = {
      {ADD, .shader = FRAGMENT},
      {ADD, .capabilities = "OpCapability GroupNonUniformVote\n"},
      {ADD, .capabilities = "OpExtension \"SPV_AMD_shader_ballot\"\n"},
      {ADD, .facts = IRRELEVANT_POINTEE},
      {"%30 = OpAtomicIAdd %u %20 %c1 %c0 %undefined\n"},
      {"%30 = OpAtomicIAdd %u %22 %c2 %c0 %9\n"},
      {"%30 = OpAtomicIAdd %u %26 %c1 %c0 %9\n"},
  };
  for (size_t i = 0; i < LENGTH(only_when_dead); i++) {
    Seed seed = only_when_dead[i];
    assert_blames(seed, LOOP, "form");
    seed.dead = seed.live;
    seed.live = NULL;
    Fixture *fixture = start(seed);
    assert_applies(fixture, LOOP);
    assert_int_equal(fixture->facts->dead_blocks.count, 3);
    fixture_free(fixture);
  }
  assert_gives((Seed){ADD, .shader = VERTEX}, LOOP, "OpLoopMerge");
  assert_gives((Seed){ADD, .shader = MESH}, LOOP, "OpLoopMerge");
  assert_blames((Seed){ATOMIC_LOAD}, LOOP, "form");
  assert_blames((Seed){ADD, .decorations = "OpDecorate %10 Volatile\n"}, LOOP, "form");
}

static void nothing_enters_a_loop_on_added_memory(void **state) {
  (void)state;
  static const char rmw[] =
      "{'addAtomicRmw': {'tag': %u, 'before': {%s}, 'pointer': {'from': {'tag': 7, 'part': 59}}, "
      "'opcode': 'OpAtomicIIncrement', 'scope': 2}}";
  static const char rewrite[] =
      "{'rewriteAtomic': {'tag': %u, 'atomic': {'tag': %u, 'part': %u}, 'form': '%s'}}";
  Fixture *fixture = start((Seed){0});
  assert_applies(fixture,
                 "{'addVariable': {'tag': 7, 'storageClass': 'Workgroup', 'type': 'u32'}}");
  assert_applies(fixture, rmw, 8, "'id': 9");
  assert_applies(fixture, rewrite, 1, 8, SpvOpAtomicIIncrement, "compare_exchange_loop");
  assert_refused(fixture, "before", rmw, 9, "'tag': 1, 'part': 230");
  assert_refused(fixture, "use",
                 "{'replaceIrrelevantId': {'use': {'instruction': {'tag': 1, 'part': 230}, "
                 "'operand': 5}, 'replacement': {'id': 9}}}");
  /* The first store reads undefined memory once it is an exchange. */
  assert_applies(fixture, rewrite, 2, 8, SpvOpAtomicStore, "exchange");
  assert_refused(fixture, "form", rewrite, 3, 2, SpvOpAtomicExchange, "compare_exchange_loop");
  fixture_free(fixture);
}

/* Neutral atomics. */

static void neutral_atomic_stays_on_the_ordered_side(void **state) {
  (void)state;
  const Seed acquires = {"%30 = OpAtomicIAdd %u %20 %c1 %acquire %9\n", .shader = FRAGMENT};
  const Seed releases = {"%30 = OpAtomicIAdd %u %26 %c1 %release %9\n", .shader = VERTEX};
  assert_gives(acquires, NEUTRAL(true), "OpAtomicIAdd * %20 * * %9\n* = OpAtomicOr * %20");
  assert_gives(releases, NEUTRAL(false), "OpAtomicOr * %26 * * *\n%30 = OpAtomicIAdd");
  assert_blames(acquires, NEUTRAL(false), "after");
  assert_blames(releases, NEUTRAL(true), "after");
  assert_blames((Seed){"%30 = OpAtomicExchange %u %22 %c2 %c0 %9\n"}, NEUTRAL(false), "after");
  assert_blames((Seed){ADD, .decorations = "OpDecorate %10 Volatile\n"}, NEUTRAL(true), "beside");
  assert_blames((Seed){"%30 = OpAtomicCompareExchange %u %20 %c1 %c0 %c0 %9 %9\n"
                       "%31 = OpLoad %u %20\n"},
                NEUTRAL(true), "beside");

  Fixture *fixture = start((Seed){ADD});
  assert_keeps_results(fixture, NEUTRAL(false));
  const Id result = result_at(fixture->module, made_by(fixture, 1, SpvOpAtomicOr));
  assert_true(facts_say(fixture->facts, result, FACT_IRRELEVANT));
  fixture_free(fixture);
}

/* Stronger orderings. */

#define STRENGTHEN \
  "{'strengthenOrdering': {'instruction': {'id': 30}, 'scope': %u, 'addedSemantics': %u}}"

static void ordering_only_grows(void **state) {
  (void)state;
  Fixture *fixture = start((Seed){"%30 = OpAtomicIAdd %u %22 %i2 %i0 %9\n", .shader = MESH});
  assert_refused(fixture, "scope", STRENGTHEN, SpvScopeSubgroup, 0x102);
  assert_refused(fixture, "scope", STRENGTHEN, SpvScopeCrossDevice, 0);
  assert_refused(fixture, "added_semantics", STRENGTHEN, SpvScopeWorkgroup, 0);
  assert_refused(fixture, "added_semantics", STRENGTHEN, SpvScopeWorkgroup, 0x110);
  assert_applies(fixture, STRENGTHEN, SpvScopeWorkgroup, 0x102);
  assert_applies(fixture, STRENGTHEN, SpvScopeDevice, 0x44);
  assert_constant(fixture, THE_ATOMIC(fixture), 1, SpvScopeDevice);
  assert_constant(fixture, THE_ATOMIC(fixture), 2, 0x148);
  assert_int_equal(numeric_of(fixture->module, operand_of(fixture->module, 30, 2)).kind, SIGNED);
  fixture_free(fixture);

  fixture = start((Seed){"%a = OpAccessChain %to_f %10 %c2\n %30 = OpAtomicLoad %f %a %c3 %c0\n",
                         .shader = VERTEX, .vulkan_model = true});
  assert_refused(fixture, "scope", STRENGTHEN, SpvScopeWorkgroup, 0);
  assert_refused(fixture, "scope", STRENGTHEN, SpvScopeDevice, 0);
  assert_refused(fixture, "added_semantics", STRENGTHEN, SpvScopeQueueFamily, 0x44);
  assert_refused(fixture, "added_semantics", STRENGTHEN, SpvScopeQueueFamily, 0x8000);
  assert_applies(fixture, STRENGTHEN, SpvScopeQueueFamily, 0x4042);
  fixture_free(fixture);
}

static void barriers_keep_their_execution_scope(void **state) {
  (void)state;
  static const SpvOp barriers[] = {SpvOpMemoryBarrier, SpvOpControlBarrier};
  for (uint32_t i = 0; i < LENGTH(barriers); i++) {
    Fixture *fixture =
        start((Seed){"OpMemoryBarrier %c2 %release\n OpControlBarrier %c2 %i2 %release\n"});
    Text step = {0};
    append_step(&step, fixture,
                "'strengthenOrdering': {'scope': 1, 'addedSemantics': 258, 'instruction'",
                barriers[i]);
    assert_keeps_results(fixture, step.items);
    const Handle barrier = definition_of(fixture->module, 9) + 1 + i;
    if (i) assert_constant(fixture, barrier, 0, SpvScopeWorkgroup);
    assert_constant(fixture, barrier, i, SpvScopeDevice);
    assert_constant(fixture, barrier, i + 1, 0x148);
    ARRAY_FREE(step);
    fixture_free(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(promotes_one_access_or_all),
      cmocka_unit_test(promotes_through_parameters_and_selects),
      cmocka_unit_test(promotion_respects_the_memory),
      cmocka_unit_test(helper_invocations_keep_their_loads),
      cmocka_unit_test(promotion_keeps_visibility_and_volatile),
      cmocka_unit_test(sums_go_in_every_direction),
      cmocka_unit_test(store_becomes_exchange),
      cmocka_unit_test(every_neutral_operation_is_neutral),
      cmocka_unit_test(load_writes_only_where_nothing_races),
      cmocka_unit_test(plain_loads_and_new_writes_exclude_each_other),
      cmocka_unit_test(every_rmw_becomes_a_loop),
      cmocka_unit_test(loop_fits_in_other_loops),
      cmocka_unit_test(loop_must_branch_on_defined_values_and_reconverge),
      cmocka_unit_test(nothing_enters_a_loop_on_added_memory),
      cmocka_unit_test(neutral_atomic_stays_on_the_ordered_side),
      cmocka_unit_test(ordering_only_grows),
      cmocka_unit_test(barriers_keep_their_execution_scope),
      cmocka_unit_test(a_failed_exchange_never_releases),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
