#include "fuzz/targets/adapters/vulkan_device.h"

#include <math.h>
#include <sys/times.h>
#include <unistd.h>

#include "base/file.h"
#include "ir/encoding.h"

extern char **environ;

/* A GPU takes some seconds to be reset after a hang. */
enum { LONGEST_OUTAGE_SECONDS = 60 };

typedef struct {
  Residents residents;
  double startup_seconds; /* Allowed on top of the limit: twice the CPU time of a trivial shader. */
  Strings idle_devices;   /* The recipes of those that compile, but cannot run. */
  DeviceDescription last_device;
} DriverState;

/* Gives the device a shader that stores a zero, and concludes on a fault. */
static bool try_device(VulkanOptions options, Verdict *verdict, DeviceDescription *device,
                       Error *error) {
  static const char assembly[] =
      "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\"\n"
      "OpExecutionMode %main LocalSize 1 1 1 OpDecorate %block BufferBlock\n"
      "OpMemberDecorate %block 0 Offset 0 OpDecorate %buffer DescriptorSet 0\n"
      "OpDecorate %buffer Binding 0 %void = OpTypeVoid %type = OpTypeFunction %void\n"
      "%uint = OpTypeInt 32 0 %zero = OpConstant %uint 0 %block = OpTypeStruct %uint\n"
      "%to_block = OpTypePointer Uniform %block %to_uint = OpTypePointer Uniform %uint\n"
      "%buffer = OpVariable %to_block Uniform %main = OpFunction %void None %type\n"
      "%entry = OpLabel %member = OpAccessChain %to_uint %buffer %zero OpStore %member %zero\n"
      "OpReturn OpFunctionEnd\n";
  Environment environment = {0};
  Words words = {0};
  Module module = {0};
  Outcome outcome = {0};
  const bool may_lack_memory = !options.only_compiles;
  const bool works =
      decode_module(assembly, strlen(assembly), &environment, &words, error) &&
      module_read(&module, &words, environment, error) &&
      run_vulkan(&module, section_start(&module, SECTION_ENTRY_POINTS), &(Inputs){0}, options,
                 &outcome, device, error) &&
      (!outcome.verdict || (outcome.verdict == VERDICT_UNSUPPORTED && may_lack_memory) ||
       FAIL(error, "cannot %s a trivial shader: %s", options.only_compiles ? "compile" : "run",
            outcome.reason.message));
  *verdict = outcome.verdict;
  outcome_free(&outcome);
  module_free(&module);
  ARRAY_FREE(words);
  return works;
}

static double seconds_of_children(void) {
  struct tms spent;
  times(&spent);
  return (double)(spent.tms_cutime + spent.tms_cstime) / (double)sysconf(_SC_CLK_TCK);
}

/* Learns whether the device works, and what it is called. */
static bool probe(Target *target, char *recipe, Text *names, Error *error) {
  DriverState *state = target->state;
  VulkanOptions options = {.device = *recipe ? recipe : NULL,
                           .megabytes = DEFAULT_TARGET_MEGABYTES,
                           .icd = target->companion,
                           .only_compiles = !target->runs_shaders};
  Verdict verdict = VERDICT_DEFINED;
  DeviceDescription device;
  const double started = seconds_of_children();
  if (!try_device(options, &verdict, &device, error)) return false;
  state->startup_seconds =
      fmax(state->startup_seconds, ceil(20 * (seconds_of_children() - started)) / 10);
  if (verdict) {
    ARRAY_PUSH(state->idle_devices, recipe);
    options.only_compiles = true;
    if (!try_device(options, &verdict, &device, error)) return false;
  }
  state->last_device = device;
  text_format(names, "%s%s", names->count ? "; " : "", device.text);
  return true;
}

static bool is_offered(const Target *target, SpvCapability capability) {
  const DeviceDescription *device = &((const DriverState *)target->state)->last_device;
  for (uint32_t i = 0; i < device->capability_count; i++) {
    if (device->capabilities[i] == capability) return true;
  }
  return false;
}

bool open_driver(Target *target, const char *manifest, Error *error) {
  if (manifest && (!file_exists(manifest) || is_folder(manifest))) {
    return FAIL(error, "%s: there is no such driver manifest", manifest);
  }
  if (manifest) target->companion = absolute_path(manifest, &target->arena);
  DriverState *state = target->state = arena_allocate(&target->arena, sizeof *state);
  Text names = {0};
  bool works = residents_open(&state->residents, answer_as_driver, error);
  FOR_EACH (char *, recipe, target->recipes) works = works && probe(target, *recipe, &names, error);
  target->version = arena_string(&target->arena, text_string(&names));
  target->runs_shaders &= state->idle_devices.count < target->recipes.count;
  offer_capabilities(target, is_offered);
  ARRAY_FREE(names);
  return works;
}

void close_driver(Target *target) {
  DriverState *state = target->state;
  if (!state) return;
  residents_close(&state->residents);
  ARRAY_FREE(state->idle_devices);
}

VulkanOptions device_options(const Execution *execution, DriverHistory *history) {
  const Target *target = execution->target;
  const TestSetup *setup = execution->setup;
  const DriverState *state = target->state;
  return (VulkanOptions){
      .device = *execution->recipe ? execution->recipe : NULL,
      .timeout = setup->limits.seconds + state->startup_seconds,
      .megabytes = setup->limits.megabytes,
      .icd = target->companion,
      .only_compiles = !target->runs_shaders || has_word(&state->idle_devices, execution->recipe),
      .longest_outage = LONGEST_OUTAGE_SECONDS,
      .residents = setup->needs_fresh_process ? NULL : &state->residents,
      .history = history};
}

static bool steers_drivers(const char *assignment, bool has_manifest) {
  static const char *const prefixes[] = {"VK_", "MESA_",    "NIR_",   "RADV_", "ACO_", "AMD_DEBUG",
                                         "LP_", "GALLIVM_", "INTEL_", "ANV_",  "NVK_", "NAK_",
                                         "TU_", "IR3_",     "PANVK_", "V3D_"};
  if (has_manifest && (starts_with(assignment, "VK_DRIVER_FILES=") ||
                       starts_with(assignment, "VK_ICD_FILENAMES="))) {
    return false;
  }
  const size_t name = strspn(assignment, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
  for (size_t i = 0; i < LENGTH(prefixes) && assignment[name] == '='; i++) {
    if (starts_with(assignment, prefixes[i])) return true;
  }
  return false;
}

void show_driver_variables(const Target *target, Text *command) {
  const char *manifest = target->companion;
  for (char *const *assignment = environ; *assignment; assignment++) {
    if (!steers_drivers(*assignment, manifest)) continue;
    const char *value = strchr(*assignment, '=') + 1;
    text_append(command, *assignment, (size_t)(value - *assignment));
    quote_word(value, command);
    text_format(command, " ");
  }
  if (!manifest) return;
  text_format(command, "VK_DRIVER_FILES=");
  quote_word(manifest, command);
  text_format(command, " ");
}

void show_run(Execution *execution, const VulkanOptions *options) {
  Text *command = &execution->command;
  if (options) show_driver_variables(execution->target, command);
  text_format(command, "spvmorph run " REPRODUCER_NAME);
  if (options) text_format(command, " --on vulkan%s", options->only_compiles ? "-compile" : "");
  if (options && options->device) {
    text_format(command, " --device ");
    quote_word(options->device, command);
  }
  if (options && options->only_compiles) {
    text_format(command, " ");
    describe_environment(execution->environment, command);
  } else {
    show_run_flags(execution);
  }
}
