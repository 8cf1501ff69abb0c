#include "fuzz/report/summary.h"

#include <string.h>

#include "base/format.h"
#include "fuzz/campaign/finding/name.h"
#include "fuzz/campaign/seeds.h"

const Heading *category_heading(Category category) {
  static const Heading headings[CATEGORY_COUNT] = {
      [CATEGORY_FINDING] = {"findings", "Findings",
                            "The target fails on a valid module: a seed, or a variant of one."},
      [CATEGORY_SEED_FAILURE] = {"seedFailures", "Refused seeds",
                                 "The target refuses the seed itself, so it gets no variant."},
      [CATEGORY_UNSUPPORTED] =
          {"unsupported", "Unsupported features",
           "The target says that it lacks a feature, or its output could not be compared."},
      [CATEGORY_FLOAT_ONLY] = {"floatOnly", "Float-only differences",
                               "The results differ, but rounding can explain that."},
      [CATEGORY_UNCONFIRMED] =
          {"unconfirmed", "Unconfirmed failures",
           "The failure does not depend on the module, or could not be looked into."},
      [CATEGORY_OUR_FAULT] = {"ourFaults", "Faults of spvmorph",
                              "The bug is in spvmorph, not in a target. Please report it."},
      [CATEGORY_UNREADABLE_SEED] = {"unreadableSeeds", "Unreadable seeds", "The file was skipped."},
  };
  return &headings[category];
}

static int compare_entries(const void *first_item, const void *second_item) {
  const LedgerEntry *first = *(const LedgerEntry *const *)first_item;
  const LedgerEntry *second = *(const LedgerEntry *const *)second_item;
  const int order = ORDER(first->seconds, second->seconds);
  return order ? order : ORDER(first, second);
}

LedgerEntries sorted_entries(const Ledger *ledger, Category category) {
  LedgerEntries entries = {0};
  FOR_EACH (const LedgerEntry, entry, ledger->entries) {
    if (entry->category == category) ARRAY_PUSH(entries, entry);
  }
  if (entries.count) qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
  return entries;
}

void append_entry_path(Text *path, const LedgerEntry *entry) {
  if (has_files(entry)) append_path(path, entry->campaign, entry->folder);
}

void describe_novelty(const LedgerEntry *finding, Text *text) {
  if (finding->novelty == NOVELTY_KNOWN_CAUSE) {
    text_format(text, "new signature of a known cause, that of %s", finding->known_as);
  } else if (finding->novelty == NOVELTY_KNOWN) {
    const bool is_same = strcmp(finding->known_as, base_name(finding->folder)) == 0;
    text_format(text, "known%s%s", is_same ? "" : " as ", is_same ? "" : finding->known_as);
  }
}

bool last_status(const LedgerEntry *finding, Recheck *recheck) {
  Text path = {0};
  append_entry_path(&path, finding);
  const bool exists = path.count && load_status(path.items, recheck);
  ARRAY_FREE(path);
  return exists;
}

const Columns *topic_columns(CounterTopic topic) {
  static const Columns columns[TOPIC_COUNT] = {
      [TOPIC_PHASE] = {"phases", .seconds = "seconds"},
      [TOPIC_KIND] = {"kinds", "attempts", "steps", .findings = "findings"},
      [TOPIC_SEED] = {"seeds", "sequences", "variants", "cases", "findings", "seconds", "note"},
      [TOPIC_TARGET] = {"targets", NULL, "variants", "cases", "findings", "seconds", "version"},
      [TOPIC_STEERING] = {"steering", "tried", .failures = "lost"},
      [TOPIC_CHOICE] = {"choices", "tries", .findings = "findings", .seconds = "seconds"},
  };
  return &columns[topic];
}

TargetCoverage coverage_of_target(const Ledger *ledger, const Counter *target) {
  return coverage_of(&ledger->coverage, target->name, target->tries);
}

const char *shortfall_words(const Shortfall *shortfall) {
  return shortfall->depth == DEPTH_UNRECORDED ? "perhaps not tested"
         : shortfall->depth == DEPTH_TESTED   ? "not compared"
                                              : "not tested";
}

/* By name, since a newer spvmorph may have written the ledger. */
static bool lists_kind(const char *list, const char *name) {
  for (size_t length = 0; *list; list += length + strspn(list + length, ", ")) {
    length = strcspn(list, ",");
    if (length == strlen(name) && strncmp(list, name, length) == 0) return true;
  }
  return false;
}

static bool is_credited(const Counter *counter, const LedgerEntry *finding) {
  switch (counter->topic) {
    case TOPIC_KIND: return finding->minimized && lists_kind(finding->kinds, counter->name);
    case TOPIC_SEED: return stands_for(counter->name, finding->seed);
    case TOPIC_TARGET: return strcmp(finding->target, counter->name) == 0;
    default: return false;
  }
}

static int compare_yields(const void *first_item, const void *second_item) {
  const Yield *first = first_item;
  const Yield *second = second_item;
  int order = ORDER(second->findings, first->findings);
  if (!order) order = ORDER(second->counter->failures, first->counter->failures);
  if (!order) order = ORDER(second->counter->count, first->counter->count);
  return order ? order : strcmp(first->counter->name, second->counter->name);
}

Yields sorted_yields(const Ledger *ledger, CounterTopic topic) {
  Yields yields = {0};
  LedgerEntries findings = sorted_entries(ledger, CATEGORY_FINDING);
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (counter->topic != topic) continue;
    Yield yield = {counter, topic == TOPIC_CHOICE ? (uint32_t)counter->count : 0};
    FOR_EACH (const LedgerEntry *, finding, findings)
      yield.findings += is_credited(counter, *finding);
    ARRAY_PUSH(yields, yield);
  }
  if (yields.count) qsort(yields.items, yields.count, sizeof *yields.items, compare_yields);
  ARRAY_FREE(findings);
  return yields;
}
