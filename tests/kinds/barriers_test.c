/* add_memory_barrier and add_control_barrier. */
#include "tests/support/stage_seed.h"

#define MEMORY "{'addMemoryBarrier': {'before': {'id': %u}, 'scope': %u, 'semantics': %u}}"
#define CONTROL                                                                     \
  "{'addControlBarrier': {'before': {'id': %u}, 'executionScope': %u, 'scope': %u," \
  "'semantics': %u}}"

enum { FENCE = 0x48, SCOPE_COUNT = 7 };

static void test_memory_barriers_follow_the_stage(void **state) {
  (void)state;
  for (TestStage stage = COMPUTE; stage <= MESH; stage++) {
    Fixture *fixture = start_stage((StageSeed){stage});
    assert_applies(fixture, MEMORY, LIVE, SpvScopeDevice, FENCE);
    assert_contains(fixture, "OpMemoryBarrier * *\n%42 = OpNot");
    if (stage == COMPUTE || stage == MESH) {
      assert_applies(fixture, MEMORY, LIVE, SpvScopeWorkgroup, FENCE);
    } else {
      assert_refused(fixture, "scope", MEMORY, LIVE, SpvScopeWorkgroup, FENCE);
    }
    assert_refused(fixture, "semantics", MEMORY, LIVE, SpvScopeDevice, 0);
    assert_refused(fixture, "semantics", MEMORY, LIVE, SpvScopeDevice, 0x8);
    assert_refused(fixture, "semantics", MEMORY, LIVE, SpvScopeInvocation, FENCE);
    fixture_free(fixture);
  }
}

static void test_control_barriers_are_for_dead_blocks(void **state) {
  (void)state;
  for (TestStage stage = COMPUTE; stage <= MESH; stage++) {
    Fixture *fixture = start_stage((StageSeed){stage});
    assert_refused(fixture, "before", CONTROL, LIVE, SpvScopeWorkgroup, SpvScopeDevice, 0);
    assert_refused(fixture, "execution_scope", CONTROL, DEAD, SpvScopeDevice, SpvScopeDevice, 0);
    if (stage == COMPUTE || stage == MESH) {
      assert_applies(fixture, CONTROL, DEAD, SpvScopeWorkgroup, SpvScopeDevice, FENCE);
      assert_contains(fixture, "OpControlBarrier * * *\n%40 = OpNot");
    } else {
      assert_refused(fixture, "execution_scope", CONTROL, DEAD, SpvScopeWorkgroup, SpvScopeDevice,
                     FENCE);
    }
    fixture_free(fixture);
  }
}

static void test_vulkan_promises_subgroups_only_to_compute_shaders(void **state) {
  (void)state;
  static const char widen[] = "{'strengthenOrdering': {'instruction': {'id': 50}, 'scope': 3}}";
  for (unsigned i = 0; i < 8; i++) {
    const bool universal = i % 2;
    Fixture *fixture = start_stage((StageSeed){i / 2, .target_env = universal ? "spv1.4" : NULL,
                                               .code = "%50 = OpAtomicLoad %u %20 %four %zero"});
    const bool promised = universal || i / 2 == COMPUTE;
    assert_int_equal(try_step(fixture, MEMORY, LIVE, SpvScopeSubgroup, FENCE), promised);
    assert_int_equal(try_step(fixture, CONTROL, DEAD, SpvScopeSubgroup, SpvScopeDevice, 0),
                     promised);
    assert_int_equal(try_step(fixture, widen), promised);
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

static void test_old_fragment_shaders_have_no_control_barrier(void **state) {
  (void)state;
  Fixture *fixture = fixture_start((Setup){
      "; Version: 1.2\n OpCapability Shader\n OpMemoryModel Logical GLSL450\n"
      "OpEntryPoint Fragment %main \"main\"\n OpExecutionMode %main OriginUpperLeft\n"
      "%void = OpTypeVoid\n %type = OpTypeFunction %void\n %bool = OpTypeBool\n"
      "%true = OpConstantTrue %bool\n %main = OpFunction %void None %type\n %entry = OpLabel\n"
      "OpSelectionMerge %6 None\n OpBranchConditional %true %6 %5\n %5 = OpLabel\n"
      "%40 = OpLogicalNot %bool %true\n OpBranch %6\n %6 = OpLabel\n OpReturn\n OpFunctionEnd\n",
      "spv1.2", "{'blockIsDeadFact': {'blockId': 5}}"});
  assert_refused(fixture, "before", CONTROL, DEAD, SpvScopeSubgroup, SpvScopeDevice, 0);
  assert_applies(fixture, MEMORY, DEAD, SpvScopeDevice, 0);
  fixture_free(fixture);
}

static void test_all_that_applies_is_valid(void **state) {
  (void)state;
  static const uint32_t semantics[] = {0,     0x2,   0x10,  0x40,  0x42,
                                       0x104, 0x110, 0x288, 0x948, 0x8048};
  for (unsigned i = 0; i < 8; i++) {
    Fixture *fixture = start_stage((StageSeed){i / 2, .target_env = i % 2 ? "spv1.4" : NULL});
    uint32_t applied = 0;
    for (uint32_t j = 0; j < SCOPE_COUNT * LENGTH(semantics); j++) {
      const uint32_t scope = j % SCOPE_COUNT;
      applied += try_step(fixture, MEMORY, LIVE, scope, semantics[j / SCOPE_COUNT]);
      for (uint32_t execution = 0; execution < SCOPE_COUNT; execution++) {
        applied += try_step(fixture, CONTROL, DEAD, execution, scope, semantics[j / SCOPE_COUNT]);
      }
    }
    assert_true(applied >= (i % 2 || i / 2 == COMPUTE ? 15 : 3));
    assert_valid(fixture);
    fixture_free(fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_memory_barriers_follow_the_stage),
      cmocka_unit_test(test_control_barriers_are_for_dead_blocks),
      cmocka_unit_test(test_old_fragment_shaders_have_no_control_barrier),
      cmocka_unit_test(test_all_that_applies_is_valid),
      cmocka_unit_test(test_vulkan_promises_subgroups_only_to_compute_shaders),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
