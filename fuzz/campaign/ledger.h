/* All that a campaign has counted and seen. Its size depends on what is distinct, not on time. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_LEDGER_H
#define SPVMORPH_FUZZ_CAMPAIGN_LEDGER_H

#include "fuzz/campaign/coverage.h"

/* The file in an entry's folder that describes it. */
#define RECORD_NAME "finding.json"

/* Only the first is a finding. The others are listed apart. */
typedef enum {
  CATEGORY_FINDING,
  CATEGORY_SEED_FAILURE, /* The target refuses a bare seed. */
  CATEGORY_UNSUPPORTED,
  CATEGORY_FLOAT_ONLY,
  CATEGORY_UNCONFIRMED, /* It did not happen again, or could not be looked into. */
  CATEGORY_OUR_FAULT,
  CATEGORY_UNREADABLE_SEED,
  CATEGORY_COUNT
} Category;

/* Stored, and so never changed: "finding", "seed-failure" and so on. */
const char *category_name(Category category);

/* Whether the recipe that most users give, such as -O, shows a finding's bug. */
typedef enum {
  DEFAULT_RECIPE_UNTRIED, /* Or the target has no passes. */
  DEFAULT_RECIPE_HIDES,
  DEFAULT_RECIPE_SHOWS_ON_VARIANT,
  DEFAULT_RECIPE_SHOWS,
  DEFAULT_RECIPE_COUNT
} DefaultRecipe;

/* Stored: "", "no", "variant" and "yes". */
const char *default_recipe_name(DefaultRecipe shown);
DefaultRecipe default_recipe_named(const char *name);

/* By the --known of the campaign's last run. Stored as numbers. */
typedef enum {
  NOVELTY_NEW,
  NOVELTY_KNOWN_CAUSE, /* Its signature is new, but it probably has a known finding's cause. */
  NOVELTY_KNOWN,
} Novelty;

/* The strings of an entry in a ledger belong to the ledger, and are never null. */
typedef struct {
  /* These four tell entries apart, with `seed` for an unreadable seed. */
  Category category;
  const char *target, *type, *signature;
  uint64_t count;
  /* The rest is about the first case. */
  double seconds; /* The campaign's running time by then. */
  const char *seed, *recipe;
  const char *actual; /* As in a Result. */
  const char *folder; /* Such as "findings/NAME", within the campaign's. Empty if it has none. */
  const char *kinds;  /* Those of its steps, sorted, with ", " between. */
  const char *diff;   /* From the seed to the variant. */
  uint32_t steps, instructions; /* The latter of the smallest module that fails. */
  bool minimized;
  const char *version; /* Of the target, when it was seen. */
  /* The signature that a new case would have. That is its own, which null stands for, unless an
   * earlier spvmorph wrote it; it is then empty until the case has been run again. */
  const char *key;
  const char *title;
  /* These are empty until minimizing has told them. */
  const char *cause, *pass;
  DefaultRecipe default_recipe;
  Novelty novelty;
  const char *known_as;   /* Unless it is new, the name that --known has. */
  const char *campaign;   /* That campaign's folder, as the user named it. Not stored. */
  bool was_revisited;     /* In this run, to minimize it or to learn its key. Not stored. */
  uint64_t earlier_count; /* The part of `count` that earlier runs saw. Not stored. */
  bool unsaved;
} LedgerEntry;

/* "findings", "faults" or "apart". */
const char *parent_folder(Category category);
/* Whether it is a name in one of those. */
bool is_entry_folder(const char *folder);
/* False if it has no folder, or somebody has deleted that. */
bool has_files(const LedgerEntry *entry);

/*                 name           tries              count           failures    seconds
 * TOPIC_PHASE     in words                                                      CPU
 * TOPIC_KIND      kind           attempts           steps applied
 * TOPIC_SEED      path           sequences grown    variants        findings    CPU
 * TOPIC_TARGET    label          its corpus's size  variants given  findings    its own CPU
 * TOPIC_STEERING  label          modules tried                      known bugs
 * TOPIC_CHOICE    in words       times made         new findings                CPU
 * TOPIC_HAZARD    see steering.c                    runs passed     runs lost
 *
 * `failures` counts every case of a finding. The seconds of phases and targets add up to
 * the whole. Those of seeds and choices leave out looking into failures. */
typedef enum {
  TOPIC_PHASE,
  TOPIC_KIND,
  TOPIC_SEED,
  TOPIC_TARGET,
  TOPIC_STEERING,
  TOPIC_CHOICE,
  TOPIC_HAZARD,
  TOPIC_COUNT
} CounterTopic;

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
  Coverage coverage;
  Map entry_index, counter_index;
} Ledger;

/* Pointers into a ledger hold until something is added to it. */

/* Whether they are cases of one entry. */
bool is_same_entry(const LedgerEntry *first, const LedgerEntry *second);
/* The entry that `like` is a case of; null if there is none. */
const LedgerEntry *ledger_find(const Ledger *ledger, const LedgerEntry *like);
/* Adds a copy, even if it has an entry's signature. */
LedgerEntry *ledger_append(Ledger *ledger, const LedgerEntry *entry);
/* Adds the entry's count to the one that it is a case of, or else adds a copy. */
LedgerEntry *ledger_add(Ledger *ledger, const LedgerEntry *entry);
/* Replaces what is known about one of its entries, but for its count and time. */
void ledger_revise(Ledger *ledger, LedgerEntry *known, const LedgerEntry *revision);

/* Null if there is none. */
const Counter *find_counter(const Ledger *ledger, CounterTopic topic, const char *name);
/* Found or added, and marked as unsaved. */
Counter *ledger_counter(Ledger *ledger, CounterTopic topic, const char *name);
/* Adds its figures to those of the ledger's own. */
Counter *ledger_add_counter(Ledger *ledger, const Counter *counter);
void counter_set_note(Counter *counter, const char *note);

uint32_t count_entries(const Ledger *ledger, Category category);
/* Those that --known does not excuse. */
uint32_t count_new_findings(const Ledger *ledger);
uint64_t count_cases(const Ledger *ledger, Category category);
/* Of two cases of an entry, it keeps the better minimized one, and the earlier time. */
void ledger_merge(Ledger *ledger, const Ledger *other);
void ledger_free(Ledger *ledger);

#endif
