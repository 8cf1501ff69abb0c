/* Every sort of image, and physical pointers, on each software driver that is installed. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "ir/encoding.h"
#include "run/launch.h"
#include "run/reference/reference.h"
#include "run/vulkan/vulkan.h"
#include "tests/support/fixture.h"
#include "tests/support/lavapipe.h"

#define SHADER(name) VULKAN_FOLDER "/" name ".spv"
#define OPEN_FORMATS TESTS_FOLDER "/vulkan/open_formats.spvasm"
#define VALIDATION_MANIFEST "/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"
#define SWIFTSHADER "/usr/lib/chromium/vk_swiftshader_icd.json"

typedef struct {
  Module module;
  Inputs inputs;
  RunRequest request;
  Outcome expected, actual;
} Run;

/* `dead_code`, unless null, takes the place of the comment that asks for it. */
static Run *load(const char *path, const char *inputs, const char *dead_code) {
  static const char comment[] = "; A dead call goes here.";
  Run *run = allocate(1, sizeof *run);
  Text file = {0};
  Text source = {0};
  Text json = {0};
  Words words = {0};
  Environment environment = {0};
  Error error;
  if (!file_read(path, &file, &error)) fail_msg("%s", error.message);
  const size_t split = dead_code ? (size_t)(strstr(text_string(&file), comment) - file.items) : 0;
  text_append(&source, file.items, split);
  text_format(&source, "%s", dead_code ? dead_code : "");
  text_append(&source, file.items + split, file.count - split);
  text_format(&json, "{%s}", inputs);
  if (!decode_module(source.items, source.count, &environment, &words, &error) ||
      !module_read(&run->module, &words, environment, &error) ||
      !inputs_parse(&run->inputs, &json, &error)) {
    fail_msg("%s: %s", path, error.message);
  }
  run->request =
      (RunRequest){&run->module, section_start(&run->module, SECTION_ENTRY_POINTS), &run->inputs};
  ARRAY_FREE(file);
  ARRAY_FREE(source);
  ARRAY_FREE(json);
  ARRAY_FREE(words);
  return run;
}

static void release(Run *run) {
  outcome_free(&run->expected);
  outcome_free(&run->actual);
  inputs_free(&run->inputs);
  module_free(&run->module);
  free(run);
}

static void interpret(Run *run) {
  run_reference(&run->request, &run->expected);
  if (run->expected.verdict) fail_msg("%s", run->expected.reason.message);
}

static void execute(Run *run) {
  Error error;
  if (!run_vulkan(&run->module, run->request.entry_point, &run->inputs, (VulkanOptions){0},
                  &run->actual, NULL, &error)) {
    fail_msg("%s", error.message);
  }
}

static void assert_unsupported(Run *run, const char *reason) {
  execute(run);
  assert_int_equal(run->actual.verdict, VERDICT_UNSUPPORTED);
  if (!strstr(run->actual.reason.message, reason)) fail_msg("%s", run->actual.reason.message);
  release(run);
}

/* Agreement would say little if the bounds allowed another texel. */
static void assert_tight(const Outcome *bounded) {
  uint32_t loose = 0;
  FOR_EACH (const Output, output, bounded->outputs) loose += output->error > 0.15F;
  if (loose * 10 > bounded->outputs.count) {
    fail_msg("%u of %u outputs are hardly bounded", loose, bounded->outputs.count);
  }
}

static void assert_agrees(Run *run) {
  Differences differences = {0};
  Bounds bounds = {0};
  interpret(run);
  execute(run);
  if (run->actual.verdict) fail_msg("%s", run->actual.reason.message);
  assert_true(run->expected.outputs.count > 0);
  run->request.device = run->actual.device;
  measure_bounds(&run->request, &bounds);
  assert_false(bounds.unbounded);
  assert_tight(&bounds.runs.items[0]);
  find_differences(&run->expected, &run->actual, &differences);
  const Severity severity = excuse_differences(&bounds, TRUST_FULLY, &differences);
  FOR_EACH (const Difference, difference, differences) {
    const Output *outputs = difference->outputs;
    if (difference->severity != DIFFERENCE_REAL) continue;
    print_error("binding %u, offset %u: %g on the interpreter, %g on the driver\n",
                outputs[0].site.second, outputs[0].site.offset,
                float_from_bits(outputs[0].bits, 32), float_from_bits(outputs[1].bits, 32));
  }
  assert_int_not_equal(severity, DIFFERENCE_REAL);
  ARRAY_FREE(differences);
  bounds_free(&bounds);
}

static bool use_swiftshader(void) {
  const bool found = access(SWIFTSHADER, R_OK) == 0;
  if (found) use_driver(SWIFTSHADER);
  return found;
}

static bool check_on(bool (*use)(void), const char *path, const char *inputs) {
  if (!use()) return false;
  print_message("on %s\n", getenv("VK_DRIVER_FILES"));
  Run *run = load(path, inputs, NULL);
  assert_agrees(run);
  release(run);
  return true;
}

static bool check_on_lavapipes(const char *path, const char *inputs) {
  const bool ran = check_on(use_current_lavapipe, path, inputs);
  return check_on(use_system_lavapipe, path, inputs) || ran;
}

static void check_on_each_driver(const char *path, const char *inputs) {
  const bool ran = check_on_lavapipes(path, inputs);
  if (!check_on(use_swiftshader, path, inputs) && !ran) skip();
}

static void each_face_of_a_cube_is_sampled(void **state) {
  (void)state;
  check_on_each_driver(SHADER("cubes"), "\"specConstants\": {\"0\": 0.5}");
}

/* In a compute shader, SwiftShader reads zeroes beyond an edge. */
static void cubes_are_filtered_across_their_edges(void **state) {
  (void)state;
  if (!check_on_lavapipes(SHADER("cubes"), "")) skip();
}

static void depths_are_compared(void **state) {
  (void)state;
  check_on_each_driver(SHADER("shadows"), "");
}

static void each_sample_has_its_own_value(void **state) {
  (void)state;
  check_on_each_driver(SHADER("multisampled"), "");
}

static void samplers_and_bindings_may_be_shared(void **state) {
  (void)state;
  check_on_each_driver(SHADER("shared_samplers"), "");
}

static void uses_decide_what_types_leave_open(void **state) {
  (void)state;
  check_on_each_driver(OPEN_FORMATS, "");
}

static void a_dead_use_changes_no_texel(void **state) {
  (void)state;
  static const struct {
    const char *call;
    bool is_runnable;
  } cases[] = {{"%x = OpFunctionCall %float %compare %colours %comparing\n", false},
               {"%x = OpFunctionCall %float %green %depths %filtering\n", false},
               {"%x = OpFunctionCall %float %compare %depths %filtering\n", true},
               {"%x = OpFunctionCall %float %green %colours %comparing\n", true}};
  Run *seed = load(OPEN_FORMATS, "", NULL);
  Launch model;
  interpret(seed);
  assert_true(
      launch_init(&model, &seed->module, seed->request.entry_point, &seed->inputs, &seed->actual));
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Run *variant = load(OPEN_FORMATS, "", cases[i].call);
    Differences differences = {0};
    variant->inputs.model = &model;
    if (cases[i].is_runnable && (use_current_lavapipe() || use_system_lavapipe())) {
      assert_agrees(variant);
    } else {
      interpret(variant);
    }
    assert_int_equal(find_differences(&seed->expected, &variant->expected, &differences),
                     DIFFERENCE_NONE);
    ARRAY_FREE(differences);
    if (cases[i].is_runnable) {
      release(variant);
    } else {
      assert_unsupported(variant, "made for another module");
    }
  }
  launch_free(&model);
  release(seed);
}

static void a_sampler_cannot_both_compare_and_not(void **state) {
  (void)state;
  assert_unsupported(
      load(OPEN_FORMATS, "", "%x = OpFunctionCall %float %green %colours %comparing\n"),
      "both with and without");
}

static void physical_pointers_are_followed_and_restored(void **state) {
  (void)state;
  check_on_each_driver(SHADER("physical_pointers"), "");
}

static void an_address_may_be_given_as_an_integer(void **state) {
  (void)state;
  check_on_each_driver(
      SHADER("physical_pointers"),
      "\"specConstants\": {\"0\": 2}, \"buffers\": [{\"binding\": 1, \"u32\": [64, 5]}]");
}

static void the_bits_of_an_address_are_kept_from_a_driver(void **state) {
  (void)state;
  assert_unsupported(load(SHADER("physical_pointers"), "\"specConstants\": {\"0\": 1}", NULL),
                     "the bits of an address");
  assert_unsupported(load(SHADER("physical_pointers"), "\"specConstants\": {\"0\": 3}", NULL),
                     "the bits of an address");
}

int main(void) {
  if (access(VALIDATION_MANIFEST, R_OK) == 0) {
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", true);
  }
  /* The layer would otherwise remember, in the user's cache, which shaders it has seen. */
  setenv("VK_LAYER_DISABLES", "VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT", true);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_face_of_a_cube_is_sampled),
      cmocka_unit_test(cubes_are_filtered_across_their_edges),
      cmocka_unit_test(depths_are_compared),
      cmocka_unit_test(each_sample_has_its_own_value),
      cmocka_unit_test(samplers_and_bindings_may_be_shared),
      cmocka_unit_test(uses_decide_what_types_leave_open),
      cmocka_unit_test(a_dead_use_changes_no_texel),
      cmocka_unit_test(a_sampler_cannot_both_compare_and_not),
      cmocka_unit_test(physical_pointers_are_followed_and_restored),
      cmocka_unit_test(an_address_may_be_given_as_an_integer),
      cmocka_unit_test(the_bits_of_an_address_are_kept_from_a_driver),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
