#include "fuzz/campaign/ledger.h"

#include <string.h>
#include <xxhash.h>

const char *category_name(Category category) {
  static const char *const names[CATEGORY_COUNT] = {
      [CATEGORY_FINDING] = "finding",
      [CATEGORY_SEED_FAILURE] = "seed-failure",
      [CATEGORY_UNSUPPORTED] = "unsupported",
      [CATEGORY_FLOAT_ONLY] = "float-only",
      [CATEGORY_UNCONFIRMED] = "unconfirmed",
      [CATEGORY_OUR_FAULT] = "our-fault",
      [CATEGORY_UNREADABLE_SEED] = "unreadable-seed",
  };
  return names[category];
}

bool is_entry_folder(const char *folder) {
  if (!starts_with(folder, "findings/") && !starts_with(folder, "faults/")) return false;
  const char *name = strchr(folder, '/') + 1;
  return *name && !strchr(name, '/') && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
}

static const char *or_empty(const char *text) { return text ? text : ""; }

static uint64_t hash_with(uint64_t hash, const char *text) {
  return XXH64(or_empty(text), strlen(or_empty(text)), hash);
}

static uint64_t entry_key(const LedgerEntry *entry) {
  uint64_t hash = hash_with(entry->category, entry->target);
  hash = hash_with(hash_with(hash, entry->type), entry->signature);
  return (is_about_seed(entry->category) ? hash_with(hash, entry->seed) : hash) | 1;
}

static uint64_t counter_key(CounterTopic topic, const char *name) {
  return hash_with((uint64_t)CATEGORY_COUNT + topic, name) | 1;
}

static void own_string(const char **text) { *text = copy_string(or_empty(*text)); }

/* The strings are const only to the ledger's users. */
static void free_string(const char **text) {
  const union {
    const char *shown;
    char *owned;
  } string = {*text};
  free(string.owned);
  *text = NULL;
}

static void for_each_string(LedgerEntry *entry, void (*act)(const char **text)) {
  const char **const strings[] = {&entry->target, &entry->type,    &entry->signature, &entry->seed,
                                  &entry->recipe, &entry->actual,  &entry->folder,    &entry->kinds,
                                  &entry->diff,   &entry->campaign};
  for (size_t i = 0; i < LENGTH(strings); i++) act(strings[i]);
}

static LedgerEntry copy_entry(const LedgerEntry *entry) {
  LedgerEntry copy = *entry;
  for_each_string(&copy, own_string);
  copy.unsaved = true;
  return copy;
}

static LedgerEntry *find_entry(const Ledger *ledger, const LedgerEntry *like) {
  uint32_t index = 0;
  if (map_find(&ledger->index, entry_key(like), &index)) return &ledger->entries.items[index];
  if (!memchr(like->essential_kinds.has, true, KIND_COUNT)) return NULL;
  /* Beside the kind that sets a bug off, shrinking leaves whichever supplies what the seed lacks.
   */
  FOR_EACH (LedgerEntry, entry, ledger->entries) {
    if (strcmp(entry->target, or_empty(like->target)) == 0 &&
        share_a_kind(&like->essential_kinds, &entry->essential_kinds)) {
      return entry;
    }
  }
  return NULL;
}

const LedgerEntry *ledger_find(const Ledger *ledger, const LedgerEntry *like) {
  return find_entry(ledger, like);
}

LedgerEntry *ledger_add(Ledger *ledger, const LedgerEntry *entry) {
  LedgerEntry *known = find_entry(ledger, entry);
  if (known) {
    known->count += entry->count;
    known->unsaved = true;
    return known;
  }
  map_put(&ledger->index, entry_key(entry), ledger->entries.count);
  ARRAY_PUSH(ledger->entries, copy_entry(entry));
  return &ledger->entries.items[ledger->entries.count - 1];
}

void ledger_revise(Ledger *ledger, const LedgerEntry *entry) {
  LedgerEntry *known = find_entry(ledger, entry);
  if (!known) {
    ledger_add(ledger, entry);
    return;
  }
  LedgerEntry revised = copy_entry(entry);
  revised.count = known->count;
  revised.seconds = known->seconds;
  for_each_string(known, free_string);
  *known = revised;
}

Counter *ledger_counter(Ledger *ledger, CounterTopic topic, const char *name) {
  const uint64_t key = counter_key(topic, name);
  uint32_t index = ledger->counters.count;
  if (!map_find(&ledger->index, key, &index)) {
    map_put(&ledger->index, key, index);
    ARRAY_PUSH(ledger->counters, (Counter){topic, copy_string(name), copy_string("")});
  }
  ledger->counters.items[index].unsaved = true;
  return &ledger->counters.items[index];
}

void counter_set_note(Counter *counter, const char *note) {
  own_string(&note);
  free_string(&counter->note);
  counter->note = note;
  counter->unsaved = true;
}

uint32_t count_entries(const Ledger *ledger, Category category) {
  uint32_t count = 0;
  FOR_EACH (const LedgerEntry, entry, ledger->entries) count += entry->category == category;
  return count;
}

static bool is_better_minimized(const LedgerEntry *entry, const LedgerEntry *other) {
  if (entry->minimized != other->minimized) return entry->minimized;
  if (entry->steps != other->steps) return entry->steps < other->steps;
  return entry->instructions < other->instructions;
}

void ledger_merge(Ledger *ledger, const Ledger *other) {
  ledger->variants += other->variants;
  ledger->seconds = MAX(ledger->seconds, other->seconds);
  FOR_EACH (const LedgerEntry, entry, other->entries) {
    LedgerEntry *merged = ledger_add(ledger, entry);
    merged->seconds = MIN(merged->seconds, entry->seconds);
    if (is_better_minimized(entry, merged)) ledger_revise(ledger, entry);
  }
  FOR_EACH (const Counter, counter, other->counters) {
    Counter *merged = ledger_counter(ledger, counter->topic, counter->name);
    merged->tries += counter->tries;
    merged->count += counter->count;
    merged->failures += counter->failures;
    merged->seconds += counter->seconds;
    if (!*merged->note) counter_set_note(merged, counter->note);
  }
}

void ledger_free(Ledger *ledger) {
  FOR_EACH (LedgerEntry, entry, ledger->entries) for_each_string(entry, free_string);
  FOR_EACH (Counter, counter, ledger->counters) {
    free_string(&counter->name);
    free_string(&counter->note);
  }
  ARRAY_FREE(ledger->entries);
  ARRAY_FREE(ledger->counters);
  map_free(&ledger->index);
  *ledger = (Ledger){0};
}
