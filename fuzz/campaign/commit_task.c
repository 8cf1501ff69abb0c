#include "fuzz/campaign/commit_task.h"

static bool is_revision(const LedgerEntry *entry) { return entry->minimized; }

/* Files come before the ledger, so that no entry is ever saved without them. */
static bool publish(const Task *task, Store *store, const Ledger *ledger, Error *error) {
  const TaskOutput *output = task->output;
  Text source = {0};
  bool published = true;
  for (uint32_t i = 0; published && i < output->entry_count; i++) {
    const LedgerEntry *entry = &output->entries[i];
    /* Another task may have been quicker. */
    if (!*entry->folder || (ledger_find(ledger, entry) && !is_revision(entry))) continue;
    entry_files(task, i, &source);
    published = store_publish(store, source.items, entry->folder, error);
  }
  ARRAY_FREE(source);
  return published;
}

static void add_entries(const Task *task, Ledger *ledger) {
  const TaskOutput *output = task->output;
  for (uint32_t i = 0; i < output->entry_count; i++) {
    LedgerEntry entry = output->entries[i];
    entry.seconds = ledger->seconds;
    entry.campaign = task->config->folder;
    if (is_revision(&entry)) {
      ledger_revise(ledger, &entry);
      continue;
    }
    ledger_add(ledger, &entry);
    if (entry.category != CATEGORY_FINDING) continue;
    ledger_counter(ledger, TOPIC_TARGET, entry.target)->failures++;
    ledger_counter(ledger, TOPIC_SEED, entry.seed)->failures++;
  }
}

/* Returns the task's CPU time. */
static double add_work(const Task *task, Ledger *ledger, Map *seed_results) {
  const TaskOutput *output = task->output;
  double seconds = 0;
  for (Activity activity = 0; activity < ACTIVITY_COUNT; activity++) {
    if (output->seconds[activity] <= 0) continue;
    ledger_counter(ledger, TOPIC_PHASE, activity_name(activity))->seconds +=
        output->seconds[activity];
    seconds += output->seconds[activity];
  }
  for (uint32_t i = 0; i < task->config->targets.count; i++) {
    const TargetTally *tally = &output->targets[i];
    Counter *counter = ledger_counter(ledger, TOPIC_TARGET, task->config->targets.items[i].name);
    counter->count += tally->variants;
    counter->seconds += tally->seconds;
    seconds += tally->seconds;
    if (tally->seed_key) map_put(seed_results, tally->seed_key, tally->seed_result);
  }
  for (size_t i = 0; i < KIND_COUNT; i++) {
    if (!output->kinds.attempts[i]) continue;
    Counter *counter = ledger_counter(ledger, TOPIC_KIND, kinds[i].name);
    counter->tries += output->kinds.attempts[i];
    counter->count += output->kinds.successes[i];
  }
  return seconds;
}

bool commit_task(const Task *task, const char *seed, Store *store, Ledger *ledger,
                 Map *seed_results, Error *error) {
  const TaskOutput *output = task->output;
  if (!publish(task, store, ledger, error)) return false;
  add_entries(task, ledger);
  const double seconds = add_work(task, ledger, seed_results);
  ledger->variants += output->variants;
  if (!seed) return true;
  Counter *counter = ledger_counter(ledger, TOPIC_SEED, seed);
  counter->tries++;
  counter->count += output->variants;
  counter->seconds += seconds;
  counter_set_note(counter, output->seed_note ? output->seed_note : "");
  return true;
}
