#include "fuzz/campaign/ledger.h"

#include <string.h>
#include <xxhash.h>

#include "base/file.h"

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

const char *default_recipe_name(DefaultRecipe shown) {
  static const char *const names[DEFAULT_RECIPE_COUNT] = {
      [DEFAULT_RECIPE_UNTRIED] = "",
      [DEFAULT_RECIPE_HIDES] = "no",
      [DEFAULT_RECIPE_SHOWS_ON_VARIANT] = "variant",
      [DEFAULT_RECIPE_SHOWS] = "yes",
  };
  return names[shown];
}

DefaultRecipe default_recipe_named(const char *name) {
  DefaultRecipe shown = DEFAULT_RECIPE_COUNT - 1;
  while (shown && strcmp(default_recipe_name(shown), name) != 0) shown--;
  return shown;
}

const char *parent_folder(Category category) {
  return category == CATEGORY_FINDING     ? "findings"
         : category == CATEGORY_OUR_FAULT ? "faults"
                                          : "apart";
}

bool is_entry_folder(const char *folder) {
  for (Category category = 0; category < CATEGORY_COUNT; category++) {
    const size_t length = strlen(parent_folder(category));
    if (!starts_with(folder, parent_folder(category)) || folder[length] != '/') continue;
    const char *name = folder + length + 1;
    return *name && !strchr(name, '/') && strcmp(name, ".") != 0 && strcmp(name, "..") != 0;
  }
  return false;
}

bool has_files(const LedgerEntry *entry) {
  Text path = {0};
  text_format(&path, "%s/%s/README.md", entry->campaign, entry->folder);
  const bool exists = *entry->folder && file_exists(path.items);
  ARRAY_FREE(path);
  return exists;
}

static const char *or_empty(const char *text) { return text ? text : ""; }

static uint64_t hash_with(uint64_t hash, const char *text) {
  return XXH64(or_empty(text), strlen(or_empty(text)), hash);
}

static uint64_t entry_key(const LedgerEntry *entry, const char *signature) {
  uint64_t hash = hash_with(entry->category, entry->target);
  hash = hash_with(hash_with(hash, entry->type), signature);
  return (entry->category == CATEGORY_UNREADABLE_SEED ? hash_with(hash, entry->seed) : hash) | 1;
}

bool is_same_entry(const LedgerEntry *first, const LedgerEntry *second) {
  return entry_key(first, first->signature) == entry_key(second, second->signature);
}

static uint64_t counter_key(CounterTopic topic, const char *name) {
  return hash_with(topic, name) | 1;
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
  const char **const strings[] = {
      &entry->target, &entry->type,    &entry->signature, &entry->seed,
      &entry->recipe, &entry->actual,  &entry->folder,    &entry->kinds,
      &entry->diff,   &entry->version, &entry->key,       &entry->campaign,
      &entry->title,  &entry->cause,   &entry->pass,      &entry->known_as};
  for (size_t i = 0; i < LENGTH(strings); i++) act(strings[i]);
}

static LedgerEntry copy_entry(const LedgerEntry *entry) {
  LedgerEntry copy = *entry;
  if (!copy.key) copy.key = copy.signature;
  for_each_string(&copy, own_string);
  copy.unsaved = true;
  return copy;
}

static LedgerEntry *find_entry(const Ledger *ledger, const LedgerEntry *like) {
  uint32_t index = 0;
  const bool found = map_find(&ledger->entry_index, entry_key(like, like->signature), &index);
  return found ? &ledger->entries.items[index] : NULL;
}

const LedgerEntry *ledger_find(const Ledger *ledger, const LedgerEntry *like) {
  return find_entry(ledger, like);
}

/* Of entries that share a signature, the first takes the new cases. */
static void index_entry(Ledger *ledger, const LedgerEntry *entry) {
  const uint64_t keys[] = {entry_key(entry, entry->signature), entry_key(entry, entry->key)};
  for (size_t i = 0; i < (*entry->key ? LENGTH(keys) : 1); i++) {
    if (map_find(&ledger->entry_index, keys[i], NULL)) continue;
    map_put(&ledger->entry_index, keys[i], (uint32_t)(entry - ledger->entries.items));
  }
}

LedgerEntry *ledger_append(Ledger *ledger, const LedgerEntry *entry) {
  ARRAY_PUSH(ledger->entries, copy_entry(entry));
  LedgerEntry *added = &ledger->entries.items[ledger->entries.count - 1];
  index_entry(ledger, added);
  return added;
}

LedgerEntry *ledger_add(Ledger *ledger, const LedgerEntry *entry) {
  LedgerEntry *known = find_entry(ledger, entry);
  if (!known) return ledger_append(ledger, entry);
  known->count += entry->count;
  known->unsaved = true;
  return known;
}

void ledger_revise(Ledger *ledger, LedgerEntry *known, const LedgerEntry *revision) {
  LedgerEntry revised = copy_entry(revision);
  revised.count = known->count;
  revised.earlier_count = known->earlier_count;
  revised.seconds = known->seconds;
  for_each_string(known, free_string);
  *known = revised;
  map_clear(&ledger->entry_index);
  FOR_EACH (const LedgerEntry, entry, ledger->entries) index_entry(ledger, entry);
}

const Counter *find_counter(const Ledger *ledger, CounterTopic topic, const char *name) {
  uint32_t index = 0;
  const bool found = map_find(&ledger->counter_index, counter_key(topic, name), &index);
  return found ? &ledger->counters.items[index] : NULL;
}

Counter *ledger_counter(Ledger *ledger, CounterTopic topic, const char *name) {
  const uint64_t key = counter_key(topic, name);
  uint32_t index = ledger->counters.count;
  if (!map_find(&ledger->counter_index, key, &index)) {
    map_put(&ledger->counter_index, key, index);
    ARRAY_PUSH(ledger->counters, (Counter){topic, copy_string(name), copy_string("")});
  }
  ledger->counters.items[index].unsaved = true;
  return &ledger->counters.items[index];
}

Counter *ledger_add_counter(Ledger *ledger, const Counter *counter) {
  Counter *sum = ledger_counter(ledger, counter->topic, counter->name);
  /* Shards share their corpus. */
  sum->tries = counter->topic == TOPIC_TARGET ? MAX(sum->tries, counter->tries)
                                              : sum->tries + counter->tries;
  sum->count += counter->count;
  sum->failures += counter->failures;
  sum->seconds += counter->seconds;
  if (!*sum->note) counter_set_note(sum, counter->note);
  return sum;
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

uint32_t count_new_findings(const Ledger *ledger) {
  uint32_t count = 0;
  FOR_EACH (const LedgerEntry, entry, ledger->entries) {
    count += entry->category == CATEGORY_FINDING && entry->novelty != NOVELTY_KNOWN;
  }
  return count;
}

uint64_t count_cases(const Ledger *ledger, Category category) {
  uint64_t count = 0;
  FOR_EACH (const LedgerEntry, entry, ledger->entries) {
    if (entry->category == category) count += entry->count;
  }
  return count;
}

static bool is_better_case(const LedgerEntry *entry, const LedgerEntry *other) {
  if (has_files(entry) != has_files(other)) return has_files(entry);
  if (entry->minimized != other->minimized) return entry->minimized;
  if (entry->steps != other->steps) return entry->steps < other->steps;
  return entry->instructions < other->instructions;
}

void ledger_merge(Ledger *ledger, const Ledger *other) {
  ledger->variants += other->variants;
  ledger->seconds = MAX(ledger->seconds, other->seconds);
  const uint32_t earlier = ledger->entries.count;
  FOR_EACH (const LedgerEntry, entry, other->entries) {
    LedgerEntry *known = find_entry(ledger, entry);
    if (!known || known >= ledger->entries.items + earlier) {
      ledger_append(ledger, entry);
      continue;
    }
    known->count += entry->count;
    known->seconds = MIN(known->seconds, entry->seconds);
    /* What is new to one campaign is not excused by another's list. */
    const LedgerEntry *newer = entry->novelty < known->novelty ? entry : known;
    LedgerEntry merged = is_better_case(entry, known) ? *entry : *known;
    merged.novelty = newer->novelty;
    merged.known_as = newer->known_as;
    ledger_revise(ledger, known, &merged);
  }
  FOR_EACH (const Counter, counter, other->counters) ledger_add_counter(ledger, counter);
  FOR_EACH (const CoverageRow, row, other->coverage.rows) coverage_add(&ledger->coverage, *row);
}

void ledger_free(Ledger *ledger) {
  FOR_EACH (LedgerEntry, entry, ledger->entries) for_each_string(entry, free_string);
  FOR_EACH (Counter, counter, ledger->counters) {
    free_string(&counter->name);
    free_string(&counter->note);
  }
  ARRAY_FREE(ledger->entries);
  ARRAY_FREE(ledger->counters);
  coverage_free(&ledger->coverage);
  map_free(&ledger->entry_index);
  map_free(&ledger->counter_index);
  *ledger = (Ledger){0};
}
