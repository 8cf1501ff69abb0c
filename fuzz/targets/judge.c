/* Sets an execution's result, and names the failure of a process. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "fuzz/targets/adapter.h"
#include "fuzz/targets/crash_site.h"
#include "fuzz/targets/diagnostic.h"
#include "fuzz/targets/patterns.h"
#include "fuzz/targets/routine.h"
#include "fuzz/targets/tool_name.h"

enum { MAX_DETAILS = 4096 };

void set_result(Execution *execution, TestStatus type, Signature signature, const char *details) {
  Result *result = execution->result;
  result->type = type;
  result->signature = signature;
  details = without_paths(execution, details);
  execution->message = arena_string(&execution->arena, details);
  const size_t length = strlen(details);
  text_truncate(&result->actual, 0);
  if (length <= MAX_DETAILS) {
    text_format(&result->actual, "%s", details);
  } else {
    text_format(&result->actual, "%.*s\n[...]\n%s", MAX_DETAILS / 4 * 3, details,
                details + length - MAX_DETAILS / 4);
  }
}

Signature signature_of(const char *format, ...) {
  Signature signature;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(signature.text, sizeof signature.text, format, arguments);
  va_end(arguments);
  return signature;
}

bool compares_results(const TestSetup *setup) {
  return !setup->ignores_results && setup->expectation->status == SEED_DEFINED;
}

void set_difference(Execution *execution, bool is_real, const char *details) {
  set_result(execution, is_real ? RESULT_WRONG_RESULT : RESULT_FLOAT_ONLY,
             signature_of(is_real ? WRONG_RESULT_SIGNATURE : "floats differ"), details);
}

void set_not_compared(Execution *execution, const char *cause, const char *details) {
  if (!compares_results(execution->setup) || execution->result->type) return;
  set_result(execution, RESULT_NOT_COMPARED, signature_of("%s", cause), details);
}

static void describe_end(const Process *process, Limits limits, Text *text) {
  if (process->end == PROCESS_CRASHED) {
    text_format(text, "It crashed (%s).\n",
                process->status ? strsignal(process->status) : "a sanitizer's report");
  } else if (process->end == PROCESS_EXITED) {
    text_format(text, "It exited with status %d.\n", process->status);
  } else if (process->was_stopped && process->end == PROCESS_OUT_OF_TIME) {
    text_format(text, "It was still running after %g s.\n", limits.seconds);
  } else if (process->was_stopped) {
    text_format(text, "It took more than %llu MB.\n", (unsigned long long)limits.megabytes);
  } else {
    text_format(text, "It ended with status %d, for want of %s.\n", process->status,
                process->end == PROCESS_OUT_OF_TIME ? "CPU time" : "memory or file space");
  }
}

const char *anonymous_output(Execution *execution) {
  const char *output = without_paths(execution, text_string(&execution->process.output));
  output = without_tool_names(execution->target, output, &execution->arena);
  return without_routine(execution->target->routine, output, &execution->arena);
}

Signature refusal_signature(Execution *execution) {
  const char *output = anonymous_output(execution);
  Diagnostic diagnostic = find_diagnostic(output);
  Text site = {0};
  const bool is_silent =
      diagnostic.role <= ROLE_ASIDE && !describe_reported_site(output, false, &site);
  ARRAY_FREE(site);
  diagnostic_free(&diagnostic);
  return is_silent ? signature_of("exit status %d", execution->process.status)
                   : message_signature(output);
}

bool refusal_admits_a_limit(Execution *execution, const char *phrases) {
  Diagnostic diagnostic = find_diagnostic(anonymous_output(execution));
  const bool admits = admits_a_limit(&diagnostic, phrases);
  diagnostic_free(&diagnostic);
  return admits;
}

void judge_process(Execution *execution) {
  const Process *process = &execution->process;
  if (has_succeeded(process)) return;
  const char *output = without_paths(execution, text_string(&process->output));
  TestStatus type = RESULT_HANG;
  Signature signature;
  if (process->end == PROCESS_OUT_OF_TIME) {
    signature = signature_of(OUT_OF_TIME_SIGNATURE);
  } else if (process->end == PROCESS_OUT_OF_MEMORY) {
    signature = signature_of(OUT_OF_MEMORY_SIGNATURE);
  } else if (process->end == PROCESS_CRASHED) {
    type = RESULT_CRASH;
    signature =
        crash_signature(process->status, anonymous_output(execution), text_string(&process->stack));
  } else {
    type = refusal_admits_a_limit(execution, "") ? RESULT_UNSUPPORTED : RESULT_REJECTED;
    signature = refusal_signature(execution);
    Diagnostic diagnostic = find_diagnostic(anonymous_output(execution));
    execution->result->is_internal_error = diagnostic.role == ROLE_INTERNAL_ERROR;
    diagnostic_free(&diagnostic);
  }
  Text details = {0};
  describe_end(process, execution->setup->limits, &details);
  text_format(&details, "%s", output);
  if (process->stack.count) text_format(&details, "\nStack:\n%s", process->stack.items);
  set_result(execution, type, signature, details.items);
  /* The first line is ours. */
  execution->message += strcspn(execution->message, "\n");
  ARRAY_FREE(details);
}

static void keep_output(Execution *execution) {
  if (!execution->prefix) return;
  const char *path =
      execution->output_path ? execution->output_path : path_of(execution, OUTPUT_NAME);
  Error ignored;
  if (is_plain_file(path)) file_read(path, &execution->result->output, &ignored);
}

bool judge_execution(Execution *execution, Result *result, Error *error) {
  result_free(result);
  execution->result = result;
  execution->error = error;
  const char *interruption = execution->interruption.message;
  const bool judged =
      execution->target->adapter->judge(execution) &&
      (!*interruption || is_failure(result->type) || FAIL(error, "%s", interruption));
  if (judged && execution->message) apply_patterns(execution->target, execution->message, result);
  text_format(&result->command, "%s", text_string(&execution->command));
  const bool was_compared = result->was_compared;
  const ResourceRules violations = result->violations;
  if (!judged || result->type == RESULT_PASSED) result_free(result);
  result->was_compared = judged && was_compared;
  result->violations = violations;
  if (judged && execution->setup->keeps_output) keep_output(execution);
  return judged;
}
