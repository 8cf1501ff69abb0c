/* A Vulkan driver. A recipe names a device; the empty one is the default device. */
#include <string.h>

#include "base/file.h"
#include "fuzz/targets/adapter.h"
#include "ir/encoding.h"

static VulkanOptions options_for(const Target *target, const char *recipe, Limits limits) {
  return (VulkanOptions){.device = *recipe ? recipe : NULL,
                         .timeout = limits.seconds,
                         .megabytes = limits.megabytes,
                         .icd = target->companion};
}

/* Runs a shader that does nothing, to learn whether the device works and what it is called. */
static bool probe(Target *target, const char *recipe, Text *names, Error *error) {
  static const char assembly[] =
      "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\"\n"
      "OpExecutionMode %main LocalSize 1 1 1 %void = OpTypeVoid %type = OpTypeFunction %void\n"
      "%main = OpFunction %void None %type %entry = OpLabel OpReturn OpFunctionEnd\n";
  const Limits limits = {DEFAULT_VULKAN_TIMEOUT, DEFAULT_TARGET_MEGABYTES};
  Environment environment = {0};
  Words words = {0};
  Module module = {0};
  Outcome outcome = {0};
  DeviceName device;
  const bool works =
      decode_module(assembly, strlen(assembly), &environment, &words, error) &&
      module_read(&module, &words, environment, error) &&
      run_vulkan(&module, section_start(&module, SECTION_ENTRY_POINTS), &(Inputs){0},
                 options_for(target, recipe, limits), &outcome, &device, error) &&
      (!outcome.verdict || FAIL(error, "cannot run an empty shader: %s", outcome.reason.message));
  if (works) text_format(names, "%s%s", names->count ? "; " : "", device.text);
  outcome_free(&outcome);
  module_free(&module);
  ARRAY_FREE(words);
  return works;
}

static bool open_target(Target *target, const char *manifest, Error *error) {
  if (manifest && (!file_exists(manifest) || is_folder(manifest))) {
    return FAIL(error, "%s: there is no such driver manifest", manifest);
  }
  if (manifest) target->companion = absolute_path(manifest, &target->arena);
  Text names = {0};
  bool works = true;
  FOR_EACH (char *const, recipe, target->recipes) {
    works = works && probe(target, *recipe, &names, error);
  }
  target->version = arena_string(&target->arena, text_string(&names));
  ARRAY_FREE(names);
  return works;
}

static void show_run(Execution *execution, bool on_device) {
  Text *command = &execution->command;
  const char *manifest = execution->target->companion;
  if (on_device && manifest) {
    text_format(command, "VK_DRIVER_FILES=");
    quote_word(manifest, command);
    text_format(command, " ");
  }
  text_format(command, "spvmorph run " REPRODUCER_NAME "%s", on_device ? " --on vulkan" : "");
  if (on_device && *execution->recipe) {
    text_format(command, " --device ");
    quote_word(execution->recipe, command);
  }
  show_run_flags(execution);
}

typedef struct {
  EntryPointRun run;
  Postmortem death;
} DeviceRun;

/* One for each entry point, up to the first whose crash or hang may be held against the driver. */
typedef struct {
  Module module;
  Runner runner;
  ARRAY(DeviceRun *) list;
} DeviceRuns;

static void free_device_run(DeviceRun *each) {
  entry_run_free(&each->run);
  free(each);
}

static void free_device_runs(void *details) {
  DeviceRuns *runs = details;
  FOR_EACH (DeviceRun *, each, runs->list) free_device_run(*each);
  ARRAY_FREE(runs->list);
  module_free(&runs->module);
  free(runs);
}

static bool failed_to_compile(const DeviceRun *each) {
  const Verdict verdict = each->run.outcome.verdict;
  return verdict == VERDICT_REJECTED ||
         (verdict && strcmp(each->death.activity, "creating the pipeline") == 0);
}

/* Once it runs, a shader that is not known to be defined may do anything. */
static bool may_blame_verdict(const Execution *execution, const DeviceRun *each) {
  const Verdict verdict = each->run.outcome.verdict;
  return failed_to_compile(each) ||
         (verdict && verdict != VERDICT_UNSUPPORTED && !each->run.explanation.verdict &&
          execution->setup->expectation->status == SEED_DEFINED);
}

static bool may_be_due_to_rounding(DeviceRun *each) {
  return !failed_to_compile(each) && bounds_of(&each->run)->may_fault;
}

static bool run_module(Execution *execution) {
  const Expectation *expectation = execution->setup->expectation;
  DeviceRuns *runs = execution->details = allocate(1, sizeof(DeviceRuns));
  if (!module_read(&runs->module, execution->module, execution->environment, execution->error)) {
    return false;
  }
  Runner *runner = &runs->runner;
  *runner = expectation->runner;
  runner->on_vulkan = true;
  runner->vulkan = options_for(execution->target, execution->recipe, execution->setup->limits);
  /* The interpreter's run explains nothing if the seed's did not. */
  const uint64_t budget = expectation->status == SEED_DEFINED ? 0 : 1;
  FOR_EACH_IN_SECTION (entry_point, &runs->module, SECTION_ENTRY_POINTS) {
    DeviceRun *each = allocate(1, sizeof *each);
    runner->vulkan.postmortem = &each->death;
    const RunRequest request = {&runs->module, entry_point, &expectation->inputs, .budget = budget};
    if (!run_entry_point(runner, request, &each->run, execution->error)) {
      execution->interruption = *execution->error;
      free_device_run(each);
      break;
    }
    ARRAY_PUSH(runs->list, each);
    if (may_blame_verdict(execution, each) && !may_be_due_to_rounding(each)) break;
  }
  runner->vulkan.postmortem = NULL;
  return true;
}

static void judge_verdict(Execution *execution, DeviceRun *each) {
  const Postmortem *death = &each->death;
  const Outcome *outcome = &each->run.outcome;
  if (!may_blame_verdict(execution, each)) return;
  if (may_be_due_to_rounding(each)) {
    set_not_compared(execution, "the driver fails in a run that rounding may make undefined",
                     outcome->reason.message);
    return;
  }
  Text details = {0};
  text_format(&details, "%s\n", outcome->reason.message);
  if (*death->stack) text_format(&details, "\nStack:\n%s", death->stack);
  if (outcome->verdict == VERDICT_HANG) {
    set_result(execution, RESULT_HANG,
               signature_of("%s while %s",
                            death->out_of_memory ? OUT_OF_MEMORY_SIGNATURE : OUT_OF_TIME_SIGNATURE,
                            death->activity),
               details.items);
  } else if (*death->activity) {
    set_result(execution, RESULT_CRASH, crash_signature(death->signal, death->output, death->stack),
               details.items);
  } else {
    set_result(execution, outcome->verdict == VERDICT_CRASH ? RESULT_CRASH : RESULT_REJECTED,
               message_signature(outcome->reason.message), details.items);
  }
  text_format(&details, "\n%s", death->output);
  execution->message = arena_string(&execution->arena, details.items);
  ARRAY_FREE(details);
  text_truncate(&execution->command, 0);
  show_run(execution, true);
}

/* How far a device's outputs are from the interpreter's on the same module. */
static Severity stray(const Runner *runner, EntryPointRun *run, Differences *differences) {
  Outcome *reference = &run->explanation;
  ignore_regions(reference, &runner->ignored);
  const Severity severity = find_differences(reference, &run->outcome, differences);
  return severity == DIFFERENCE_REAL ? excuse_differences(bounds_of(run), TRUST_FULLY, differences)
                                     : severity;
}

static bool is_the_seed(const Execution *execution) {
  Words seed = {0};
  module_write(&execution->setup->expectation->seed->module, &seed);
  const bool same =
      seed.count == execution->module->count &&
      memcmp(seed.items, execution->module->items, seed.count * sizeof(uint32_t)) == 0;
  ARRAY_FREE(seed);
  return same;
}

static void forget_device_runs(Expectation *expectation) {
  for (uint32_t i = 0; expectation->device_runs && i < expectation->run_count; i++) {
    entry_run_free(&expectation->device_runs[i]);
  }
  free(expectation->device_runs);
  expectation->device_runs = NULL;
}

static bool run_seed(Execution *execution, Runner *runner) {
  Expectation *expectation = execution->setup->expectation;
  const DeviceName device = runner->device;
  if (expectation->device_runs && strcmp(text_string(&expectation->device), device.text) == 0) {
    return true;
  }
  forget_device_runs(expectation);
  text_truncate(&expectation->device, 0);
  expectation->device_runs = allocate(expectation->run_count, sizeof(EntryPointRun));
  for (uint32_t i = 0; i < expectation->run_count; i++) {
    EntryPointRun *run = &expectation->device_runs[i];
    if (!run_entry_point(runner, expectation->runs[i].request, run, execution->error)) return false;
  }
  text_format(&expectation->device, "%s", device.text);
  return true;
}

/* Null if the seed has no run on the device that the interpreter explains. */
static EntryPointRun *seed_on_device(const Execution *execution, const EntryPointRun *run) {
  const Expectation *expectation = execution->setup->expectation;
  const Handle twin =
      paired_entry_point(&expectation->seed->module, run->request.module, run->request.entry_point);
  for (uint32_t i = 0; i < expectation->run_count; i++) {
    EntryPointRun *seed = &expectation->device_runs[i];
    if (expectation->runs[i].request.entry_point != twin) continue;
    return seed->outcome.verdict || seed->explanation.verdict ? NULL : seed;
  }
  return NULL;
}

/* A variant is blamed only as far as it also strays from its seed on the device. A device may put
 * other invocations together in a subgroup, and only a seed that agrees shows that it does not. */
static Severity share_of_blame(Execution *execution, const Runner *runner, EntryPointRun *run,
                               EntryPointRun *seed) {
  Differences differences = {0};
  Severity severity = DIFFERENCE_NONE;
  if (!seed) {
    set_not_compared(execution, "the seed has no result on the device", "");
  } else if (uses_subgroups(seed->request.module) &&
             stray(runner, seed, &differences) == DIFFERENCE_REAL) {
    set_not_compared(execution, "the seed's results may depend on how subgroups are formed", "");
  } else {
    severity = seed == run ? DIFFERENCE_REAL : compare_runs(seed, run, &differences);
  }
  ARRAY_FREE(differences);
  return severity;
}

static bool judge_outputs(Execution *execution, Runner *runner, EntryPointRun *run) {
  Differences differences = {0};
  /* No step makes a result depend on the size of subgroups. */
  DeviceLimits *device = &run->request.device;
  if (!uses_subgroups(&execution->setup->expectation->seed->module)) device->least_subgroup = 0;
  Severity severity = stray(runner, run, &differences);
  bool judged = true;
  if (severity >= DIFFERENCE_FLOAT_ONLY) {
    const bool is_seed = is_the_seed(execution);
    judged = is_seed || run_seed(execution, runner);
    const Severity share = judged ? share_of_blame(execution, runner, run,
                                                   is_seed ? run : seed_on_device(execution, run))
                                  : DIFFERENCE_NONE;
    severity = MIN(severity, share);
  }
  if (severity == DIFFERENCE_FLOAT_ONLY && has_other_subgroups(device)) {
    set_not_compared(execution, "some outputs may depend on the size of subgroups", "");
  } else if (severity >= DIFFERENCE_FLOAT_ONLY) {
    Text details = {0};
    text_format(&details, "On %s, against the reference interpreter:\n", runner->device.text);
    describe_differences(&differences, &details);
    set_difference(execution, severity == DIFFERENCE_REAL, details.items);
    ARRAY_FREE(details);
    text_truncate(&execution->command, 0);
    show_run(execution, false);
    text_format(&execution->command, " | sed /order-dependent/d > expected.txt && ");
    show_run(execution, true);
    text_format(&execution->command,
                " | sed '/^device:/d;/order-dependent/d' | diff expected.txt -");
  }
  execution->result->was_compared |= execution->result->type != RESULT_NOT_COMPARED;
  ARRAY_FREE(differences);
  return judged;
}

static bool judge(Execution *execution) {
  DeviceRuns *runs = execution->details;
  const char *reason = "it has no entry point";
  bool ran = false;
  FOR_EACH (DeviceRun *, each, runs->list) {
    EntryPointRun *run = &(*each)->run;
    if (is_failure(execution->result->type)) break;
    ran = ran || run->outcome.verdict != VERDICT_UNSUPPORTED;
    if (run->outcome.verdict == VERDICT_UNSUPPORTED) {
      reason = run->outcome.reason.message;
    } else if (run->outcome.verdict) {
      judge_verdict(execution, *each);
    } else if (run->explanation.verdict) {
      set_not_compared(execution, "the interpreter reaches no verdict on the module",
                       run->explanation.reason.message);
    } else if (compares_results(execution->setup) &&
               !judge_outputs(execution, &runs->runner, run)) {
      return false;
    }
  }
  if (!ran) {
    set_result(execution, RESULT_UNSUPPORTED, message_signature(reason), reason);
    show_run(execution, true);
  }
  return true;
}

const Adapter vulkan_adapter = {
    "vulkan", "", open_target, run_module, judge, free_device_runs, .runs_shaders = true};
