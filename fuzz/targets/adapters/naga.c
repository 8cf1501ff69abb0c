/* naga's SPIR-V front end and validator: through the naga command, or else through
 * spvmorph-naga, which also runs what naga makes of a compute shader. */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz/targets/adapters/runner.h"
#include "fuzz/targets/diagnostic.h"
#include "ir/calls.h"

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
  const bool opened =
      locate_tool(target, location, error) && ask_version(target, "--version", error);
  target->runs_shaders = strstr(target->version, "wgpu-native");
  return opened;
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

static bool has_compute_shader(const Module *module) {
  FOR_EACH_IN_SECTION (entry_point, module, SECTION_ENTRY_POINTS) {
    if (stages_of_entry_point(module, entry_point) == STAGE_COMPUTE) return true;
  }
  return false;
}

/* Whether the driver under wgpu gets the module itself wrong too. */
static bool is_driver_at_fault(const Execution *execution) {
  const Expectation *expectation = execution->setup->expectation;
  Runner runner = expectation->runner;
  Module module = {0};
  Error ignored;
  bool is_at_fault = false;
  runner.on_vulkan = true;
  runner.vulkan.device = device_of_runner(execution);
  if (!module_read(&module, execution->module, execution->environment, &ignored)) return false;
  FOR_EACH_IN_SECTION (entry_point, &module, SECTION_ENTRY_POINTS) {
    EntryPointRun run;
    Differences differences = {0};
    if (run_entry_point(&runner, (RunRequest){&module, entry_point, &expectation->inputs}, &run,
                        &ignored)) {
      is_at_fault |= !run.outcome.verdict && !run.explanation.verdict &&
                     compare_with_reference(&runner, &run, &differences) == DIFFERENCE_REAL;
    }
    ARRAY_FREE(differences);
    entry_run_free(&run);
  }
  module_free(&module);
  return is_at_fault;
}

static void excuse(Execution *execution, const char *cause) {
  Result *result = execution->result;
  const char *details = arena_string(&execution->arena, text_string(&result->actual));
  result->type = RESULT_PASSED;
  result->was_compared = false;
  set_not_compared(execution, cause, details);
}

/* Once naga has taken the module, it answers only for its panics and for the results. */
static bool run_translation(Execution *execution) {
  const TestSetup *setup = execution->setup;
  if (!execution->target->runs_shaders || setup->expectation->status != SEED_DEFINED) return true;
  if (!has_compute_shader(&setup->expectation->seed->module)) {
    set_not_compared(execution, "only compute shaders are run", "");
    return true;
  }
  if (!run_on_runner(execution)) return false;
  if (has_runner_failed(execution)) {
    judge_process(execution);
    if (!strstr(text_string(&execution->process.output), "panicked at")) {
      excuse(execution, "the driver under wgpu fails");
    }
    return true;
  }
  if (!judge_runner_results(execution)) return false;
  if (execution->result->type == RESULT_WRONG_RESULT && is_driver_at_fault(execution)) {
    excuse(execution, "the driver under wgpu gets the module wrong by itself");
  }
  return true;
}

static bool judge(Execution *execution) {
  Result *result = execution->result;
  judge_process(execution);
  if (!result->type) return run_translation(execution);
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

const Adapter naga_adapter = {"naga",          "", open_target, run, judge, free_runner_runs,
                              .is_picky = true};
