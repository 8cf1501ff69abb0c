#include "fuzz/campaign/trial.h"

#include <stdio.h>

Result run_trial(const Trial *trial) {
  const TargetPlan *plan = trial->plan;
  const Words *module = trial->growth->steps.count ? &trial->growth->words : &trial->sequence->seed;
  Result result = {0};
  Error error;
  task_start_activity(trial->task, ACTIVITY_JUDGING, NULL);
  if (!test_module(&trial->setup, plan->target, text_string(&plan->recipe), module, &result,
                   &error)) {
    task_fail(trial->task, &error);
    result.type = RESULT_UNSUPPORTED;
  }
  task_start_activity(trial->task, ACTIVITY_JUDGING, plan->target);
  tally_of(trial)->has_passed |= result.type < RESULT_UNSUPPORTED;
  return result;
}

void observe(const Trial *trial, const Result *result, bool has_passed_after_all) {
  Task *task = trial->task;
  TaskOutput *output = task->output;
  if (output->failed || output->observation_count == MAX_OBSERVATIONS) return;
  const TargetPlan *plan = trial->plan;
  const TestStatus type = has_passed_after_all ? RESULT_PASSED : result->type;
  const double seconds = task_seconds(task) - output->triage_seconds - task->observed_seconds;
  task->observed_seconds += seconds;
  Observation observation = {(uint32_t)(plan - trial->round->targets),
                             plan->recipe_number,
                             seconds,
                             trial->is_control && !is_failure(type),
                             type,
                             result->signature};
  if (task->config->learns) {
    observation.ingredients = ingredients_of(trial->growth);
    add_recipe_ingredients(&observation.ingredients, plan->target, text_string(&plan->recipe));
  }
  output->observations[output->observation_count] = observation;
  output->observation_count++;
}

void note_depth(const Trial *trial, Depth depth, const char *format, ...) {
  TargetTally *tally = tally_of(trial);
  if (depth < tally->depth) return;
  tally->depth = depth;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(tally->cause, sizeof tally->cause, format, arguments);
  va_end(arguments);
}
