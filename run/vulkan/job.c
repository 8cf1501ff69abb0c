#include "run/vulkan/job.h"

#include "run/vulkan/device.h"
#include "run/vulkan/dispatch.h"
#include "run/vulkan/obstacles.h"
#include "run/vulkan/suitability.h"

bool job_init(Job *job, const Module *module, Handle entry_point, const Inputs *inputs,
              Outcome *outcome) {
  *job = (Job){0};
  if (!inputs) return conclude(outcome, VERDICT_UNSUPPORTED, 0, "compiling alone");
  if (!launch_init(&job->launch, module, entry_point, inputs, outcome) ||
      !is_launch_runnable(&job->launch, outcome)) {
    return false;
  }
  FOR_EACH (const Resource, resource, job->launch.resources) {
    if (is_writable(resource)) job->finals_size += resource->bytes.count;
  }
  return true;
}

void job_free(Job *job) { launch_free(&job->launch); }

void perform_job(Driver *driver, Job *job, uint8_t *finals) {
  if (fits_limits(driver, &job->launch) && create_device(driver, &job->launch)) {
    dispatch(driver, &job->launch, finals);
  }
}

void collect_job_outputs(const Job *job, const uint8_t *finals, Outcome *outcome) {
  FOR_EACH (const Resource, resource, job->launch.resources) {
    if (!is_writable(resource)) continue;
    collect_outputs(resource, finals, NULL, outcome);
    finals += resource->bytes.count;
  }
  outcome_sort(outcome);
}
