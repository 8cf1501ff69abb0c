#include "fuzz/cli/minimize.h"

#include <unistd.h>

#include "base/clock.h"
#include "fuzz/minimize/empty_module.h"

enum { EXIT_ON_SIGNAL = 128 };

bool start_minimization(Minimization *minimization, const Options *options, const Words *input) {
  const long processors = sysconf(_SC_NPROCESSORS_ONLN);
  const TestOptions test = {options->test, options->timeout,
                            options->jobs ? options->jobs : (uint32_t)MAX(processors, 1),
                            options->repeats};
  Error error;
  *minimization = (Minimization){options, tester_create(test, &error), clock_seconds()};
  if (!minimization->tester) {
    complain(&error);
    return false;
  }
  minimization->input_is_interesting = is_interesting(minimization->tester, input);
  return minimization->input_is_interesting;
}

bool warn_if_empty_module_is_interesting(Minimization *minimization, const Module *like) {
  Words empty = {0};
  const bool interesting =
      make_empty_module(like, &empty) && is_interesting(minimization->tester, &empty);
  if (interesting) {
    say("warning: the test finds an empty module interesting too, so it may not be testing what "
        "you mean");
  }
  ARRAY_FREE(empty);
  return interesting;
}

void show_progress(Minimization *minimization, const char *state) {
  const double now = clock_seconds();
  if (minimization->options->quiet || now - minimization->last_shown < 0.5) return;
  minimization->last_shown = now;
  say("%.0f s, test %u: %s", now - minimization->started,
      tester_record(minimization->tester)->calls, state);
}

bool has_result(const Minimization *minimization) {
  return minimization->input_is_interesting && !tester_record(minimization->tester)->failed;
}

void add_test_record(const Minimization *minimization, json_t *result) {
  const TestRecord *record = tester_record(minimization->tester);
  json_object_set_new(result, "testCalls", json_integer(record->calls));
  json_object_set_new(result, "timeouts", json_integer(record->timeouts));
  json_object_set_new(result, "interrupted", json_boolean(record->signal));
}

static ExitStatus explain_end(const Minimization *minimization, const TestRecord *record) {
  const Options *options = minimization->options;
  if (record->failed) return complain(&record->error);
  if (record->signal) {
    say("interrupted%s%s", minimization->input_is_interesting ? "; the best so far is in " : "",
        minimization->input_is_interesting ? options->output : "");
    return (ExitStatus)(EXIT_ON_SIGNAL + record->signal);
  }
  if (!minimization->input_is_interesting) {
    say("error: %s is not interesting: %s", options->inputs[0], record->first_refusal.message);
    return EXIT_NO;
  }
  if (record->timeouts) {
    say("warning: %u tests timed out, and counted as not interesting; see --timeout",
        record->timeouts);
  }
  return EXIT_DONE;
}

ExitStatus finish_minimization(Minimization *minimization) {
  if (!minimization->tester) return EXIT_BAD_INPUT;
  const ExitStatus status = explain_end(minimization, tester_record(minimization->tester));
  tester_free(minimization->tester);
  return status;
}
