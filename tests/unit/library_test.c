/* The public header's functions. tests/cli/test_install.py checks them against the program. */
#include <string.h>

#include "base/file.h"
#include "fuzz/corpus/corpus.h"
#include "fuzz/library/spvmorph.h"
#include "ir/encoding.h"
#include "ir/module.h"
#include "tests/support/fixture.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A compute shader whose body defines %result, a float, which it then stores. */
#define SHADER(body)                                                                             \
  "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" "     \
  "OpExecutionMode %main LocalSize 1 1 1 OpDecorate %block BufferBlock "                         \
  "OpMemberDecorate %block 0 Offset 0 OpDecorate %buffer DescriptorSet 0 "                       \
  "OpDecorate %buffer Binding 0 %void = OpTypeVoid %signature = OpTypeFunction %void "           \
  "%int = OpTypeInt 32 0 %float = OpTypeFloat 32 %block = OpTypeStruct %float "                  \
  "%to_block = OpTypePointer Uniform %block %to_float = OpTypePointer Uniform %float "           \
  "%buffer = OpVariable %to_block Uniform %zero = OpConstant %int 0 %a = OpConstant %float 0.7 " \
  "%b = OpConstant %float 1e8 %main = OpFunction %void None %signature %entry = OpLabel "        \
  "%out = OpAccessChain %to_float %buffer %zero " body                                           \
  " OpStore %out %result OpReturn "                                                              \
  "OpFunctionEnd"

static const char quotient[] = SHADER("%result = OpFDiv %float %a %b");

static void assert_says(const SpvmorphError *error, const char *words) {
  if (!strstr(error->message, words)) fail_msg("no \"%s\" in \"%s\"", words, error->message);
}

static SpvmorphVariant *fuzz_text(const char *assembly, uint32_t steps) {
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  SpvmorphError error;
  options.steps = steps;
  SpvmorphVariant *variant = spvmorph_fuzz(assembly, strlen(assembly), &options, &error);
  if (!variant) fail_msg("%s", error.message);
  return variant;
}

static void assert_same_words(const SpvmorphVariant *variant, const SpvmorphVariant *other) {
  size_t counts[2] = {0};
  const uint32_t *words[] = {spvmorph_words(variant, &counts[0]),
                             spvmorph_words(other, &counts[1])};
  assert_int_equal(counts[0], counts[1]);
  assert_memory_equal(words[0], words[1], counts[0] * sizeof(uint32_t));
}

static SpvmorphVerdict compare_variants(const SpvmorphVariant *variant,
                                        const SpvmorphVariant *output, SpvmorphError *why) {
  size_t count = 0;
  const uint32_t *words = spvmorph_words(output, &count);
  return spvmorph_compare(variant, words, count, why);
}

static void variants_of_builtin_seeds_replay_and_raise_no_alarm(void **state) {
  (void)state;
  size_t same = 0;
  for (size_t i = 0; i < builtin_seed_count; i++) {
    SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
    options.seed = i;
    options.steps = 30;
    options.facts = builtin_seeds[i].facts;
    options.has_scratch_buffer = i % 2 == 0;
    options.scratch_set = 3;
    SpvmorphError error;
    SpvmorphVariant *variant =
        spvmorph_fuzz(builtin_seeds[i].module, builtin_seeds[i].module_size, &options, &error);
    if (!variant) fail_msg("%s: %s", builtin_seeds[i].name, error.message);
    size_t size = 0;
    const uint8_t *sequence = spvmorph_sequence(variant, &size);
    SpvmorphVariant *again = spvmorph_replay(sequence, size, NULL);
    assert_same_words(variant, again);
    assert_int_equal(spvmorph_step_count(again), 30);
    assert_string_equal(spvmorph_target_env(again), spvmorph_target_env(variant));
    const SpvmorphVerdict verdict = compare_variants(variant, again, &error);
    if (verdict > SPVMORPH_UNKNOWN) fail_msg("%s: %s", builtin_seeds[i].name, error.message);
    same += verdict == SPVMORPH_SAME;
    spvmorph_free(variant);
    spvmorph_free(again);
  }
  assert_true(same > builtin_seed_count / 2);
}

static void replay_reads_json_and_refuses_what_is_no_whole_sequence(void **state) {
  (void)state;
  Text json = {0};
  Error ignored;
  SpvmorphError error;
  assert_true(
      file_read(TESTS_FOLDER "/compatibility/stripes.transformations_json", &json, &ignored));
  SpvmorphVariant *variant = spvmorph_replay(json.items, json.count, &error);
  assert_true(spvmorph_step_count(variant) > 0);
  size_t size = 0;
  const uint8_t *sequence = spvmorph_sequence(variant, &size);
  assert_null(spvmorph_replay(sequence, size - 1, &error));
  assert_says(&error, "truncated");
  assert_null(spvmorph_replay("{}", 2, &error));
  assert_says(&error, "no seed module");
  spvmorph_free(variant);
  ARRAY_FREE(json);
}

static void assert_options_refused(SpvmorphOptions *options, const char *words) {
  SpvmorphError error;
  assert_null(spvmorph_fuzz(quotient, strlen(quotient), options, &error));
  assert_says(&error, words);
  *options = (SpvmorphOptions)SPVMORPH_DEFAULT_OPTIONS;
}

static void bad_options_are_named(void **state) {
  (void)state;
  SpvmorphOptions options = {0};
  assert_options_refused(&options, "SPVMORPH_DEFAULT_OPTIONS");
  options.size += 8;
  assert_options_refused(&options, "newer release");
  options.target_env = "vulkan9";
  assert_options_refused(&options, "target_env: ");
  options.validator_flags = LIST("lenient");
  assert_options_refused(&options, "validator_flags: ");
  options.facts = "{";
  assert_options_refused(&options, "facts: ");
  options.facts = "{\"fact\": [{\"blockIsDeadFact\": {\"blockId\": 999}}]}";
  assert_options_refused(&options, "999");
  options.only = LIST("add_load", "%s");
  assert_options_refused(&options, "only: unknown kind '%s'");
  options.only = options.except = LIST("add_load");
  assert_options_refused(&options, "no kind to use");
  options.allowed_capabilities = LIST("Int65");
  assert_options_refused(&options, "unknown capability 'Int65'");
  options.has_scratch_buffer = 1;
  assert_options_refused(&options, "scratch");
}

static void null_arguments_are_safe(void **state) {
  (void)state;
  SpvmorphError error;
  size_t size = 1;
  assert_null(spvmorph_fuzz(NULL, 8, NULL, &error));
  assert_says(&error, "the module is empty");
  assert_null(spvmorph_fuzz("void main", 9, NULL, NULL));
  SpvmorphVariant *by_default = spvmorph_fuzz(quotient, strlen(quotient), NULL, NULL);
  assert_int_equal(spvmorph_step_count(by_default), 100);
  spvmorph_free(by_default);
  assert_null(spvmorph_replay(NULL, 8, &error));
  assert_says(&error, "the sequence is empty");
  assert_null(spvmorph_shrink(NULL, NULL, NULL, &error));
  assert_says(&error, "the variant is null");
  assert_null(spvmorph_words(NULL, &size));
  assert_null(spvmorph_sequence(NULL, NULL));
  assert_null(spvmorph_target_env(NULL));
  assert_int_equal(size + spvmorph_step_count(NULL), 0);
  assert_int_equal(spvmorph_compare(NULL, NULL, 0, NULL), SPVMORPH_UNKNOWN);
  spvmorph_free(NULL);
}

static void assert_verdict(const char *seed, const char *output, SpvmorphVerdict verdict,
                           const char *words) {
  SpvmorphVariant *variants[] = {fuzz_text(seed, 10), fuzz_text(output, 0)};
  SpvmorphError why;
  assert_int_equal(compare_variants(variants[0], variants[1], &why), verdict);
  assert_says(&why, words);
  spvmorph_free(variants[0]);
  spvmorph_free(variants[1]);
}

static void only_a_real_difference_from_a_defined_seed_is_different(void **state) {
  (void)state;
  const char *sum = SHADER("%result = OpFAdd %float %a %b");
  assert_verdict(quotient, quotient, SPVMORPH_SAME, "");
  assert_verdict(quotient, sum, SPVMORPH_DIFFERENT, "set 0, binding 0, offset 0");
  assert_verdict(SHADER("%sum = OpFAdd %float %a %b %result = OpFSub %float %sum %b"),
                 SHADER("%result = OpCopyObject %float %a"), SPVMORPH_UNKNOWN, "float-only");
  assert_verdict(SHADER("%result = OpUndef %float"), sum, SPVMORPH_UNKNOWN,
                 "no result to compare with");
}

static void an_invalid_output_is_told_from_a_newer_one(void **state) {
  (void)state;
  SpvmorphVariant *variant = fuzz_text(quotient, 10);
  SpvmorphError why;
  Words output = {0};
  size_t count = 0;
  const uint32_t *words = spvmorph_words(variant, &count);
  ARRAY_APPEND(output, words, count);
  assert_int_equal(spvmorph_compare(variant, NULL, 0, &why), SPVMORPH_INVALID);
  assert_says(&why, "empty");
  assert_int_equal(spvmorph_compare(variant, words + 1, count - 1, &why), SPVMORPH_INVALID);
  assert_says(&why, "magic number");
  assert_int_equal(spvmorph_compare(variant, words, count - 1, &why), SPVMORPH_INVALID);
  assert_says(&why, "truncated");
  output.items[HEADER_WORDS + 1] = SpvCapabilityKernel;
  assert_int_equal(spvmorph_compare(variant, output.items, count, &why), SPVMORPH_INVALID);
  assert_says(&why, "Kernel");
  output.items[HEADER_WORDS + 1] = 8190;
  assert_int_equal(spvmorph_compare(variant, output.items, count, &why), SPVMORPH_UNKNOWN);
  assert_says(&why, "newer than");
  ARRAY_FREE(output);
  spvmorph_free(variant);
}

static int has_opcode(const uint32_t *words, size_t count, void *opcode) {
  for (size_t at = HEADER_WORDS; at < count; at += words[at] >> 16) {
    if ((words[at] & 0xFFFF) == *(const uint32_t *)opcode) return 1;
  }
  return 0;
}

static void shrinking_gives_a_variant_of_its_own(void **state) {
  (void)state;
  /* Any one step of this kind makes a branch. */
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  options.only = (const char *const[]){"split_block", NULL};
  SpvmorphVariant *variant = spvmorph_fuzz(quotient, strlen(quotient), &options, NULL);
  SpvmorphError error;
  uint32_t opcode = SpvOpImageRead;
  assert_null(spvmorph_shrink(variant, NULL, NULL, &error));
  assert_says(&error, "the predicate is null");
  assert_null(spvmorph_shrink(variant, has_opcode, &opcode, &error));
  assert_says(&error, "not interesting");
  opcode = SpvOpBranch;
  SpvmorphVariant *small = spvmorph_shrink(variant, has_opcode, &opcode, &error);
  assert_int_equal(spvmorph_step_count(variant), 100);
  spvmorph_free(variant);
  assert_int_equal(spvmorph_step_count(small), 1);
  size_t count = 0;
  const uint32_t *words = spvmorph_words(small, &count);
  assert_true(has_opcode(words, count, &opcode));
  spvmorph_free(small);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(variants_of_builtin_seeds_replay_and_raise_no_alarm),
      cmocka_unit_test(replay_reads_json_and_refuses_what_is_no_whole_sequence),
      cmocka_unit_test(bad_options_are_named),
      cmocka_unit_test(null_arguments_are_safe),
      cmocka_unit_test(only_a_real_difference_from_a_defined_seed_is_different),
      cmocka_unit_test(an_invalid_output_is_told_from_a_newer_one),
      cmocka_unit_test(shrinking_gives_a_variant_of_its_own),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
