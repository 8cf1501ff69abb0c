/* A piece of a campaign's work: a round, or revisiting a finding. Each runs in a process of its
 * own, so that a fault of ours ends only that, and memory cannot pile up. It sees the campaign as
 * it was when it started, and answers through shared memory. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_TASK_H
#define SPVMORPH_FUZZ_CAMPAIGN_TASK_H

#include "fuzz/campaign/config.h"
#include "fuzz/campaign/learning/observation.h"
#include "fuzz/targets/execution.h"

typedef enum {
  ACTIVITY_PREPARING,
  ACTIVITY_GROWING,
  ACTIVITY_JUDGING,
  ACTIVITY_CONFIRMING,
  ACTIVITY_CLASSIFYING,
  ACTIVITY_MINIMIZING,
  ACTIVITY_COUNT
} Activity;

/* The name of its counter, such as "confirming failures". */
const char *activity_name(Activity activity);

enum {
  MAX_TASK_ENTRIES = 16 * MAX_TARGETS,
  MAX_SEED_RESULTS = 8 * MAX_TARGETS,
  MAX_OBSERVATIONS = 16 * MAX_TARGETS,
  TASK_TEXT_SIZE = 8 << 20
};

typedef struct {
  uint64_t variants;
  double seconds;
  bool has_passed; /* On some module. */
  bool takes_seed; /* Under a fixed recipe. */
  Depth depth;
  char cause[2 * sizeof(Signature)];
} TargetTally;

typedef struct {
  Activity activity;
  uint32_t steps; /* Those that the current stage ends with. */
  bool finished;
  bool failed; /* Because of `error`, which ends the campaign. */
  bool target_broke;
  Error error;

  uint64_t variants;
  KindCounts kinds;
  double seconds[ACTIVITY_COUNT];
  /* The part of all its CPU time that went to looking into failures. That is no fault of the
   * choices which led to them, and one long reduction would outweigh a thousand runs. */
  double triage_seconds;
  TargetTally targets[MAX_TARGETS];
  SynthesisOptions program; /* Of a round on a family: the one that it has settled on. */
  bool has_loaded_seed;
  MapSlot seed_results[MAX_SEED_RESULTS]; /* For the task's map of that name. */
  uint32_t seed_result_count;
  Observation observations[MAX_OBSERVATIONS];
  uint32_t observation_count;
  const char *seed_note, *seed_warnings;
  /* The files of one that has a folder are in entry_files. */
  LedgerEntry entries[MAX_TASK_ENTRIES];
  uint32_t entry_count;
  size_t text_size;
  char text[TASK_TEXT_SIZE]; /* What the strings above point to. */
} TaskOutput;

typedef struct {
  const CampaignConfig *config;
  const Ledger *ledger;
  const Map *seed_results; /* How seeds did under fixed recipes, and their sets of inputs. */
  const Workspace *workspace;
  const char *folder; /* Its own, in the workspace. */
  TaskOutput *output;
  double own_seconds, child_seconds; /* CPU time that is accounted for. */
  double observed_seconds;           /* The part of that which observations have. */
} Task;

/* Charges the CPU time so far to the current activity, and starts another. With a target, the time
 * of child processes is that target's. */
void task_start_activity(Task *task, Activity activity, const Target *target);
/* Its CPU time until the current activity started. */
static inline double task_seconds(const Task *task) {
  return task->own_seconds + task->child_seconds;
}
/* Always false. */
bool task_fail(Task *task, const Error *error);

/* Adds to `seed_results`, if there is room. `recall` sees what the task itself has added, too. */
void task_remember(Task *task, uint64_t key, uint32_t value);
bool task_recall(const Task *task, uint64_t key, uint32_t *value);

/* Copies text to the task's output, cut at a line break if it is longer than `limit`. */
const char *task_keep(Task *task, const char *text, size_t limit);
/* Copies an entry to the task's output as one case. Its strings may be null. */
void task_report(Task *task, LedgerEntry entry);
/* Replaces `path` with the temporary folder for the files of the entry of that index. */
void entry_files(const Task *task, uint32_t index, Text *path);

#endif
