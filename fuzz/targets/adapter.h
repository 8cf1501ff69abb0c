/* What each sort of target implements, and what they share in doing so. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTER_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTER_H

#include "fuzz/targets/execution.h"

typedef struct Adapter {
  const char *name;
  const char *usual_recipes; /* As a user would write them. */
  /* Finds the tool, at `location` unless that is null, and checks the target's recipes. */
  bool (*open)(Target *target, const char *location, Error *error);
  /* Gives the module to the tool, and leaves the result to `judge`. */
  bool (*run)(Execution *execution);
  /* Sets the result, unless it has passed. */
  bool (*judge)(Execution *execution);

  /* The others may be null or false. */
  void (*free_details)(void *details);
  /* Ends what `open` or `run` left for later runs, such as a process. */
  void (*close)(Target *target);
  /* Appends a random recipe that suits the module. */
  void (*draw)(const Target *target, const Module *module, Random *random, Text *recipe);
  void (*split)(const Target *target, const char *recipe, Arena *arena, Strings *words);
  PassName (*name_pass)(const char *word);
  /* The recipe that most of the tool's users give it, where that is one among many. */
  const char *default_recipe;
  /* As recipe_on. */
  const char *(*adapt_recipe)(const Target *target, const char *recipe, Error *error);
  /* As show_variables. */
  void (*show_variables)(const Target *target, Text *command);
  bool runs_shaders;
  bool is_picky;               /* It is known to turn most variants away. */
  bool is_left_out_by_default; /* Another does its work too. */
} Adapter;

extern const Adapter command_adapter, naga_adapter, spirv_cross_adapter, spirv_opt_adapter,
    vulkan_adapter, vulkan_compile_adapter;

#define OUTPUT_NAME "out.spv"
#define RUNNER_INPUTS_NAME "run.json"
#define RESULTS_NAME "results.json"

/* Opening. */

/* Makes `location`, or else the program with the adapter's name, the target's command. */
bool locate_tool(Target *target, const char *location, Error *error);
/* What the target's program prints for one argument, in the target's arena. Null on failure. */
char *ask_tool(Target *target, const char *argument, Error *error);
/* Makes the first line of that the target's version. */
bool ask_version(Target *target, const char *argument, Error *error);
/* Sets the target's optional capabilities: those of the usual ones that `has` says it has, or all
 * if that is null. */
typedef bool CapabilityTest(const Target *target, SpvCapability capability);
void offer_capabilities(Target *target, CapabilityTest *has);
void offer_debug_information(Target *target);
/* Makes the spirv-val beside the target's program, if there is one, its companion. */
void find_validator(Target *target);

/* Running. */

/* Makes the execution's folder, and writes the module there as REPRODUCER_NAME. */
bool write_module(Execution *execution);
/* The path of a file in that folder. The execution's command knows it by `name` alone. */
char *path_of(Execution *execution, const char *name);
const char *without_paths(Execution *execution, const char *text);

/* The target's command, with paths in place of {in} and the like. `module` is that file's name. */
Strings fill_in_command(Execution *execution, const char *module);
/* Adds a command to the execution's, to run if those before it succeed. */
void show_command(Execution *execution, const Strings *words);
/* Adds the flags that make a spvmorph command run the module in the same way. If they name a file
 * of inputs, a command that writes it goes before all others. */
void show_run_flags(Execution *execution);
/* Runs a program into `execution->process`. */
bool run_words(Execution *execution, Strings *words);
/* As run_words, after show_command. */
bool run_tool(Execution *execution, Strings *words);

static inline bool has_succeeded(const Process *process) {
  return process->end == PROCESS_EXITED && process->status == 0;
}

/* Judging. */

/* Sets the result. Its `actual` is `details`, shortened and without the execution's paths. */
void set_result(Execution *execution, TestStatus type, Signature signature, const char *details);
/* A signature that the adapter words itself. */
Signature signature_of(const char *format, ...) PRINTF_LIKE(1, 2);
/* Says so, if results were to be compared and there is no other result. */
void set_not_compared(Execution *execution, const char *cause, const char *details);
/* Sets a wrong or a float-only result. */
void set_difference(Execution *execution, bool is_real, const char *details);
bool compares_results(const TestSetup *setup);

/* What the last process printed, without paths, the tool's names and its routine. */
const char *anonymous_output(Execution *execution);
/* Unless the last process succeeded, the result says what went wrong. */
void judge_process(Execution *execution);
/* Names the last process's refusal. */
Signature refusal_signature(Execution *execution);
/* Whether the line that reports that refusal admits a limit, as admits_a_limit tells. */
bool refusal_admits_a_limit(Execution *execution, const char *phrases);
/* Validates OUTPUT_NAME, checks the rules that validators do not, and compares it with
 * the expectation. Given a reason why it is `incomparable`, it only validates it. */
bool judge_output(Execution *execution, const char *incomparable);
/* The last two of those, for an output that is valid in the execution's environment. The target
 * answers only for `rules`. `incomparable` is null, or why the results may differ. */
void judge_semantics(Execution *execution, const Words *output, ResourceRules rules,
                     const char *incomparable);

#endif
