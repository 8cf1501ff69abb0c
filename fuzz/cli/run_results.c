/* `run --results` and `run --check-results`. */
#include <stdio.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/cli/run_session.h"
#include "fuzz/formats/runner/results_file.h"
#include "fuzz/oracle/expectation.h"
#include "fuzz/targets/driver_failure.h"

static bool is_only_for_compiling(const RunSession *session) {
  return session->origin.only_compiles || session->runner.vulkan.only_compiles;
}

static bool make_job(const RunSession *session, Handle entry_point, Job *job, Outcome *outcome) {
  return portable_job_init(job, session->modules[0].runnable.module, entry_point,
                           is_only_for_compiling(session) ? NULL : &session->inputs, outcome);
}

static RunnerNotes annotate(const RunSession *session, Outcome *outcome) {
  RunnerNotes notes = {session->runner.device};
  if (!session->runner.on_vulkan) {
    snprintf(notes.device.text, sizeof notes.device.text, "the reference interpreter");
    outcome->device =
        (DeviceLimits){.least_subgroup = SUBGROUP_SIZE, .greatest_subgroup = SUBGROUP_SIZE};
    if (outcome->verdict) {
      error_add_context(&outcome->reason, "%s", verdict_words(outcome->verdict));
    }
  } else if (is_fault(outcome->verdict)) {
    Text details = {0};
    snprintf(notes.signature, sizeof notes.signature, "%s",
             name_driver_failure(outcome, &session->death, &details).text);
    error_set(&outcome->reason, "%s", details.items);
    ARRAY_FREE(details);
  }
  return notes;
}

/* The exit status tells only whether there are results, since they hold the verdict. */
ExitStatus write_results(RunSession *session) {
  const LoadedModule *loaded = &session->modules[0];
  const char *const read[] = {loaded->path, loaded->sequence.facts_source, session->inputs_path};
  OutputFile file = {session->args->output};
  const Handle entry_point = choose_entry_point(session);
  Error error;
  if (!entry_point) return EXIT_BAD_INPUT;
  if (!check_output(file.path, read, LENGTH(read), &error)) return complain(&error);
  Job job;
  EntryPointRun run = {0};
  const bool has_work = make_job(session, entry_point, &job, &run.outcome) &&
                        (session->runner.on_vulkan || !is_only_compiled(&job));
  const RunRequest request =
      request_for(&loaded->runnable, entry_point, &session->inputs, session->budget);
  bool done = !has_work || run_entry_point(&session->runner, request, &run, &error);
  if (done) {
    const RunnerNotes notes = annotate(session, &run.outcome);
    append_json_line(results_json(&job, &run.outcome, &notes), &file.contents);
    done = files_write(&file, 1, &error);
  }
  ARRAY_FREE(file.contents);
  entry_run_free(&run);
  job_free(&job);
  return done ? EXIT_DONE : complain(&error);
}

static bool take_results(void *context, const RunRequest *request, bool only_compiles,
                         Outcome *outcome, DeviceDescription *device, Error *error) {
  (void)only_compiles;
  const RunSession *session = context;
  const char *path = session->args->results_to_check;
  RunnerNotes notes = {0};
  Job job;
  const bool taken = !make_job(session, request->entry_point, &job, outcome) ||
                     read_results(path, &job, outcome, &notes, error) || FAIL_IN(error, "%s", path);
  *device = notes.device;
  job_free(&job);
  return taken;
}

static ExitStatus judge_results(RunSession *session, EntryPointRun *run, Text *report) {
  const Outcome *outcome = &run->outcome;
  if (outcome->verdict) {
    text_format(report, "%s: %s\n", verdict_words(outcome->verdict), outcome->reason.message);
    return is_fault(outcome->verdict) ? EXIT_NO : EXIT_BAD_INPUT;
  }
  if (is_only_for_compiling(session)) {
    text_format(report, "compiled\n");
    return EXIT_DONE;
  }
  if (run->explanation.verdict) {
    text_format(report, "no verdict\n");
    return EXIT_BAD_INPUT;
  }
  Differences differences = {0};
  const Severity severity = compare_with_reference(&session->runner, run, &differences);
  text_format(report, "%s\n",
              severity == DIFFERENCE_REAL         ? "different from the interpreter's"
              : severity == DIFFERENCE_FLOAT_ONLY ? "float-only"
                                                  : "same");
  describe_differences(&differences, report);
  ARRAY_FREE(differences);
  return severity == DIFFERENCE_REAL ? EXIT_NO : EXIT_DONE;
}

ExitStatus check_results(RunSession *session) {
  const LoadedModule *loaded = &session->modules[0];
  const Handle entry_point = choose_entry_point(session);
  if (!entry_point) return EXIT_BAD_INPUT;
  Runner *runner = &session->runner;
  runner->on_vulkan = true;
  runner->vulkan.only_compiles = session->origin.only_compiles;
  runner->run_elsewhere = take_results;
  runner->context = session;
  EntryPointRun run;
  Text report = {0};
  Text printable = {0};
  const ExitStatus status = run_in_session(session, loaded, entry_point, session->budget, &run)
                                ? judge_results(session, &run, &report)
                                : EXIT_BAD_INPUT;
  append_printable(&printable, text_string(&report), true);
  if (report.count && prints_text(&session->args->common)) {
    printf("%s: %s", entry_point_phrase(loaded->runnable.module, entry_point).text,
           printable.items);
  }
  ARRAY_FREE(report);
  ARRAY_FREE(printable);
  entry_run_free(&run);
  return status;
}
