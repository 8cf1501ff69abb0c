#include "fuzz/campaign/database.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <string.h>

#include "fuzz/campaign/migrate_ledger.h"

#define APPLICATION_ID 1397773901 /* "SPVM" */
#define DATABASE_FORMAT 2
#define QUOTE(word) #word
#define QUOTE_VALUE(macro) QUOTE(macro)

enum { BUSY_MILLISECONDS = 60000, MAX_SECONDS = 2000000000 };

/* The journal is SQLite's default one, since a write-ahead log cannot be shared between machines.
 * The id of an entry or a counter is its index in the ledger. */
#define TABLES_OF_FORMAT_1                                                                        \
  "CREATE TABLE totals (id INTEGER PRIMARY KEY, variants INTEGER, seconds REAL);"                 \
  "CREATE TABLE entries (id INTEGER PRIMARY KEY, category TEXT, target TEXT, type TEXT,"          \
  " signature TEXT, count INTEGER, seconds REAL, seed TEXT, recipe TEXT, actual TEXT,"            \
  " folder TEXT, kinds TEXT, diff TEXT, steps INTEGER, instructions INTEGER, minimized INTEGER);" \
  "CREATE TABLE counters (id INTEGER PRIMARY KEY, topic TEXT, name TEXT, note TEXT,"              \
  " tries INTEGER, count INTEGER, failures INTEGER, seconds REAL);"                               \
  "CREATE TABLE progress (random_seed INTEGER, shard INTEGER, shard_count INTEGER, next INTEGER," \
  " unfinished TEXT, UNIQUE (random_seed, shard, shard_count));"                                  \
  "PRAGMA application_id = " QUOTE_VALUE(APPLICATION_ID) ";"
#define ADDED_IN_FORMAT_2                                                                    \
  "ALTER TABLE entries ADD version TEXT;"                                                    \
  "ALTER TABLE entries ADD key TEXT;"                                                        \
  "ALTER TABLE entries ADD title TEXT;"                                                      \
  "ALTER TABLE entries ADD cause TEXT;"                                                      \
  "ALTER TABLE entries ADD pass TEXT;"                                                       \
  "ALTER TABLE entries ADD default_recipe TEXT;"                                             \
  "ALTER TABLE entries ADD novelty INTEGER;"                                                 \
  "ALTER TABLE entries ADD known_as TEXT;"                                                   \
  "CREATE TABLE coverage (target TEXT, seed TEXT, stamp INTEGER, depth INTEGER, cause TEXT," \
  " PRIMARY KEY (target, seed)) WITHOUT ROWID;"                                              \
  "PRAGMA user_version = " QUOTE_VALUE(DATABASE_FORMAT) ";"

static const char *const topic_names[TOPIC_COUNT] = {
    [TOPIC_PHASE] = "phase",   [TOPIC_KIND] = "kind",         [TOPIC_SEED] = "seed",
    [TOPIC_TARGET] = "target", [TOPIC_STEERING] = "steering", [TOPIC_CHOICE] = "choice",
    [TOPIC_HAZARD] = "hazard"};

static bool in_database(const Database *database, Error *error) {
  return FAIL_IN(error, "%s/" DATABASE_NAME, database->folder);
}

static bool fail(const Database *database, Error *error) {
  const int code = sqlite3_extended_errcode(database->connection);
  const char *message = sqlite3_errmsg(database->connection);
  if (code == SQLITE_READONLY_ROLLBACK) {
    error_set(error, "its last save was cut short, and undoing that needs permission to write");
  } else if (code == SQLITE_FULL) {
    error_set(error, "cannot write: the disk is full");
  } else if (code == SQLITE_IOERR_WRITE) {
    error_set(error, "cannot write: the disk has failed, or a quota or size limit is reached");
  } else if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR) {
    error_set(error, "the database is damaged: %s", message);
  } else {
    error_set(error, "%s", message);
  }
  return in_database(database, error);
}

static bool execute(const Database *database, const char *sql, Error *error) {
  return sqlite3_exec(database->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
         fail(database, error);
}

static bool end_transaction(const Database *database, bool succeeded, Error *error) {
  if (succeeded && execute(database, "COMMIT", error)) return true;
  sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
  return false;
}

typedef bool RowReader(sqlite3_stmt *row, void *context, Error *error);

/* Runs one statement, and gives its rows to `read`. `types` has a letter for each parameter: s for
 * a string, u for a uint64_t, w for an unsigned or a bool, and d for a double. */
static bool query(const Database *database, RowReader *read, void *context, Error *error,
                  const char *sql, const char *types, ...) {
  sqlite3_stmt *statement = NULL;
  int status = sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL);
  va_list values;
  va_start(values, types);
  for (int place = 1; status == SQLITE_OK && types[place - 1]; place++) {
    const char type = types[place - 1];
    status = type == 's'   ? sqlite3_bind_text(statement, place, va_arg(values, char *), -1, NULL)
             : type == 'd' ? sqlite3_bind_double(statement, place, va_arg(values, double))
             : type == 'w'
                 ? sqlite3_bind_int64(statement, place, va_arg(values, unsigned))
                 : sqlite3_bind_int64(statement, place, (int64_t)va_arg(values, uint64_t));
  }
  va_end(values);
  bool accepted = true;
  while (accepted && (status == SQLITE_OK || status == SQLITE_ROW)) {
    status = sqlite3_step(statement);
    accepted = status != SQLITE_ROW || !read || read(statement, context, error);
  }
  const bool done =
      accepted ? status == SQLITE_DONE || fail(database, error) : in_database(database, error);
  sqlite3_finalize(statement);
  return done;
}

static const char *text_at(sqlite3_stmt *row, int column) {
  const char *text = (const char *)sqlite3_column_text(row, column);
  return text ? text : "";
}

static uint64_t count_at(sqlite3_stmt *row, int column) {
  return (uint64_t)MAX(sqlite3_column_int64(row, column), 0);
}

static double seconds_at(sqlite3_stmt *row, int column) {
  const double seconds = sqlite3_column_double(row, column);
  return seconds > 0 ? MIN(seconds, MAX_SECONDS) : 0;
}

static bool read_format(sqlite3_stmt *row, void *context, Error *error) {
  Database *database = context;
  const int application = sqlite3_column_int(row, 0);
  const int version = sqlite3_column_int(row, 1);
  database->format = version;
  if (!application && !version && !count_at(row, 2)) return true;
  if (application != APPLICATION_ID) return FAIL(error, "this is another program's database");
  if (version < 1) return FAIL(error, "the database is damaged: it has no format");
  return version <= DATABASE_FORMAT ||
         FAIL(error, "a newer spvmorph wrote it: its format is %d, and this one reads up to %d",
              version, DATABASE_FORMAT);
}

static bool check_format(Database *database, Error *error) {
  return query(database, read_format, database, error,
               "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
               " FROM pragma_application_id, pragma_user_version",
               "");
}

bool database_open(Database *database, const char *folder, Error *error) {
  *database = (Database){.folder = copy_string(folder)};
  /* SQLite may take a path that starts with "file:" for a URI. */
  Text path = {0};
  text_format(&path, "%s%s/" DATABASE_NAME, *folder == '/' ? "" : "./", folder);
  /* Even a reader writes if it may, to undo a save that was cut short. */
  const int status = sqlite3_open_v2(path.items, &database->connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL);
  ARRAY_FREE(path);
  if (status != SQLITE_OK) {
    error_set(error, "cannot open: %s", strerror(sqlite3_system_errno(database->connection)));
    return in_database(database, error);
  }
  sqlite3_busy_timeout(database->connection, BUSY_MILLISECONDS);
  /* Either could run a stranger's query, which need not end. */
  sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  /* The ledger has it all in memory, so a cache of pages would only grow beside that. */
  return check_format(database, error) &&
         execute(database, "PRAGMA synchronous = EXTRA; PRAGMA cache_size = 32", error);
}

void database_close(Database *database) {
  sqlite3_close(database->connection);
  free(database->folder);
  *database = (Database){0};
}

bool database_set_up(Database *database, Error *error) {
  return check_format(database, error) &&
         (database->format ||
          execute(database, "BEGIN IMMEDIATE;" TABLES_OF_FORMAT_1 ADDED_IN_FORMAT_2 "COMMIT",
                  error));
}

static bool read_totals(sqlite3_stmt *row, void *context, Error *error) {
  (void)error;
  Ledger *ledger = context;
  ledger->variants = count_at(row, 0);
  ledger->seconds = seconds_at(row, 1);
  return true;
}

static bool is_row_of_last(sqlite3_stmt *row, uint32_t count, Error *error) {
  return sqlite3_column_int64(row, 0) == (int64_t)count - 1 ||
         FAIL(error, "the database is damaged: a row is missing or repeated");
}

typedef struct {
  Ledger *ledger;
  const char *campaign;
} EntryReading;

static bool read_entry(sqlite3_stmt *row, void *context, Error *error) {
  const EntryReading *reading = context;
  LedgerEntry entry = {
      .target = text_at(row, 2),
      .type = text_at(row, 3),
      .signature = text_at(row, 4),
      .count = count_at(row, 5),
      .earlier_count = count_at(row, 5),
      .seconds = seconds_at(row, 6),
      .seed = text_at(row, 7),
      .recipe = text_at(row, 8),
      .actual = text_at(row, 9),
      .folder = text_at(row, 10),
      .kinds = text_at(row, 11),
      .diff = text_at(row, 12),
      .steps = (uint32_t)count_at(row, 13),
      .instructions = (uint32_t)count_at(row, 14),
      .minimized = count_at(row, 15),
      .version = text_at(row, 16),
      .key = text_at(row, 17),
      .title = text_at(row, 18),
      .cause = text_at(row, 19),
      .pass = text_at(row, 20),
      .default_recipe = default_recipe_named(text_at(row, 21)),
      .novelty = count_at(row, 22) <= NOVELTY_KNOWN ? (Novelty)count_at(row, 22) : NOVELTY_NEW,
      .known_as = text_at(row, 23),
      .campaign = reading->campaign};
  while (strcmp(category_name(entry.category), text_at(row, 1)) != 0) {
    if (++entry.category == CATEGORY_COUNT) {
      return FAIL(error, "the database is damaged: an entry has an unknown category");
    }
  }
  if (*entry.folder && !is_entry_folder(entry.folder)) {
    return FAIL(error,
                "the database is damaged: an entry's folder is not in findings, faults or apart");
  }
  ledger_append(reading->ledger, &entry)->unsaved = false;
  return is_row_of_last(row, reading->ledger->entries.count, error);
}

static bool read_counter(sqlite3_stmt *row, void *context, Error *error) {
  Ledger *ledger = context;
  CounterTopic topic = 0;
  while (strcmp(topic_names[topic], text_at(row, 1)) != 0) {
    if (++topic == TOPIC_COUNT) {
      return FAIL(error, "the database is damaged: a counter has an unknown topic");
    }
  }
  Counter *counter = ledger_counter(ledger, topic, text_at(row, 2));
  counter_set_note(counter, text_at(row, 3));
  counter->tries = count_at(row, 4);
  counter->count = count_at(row, 5);
  counter->failures = count_at(row, 6);
  counter->seconds = seconds_at(row, 7);
  counter->unsaved = false;
  return is_row_of_last(row, ledger->counters.count, error);
}

static bool read_coverage(sqlite3_stmt *row, void *context, Error *error) {
  if (count_at(row, 3) >= DEPTH_COUNT) {
    return FAIL(error, "the database is damaged: a seed's coverage is unknown");
  }
  const CoverageRow read = {text_at(row, 0), text_at(row, 1),
                            (uint64_t)sqlite3_column_int64(row, 2), (Depth)count_at(row, 3),
                            text_at(row, 4)};
  coverage_add(context, read)->unsaved = false;
  return true;
}

#define SELECT_ENTRIES(last_columns)                                                            \
  "SELECT id, category, target, type, signature, count, seconds, seed, recipe, actual, folder," \
  " kinds, diff, steps, instructions, minimized, " last_columns " FROM entries ORDER BY id"

static bool read_tables(const Database *database, Ledger *ledger, Error *error) {
  EntryReading reading = {ledger, database->folder};
  const bool is_current = database->format == DATABASE_FORMAT;
  const bool read =
      query(database, read_totals, ledger, error, "SELECT variants, seconds FROM totals", "") &&
      query(database, read_entry, &reading, error,
            is_current ? SELECT_ENTRIES(
                             "version, key, title, cause, pass, default_recipe, novelty, known_as")
                       : SELECT_ENTRIES("'', '', '', '', '', '', 0, ''"),
            "") &&
      query(database, read_counter, ledger, error,
            "SELECT id, topic, name, note, tries, count, failures, seconds FROM counters"
            " ORDER BY id",
            "") &&
      (!is_current || query(database, read_coverage, &ledger->coverage, error,
                            "SELECT target, seed, stamp, depth, cause FROM coverage", ""));
  if (read && !is_current) migrate_ledger(ledger);
  return read;
}

bool database_read(Database *database, Ledger *ledger, Error *error) {
  const bool read = execute(database, "BEGIN", error) && check_format(database, error) &&
                    (!database->format || read_tables(database, ledger, error));
  if (end_transaction(database, read, error)) return true;
  ledger_free(ledger);
  return false;
}

typedef struct {
  Progress *progress;
  bool found;
} ProgressReading;

static bool read_progress(sqlite3_stmt *row, void *context, Error *error) {
  ProgressReading *reading = context;
  Progress *progress = reading->progress;
  reading->found = true;
  progress->random_seed = (uint64_t)sqlite3_column_int64(row, 0);
  progress->next = count_at(row, 1);
  char *rounds = copy_string(text_at(row, 2));
  char *rest = NULL;
  bool valid = true;
  for (char *word = strtok_r(rounds, " ", &rest); valid && word;
       word = strtok_r(NULL, " ", &rest)) {
    uint64_t round = 0;
    valid = parse_unsigned(word, INT64_MAX, &round);
    ARRAY_PUSH(progress->unfinished, round);
  }
  free(rounds);
  return valid || FAIL(error, "the database is damaged: an unfinished round is not a number");
}

bool database_read_progress(Database *database, Progress *progress, bool any_random_seed,
                            bool *found, Error *error) {
  ProgressReading reading = {progress};
  progress->next = progress->unfinished.count = 0;
  /* A replaced row gets a new rowid, so the highest was saved last. */
  const bool read =
      query(database, read_progress, &reading, error,
            "SELECT random_seed, next, unfinished FROM progress WHERE shard = ? AND shard_count = ?"
            " AND (? OR random_seed = ?) ORDER BY rowid DESC LIMIT 1",
            "wwwu", progress->shard, progress->shard_count, any_random_seed, progress->random_seed);
  *found = reading.found;
  return read;
}

static bool write_entry(const Database *database, uint32_t id, const LedgerEntry *entry,
                        Error *error) {
  return query(database, NULL, NULL, error,
               "REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
               " ?, ?, ?, ?, ?, ?)",
               "wssssudsssssswwwssssssws", id, category_name(entry->category), entry->target,
               entry->type, entry->signature, entry->count, entry->seconds, entry->seed,
               entry->recipe, entry->actual, entry->folder, entry->kinds, entry->diff, entry->steps,
               entry->instructions, entry->minimized, entry->version, entry->key, entry->title,
               entry->cause, entry->pass, default_recipe_name(entry->default_recipe),
               entry->novelty, entry->known_as);
}

static bool write_counter(const Database *database, uint32_t id, const Counter *counter,
                          Error *error) {
  return query(database, NULL, NULL, error, "REPLACE INTO counters VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
               "wsssuuud", id, topic_names[counter->topic], counter->name, counter->note,
               counter->tries, counter->count, counter->failures, counter->seconds);
}

static bool write_coverage(const Database *database, const CoverageRow *row, Error *error) {
  return query(database, NULL, NULL, error, "REPLACE INTO coverage VALUES (?, ?, ?, ?, ?)", "ssuws",
               row->target, row->seed, row->stamp, row->depth, row->cause);
}

static bool write_progress(const Database *database, const Progress *progress, Error *error) {
  Text rounds = {0};
  FOR_EACH (const uint64_t, round, progress->unfinished) {
    text_format(&rounds, "%s%" PRIu64, rounds.count ? " " : "", *round);
  }
  const bool written =
      query(database, NULL, NULL, error, "REPLACE INTO progress VALUES (?, ?, ?, ?, ?)", "uwwus",
            progress->random_seed, progress->shard, progress->shard_count, progress->next,
            text_string(&rounds));
  ARRAY_FREE(rounds);
  return written;
}

bool database_write(Database *database, Ledger *ledger, const Progress *progress, Error *error) {
  bool written =
      execute(database, "BEGIN IMMEDIATE", error) &&
      (database->format == DATABASE_FORMAT || execute(database, ADDED_IN_FORMAT_2, error)) &&
      query(database, NULL, NULL, error, "REPLACE INTO totals VALUES (0, ?, ?)", "ud",
            ledger->variants, ledger->seconds) &&
      write_progress(database, progress, error);
  for (uint32_t i = 0; written && i < ledger->entries.count; i++) {
    const LedgerEntry *entry = &ledger->entries.items[i];
    written = !entry->unsaved || write_entry(database, i, entry, error);
  }
  for (uint32_t i = 0; written && i < ledger->counters.count; i++) {
    const Counter *counter = &ledger->counters.items[i];
    written = !counter->unsaved || write_counter(database, i, counter, error);
  }
  FOR_EACH (const CoverageRow, row, ledger->coverage.rows) {
    written = written && (!row->unsaved || write_coverage(database, row, error));
  }
  if (!end_transaction(database, written, error)) return false;
  database->format = DATABASE_FORMAT;
  FOR_EACH (CoverageRow, row, ledger->coverage.rows) row->unsaved = false;
  FOR_EACH (LedgerEntry, entry, ledger->entries) entry->unsaved = false;
  FOR_EACH (Counter, counter, ledger->counters) counter->unsaved = false;
  return true;
}
