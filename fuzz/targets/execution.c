#include "fuzz/targets/execution.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/statvfs.h>

#include "base/file.h"
#include "fuzz/targets/adapter.h"
#include "ir/encoding.h"
#include "ir/source_language.h"

enum { MIN_FREE_BYTES = 64 * 1024 };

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

const char *without_paths(Execution *execution, const char *text) {
  if (!execution->prefix) return text;
  Arena *arena = &execution->arena;
  text = replace_all(text, execution->prefix, "", arena);
  text = replace_all(text, strrchr(execution->prefix, '/') + 1, "", arena);
  text = replace_all(text, folder_of(execution), ".", arena);
  return replace_all(text, text_string(&execution->setup->workspace->folder), "..", arena);
}

Strings fill_in_command(Execution *execution, const char *module) {
  const char *const files[][2] = {{"{in}", module},
                                  {"{out}", OUTPUT_NAME},
                                  {"{inputs}", RUNNER_INPUTS_NAME},
                                  {"{results}", RESULTS_NAME}};
  Strings words = {0};
  ARRAY_COPY(words, execution->target->command);
  FOR_EACH (char *, word, words) {
    for (size_t i = 0; i < LENGTH(files); i++) {
      *word = replace_all(*word, files[i][0], path_of(execution, files[i][1]), &execution->arena);
    }
  }
  return words;
}

void show_command(Execution *execution, const Strings *words) {
  Text *command = &execution->command;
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

bool run_tool(Execution *execution, Strings *words) {
  show_command(execution, words);
  return run_words(execution, words);
}

bool target_run(const TestSetup *setup, const Target *target, const char *recipe,
                const Words *module, Execution *execution, Error *error) {
  *execution = (Execution){
      setup, target, recipe, module, setup->expectation->seed->module.environment, .error = error};
  return target->adapter->run(execution);
}

void execution_free(Execution *execution) {
  if (execution->details) execution->target->adapter->free_details(execution->details);
  if (execution->prefix) remove_tree(folder_of(execution));
  process_free(&execution->process);
  ARRAY_FREE(execution->command);
  arena_free(&execution->arena);
}

static bool run_and_judge(const TestSetup *setup, const Target *target, const char *recipe,
                          const Words *module, Result *result, Error *error) {
  Execution execution;
  result_free(result);
  const bool done = target_run(setup, target, recipe, module, &execution, error) &&
                    judge_execution(&execution, result, error);
  const bool had_used_process = execution.had_used_process;
  execution_free(&execution);
  if (!done || !had_used_process || !is_failure(result->type)) return done;
  TestSetup fresh = *setup;
  fresh.needs_fresh_process = true;
  Result first = *result;
  *result = (Result){0};
  if (!run_and_judge(&fresh, target, recipe, module, result, error) || is_failure(result->type)) {
    result_free(&first);
    return is_failure(result->type);
  }
  result_free(result);
  *result = first;
  result->signature = signature_of(ONLY_WHEN_USED_SIGNATURE ": %s", result_name(first.type));
  result->type = RESULT_NOT_COMPARED;
  result->was_compared = false;
  return true;
}

/* The first failure counts, or else the greatest doubt. What the device lacks for one set is no
 * reason to pass over the module. */
static bool run_on_each_set(const TestSetup *setup, const Target *target, const char *recipe,
                            const Words *module, Result *result, Error *error) {
  if (!setup->sets || !target->runs_shaders) {
    return run_and_judge(setup, target, recipe, module, result, error);
  }
  TestSetup one = narrow_setup(*setup, &(Result){0});
  bool done = run_and_judge(&one, target, recipe, module, result, error);
  const bool has_run = result->was_compared || result->type == RESULT_NOT_COMPARED;
  for (uint32_t i = 1; has_run && done && i < setup->sets->count && !is_failure(result->type);
       i++) {
    Result other = {0};
    one.expectation = &setup->sets->items[i];
    done = run_and_judge(&one, target, recipe, module, &other, error);
    other.input_set = i;
    other.was_compared = result->was_compared = result->was_compared || other.was_compared;
    const bool is_worse = other.type > result->type && other.type != RESULT_UNSUPPORTED;
    result_free(is_worse ? result : &other);
    if (is_worse) *result = other;
  }
  return done;
}

bool test_module(const TestSetup *setup, const Target *target, const char *recipe,
                 const Words *module, Result *result, Error *error) {
  bool done = run_on_each_set(setup, target, recipe, module, result, error);
  Words copy = {0};
  if ((result->type == RESULT_REJECTED || result->type == RESULT_UNSUPPORTED) &&
      hide_recent_languages(module, &copy) != module) {
    done = run_on_each_set(setup, target, recipe, &copy, result, error);
    result->hides_languages = result->type != RESULT_PASSED;
  }
  ARRAY_FREE(copy);
  return done;
}
