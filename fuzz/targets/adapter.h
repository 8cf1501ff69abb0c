/* What each sort of target implements, and what they share in doing so. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTER_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTER_H

#include "fuzz/targets/result.h"

/* One call of examine. */
typedef struct {
  const TestSetup *setup;
  const Target *target;
  const char *recipe;
  const Words *module;
  Environment environment;
  Result *result;
  Error *error;
  Arena arena;
  const char *prefix;       /* Of the paths of its files; null until it has a folder. */
  Process process;          /* The last that it ran. */
  const char *incomparable; /* Why the output need not have the module's results; else null. */
} Execution;

typedef struct Adapter {
  const char *name;
  const char *usual_recipes; /* As a user would write them. */
  /* Finds the tool, at `location` unless that is null, and checks the target's recipes. */
  bool (*prepare)(Target *target, const char *location, Error *error);
  /* Sets the result, unless it has passed. Fails as examine does. */
  bool (*examine)(Execution *execution);
  /* These may be null. The first appends a random recipe. */
  void (*draw)(const Target *target, Random *random, Text *recipe);
  void (*split)(const Target *target, const char *recipe, Arena *arena, Strings *words);
  /* For a tool that turns away much valid SPIR-V; else null. */
  ObstacleFinder *find_obstacles;
} Adapter;

extern const Adapter command_adapter, naga_adapter, spirv_cross_adapter, spirv_opt_adapter,
    vulkan_adapter;

#define OUTPUT_NAME "out.spv"

/* Preparing. */

/* Makes `location`, or else the program with the adapter's name, the target's command. */
bool locate_tool(Target *target, const char *location, Error *error);
/* What the target's program prints for one argument, in the target's arena. Null on failure. */
char *ask_tool(Target *target, const char *argument, Error *error);
/* Makes the first line of that the target's version. */
bool ask_version(Target *target, const char *argument, Error *error);
/* Makes the spirv-val beside the target's program, if there is one, its companion. */
void find_validator(Target *target);

/* Examining. */

/* Sets the result. Its `actual` is `details`, shortened and without the execution's paths. */
void set_result(Execution *execution, ResultType type, Signature signature, const char *details);
/* A signature that the adapter words itself. */
Signature signature_of(const char *format, ...) PRINTF_LIKE(1, 2);

/* Makes the execution's folder, and writes the module there as REPRODUCER_NAME. */
bool write_module(Execution *execution);
/* The path of a file in that folder. The result's command knows it by `name` alone. */
char *path_of(Execution *execution, const char *name);

/* Adds a command to the result's, to run if those before it succeed. */
void show_command(Execution *execution, const Strings *words);
/* Adds the flags that make a spvmorph command run a module as the setup does. If they name a file
 * of inputs, a command that writes it goes before all others. */
void show_run_flags(Execution *execution);
/* Runs a program into `execution->process`, and passes no judgement. */
bool run_words(Execution *execution, Strings *words);
static inline bool has_succeeded(const Process *process) {
  return process->end == PROCESS_EXITED && process->status == 0;
}
/* Shows and runs the target's program. Unless that succeeds, the result says what went wrong. */
bool run_tool(Execution *execution, Strings *words);

/* Whether the setup is to compare what modules compute. */
bool compares_results(const TestSetup *setup);
/* Validates OUTPUT_NAME, checks the rules that validators do not, and compares it with
 * the expectation. */
bool judge_output(Execution *execution);
/* The last two of those, for an output that is valid in the execution's environment. The target
 * answers only for `rules`. */
void judge_meaning(Execution *execution, const Words *output, ResourceRules rules);
/* Says so, if results were to be compared and there is no other result. */
void set_not_compared(Execution *execution, const char *cause, const char *details);
/* Sets a wrong or a float-only result. */
void set_difference(Execution *execution, bool is_real, const char *details);

#endif
