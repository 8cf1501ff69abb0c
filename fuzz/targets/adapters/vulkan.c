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

static bool prepare(Target *target, const char *manifest, Error *error) {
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

static void show_run(Sitting *sitting, bool on_device) {
  Text *command = &sitting->result->command;
  const char *manifest = sitting->target->companion;
  if (on_device && manifest) {
    text_format(command, "VK_DRIVER_FILES=");
    quote_word(manifest, command);
    text_format(command, " ");
  }
  text_format(command, "spvmorph run " REPRODUCER_NAME "%s", on_device ? " --on vulkan" : "");
  if (on_device && *sitting->recipe) {
    text_format(command, " --device ");
    quote_word(sitting->recipe, command);
  }
  show_run_flags(sitting);
}

/* Once it runs, a shader that is not known to be defined may do anything. */
static void judge_verdict(Sitting *sitting, Trial *trial, const Postmortem *death) {
  const Outcome *outcome = &trial->outcome;
  const bool is_defined =
      sitting->exam->expectation->standing == SEED_DEFINED && !trial->explanation.verdict;
  const bool was_compiling =
      outcome->verdict == VERDICT_REJECTED || strcmp(death->activity, "creating the pipeline") == 0;
  if (!was_compiling && !is_defined) return;
  if (!was_compiling && bounds_of(trial)->may_fault) {
    set_not_compared(sitting, "the driver fails in a run that rounding may make undefined",
                     outcome->reason.message);
    return;
  }
  Text details = {0};
  text_format(&details, "%s\n", outcome->reason.message);
  if (*death->stack) text_format(&details, "\nStack:\n%s", death->stack);
  if (outcome->verdict == VERDICT_HANG) {
    set_result(sitting, RESULT_HANG,
               signature_of("%s while %s",
                            death->out_of_memory ? OUT_OF_MEMORY_SIGNATURE : OUT_OF_TIME_SIGNATURE,
                            death->activity),
               details.items);
  } else if (*death->activity) {
    set_result(sitting, RESULT_CRASH, crash_signature(death->signal, death->output, death->stack),
               details.items);
  } else {
    set_result(sitting, outcome->verdict == VERDICT_CRASH ? RESULT_CRASH : RESULT_REJECTED,
               message_signature(outcome->reason.message), details.items);
  }
  ARRAY_FREE(details);
  text_truncate(&sitting->result->command, 0);
  show_run(sitting, true);
}

/* How far a device's outputs are from the interpreter's on the same module. */
static Severity stray(const Venue *venue, Trial *trial, Differences *differences) {
  Outcome *reference = &trial->explanation;
  ignore_regions(reference, &venue->ignored);
  const Severity severity = find_differences(reference, &trial->outcome, differences);
  return severity == DIFFERENCE_REAL
             ? excuse_differences(bounds_of(trial), TRUST_FULLY, differences)
             : severity;
}

static bool is_the_seed(const Sitting *sitting) {
  Words seed = {0};
  module_write(&sitting->exam->expectation->seed->module, &seed);
  const bool same = seed.count == sitting->module->count &&
                    memcmp(seed.items, sitting->module->items, seed.count * sizeof(uint32_t)) == 0;
  ARRAY_FREE(seed);
  return same;
}

static void forget_device_trials(Expectation *expectation) {
  for (uint32_t i = 0; expectation->device_trials && i < expectation->trial_count; i++) {
    trial_free(&expectation->device_trials[i]);
  }
  free(expectation->device_trials);
  expectation->device_trials = NULL;
}

static bool run_seed(Sitting *sitting, Venue *venue) {
  Expectation *expectation = sitting->exam->expectation;
  const DeviceName device = venue->device;
  if (expectation->device_trials && strcmp(text_string(&expectation->device), device.text) == 0) {
    return true;
  }
  forget_device_trials(expectation);
  text_truncate(&expectation->device, 0);
  expectation->device_trials = allocate(expectation->trial_count, sizeof(Trial));
  for (uint32_t i = 0; i < expectation->trial_count; i++) {
    Trial *trial = &expectation->device_trials[i];
    if (!run_trial(venue, expectation->trials[i].job, trial, sitting->error)) return false;
  }
  text_format(&expectation->device, "%s", device.text);
  return true;
}

/* Null if the seed has no run on the device that the interpreter explains. */
static Trial *seed_on_device(const Sitting *sitting, const Trial *trial) {
  const Expectation *expectation = sitting->exam->expectation;
  const Handle twin =
      paired_entry_point(&expectation->seed->module, trial->job.module, trial->job.entry_point);
  for (uint32_t i = 0; i < expectation->trial_count; i++) {
    Trial *seed = &expectation->device_trials[i];
    if (expectation->trials[i].job.entry_point != twin) continue;
    return seed->outcome.verdict || seed->explanation.verdict ? NULL : seed;
  }
  return NULL;
}

/* A variant is blamed only as far as it also strays from its seed on the device. A device may put
 * other invocations together in a subgroup, and only a seed that agrees shows that it does not. */
static Severity share_of_blame(Sitting *sitting, const Venue *venue, Trial *trial, Trial *seed) {
  Differences differences = {0};
  Severity severity = DIFFERENCE_NONE;
  if (!seed) {
    set_not_compared(sitting, "the seed has no result on the device", "");
  } else if (uses_subgroups(seed->job.module) &&
             stray(venue, seed, &differences) == DIFFERENCE_REAL) {
    set_not_compared(sitting, "the seed's results may depend on how subgroups are formed", "");
  } else {
    severity = seed == trial ? DIFFERENCE_REAL : judge_trials(seed, trial, &differences);
  }
  ARRAY_FREE(differences);
  return severity;
}

static bool judge_outputs(Sitting *sitting, Venue *venue, Trial *trial) {
  Differences differences = {0};
  /* No step makes a result depend on the size of subgroups. */
  DeviceLimits *device = &trial->job.device;
  if (!uses_subgroups(&sitting->exam->expectation->seed->module)) device->least_subgroup = 0;
  Severity severity = stray(venue, trial, &differences);
  bool judged = true;
  if (severity >= DIFFERENCE_FLOAT_ONLY) {
    const bool is_seed = is_the_seed(sitting);
    judged = is_seed || run_seed(sitting, venue);
    const Severity share = judged ? share_of_blame(sitting, venue, trial,
                                                   is_seed ? trial : seed_on_device(sitting, trial))
                                  : DIFFERENCE_NONE;
    severity = MIN(severity, share);
  }
  if (severity == DIFFERENCE_FLOAT_ONLY && has_other_subgroups(device)) {
    set_not_compared(sitting, "some outputs may depend on the size of subgroups", "");
  } else if (severity >= DIFFERENCE_FLOAT_ONLY) {
    Text details = {0};
    text_format(&details, "On %s, against the reference interpreter:\n", venue->device.text);
    describe_differences(&differences, &details);
    set_difference(sitting, severity == DIFFERENCE_REAL, details.items);
    ARRAY_FREE(details);
    text_truncate(&sitting->result->command, 0);
    show_run(sitting, false);
    text_format(&sitting->result->command, " | sed /order-dependent/d > expected.txt && ");
    show_run(sitting, true);
    text_format(&sitting->result->command,
                " | sed '/^device:/d;/order-dependent/d' | diff expected.txt -");
  }
  ARRAY_FREE(differences);
  return judged;
}

static bool examine_entry_points(Sitting *sitting, const Module *module) {
  Expectation *expectation = sitting->exam->expectation;
  Venue venue = expectation->venue;
  venue.on_vulkan = true;
  venue.vulkan = options_for(sitting->target, sitting->recipe, sitting->exam->limits);
  Postmortem death;
  venue.vulkan.postmortem = &death;
  Error obstacle = {"it has no entry point"};
  bool ran = false;
  bool examined = true;
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    if (!examined || is_failure(sitting->result->type)) break;
    /* The interpreter's run explains nothing if the seed's did not. */
    const uint64_t budget = expectation->standing == SEED_DEFINED ? 0 : 1;
    const Job job = {module, entry_point, &expectation->inputs, .budget = budget};
    Trial trial;
    examined = run_trial(&venue, job, &trial, sitting->error);
    const Verdict verdict = examined ? trial.outcome.verdict : VERDICT_UNSUPPORTED;
    ran = ran || verdict != VERDICT_UNSUPPORTED;
    if (verdict == VERDICT_UNSUPPORTED) {
      obstacle = trial.outcome.reason;
    } else if (verdict) {
      judge_verdict(sitting, &trial, &death);
    } else if (trial.explanation.verdict) {
      set_not_compared(sitting, "the interpreter reaches no verdict on the module",
                       trial.explanation.reason.message);
    } else if (compares_results(sitting->exam)) {
      examined = judge_outputs(sitting, &venue, &trial);
    }
    trial_free(&trial);
  }
  if (!ran) {
    set_result(sitting, RESULT_UNSUPPORTED, message_signature(obstacle.message), obstacle.message);
    show_run(sitting, true);
  }
  return examined;
}

static bool examine_driver(Sitting *sitting) {
  Module module = {0};
  const bool examined =
      module_read(&module, sitting->module, sitting->environment, sitting->error) &&
      examine_entry_points(sitting, &module);
  module_free(&module);
  return examined;
}

const Adapter vulkan_adapter = {"vulkan", "", prepare, examine_driver};
