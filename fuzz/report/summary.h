/* What every form of a report shows, in the order in which it is shown. */
#ifndef SPVMORPH_FUZZ_REPORT_SUMMARY_H
#define SPVMORPH_FUZZ_REPORT_SUMMARY_H

#include "fuzz/campaign/finding/recheck.h"
#include "fuzz/campaign/ledger.h"

#define ORDER(first, second) (((first) > (second)) - ((first) < (second)))

typedef struct {
  const char *key; /* In JSON. */
  const char *title, *meaning;
} Heading;

const Heading *category_heading(Category category);

typedef ARRAY(const LedgerEntry *) LedgerEntries;

/* The earliest first. */
LedgerEntries sorted_entries(const Ledger *ledger, Category category);
/* Appends the entry's folder as reached from the working folder; nothing if it has none, or that
 * is gone. */
void append_entry_path(Text *path, const LedgerEntry *entry);
/* Such as "known"; nothing for a finding that is new. */
void describe_novelty(const LedgerEntry *finding, Text *text);
/* False if it has not been rechecked. */
bool last_status(const LedgerEntry *finding, Recheck *recheck);

typedef struct {
  const Counter *counter;
  /* The distinct ones: in a target, first seen on a seed, or with a kind left after shrinking. */
  uint32_t findings;
} Yield;

typedef ARRAY(Yield) Yields;

/* What a topic's list and the members of its yields are called; null for those that it lacks. */
typedef struct {
  const char *list, *tries, *count, *failures, *findings, *seconds, *note;
} Columns;

const Columns *topic_columns(CounterTopic topic);

/* Those with the most findings first. */
Yields sorted_yields(const Ledger *ledger, CounterTopic topic);

TargetCoverage coverage_of_target(const Ledger *ledger, const Counter *target);
/* "not tested" or "not compared". */
const char *shortfall_words(const Shortfall *shortfall);

#endif
