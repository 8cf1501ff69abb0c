/* The public header's functions. tests/cli/test_install.py checks them against the program. */
#include <string.h>

#include "base/file.h"
#include "fuzz/api/include/spvmorph.h"
#include "fuzz/engine/builtin_seeds.h"
#include "ir/encoding.h"
#include "ir/module.h"
#include "tests/support/fixture.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A compute shader whose body defines %result, a float, which it then stores. */
#define SHADER(body) SHADER_WITH("", body)
#define SHADER_WITH(constants, body)                                                             \
  "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" "     \
  "OpExecutionMode %main LocalSize 1 1 1 OpDecorate %block BufferBlock "                         \
  "OpMemberDecorate %block 0 Offset 0 OpDecorate %buffer DescriptorSet 0 "                       \
  "OpDecorate %buffer Binding 0 %void = OpTypeVoid %signature = OpTypeFunction %void "           \
  "%int = OpTypeInt 32 0 %float = OpTypeFloat 32 %block = OpTypeStruct %float "                  \
  "%to_block = OpTypePointer Uniform %block %to_float = OpTypePointer Uniform %float "           \
  "%buffer = OpVariable %to_block Uniform %zero = OpConstant %int 0 %a = OpConstant %float 0.7 " \
  "%b = OpConstant %float 1e8 " constants                                                        \
  " %main = OpFunction %void None %signature %entry = OpLabel "                                  \
  "%out = OpAccessChain %to_float %buffer %zero " body                                           \
  " OpStore %out %result OpReturn "                                                              \
  "OpFunctionEnd"

static const char quotient[] = SHADER("%result = OpFDiv %float %a %b");

static void assert_says(const SpvmorphError *error, const char *words) {
  if (!strstr(error->message, words)) fail_msg("no \"%s\" in \"%s\"", words, error->message);
}

static SpvmorphVariant *fuzz_with(const char *assembly, const SpvmorphOptions *options) {
  SpvmorphError error;
  SpvmorphVariant *variant = spvmorph_fuzz(assembly, strlen(assembly), options, &error);
  if (!variant) fail_msg("%s", error.message);
  return variant;
}

static SpvmorphVariant *fuzz_text(const char *assembly, uint32_t steps) {
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  options.steps = steps;
  return fuzz_with(assembly, &options);
}

static SpvmorphVariant *replay_variant(const SpvmorphVariant *variant) {
  size_t size = 0;
  const uint8_t *sequence = spvmorph_sequence(variant, &size);
  return spvmorph_replay(sequence, size, NULL);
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
    SpvmorphVariant *again = replay_variant(variant);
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
  options.size -= 1;
  assert_options_refused(&options, "SPVMORPH_DEFAULT_OPTIONS");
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

/* As programs that were compiled against release 0.1.0 have them. */
typedef struct {
  size_t size;
  uint64_t seed;
  uint32_t steps;
  int has_scratch_buffer;
  uint32_t scratch_set, scratch_binding;
  const char *target_env;
  const char *const *validator_flags;
  const char *facts;
  const char *const *only;
  const char *const *except;
  const char *const *allowed_capabilities;
} FirstOptions;

static void options_of_the_first_release_get_the_later_defaults(void **state) {
  (void)state;
  const FirstOptions first = {sizeof first, 5, 40, .target_env = "vulkan1.1",
                              .allowed_capabilities = LIST("Int64")};
  SpvmorphOptions with_junk_behind;
  memset(&with_junk_behind, 0xFF, sizeof with_junk_behind);
  memcpy(&with_junk_behind, &first, sizeof first);
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  options.seed = first.seed;
  options.steps = first.steps;
  options.target_env = first.target_env;
  options.allowed_capabilities = first.allowed_capabilities;
  SpvmorphVariant *variants[] = {fuzz_with(quotient, &with_junk_behind),
                                 fuzz_with(quotient, &options)};
  size_t sizes[2] = {0};
  const uint8_t *sequences[] = {spvmorph_sequence(variants[0], &sizes[0]),
                                spvmorph_sequence(variants[1], &sizes[1])};
  assert_int_equal(sizes[0], sizes[1]);
  assert_memory_equal(sequences[0], sequences[1], sizes[0]);
  spvmorph_free(variants[0]);
  spvmorph_free(variants[1]);
}

static void only_inexact_steps_rewrite_a_float_that_an_output_depends_on(void **state) {
  (void)state;
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  options.only = LIST("rewrite_instruction");
  options.steps = 1;
  SpvmorphVariant *exact = fuzz_with(quotient, &options);
  assert_int_equal(spvmorph_step_count(exact), 0);
  options.inexact = 2;
  SpvmorphVariant *inexact = fuzz_with(quotient, &options);
  assert_int_equal(spvmorph_step_count(inexact), 1);
  SpvmorphVariant *again = replay_variant(inexact);
  assert_same_words(inexact, again);
  assert_in_range(compare_variants(inexact, again, NULL), SPVMORPH_SAME, SPVMORPH_UNKNOWN);
  spvmorph_free(exact);
  spvmorph_free(inexact);
  spvmorph_free(again);
}

static void the_sequence_records_that_inputs_are_supplied(void **state) {
  (void)state;
  for (size_t supplied = 0; supplied < 2; supplied++) {
    SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
    options.steps = 0;
    options.inputs_supplied = supplied;
    SpvmorphVariant *variant = fuzz_with(quotient, &options);
    size_t size = 0;
    const uint8_t *bytes = spvmorph_sequence(variant, &size);
    Text contents = {0};
    text_append(&contents, (const char *)bytes, size);
    Sequence sequence = {0};
    uint64_t seed_hash = 0;
    Error error;
    assert_true(sequence_decode(&sequence, &contents, &seed_hash, &error));
    assert_int_equal(sequence.inputs_supplied, supplied);
    sequence_free(&sequence);
    ARRAY_FREE(contents);
    spvmorph_free(variant);
  }
}

/* No built-in seed has this constant. */
enum { DONORS_MARK = 0x5EED1234 };
static const char marked_donor[] = SHADER_WITH(
    "%mark = OpConstant %int 0x5EED1234",
    "%old = OpLoad %float %out %bits = OpBitcast %int %old %mixed = OpBitwiseXor %int %bits %mark "
    "%result = OpConvertUToF %float %mixed");

static bool has_mark(const SpvmorphVariant *variant) {
  size_t count = 0;
  const uint32_t *words = spvmorph_words(variant, &count);
  while (count && words[count - 1] != DONORS_MARK) count--;
  return count != 0;
}

static SpvmorphVariant *donate(const SpvmorphDonors *donors) {
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  options.only = LIST("donate_function");
  options.steps = 2;
  options.donors = donors;
  return fuzz_with(quotient, &options);
}

static void assert_donation(const SpvmorphDonors *donors, size_t steps, bool is_marked) {
  SpvmorphVariant *variant = donate(donors);
  assert_int_equal(spvmorph_step_count(variant), steps);
  assert_int_equal(has_mark(variant), is_marked);
  spvmorph_free(variant);
}

static void donors_take_the_place_of_the_builtin_seeds(void **state) {
  (void)state;
  SpvmorphDonors *donors = spvmorph_donors_create();
  assert_donation(NULL, 2, false);
  assert_donation(donors, 0, false);
  assert_true(spvmorph_donors_add(donors, marked_donor, strlen(marked_donor), NULL));
  assert_donation(donors, 2, true);
  spvmorph_donors_free(donors);
  donors = spvmorph_donors_create();
  assert_true(spvmorph_donors_add_builtin(donors, NULL));
  assert_donation(donors, 2, false);
  spvmorph_donors_free(donors);
}

static void a_variant_outlives_its_donors_and_they_their_bytes(void **state) {
  (void)state;
  SpvmorphDonors *donors = spvmorph_donors_create();
  char *bytes = copy_string(marked_donor);
  assert_true(spvmorph_donors_add(donors, bytes, strlen(bytes), NULL));
  free(bytes);
  SpvmorphVariant *variant = donate(donors);
  spvmorph_donors_free(donors);
  SpvmorphVariant *again = replay_variant(variant);
  assert_true(has_mark(again));
  assert_int_equal(compare_variants(variant, again, NULL), SPVMORPH_SAME);
  spvmorph_free(variant);
  spvmorph_free(again);
}

static void a_bad_donor_is_explained_and_not_added(void **state) {
  (void)state;
  const char invalid[] = SHADER("%result = OpIAdd %float %a %b");
  const BuiltinSeed *seed = builtin_seeds;
  const struct {
    const void *bytes;
    size_t size;
    const char *words;
  } cases[] = {{NULL, 8, "the donor is empty"},
               {invalid, 0, "the donor is empty"},
               {invalid, SIZE_MAX, "the donor has more than"},
               {invalid, strlen(invalid), "not a valid module"},
               {seed->module, seed->module_size - 4, "truncated"}};
  SpvmorphDonors *donors = spvmorph_donors_create();
  SpvmorphError error;
  for (size_t i = 0; i < LENGTH(cases); i++) {
    assert_false(spvmorph_donors_add(donors, cases[i].bytes, cases[i].size, &error));
    assert_says(&error, cases[i].words);
  }
  assert_donation(donors, 0, false);
  spvmorph_donors_free(donors);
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
  assert_false(spvmorph_donors_add(NULL, quotient, strlen(quotient), &error));
  assert_says(&error, "the set of donors is null");
  assert_false(spvmorph_donors_add_builtin(NULL, NULL));
  spvmorph_donors_free(NULL);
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

static void an_image_outside_its_block_is_invalid(void **state) {
  (void)state;
  static const char fetch[] =
      "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %1 \"main\"\n"
      "OpExecutionMode %1 LocalSize 1 1 1 OpDecorate %2 DescriptorSet 0 OpDecorate %2 Binding 0\n"
      "%void = OpTypeVoid %action = OpTypeFunction %void %int = OpTypeInt 32 1\n"
      "%pair = OpTypeVector %int 2 %texel = OpTypeVector %int 4 %corner = OpConstantNull %pair\n"
      "%image = OpTypeImage %int 2D 0 0 0 1 Unknown %to = OpTypePointer UniformConstant %image\n"
      "%2 = OpVariable %to UniformConstant %1 = OpFunction %void None %action %3 = OpLabel\n"
      "%4 = OpLoad %image %2 OpBranch %5 %5 = OpLabel %6 = OpLoad %image %2\n"
      "%7 = OpImageFetch %texel %6 %corner OpReturn OpFunctionEnd\n";
  SpvmorphOptions options = SPVMORPH_DEFAULT_OPTIONS;
  options.steps = 0;
  SpvmorphVariant *variant = spvmorph_fuzz(fetch, strlen(fetch), &options, NULL);
  size_t count = 0;
  const uint32_t *words = spvmorph_words(variant, &count);
  Words output = {0};
  ARRAY_APPEND(output, words, count);
  SpvmorphError why;
  assert_int_equal(spvmorph_compare(variant, output.items, count, &why), SPVMORPH_SAME);
  /* The fetch's image comes before its coordinate and two more instructions. */
  assert_int_equal(output.items[count - 4], 6);
  output.items[count - 4] = 4;
  assert_int_equal(spvmorph_compare(variant, output.items, count, &why), SPVMORPH_INVALID);
  assert_says(&why, "outside the block");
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
  options.only = LIST("split_block");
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
      cmocka_unit_test(options_of_the_first_release_get_the_later_defaults),
      cmocka_unit_test(only_inexact_steps_rewrite_a_float_that_an_output_depends_on),
      cmocka_unit_test(the_sequence_records_that_inputs_are_supplied),
      cmocka_unit_test(donors_take_the_place_of_the_builtin_seeds),
      cmocka_unit_test(a_variant_outlives_its_donors_and_they_their_bytes),
      cmocka_unit_test(a_bad_donor_is_explained_and_not_added),
      cmocka_unit_test(null_arguments_are_safe),
      cmocka_unit_test(only_a_real_difference_from_a_defined_seed_is_different),
      cmocka_unit_test(an_invalid_output_is_told_from_a_newer_one),
      cmocka_unit_test(an_image_outside_its_block_is_invalid),
      cmocka_unit_test(shrinking_gives_a_variant_of_its_own),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
