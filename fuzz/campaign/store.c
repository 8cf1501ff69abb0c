#include "fuzz/campaign/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/process/workspace.h"
#include "fuzz/campaign/database.h"
#include "fuzz/campaign/finding/recheck.h"
#include "fuzz/oracle/user_inputs.h"

/* The lock has a file of its own, because SQLite locks and unlocks the database. */
#define LOCK_NAME "campaign.lock"

struct Store {
  Database database;
  int lock;
};

typedef ARRAY(const char *) Names;

static char *join(Arena *arena, const char *folder, const char *name) {
  const size_t size = strlen(folder) + strlen(name) + 2;
  char *path = arena_allocate(arena, size);
  snprintf(path, size, "%s/%s", folder, name);
  return path;
}

static bool cannot(const char *verb, const char *path, Error *error) {
  return FAIL(error, "%s: cannot %s: %s", path, verb, strerror(errno));
}

static bool list_folder(const char *folder, Arena *arena, Names *names, Error *error) {
  DIR *listing = opendir(folder);
  if (!listing) return cannot("read", folder, error);
  for (const struct dirent *item = readdir(listing); item; item = readdir(listing)) {
    if (*item->d_name != '.') ARRAY_PUSH(*names, arena_string(arena, item->d_name));
  }
  closedir(listing);
  return true;
}

static bool make_folder(const char *path, Error *error) {
  return mkdir(path, 0777) == 0 || (errno == EEXIST && is_folder(path)) ||
         cannot("make a folder", path, error);
}

static bool make_folder_with_parents(const char *folder, Arena *arena, Error *error) {
  char *path = arena_string(arena, folder);
  for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, 0777);
    *slash = '/';
  }
  return make_folder(path, error);
}

/* Some file systems cannot sync a folder, and say so with EINVAL. */
static bool sync_to_disk(const char *path, Error *error) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return cannot("write", path, error);
  const bool synced = fsync(descriptor) == 0 || errno == EINVAL || cannot("write", path, error);
  close(descriptor);
  return synced;
}

static bool check_nothing_is_overwritten(const char *folder, Arena *arena, Error *error) {
  static const char *const ours[] = {"findings", "faults", "apart", REPORT_NAME, STAGING_NAME};
  if (file_exists(join(arena, folder, DATABASE_NAME))) return true;
  for (size_t i = 0; i < LENGTH(ours); i++) {
    if (file_exists(join(arena, folder, ours[i]))) {
      return FAIL(error, "%s: it holds no campaign, and one would overwrite its `%s`", folder,
                  ours[i]);
    }
  }
  return true;
}

static bool take_lock(Store *store, const char *folder, Arena *arena, Error *error) {
  const char *path = join(arena, folder, LOCK_NAME);
  struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  store->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (store->lock < 0) return cannot("write", path, error);
  if (fcntl(store->lock, F_SETLK, &lock) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) return cannot("lock", path, error);
  /* A holder on another machine has no process id here. */
  if (fcntl(store->lock, F_GETLK, &lock) != 0 || lock.l_pid <= 0) {
    return FAIL(error, "%s: another campaign is running in this folder", folder);
  }
  return FAIL(error, "%s: another campaign is running in this folder (process %ld)", folder,
              (long)lock.l_pid);
}

static bool clear_leftovers(const char *folder, Arena *arena, Error *error) {
  Names names = {0};
  const bool listed = list_folder(folder, arena, &names, error);
  FOR_EACH (const char *, name, names) {
    if (starts_with(*name, REPORT_NAME ".") && ends_with(*name, ".part")) {
      unlink(join(arena, folder, *name));
    }
  }
  remove_tree(join(arena, folder, STAGING_NAME));
  ARRAY_FREE(names);
  return listed;
}

Store *store_open(const char *folder, Ledger *ledger, Error *error) {
  Store *store = allocate(1, sizeof *store);
  Arena arena = {0};
  store->lock = -1;
  /* The database is the first file to appear, since it marks the folder as a campaign's. */
  const bool opened =
      make_folder_with_parents(folder, &arena, error) &&
      check_nothing_is_overwritten(folder, &arena, error) &&
      database_open(&store->database, folder, error) && take_lock(store, folder, &arena, error) &&
      clear_leftovers(folder, &arena, error) && database_set_up(&store->database, error) &&
      database_read(&store->database, ledger, error);
  arena_free(&arena);
  if (opened) return store;
  store_close(store);
  return NULL;
}

void store_close(Store *store) {
  if (!store) return;
  database_close(&store->database);
  if (store->lock >= 0) close(store->lock);
  free(store);
}

bool store_load_progress(Store *store, Progress *progress, bool any_random_seed, bool *found,
                         Error *error) {
  return database_read_progress(&store->database, progress, any_random_seed, found, error);
}

bool store_save(Store *store, Ledger *ledger, const Progress *progress, Error *error) {
  return database_write(&store->database, ledger, progress, error);
}

static bool copy_file(const char *source, const char *path, Error *error) {
  OutputFile file = {path};
  const bool copied = file_read(source, &file.contents, error) && files_write(&file, 1, error) &&
                      sync_to_disk(path, error);
  ARRAY_FREE(file.contents);
  return copied;
}

static bool move(const char *source, const char *path, Error *error) {
  return rename(source, path) == 0 || cannot("write", path, error);
}

/* Not every case of an entry has these. What users have put in the folder stays. */
static void remove_outdated(const char *folder, const Names *present, Arena *arena) {
  static const char *const optional[] = {"expected.png",
                                         "actual.png",
                                         "difference.png",
                                         "bug" INPUTS_EXTENSION,
                                         "variant" INPUTS_EXTENSION,
                                         STATUS_NAME};
  for (size_t i = 0; i < LENGTH(optional); i++) {
    bool is_present = false;
    FOR_EACH (const char *const, name, *present) is_present |= strcmp(*name, optional[i]) == 0;
    if (!is_present) unlink(join(arena, folder, optional[i]));
  }
}

bool store_publish(Store *store, const char *source, const char *folder, Error *error) {
  if (!is_entry_folder(folder)) return FAIL(error, "%s: it is no folder of an entry", folder);
  Arena arena = {0};
  Names names = {0};
  const char *campaign = store->database.folder;
  const char *staging = join(&arena, campaign, STAGING_NAME);
  const char *destination = join(&arena, campaign, folder);
  char *parent = arena_string(&arena, destination);
  *strrchr(parent, '/') = '\0';

  bool done = list_folder(source, &arena, &names, error) && make_folder(staging, error);
  FOR_EACH (const char *, name, names) {
    done = done && copy_file(join(&arena, source, *name), join(&arena, staging, *name), error);
  }
  if (is_folder(destination)) {
    FOR_EACH (const char *, name, names) {
      done = done && move(join(&arena, staging, *name), join(&arena, destination, *name), error);
    }
    if (done) remove_outdated(destination, &names, &arena);
    done = done && sync_to_disk(destination, error);
  } else {
    done = done && sync_to_disk(staging, error) && make_folder(parent, error) &&
           move(staging, destination, error) && sync_to_disk(parent, error) &&
           sync_to_disk(campaign, error);
  }
  remove_tree(staging);
  ARRAY_FREE(names);
  arena_free(&arena);
  return done;
}

bool read_ledger(const char *folder, Ledger *ledger, Error *error) {
  if (access(folder, is_folder(folder) ? X_OK : F_OK) != 0) return cannot("read", folder, error);
  Arena arena = {0};
  const bool has_database = file_exists(join(&arena, folder, DATABASE_NAME));
  arena_free(&arena);
  if (!has_database) {
    return FAIL(error, "%s: it is not a campaign's folder: it has no " DATABASE_NAME, folder);
  }
  Database database;
  const bool read =
      database_open(&database, folder, error) && database_read(&database, ledger, error);
  database_close(&database);
  return read;
}
