#include "fuzz/oracle/trial.h"

#include <string.h>

#include "ir/calls.h"

static void follow_model(const Module *model, const Job *job, Trial *trial) {
  const Handle twin = paired_entry_point(model, job->module, job->entry_point);
  Outcome outcome = {0};
  /* If this fails, so does the model's own run, and that gives the reason. */
  if (twin && launch_init(&trial->model, model, twin, job->inputs, &outcome)) {
    trial->inputs.model = &trial->model;
  }
}

Inputs borrow_inputs(const Inputs *inputs) {
  Inputs copy = {.seed = inputs->seed};
  memcpy(copy.dispatch, inputs->dispatch, sizeof copy.dispatch);
  ARRAY_COPY(copy.patches, inputs->patches);
  ARRAY_COPY(copy.spec_values, inputs->spec_values);
  return copy;
}

static bool run_on_driver(Venue *venue, Trial *trial, Error *error) {
  const Job *job = &trial->job;
  DeviceName device;
  if (!run_vulkan(job->module, job->entry_point, job->inputs, venue->vulkan, &trial->outcome,
                  &device, error)) {
    return false;
  }
  if (*device.text) venue->device = device;
  if (trial->outcome.verdict == VERDICT_UNSUPPORTED) return true;
  trial->job.device = trial->outcome.device;
  /* Also after a crash or a hang, which undefined behaviour would excuse. */
  run_reference(job, &trial->explanation);
  if (!trial->outcome.verdict && !trial->explanation.verdict) {
    borrow_annotations(&trial->outcome, &trial->explanation);
  }
  return true;
}

bool run_trial(Venue *venue, Job job, Trial *trial, Error *error) {
  *trial = (Trial){.inputs = borrow_inputs(job.inputs)};
  if (!venue->model) venue->model = job.module;
  if (venue->model != job.module) follow_model(venue->model, &job, trial);
  job.inputs = &trial->inputs;
  job.overlooks_races |= venue->overlooks_races;
  trial->job = job;
  if (!venue->on_vulkan) {
    run_reference(&job, &trial->outcome);
  } else if (!run_on_driver(venue, trial, error)) {
    return false;
  }
  ignore_regions(&trial->outcome, &venue->ignored);
  return true;
}

void trial_free(Trial *trial) {
  inputs_free(&trial->inputs);
  launch_free(&trial->model);
  trial->model = (Launch){0};
  outcome_free(&trial->outcome);
  outcome_free(&trial->explanation);
  bounds_free(&trial->bounds);
}

const Bounds *bounds_of(Trial *trial) {
  Bounds *bounds = &trial->bounds;
  if (!bounds->runs.count && !bounds->unbounded && !trial->explanation.verdict) {
    measure_bounds(&trial->job, bounds);
  }
  return bounds;
}

static bool has_lost_float_rules(Trial *first, Trial *second) {
  const FloatControls before = float_controls_of(first->job.module, first->job.entry_point);
  const FloatControls after = float_controls_of(second->job.module, second->job.entry_point);
  return (before.specials & ~after.specials) || (before.denormals & ~after.denormals) ||
         (before.nearest_even & ~after.nearest_even) ||
         bounds_of(second)->precise_operations < bounds_of(first)->precise_operations;
}

Severity judge_trials(Trial *first, Trial *second, Differences *differences) {
  Severity severity = find_differences(&first->outcome, &second->outcome, differences);
  if (severity == DIFFERENCE_REAL)
    severity = excuse_differences(bounds_of(first), TRUST_FULLY, differences);
  if (severity == DIFFERENCE_REAL && !has_lost_float_rules(first, second)) {
    /* A NaN that only the second has is no reason to accept whatever comes of it. */
    const bool breaks_down = bounds_of(second)->breakdowns > bounds_of(first)->breakdowns;
    severity = excuse_differences(bounds_of(second),
                                  breaks_down ? TRUST_FINITE_BOUNDS : TRUST_BOUNDS, differences);
  }
  return severity;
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
