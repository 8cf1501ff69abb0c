#include "fuzz/formats/portable_job.h"

#include "run/vulkan/suitability.h"

bool portable_job_init(Job *job, const Module *module, Handle entry_point, const Inputs *inputs,
                       Outcome *outcome) {
  *job = (Job){0};
  return is_module_runnable(module, outcome) &&
         job_init(job, module, entry_point, inputs, outcome) &&
         (!job->addresses.survey.regions.all.count ||
          conclude(outcome, VERDICT_UNSUPPORTED, 0, "memory behind physical pointers"));
}

static bool is_non_writable(const Module *module, Id variable) {
  const Id block = type_of_descriptor(module, variable);
  bool are_members = opcode_of(module, block) == SpvOpTypeStruct;
  for (uint32_t i = 0; are_members && i < member_count(module, block); i++) {
    are_members = has_member_decoration(module, block, i, SpvDecorationNonWritable);
  }
  return are_members || has_decoration(module, variable, SpvDecorationNonWritable);
}

bool is_read_only(const Job *job, const Resource *resource) {
  const Launch *launch = &job->launch;
  FOR_EACH_VARIABLE (variable, &job->shader) {
    uint32_t first = 0;
    if (map_find(&launch->resource_of_variable, variable, &first) &&
        launch->resources.items + first + resource->element == resource &&
        !is_non_writable(launch->module, variable)) {
      return false;
    }
  }
  return true;
}
