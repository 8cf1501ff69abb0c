/* Any command line, with {in} for the module and perhaps {out} for one that it writes, or
 * {inputs} and {results} if it runs the module. */
#include <string.h>

#include "base/file.h"
#include "fuzz/targets/adapters/runner.h"
#include "fuzz/targets/message.h"
#include "fuzz/targets/routine.h"
#include "ir/empty_module.h"

/* Such as a script, which a bug report's command must find from another folder. */
static bool names_a_file(const char *word) {
  return strpbrk(word, "./") && file_exists(word) && !is_folder(word);
}

/* For a first word that is no program: names the habit of the shell that would explain it. */
static bool fail_with_hint(Target *target, const Strings *words, Error *error) {
  const char *hint = strpbrk(words->items[0], "~$=") || target->is_labelled
                         ? "no shell is involved, so ~, $NAME and NAME=VALUE need sh -c or env"
                         : NULL;
  Text path = {0};
  FOR_EACH (char *const, word, *words) {
    text_format(&path, "%s%s", path.count ? " " : "", *word);
    if (find_program(path.items, &target->arena)) {
      hint = "a path with blanks needs quotes of its own, as in '\"my tools/cc\" {in}'";
    }
  }
  ARRAY_FREE(path);
  const Error cause = *error;
  return hint && FAIL(error, "%s; %s", cause.message, hint);
}

static bool check_placeholders(const char *line, Error *error) {
  const bool has_inputs = strstr(line, "{inputs}");
  const bool has_results = strstr(line, "{results}");
  if ((has_inputs || has_results) && strstr(line, "{out}")) {
    return FAIL(error, "{out} is for a module, and cannot go with {inputs} or {results}");
  }
  if (has_results) return has_inputs || FAIL(error, "{results} needs {inputs} too");
  /* With a slip in {results}, nothing would be compared. */
  for (const char *at = line; has_inputs && (at = strchr(at, '{')); at++) {
    const int length = (int)strspn(at + 1, "abcdefghijklmnopqrstuvwxyz");
    const bool is_placeholder = length && at[length + 1] == '}' && (at == line || at[-1] != '$');
    if (is_placeholder && !starts_with(at, "{in}") && !starts_with(at, "{inputs}")) {
      return FAIL(error, "%.*s is no placeholder; a runner leaves its outputs in {results}",
                  length + 2, at);
    }
  }
  return true;
}

static bool open_target(Target *target, const char *line, Error *error) {
  Strings words = {0};
  target->routine = arena_copy(&target->arena, &(Routine){0}, sizeof(Routine));
  target->runs_shaders = strstr(line, "{inputs}");
  const bool prepared =
      check_placeholders(line, error) && split_command(line, &target->arena, &words, error) &&
      words.count &&
      (!strstr(words.items[0], "{in}") || FAIL(error, "a program must come before {in}")) &&
      (locate_tool(target, words.items[0], error) || fail_with_hint(target, &words, error));
  for (uint32_t i = 1; prepared && i < words.count; i++) {
    char *word = words.items[i];
    ARRAY_PUSH(target->command, names_a_file(word) ? absolute_path(word, &target->arena) : word);
  }
  if (prepared) find_validator(target);
  ARRAY_FREE(words);
  return prepared;
}

static void close_target(Target *target) { routine_free(target->routine); }

static bool run(Execution *execution) {
  if (execution->target->runs_shaders) return run_on_runner(execution);
  if (!write_module(execution)) return false;
  Strings words = fill_in_command(execution, REPRODUCER_NAME);
  const bool ran = run_tool(execution, &words);
  ARRAY_FREE(words);
  return ran;
}

/* No rule tells every temporary name from a meaningful word, but a second run does. */
static bool forget_random_names(Execution *execution) {
  Signature *signature = &execution->result->signature;
  if (!may_hold_random_name(signature->text)) return true;
  Strings words = fill_in_command(execution, REPRODUCER_NAME);
  const bool ran = run_words(execution, &words);
  ARRAY_FREE(words);
  if (!ran || execution->process.end != PROCESS_EXITED || !execution->process.status) return ran;
  Text masked = {0};
  mask_random_names(signature->text, refusal_signature(execution).text, &masked);
  *signature = literal_signature(text_string(&masked));
  ARRAY_FREE(masked);
  return true;
}

static bool is_over_a_limit(const Process *process) {
  return process->end == PROCESS_OUT_OF_TIME || process->end == PROCESS_OUT_OF_MEMORY;
}

/* Before a failure's words are read, an empty shader shows which of them mean nothing. If that
 * fails too, it may have been bad luck, so the next failure asks again unless it costs too much. */
static bool learn_routine(Execution *execution) {
  Routine *routine = execution->target->routine;
  const Process *process = &execution->process;
  if (routine->is_known || has_succeeded(process) || is_over_a_limit(process) ||
      !process->output.count) {
    return true;
  }
  Words empty = {0};
  Execution control = {0};
  const bool has_control = make_empty_module(&execution->setup->expectation->seed->module, &empty);
  const bool ran = has_control && target_run(execution->setup, execution->target, execution->recipe,
                                             &empty, &control, execution->error);
  if (ran && has_succeeded(&control.process)) routine_learn(routine, anonymous_output(&control));
  routine->is_known |= is_over_a_limit(&control.process);
  execution_free(&control);
  ARRAY_FREE(empty);
  return ran || !has_control;
}

static bool judge(Execution *execution) {
  if (execution->target->runs_shaders && !has_runner_failed(execution)) {
    return judge_runner_results(execution);
  }
  if (!learn_routine(execution)) return false;
  judge_process(execution);
  note_runner_failure(execution);
  const TestStatus type = execution->result->type;
  if (type == RESULT_REJECTED || type == RESULT_UNSUPPORTED) return forget_random_names(execution);
  return !strstr(execution->target->definition, "{out}") || type || judge_output(execution, NULL);
}

const Adapter command_adapter = {.open = open_target,
                                 .run = run,
                                 .judge = judge,
                                 .free_details = free_runner_runs,
                                 .close = close_target};
