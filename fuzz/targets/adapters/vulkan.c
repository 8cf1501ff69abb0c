/* A Vulkan driver, which runs what it can and only compiles the rest; or only compiles. */
#include "fuzz/targets/adapters/device_outputs.h"
#include "fuzz/targets/adapters/vulkan_device.h"
#include "fuzz/targets/driver_failure.h"

typedef struct {
  EntryPointRun run;
  Postmortem death;
  VulkanOptions options;
  bool may_be_due_to_rounding; /* Its crash or hang. */
  Error obstacle;              /* Why it was only compiled, although it should have run. */
} DeviceRun;

/* One for each entry point, up to the first whose crash or hang may be held against the driver. */
typedef struct {
  Module module;
  Runner runner;
  DriverHistory history;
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
  return verdict == VERDICT_REJECTED || (is_fault(verdict) && each->options.only_compiles) ||
         (verdict && strcmp(each->death.activity, "creating the pipeline") == 0);
}

static FailurePhase phase_of(const DeviceRun *each) {
  return each->options.only_compiles ? FAILED_WITHOUT_INPUTS
         : failed_to_compile(each)   ? FAILED_TO_COMPILE
                                     : FAILED_IN_RUN;
}

/* Once it runs, a module that the interpreter has no verdict on may do anything. */
static bool may_blame_verdict(const DeviceRun *each) {
  return failed_to_compile(each) ||
         (is_fault(each->run.outcome.verdict) && !each->run.explanation.verdict);
}

static bool give_to_device(Execution *execution, Handle entry_point, const Inputs *inputs,
                           bool only_compiles, DeviceRun *each) {
  DeviceRuns *runs = execution->details;
  Runner runner = runs->runner;
  runner.vulkan.only_compiles |= only_compiles;
  runner.vulkan.postmortem = &each->death;
  each->options = runner.vulkan;
  const RunRequest request = {&runs->module, entry_point, inputs};
  const bool ran = run_entry_point(&runner, request, &each->run, execution->error);
  runs->runner.device = runner.device;
  runs->runner.model = runner.model;
  return ran;
}

/* Some drivers compile when a pipeline is first used. Rounding may tip one run over into undefined
 * behaviour, but hardly several with other values, each to the same place in the driver. */
static bool dies_on_other_inputs(Execution *execution, const DeviceRun *first) {
  enum { TRIES = 6, WANTED_DEATHS = 3 };
  RunRequest request = first->run.request;
  Inputs inputs = borrow_inputs(&execution->setup->expectation->inputs);
  request.inputs = &inputs;
  uint32_t deaths = 0;
  bool always = first->death.signal;
  for (uint32_t i = 0; always && i < TRIES && deaths < WANTED_DEATHS; i++) {
    Outcome reference = {0};
    inputs.seed++;
    run_reference(&request, &reference);
    if (!reference.verdict) {
      DeviceRun *other = allocate(1, sizeof *other);
      always = give_to_device(execution, request.entry_point, &inputs, false, other) &&
               other->death.signal == first->death.signal &&
               strcmp(other->death.stack, first->death.stack) == 0;
      deaths += always;
      free_device_run(other);
    }
    outcome_free(&reference);
  }
  inputs_free(&inputs);
  return deaths == WANTED_DEATHS;
}

/* A shader that is not known to be defined would tell nothing by running, and might take the device
 * down. */
static bool run_or_compile(Execution *execution, Handle entry_point, DeviceRun *each) {
  const TestSetup *setup = execution->setup;
  const bool is_safe = setup->expectation->status == SEED_DEFINED || compares_results(setup);
  const Inputs *inputs = &setup->expectation->inputs;
  if (!give_to_device(execution, entry_point, inputs, !is_safe, each)) return false;
  each->may_be_due_to_rounding = may_blame_verdict(each) && !failed_to_compile(each) &&
                                 bounds_of(&each->run)->may_fault &&
                                 !dies_on_other_inputs(execution, each);
  if (each->options.only_compiles || each->run.outcome.verdict != VERDICT_UNSUPPORTED) return true;
  each->obstacle = each->run.outcome.reason;
  entry_run_free(&each->run);
  return give_to_device(execution, entry_point, inputs, true, each);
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
  runner->vulkan = device_options(execution, &runs->history);
  FOR_EACH_IN_SECTION (entry_point, &runs->module, SECTION_ENTRY_POINTS) {
    DeviceRun *each = allocate(1, sizeof *each);
    if (!run_or_compile(execution, entry_point, each)) {
      execution->interruption = *execution->error;
      free_device_run(each);
      break;
    }
    ARRAY_PUSH(runs->list, each);
    if (may_blame_verdict(each) && !each->may_be_due_to_rounding) break;
  }
  execution->had_used_process = runs->history == DRIVER_WAS_USED;
  return true;
}

static void judge_verdict(Execution *execution, DeviceRun *each) {
  const Postmortem *death = &each->death;
  const Outcome *outcome = &each->run.outcome;
  if (!may_blame_verdict(each)) {
    set_not_compared(execution, "the driver fails in a run that the interpreter has no verdict on",
                     outcome->reason.message);
    return;
  }
  if (each->may_be_due_to_rounding) {
    set_not_compared(execution, "the driver fails in a run that rounding may make undefined",
                     outcome->reason.message);
    return;
  }
  Text details = {0};
  const Signature signature = name_driver_failure(outcome, death, &details);
  set_result(execution, failure_of_verdict(outcome->verdict), signature, details.items);
  text_format(&details, "\n%s", death->output);
  execution->message = arena_string(&execution->arena, details.items);
  ARRAY_FREE(details);
  text_truncate(&execution->command, 0);
  show_run(execution, &each->options);
}

static bool is_difference(TestStatus type) {
  return type == RESULT_WRONG_RESULT || type == RESULT_FLOAT_ONLY;
}

static void show_comparison(Execution *execution, const VulkanOptions *options) {
  text_truncate(&execution->command, 0);
  show_run(execution, NULL);
  text_format(&execution->command, " | sed /order-dependent/d > expected.txt && ");
  show_run(execution, options);
  text_format(&execution->command, " | sed '/^device:/d;/order-dependent/d' | diff expected.txt -");
}

static bool judge_run(Execution *execution, DeviceRun *each) {
  DeviceRuns *runs = execution->details;
  EntryPointRun *run = &each->run;
  if (run->outcome.verdict) {
    judge_verdict(execution, each);
  } else if (*each->obstacle.message) {
    const Signature cause =
        signature_of("only compiled: %s", message_signature(each->obstacle.message).text);
    set_not_compared(execution, cause.text, each->obstacle.message);
  } else if (run->explanation.verdict) {
    set_not_compared(execution, "the interpreter reaches no verdict on the module",
                     run->explanation.reason.message);
  } else if (!each->options.only_compiles && compares_results(execution->setup)) {
    if (!judge_device_outputs(execution, &runs->runner, run)) return false;
    if (is_difference(execution->result->type)) show_comparison(execution, &runs->runner.vulkan);
  }
  return true;
}

static bool judge(Execution *execution) {
  const DeviceRuns *runs = execution->details;
  const Result *result = execution->result;
  const char *reason = "it has no entry point";
  bool was_taken = false;
  FOR_EACH (DeviceRun *, each, runs->list) {
    if (is_failure(result->type)) break;
    if ((*each)->run.outcome.verdict == VERDICT_UNSUPPORTED) {
      reason = (*each)->run.outcome.reason.message;
      continue;
    }
    was_taken = true;
    if (!judge_run(execution, *each)) return false;
    if (is_failure(result->type)) note_device_case(execution, &(*each)->run, phase_of(*each));
  }
  if (!was_taken) set_result(execution, RESULT_UNSUPPORTED, message_signature(reason), reason);
  if (runs->history == DRIVER_DIED_WHEN_USED && !is_failure(result->type)) {
    set_result(execution, RESULT_NOT_COMPARED, signature_of(ONLY_WHEN_USED_SIGNATURE ": crash"),
               "The driver's process died.\n");
  }
  if (result->type && !execution->command.count) show_run(execution, &runs->runner.vulkan);
  return true;
}

/* A recipe is a device, and one that the user names now goes before the recorded one. */
static const char *choose_device(const Target *target, const char *recipe, Error *error) {
  (void)error;
  const char *named = target->recipes.items[0];
  return *named && !has_word(&target->recipes, recipe) ? named : recipe;
}

const Adapter vulkan_adapter = {"vulkan",
                                "",
                                open_driver,
                                run_module,
                                judge,
                                free_device_runs,
                                close_driver,
                                .adapt_recipe = choose_device,
                                .show_variables = show_driver_variables,
                                .runs_shaders = true};
const Adapter vulkan_compile_adapter = {"vulkan-compile",
                                        "",
                                        open_driver,
                                        run_module,
                                        judge,
                                        free_device_runs,
                                        close_driver,
                                        .adapt_recipe = choose_device,
                                        .show_variables = show_driver_variables,
                                        .is_left_out_by_default = true};
