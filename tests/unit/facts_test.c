/* Loading the six facts, their queries, and the analysis of which values are surely defined. */
#include "facts/facts.h"

#include "tests/support/fixture.h"

#define DEAD(id) "{'blockIsDeadFact': {'blockId': " #id "}}"
#define POINTEE(id) "{'pointeeValueIsIrrelevantFact': {'pointerId': " #id "}}"
#define IRRELEVANT(id) "{'idIsIrrelevant': {'resultId': " #id "}}"
#define LIVE_SAFE(id) "{'functionIsLivesafeFact': {'functionId': " #id "}}"
#define SYNONYM(a, b, index)                                                  \
  "{'dataSynonymFact': {'data1': {'object': " #a "}, 'data2': {'object': " #b \
  ", "                                                                        \
  "'index': [" index "]}}}"
#define UNIFORM(binding, index, words)                                               \
  "{'constantUniformFact': {'uniformBufferElementDescriptor': {'binding': " #binding \
  ","                                                                                \
  "'index': [" index "]}, 'constantWord': [" words "]}}"

/* A compute shader unless `entry_point` is given. `body` follows the entry block's label, %2. */
typedef struct {
  const char *entry_point, *decorations, *globals, *body, *functions, *facts;
} Shader;

static const char layout[] =
    "OpDecorate %pair ArrayStride 4 OpDecorate %Buffer Block\n"
    "OpMemberDecorate %Buffer 0 Offset 0 OpMemberDecorate %Buffer 1 Offset 4\n"
    "OpDecorate %3 DescriptorSet 0 OpDecorate %3 Binding 0 OpDecorate %Uniforms Block\n"
    "OpMemberDecorate %Uniforms 0 Offset 0 OpMemberDecorate %Uniforms 1 Offset 8\n"
    "OpDecorate %4 DescriptorSet 0 OpDecorate %4 Binding 1\n";

/* %3 is a storage buffer, %4 a uniform buffer, %5 and %6 are the constants 1 and 2. */
static const char declarations[] =
    "%void = OpTypeVoid %bool = OpTypeBool %uint = OpTypeInt 32 0 %int = OpTypeInt 32 1\n"
    "%ulong = OpTypeInt 64 0 %float = OpTypeFloat 32 %uvec2 = OpTypeVector %uint 2\n"
    "%zero = OpConstant %uint 0 %5 = OpConstant %uint 1 %6 = OpConstant %uint 2\n"
    "%maybe = OpSpecConstantTrue %bool %undef = OpUndef %uint\n"
    "%pair = OpTypeArray %uint %6 %Buffer = OpTypeStruct %uint %pair\n"
    "%Uniforms = OpTypeStruct %uint %ulong %s_Buffer = OpTypePointer StorageBuffer %Buffer\n"
    "%s_pair = OpTypePointer StorageBuffer %pair %s_uint = OpTypePointer StorageBuffer %uint\n"
    "%u_Uniforms = OpTypePointer Uniform %Uniforms %u_uint = OpTypePointer Uniform %uint\n"
    "%f_uint = OpTypePointer Function %uint %f_uvec2 = OpTypePointer Function %uvec2\n"
    "%w_uint = OpTypePointer Workgroup %uint %p_uint = OpTypePointer Private %uint\n"
    "%3 = OpVariable %s_Buffer StorageBuffer %4 = OpVariable %u_Uniforms Uniform\n"
    "%action = OpTypeFunction %void %by_value = OpTypeFunction %uint %uint\n"
    "%by_pointer = OpTypeFunction %void %f_uint\n";

static const char *or_empty(const char *text) { return text ? text : ""; }

static Setup setup_of(Shader shader, Text *text) {
  const char *compute = "GLCompute %1 \"main\" OpExecutionMode %1 LocalSize 2 1 1";
  text_format(text,
              "; Version: 1.3\nOpCapability Shader OpCapability Int64\n"
              "OpCapability VariablePointers %%glsl = OpExtInstImport \"GLSL.std.450\"\n"
              "OpMemoryModel Logical GLSL450 OpEntryPoint %s\n%s\n%s%s%s\n"
              "%%1 = OpFunction %%void None %%action %%2 = OpLabel\n%s\nOpReturn OpFunctionEnd\n%s",
              shader.entry_point ? shader.entry_point : compute, or_empty(shader.decorations),
              layout, declarations, or_empty(shader.globals), or_empty(shader.body),
              or_empty(shader.functions));
  return (Setup){.assembly = text->items, .facts = shader.facts};
}

static Fixture *start(Shader shader) {
  Text text = {0};
  Fixture *fixture = fixture_start(setup_of(shader, &text));
  ARRAY_FREE(text);
  return fixture;
}

static Fixture *start_with(Shader shader, const char *facts) {
  shader.facts = facts;
  return start(shader);
}

static void assert_fails(Shader shader, const char *facts, const char *cause) {
  Text text = {0};
  shader.facts = facts;
  assert_setup_fails(setup_of(shader, &text), cause);
  ARRAY_FREE(text);
}

/* Dead blocks, irrelevant values and live-safe functions. */

static const Shader branches = {
    .body =
        "OpBranch %10 %10 = OpLabel OpSelectionMerge %14 None OpBranchConditional %maybe %11 %13\n"
        "%11 = OpLabel OpBranch %12 %12 = OpLabel OpBranch %14 %13 = OpLabel OpBranch %14\n"
        "%14 = OpLabel %15 = OpFunctionCall %void %16",
    .functions = "%16 = OpFunction %void None %action %17 = OpLabel OpReturn OpFunctionEnd"};

static void dead_block_covers_what_it_dominates(void **state) {
  (void)state;
  Fixture *fixture = start_with(branches, DEAD(11) "," DEAD(12));
  for (Id label = 10; label <= 14; label++) {
    assert_int_equal(facts_say(fixture->facts, label, FACT_DEAD), label == 11 || label == 12);
  }
  assert_int_equal(fixture->facts->dead_blocks.count, 2);
  fixture_free(fixture);
  assert_fails(branches, DEAD(2), "block %2 always runs");
  assert_fails(branches, DEAD(10), "block %10 always runs");
  assert_fails(branches, DEAD(11) "," DEAD(13), "not all its successors are dead");
}

static void irrelevant_constant_has_no_known_bits(void **state) {
  (void)state;
  Fixture *fixture = start_with(branches, IRRELEVANT(5) "," LIVE_SAFE(16));
  assert_true(facts_say(fixture->facts, 5, FACT_IRRELEVANT));
  assert_false(facts_bits_of(fixture->facts, 5).known);
  assert_int_equal(facts_bits_of(fixture->facts, 6).bits, 2);
  assert_true(facts_say(fixture->facts, 16, FACT_LIVE_SAFE));
  assert_false(facts_say(fixture->facts, 1, FACT_LIVE_SAFE));
  fixture_free(fixture);
}

static void id_must_exist_and_be_of_the_right_sort(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {DEAD(999), "no id %999"},
      {POINTEE(0), "no id %0"},
      {IRRELEVANT(4294967295), "no id %4294967295"},
      {LIVE_SAFE(999), "no id %999"},
      {SYNONYM(5, 999, ""), "no id %999"},
      {DEAD(5), "%5 is not a block: it is made by OpConstant"},
      {POINTEE(5), "%5 is not a pointer"},
      {IRRELEVANT(3), "%3 is not a value other than a pointer"},
      {IRRELEVANT(15), "%15 is not a value"},
      {IRRELEVANT(16), "%16 is not a value"},
      {LIVE_SAFE(17), "%17 is not a function"},
      {DEAD(11) ", {}", "fact[1] {}: it states nothing"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) assert_fails(branches, cases[i][0], cases[i][1]);
}

/* Irrelevant pointees. */

static const Shader chains = {
    .body =
        "%10 = OpAccessChain %s_uint %3 %zero %i = OpLoad %uint %10\n"
        "%11 = OpAccessChain %s_pair %3 %5 %12 = OpAccessChain %s_uint %11 %zero\n"
        "%13 = OpInBoundsAccessChain %s_uint %3 %5 %zero %14 = OpAccessChain %s_uint %11 %5\n"
        "%15 = OpAccessChain %s_uint %11 %i %16 = OpCopyObject %s_uint %15\n"
        "%17 = OpAccessChain %s_uint %3 %5 %i %18 = OpSelect %s_uint %maybe %10 %12"};

/* `expected` lists the pointers of `chains` whose pointees the fact makes irrelevant. */
static void assert_covers(const char *fact, const char *expected) {
  Fixture *fixture = start_with(chains, fact);
  Text covered = {0};
  for (Id id = 3; id <= 18; id = id == 3 ? 10 : id + 1) {
    if (facts_pointee_is_irrelevant(fixture->facts, id, (Path){0})) {
      text_format(&covered, "%s%u", covered.count ? " " : "", id);
    }
  }
  assert_string_equal(text_string(&covered), expected);
  ARRAY_FREE(covered);
  fixture_free(fixture);
}

static void pointee_covers_its_own_memory_and_no_more(void **state) {
  (void)state;
  assert_covers(POINTEE(3), "3 10 11 12 13 14 15 16 17");
  assert_covers(POINTEE(11), "11 12 13 14 15 16 17");
  assert_covers(POINTEE(12), "12 13");
  assert_covers(POINTEE(10), "10");
  /* With a run-time index or a choice, nothing is known about any one element. */
  assert_covers(POINTEE(15), "15 16");
  assert_covers(POINTEE(16), "15 16");
  assert_covers(POINTEE(18), "18");
}

static void pointee_is_asked_about_by_path(void **state) {
  (void)state;
  Fixture *fixture = start_with(chains, POINTEE(14));
  assert_true(facts_pointee_is_irrelevant(fixture->facts, 3, (Path){2, {1, 1}}));
  assert_true(facts_pointee_is_irrelevant(fixture->facts, 11, (Path){1, {1}}));
  assert_false(facts_pointee_is_irrelevant(fixture->facts, 11, (Path){1, {0}}));
  assert_false(facts_pointee_is_irrelevant(fixture->facts, 11, (Path){1, {UNKNOWN_INDEX}}));
  fixture_free(fixture);
}

static void irrelevant_parameter_needs_irrelevant_arguments(void **state) {
  (void)state;
  const Shader calls = {
      .body =
          "%10 = OpVariable %f_uint Function OpSelectionMerge %end None\n"
          "OpBranchConditional %maybe %11 %end\n"
          "%11 = OpLabel %12 = OpFunctionCall %void %callee %10 OpBranch %end %end = OpLabel",
      .functions =
          "%callee = OpFunction %void None %by_pointer %13 = OpFunctionParameter %f_uint\n"
          "%entry = OpLabel OpReturn OpFunctionEnd"};
  assert_fails(calls, POINTEE(13), "call %12 passes %10 for %13");
  fixture_free(start_with(calls, POINTEE(13) "," POINTEE(10)));
  fixture_free(start_with(calls, POINTEE(13) "," DEAD(11)));
}

static void doubts_are_warnings(void **state) {
  (void)state;
  Fixture *fixture = start_with(chains, POINTEE(11) "," POINTEE(10) ", {'idEquationFact': {}}");
  const char *warnings = text_string(&fixture->warnings);
  assert_true(starts_with(warnings,
                          "facts: fact[1]: the seed has plain accesses to the shared "
                          "memory at %10"));
  assert_true(ends_with(warnings, "\nfacts: fact[2]: idEquationFact is ignored\n"));
  assert_true(facts_pointee_is_irrelevant(fixture->facts, 10, (Path){0}));
  fixture_free(fixture);
}

/* Synonyms and uniforms. */

static const Shader values = {
    .decorations = "OpDecorate %15 RelaxedPrecision",
    .globals = "%17 = OpConstant %int 2 %18 = OpUndef %uint %19 = OpConstantComposite %uvec2 %5 %6",
    .body =
        "%p = OpAccessChain %u_uint %4 %zero %10 = OpLoad %uint %p %11 = OpCopyObject %uint %10\n"
        "%12 = OpBitcast %int %10 %13 = OpCompositeConstruct %uvec2 %5 %10\n"
        "%14 = OpBitcast %float %10 %15 = OpCopyObject %uint %10"};

static Synonymy synonymy(const Fixture *fixture, Id value, Id other, Path path) {
  return facts_synonymy(fixture->facts, value, &(Part){other, path});
}

static void synonyms_are_transitive_and_know_their_signs(void **state) {
  (void)state;
  Fixture *fixture =
      start_with(values, SYNONYM(10, 11, "") "," SYNONYM(12, 13, "1") "," SYNONYM(11, 12, ""));
  assert_int_equal(synonymy(fixture, 11, 10, (Path){0}), SYNONYMS_OF_ONE_TYPE);
  assert_int_equal(synonymy(fixture, 10, 12, (Path){0}), SYNONYMS_OF_OTHER_SIGN);
  assert_int_equal(synonymy(fixture, 10, 13, (Path){1, {1}}), SYNONYMS_OF_ONE_TYPE);
  assert_int_equal(synonymy(fixture, 12, 13, (Path){1, {1}}), SYNONYMS_OF_OTHER_SIGN);
  assert_int_equal(synonymy(fixture, 10, 13, (Path){1, {0}}), NOT_SYNONYMS);
  assert_int_equal(synonymy(fixture, 10, 13, (Path){0}), NOT_SYNONYMS);
  assert_int_equal(synonymy(fixture, 10, 6, (Path){0}), NOT_SYNONYMS);
  fixture_free(fixture);
}

static void synonym_of_a_constant_has_its_bits(void **state) {
  (void)state;
  Fixture *fixture = start_with(values, SYNONYM(10, 11, "") "," SYNONYM(11, 6, ""));
  assert_int_equal(facts_bits_of(fixture->facts, 10).bits, 2);
  assert_int_equal(synonymy(fixture, 10, 17, (Path){0}), SYNONYMS_OF_OTHER_SIGN);
  assert_int_equal(synonymy(fixture, 5, 17, (Path){0}), NOT_SYNONYMS);
  fixture_free(fixture);
  fixture_free(start_with(values, SYNONYM(6, 19, "1")));
}

static void impossible_synonyms_are_refused(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"{'dataSynonymFact': {'data1': {'object': 5}}}", "needs both data1 and data2"},
      {SYNONYM(10, 14, ""), "differ in more than signedness"},
      {SYNONYM(10, 13, ""), "differ in more than signedness"},
      {SYNONYM(10, 13, "2"), "no part of %13"},
      {SYNONYM(10, 13, "0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0"), "17 indices are more than"},
      {SYNONYM(10, 15, ""), "only one of %10 and %15 has RelaxedPrecision"},
      {SYNONYM(10, 18, ""), "%18 is not a defined value"},
      {SYNONYM(10, 11, "") "," IRRELEVANT(11), "%11 is irrelevant"},
      {SYNONYM(10, 5, "") "," SYNONYM(10, 17, ""), "%10 and %17 equal different constants"},
      {SYNONYM(6, 19, "0"), "%6 and %19 equal different constants"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) assert_fails(values, cases[i][0], cases[i][1]);
}

static void uniforms_have_their_bits(void **state) {
  (void)state;
  Fixture *fixture = start_with(values, UNIFORM(1, "1", "7, 1") "," UNIFORM(1, "1", "7, 1"));
  assert_int_equal(facts_uniform_bits(fixture->facts, &(Part){4, {1, {1}}}).bits, 0x100000007);
  assert_false(facts_uniform_bits(fixture->facts, &(Part){4, {1, {0}}}).known);
  fixture_free(fixture);
  assert_fails(values, "{'constantUniformFact': {}}", "uniformBufferElementDescriptor is missing");
  assert_fails(values, UNIFORM(1, "0", "1") "," UNIFORM(1, "0", "2"), "another value");
}

static void assert_uniforms_kept(Shader shader, const char *facts, uint32_t kept,
                                 const char *warning) {
  Fixture *fixture = start_with(shader, facts);
  assert_int_equal(fixture->facts->uniforms.count, kept);
  assert_non_null(strstr(text_string(&fixture->warnings), warning));
  fixture_free(fixture);
}

static void uniforms_that_do_not_fit_are_ignored(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {UNIFORM(0, "0", "1"), "no uniform buffer at set 0, binding 0"},
      {UNIFORM(9, "0", "1"), "no uniform buffer at set 0, binding 9"},
      {UNIFORM(1, "", "1"), "no scalar in %4"},
      {UNIFORM(1, "2", "1"), "no scalar in %4"},
      {UNIFORM(1, "1", "1"), "a 64-bit scalar takes 2 constantWord, not 1"},
      {UNIFORM(1, "0", "1") "," UNIFORM(1, "2", "1"), "may have been renumbered"},
  };
  for (size_t i = 0; i < LENGTH(cases); i++) {
    assert_uniforms_kept(values, cases[i][0], 0, cases[i][1]);
  }
  assert_uniforms_kept(values, UNIFORM(9, "0", "1") "," UNIFORM(1, "0", "1"), 1, "binding 9");
  const Shader aliased = {.decorations = "OpDecorate %b DescriptorSet 0 OpDecorate %b Binding 1",
                          .globals = "%b = OpVariable %u_Uniforms Uniform"};
  assert_uniforms_kept(aliased, UNIFORM(1, "0", "1"), 0, "several variables have set 0, binding 1");
}

/* Definedness. Ids in the 100s must count as surely defined, and those in the 200s must not. */

static void assert_definedness(Shader shader) {
  Fixture *fixture = start(shader);
  for (Id id = 100; id < 300; id++) {
    if (type_of(fixture->module, id) && facts_say(fixture->facts, id, FACT_DEFINED) != (id < 200)) {
      fail_msg("%%%u %s as defined", id, id < 200 ? "does not count" : "counts");
    }
  }
  fixture_free(fixture);
}

static void arithmetic_must_be_total(void **state) {
  (void)state;
  assert_definedness((Shader){
      .decorations = "OpDecorate %spec SpecId 0",
      .globals = "%c31 = OpConstant %uint 31 %c32 = OpConstant %uint 32 %7 = OpConstant %uint 3\n"
                 "%ones = OpConstant %uint 0xFFFFFFFF %spec = OpSpecConstant %uint 1\n"
                 "%200 = OpConstantComposite %uvec2 %5 %undef",
      .body = "%p = OpAccessChain %u_uint %4 %zero %100 = OpLoad %uint %p\n"
              "%101 = OpShiftLeftLogical %uint %100 %c31 %201 = OpShiftLeftLogical %uint %5 %c32\n"
              "%202 = OpShiftRightLogical %uint %5 %100 %203 = OpShiftLeftLogical %uint %5 %spec\n"
              "%102 = OpUDiv %uint %100 %6 %204 = OpUDiv %uint %5 %zero\n"
              "%205 = OpUMod %uint %5 %100 %206 = OpSDiv %uint %100 %ones\n"
              "%207 = OpSRem %uint %100 %6 %208 = OpUDiv %uint %100 %7\n"
              "%103 = OpIMul %uint %100 %spec %209 = OpIMul %uint %zero %undef\n"
              "%210 = OpSelect %uint %maybe %5 %201 %104 = OpCompositeConstruct %uvec2 %5 %100\n"
              "%105 = OpVectorShuffle %uvec2 %104 %104 3 0\n"
              "%211 = OpVectorShuffle %uvec2 %104 %104 0 0xFFFFFFFF\n"
              "%212 = OpVectorExtractDynamic %uint %104 %100\n"
              "%213 = OpBitFieldUExtract %uint %100 %c31 %c31\n"
              "%106 = OpExtInst %uint %glsl UMin %100 %6\n"
              "%214 = OpExtInst %uint %glsl UClamp %100 %6 %5",
      .facts = IRRELEVANT(7)});
}

static void floats_must_be_finite(void **state) {
  (void)state;
  assert_definedness((Shader){
      .globals = "%vec2 = OpTypeVector %float 2 %100 = OpConstant %float 0x1.fffffep+127\n"
                 "%200 = OpConstant %float -0x1p+128 %201 = OpConstant %float 0x1.8p+128\n"
                 "%202 = OpConstantComposite %vec2 %100 %201 %101 = OpConstant %uint 0x7F800000",
      .body = "%102 = OpConvertUToF %float %6 %103 = OpFOrdLessThan %bool %100 %102\n"
              "%203 = OpFMul %float %100 %102 %204 = OpConvertFToU %uint %100\n"
              "%205 = OpBitcast %float %101 %206 = OpFOrdEqual %bool %201 %201"});
}

static void undefined_values_spread_through_phis(void **state) {
  (void)state;
  assert_definedness((Shader){
      .body = "OpBranch %loop %loop = OpLabel %100 = OpPhi %uint %zero %2 %101 %loop\n"
              "%200 = OpPhi %uint %zero %2 %201 %loop %201 = OpPhi %uint %zero %2 %202 %loop\n"
              "%202 = OpPhi %uint %undef %2 %5 %loop %101 = OpIAdd %uint %100 %5\n"
              "%102 = OpULessThan %bool %101 %6 OpLoopMerge %end %loop None\n"
              "OpBranchConditional %102 %loop %end %end = OpLabel"});
}

static void variables_must_be_initialized_on_every_path(void **state) {
  (void)state;
  assert_definedness((Shader){
      .globals = "%given = OpVariable %p_uint Private %5 %bare = OpVariable %p_uint Private",
      .body = "%late = OpVariable %f_uint Function %sometimes = OpVariable %f_uint Function\n"
              "%spoilt = OpVariable %f_uint Function %5 %half = OpVariable %f_uvec2 Function\n"
              "%copy = OpVariable %f_uint Function %5 %never = OpVariable %f_uint Function\n"
              "%100 = OpLoad %uint %given %200 = OpLoad %uint %bare\n"
              "%201 = OpLoad %uint %late OpStore %late %5 %101 = OpLoad %uint %late\n"
              "%lane = OpAccessChain %f_uint %half %zero OpStore %lane %5\n"
              "%202 = OpLoad %uvec2 %half OpCopyMemory %copy %never %203 = OpLoad %uint %copy\n"
              "OpSelectionMerge %end None OpBranchConditional %maybe %then %end\n"
              "%then = OpLabel OpStore %sometimes %5 %102 = OpLoad %uint %sometimes\n"
              "%alias = OpCopyObject %f_uint %spoilt OpStore %alias %200 OpBranch %end\n"
              "%end = OpLabel %204 = OpLoad %uint %sometimes %205 = OpLoad %uint %spoilt\n"
              "%103 = OpLoad %uint %late"});
}

static void calls_pass_on_what_is_undefined(void **state) {
  (void)state;
  assert_definedness((Shader){
      .body = "%in = OpVariable %f_uint Function %5 %out = OpVariable %f_uint Function\n"
              "%spoilt = OpVariable %f_uint Function %5 %a = OpFunctionCall %void %read %in\n"
              "%b = OpFunctionCall %void %may_write %out %c = OpFunctionCall %void %spoil %spoilt\n"
              "%100 = OpLoad %uint %in %200 = OpLoad %uint %out %201 = OpLoad %uint %spoilt\n"
              "%101 = OpFunctionCall %uint %good %100 %202 = OpFunctionCall %uint %mixed %5\n"
              "%203 = OpFunctionCall %uint %mixed %200",
      .functions =
          "%read = OpFunction %void None %by_pointer %r = OpFunctionParameter %f_uint\n"
          "%l1 = OpLabel %102 = OpLoad %uint %r OpReturn OpFunctionEnd\n"
          "%may_write = OpFunction %void None %by_pointer %w = OpFunctionParameter %f_uint\n"
          "%l2 = OpLabel %204 = OpLoad %uint %w OpSelectionMerge %l4 None\n"
          "OpBranchConditional %maybe %l3 %l4 %l3 = OpLabel OpStore %w %5 %103 = OpLoad %uint %w\n"
          "OpBranch %l4 %l4 = OpLabel OpReturn OpFunctionEnd\n"
          "%spoil = OpFunction %void None %by_pointer %s = OpFunctionParameter %f_uint\n"
          "%l5 = OpLabel OpStore %s %undef OpReturn OpFunctionEnd\n"
          "%good = OpFunction %uint None %by_value %104 = OpFunctionParameter %uint\n"
          "%l6 = OpLabel OpReturnValue %104 OpFunctionEnd\n"
          "%mixed = OpFunction %uint None %by_value %205 = OpFunctionParameter %uint\n"
          "%l7 = OpLabel OpReturnValue %205 OpFunctionEnd"});
}

static void relaxed_precision_is_not_enough(void **state) {
  (void)state;
  assert_definedness(
      (Shader){.decorations = "OpDecorate %200 RelaxedPrecision OpDecorate %low RelaxedPrecision\n"
                              "OpMemberDecorate %Uniforms 0 RelaxedPrecision\n"
                              "OpDecorate %group RelaxedPrecision %group = OpDecorationGroup\n"
                              "OpGroupDecorate %group %204 OpDecorate %element RelaxedPrecision",
               .body = "%low = OpVariable %f_uint Function %5 %200 = OpIAdd %uint %5 %6\n"
                       "%201 = OpIAdd %uint %200 %6 %202 = OpLoad %uint %low\n"
                       "%member = OpAccessChain %u_uint %4 %zero %203 = OpLoad %uint %member\n"
                       "%204 = OpIAdd %uint %5 %6 %100 = OpIAdd %uint %5 %6\n"
                       "%element = OpAccessChain %s_uint %3 %zero %205 = OpLoad %uint %element"});
}

#define MEMBER "%10 = OpAccessChain %s_uint %3 %zero\n"

static void shared_memory_is_defined_only_in_buffers(void **state) {
  (void)state;
  assert_definedness((Shader){.globals = "%shared = OpVariable %w_uint Workgroup",
                              .body = MEMBER
                              "%100 = OpLoad %uint %10 %101 = OpAtomicIAdd %uint %10 %5 %zero %5\n"
                              "OpStore %shared %5 %200 = OpLoad %uint %shared\n"
                              "%201 = OpAtomicIAdd %uint %shared %6 %zero %5"});
  assert_definedness(
      (Shader){.entry_point = "Fragment %1 \"main\" OpExecutionMode %1 OriginUpperLeft",
               .body = MEMBER "%100 = OpLoad %uint %10 %200 = OpAtomicIAdd %uint %10 %5 %zero %5\n"
                              "%201 = OpAtomicLoad %uint %10 %5 %zero"});
}

static void buffer_is_spoilt_by_any_doubtful_write(void **state) {
  (void)state;
#define LOAD MEMBER "%200 = OpLoad %uint %10\n"
  assert_definedness((Shader){.body = LOAD "OpAtomicStore %10 %5 %zero %undef"});
  assert_definedness((Shader){.body = LOAD "%p = OpSelect %s_uint %maybe %10 %10 OpStore %p %5"});
  assert_definedness((Shader){.body = LOAD, .facts = POINTEE(10)});
  assert_definedness((Shader){.decorations = "OpDecorate %3 Aliased", .body = LOAD});
  assert_definedness(
      (Shader){.decorations = "OpDecorate %twin DescriptorSet 0 OpDecorate %twin Binding 0",
               .globals = "%twin = OpVariable %s_Buffer StorageBuffer",
               .body = LOAD});
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(dead_block_covers_what_it_dominates),
      cmocka_unit_test(irrelevant_constant_has_no_known_bits),
      cmocka_unit_test(id_must_exist_and_be_of_the_right_sort),
      cmocka_unit_test(pointee_covers_its_own_memory_and_no_more),
      cmocka_unit_test(pointee_is_asked_about_by_path),
      cmocka_unit_test(irrelevant_parameter_needs_irrelevant_arguments),
      cmocka_unit_test(doubts_are_warnings),
      cmocka_unit_test(synonyms_are_transitive_and_know_their_signs),
      cmocka_unit_test(synonym_of_a_constant_has_its_bits),
      cmocka_unit_test(impossible_synonyms_are_refused),
      cmocka_unit_test(uniforms_have_their_bits),
      cmocka_unit_test(uniforms_that_do_not_fit_are_ignored),
      cmocka_unit_test(arithmetic_must_be_total),
      cmocka_unit_test(floats_must_be_finite),
      cmocka_unit_test(undefined_values_spread_through_phis),
      cmocka_unit_test(variables_must_be_initialized_on_every_path),
      cmocka_unit_test(calls_pass_on_what_is_undefined),
      cmocka_unit_test(relaxed_precision_is_not_enough),
      cmocka_unit_test(shared_memory_is_defined_only_in_buffers),
      cmocka_unit_test(buffer_is_spoilt_by_any_doubtful_write),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
