/* The SQLite side of a store. A database is untrusted input, and every error names its file. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_DATABASE_H
#define SPVMORPH_FUZZ_CAMPAIGN_DATABASE_H

#include "fuzz/campaign/store.h"

typedef struct {
  struct sqlite3 *connection;
  char *folder;
  int format; /* 0 while it has no tables. */
} Database;

/* Makes a missing file. The database needs closing even on failure. */
bool database_open(Database *database, const char *folder, Error *error);
void database_close(Database *database);

/* Gives a blank database its tables. */
bool database_set_up(Database *database, Error *error);
/* An earlier format is migrated in the ledger, and in the file by the next write. */
bool database_read(Database *database, Ledger *ledger, Error *error);
/* These two are as in store.h. */
bool database_read_progress(Database *database, Progress *progress, bool any_random_seed,
                            bool *found, Error *error);
bool database_write(Database *database, Ledger *ledger, const Progress *progress, Error *error);

#endif
