/* Pipelines of every stage, and drawing, under the validation layer. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz/engine/sequence_files.h"
#include "ir/validator.h"
#include "run/reference/reference.h"
#include "run/stage_inputs.h"
#include "run/vulkan/job.h"
#include "run/vulkan/partners.h"
#include "run/vulkan/recorder.h"
#include "run/vulkan/resident_driver.h"
#include "tests/support/fixture.h"
#include "tests/support/lavapipe.h"

#define SWIFTSHADER "/usr/lib/chromium/vk_swiftshader_icd.json"
#define RADV "/usr/share/vulkan/icd.d/radeon_icd.x86_64.json"
#define VALIDATION_LAYER "/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"

static const char *const compiled[] = {"patches.tesc",
                                       "lines.tese",
                                       "layers.geom",
                                       "primitives.mesh",
                                       "shade.rchit",
                                       "cut_out.rahit",
                                       "sphere.rint",
                                       "halve.rcall",
                                       "per_primitive.frag",
                                       "samples.frag",
                                       "stencil.frag",
                                       "sparse.frag",
                                       "viewports.vert",
                                       "builtin:meshlet_cull",
                                       "builtin:mirror_bounces",
                                       "builtin:sphere_shell",
                                       "builtin:alpha_cutout",
                                       "builtin:textured_surface",
                                       "builtin:light_pick",
                                       "builtin:contact_shadow"};

/* How many outputs each has no bound for on a device; -1 for some. */
static const struct {
  const char *name;
  int unbounded;
  bool needs_lavapipe;
} drawn[] = {{"varyings.frag"},
             {"derivatives.frag"},
             {"discards.frag", -1}, /* Depths outside the range. */
             {"demotes.frag", 2},   /* The count and the mask, which a second run would change. */
             {"denormals.frag"},
             {"projection.frag"},
             {"flat_levels.frag", FRAGMENT_COUNT}, /* A level of minus infinity. */
             {"no_outputs.frag"},
             {"early_tests.frag"},
             {"masks.frag"},
             {"textures.frag"},
             {"attachments.frag"},
             {"quads.frag", FRAGMENT_COUNT}, /* The sum over a subgroup. */
             {"attributes.vert"},
             {"stores.vert", 1}, /* The count of invocations. */
             {"two_sources.frag", 0, true},
             {"wide.frag", 0, true},
             {"wide.vert", 0, true},
             {"builtin:bindless_material", 0, true},
             {"builtin:cascade_select", 0, true},
             {"builtin:mobile_decal", 0, true},
             {"builtin:ordered_blend", -1, true}};

static const Inputs derived;

typedef struct {
  Sequence sequence;
  Variant variant;
  Module *module;
  Handle entry_point;
} Seed;

static Seed *open_seed(const char *name) {
  Seed *seed = allocate(1, sizeof *seed);
  char path[4096];
  Text warnings = {0};
  Error error;
  snprintf(path, sizeof path, VULKAN_FOLDER "/%s.spv", name);
  if (!load_seed(&seed->sequence, strchr(name, ':') ? name : path, NULL, &error) ||
      !sequence_start(&seed->sequence, &seed->variant, &warnings, &error)) {
    fail_msg("%s: %s", name, error.message);
  }
  ARRAY_FREE(warnings);
  seed->module = &seed->variant.module;
  seed->entry_point = section_start(seed->module, SECTION_ENTRY_POINTS);
  return seed;
}

static void close_seed(Seed *seed) {
  variant_free(&seed->variant);
  sequence_free(&seed->sequence);
  free(seed);
}

static Outcome on_driver(const Seed *seed, const Inputs *inputs) {
  Outcome outcome = {0};
  Error error;
  if (!run_vulkan(seed->module, seed->entry_point, inputs, (VulkanOptions){0}, &outcome, NULL,
                  &error)) {
    fail_msg("%s", error.message);
  }
  return outcome;
}

static void assert_compiles(const char *name) {
  Seed *seed = open_seed(name);
  const Outcome outcome = on_driver(seed, NULL);
  if (outcome.verdict) fail_msg("%s: %s", name, outcome.reason.message);
  assert_int_equal(outcome.outputs.count, 0);
  close_seed(seed);
}

static void need_driver(const char *manifest) {
  if (access(manifest, R_OK) != 0) skip();
  use_driver(manifest);
}

static void assert_is_valid(const Module *module, const char *name) {
  Environment environment = {0};
  Words words = {0};
  Error error;
  module_write(module, &words);
  if (!environment_set_target(&environment, "vulkan1.2", &error) ||
      !is_valid_in(environment, &words, &error)) {
    fail_msg("%s: %s", name, error.message);
  }
  ARRAY_FREE(words);
}

static void every_stage_compiles(void **state) {
  (void)state;
  if (!use_current_lavapipe()) skip();
  for (size_t i = 0; i < LENGTH(compiled); i++) assert_compiles(compiled[i]);
}

static void compiling_needs_no_device_memory(void **state) {
  (void)state;
  need_driver(RADV);
  setenv("RADV_FORCE_FAMILY", "navi21", true);
  assert_compiles("patches.tesc");
  assert_compiles("narrow.frag");
  assert_compiles("narrow.vert");
  unsetenv("RADV_FORCE_FAMILY");
}

static void limits_are_respected(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"too_many_outputs.vert", "maxVertexOutputComponents"},
      {"too_many_vertices.geom", "maxGeometryTotalOutputComponents"},
      {"too_many_attachments.frag", "maxFragmentOutputAttachments"},
      {"too_far_offset.frag", "a texel offset of 100"}};
  if (!use_current_lavapipe() && !use_system_lavapipe()) skip();
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Seed *seed = open_seed(cases[i][0]);
    const Outcome outcome = on_driver(seed, NULL);
    assert_int_equal(outcome.verdict, VERDICT_UNSUPPORTED);
    assert_non_null(strstr(outcome.reason.message, cases[i][1]));
    close_seed(seed);
  }
}

/* How many of `scalars` that have a location the partner accesses among `own`. */
static uint32_t count_matched(const InterfaceScalars *scalars, const Shader *partner,
                              const InterfaceScalars *own) {
  uint32_t count = 0;
  FOR_EACH (const InterfaceScalar, scalar, *scalars) {
    FOR_EACH (const InterfaceScalar, other, *own) {
      count += scalar->site.space == SPACE_LOCATION &&
               compare_sites(&scalar->site, &other->site) == 0 && is_accessed(partner, other) &&
               is_same_numeric(scalar->leaf.numeric, other->leaf.numeric);
    }
  }
  return count;
}

static void partners_give_every_input_and_use_every_output(void **state) {
  (void)state;
  static const struct {
    const char *name;
    uint32_t inputs, outputs;
  } cases[] = {{"patches.tesc", 4, 11},   {"lines.tese", 6, 3},         {"layers.geom", 4, 4},
               {"primitives.mesh", 0, 3}, {"per_primitive.frag", 3, 0}, {"narrow.vert", 0, 5}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Seed *seed = open_seed(cases[i].name);
    Shader tested;
    Module modules[MAX_PARTNERS];
    uint32_t inputs = 0;
    uint32_t outputs = 0;
    assert_true(shader_init(&tested, seed->module, seed->entry_point, &derived, &(Outcome){0}));
    for (uint32_t j = make_partners(&tested, NULL, modules); j-- > 0;) {
      Shader partner;
      assert_is_valid(&modules[j], cases[i].name);
      assert_true(shader_init(&partner, &modules[j],
                              section_start(&modules[j], SECTION_ENTRY_POINTS), &derived,
                              &(Outcome){0}));
      if (partner.stage != VK_SHADER_STAGE_FRAGMENT_BIT) {
        inputs += count_matched(&tested.inputs, &partner, &partner.outputs);
      }
      outputs += count_matched(&tested.outputs, &partner, &partner.inputs);
      shader_free(&partner);
      module_free(&modules[j]);
    }
    assert_int_equal(inputs, cases[i].inputs);
    assert_int_equal(outputs, cases[i].outputs);
    shader_free(&tested);
    close_seed(seed);
  }
}

/* For a child process. Returns how many logical devices the jobs took, or 0 if one failed. */
static int count_devices(void) {
  static const char *const names[] = {"varyings.frag", "demotes.frag", "varyings.frag"};
  ChildReport report = {0};
  Driver driver;
  if (!driver_open(&driver, &report, NULL, NULL)) return 0;
  for (size_t i = 0; i < LENGTH(names); i++) {
    const Seed *seed = open_seed(names[i]);
    Job job;
    job_init(&job, seed->module, seed->entry_point, NULL, &report.outcome);
    perform_job(&driver, &job, NULL);
  }
  const bool keeps_flags = strcmp(getenv("RADV_DEBUG"), "nocache,noopt") == 0;
  return report.failed || report.outcome.verdict || !keeps_flags ? 0 : (int)driver.devices.count;
}

static void jobs_with_the_same_features_share_a_device(void **state) {
  (void)state;
  need_driver(SWIFTSHADER);
  int status = 0;
  const pid_t child = fork();
  if (!child) {
    setenv("RADV_DEBUG", "noopt", true);
    _exit(count_devices());
  }
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_true(WIFEXITED(status));
  assert_int_equal(WEXITSTATUS(status), 2);
}

typedef struct {
  Severity severity;
  int unbounded;
  float widest;       /* Of the bounds. */
  uint32_t discarded; /* On the driver. */
} Comparison;

/* The interpreter runs `seed`, and the driver `compiled_as`. */
static Comparison compare_with_interpreter(const Seed *seed, const Seed *compiled_as) {
  RunRequest request = {seed->module, seed->entry_point, &derived};
  Outcome expected = {0};
  Outcome found = on_driver(compiled_as, &derived);
  Bounds bounds = {0};
  Differences differences = {0};
  run_reference(&request, &expected);
  if (expected.verdict || found.verdict) {
    fail_msg("%s%s", expected.reason.message, found.reason.message);
  }
  request.device = found.device;
  measure_bounds(&request, &bounds);
  assert_false(bounds.unbounded);
  assert_int_not_equal(expected.outputs.count, 0);
  copy_annotations(&found, &expected);
  find_differences(&expected, &found, &differences);
  Comparison comparison = {excuse_differences(&bounds, TRUST_FULLY, &differences)};
  FOR_EACH (const Output, output, bounds.runs.items->outputs) {
    comparison.unbounded += isinf(output->error) != 0;
    comparison.widest = fmaxf(comparison.widest, output->error);
  }
  FOR_EACH (const Output, output, found.outputs) {
    comparison.discarded += output->site.space == SPACE_DISCARDED;
  }
  ARRAY_FREE(differences);
  bounds_free(&bounds);
  outcome_free(&expected);
  outcome_free(&found);
  return comparison;
}

static void assert_all_agree(bool on_lavapipe) {
  for (size_t i = 0; i < LENGTH(drawn); i++) {
    if (drawn[i].needs_lavapipe && !on_lavapipe) continue;
    Seed *seed = open_seed(drawn[i].name);
    const Comparison comparison = compare_with_interpreter(seed, seed);
    if (comparison.severity == DIFFERENCE_REAL) fail_msg("%s differs", drawn[i].name);
    if (drawn[i].unbounded < 0 ? !comparison.unbounded
                               : comparison.unbounded != drawn[i].unbounded) {
      fail_msg("%s has %d outputs without a bound", drawn[i].name, comparison.unbounded);
    }
    close_seed(seed);
  }
}

static void lavapipe_draws_what_the_interpreter_does(void **state) {
  (void)state;
  if (!use_current_lavapipe()) skip();
  assert_all_agree(true);
}

static void swiftshader_draws_what_the_interpreter_does(void **state) {
  (void)state;
  need_driver(SWIFTSHADER);
  assert_all_agree(false);
}

static Handle last_instruction(const Module *module, SpvOp opcode) {
  Handle last = 0;
  FOR_EACH_IN_MODULE (handle, module) {
    if (opcode_at(module, handle) == opcode) last = handle;
  }
  return last;
}

static void a_dropped_write_or_discard_shows(void **state) {
  (void)state;
  static const struct {
    const char *name;
    SpvOp opcode;
  } cases[] = {{"discards.frag", SpvOpKill},     {"discards.frag", SpvOpStore},
               {"no_outputs.frag", SpvOpKill},   {"early_tests.frag", SpvOpKill},
               {"derivatives.frag", SpvOpStore}, {"attributes.vert", SpvOpStore},
               {"stores.vert", SpvOpStore}};
  need_driver(SWIFTSHADER);
  for (size_t i = 0; i < LENGTH(cases); i++) {
    Seed *seed = open_seed(cases[i].name);
    Seed *faulty = open_seed(cases[i].name);
    const Handle dropped = last_instruction(faulty->module, cases[i].opcode);
    if (cases[i].opcode == SpvOpKill) {
      module_rewrite(faulty->module, dropped, SpvOpReturn, 0, NO_OPERANDS);
    } else {
      module_remove(faulty->module, dropped);
    }
    assert_int_equal(compare_with_interpreter(seed, faulty).severity, DIFFERENCE_REAL);
    close_seed(faulty);
    close_seed(seed);
  }
}

static void a_discard_diverges_within_a_quad(void **state) {
  (void)state;
  need_driver(SWIFTSHADER);
  Seed *seed = open_seed("no_outputs.frag");
  assert_int_not_equal(compare_with_interpreter(seed, seed).discarded % 4, 0);
  close_seed(seed);
}

/* Texels lie between 0 and 1, so a bound of 1 would admit any. */
static void a_minified_texture_has_a_useful_bound(void **state) {
  (void)state;
  need_driver(SWIFTSHADER);
  Seed *seed = open_seed("projection.frag");
  assert_true(compare_with_interpreter(seed, seed).widest < 0.9);
  close_seed(seed);
}

static void relaxed_varyings_may_have_corners_of_16_bits(void **state) {
  (void)state;
  Seed *seed = open_seed("relaxed.frag");
  Job job;
  Bounds bounds = {0};
  assert_true(job_init(&job, seed->module, seed->entry_point, &derived, &(Outcome){0}));
  measure_bounds(&(RunRequest){seed->module, seed->entry_point, &derived, .device = {8, 8}},
                 &bounds);
  assert_int_equal(bounds.runs.items->outputs.count, FRAGMENT_COUNT);
  FOR_EACH (const Output, output, bounds.runs.items->outputs) {
    const uint32_t tile = output->site.element / TILE_FRAGMENTS;
    const Plane plane = plane_of(&job.launch, job.shader.inputs.items, tile);
    assert_true(output->error >= 0x1p-10 * fabs(plane_at(plane, TRIANGLE_SIZE, 0)));
    assert_true(output->error < 0.01);
  }
  bounds_free(&bounds);
  job_free(&job);
  close_seed(seed);
}

static DriverHistory history_of_job(const Seed *seed, VulkanOptions options, Verdict verdict) {
  DriverHistory history = {0};
  Outcome outcome = {0};
  Error error;
  options.history = &history;
  assert_true(run_vulkan(seed->module, seed->entry_point, NULL, options, &outcome, NULL, &error));
  assert_int_equal(outcome.verdict, verdict);
  return history;
}

/* Each other name for the device opens it anew. */
static void a_process_with_many_devices_retires(void **state) {
  (void)state;
  need_driver(SWIFTSHADER);
  Seed *seed = open_seed("no_outputs.frag");
  Residents residents;
  uint32_t fresh = 0;
  assert_true(residents_open(&residents, answer_as_driver, &(Error){0}));
  for (uint32_t i = 0; i < 9; i++) {
    const VulkanOptions options = {.device = i % 2 ? "0" : "swift", .residents = &residents};
    fresh += history_of_job(seed, options, VERDICT_DEFINED) != DRIVER_WAS_USED;
  }
  assert_true(fresh >= 2);
  residents_close(&residents);
  close_seed(seed);
}

/* No driver here that can draw has 16-bit interfaces, so the interpreter runs the recorder. */
static void narrow_outputs_are_recorded(void **state) {
  (void)state;
  static const char *const names[] = {"narrow.vert", "narrow.frag"};
  for (size_t i = 0; i < LENGTH(names); i++) {
    Seed *seed = open_seed(names[i]);
    Shader shader;
    Module copy = {0};
    Outcome direct = {0};
    Outcome wrapped = {0};
    Outcome recorded = {0};
    Differences differences = {0};
    assert_true(shader_init(&shader, seed->module, seed->entry_point, &derived, &direct));
    module_copy(&copy, seed->module);
    add_recorder(&copy, &shader);
    assert_is_valid(&copy, names[i]);
    const Inputs inputs = {.array_length = (uint32_t)(records_size(&shader) / sizeof(uint32_t))};
    uint8_t *records = allocate(records_size(&shader), 1);
    run_reference(&(RunRequest){seed->module, seed->entry_point, &inputs}, &direct);
    run_reference(&(RunRequest){&copy, seed->entry_point, &inputs}, &wrapped);
    FOR_EACH (const Output, output, wrapped.outputs) {
      if (output->site.space != SPACE_BUFFER) continue;
      write_scalar(records + output->site.offset, sizeof(uint32_t), output->bits);
    }
    collect_records(&shader, records, &recorded);
    outcome_sort(&recorded);
    assert_int_not_equal(direct.outputs.count, 0);
    assert_int_equal(find_differences(&direct, &recorded, &differences), DIFFERENCE_NONE);
    free(records);
    outcome_free(&direct);
    outcome_free(&wrapped);
    outcome_free(&recorded);
    module_free(&copy);
    shader_free(&shader);
    close_seed(seed);
  }
}

int main(void) {
  if (access(VALIDATION_LAYER, R_OK) == 0) {
    setenv("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation", true);
  }
  /* The layer would otherwise remember, in the user's cache, which shaders it has seen. */
  setenv("VK_LAYER_DISABLES", "VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT", true);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_stage_compiles),
      cmocka_unit_test(compiling_needs_no_device_memory),
      cmocka_unit_test(limits_are_respected),
      cmocka_unit_test(partners_give_every_input_and_use_every_output),
      cmocka_unit_test(jobs_with_the_same_features_share_a_device),
      cmocka_unit_test(lavapipe_draws_what_the_interpreter_does),
      cmocka_unit_test(swiftshader_draws_what_the_interpreter_does),
      cmocka_unit_test(a_dropped_write_or_discard_shows),
      cmocka_unit_test(a_discard_diverges_within_a_quad),
      cmocka_unit_test(a_minified_texture_has_a_useful_bound),
      cmocka_unit_test(relaxed_varyings_may_have_corners_of_16_bits),
      cmocka_unit_test(a_process_with_many_devices_retires),
      cmocka_unit_test(narrow_outputs_are_recorded),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
