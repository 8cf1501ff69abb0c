#include "fuzz/targets/adapters/runner.h"

#include <stdio.h>

#include "base/file.h"
#include "fuzz/formats/runner/inputs_file.h"
#include "fuzz/formats/runner/results_file.h"
#include "fuzz/oracle/phrase.h"
#include "fuzz/targets/adapters/device_outputs.h"
#include "ir/encoding.h"
#include "proto/json.h"

#define SEED_NAME "seed.spv"

/* What came of one start of the program. */
typedef struct {
  bool only_compiles, was_started, has_failed;
  Error fault_in_results;
  RunnerNotes notes;
} Attempt;

typedef struct {
  EntryPointRun run;
  Attempt attempt;
  Error doubt; /* Why it was only compiled, although it should have run. */
} RunnerRun;

typedef struct {
  Module module;
  Runner runner;
  Execution *execution;
  Attempt last;
  ARRAY(RunnerRun *) list;
} RunnerRuns;

void free_runner_runs(void *details) {
  RunnerRuns *runs = details;
  FOR_EACH (RunnerRun *, each, runs->list) {
    entry_run_free(&(*each)->run);
    free(*each);
  }
  ARRAY_FREE(runs->list);
  module_free(&runs->module);
  free(runs);
}

/* A built-in target's program takes the three paths in this order. */
static Strings runner_command(Execution *execution, const char *module) {
  Strings words = fill_in_command(execution, module);
  const char *const names[] = {module, RUNNER_INPUTS_NAME, RESULTS_NAME};
  for (size_t i = 0; execution->target->is_built_in && i < LENGTH(names); i++) {
    ARRAY_PUSH(words, path_of(execution, names[i]));
  }
  return words;
}

/* Takes `inputs`. */
static bool write_files_for(RunnerRuns *runs, const Module *module, json_t *inputs) {
  Execution *execution = runs->execution;
  OutputFile files[] = {{path_of(execution, RUNNER_INPUTS_NAME)}, {path_of(execution, SEED_NAME)}};
  const bool is_seed = module != &runs->module;
  Words words = {0};
  append_json_line(inputs, &files[0].contents);
  if (is_seed) module_write(module, &words);
  encode_binary(&words, &files[1].contents);
  remove_tree(path_of(execution, RESULTS_NAME));
  const bool written = files_write(files, is_seed ? 2 : 1, execution->error);
  ARRAY_FREE(files[0].contents);
  ARRAY_FREE(files[1].contents);
  ARRAY_FREE(words);
  return written;
}

static bool start_runner(RunnerRuns *runs, const Job *job, json_t *inputs, Outcome *outcome) {
  Execution *execution = runs->execution;
  const Module *module = job->shader.module;
  Attempt *attempt = &runs->last;
  Strings words = runner_command(execution, module == &runs->module ? REPRODUCER_NAME : SEED_NAME);
  const bool ran = write_files_for(runs, module, inputs) && run_words(execution, &words);
  ARRAY_FREE(words);
  if (!ran) return false;
  attempt->was_started = true;
  const bool has_results = !gives_results(execution->target) ||
                           read_results(path_of(execution, RESULTS_NAME), job, outcome,
                                        &attempt->notes, &attempt->fault_in_results);
  /* It may say what it lacks, and then exit as it does on any error. */
  const bool has_said_why =
      has_results && outcome->verdict && execution->process.end == PROCESS_EXITED;
  attempt->has_failed = !has_succeeded(&execution->process) && !has_said_why;
  if (attempt->has_failed || !has_results) {
    outcome_free(outcome);
    conclude(outcome, VERDICT_CRASH, 0, "the runner has failed");
  }
  return true;
}

static bool run_elsewhere(void *context, const RunRequest *request, bool only_compiles,
                          Outcome *outcome, DeviceDescription *device, Error *error) {
  RunnerRuns *runs = context;
  runs->last = (Attempt){only_compiles};
  runs->execution->error = error;
  /* A built-in target has had the module by itself. */
  if (only_compiles && runs->execution->target->is_built_in) return true;
  Job job;
  json_t *inputs = portable_job_init(&job, request->module, request->entry_point,
                                     only_compiles ? NULL : request->inputs, outcome)
                       ? spell_out_job(&job, outcome)
                       : NULL;
  const bool ran = !inputs || start_runner(runs, &job, inputs, outcome);
  job_free(&job);
  /* It also tells one target's runs of a seed from another's. */
  const char *name = runs->last.notes.device.text;
  snprintf(device->text, sizeof device->text, "%.100s%s%.400s", runs->execution->target->name,
           *name ? ": " : "", name);
  return ran;
}

static bool attempt(RunnerRuns *runs, Handle entry_point, bool only_compiles, RunnerRun *each) {
  const RunRequest request = {&runs->module, entry_point,
                              &runs->execution->setup->expectation->inputs};
  entry_run_free(&each->run);
  runs->runner.vulkan.only_compiles = only_compiles;
  const bool ran = run_entry_point(&runs->runner, request, &each->run, runs->execution->error);
  runs->runner.vulkan.only_compiles = false;
  each->attempt = runs->last;
  return ran;
}

static bool is_refusal(const RunnerRun *each, const Process *process) {
  return each->attempt.has_failed ? process->end == PROCESS_EXITED
                                  : each->run.outcome.verdict == VERDICT_REJECTED;
}

/* A run that may be undefined may end in any way, so only compiling shows who is at fault. */
static bool run_or_compile(RunnerRuns *runs, Handle entry_point, RunnerRun *each) {
  Execution *execution = runs->execution;
  const bool is_safe = execution->setup->expectation->status == SEED_DEFINED;
  if (!attempt(runs, entry_point, !is_safe, each)) return false;
  const Outcome *outcome = &each->run.outcome;
  if (!is_safe || !outcome->verdict) return true;
  if (outcome->verdict == VERDICT_UNSUPPORTED) {
    const bool has_declined = each->attempt.was_started && !execution->target->is_built_in;
    error_set(&each->doubt, "%s%s", has_declined ? DECLINED_SIGNATURE : "only compiled: ",
              message_signature(outcome->reason.message).text);
  } else if (each->run.explanation.verdict) {
    error_set(&each->doubt, "the runner fails in a run that the interpreter has no verdict on");
  } else if (!is_refusal(each, &execution->process) && bounds_of(&each->run)->may_fault &&
             (each->attempt.has_failed || !*each->attempt.fault_in_results.message)) {
    error_set(&each->doubt, "the runner fails in a run that rounding may make undefined");
  } else {
    return true;
  }
  const Outcome first = *outcome;
  if (!attempt(runs, entry_point, true, each)) return false;
  if (outcome->verdict == VERDICT_UNSUPPORTED && first.verdict == VERDICT_UNSUPPORTED) {
    each->run.outcome.reason = first.reason;
  }
  return true;
}

static void show_runner(Execution *execution, const RunnerRun *each) {
  const RunnerRuns *runs = execution->details;
  Text *command = &execution->command;
  text_truncate(command, 0);
  text_format(command, "spvmorph export " REPRODUCER_NAME " -o " RUNNER_INPUTS_NAME);
  if (count_entry_points(&runs->module) > 1) {
    text_format(command, " --entry-point ");
    quote_word(entry_point_selector(&runs->module, each->run.request.entry_point).text, command);
  }
  if (each->attempt.only_compiles) {
    text_format(command, " --compile-only ");
    describe_environment(execution->environment, command);
  } else {
    show_run_flags(execution);
  }
  Strings words = runner_command(execution, REPRODUCER_NAME);
  show_command(execution, &words);
  ARRAY_FREE(words);
  if (each->attempt.has_failed || !gives_results(execution->target)) return;
  text_format(command, " && spvmorph run " REPRODUCER_NAME " --inputs " RUNNER_INPUTS_NAME
                       " --check-results " RESULTS_NAME);
}

bool run_on_runner(Execution *execution) {
  RunnerRuns *runs = execution->details = allocate(1, sizeof(RunnerRuns));
  if ((!execution->prefix && !write_module(execution)) ||
      !module_read(&runs->module, execution->module, execution->environment, execution->error)) {
    return false;
  }
  runs->execution = execution;
  runs->runner = execution->setup->expectation->runner;
  runs->runner.on_vulkan = true;
  runs->runner.run_elsewhere = run_elsewhere;
  runs->runner.context = runs;
  FOR_EACH_IN_SECTION (entry_point, &runs->module, SECTION_ENTRY_POINTS) {
    RunnerRun *each = allocate(1, sizeof *each);
    ARRAY_PUSH(runs->list, each);
    if (!run_or_compile(runs, entry_point, each)) return false;
    if (runs->list.count == 1 || is_fault(each->run.outcome.verdict)) show_runner(execution, each);
    if (is_fault(each->run.outcome.verdict)) break;
  }
  return true;
}

const char *device_of_runner(const Execution *execution) {
  const char *name = ((const RunnerRuns *)execution->details)->last.notes.device.text;
  return *name ? name : NULL;
}

bool has_runner_failed(const Execution *execution) {
  const RunnerRuns *runs = execution->details;
  return runs->list.count && runs->list.items[runs->list.count - 1]->attempt.has_failed;
}

/* What a built-in target runs is its own translation, so no driver would show the failure. */
static void note_runner_case(Execution *execution, const RunnerRun *each) {
  if (execution->target->is_built_in || execution->result->type == RESULT_INVALID_OUTPUT) return;
  note_device_case(execution, &each->run,
                   each->attempt.only_compiles ? FAILED_WITHOUT_INPUTS : FAILED_IN_RUN);
}

void note_runner_failure(Execution *execution) {
  const RunnerRuns *runs = execution->details;
  if (runs) note_runner_case(execution, runs->list.items[runs->list.count - 1]);
}

static void judge_fault_in_results(Execution *execution, const char *fault) {
  Text details = {0};
  char *rule = arena_string(&execution->arena, fault);
  rule[strcspn(rule, "\n")] = '\0';
  text_format(&details, "It exited with status 0, but its results cannot be used: %s\n%s", fault,
              text_string(&execution->process.output));
  set_result(execution, RESULT_INVALID_OUTPUT,
             signature_of(BAD_RESULTS_SIGNATURE "%.200s", message_signature(rule).text),
             details.items);
  ARRAY_FREE(details);
}

static void judge_stated_failure(Execution *execution, const RunnerRun *each) {
  const Outcome *outcome = &each->run.outcome;
  const char *own = each->attempt.notes.signature;
  Signature signature = *own ? literal_signature(own) : message_signature(outcome->reason.message);
  if (outcome->verdict == VERDICT_HANG && !starts_with(own, OUT_OF_TIME_SIGNATURE) &&
      !starts_with(own, OUT_OF_MEMORY_SIGNATURE)) {
    signature = signature_of(OUT_OF_TIME_SIGNATURE);
  }
  set_result(execution, failure_of_verdict(outcome->verdict), signature, outcome->reason.message);
}

static bool judge_run(Execution *execution, RunnerRun *each) {
  RunnerRuns *runs = execution->details;
  EntryPointRun *run = &each->run;
  if (*each->attempt.fault_in_results.message) {
    judge_fault_in_results(execution, each->attempt.fault_in_results.message);
  } else if (is_fault(run->outcome.verdict)) {
    judge_stated_failure(execution, each);
  } else if (*each->doubt.message) {
    set_not_compared(execution, each->doubt.message, each->doubt.message);
  } else if (run->explanation.verdict) {
    set_not_compared(execution, "the interpreter reaches no verdict on the module",
                     run->explanation.reason.message);
  } else if (!each->attempt.only_compiles && gives_results(execution->target) &&
             compares_results(execution->setup)) {
    return judge_device_outputs(execution, &runs->runner, run);
  }
  return true;
}

bool judge_runner_results(Execution *execution) {
  const RunnerRuns *runs = execution->details;
  const Result *result = execution->result;
  const char *lack = "it has no entry point";
  bool was_taken = false;
  FOR_EACH (RunnerRun *, each, runs->list) {
    const Outcome *outcome = &(*each)->run.outcome;
    /* A runner that only takes what it can run has still been given this. */
    const bool has_failed_in_doubt =
        *(*each)->doubt.message && !starts_with((*each)->doubt.message, "only compiled");
    if (outcome->verdict == VERDICT_UNSUPPORTED && !has_failed_in_doubt) {
      lack = outcome->reason.message;
      continue;
    }
    was_taken = true;
    const TestStatus before = result->type;
    if (!judge_run(execution, *each)) return false;
    if (result->type != before) show_runner(execution, *each);
    if (is_failure(result->type)) {
      note_runner_case(execution, *each);
      break;
    }
  }
  if (!was_taken) set_result(execution, RESULT_UNSUPPORTED, message_signature(lack), lack);
  return true;
}
