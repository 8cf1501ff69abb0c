#include "fuzz/cli/minimization.h"

#include "base/clock.h"
#include "base/file.h"
#include "ir/empty_module.h"

bool check_test_or_target(const void *parsed, Error *error) {
  const MinimizeArgs *args = parsed;
  if (args->targets.names.count + (args->test && *args->test) != 1) {
    return FAIL(error,
                "this command needs a test after --, which exits 0 for an interesting module, or "
                "else one --target");
  }
  return args->targets.names.count || !args->targets.megabytes ||
         FAIL(error, "--memory-limit needs --target");
}

bool minimization_init(Minimization *minimization, const MinimizeArgs *args,
                       const char *other_input, Error *error) {
  *minimization =
      (Minimization){args, .started = clock_seconds(), .writes_once = is_stream(args->output)};
  Target *target = &minimization->failure.target;
  if (args->targets.names.count && !target_open(target, args->targets.names.items[0], error)) {
    return false;
  }
  target->patterns = args->targets.patterns;
  const char *const files[] = {args->common.inputs[0], other_input, args->inputs_file};
  ARRAY_APPEND(minimization->inputs, files, LENGTH(files));
  for (char *const *word = args->test; word && *word; word++) {
    ARRAY_PUSH(minimization->inputs, *word);
  }
  FOR_EACH (char *const, word, target->command) ARRAY_PUSH(minimization->inputs, *word);
  return true;
}

void minimization_free(Minimization *minimization) {
  failure_free(&minimization->failure);
  seed_inputs_free(&minimization->given);
  ARRAY_FREE(minimization->inputs);
}

bool load_given_inputs(Minimization *minimization, const Variant *seed, Error *error) {
  const MinimizeArgs *args = minimization->args;
  if (!load_seed_inputs(&minimization->given, args->inputs_file, args->common.inputs[0], seed,
                        error)) {
    return false;
  }
  const char *path = minimization->given.path;
  ARRAY_PUSH(minimization->inputs, path);
  return check_output(args->output, &path, 1, error);
}

/* Each set that a search finds has a seed. What facts pin stays with those facts. */
static bool needs_inputs(const Minimization *minimization) {
  const Reproduction *reproduction = &minimization->failure.reproduction;
  return minimization->args->targets.names.count &&
         (reproduction->type == RESULT_WRONG_RESULT || reproduction->target->runs_shaders) &&
         (minimization->given.path || reproduction->setup.expectation->inputs.seed);
}

static void warn_of_stale_inputs(const Minimization *minimization) {
  if (minimization->writes_once || needs_inputs(minimization)) return;
  char *path = file_beside(minimization->args->output, INPUTS_EXTENSION);
  const char *given = minimization->given.path;
  if (path && !(given && is_same_file(path, given))) {
    say("warning: %s was there before, and will be taken for the result's inputs", path);
  }
  free(path);
}

bool save_needed_inputs(const Minimization *minimization, const Words *module, Error *error) {
  if (minimization->writes_once || !needs_inputs(minimization)) return true;
  const MinimizeArgs *args = minimization->args;
  const Expectation *expectation = minimization->failure.reproduction.setup.expectation;
  char *path = path_with_extension(args->output, INPUTS_EXTENSION);
  const char *given = minimization->given.path;
  const bool is_there =
      given && is_same_file(path, given) && expectation == minimization->failure.sets.items;
  OutputFile file = {path};
  describe_inputs_of(&expectation->inputs, module, expectation->seed->module.environment,
                     &file.contents);
  text_format(&file.contents, "%s\n", file.contents.count ? "" : "{}");
  const bool saved = is_there || (check_output(path, minimization->inputs.items,
                                               minimization->inputs.count, error) &&
                                  files_write(&file, 1, error));
  ARRAY_FREE(file.contents);
  free(path);
  return saved;
}

bool start_testing(Minimization *minimization) {
  const MinimizeArgs *args = minimization->args;
  const TestOptions test = {args->test,
                            args->timeout,
                            job_count(args->jobs),
                            args->repeats,
                            args->targets.names.count ? reproduces_in_own_workspace : NULL,
                            &minimization->failure.reproduction,
                            .max_calls = args->max_tests,
                            .candidate_prefix = args->candidate_prefix};
  Error error;
  minimization->tester = tester_create(test, &error);
  if (!minimization->tester) minimization->refusal = complain(&error);
  return minimization->tester != NULL;
}

bool start_minimization(Minimization *minimization, const MinimizeInput *original) {
  const MinimizeArgs *args = minimization->args;
  if (args->targets.names.count) {
    minimization->refusal = find_failure(&minimization->failure, args, original);
  }
  minimization->input_is_interesting = !minimization->refusal && start_testing(minimization) &&
                                       is_interesting(minimization->tester, original->module);
  return minimization->input_is_interesting;
}

bool warn_if_empty_module_is_interesting(Minimization *minimization, const Module *like) {
  Words empty = {0};
  const bool interesting =
      make_empty_module(like, &empty) && is_interesting(minimization->tester, &empty);
  if (interesting) {
    say(minimization->args->targets.names.count
            ? "warning: the target fails in the same way on an empty module"
            : "warning: the test finds an empty module interesting too, so it may not be testing "
              "what you mean");
  }
  ARRAY_FREE(empty);
  return interesting;
}

void show_progress(Minimization *minimization, uint32_t count, const char *unit) {
  const double now = clock_seconds();
  if (minimization->args->common.quiet || now - minimization->last_shown < 0.5) return;
  minimization->last_shown = now;
  say("%.0f s, test %u: %u %s", now - minimization->started,
      minimization->record.calls + tester_record(minimization->tester)->calls, count, unit);
}

static void end_tester(Minimization *minimization) {
  if (!minimization->tester) return;
  const TestRecord earlier = minimization->record;
  minimization->record = *tester_record(minimization->tester);
  minimization->record.calls += earlier.calls;
  minimization->record.timeouts += earlier.timeouts;
  tester_free(minimization->tester);
  minimization->tester = NULL;
}

bool end_search(Minimization *minimization) {
  const TestRecord *record = &minimization->record;
  const bool is_first = !record->calls;
  end_tester(minimization);
  if (is_first) warn_of_stale_inputs(minimization);
  return minimization->args->targets.names.count && !record->failed && !record->signal;
}

void add_test_record(const Minimization *minimization, json_t *result) {
  const TestRecord *record = &minimization->record;
  json_object_set_new(result, "testCalls", json_integer(record->calls));
  json_object_set_new(result, "timeouts", json_integer(record->timeouts));
  json_object_set_new(result, "interrupted", json_boolean(record->signal));
  if (minimization->args->targets.names.count) add_failure(&minimization->failure, result);
}

static ExitStatus explain_end(const Minimization *minimization) {
  const TestRecord *record = &minimization->record;
  const MinimizeArgs *args = minimization->args;
  if (record->failed) return complain(&record->error);
  if (record->signal) {
    say("interrupted%s%s", minimization->input_is_interesting ? "; the best so far is in " : "",
        minimization->input_is_interesting ? args->output : "");
    return (ExitStatus)(EXIT_ON_SIGNAL + record->signal);
  }
  if (!minimization->input_is_interesting && args->targets.names.count) {
    say("error: %s did not fail in the same way again; --repeat may help", args->common.inputs[0]);
    return EXIT_NO;
  }
  if (!minimization->input_is_interesting) {
    say("error: %s is not interesting: %s", args->common.inputs[0], record->first_refusal.message);
    return EXIT_NO;
  }
  if (args->max_tests && record->calls >= args->max_tests) {
    say("warning: the limit on tests is reached, so the result may shrink further");
  }
  if (record->timeouts) {
    say("warning: %u tests timed out, and counted as not interesting; see --timeout",
        record->timeouts);
  }
  return EXIT_DONE;
}

ExitStatus finish_minimization(Minimization *minimization) {
  end_tester(minimization);
  return minimization->refusal ? minimization->refusal : explain_end(minimization);
}
