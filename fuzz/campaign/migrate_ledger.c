#include "fuzz/campaign/migrate_ledger.h"

#include <xxhash.h>

#include "base/format.h"
#include "fuzz/campaign/finding/description.h"

/* Format 1 named a target by its definition. */
typedef struct {
  const char *definition, *label, *version;
} FormerTarget;

typedef struct {
  Arena arena;
  ARRAY(FormerTarget) targets;
  Strings labels;
  Ledger migrated;
} Migration;

uint64_t migrated_stamp(const char *definition, const char *version) {
  return XXH64(version, strlen(version), XXH64(definition, strlen(definition), 0));
}

static FormerTarget former_target(Migration *migration, const char *definition,
                                  const char *version) {
  FOR_EACH (const FormerTarget, target, migration->targets) {
    if (strcmp(target->definition, definition) == 0) return *target;
  }
  Arena *arena = &migration->arena;
  const FormerTarget target = {
      definition, claim_label(default_label(definition, arena), &migration->labels, arena),
      version};
  ARRAY_PUSH(migration->targets, target);
  return target;
}

/* The ledger had only a target's latest version, but a finding's own file has the right one. */
static const char *recorded_version(const LedgerEntry *entry, const char *latest, Arena *arena) {
  Text folder = {0};
  Description description;
  Error ignored;
  append_path(&folder, entry->campaign, entry->folder);
  read_description(&description, folder.items, &ignored);
  const char *version = arena_string(arena, *description.version ? description.version : latest);
  description_free(&description);
  ARRAY_FREE(folder);
  return version;
}

static void migrate_entry(Migration *migration, LedgerEntry entry) {
  entry.key = entry.category == CATEGORY_FINDING ? "" : entry.signature;
  if (*entry.target && entry.category != CATEGORY_OUR_FAULT) {
    const FormerTarget target = former_target(migration, entry.target, "");
    entry.target = target.label;
    if (*entry.folder) entry.version = recorded_version(&entry, target.version, &migration->arena);
  }
  ledger_append(&migration->migrated, &entry);
}

/* Only of a target that was given every variant is it known which seeds it was tested on. */
static void infer_coverage(const Ledger *ledger, const Counter *target, const char *label,
                           Coverage *coverage) {
  FOR_EACH (const Counter, seed, ledger->counters) {
    if (seed->topic != TOPIC_SEED) continue;
    const Depth depth = !seed->count || !target->count      ? DEPTH_LOADED
                        : target->count == ledger->variants ? DEPTH_TESTED
                                                            : DEPTH_UNRECORDED;
    coverage_add(coverage,
                 (CoverageRow){label, seed->name, migrated_stamp(target->name, target->note), depth,
                               "an earlier spvmorph ran them, which kept no account"});
  }
}

void migrate_ledger(Ledger *ledger) {
  Migration migration = {.migrated = {ledger->variants, ledger->seconds}};
  FOR_EACH (const Counter, counter, ledger->counters) {
    Counter renamed = *counter;
    if (counter->topic == TOPIC_TARGET) {
      renamed.name = former_target(&migration, counter->name, counter->note).label;
      infer_coverage(ledger, counter, renamed.name, &migration.migrated.coverage);
    }
    ledger_add_counter(&migration.migrated, &renamed);
  }
  FOR_EACH (const LedgerEntry, entry, ledger->entries) migrate_entry(&migration, *entry);
  ledger_free(ledger);
  *ledger = migration.migrated;
  ARRAY_FREE(migration.targets);
  ARRAY_FREE(migration.labels);
  arena_free(&migration.arena);
}
