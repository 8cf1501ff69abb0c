#include "fuzz/targets/adapters/device_outputs.h"

#include "ir/calls.h"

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
  const DeviceDescription device = runner->device;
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
             compare_with_reference(runner, seed, &differences) == DIFFERENCE_REAL) {
    set_not_compared(execution, "the seed's results may depend on how subgroups are formed", "");
  } else {
    severity = seed == run ? DIFFERENCE_REAL : compare_runs(seed, run, &differences);
  }
  ARRAY_FREE(differences);
  return severity;
}

bool judge_device_outputs(Execution *execution, Runner *runner, EntryPointRun *run) {
  Differences differences = {0};
  /* No step makes a result depend on the size of subgroups. */
  DeviceLimits *device = &run->request.device;
  if (!uses_subgroups(&execution->setup->expectation->seed->module)) device->least_subgroup = 0;
  Severity severity = compare_with_reference(runner, run, &differences);
  const DeviceDescription device_name = runner->device;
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
    text_format(&details, "On %s, against the reference interpreter:\n", device_name.text);
    describe_differences(&differences, &details);
    set_difference(execution, severity == DIFFERENCE_REAL, details.items);
    ARRAY_FREE(details);
    if (severity == DIFFERENCE_REAL &&
        stages_of_entry_point(run->request.module, run->request.entry_point) == STAGE_FRAGMENT) {
      execution->result->pictures = draw_pictures(&run->explanation, &run->outcome, &differences);
    }
  }
  execution->result->was_compared |= execution->result->type != RESULT_NOT_COMPARED;
  ARRAY_FREE(differences);
  return judged;
}

void note_device_case(Execution *execution, const EntryPointRun *run, FailurePhase phase) {
  const Module *module = run->request.module;
  DeviceCase *noted = &execution->result->on_device;
  *noted = (DeviceCase){1, phase, run->outcome.device};
  for (Handle at = section_start(module, SECTION_ENTRY_POINTS); at != run->request.entry_point;
       at = next_of(module, at)) {
    noted->entry_point++;
  }
}

TestStatus failure_of_verdict(Verdict verdict) {
  return verdict == VERDICT_HANG    ? RESULT_HANG
         : verdict == VERDICT_CRASH ? RESULT_CRASH
                                    : RESULT_REJECTED;
}
