#include "run/vulkan/vulkan.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "fuzz/engine/builtin_seeds.h"
#include "fuzz/engine/sequence_files.h"
#include "fuzz/oracle/runnable_variant.h"
#include "ir/calls.h"
#include "run/cell.h"
#include "run/difference.h"
#include "tests/support/fixture.h"
#include "tests/support/lavapipe.h"

#define SHADER(name) VULKAN_FOLDER "/" name ".spv"
#define FAULTY_LAYER "VK_LAYER_SPVMORPH_faulty"
#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define SYSTEM_LAYERS "/usr/share/vulkan/explicit_layer.d"

typedef struct {
  Sequence sequence;
  Variant variant;
  RunnableVariant runnable;
  Inputs inputs;
  Handle entry_point;
  Outcome outcome;
  DeviceDescription device;
  Error error;
} Run;

/* The inputs may use ' for ". */
static Run *load(const char *path, const char *inputs) {
  Run *run = allocate(1, sizeof *run);
  Text json = {0};
  Text warnings = {0};
  text_format(&json, "{%s}", inputs);
  FOR_EACH (char, character, json) {
    if (*character == '\'') *character = '"';
  }
  if (!load_seed(&run->sequence, path, NULL, &run->error) ||
      !sequence_start(&run->sequence, &run->variant, &warnings, &run->error) ||
      !inputs_parse(&run->inputs, &json, &run->error) ||
      !runnable_variant_init(&run->runnable, &run->variant, &run->inputs, &run->error)) {
    fail_msg("%s: %s", path, run->error.message);
  }
  run->entry_point = section_start(&run->variant.module, SECTION_ENTRY_POINTS);
  ARRAY_FREE(json);
  ARRAY_FREE(warnings);
  return run;
}

static void release(Run *run) {
  outcome_free(&run->outcome);
  inputs_free(&run->inputs);
  runnable_variant_free(&run->runnable);
  variant_free(&run->variant);
  sequence_free(&run->sequence);
  free(run);
}

static bool execute(Run *run, VulkanOptions options) {
  outcome_free(&run->outcome);
  const bool ran = run_vulkan(&run->variant.module, run->entry_point, &run->inputs, options,
                              &run->outcome, &run->device, &run->error);
  assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
  return ran;
}

static void assert_mentions(const char *text, const char *part) {
  if (!strstr(text, part)) fail_msg("expected \"%s\" in: %s", part, text);
}

static void assert_verdict(Run *run, VulkanOptions options, Verdict verdict, const char *reason) {
  if (!execute(run, options)) fail_msg("%s", run->error.message);
  if (run->outcome.verdict != verdict) {
    fail_msg("verdict %d: %s", run->outcome.verdict, run->outcome.reason.message);
  }
  assert_mentions(run->outcome.reason.message, reason);
}

static void assert_fails(Run *run, VulkanOptions options, const char *cause) {
  assert_false(execute(run, options));
  assert_mentions(run->error.message, cause);
}

static uint64_t output_at(const Run *run, Site site) {
  FOR_EACH (const Output, output, run->outcome.outputs) {
    if (compare_sites(&output->site, &site) == 0) return output->bits;
  }
  fail_msg("no output at binding %u, offset %u", site.second, site.offset);
  return 0;
}

static bool has_validation_layer(void) {
  return access(SYSTEM_LAYERS "/VkLayer_khronos_validation.json", R_OK) == 0;
}

/* Every run is validated, where the layer is installed. */
static int reset_layers(void **state) {
  (void)state;
  setenv("VK_LAYER_PATH", VULKAN_FOLDER ":" SYSTEM_LAYERS, true);
  setenv("VK_INSTANCE_LAYERS", has_validation_layer() ? VALIDATION_LAYER : "", true);
  /* The layer would otherwise remember, in the user's cache, which shaders it has seen. */
  setenv("VK_LAYER_DISABLES", "VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT", true);
  return 0;
}

static void inject(const char *fault) {
  setenv("VK_INSTANCE_LAYERS", FAULTY_LAYER, true);
  setenv("SPVMORPH_FAULT", fault, true);
}

static void need_lavapipe(void) {
  if (!use_current_lavapipe() && !use_system_lavapipe()) skip();
}

static void print_differences(const Differences *differences) {
  uint32_t count = 0;
  FOR_EACH (const Difference, difference, *differences) {
    if (difference->severity != DIFFERENCE_REAL || count++ >= 3) continue;
    Text site = {0};
    describe_site(&difference->outputs[0].site, &site);
    print_error("%s: 0x%llx on the interpreter, 0x%llx on the driver\n", text_string(&site),
                (unsigned long long)difference->outputs[0].bits,
                (unsigned long long)difference->outputs[1].bits);
    ARRAY_FREE(site);
  }
  if (count) print_error("%u real differences\n", count);
  if (differences->count > count) {
    print_message("%u differences are due to order or rounding\n", differences->count - count);
  }
}

/* Prints why not. Rounding excuses floats only, and the order of invocations anything. */
static bool agrees_with_interpreter(Run *run) {
  RunRequest job = request_for(&run->runnable, run->entry_point, &run->inputs, 0);
  Outcome expected = {0};
  Differences differences = {0};
  run_reference(&job, &expected);
  const char *problem = expected.verdict                    ? expected.reason.message
                        : !execute(run, (VulkanOptions){0}) ? run->error.message
                        : run->outcome.verdict              ? run->outcome.reason.message
                        : !run->outcome.outputs.count       ? "no outputs"
                                                            : NULL;
  if (problem) print_error("%s\n", problem);
  if (!problem && find_differences(&expected, &run->outcome, &differences) == DIFFERENCE_REAL) {
    Bounds bounds = {0};
    job.device = run->outcome.device;
    measure_bounds(&job, &bounds);
    excuse_differences(&bounds, TRUST_FULLY, &differences);
    bounds_free(&bounds);
  }
  bool agrees = !problem;
  FOR_EACH (Difference, difference, differences) {
    if (difference->severity == DIFFERENCE_FLOAT_ONLY &&
        difference->outputs[0].numeric.kind != FLOATING) {
      difference->severity = DIFFERENCE_REAL;
    }
    agrees &= difference->severity != DIFFERENCE_REAL;
  }
  print_differences(&differences);
  ARRAY_FREE(differences);
  outcome_free(&expected);
  return agrees;
}

static void the_interpreter_agrees_on_every_seed(void **state) {
  (void)state;
  if (!use_current_lavapipe()) skip();
  uint32_t runs = 0;
  uint32_t failures = 0;
  for (size_t i = 0; i < builtin_seed_count; i++) {
    char path[128];
    snprintf(path, sizeof path, BUILTIN_PREFIX "%s", builtin_seeds[i].name);
    Run *run = load(path, "");
    FOR_EACH_IN_SECTION (entry_point, &run->variant.module, SECTION_ENTRY_POINTS) {
      if (stages_of_entry_point(&run->variant.module, entry_point) != STAGE_COMPUTE) continue;
      run->entry_point = entry_point;
      for (uint32_t groups = 1; groups <= 2; groups++, runs++) {
        run->inputs.dispatch[0] = groups;
        if (agrees_with_interpreter(run)) continue;
        print_error("in %s with %u workgroups\n\n", path, groups);
        failures++;
      }
    }
    release(run);
  }
  print_message("%u of %u runs agree\n", runs - failures, runs);
  assert_int_equal(failures, 0);
  assert_true(runs >= 40);
}

static void inputs_reach_the_shader(void **state) {
  (void)state;
  need_lavapipe();
  Run *run = load(SHADER("interface"),
                  "'dispatch': [2, 3, 5], 'pushConstants': {'u32': [1, 77]},"
                  "'specConstants': {'0': -2, '1': true, '2': 2.5, '3': 7},"
                  "'buffers': [{'binding': 5, 'element': 1, 'u32': [123]},"
                  "{'set': 2, 'binding': 1, 'u32': [0]},"
                  "{'set': 2, 'binding': 1, 'element': 1, 'u32': [0, 0, 0, 0, 0, 0, 0, 0, 0]}]");
  assert_verdict(run, (VulkanOptions){0}, VERDICT_DEFINED, "");
  const uint32_t expected[] = {77, 123, (uint32_t)-2, 71, 250, 44, 1009};
  assert_int_equal(run->outcome.outputs.count, 1 + LENGTH(expected));
  assert_int_equal(output_at(run, (Site){SPACE_BUFFER, 2, 1}), 2 * 3 * 5 * 7);
  for (uint32_t i = 0; i < LENGTH(expected); i++) {
    assert_int_equal(output_at(run, (Site){SPACE_BUFFER, 2, 1, 1, 4 * i}), expected[i]);
  }
  release(run);
}

static void storage_images_keep_their_formats(void **state) {
  (void)state;
  if (!use_current_lavapipe()) skip();
  Run *run = load(SHADER("storage_images"), "");
  assert_true(agrees_with_interpreter(run));
  assert_int_equal(output_at(run, (Site){SPACE_IMAGE, 0, 0, 0, (32 + 2) * 4 + 1}),
                   float_to_bits(0.2, 32));
  assert_int_equal(output_at(run, (Site){SPACE_IMAGE, 0, 10, 1, (31 * 32 + 3) * 4}),
                   float_to_bits(3, 32));
  release(run);
}

static void sampled_images_and_optional_features_work(void **state) {
  (void)state;
  if (!use_current_lavapipe()) skip();
  const char *const paths[] = {SHADER("sampled_images"), SHADER("integer_image"),
                               SHADER("uncertain_samples"), SHADER("features")};
  for (size_t i = 0; i < LENGTH(paths); i++) {
    Run *run = load(paths[i], "'specConstants': {'0': -5}");
    if (!agrees_with_interpreter(run)) fail_msg("in %s", paths[i]);
    release(run);
  }
}

static void narrow_storage_needs_no_capability_of_its_own(void **state) {
  (void)state;
  if (!use_current_lavapipe()) skip();
  Run *run = load(SHADER("features"), "");
  Module *module = &run->variant.module;
  FOR_EACH_IN_SECTION (handle, module, SECTION_CAPABILITIES) {
    if (operand_at(module, handle, 0) == SpvCapabilityStorageBuffer8BitAccess) {
      module_set_operand(module, handle, 0, SpvCapabilityInt8);
    }
  }
  assert_verdict(run, (VulkanOptions){0}, VERDICT_DEFINED, "");
  release(run);
}

static void the_validation_layer_can_fail_a_run(void **state) {
  (void)state;
  if (!has_validation_layer()) skip();
  need_lavapipe();
  Run *run = load(BUILTIN_PREFIX "rolling_hash", "");
  inject("drop-features");
  assert_verdict(run, (VulkanOptions){0}, VERDICT_DEFINED, "");
  setenv("VK_INSTANCE_LAYERS", FAULTY_LAYER ":" VALIDATION_LAYER, true);
  assert_fails(run, (VulkanOptions){0}, "VUID-VkShaderModuleCreateInfo-pCode");
  release(run);
}

static void features_are_asked_for_only_where_needed(void **state) {
  (void)state;
  need_lavapipe();
  Run *plain = load(SHADER("oversized"), "");
  Run *wide = load(BUILTIN_PREFIX "rolling_hash", "");
  inject("refuse-features");
  assert_verdict(plain, (VulkanOptions){0}, VERDICT_DEFINED, "");
  assert_verdict(wide, (VulkanOptions){0}, VERDICT_UNSUPPORTED, "VK_ERROR_FEATURE_NOT_PRESENT");
  inject("hide-features");
  assert_verdict(wide, (VulkanOptions){0}, VERDICT_UNSUPPORTED, "Int64, which the device lacks");
  inject("old");
  assert_verdict(plain, (VulkanOptions){0}, VERDICT_UNSUPPORTED,
                 "SPIR-V 1.5 on a device of Vulkan 1.1");
  release(plain);
  release(wide);
}

static void limits_are_respected(void **state) {
  (void)state;
  need_lavapipe();
  Run *run = load(SHADER("oversized"), "'specConstants': {'0': 10000}");
  assert_verdict(run, (VulkanOptions){0}, VERDICT_UNSUPPORTED,
                 "160000 where the device's maxComputeSharedMemorySize");
  release(run);
}

static void some_refusals_need_no_driver(void **state) {
  (void)state;
  use_driver(VULKAN_FOLDER "/absent.json");
  Run *run = load(BUILTIN_PREFIX "wireframe", "");
  assert_verdict(run, (VulkanOptions){0}, VERDICT_UNSUPPORTED, "the stage Geometry");
  release(run);
  run = load(SHADER("oversized"), "");
  Module *module = &run->variant.module;
  module_remove(module, section_start(module, SECTION_CAPABILITIES));
  assert_verdict(run, (VulkanOptions){0}, VERDICT_UNSUPPORTED, "not valid for Vulkan");
  release(run);
}

static void a_faulty_driver_gives_a_verdict(void **state) {
  (void)state;
  need_lavapipe();
  static const struct {
    const char *fault;
    Verdict verdict;
    const char *reason;
  } cases[] = {
      {"segfault", VERDICT_CRASH, "SIGSEGV while creating the pipeline"},
      {"exit", VERDICT_CRASH, "exit status"},
      {"lose", VERDICT_CRASH, "vkQueueSubmit gave VK_ERROR_DEVICE_LOST"},
      {"reject", VERDICT_REJECTED, "vkCreateComputePipelines gave VK_ERROR_UNKNOWN"},
      {"abort", VERDICT_CRASH, "SIGABRT"},
  };
  Run *run = load(SHADER("oversized"), "");
  for (size_t i = 0; i < LENGTH(cases); i++) {
    inject(cases[i].fault);
    assert_verdict(run, (VulkanOptions){0}, cases[i].verdict, cases[i].reason);
    assert_mentions(run->device.text, "lavapipe");
  }
  assert_true(ends_with(run->outcome.reason.message, "chatter 9999\nlast words"));
  assert_non_null(strstr(run->outcome.reason.message, ":\nchatter 0\n"));
  release(run);
}

static void a_hang_is_a_verdict(void **state) {
  (void)state;
  need_lavapipe();
  Run *run = load(SHADER("endless"), "'dispatch': [65535]");
  const double start = clock_seconds();
  assert_verdict(run, (VulkanOptions){.timeout = 1.5}, VERDICT_HANG, "after 1.5 s");
  inject("stall");
  assert_verdict(run, (VulkanOptions){.timeout = 0.5}, VERDICT_HANG, "after 0.5 s");
  assert_true(clock_seconds() - start < DEFAULT_VULKAN_TIMEOUT);
  release(run);
}

static void a_device_is_chosen_by_index_or_name(void **state) {
  (void)state;
  need_lavapipe();
  Run *run = load(SHADER("oversized"), "");
  const char *const choices[] = {"0", "LLVMpipe", "lavapipe"};
  for (size_t i = 0; i < LENGTH(choices); i++) {
    assert_verdict(run, (VulkanOptions){choices[i]}, VERDICT_DEFINED, "");
    assert_mentions(run->device.text, "Mesa");
  }
  assert_fails(run, (VulkanOptions){"1"}, "no Vulkan device matches '1'");
  assert_fails(run, (VulkanOptions){"abacus"}, "\n  0: llvmpipe");
  release(run);
}

static void no_driver_is_an_error(void **state) {
  (void)state;
  use_driver(VULKAN_FOLDER "/absent.json");
  Run *run = load(SHADER("oversized"), "");
  assert_fails(run, (VulkanOptions){0}, "install libvulkan1 and mesa-vulkan-drivers");
  release(run);
}

#define TEST(function) cmocka_unit_test_setup(function, reset_layers)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_interpreter_agrees_on_every_seed),
      TEST(inputs_reach_the_shader),
      TEST(storage_images_keep_their_formats),
      TEST(sampled_images_and_optional_features_work),
      TEST(narrow_storage_needs_no_capability_of_its_own),
      TEST(the_validation_layer_can_fail_a_run),
      TEST(features_are_asked_for_only_where_needed),
      TEST(limits_are_respected),
      TEST(some_refusals_need_no_driver),
      TEST(a_faulty_driver_gives_a_verdict),
      TEST(a_hang_is_a_verdict),
      TEST(a_device_is_chosen_by_index_or_name),
      TEST(no_driver_is_an_error),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
