#include "run/vulkan/job.h"

#include "run/vulkan/device.h"
#include "run/vulkan/dispatch.h"
#include "run/vulkan/limits.h"
#include "run/vulkan/obstacles.h"
#include "run/vulkan/recorder.h"

/* The finals hold the regions, then the writable resources, then the invocations' records. */

static bool is_drawn(const Job *job) { return job->shader.stage != VK_SHADER_STAGE_COMPUTE_BIT; }

bool job_init(Job *job, const Module *module, Handle entry_point, const Inputs *inputs,
              Outcome *outcome) {
  *job = (Job){0};
  static const Inputs no_inputs;
  if (!shader_init(&job->shader, module, entry_point, inputs ? inputs : &no_inputs, outcome)) {
    return false;
  }
  if (!inputs) return true;
  if (is_drawn(job) && !can_be_drawn(&job->shader, outcome)) return false;
  if (!launch_init(&job->launch, module, entry_point, inputs, outcome) ||
      !is_launch_runnable(&job->launch, outcome) ||
      !addresses_init(&job->addresses, &job->launch, outcome)) {
    return false;
  }
  job->finals_size = address_finals_size(&job->addresses) + records_size(&job->shader);
  FOR_EACH (const Resource, resource, job->launch.resources) {
    if (is_writable(resource)) job->finals_size += resource->bytes.count;
  }
  return true;
}

void job_free(Job *job) {
  addresses_free(&job->addresses);
  shader_free(&job->shader);
  launch_free(&job->launch);
}

static bool choose_device_that_fits(Driver *driver, const Pipeline *pipeline) {
  return choose_logical_device(driver, pipeline) && pipeline_fits(driver, pipeline);
}

static bool compile_job(Driver *driver, Job *job, Pipeline *pipeline) {
  return plan_pipeline(driver, pipeline, &job->shader, &job->shader, NULL) &&
         choose_device_that_fits(driver, pipeline) && create_pipeline(driver, pipeline);
}

/* `drawing` is null for a compute shader. */
static void run_job(Driver *driver, Job *job, Pipeline *pipeline, Drawing *drawing,
                    uint8_t *finals) {
  Launch *launch = &job->launch;
  const bool is_planned = drawing
                              ? plan_drawing(driver, drawing, launch, &job->shader, pipeline)
                              : plan_pipeline(driver, pipeline, &job->shader, &job->shader, NULL);
  if (is_planned && choose_device_that_fits(driver, pipeline) && launch_fits(driver, launch) &&
      place_regions(driver, &job->addresses, launch, finals) &&
      dispatch(driver, launch, pipeline, drawing, finals + address_finals_size(&job->addresses))) {
    read_back_regions(&job->addresses, finals);
  }
}

void perform_job(Driver *driver, Job *job, uint8_t *finals) {
  Pipeline pipeline = {.only_compiled = !job->launch.module};
  Drawing drawing = {0};
  if (pipeline.only_compiled) {
    compile_job(driver, job, &pipeline);
  } else {
    run_job(driver, job, &pipeline, is_drawn(job) ? &drawing : NULL, finals);
  }
  destroy_pipeline(driver, &pipeline);
  drawing_free(&drawing);
}

void collect_job_outputs(const Job *job, const uint8_t *finals, Outcome *outcome) {
  const uint8_t *next = finals + address_finals_size(&job->addresses);
  collect_region_outputs(&job->addresses, finals, outcome);
  FOR_EACH (const Resource, resource, job->launch.resources) {
    if (!is_writable(resource)) continue;
    collect_restored_outputs(&job->addresses, finals, resource, next, outcome);
    next += resource->bytes.count;
  }
  if (job->launch.module) collect_records(&job->shader, next, outcome);
  outcome_sort(outcome);
}
