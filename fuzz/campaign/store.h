/* A campaign's folder, and the SQLite database in it. Whenever the process is killed or the disk
 * fills, the folder holds the last state that was saved, whole. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_STORE_H
#define SPVMORPH_FUZZ_CAMPAIGN_STORE_H

#include "base/error.h"
#include "fuzz/campaign/ledger.h"

#define DATABASE_NAME "campaign.sqlite"
#define STAGING_NAME "campaign.staging"
#define REPORT_NAME "report.html"

/* How far the work of one --seed and --shard has come. Its rounds are numbered from 0. */
typedef struct {
  uint64_t random_seed;
  uint32_t shard, shard_count;
  uint64_t next;              /* The first round that was never started. */
  ARRAY(uint64_t) unfinished; /* Earlier ones that the ledger does not count yet. */
} Progress;

typedef struct Store Store;

/* Makes the folder if need be, locks it, and fills the empty ledger. Null if another campaign has
 * the lock, or the folder holds something else. The lock ends with this process, whatever children
 * it leaves, and they must not use the store. */
Store *store_open(const char *folder, Ledger *ledger, Error *error);
/* The store may be null. */
void store_close(Store *store);

/* Fills in the rest of a progress whose seed and shard are set. With `any_random_seed`, it first
 * takes the seed that this shard was last saved with, if there is one. `found` says whether it
 * resumes. */
bool store_load_progress(Store *store, Progress *progress, bool any_random_seed, bool *found,
                         Error *error);
/* Saves the progress and what is unsaved in the ledger, all or nothing, and durably. */
bool store_save(Store *store, Ledger *ledger, const Progress *progress, Error *error);

/* Copies the files of the folder `source` to `folder`, such as "findings/NAME", durably. A new
 * folder appears whole. In an old one, each file is replaced whole, and none until all are
 * written. */
bool store_publish(Store *store, const char *source, const char *folder, Error *error);

/* Fills an empty ledger from a campaign's folder, which may be in use or read-only. */
bool read_ledger(const char *folder, Ledger *ledger, Error *error);

#endif
