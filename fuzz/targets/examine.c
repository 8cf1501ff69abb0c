#include "fuzz/targets/examine.h"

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

Rules rule_with_signature(const Signature *signature) {
  for (Rule rule = 0; rule < RULE_COUNT; rule++) {
    if (strcmp(signature->text, breach_phrase(rule)) == 0) return 1U << rule;
  }
  return 0;
}

void result_free(Result *result) {
  ARRAY_FREE(result->actual);
  ARRAY_FREE(result->command);
  *result = (Result){0};
}

/* The prefix is WORKSPACE/TAG/TAG-, so that even a file's own name is unique. */
bool write_module(Sitting *sitting) {
  const char *workspace = text_string(&sitting->exam->workspace->folder);
  Text prefix = {0};
  text_format(&prefix, "%s/runXXXXXX", workspace);
  if (mkdtemp(prefix.items)) {
    text_format(&prefix, "%s-", arena_string(&sitting->arena, prefix.items + strlen(workspace)));
    sitting->prefix = arena_string(&sitting->arena, prefix.items);
  } else {
    error_set(sitting->error, "%s: cannot write: %s", workspace, strerror(errno));
  }
  ARRAY_FREE(prefix);
  if (!sitting->prefix) return false;
  OutputFile file = {path_of(sitting, REPRODUCER_NAME)};
  encode_binary(sitting->module, &file.contents);
  const bool written = files_write(&file, 1, sitting->error);
  ARRAY_FREE(file.contents);
  return written;
}

char *path_of(Sitting *sitting, const char *name) {
  const size_t size = strlen(sitting->prefix) + strlen(name) + 1;
  char *path = arena_allocate(&sitting->arena, size);
  snprintf(path, size, "%s%s", sitting->prefix, name);
  return path;
}

static char *folder_of(Sitting *sitting) {
  char *folder = arena_string(&sitting->arena, sitting->prefix);
  *strrchr(folder, '/') = 0;
  return folder;
}

static const char *without_paths(Sitting *sitting, const char *text) {
  if (!sitting->prefix) return text;
  Arena *arena = &sitting->arena;
  text = replace_all(text, sitting->prefix, "", arena);
  text = replace_all(text, strrchr(sitting->prefix, '/') + 1, "", arena);
  text = replace_all(text, folder_of(sitting), ".", arena);
  return replace_all(text, text_string(&sitting->exam->workspace->folder), "..", arena);
}

void set_result(Sitting *sitting, ResultType type, Signature signature, const char *details) {
  Result *result = sitting->result;
  result->type = type;
  result->signature = signature;
  details = without_paths(sitting, details);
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

void show_command(Sitting *sitting, const Strings *words) {
  Text *command = &sitting->result->command;
  if (command->count) text_format(command, " && ");
  FOR_EACH (char *const, word, *words) {
    if (word != words->items) text_format(command, " ");
    quote_word(without_paths(sitting, *word), command);
  }
}

/* A tool that cannot write may do anything, even succeed. */
static bool has_room(Sitting *sitting) {
  const char *workspace = text_string(&sitting->exam->workspace->folder);
  struct statvfs disk;
  const bool is_full = statvfs(workspace, &disk) == 0 &&
                       ((disk.f_blocks && disk.f_bavail * disk.f_frsize < MIN_FREE_BYTES) ||
                        (disk.f_files && !disk.f_favail));
  const char *output = text_string(&sitting->process.output);
  if (is_full || strstr(output, strerror(ENOSPC)) || strstr(output, strerror(EDQUOT))) {
    return FAIL(sitting->error, "%s: the target has no room to write: %s", workspace,
                strerror(ENOSPC));
  }
  return true;
}

bool run_words(Sitting *sitting, Strings *words) {
  process_free(&sitting->process);
  sitting->process = (Process){0};
  ARRAY_PUSH(*words, NULL);
  words->count--;
  return run_process(sitting->exam->workspace, words->items, sitting->exam->limits,
                     &sitting->process, sitting->error) &&
         has_room(sitting);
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

static void judge_process(Sitting *sitting) {
  const Process *process = &sitting->process;
  const char *output = without_paths(sitting, text_string(&process->output));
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
  describe_end(process, sitting->exam->limits, &details);
  text_format(&details, "%s", output);
  if (process->stack.count) text_format(&details, "\nStack:\n%s", process->stack.items);
  set_result(sitting, type, signature, details.items);
  ARRAY_FREE(details);
}

bool run_tool(Sitting *sitting, Strings *words) {
  show_command(sitting, words);
  if (!run_words(sitting, words)) return false;
  if (!has_succeeded(&sitting->process)) judge_process(sitting);
  return true;
}

bool compares_results(const Exam *exam) {
  return !exam->ignores_results && exam->expectation->standing == SEED_DEFINED;
}

void set_difference(Sitting *sitting, bool is_real, const char *details) {
  set_result(sitting, is_real ? RESULT_WRONG_RESULT : RESULT_FLOAT_ONLY,
             signature_of(is_real ? WRONG_RESULT_SIGNATURE : "floats differ"), details);
}

void set_not_compared(Sitting *sitting, const char *cause, const char *details) {
  if (!compares_results(sitting->exam) || sitting->result->type) return;
  set_result(sitting, RESULT_NOT_COMPARED, signature_of("%s", cause), details);
}

static bool sit(const Exam *exam, const Target *target, const char *recipe, const Words *module,
                Result *result, Error *error) {
  result_free(result);
  Sitting sitting = {exam,   target, recipe, module, exam->expectation->seed->module.environment,
                     result, error};
  const bool examined = target->adapter->examine(&sitting);
  if (sitting.prefix) remove_tree(folder_of(&sitting));
  process_free(&sitting.process);
  arena_free(&sitting.arena);
  return examined;
}

bool examine(const Exam *exam, const Target *target, const char *recipe, const Words *module,
             Result *result, Error *error) {
  bool examined = sit(exam, target, recipe, module, result, error);
  Words copy = {0};
  /* A tool need not know a source language that is newer than itself. */
  if (examined && (result->type == RESULT_REJECTED || result->type == RESULT_UNSUPPORTED) &&
      hide_recent_languages(module, &copy) != module) {
    examined = sit(exam, target, recipe, &copy, result, error);
    result->hides_languages = true;
  }
  if (!examined || result->type == RESULT_PASSED) result_free(result);
  ARRAY_FREE(copy);
  return examined;
}
