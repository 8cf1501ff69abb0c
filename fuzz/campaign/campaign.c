#include "fuzz/campaign/campaign.h"

#include <errno.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/process/pool.h"
#include "fuzz/campaign/commit_task.h"
#include "fuzz/campaign/learning/feedback.h"
#include "fuzz/campaign/revisit.h"
#include "fuzz/campaign/round.h"
#include "fuzz/campaign/task_crash.h"
#include "fuzz/campaign/verdict.h"

static const double tick_seconds = 0.25, save_seconds = 1;

/* What one of the pool's jobs is doing. */
typedef struct {
  Task task;
  bool revisits;
  uint32_t entry; /* The index of what it revisits; */
  RoundPlan plan; /* or else its round. */
} Worker;

struct Campaign {
  const CampaignConfig *config;
  Ledger *ledger;
  Store *store;
  Scheduler scheduler;
  Pool pool;
  Worker *workers;
  Map seed_results;
  CampaignState state;
  double started, earlier_seconds, last_saved;
};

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
  if (!store_save(campaign->store, campaign->ledger, &campaign->scheduler.progress, &error)) {
    stop_on(campaign, &error);
  }
}

/* Opening and closing. */

static void note_config(const CampaignConfig *config, Ledger *ledger) {
  FOR_EACH (const Target, target, config->targets) {
    counter_set_note(ledger_counter(ledger, TOPIC_TARGET, target->name), target->version);
  }
  FOR_EACH (const SkippedFile, file, config->seeds.skipped) {
    const LedgerEntry entry = {CATEGORY_UNREADABLE_SEED, .count = 1, .seconds = ledger->seconds,
                               .seed = file->path, .actual = file->reason};
    if (!ledger_find(ledger, &entry)) ledger_add(ledger, &entry);
  }
}

Campaign *campaign_open(const CampaignConfig *config, Ledger *ledger, Error *error) {
  Campaign *campaign = allocate(1, sizeof *campaign);
  *campaign = (Campaign){
      config,
      ledger,
      store_open(config->folder, ledger, error),
      {config, ledger, {config->generation.random_seed, config->shard, config->shard_count}},
      .workers = allocate(config->jobs, sizeof(Worker))};
  Progress *progress = &campaign->scheduler.progress;
  if (!campaign->store || !pool_open(&campaign->pool, config->jobs, error) ||
      !store_load_progress(campaign->store, progress, config->prefers_stored_random_seed,
                           &campaign->state.resumed, error)) {
    campaign_close(campaign);
    return NULL;
  }
  refresh_coverage(config, ledger);
  scheduler_resume(&campaign->scheduler);
  campaign->state.random_seed = progress->random_seed;
  campaign->started = clock_seconds();
  campaign->earlier_seconds = ledger->seconds;
  note_config(config, ledger);
  mark_known(&config->known, ledger);
  save(campaign);
  return campaign;
}

void campaign_close(Campaign *campaign) {
  store_close(campaign->store);
  pool_close(&campaign->pool);
  map_free(&campaign->seed_results);
  scheduler_free(&campaign->scheduler);
  ARRAY_FREE(campaign->state.warnings);
  free(campaign->workers);
  free(campaign);
}

const CampaignState *campaign_state(const Campaign *campaign) { return &campaign->state; }

/* Starting tasks. */

static const LedgerEntry *revisited_entry(const Worker *worker) {
  return &worker->task.ledger->entries.items[worker->entry];
}

static int work(void *context) {
  Worker *worker = context;
  /* A limit on file size should fail a write, as it does in the campaign's own process. */
  signal(SIGXFSZ, SIG_IGN);
  if (worker->revisits) {
    revisit_finding(&worker->task, revisited_entry(worker));
  } else {
    run_round(&worker->task, &worker->plan);
  }
  task_start_activity(&worker->task, ACTIVITY_PREPARING, NULL);
  worker->task.output->finished = true;
  return EXIT_SUCCESS;
}

static void release(Worker *worker) {
  if (worker->task.output) unmap_shared(worker->task.output, sizeof(TaskOutput));
  round_plan_free(&worker->plan);
  *worker = (Worker){0};
}

static bool start(Campaign *campaign, PoolJob *job, Worker *worker, Error *error) {
  Pool *pool = &campaign->pool;
  if (!pool_renew_folder(pool, job, error)) return false;
  worker->task = (Task){campaign->config, campaign->ledger,  &campaign->seed_results,
                        &pool->workspace, job->folder.items, map_shared(sizeof(TaskOutput))};
  if (!worker->task.output) return FAIL(error, "cannot start a job: %s", strerror(errno));
  return pool_start_function(pool, job, work, worker, error);
}

/* Until a finding has its key, a round would take a case of it for a new one. */
static bool is_learning_a_key(const Campaign *campaign) {
  for (uint32_t i = 0; i < campaign->pool.size; i++) {
    const Worker *worker = &campaign->workers[i];
    if (worker->revisits && !*revisited_entry(worker)->key) return true;
  }
  return false;
}

static uint64_t running_stages(const Campaign *campaign) {
  uint64_t stages = 0;
  for (uint32_t i = 0; i < campaign->pool.size; i++) {
    const Worker *worker = &campaign->workers[i];
    if (campaign->pool.jobs[i].process && !worker->revisits) stages += stage_count(&worker->plan);
  }
  return stages;
}

static void start_next_task(Campaign *campaign, PoolJob *job, Worker *worker) {
  CampaignState *state = &campaign->state;
  worker->revisits = next_finding(&campaign->scheduler, &worker->entry);
  if (!worker->revisits &&
      (state->winding_down || is_learning_a_key(campaign) ||
       !plan_next_round(&campaign->scheduler, running_stages(campaign), &worker->plan))) {
    return;
  }
  Error error;
  if (start(campaign, job, worker, &error)) {
    state->minimizing += worker->revisits;
  } else {
    stop_on(campaign, &error);
    release(worker);
  }
}

/* Ending tasks. */

static void report_crash(Worker *worker, int status) {
  Text cause = {0};
  if (WIFSIGNALED(status)) {
    describe_signal(WTERMSIG(status), &cause);
  } else if (WEXITSTATUS(status) == CHILD_OUT_OF_MEMORY) {
    text_format(&cause, "out of memory");
  } else {
    text_format(&cause, "exit status %d", WEXITSTATUS(status));
  }
  if (worker->revisits) {
    report_revisit_crash(&worker->task, revisited_entry(worker), cause.items);
  } else {
    report_round_crash(&worker->task, &worker->plan, cause.items);
  }
  ARRAY_FREE(cause);
}

static bool commit(Campaign *campaign, const Worker *worker, Error *error) {
  const Task *task = &worker->task;
  CampaignState *state = &campaign->state;
  if (worker->revisits) {
    if (!commit_revisit(task, worker->entry, campaign->store, campaign->ledger, error)) {
      return false;
    }
    mark_known(&campaign->config->known, campaign->ledger);
    return true;
  }
  const Seed *seed = &worker->plan.seed;
  if (task->output->seed_warnings && !find_counter(campaign->ledger, TOPIC_SEED, seed->path)) {
    text_format(&state->warnings, "%s", task->output->seed_warnings);
  }
  const uint32_t earlier_entries = campaign->ledger->entries.count;
  if (!commit_round(task, seed, campaign->store, campaign->ledger, &campaign->seed_results,
                    error)) {
    return false;
  }
  if (task->output->entry_count) mark_known(&campaign->config->known, campaign->ledger);
  learn_from_round(&campaign->scheduler, &worker->plan, task->output, earlier_entries);
  state->rounds++;
  state->variants += task->output->variants;
  finish_round(&campaign->scheduler, &worker->plan, task->output);
  return true;
}

/* A task that was told to stop, as Slurm tells all of a job's processes, is left for the next
 * run. */
static void finish(Campaign *campaign, Worker *worker, int status) {
  const TaskOutput *output = worker->task.output;
  campaign->state.minimizing -= worker->revisits;
  const bool was_stopped =
      has_stopped(campaign) || (WIFSIGNALED(status) && asks_to_stop(WTERMSIG(status)));
  if (output->program.has_seed) worker->plan.seed.program = output->program;
  if (!output->finished && !was_stopped) report_crash(worker, status);
  Error error;
  if (output->failed) {
    campaign->state.target_broke |= output->target_broke;
    stop_on(campaign, &output->error);
  } else if ((output->finished || !was_stopped) && !commit(campaign, worker, &error)) {
    stop_on(campaign, &error);
  }
  release(worker);
}

static void collect(Campaign *campaign) {
  for (uint32_t i = 0; i < campaign->pool.size; i++) {
    PoolJob *job = &campaign->pool.jobs[i];
    if (!job->process || !(has_stopped(campaign) || has_job_ended(job))) continue;
    finish(campaign, &campaign->workers[i], pool_reap(&campaign->pool, job));
  }
}

static void update_state(Campaign *campaign) {
  const CampaignConfig *config = campaign->config;
  Ledger *ledger = campaign->ledger;
  CampaignState *state = &campaign->state;
  state->seconds = clock_seconds() - campaign->started;
  ledger->seconds = campaign->earlier_seconds + state->seconds;
  state->fruitless |= is_fruitless(&campaign->scheduler);
  state->winding_down = state->fruitless ||
                        (config->seconds > 0 && state->seconds >= config->seconds) ||
                        (config->total_seconds > 0 && ledger->seconds >= config->total_seconds) ||
                        (config->variants && ledger->variants >= config->variants);
  state->waiting = waiting_findings(&campaign->scheduler);
}

bool campaign_advance(Campaign *campaign) {
  CampaignState *state = &campaign->state;
  Pool *pool = &campaign->pool;
  const uint32_t known = campaign->ledger->entries.count;
  const uint32_t minimizing = state->minimizing;
  state->signal = pool_wait(pool, pool->running && !state->failed ? tick_seconds : 0);
  update_state(campaign);
  collect(campaign);
  update_state(campaign);
  const bool has_news = campaign->ledger->entries.count != known || state->minimizing != minimizing;
  for (uint32_t i = 0; i < pool->size && !has_stopped(campaign); i++) {
    if (!pool->jobs[i].process) start_next_task(campaign, &pool->jobs[i], &campaign->workers[i]);
  }
  const bool goes_on = pool->running;
  if (!goes_on || has_news || clock_seconds() - campaign->last_saved >= save_seconds) {
    save(campaign);
  }
  return goes_on;
}

void describe_job(const Campaign *campaign, uint32_t job, Text *text) {
  const Worker *worker = &campaign->workers[job];
  if (!campaign->pool.jobs[job].process) return;
  if (worker->revisits) {
    text_format(text, "minimizing %s", revisited_entry(worker)->folder);
  } else {
    text_format(text, "%s: %s", worker->plan.seed.path,
                activity_name(worker->task.output->activity));
  }
}
