#include "fuzz/campaign/campaign.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/signals.h"
#include "fuzz/campaign/intake.h"
#include "fuzz/campaign/work.h"

/* Rounds in a row without a variant, for each seed, after which there is no point in going on. */
enum { FRUITLESS_ROUNDS = 8 };

static const double tick_seconds = 0.25, save_seconds = 1;

typedef struct {
  pid_t process; /* 0 if the job is idle. */
  Task task;
  bool minimizes;
  uint32_t entry;  /* The index of what it minimizes; */
  uint64_t number; /* or else its round. */
  Round round;
} Worker;

struct Campaign {
  const CampaignConfig *config;
  Ledger *ledger;
  Store *store;
  Progress progress;
  Workspace workspace;
  SignalWatch signals;
  Worker *workers;
  Map seed_results;
  CampaignState state;
  double started, earlier_seconds, last_saved;
  ARRAY(uint64_t) left_over; /* The rounds that an earlier run did not finish, last first. */
  uint32_t next_entry;       /* Those before it are minimized, or were tried in this run. */
  uint32_t playing;
  uint64_t fruitless_rounds;
};

#define FOR_EACH_WORKER(worker, campaign)    \
  for (Worker *worker = (campaign)->workers; \
       worker < (campaign)->workers + (campaign)->config->jobs; worker++)

static void stop_on(Campaign *campaign, const Error *error) {
  if (!campaign->state.failed) campaign->state.error = *error;
  campaign->state.failed = true;
}

static bool has_stopped(const Campaign *campaign) {
  return campaign->state.failed || campaign->state.signal;
}

static void save(Campaign *campaign) {
  Error error;
  campaign->last_saved = clock_seconds();
  if (!store_save(campaign->store, campaign->ledger, &campaign->progress, &error)) {
    stop_on(campaign, &error);
  }
}

/* Opening and closing. */

static void note_config(const CampaignConfig *config, Ledger *ledger) {
  FOR_EACH (const Target, target, config->targets) {
    counter_set_note(ledger_counter(ledger, TOPIC_TARGET, target->name), target->version);
  }
  FOR_EACH (const SkippedFile, file, config->seeds.skipped) {
    const Entry entry = {CATEGORY_UNREADABLE_SEED, .count = 1, .seconds = ledger->seconds,
                         .seed = file->path, .actual = file->reason};
    if (!ledger_find(ledger, &entry)) ledger_add(ledger, &entry);
  }
}

Campaign *campaign_open(const CampaignConfig *config, Ledger *ledger, Error *error) {
  Campaign *campaign = allocate(1, sizeof *campaign);
  *campaign = (Campaign){config,
                         ledger,
                         store_open(config->folder, ledger, error),
                         {config->generation.random_seed, config->shard, config->shard_count},
                         .workers = allocate(config->jobs, sizeof(Worker))};
  Progress *progress = &campaign->progress;
  watch_signals(&campaign->signals);
  if (!campaign->store ||
      !store_load_progress(campaign->store, progress, config->prefers_stored_seed,
                           &campaign->state.resumed, error) ||
      !workspace_open(&campaign->workspace, error)) {
    campaign_close(campaign);
    return NULL;
  }
  for (uint32_t i = progress->unfinished.count; i--;) {
    ARRAY_PUSH(campaign->left_over, progress->unfinished.items[i]);
  }
  campaign->state.random_seed = progress->random_seed;
  campaign->started = clock_seconds();
  campaign->earlier_seconds = ledger->seconds;
  note_config(config, ledger);
  save(campaign);
  return campaign;
}

void campaign_close(Campaign *campaign) {
  if (campaign->workspace.folder.count) workspace_close(&campaign->workspace);
  store_close(campaign->store);
  unwatch_signals(&campaign->signals);
  map_free(&campaign->seed_results);
  ARRAY_FREE(campaign->progress.unfinished);
  ARRAY_FREE(campaign->left_over);
  free(campaign->workers);
  free(campaign);
}

const CampaignState *campaign_state(const Campaign *campaign) { return &campaign->state; }

/* Starting tasks. */

static void work(const Campaign *campaign, Worker *worker) {
  if (worker->minimizes) {
    minimize_finding(&worker->task, &campaign->ledger->entries.items[worker->entry]);
  } else {
    play_round(&worker->task, &worker->round);
  }
  task_start_activity(&worker->task, ACTIVITY_PREPARING, NULL);
  worker->task.output->finished = true;
}

static void release(Worker *worker) {
  Task *task = &worker->task;
  remove_tree(task->folder.items);
  ARRAY_FREE(task->folder);
  if (task->output) unmap_shared(task->output, sizeof(TaskOutput));
  *worker = (Worker){0};
}

static void start(Campaign *campaign, Worker *worker) {
  Task *task = &worker->task;
  *task = (Task){campaign->config, campaign->ledger, &campaign->seed_results, &campaign->workspace,
                 .output = map_shared(sizeof(TaskOutput))};
  text_format(&task->folder, "%s/job-%td", campaign->workspace.folder.items,
              worker - campaign->workers);
  worker->process = task->output && mkdir(task->folder.items, 0700) == 0 ? fork_child() : -1;
  if (worker->process == 0) {
    /* A limit on file size should fail a write, as it does in the campaign's own process. */
    signal(SIGXFSZ, SIG_IGN);
    work(campaign, worker);
    _exit(EXIT_SUCCESS);
  }
  if (worker->process > 0) {
    *(worker->minimizes ? &campaign->state.minimizing : &campaign->playing) += 1;
    return;
  }
  Error error;
  error_set(&error, "%s: cannot start a job there: %s", campaign->workspace.folder.items,
            strerror(errno));
  stop_on(campaign, &error);
  release(worker);
}

static bool awaits_minimizing(const CampaignConfig *config, const Entry *entry) {
  return config->minimizes && entry->category == CATEGORY_FINDING && !entry->minimized &&
         target_named(config, entry->target);
}

static bool choose_finding(Campaign *campaign, Worker *worker) {
  const Ledger *ledger = campaign->ledger;
  while (!worker->minimizes && campaign->next_entry < ledger->entries.count) {
    worker->entry = campaign->next_entry++;
    worker->minimizes = awaits_minimizing(campaign->config, &ledger->entries.items[worker->entry]);
  }
  return worker->minimizes;
}

static bool choose_round(Campaign *campaign, Worker *worker) {
  const CampaignConfig *config = campaign->config;
  Progress *progress = &campaign->progress;
  /* Holding back until the count is known makes the set of rounds independent of timing. */
  const uint64_t promised =
      campaign->ledger->variants + (uint64_t)campaign->playing * stages_per_round(config);
  if (campaign->state.winding_down || (config->variants && promised >= config->variants))
    return false;
  if (campaign->left_over.count) {
    worker->number = campaign->left_over.items[--campaign->left_over.count];
  } else {
    worker->number = progress->next++;
    ARRAY_PUSH(progress->unfinished, worker->number);
  }
  worker->round = plan_round(config, progress, worker->number);
  return true;
}

/* Ending tasks. */

static void finish_round(Campaign *campaign, const Worker *worker) {
  const uint64_t variants = worker->task.output->variants;
  campaign->state.variants += variants;
  campaign->fruitless_rounds = variants ? 0 : campaign->fruitless_rounds + 1;
  Progress *progress = &campaign->progress;
  uint32_t kept = 0;
  FOR_EACH (const uint64_t, number, progress->unfinished) {
    if (*number != worker->number) progress->unfinished.items[kept++] = *number;
  }
  progress->unfinished.count = kept;
}

static void report_crash_of(const Campaign *campaign, Worker *worker, int status) {
  Text text = {0};
  if (WIFSIGNALED(status)) {
    describe_signal(WTERMSIG(status), &text);
  } else {
    text_format(&text, "exit status %d", WEXITSTATUS(status));
  }
  if (worker->minimizes) {
    report_minimizer_crash(&worker->task, &campaign->ledger->entries.items[worker->entry],
                           text.items);
  } else {
    report_round_crash(&worker->task, &worker->round, text.items);
  }
  ARRAY_FREE(text);
}

/* A task that was told to stop, as a scheduler tells all of a job's processes, is left for the next
 * run. */
static void finish(Campaign *campaign, Worker *worker, int status) {
  const TaskOutput *output = worker->task.output;
  *(worker->minimizes ? &campaign->state.minimizing : &campaign->playing) -= 1;
  const bool was_stopped =
      has_stopped(campaign) || (WIFSIGNALED(status) && asks_to_stop(WTERMSIG(status)));
  if (!output->finished && !was_stopped) report_crash_of(campaign, worker, status);
  Error error;
  if (output->failed) {
    stop_on(campaign, &output->error);
  } else if (output->finished || !was_stopped) {
    const char *seed = worker->minimizes ? NULL : worker->round.sequence.seed_source;
    if (!record_task(&worker->task, seed, campaign->store, campaign->ledger,
                     &campaign->seed_results, &error)) {
      stop_on(campaign, &error);
    } else if (!worker->minimizes) {
      finish_round(campaign, worker);
    }
  }
  release(worker);
}

static void collect(Campaign *campaign) {
  FOR_EACH_WORKER(worker, campaign) {
    int status = 0;
    if (!worker->process) continue;
    if (has_stopped(campaign)) kill(worker->process, SIGKILL);
    if (waitpid(worker->process, &status, has_stopped(campaign) ? 0 : WNOHANG) > 0) {
      finish(campaign, worker, status);
    }
  }
}

static void update_state(Campaign *campaign) {
  const CampaignConfig *config = campaign->config;
  Ledger *ledger = campaign->ledger;
  CampaignState *state = &campaign->state;
  state->seconds = clock_seconds() - campaign->started;
  ledger->seconds = campaign->earlier_seconds + state->seconds;
  state->fruitless |= campaign->fruitless_rounds >=
                      (uint64_t)FRUITLESS_ROUNDS * config->seeds.sequences.count + config->jobs;
  state->winding_down = state->fruitless ||
                        (config->seconds > 0 && state->seconds >= config->seconds) ||
                        (config->total_seconds > 0 && ledger->seconds >= config->total_seconds) ||
                        (config->variants && ledger->variants >= config->variants);
  state->waiting = 0;
  for (uint32_t i = campaign->next_entry; i < ledger->entries.count; i++) {
    state->waiting += awaits_minimizing(config, &ledger->entries.items[i]);
  }
}

bool campaign_advance(Campaign *campaign) {
  CampaignState *state = &campaign->state;
  const bool is_busy = campaign->playing || state->minimizing;
  const uint32_t known = campaign->ledger->entries.count;
  const uint32_t minimizing = state->minimizing;
  state->signal = wait_for_stop(&campaign->signals, is_busy && !state->failed ? tick_seconds : 0);
  update_state(campaign);
  collect(campaign);
  update_state(campaign);
  const bool has_news = campaign->ledger->entries.count != known || state->minimizing != minimizing;
  FOR_EACH_WORKER(worker, campaign) {
    if (worker->process || has_stopped(campaign)) continue;
    if (choose_finding(campaign, worker) || choose_round(campaign, worker)) start(campaign, worker);
  }
  const bool goes_on = campaign->playing || state->minimizing;
  if (!goes_on || has_news || clock_seconds() - campaign->last_saved >= save_seconds) {
    save(campaign);
  }
  return goes_on;
}

void describe_job(const Campaign *campaign, uint32_t job, Text *text) {
  const Worker *worker = &campaign->workers[job];
  if (!worker->process) return;
  if (worker->minimizes) {
    text_format(text, "minimizing %s", campaign->ledger->entries.items[worker->entry].folder);
  } else {
    text_format(text, "%s: %s", worker->round.sequence.seed_source,
                activity_name(worker->task.output->activity));
  }
}
