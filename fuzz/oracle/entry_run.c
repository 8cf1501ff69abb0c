#include "fuzz/oracle/entry_run.h"

#include <string.h>

#include "ir/calls.h"

static void follow_model(const Module *model, const RunRequest *request, EntryPointRun *run) {
  const Handle twin = paired_entry_point(model, request->module, request->entry_point);
  Outcome outcome = {0};
  /* If this fails, so does the model's own run, and that gives the reason. */
  if (twin && launch_init(&run->model, model, twin, request->inputs, &outcome)) {
    run->inputs.model = &run->model;
  }
}

Inputs borrow_inputs(const Inputs *inputs) {
  Inputs copy = *inputs;
  copy.arena = (Arena){0};
  copy.model = NULL;
  memset(&copy.overrides, 0, sizeof copy.overrides);
  memset(&copy.spec_values, 0, sizeof copy.spec_values);
  ARRAY_COPY(copy.overrides, inputs->overrides);
  ARRAY_COPY(copy.spec_values, inputs->spec_values);
  return copy;
}

static bool run_on_driver(Runner *runner, EntryPointRun *run, Error *error) {
  const RunRequest *request = &run->request;
  DeviceDescription device = {0};
  const bool ran =
      runner->run_elsewhere
          ? runner->run_elsewhere(runner->context, request, runner->vulkan.only_compiles,
                                  &run->outcome, &device, error)
          : run_vulkan(request->module, request->entry_point, request->inputs, runner->vulkan,
                       &run->outcome, &device, error);
  if (!ran) return false;
  if (*device.text) runner->device = device;
  if (run->outcome.verdict == VERDICT_UNSUPPORTED || runner->vulkan.only_compiles) return true;
  run->request.device = run->outcome.device;
  /* Also after a crash or a hang, which undefined behaviour would excuse. */
  run_reference(request, &run->explanation);
  if (!run->outcome.verdict && !run->explanation.verdict) {
    copy_annotations(&run->outcome, &run->explanation);
  }
  return true;
}

bool run_entry_point(Runner *runner, RunRequest request, EntryPointRun *run, Error *error) {
  *run = (EntryPointRun){.inputs = borrow_inputs(request.inputs)};
  if (!runner->model) runner->model = request.module;
  if (runner->model != request.module && !runner->run_elsewhere) {
    follow_model(runner->model, &request, run);
  }
  request.inputs = &run->inputs;
  request.ignores_races |= runner->ignores_races;
  run->request = request;
  if (!runner->on_vulkan) {
    run_reference(&request, &run->outcome);
  } else if (!run_on_driver(runner, run, error)) {
    return false;
  }
  ignore_regions(&run->outcome, &runner->ignored);
  return true;
}

void entry_run_free(EntryPointRun *run) {
  inputs_free(&run->inputs);
  launch_free(&run->model);
  run->model = (Launch){0};
  outcome_free(&run->outcome);
  outcome_free(&run->explanation);
  bounds_free(&run->bounds);
}

const Bounds *bounds_of(EntryPointRun *run) {
  Bounds *bounds = &run->bounds;
  if (!bounds->runs.count && !bounds->unbounded && !run->explanation.verdict) {
    measure_bounds(&run->request, bounds);
  }
  return bounds;
}

static bool has_lost_float_rules(EntryPointRun *first, EntryPointRun *second) {
  const FloatControls before = float_controls_of(first->request.module, first->request.entry_point);
  const FloatControls after =
      float_controls_of(second->request.module, second->request.entry_point);
  return (before.specials & ~after.specials) || (before.denormals & ~after.denormals) ||
         (before.nearest_even & ~after.nearest_even) ||
         bounds_of(second)->precise_operations < bounds_of(first)->precise_operations;
}

Severity compare_runs(EntryPointRun *first, EntryPointRun *second, Differences *differences) {
  Severity severity = find_differences(&first->outcome, &second->outcome, differences);
  if (severity == DIFFERENCE_REAL) {
    severity = excuse_differences(bounds_of(first), TRUST_FULLY, differences);
  }
  if (severity == DIFFERENCE_REAL && !has_lost_float_rules(first, second)) {
    /* A NaN that only the second has is no reason to accept whatever comes of it. */
    const bool breaks_down = bounds_of(second)->breakdowns > bounds_of(first)->breakdowns;
    severity = excuse_differences(bounds_of(second),
                                  breaks_down ? TRUST_FINITE_BOUNDS : TRUST_BOUNDS, differences);
  }
  return severity;
}

Severity compare_with_reference(const Runner *runner, EntryPointRun *run,
                                Differences *differences) {
  Outcome *reference = &run->explanation;
  ignore_regions(reference, &runner->ignored);
  const Severity severity = find_differences(reference, &run->outcome, differences);
  return severity == DIFFERENCE_REAL ? excuse_differences(bounds_of(run), TRUST_FULLY, differences)
                                     : severity;
}

uint32_t count_entry_points(const Module *module) {
  uint32_t count = 0;
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) count++;
  return count;
}

static Handle matching_entry_point(const Module *module, const Module *other, Handle entry_point) {
  const uint32_t name_end = interface_start(other, entry_point);
  FOR_EACH_IN_SECTION (candidate, module, SECTION_ENTRY_POINTS) {
    bool same = true;
    /* Operand 1 is the function. The others up to the interface are the stage and the name. */
    for (uint32_t i = 0; same && i < name_end; i++) {
      same = i == 1 || operand_at(module, candidate, i) == operand_at(other, entry_point, i);
    }
    if (same) return candidate;
  }
  return 0;
}

static Handle sole_entry_point(const Module *module, uint32_t model) {
  Handle found = 0;
  FOR_EACH_IN_SECTION (handle, module, SECTION_ENTRY_POINTS) {
    if (operand_at(module, handle, 0) != model) continue;
    if (found) return 0;
    found = handle;
  }
  return found;
}

Handle paired_entry_point(const Module *module, const Module *other, Handle entry_point) {
  const uint32_t model = operand_at(other, entry_point, 0);
  const Handle sole = sole_entry_point(other, model) ? sole_entry_point(module, model) : 0;
  return sole ? sole : matching_entry_point(module, other, entry_point);
}
