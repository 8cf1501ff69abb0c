/* Listing folders, and writing several files with a full disk injected at each operation in turn.
 */
#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/process/workspace.h"
#include "tests/support/fixture.h"

enum { FILES = 3, NEW_FILE = 1 };

/* How many more operations succeed before one fails; negative for all. */
static int countdown = -1;

static bool fails(void) {
  if (countdown < 0 || countdown--) return false;
  errno = ENOSPC;
  return true;
}

ssize_t real_write(int descriptor, const void *bytes, size_t size) __asm__("__real_write");
ssize_t failing_write(int descriptor, const void *bytes, size_t size) __asm__("__wrap_write");
int real_close(int descriptor) __asm__("__real_close");
int failing_close(int descriptor) __asm__("__wrap_close");
int real_rename(const char *from, const char *to) __asm__("__real_rename");
int failing_rename(const char *from, const char *to) __asm__("__wrap_rename");

/* It writes two bytes at a time, so that failures also come in the middle of a file. */
ssize_t failing_write(int descriptor, const void *bytes, size_t size) {
  return fails() ? -1 : real_write(descriptor, bytes, MIN(size, (size_t)2));
}

int failing_close(int descriptor) { return real_close(descriptor) || fails() ? -1 : 0; }

int failing_rename(const char *from, const char *to) {
  return fails() ? -1 : real_rename(from, to);
}

static bool write_each(const Text *paths, size_t count, const char *contents, Error *error) {
  OutputFile files[FILES] = {{0}};
  for (size_t i = 0; i < count; i++) {
    files[i].path = paths[i].items;
    text_format(&files[i].contents, "%s", contents);
  }
  const bool written = files_write(files, count, error);
  for (size_t i = 0; i < count; i++) ARRAY_FREE(files[i].contents);
  return written;
}

static void assert_folder_holds(const char *folder, uint32_t count, const char *contents) {
  Arena arena = {0};
  Strings paths = {0};
  Text found = {0};
  Error error;
  assert_true(list_files(folder, NULL, &arena, &paths, &error));
  assert_int_equal(paths.count, count);
  FOR_EACH (char *const, path, paths) {
    assert_true(file_read(*path, &found, &error));
    assert_string_equal(text_string(&found), contents);
  }
  ARRAY_FREE(found);
  ARRAY_FREE(paths);
  arena_free(&arena);
}

static void all_are_replaced_or_none(void **state) {
  (void)state;
  char folder[] = "files-XXXXXX";
  Text paths[FILES] = {{0}};
  Error error;
  assert_non_null(mkdtemp(folder));
  for (unsigned i = 0; i < FILES; i++) text_format(&paths[i], "%s/%u", folder, i);
  assert_true(write_each(paths, FILES, "old", &error));
  assert_int_equal(unlink(paths[NEW_FILE].items), 0);
  int failures = 0;
  for (countdown = 0; !write_each(paths, FILES, "new", &error); countdown = ++failures) {
    assert_non_null(strstr(error.message, "cannot write: No space left on device"));
    assert_folder_holds(folder, FILES - 1, "old");
  }
  countdown = -1;
  /* Two writes, a close and a rename for each. */
  assert_int_equal(failures, 4 * FILES);
  assert_folder_holds(folder, FILES, "new");
  remove_tree(folder);
  for (size_t i = 0; i < FILES; i++) ARRAY_FREE(paths[i]);
}

static void linked_folders_are_listed_once(void **state) {
  (void)state;
  static const char *const folders[] = {"seeds", "seeds/z", "away", "away/deep", "out"};
  static const char *const files[] = {"seeds/z/1", "seeds/z.2", "away/deep/3", "out/4"};
  static const char *const links[][2] = {{"z", "seeds/a"},
                                         {"../away", "seeds/b"},
                                         {"../away", "seeds/c"},
                                         {".", "seeds/d"},
                                         {"../out", "seeds/e"},
                                         {"../../seeds", "away/deep/back"},
                                         {"nowhere", "seeds/dangling"}};
  static const char *const expected[] = {"seeds/b/deep/3", "seeds/dangling", "seeds/z/1",
                                         "seeds/z.2"};
  char folder[] = "files-XXXXXX";
  Arena arena = {0};
  Strings paths = {0};
  Error error;
  assert_non_null(mkdtemp(folder));
  assert_int_equal(chdir(folder), 0);
  for (size_t i = 0; i < LENGTH(folders); i++) assert_int_equal(mkdir(folders[i], 0700), 0);
  for (size_t i = 0; i < LENGTH(files); i++) {
    assert_true(files_write(&(OutputFile){files[i]}, 1, &error));
  }
  for (size_t i = 0; i < LENGTH(links); i++) assert_int_equal(symlink(links[i][0], links[i][1]), 0);
  assert_true(list_files("seeds", "out", &arena, &paths, &error));
  assert_int_equal(paths.count, LENGTH(expected));
  for (size_t i = 0; i < LENGTH(expected); i++) assert_string_equal(paths.items[i], expected[i]);
  assert_int_equal(chdir(".."), 0);
  remove_tree(folder);
  ARRAY_FREE(paths);
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(all_are_replaced_or_none),
                                     cmocka_unit_test(linked_folders_are_listed_once)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
