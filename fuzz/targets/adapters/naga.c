/* naga's SPIR-V front end and validator: through the naga command, or else
 * through spvmorph-naga. */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz/targets/adapter.h"
#include "fuzz/targets/adapters/naga_obstacles.h"
#include "fuzz/targets/diagnostic.h"

#define STAND_IN "spvmorph-naga"
#define INVALID_ACCESS "invalid access "

enum { LONGEST_PATH = 4096 };

/* Its other ways of saying that it, or the device under it, lacks something. */
static const char refusals[] =
    "supports|supported only|unknown instruction|capability|capabilities|MissingCapability|"
    "MissingCapabilities|invalid type width|can't be passed into functions|forbidden at this stage";

static const char *find_stand_in(Arena *arena) {
  char path[LONGEST_PATH + sizeof STAND_IN] = {0};
  char *slash = readlink("/proc/self/exe", path, LONGEST_PATH) > 0 ? strrchr(path, '/') : NULL;
  if (slash) memcpy(slash + 1, STAND_IN, sizeof STAND_IN);
  const char *beside = slash ? find_program(path, arena) : NULL;
  const char *on_path = find_program(STAND_IN, arena);
  return on_path && (!beside || is_same_file(beside, on_path)) ? STAND_IN : beside;
}

static bool open_target(Target *target, const char *location, Error *error) {
  if (*target->recipes.items[0]) return FAIL(error, "it has no recipes");
  if (!location && !find_program("naga", &target->arena)) {
    location = find_stand_in(&target->arena);
    if (!location) {
      return FAIL(error, "naga is not on $PATH, and spvmorph was built without wgpu-native");
    }
  }
  return locate_tool(target, location, error) && ask_version(target, "--version", error);
}

/* An error is a chain of causes, from the function that it is in down to the reason. Notes may
 * follow it. */
static char *last_cause(Execution *execution) {
  Strings lines = {0};
  split_at(without_paths(execution, text_string(&execution->process.output)), "\r\n",
           &execution->arena, &lines);
  char *cause = NULL;
  while (!cause && lines.count) {
    char *line = lines.items[--lines.count];
    Diagnostic alone = find_diagnostic(line);
    if (alone.role > ROLE_SUMMARY) cause = line + strspn(line, " \t");
    diagnostic_free(&alone);
  }
  ARRAY_FREE(lines);
  return cause;
}

static bool is_internal_error(Execution *execution) {
  Diagnostic whole = find_diagnostic(text_string(&execution->process.output));
  const bool is_internal = whole.role == ROLE_INTERNAL_ERROR;
  diagnostic_free(&whole);
  return is_internal;
}

static bool run(Execution *execution) {
  if (!write_module(execution)) return false;
  Strings words = {0};
  ARRAY_COPY(words, execution->target->command);
  ARRAY_PUSH(words, path_of(execution, REPRODUCER_NAME));
  const bool ran = run_tool(execution, &words);
  ARRAY_FREE(words);
  return ran;
}

static bool judge(Execution *execution) {
  Result *result = execution->result;
  judge_process(execution);
  if (result->type != RESULT_REJECTED && result->type != RESULT_UNSUPPORTED) return true;
  char *cause = last_cause(execution);
  if (!cause || is_internal_error(execution)) return true;
  /* It may go on to print an expression or a type, which says nothing about the cause. */
  cause[starts_with(cause, INVALID_ACCESS) && isupper((unsigned char)cause[strlen(INVALID_ACCESS)])
            ? strlen(INVALID_ACCESS)
            : strcspn(cause, "({")] = 0;
  const Signature signature = message_signature(cause);
  if (*signature.text) result->signature = signature;
  Diagnostic diagnostic = find_diagnostic(cause);
  result->type = admits_a_limit(&diagnostic, refusals) ? RESULT_UNSUPPORTED : RESULT_REJECTED;
  diagnostic_free(&diagnostic);
  return true;
}

const Adapter naga_adapter = {"naga", "",    open_target,
                              run,    judge, .find_obstacles = find_naga_obstacles};
