#include "fuzz/campaign/commit_task.h"

#include "fuzz/campaign/record.h"

/* What becomes of one of a task's entries. */
typedef struct {
  LedgerEntry entry;
  uint32_t known; /* The index of the entry that it is about, plus 1; else 0. */
  bool is_revision, has_new_files;
} Change;

/* A wrong result keeps its folder when reducing gives it another signature, and the next that is
 * not reduced in time then has the same name. */
static const char *unclaimed_folder(const Ledger *ledger, const char *folder, Arena *arena) {
  Strings taken = {0};
  FOR_EACH (const LedgerEntry, entry, ledger->entries) {
    if (starts_with(entry->folder, folder)) add_word(&taken, arena, "%s", entry->folder);
  }
  folder = claim_label(folder, &taken, arena);
  ARRAY_FREE(taken);
  return folder;
}

/* `revisited` is null for a round. A revision keeps the folder's name. */
static Change plan_change(const Task *task, uint32_t index, const Ledger *ledger,
                          const LedgerEntry *revisited, Arena *arena) {
  Change change = {task->output->entries[index]};
  LedgerEntry *entry = &change.entry;
  entry->seconds = ledger->seconds;
  entry->campaign = task->config->folder;
  entry->was_revisited = revisited && entry->category == CATEGORY_FINDING;
  const LedgerEntry *known = entry->was_revisited ? revisited : ledger_find(ledger, entry);
  if (known) {
    change.known = (uint32_t)(known - ledger->entries.items) + 1;
    /* Another task may have been quicker, or have put the bare seed in a variant's place. */
    change.is_revision = entry->was_revisited ? entry->steps <= known->steps
                                              : *entry->folder && supersedes(entry, known);
  }
  change.has_new_files = *entry->folder && (!known || change.is_revision);
  if (known && *known->folder) {
    /* A copy, since a revision frees the ledger's. */
    entry->folder = arena_string(arena, known->folder);
  } else if (*entry->folder) {
    entry->folder = unclaimed_folder(ledger, entry->folder, arena);
  }
  return change;
}

static void apply_change(const Change *change, const Seed *seed, Ledger *ledger) {
  const LedgerEntry *entry = &change->entry;
  if (!entry->was_revisited) ledger_add(ledger, entry);
  if (change->is_revision) ledger_revise(ledger, &ledger->entries.items[change->known - 1], entry);
  if (entry->was_revisited || entry->category != CATEGORY_FINDING) return;
  ledger_counter(ledger, TOPIC_TARGET, entry->target)->failures += entry->count;
  ledger_counter(ledger, TOPIC_SEED, seed ? seed->path : entry->seed)->failures += entry->count;
}

/* Files come before the ledger, so that no entry is ever saved without them. A round has a
 * seed, and a revisit an entry. */
static bool commit_entries(const Task *task, const Seed *seed, const LedgerEntry *revisited,
                           Store *store, Ledger *ledger, Error *error) {
  const uint32_t count = task->output->entry_count;
  Change *changes = allocate(count, sizeof *changes);
  Arena arena = {0};
  Text source = {0};
  bool published = true;
  for (uint32_t i = 0; published && i < count; i++) {
    changes[i] = plan_change(task, i, ledger, revisited, &arena);
    entry_files(task, i, &source);
    published = !changes[i].has_new_files ||
                store_publish(store, source.items, changes[i].entry.folder, error);
  }
  for (uint32_t i = 0; published && i < count; i++) apply_change(&changes[i], seed, ledger);
  ARRAY_FREE(source);
  arena_free(&arena);
  free(changes);
  return published;
}

/* Returns the task's CPU time. */
static double add_work(const Task *task, Ledger *ledger) {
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
  }
  for (size_t i = 0; i < KIND_COUNT; i++) {
    if (!output->kinds.attempts[i]) continue;
    Counter *counter = ledger_counter(ledger, TOPIC_KIND, kinds[i].name);
    counter->tries += output->kinds.attempts[i];
    counter->count += output->kinds.successes[i];
  }
  return seconds;
}

bool commit_round(const Task *task, const Seed *seed, Store *store, Ledger *ledger,
                  Map *seed_results, Error *error) {
  const CampaignConfig *config = task->config;
  const TaskOutput *output = task->output;
  if (!commit_entries(task, seed, NULL, store, ledger, error)) return false;
  const double seconds = add_work(task, ledger);
  ledger->variants += output->variants;
  for (uint32_t i = 0; i < config->targets.count; i++) {
    const TargetTally *tally = &output->targets[i];
    if (tally->depth == DEPTH_NONE || seed->reproducer) continue;
    coverage_add(&ledger->coverage,
                 (CoverageRow){config->targets.items[i].name, seed->path,
                               coverage_stamp(config, i, seed), tally->depth, tally->cause});
  }
  if (!output->has_loaded_seed && !seed->reproducer) return true;
  const bool recurs = !seed->is_family && !seed->reproducer;
  for (uint32_t i = 0; recurs && i < output->seed_result_count; i++) {
    map_put(seed_results, output->seed_results[i].key, output->seed_results[i].value);
  }
  Counter *counter = ledger_counter(ledger, TOPIC_SEED, seed->path);
  counter->tries++;
  counter->count += output->variants;
  counter->seconds += seconds - output->triage_seconds;
  counter_set_note(counter, output->seed_note ? output->seed_note : "");
  return true;
}

bool commit_revisit(const Task *task, uint32_t index, Store *store, Ledger *ledger, Error *error) {
  if (!commit_entries(task, NULL, &ledger->entries.items[index], store, ledger, error)) {
    return false;
  }
  add_work(task, ledger);
  return true;
}
