/* All that a campaign has counted and seen. Its size depends on what is distinct, not on time. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_LEDGER_H
#define SPVMORPH_FUZZ_CAMPAIGN_LEDGER_H

#include "base/map.h"
#include "base/text.h"
#include "fuzz/campaign/kind_set.h"

/* Only the first is a finding. The others are listed apart. */
typedef enum {
  CATEGORY_FINDING,
  CATEGORY_SEED_FAILURE, /* The target fails on a bare seed. */
  CATEGORY_UNSUPPORTED,
  CATEGORY_FLOAT_ONLY,
  CATEGORY_UNCONFIRMED, /* It did not happen again, or could not be looked into. */
  CATEGORY_OUR_FAULT,
  CATEGORY_UNREADABLE_SEED,
  CATEGORY_COUNT
} Category;

/* Stored, and so never changed: "finding", "seed-failure" and so on. */
const char *category_name(Category category);

static inline bool is_about_seed(Category category) {
  return category == CATEGORY_SEED_FAILURE || category == CATEGORY_UNREADABLE_SEED;
}

/* Starts the signature of a wrong result that was shrunk. Its essential kinds follow. */
#define KINDS_PREFIX "wrong result after "

/* The strings of an entry in a ledger belong to the ledger, and are never null. */
typedef struct {
  /* These four tell entries apart, with `seed` for a seed's failure or an unreadable seed. */
  Category category;
  const char *target, *type, *signature;
  uint64_t count;
  /* The rest is about the first case. */
  double seconds; /* The campaign's running time by then. */
  const char *seed, *recipe;
  const char *actual; /* As in a Result. */
  const char *folder; /* Such as "findings/NAME", within the campaign's. Empty if it has none. */
  const char *kinds;  /* Those of its steps, as describe_kinds gives them. */
  const char *diff;   /* From the seed to the variant. */
  uint32_t steps, instructions; /* The latter of the smallest module that fails. */
  bool minimized;
  /* Of a wrong result that was shrunk: the kinds that are not just there to let others apply. */
  KindSet essential_kinds;
  const char *campaign; /* That campaign's folder, as the user named it. Not stored. */
  bool unsaved;
} LedgerEntry;

/* Whether it is "findings/NAME" or "faults/NAME". */
bool is_entry_folder(const char *folder);

/*                 name           tries              count           failures    seconds
 * TOPIC_PHASE     in words                                                      CPU
 * TOPIC_KIND      kind           attempts           steps applied
 * TOPIC_SEED      path           sequences grown    variants        findings    CPU
 * TOPIC_TARGET    name                              variants given  findings    its own CPU
 *
 * `failures` counts every case of a finding. The seconds of phases and targets add up to
 * the whole. */
typedef enum { TOPIC_PHASE, TOPIC_KIND, TOPIC_SEED, TOPIC_TARGET, TOPIC_COUNT } CounterTopic;

typedef struct {
  CounterTopic topic;
  const char *name;
  const char *note; /* A target's version, or why a seed is not used in full. */
  uint64_t tries, count, failures;
  double seconds;
  bool unsaved;
} Counter;

/* Zeroed, it is empty. */
typedef struct {
  uint64_t variants;
  double seconds; /* Running time on the clock, over all runs. Of merged ledgers, the longest. */
  ARRAY(LedgerEntry) entries; /* In the order in which they were first seen. */
  ARRAY(Counter) counters;
  Map index;
} Ledger;

/* Pointers into a ledger hold until something is added to it. */

/* The entry that `like` is a case of; null if there is none. A wrong result that has no entry of
 * its own is a case of the target's first that shares an essential kind with it. */
const LedgerEntry *ledger_find(const Ledger *ledger, const LedgerEntry *like);
/* Adds the entry's count to the one that it is a case of, or else adds a copy. */
LedgerEntry *ledger_add(Ledger *ledger, const LedgerEntry *entry);
/* Replaces what is known about the case, and keeps its count and time. */
void ledger_revise(Ledger *ledger, const LedgerEntry *entry);
/* Found or added, and marked as unsaved. */
Counter *ledger_counter(Ledger *ledger, CounterTopic topic, const char *name);
void counter_set_note(Counter *counter, const char *note);

uint32_t count_entries(const Ledger *ledger, Category category);
/* Of two cases of an entry, it keeps the better minimized one, and the earlier time. */
void ledger_merge(Ledger *ledger, const Ledger *other);
void ledger_free(Ledger *ledger);

#endif
