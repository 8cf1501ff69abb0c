#include "run/vulkan/job.h"

#include "ir/grammar.h"
#include "run/vulkan/device.h"
#include "run/vulkan/dispatch.h"
#include "run/vulkan/limits.h"
#include "run/vulkan/obstacles.h"

bool job_init(Job *job, const Module *module, Handle entry_point, const Inputs *inputs,
              Outcome *outcome) {
  *job = (Job){0};
  static const Inputs no_inputs;
  if (!shader_init(&job->shader, module, entry_point, inputs ? inputs : &no_inputs, outcome)) {
    return false;
  }
  if (!inputs) return true;
  if (job->shader.stage != VK_SHADER_STAGE_COMPUTE_BIT) {
    return conclude(outcome, VERDICT_UNSUPPORTED, entry_point, "the stage %s on Vulkan",
                    enumerant_name(execution_model_names, job->shader.model));
  }
  if (!launch_init(&job->launch, module, entry_point, inputs, outcome) ||
      !is_launch_runnable(&job->launch, outcome) ||
      !addresses_init(&job->addresses, &job->launch, outcome)) {
    return false;
  }
  job->finals_size = address_finals_size(&job->addresses);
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

void perform_job(Driver *driver, Job *job, uint8_t *finals) {
  Pipeline pipeline = {.only_compiled = !job->launch.module};
  if (plan_pipeline(driver, &pipeline, &job->shader, &job->shader, NULL) &&
      choose_logical_device(driver, &pipeline) && pipeline_fits(driver, &pipeline)) {
    if (pipeline.only_compiled) {
      create_pipeline(driver, &pipeline);
    } else if (launch_fits(driver, &job->launch) &&
               place_regions(driver, &job->addresses, &job->launch, finals) &&
               dispatch(driver, &job->launch, &pipeline,
                        finals + address_finals_size(&job->addresses))) {
      read_back_regions(&job->addresses, finals);
    }
  }
  destroy_pipeline(driver, &pipeline);
}

void collect_job_outputs(const Job *job, const uint8_t *finals, Outcome *outcome) {
  const uint8_t *next = finals + address_finals_size(&job->addresses);
  collect_region_outputs(&job->addresses, finals, outcome);
  FOR_EACH (const Resource, resource, job->launch.resources) {
    if (!is_writable(resource)) continue;
    collect_restored_outputs(&job->addresses, finals, resource, next, outcome);
    next += resource->bytes.count;
  }
  outcome_sort(outcome);
}
