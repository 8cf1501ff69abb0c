#include "fuzz/targets/result.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "fuzz/targets/adapter.h"
#include "fuzz/targets/message.h"
#include "ir/encoding.h"
#include "ir/source_language.h"

enum { MAX_DETAILS = 4096, MIN_FREE_BYTES = 64 * 1024 };

const char *result_name(ResultType type) {
  static const char *const names[] = {
      [RESULT_PASSED] = "passed",
      [RESULT_FLOAT_ONLY] = "float-only",
      [RESULT_NOT_COMPARED] = "not-compared",
      [RESULT_UNSUPPORTED] = "unsupported",
      [RESULT_CRASH] = "crash",
      [RESULT_HANG] = "hang",
      [RESULT_REJECTED] = "rejected",
      [RESULT_INVALID_OUTPUT] = "invalid-output",
      [RESULT_WRONG_RESULT] = "wrong-result",
  };
  return names[type];
}

ResourceRules rule_with_signature(const Signature *signature) {
  for (ResourceRule rule = 0; rule < RULE_COUNT; rule++) {
    if (strcmp(signature->text, violation_phrase(rule)) == 0) return 1U << rule;
  }
  return 0;
}

void result_free(Result *result) {
  ARRAY_FREE(result->actual);
  ARRAY_FREE(result->command);
  *result = (Result){0};
}

/* The prefix is WORKSPACE/TAG/TAG-, so that even a file's own name is unique. */
bool write_module(Execution *execution) {
  const char *workspace = text_string(&execution->setup->workspace->folder);
  Text prefix = {0};
  text_format(&prefix, "%s/runXXXXXX", workspace);
  if (mkdtemp(prefix.items)) {
    text_format(&prefix, "%s-", arena_string(&execution->arena, prefix.items + strlen(workspace)));
    execution->prefix = arena_string(&execution->arena, prefix.items);
  } else {
    error_set(execution->error, "%s: cannot write: %s", workspace, strerror(errno));
  }
  ARRAY_FREE(prefix);
  if (!execution->prefix) return false;
  OutputFile file = {path_of(execution, REPRODUCER_NAME)};
  encode_binary(execution->module, &file.contents);
  const bool written = files_write(&file, 1, execution->error);
  ARRAY_FREE(file.contents);
  return written;
}

char *path_of(Execution *execution, const char *name) {
  const size_t size = strlen(execution->prefix) + strlen(name) + 1;
  char *path = arena_allocate(&execution->arena, size);
  snprintf(path, size, "%s%s", execution->prefix, name);
  return path;
}

static char *folder_of(Execution *execution) {
  char *folder = arena_string(&execution->arena, execution->prefix);
  *strrchr(folder, '/') = 0;
  return folder;
}

static const char *without_paths(Execution *execution, const char *text) {
  if (!execution->prefix) return text;
  Arena *arena = &execution->arena;
  text = replace_all(text, execution->prefix, "", arena);
  text = replace_all(text, strrchr(execution->prefix, '/') + 1, "", arena);
  text = replace_all(text, folder_of(execution), ".", arena);
  return replace_all(text, text_string(&execution->setup->workspace->folder), "..", arena);
}

void set_result(Execution *execution, ResultType type, Signature signature, const char *details) {
  Result *result = execution->result;
  result->type = type;
  result->signature = signature;
  details = without_paths(execution, details);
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

void show_command(Execution *execution, const Strings *words) {
  Text *command = &execution->result->command;
  if (command->count) text_format(command, " && ");
  FOR_EACH (char *const, word, *words) {
    if (word != words->items) text_format(command, " ");
    quote_word(without_paths(execution, *word), command);
  }
}

/* A tool that cannot write may do anything, even succeed. */
static bool has_room(Execution *execution) {
  const char *workspace = text_string(&execution->setup->workspace->folder);
  struct statvfs disk;
  const bool is_full = statvfs(workspace, &disk) == 0 &&
                       ((disk.f_blocks && disk.f_bavail * disk.f_frsize < MIN_FREE_BYTES) ||
                        (disk.f_files && !disk.f_favail));
  const char *output = text_string(&execution->process.output);
  if (is_full || strstr(output, strerror(ENOSPC)) || strstr(output, strerror(EDQUOT))) {
    return FAIL(execution->error, "%s: the target has no room to write: %s", workspace,
                strerror(ENOSPC));
  }
  return true;
}

bool run_words(Execution *execution, Strings *words) {
  process_free(&execution->process);
  execution->process = (Process){0};
  ARRAY_PUSH(*words, NULL);
  words->count--;
  return run_process(execution->setup->workspace, words->items, execution->setup->limits,
                     &execution->process, execution->error) &&
         has_room(execution);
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

static void judge_process(Execution *execution) {
  const Process *process = &execution->process;
  const char *output = without_paths(execution, text_string(&process->output));
  ResultType type = RESULT_HANG;
  Signature signature;
  if (process->end == PROCESS_OUT_OF_TIME) {
    signature = signature_of(OUT_OF_TIME_SIGNATURE);
  } else if (process->end == PROCESS_OUT_OF_MEMORY) {
    signature = signature_of(OUT_OF_MEMORY_SIGNATURE);
  } else if (process->end == PROCESS_CRASHED) {
    type = RESULT_CRASH;
    signature = crash_signature(process->status, output, text_string(&process->stack));
  } else {
    signature = message_signature(output);
    if (!*signature.text) signature = signature_of("exit status %d", process->status);
    const bool is_limit = admits_a_limit(signature.text) || error_admits_a_limit(output);
    type = is_limit ? RESULT_UNSUPPORTED : RESULT_REJECTED;
  }
  Text details = {0};
  describe_end(process, execution->setup->limits, &details);
  text_format(&details, "%s", output);
  if (process->stack.count) text_format(&details, "\nStack:\n%s", process->stack.items);
  set_result(execution, type, signature, details.items);
  ARRAY_FREE(details);
}

bool run_tool(Execution *execution, Strings *words) {
  show_command(execution, words);
  if (!run_words(execution, words)) return false;
  if (!has_succeeded(&execution->process)) judge_process(execution);
  return true;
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

static bool sit(const TestSetup *setup, const Target *target, const char *recipe,
                const Words *module, Result *result, Error *error) {
  result_free(result);
  Execution execution = {
      setup, target, recipe, module, setup->expectation->seed->module.environment, result, error};
  const bool examined = target->adapter->examine(&execution);
  if (execution.prefix) remove_tree(folder_of(&execution));
  process_free(&execution.process);
  arena_free(&execution.arena);
  return examined;
}

bool test_module(const TestSetup *setup, const Target *target, const char *recipe,
                 const Words *module, Result *result, Error *error) {
  bool examined = sit(setup, target, recipe, module, result, error);
  Words copy = {0};
  /* A tool need not know a source language that is newer than itself. */
  if (examined && (result->type == RESULT_REJECTED || result->type == RESULT_UNSUPPORTED) &&
      hide_recent_languages(module, &copy) != module) {
    examined = sit(setup, target, recipe, &copy, result, error);
    result->hides_languages = true;
  }
  if (!examined || result->type == RESULT_PASSED) result_free(result);
  ARRAY_FREE(copy);
  return examined;
}
