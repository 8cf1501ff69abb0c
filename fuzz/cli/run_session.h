/* What `run`, `compare` and `export` share: their modules made ready to run, and how results are
 * shown. */
#ifndef SPVMORPH_FUZZ_CLI_RUN_SESSION_H
#define SPVMORPH_FUZZ_CLI_RUN_SESSION_H

#include "fuzz/cli/cli.h"
#include "fuzz/formats/runner/inputs_file.h"
#include "fuzz/oracle/entry_run.h"
#include "fuzz/oracle/phrase.h"

/* For a type that starts with RunArgs. */
#define SESSION_GROUPS                                                                       \
  TAKES(GROUP_INPUTS, RunArgs, inputs_file), TAKES(GROUP_ENVIRONMENT, RunArgs, environment), \
      TAKES(GROUP_FACTS, RunArgs, facts)

enum { MAX_MODULES = 2 };

/* A module, or the variant that a sequence gives. */
typedef struct {
  const char *path;
  Sequence sequence;
  Variant seed;
  Growth growth;
  RunnableVariant runnable;
} LoadedModule;

typedef struct {
  const RunArgs *args;
  LoadedModule modules[MAX_MODULES];
  char *inputs_path; /* Null if there is no file. */
  Inputs inputs;
  JobOrigin origin; /* If that is a runner's file. */
  Runner runner;
  Postmortem death; /* Of the last run. */
  uint64_t budget;
  bool device_named;
  json_t *entries; /* One for each entry point so far, under --json. */
} RunSession;

/* Loads the command's files, and says what is wrong with them. The session needs freeing even if
 * the result is not EXIT_DONE. */
ExitStatus run_session_init(RunSession *session, const RunArgs *args);
void run_session_free(RunSession *session);

/* Whether --entry-point, or a runner's inputs, leave this one of the first module in. */
bool is_chosen(const RunSession *session, Handle entry_point);
/* The only one that is; or 0, with the error said. */
Handle choose_entry_point(const RunSession *session);

/* Runs an entry point, and says on stderr what stands in the way of a verdict or casts doubt on it.
 * False, with the error said, if there is no device. The run needs freeing even then. */
bool run_in_session(RunSession *session, const LoadedModule *loaded, Handle entry_point,
                    uint64_t budget, EntryPointRun *run);
/* What the JSON of both commands holds. */
json_t *run_session_json(const RunSession *session);

/* `run` as a runner, and as the judge of one. */
ExitStatus write_results(RunSession *session);
ExitStatus check_results(RunSession *session);

/* Prints a verdict that is not "defined" and its reason, then the culprit on a line of its own. */
void print_verdict(const Module *module, const Outcome *outcome);

json_t *entry_point_json(const Module *module, Handle entry_point);
/* The verdict, with its reason and culprit; on Vulkan, also the interpreter's. */
json_t *run_json(const Runner *runner, const EntryPointRun *run);
/* The site and type. */
json_t *site_json(const Output *output);
/* The value and its bits. */
json_t *value_json(const Output *output);

#endif
