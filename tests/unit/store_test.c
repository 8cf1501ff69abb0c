/* The ledger, and its store under kills, full disks and rivals. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/process/workspace.h"
#include "fuzz/campaign/store.h"

static int enter_fresh_folder(void **state) {
  *state = copy_string("/tmp/spvmorph-store-XXXXXX");
  return mkdtemp(*state) ? chdir(*state) : -1;
}

static int leave_folder(void **state) {
  const int status = chdir("/");
  remove_tree(*state);
  free(*state);
  return status;
}

static void put_file(const char *path, const char *contents) {
  OutputFile file = {path};
  Error error;
  text_format(&file.contents, "%s", contents);
  assert_true(files_write(&file, 1, &error));
  ARRAY_FREE(file.contents);
}

static void assert_file(const char *path, const char *expected) {
  Text contents = {0};
  Error error;
  assert_true(file_read(path, &contents, &error));
  assert_string_equal(text_string(&contents), expected);
  ARRAY_FREE(contents);
}

static Store *open_store(const char *folder, Ledger *ledger) {
  Error error;
  Store *store = store_open(folder, ledger, &error);
  if (!store) fail_msg("%s", error.message);
  return store;
}

static void close_store(Store *store, Ledger *ledger) {
  store_close(store);
  ledger_free(ledger);
}

static void assert_refused(const char *folder, const char *reason) {
  Ledger ledger = {0};
  Error error;
  assert_null(store_open(folder, &ledger, &error));
  if (!strstr(error.message, reason)) fail_msg("%s", error.message);
}

static void entries_are_told_apart_by_their_key(void **state) {
  (void)state;
  Ledger ledger = {0};
  ledger_add(&ledger, &(LedgerEntry){CATEGORY_FINDING, "ab", "c", "s", 1, .seed = "one"});
  ledger_add(&ledger, &(LedgerEntry){CATEGORY_FINDING, "ab", "c", "s", 2, .seed = "two"});
  ledger_add(&ledger, &(LedgerEntry){CATEGORY_FINDING, "a", "bc", "s", 1});
  ledger_add(&ledger, &(LedgerEntry){CATEGORY_UNREADABLE_SEED, "ab", "c", "s", 1, .seed = "one"});
  ledger_add(&ledger, &(LedgerEntry){CATEGORY_UNREADABLE_SEED, "ab", "c", "s", 1, .seed = "two"});
  assert_int_equal(count_entries(&ledger, CATEGORY_FINDING), 2);
  assert_int_equal(count_entries(&ledger, CATEGORY_UNREADABLE_SEED), 2);
  assert_null(ledger_find(&ledger, &(LedgerEntry){CATEGORY_UNCONFIRMED, "ab", "c", "s"}));

  /* The revision borrows the strings of the entry that it replaces. */
  LedgerEntry revision = ledger.entries.items[0];
  revision.diff = "+ OpNop";
  revision.count = 99;
  ledger_revise(&ledger, ledger.entries.items, &revision);
  assert_int_equal(ledger.entries.items[0].count, 3);
  assert_string_equal(ledger.entries.items[0].seed, "one");
  assert_string_equal(ledger.entries.items[0].diff, "+ OpNop");
  ledger_free(&ledger);
}

static void all_that_is_saved_comes_back(void **state) {
  (void)state;
  const char *folder = "file:missing/parents?mode=memory/";
  const LedgerEntry entry = {CATEGORY_OUR_FAULT,
                             "target",
                             "type",
                             "'); DROP TABLE entries; --",
                             1ULL << 40,
                             2.5,
                             "seed",
                             "recipe",
                             "\xff",
                             "faults/a",
                             "kinds",
                             "diff",
                             3,
                             4,
                             true};
  Ledger ledger = {0};
  Error error;
  Store *store = open_store(folder, &ledger);
  ledger_add(&ledger, &entry);
  Counter *counter = ledger_counter(&ledger, TOPIC_SEED, "seed");
  *counter = (Counter){TOPIC_SEED, counter->name, counter->note, 5, 6, 7, 8.5};
  counter_set_note(counter, "note");
  ledger.variants = 9;
  ledger.seconds = 10.5;
  assert_true(store_save(store, &ledger, &(Progress){0}, &error));
  assert_false(ledger.entries.items[0].unsaved || counter->unsaved);
  ledger_add(&ledger, &entry);
  assert_true(store_save(store, &ledger, &(Progress){0}, &error));
  close_store(store, &ledger);

  assert_true(read_ledger(folder, &ledger, &error));
  const LedgerEntry *got = ledger.entries.items;
  counter = ledger.counters.items;
  Text all = {0};
  text_format(&all, "%s %s %s %s %g %s %s %s %s %s %s %u %u %d, %s %s %g, %g",
              category_name(got->category), got->target, got->type, got->signature, got->seconds,
              got->seed, got->recipe, got->actual, got->folder, got->kinds, got->diff, got->steps,
              got->instructions, got->minimized, counter->name, counter->note, counter->seconds,
              ledger.seconds);
  assert_string_equal(all.items,
                      "our-fault target type '); DROP TABLE entries; -- 2.5 seed recipe \xff "
                      "faults/a kinds diff 3 4 1, seed note 8.5, 10.5");
  assert_true(got->count == 1ULL << 41 && ledger.variants == 9 && counter->topic == TOPIC_SEED);
  assert_true(counter->tries == 5 && counter->count == 6 && counter->failures == 7);
  ARRAY_FREE(all);
  ledger_free(&ledger);
}

static void progress_is_kept_for_each_seed_and_shard(void **state) {
  (void)state;
  Ledger ledger = {0};
  Error error;
  bool found = false;
  uint64_t rounds[] = {3, 1ULL << 40};
  Store *store = open_store("out", &ledger);
  const Progress saves[] = {
      {UINT64_MAX, 1, 2, 5}, {7, 1, 2, 6}, {UINT64_MAX, 1, 2, 8, {rounds, 2}}, {9, 0, 2, 4}};
  for (size_t i = 0; i < LENGTH(saves); i++) {
    assert_true(store_save(store, &ledger, &saves[i], &error));
  }
  Progress progress = {7, 1, 2};
  assert_true(store_load_progress(store, &progress, false, &found, &error));
  assert_true(found && progress.next == 6 && !progress.unfinished.count);
  assert_true(store_load_progress(store, &progress, true, &found, &error));
  assert_true(found && progress.random_seed == UINT64_MAX && progress.next == 8);
  assert_int_equal(progress.unfinished.count, 2);
  assert_memory_equal(progress.unfinished.items, rounds, sizeof rounds);
  progress.shard_count = 3;
  assert_true(store_load_progress(store, &progress, true, &found, &error));
  assert_true(!found && !progress.next && !progress.unfinished.count);
  ARRAY_FREE(progress.unfinished);
  close_store(store, &ledger);
}

static void only_a_folder_that_loses_nothing_is_taken(void **state) {
  (void)state;
  Ledger ledger = {0};
  put_file("report.html", "mine");
  put_file("notes", "mine");
  assert_refused(".", "would overwrite its `report.html`");
  assert_refused("notes", "cannot make a folder");
  assert_false(file_exists(DATABASE_NAME));

  unlink("report.html");
  close_store(open_store(".", &ledger), &ledger);
  put_file("report.html", "ours");
  put_file("report.html.12-0.part", "");
  mkdir("campaign.staging", 0777);
  put_file("campaign.staging/variant.spv", "");
  close_store(open_store(".", &ledger), &ledger);
  assert_false(file_exists("report.html.12-0.part") || file_exists("campaign.staging"));
  assert_file("notes", "mine");
  assert_file("report.html", "ours");
}

static rlim_t limit_file_size(rlim_t size) {
  struct rlimit limit;
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlim_t before = limit.rlim_cur;
  limit.rlim_cur = size;
  signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &limit);
  return before;
}

static void a_folder_is_published_whole_or_not_at_all(void **state) {
  (void)state;
  Ledger ledger = {0};
  Error error;
  Store *store = open_store("out", &ledger);
  mkdir("source", 0777);
  put_file("source/a", "old");
  assert_false(store_publish(store, "source", "findings/../../escaped", &error));
  assert_true(store_publish(store, "source", "findings/old", &error));

  put_file("source/a", "new");
  put_file("source/b", "too long");
  const rlim_t usual = limit_file_size(4);
  const bool published = store_publish(store, "source", "findings/old", &error) ||
                         store_publish(store, "source", "findings/new", &error);
  limit_file_size(usual);
  assert_false(published || file_exists("out/findings/new") || file_exists("out/campaign.staging"));
  assert_file("out/findings/old/a", "old");

  assert_true(store_publish(store, "source", "findings/old", &error));
  assert_file("out/findings/old/a", "new");
  assert_file("out/findings/old/b", "too long");
  close_store(store, &ledger);
}

/* Every state that this saves has as many entries as variants. */
static bool save_one_more(Store *store, Ledger *ledger) {
  char signature[32];
  char output[6000] = {0};
  Error error;
  snprintf(signature, sizeof signature, "%u", ledger->entries.count);
  memset(output, 'x', sizeof output - 1);
  ledger_add(ledger, &(LedgerEntry){.signature = signature, .actual = output});
  ledger->variants++;
  return store_save(store, ledger, &(Progress){0}, &error);
}

static uint32_t count_saved(const char *folder) {
  Ledger ledger = {0};
  Error error;
  if (!read_ledger(folder, &ledger, &error)) fail_msg("%s", error.message);
  const uint32_t count = ledger.entries.count;
  assert_int_equal(ledger.variants, count);
  ledger_free(&ledger);
  return count;
}

static void a_full_disk_leaves_the_last_save(void **state) {
  (void)state;
  uint32_t saved = 0;
  for (rlim_t size = 0; size < 60000; size += 3000) {
    Ledger ledger = {0};
    Error error;
    const rlim_t usual = limit_file_size(size);
    Store *store = store_open("out", &ledger, &error);
    while (store && save_one_more(store, &ledger)) saved++;
    limit_file_size(usual);
    assert_int_equal(count_saved("out"), saved);
    /* What could not be saved is saved once there is room. */
    if (store && size > 50000) {
      assert_true(save_one_more(store, &ledger));
      saved += 2;
    }
    close_store(store, &ledger);
  }
  assert_int_equal(count_saved("out"), saved);
  assert_true(saved > 6);
}

/* The writer sends a byte after each save. It stops saving in the end, or readers could starve. */
static pid_t start_writer(const char *folder, int *saves) {
  int ends[2];
  assert_int_equal(pipe(ends), 0);
  const pid_t writer = fork();
  assert_true(writer >= 0);
  if (writer == 0) {
    Ledger ledger = {0};
    Error error;
    close(ends[0]);
    Store *store = store_open(folder, &ledger, &error);
    while (ledger.variants < 100) {
      if (!store || !save_one_more(store, &ledger) || write(ends[1], "", 1) != 1) _exit(1);
    }
    sleep(60);
    _exit(1);
  }
  close(ends[1]);
  *saves = ends[0];
  return writer;
}

/* Returns the number of saves not read yet. */
static uint32_t kill_writer(pid_t writer, int saves) {
  int status = 0;
  uint32_t count = 0;
  kill(writer, SIGKILL);
  waitpid(writer, &status, 0);
  assert_true(WIFSIGNALED(status));
  for (char byte = 0; read(saves, &byte, 1) == 1;) count++;
  close(saves);
  return count;
}

static void a_kill_at_any_moment_loses_no_save(void **state) {
  (void)state;
  for (long microseconds = 100; microseconds < 50000; microseconds += microseconds / 8) {
    int saves = -1;
    const pid_t writer = start_writer("out", &saves);
    nanosleep(&(struct timespec){.tv_nsec = microseconds * 1000}, NULL);
    const uint32_t saved = kill_writer(writer, saves);
    if (saved || file_exists("out/" DATABASE_NAME)) {
      assert_in_range(count_saved("out"), saved, saved + 1);
    }
    Ledger ledger = {0};
    Store *store = open_store("out", &ledger);
    assert_in_range(ledger.entries.count, saved, saved + 1);
    close_store(store, &ledger);
    remove_tree("out");
  }
}

static void a_folder_in_use_can_be_read_but_not_taken(void **state) {
  (void)state;
  int saves = -1;
  char byte = 0;
  char holder[32];
  const pid_t writer = start_writer("out", &saves);
  assert_int_equal(read(saves, &byte, 1), 1);
  snprintf(holder, sizeof holder, "(process %ld)", (long)writer);
  assert_refused("out", holder);
  assert_true(count_saved("out") >= 1);
  kill_writer(writer, saves);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, enter_fresh_folder, leave_folder)

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(entries_are_told_apart_by_their_key),
      IN_FOLDER(all_that_is_saved_comes_back),
      IN_FOLDER(progress_is_kept_for_each_seed_and_shard),
      IN_FOLDER(only_a_folder_that_loses_nothing_is_taken),
      IN_FOLDER(a_folder_is_published_whole_or_not_at_all),
      IN_FOLDER(a_full_disk_leaves_the_last_save),
      IN_FOLDER(a_kill_at_any_moment_loses_no_save),
      IN_FOLDER(a_folder_in_use_can_be_read_but_not_taken),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
