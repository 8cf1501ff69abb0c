#include <signal.h>
#include <string.h>

#include "fuzz/targets/signature.h"
#include "fuzz/targets/stack.h"
#include "run/vulkan/resident_driver.h"
#include "tests/support/fixture.h"
#include "tests/support/lavapipe.h"

static const char shader[] =
    "OpCapability Shader\n"
    "OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint GLCompute %main \"main\"\n"
    "OpExecutionMode %main LocalSize 1 1 1\n"
    "%void = OpTypeVoid\n"
    "%int = OpTypeInt 32 1\n"
    "%any = OpConstant %int 0\n"
    "%type = OpTypeFunction %void\n"
    "%main = OpFunction %void None %type\n"
    "%start = OpLabel\n"
    "OpReturn\n"
    "OpFunctionEnd\n";

/* The verdict, or -1 if there was no driver. */
static int run_source(const char *source, const char *fault, VulkanOptions options) {
  if (!use_current_lavapipe() && !use_system_lavapipe()) skip();
  setenv("VK_LAYER_PATH", VULKAN_FOLDER, true);
  setenv("VK_INSTANCE_LAYERS", "VK_LAYER_SPVMORPH_faulty", true);
  setenv("SPVMORPH_FAULT", fault, true);
  Fixture *fixture = fixture_start((Setup){source});
  const Handle entry_point = section_start(fixture->module, SECTION_ENTRY_POINTS);
  Inputs inputs = {0};
  Outcome outcome = {0};
  Error error;
  Text json = {0};
  text_format(&json, "{}");
  assert_true(inputs_parse(&inputs, &json, &error));
  const bool ran =
      run_vulkan(fixture->module, entry_point, &inputs, options, &outcome, NULL, &error);
  const int verdict = ran ? (int)outcome.verdict : -1;
  ARRAY_FREE(json);
  outcome_free(&outcome);
  inputs_free(&inputs);
  fixture_free(fixture);
  return verdict;
}

static int run_with_fault(const char *fault, VulkanOptions options) {
  return run_source(shader, fault, options);
}

static Signature crash_of(const char *fault, int signal) {
  Postmortem death;
  assert_int_equal(run_with_fault(fault, (VulkanOptions){.postmortem = &death}), VERDICT_CRASH);
  assert_int_equal(death.signal, signal);
  assert_string_equal(death.activity, "creating the pipeline");
  return crash_signature(0, death.output, death.stack);
}

static void a_crash_leaves_the_drivers_frames(void **state) {
  (void)state;
  const Signature signature = crash_of("segfault", SIGSEGV);
  assert_true(starts_with(signature.text, "crash in libfaulty_layer.so+0x"));
  assert_string_equal(signature.text, crash_of("segfault", SIGSEGV).text);
  assert_string_not_equal(signature.text, crash_of("abort", SIGABRT).text);
}

static void the_drivers_frames_get_names_from_its_file(void **state) {
  (void)state;
  Postmortem death;
  run_with_fault("segfault", (VulkanOptions){.postmortem = &death});
  Text stack = {0};
  name_recorded_frames(death.stack, death.paths, &stack);
  const Signature signature = crash_signature(SIGSEGV, "", stack.items);
  assert_true(starts_with(signature.text, "SIGSEGV in "));
  assert_false(starts_with(signature.text, "SIGSEGV in libfaulty_layer.so"));
  assert_memory_equal(stack.items, death.stack, strcspn(death.stack, "\n"));
  ARRAY_FREE(stack);
}

static void memory_is_limited(void **state) {
  (void)state;
  Postmortem death;
  assert_int_equal(run_with_fault("stall", (VulkanOptions){.megabytes = 1, .postmortem = &death}),
                   VERDICT_HANG);
  assert_true(death.out_of_memory);
}

static void a_manifest_holds_for_one_run(void **state) {
  (void)state;
  assert_int_equal(run_with_fault("", (VulkanOptions){.icd = VULKAN_FOLDER "/absent.json"}), -1);
  assert_null(strstr(getenv("VK_DRIVER_FILES"), "absent"));
}

static void a_crash_in_any_process_is_not_put_down_to_earlier_jobs(void **state) {
  (void)state;
  Residents residents;
  DriverHistory history = DRIVER_WAS_FRESH;
  const VulkanOptions options = {.residents = &residents, .history = &history};
  Text source = {0};
  text_format(&source,
              "%.*sOpSelectionMerge %%end None OpSwitch %%any %%end %%end = OpLabel\n"
              "OpReturn OpFunctionEnd\n",
              (int)(strstr(shader, "OpReturn") - shader), shader);
  /* This sets the environment that the processes inherit. */
  assert_int_equal(run_with_fault("switch", (VulkanOptions){0}), VERDICT_DEFINED);
  assert_true(residents_open(&residents, answer_as_driver, &(Error){0}));
  assert_int_equal(run_with_fault("switch", options), VERDICT_DEFINED);
  assert_int_equal(run_source(text_string(&source), "switch", options), VERDICT_CRASH);
  assert_int_equal(history, DRIVER_WAS_FRESH);
  residents_close(&residents);
  ARRAY_FREE(source);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_crash_leaves_the_drivers_frames),
      cmocka_unit_test(the_drivers_frames_get_names_from_its_file),
      cmocka_unit_test(memory_is_limited),
      cmocka_unit_test(a_manifest_holds_for_one_run),
      cmocka_unit_test(a_crash_in_any_process_is_not_put_down_to_earlier_jobs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
