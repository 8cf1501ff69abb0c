/* add_wide_or_float_atomic and add_image_atomic. */
#include "tests/support/stage_seed.h"

#define OPERATION(type)                                                                    \
  "'operation': {'opcode': 'OpAtomic%s', 'scope': 1, 'value': {'literal': {'type': '" type \
  "'}}}}"                                                                                  \
  "}"
#define ON_MEMBER(member, type)                                                     \
  "{'addWideOrFloatAtomic': {'before': {'id': %u}, 'pointer': {'from': {'id': 10}," \
  "'index': [{'literal': {'type': 'u32', 'bits': " #member "}}]}," OPERATION(type)
#define WIDE ON_MEMBER(2, "u64")
#define FLOAT ON_MEMBER(3, "f32")
#define SHARED_VARIABLE(type) \
  "{'addVariable': {'tag': 1, 'storageClass': 'Workgroup', 'type': '" type "'}}"
#define ON_SHARED(type)                                                                     \
  "{'addWideOrFloatAtomic': {'before': {'id': 42}, 'pointer': {'from': {'tag': 1, 'part': " \
  "59}}," OPERATION(type)
#define TEXEL "{'addImageAtomic': {'before': {'id': %u}, 'image': {'id': %u}," OPERATION("u32")

#define INT64_ATOMICS "OpCapability Int64Atomics"
#define FLOAT_ADD \
  "OpCapability AtomicFloat32AddEXT\n OpExtension \"SPV_EXT_shader_atomic_float_add\""
#define WIDE_CODE "%p = OpAccessChain %buffer_long %10 %two\n %r = OpAtomicLoad %long %p %one %zero"
#define FLOAT_CODE \
  "%p = OpAccessChain %buffer_f %10 %three\n %r = OpAtomicFAddEXT %f %p %one %zero %half"

static void test_wide_atomics_need_a_like_one_under_vulkan(void **state) {
  (void)state;
  for (TestStage stage = COMPUTE; stage <= MESH; stage++) {
    Fixture *fixture = start_stage((StageSeed){stage, true, INT64_ATOMICS, .code = WIDE_CODE});
    assert_applies(fixture, WIDE, DEAD, "SMax");
    assert_contains(fixture, "* = OpAtomicSMax * * * * *\n%40 = OpNot");
    assert_refused(fixture, "operation", WIDE, DEAD, "FAddEXT");
    assert_refused(fixture, "pointer", WIDE, LIVE, "SMax");
    assert_refused(fixture, "pointer", FLOAT, DEAD, "Exchange");
    if (stage == COMPUTE || stage == MESH) {
      assert_applies(fixture, SHARED_VARIABLE("u64"));
      assert_refused(fixture, "pointer", ON_SHARED("u64"), "IAdd");
    }
    fixture_free(fixture);
  }
  const StageSeed without[] = {{COMPUTE, true}, {COMPUTE, true, INT64_ATOMICS}};
  for (size_t i = 0; i < LENGTH(without); i++) {
    Fixture *fixture = start_stage(without[i]);
    assert_refused(fixture, "pointer", WIDE, DEAD, "SMax");
    fixture_free(fixture);
  }
}

static void test_a_capability_is_enough_outside_vulkan(void **state) {
  (void)state;
  Fixture *fixture = start_stage((StageSeed){COMPUTE, true, INT64_ATOMICS, .target_env = "spv1.4"});
  assert_applies(fixture, SHARED_VARIABLE("u64"));
  assert_applies(fixture, ON_SHARED("u64"), "IAdd");
  assert_contains(fixture, "OpAtomicStore * * * *\n* = OpAtomicIAdd * * * * *\n%42 = OpNot");
  fixture_free(fixture);
}

static void test_an_allowed_capability_counts_once_it_is_declared(void **state) {
  (void)state;
  Fixture *fixture = start_stage((StageSeed){MESH, true, .allowed = "Int64Atomics"});
  assert_applies(fixture, SHARED_VARIABLE("u64"));
  assert_refused(fixture, "pointer", ON_SHARED("u64"), "UMin");
  assert_applies(fixture, "{'addCapability': {'capability': 'Int64Atomics'}}");
  assert_applies(fixture, ON_SHARED("u64"), "UMin");
  assert_applies(fixture, WIDE, DEAD, "UMin");
  fixture_free(fixture);
}

static void test_each_family_of_float_atomics_stands_alone(void **state) {
  (void)state;
  Fixture *fixture = start_stage(
      (StageSeed){COMPUTE, false, FLOAT_ADD, .code = FLOAT_CODE, .facts = IRRELEVANT_POINTEE(10)});
  assert_applies(fixture, FLOAT, LIVE, "FAddEXT");
  assert_refused(fixture, "operation", FLOAT, LIVE, "FMinEXT");
  assert_refused(fixture, "operation", FLOAT, LIVE, "Exchange");
  assert_refused(fixture, "operation", FLOAT, LIVE, "IAdd");
  fixture_free(fixture);
}

static void test_a_float_sum_is_not_taken_to_be_defined(void **state) {
  (void)state;
  Fixture *fixture = start_stage((StageSeed){COMPUTE, false, FLOAT_ADD, .target_env = "spv1.4"});
  assert_applies(fixture, SHARED_VARIABLE("f32"));
  assert_applies(fixture, ON_SHARED("f32"), "FAddEXT");
  const Handle sum =
      instruction_at(fixture->module, definition_of(fixture->module, LIVE))->previous;
  assert_true(facts_say(fixture->facts, result_at(fixture->module, sum), FACT_IRRELEVANT));
  assert_false(facts_say(fixture->facts, result_at(fixture->module, sum), FACT_DEFINED));
  fixture_free(fixture);
}

static void test_texels(void **state) {
  (void)state;
  for (TestStage stage = COMPUTE; stage <= MESH; stage++) {
    Fixture *fixture = start_stage((StageSeed){stage});
    assert_applies(fixture, TEXEL, DEAD, IMAGE, "SMin");
    assert_contains(fixture, "* = OpImageTexelPointer * %13 * *\n* = OpAtomicSMin");
    assert_refused(fixture, "before", TEXEL, LIVE, IMAGE, "SMin");
    assert_refused(fixture, "image", TEXEL, DEAD, READ_ONLY_IMAGE, "SMin");
    assert_refused(fixture, "image", TEXEL, DEAD, UNUSED_IMAGE, "SMin");
    assert_refused(fixture, "image", TEXEL, DEAD, BUFFER, "SMin");
    assert_refused(fixture, "operation", TEXEL, DEAD, IMAGE, "FAddEXT");
    fixture_free(fixture);
  }
}

static void test_a_live_texel_is_the_first_of_an_irrelevant_image(void **state) {
  (void)state;
  Fixture *fixture = start_stage((StageSeed){COMPUTE, .facts = IRRELEVANT_POINTEE(13)});
  assert_applies(fixture,
                 "{'addImageAtomic': {'tag': 1, 'before': {'id': 42}, 'image': {'id': 13},"
                 "'coordinate': {'literal': {'type': 'i32x2', 'bits': 9}}," OPERATION("u32"),
                 "Xor");
  const Handle pointer = made_by(fixture, 1, SpvOpImageTexelPointer);
  const Bits coordinate = facts_bits_of(fixture->facts, operand_at(fixture->module, pointer, 1));
  assert_true(coordinate.known && coordinate.bits == 0);
  fixture_free(fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_wide_atomics_need_a_like_one_under_vulkan),
      cmocka_unit_test(test_a_capability_is_enough_outside_vulkan),
      cmocka_unit_test(test_an_allowed_capability_counts_once_it_is_declared),
      cmocka_unit_test(test_each_family_of_float_atomics_stands_alone),
      cmocka_unit_test(test_a_float_sum_is_not_taken_to_be_defined),
      cmocka_unit_test(test_texels),
      cmocka_unit_test(test_a_live_texel_is_the_first_of_an_irrelevant_image),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
