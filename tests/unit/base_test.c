/* The general helpers in base/. */
#include <dirent.h>
#include <setjmp.h>
#include <signal.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/base64.h"
#include "base/file.h"
#include "base/map.h"
#include "base/random.h"

/* The bytes of a string literal, which may hold NULs, as two arguments. */
#define BYTES(literal) literal, sizeof(literal) - 1

static void assert_text(const Text *text, const char *bytes, size_t size) {
  assert_int_equal(text->count, size);
  assert_memory_equal(text_string(text), bytes, size);
  assert_int_equal(text_string(text)[size], '\0');
}

static void arena_memory_is_zeroed_aligned_and_stays_put(void **state) {
  (void)state;
  Arena arena = {0};
  const char *first = arena_string(&arena, "first");
  const size_t sizes[] = {0, 1, 7, 20000, 20000, 100000, 3};
  for (size_t i = 0; i < LENGTH(sizes); i++) {
    unsigned char *bytes = arena_allocate(&arena, sizes[i]);
    assert_non_null(bytes);
    assert_int_equal((uintptr_t)bytes % alignof(max_align_t), 0);
    for (size_t j = 0; j < sizes[i]; j++) assert_int_equal(bytes[j], 0);
    memset(bytes, 0xFF, sizes[i]);
  }
  assert_string_equal(first, "first");
  assert_non_null(arena_copy(&arena, NULL, 0));
  arena_free(&arena);
  assert_null(arena.chunk);
}

static void rewinding_an_arena_releases_only_what_came_later(void **state) {
  (void)state;
  Arena arena = {0};
  const char *kept = arena_string(&arena, "kept");
  const Arena mark = arena;
  const char *released = arena_string(&arena, "released");
  arena_allocate(&arena, 100000);
  arena_rewind(&arena, mark);
  const char *reused = arena_allocate(&arena, 1);
  assert_ptr_equal(reused, released);
  assert_int_equal(*reused, 0);
  assert_string_equal(kept, "kept");
  arena_free(&arena);
}

static void arrays_grow_and_keep_their_items(void **state) {
  (void)state;
  Words words = {0};
  FOR_EACH (const uint32_t, word, words) fail();
  for (uint32_t i = 0; i < 1000; i++) ARRAY_PUSH(words, i);
  uint32_t visited = 0;
  FOR_EACH (const uint32_t, word, words) assert_int_equal(*word, visited++);
  assert_int_equal(visited, 1000);
  ARRAY_FREE(words);
  assert_true(!words.items && !words.count && !words.capacity);
}

static void arrays_append_resize_and_copy(void **state) {
  (void)state;
  const uint32_t source[] = {1, 2, 3};
  const uint32_t expected[] = {1, 0, 0, 1, 2};
  Words words = {0};
  Words copy = {0};
  ARRAY_COPY(words, copy);
  ARRAY_APPEND(words, source, 3);
  ARRAY_RESIZE(words, 1);
  ARRAY_RESIZE(words, 3);
  ARRAY_APPEND(words, source, 2);
  ARRAY_PUSH(copy, 9);
  ARRAY_COPY(copy, words);
  ARRAY_FREE(words);
  assert_int_equal(copy.count, LENGTH(expected));
  assert_memory_equal(copy.items, expected, sizeof expected);
  ARRAY_FREE(copy);
}

static void maps_find_what_was_put(void **state) {
  (void)state;
  Map map = {0};
  assert_false(map_find(&map, 1, NULL));
  for (uint32_t i = 0; i < 5000; i++) map_put(&map, pair_key(i, 1), i);
  for (uint32_t i = 0; i < 5000; i++) assert_int_equal(map_get(&map, pair_key(i, 1)), i);
  assert_true(map_find(&map, pair_key(0, 1), NULL));
  uint32_t untouched = 7;
  assert_false(map_find(&map, pair_key(1, 2), &untouched));
  assert_int_equal(untouched, 7);
  map_put(&map, pair_key(3, 1), 42);
  assert_int_equal(map_get(&map, pair_key(3, 1)), 42);
  assert_int_equal(map.count, 5000);
  map_free(&map);
}

static void maps_are_copied_and_cleared(void **state) {
  (void)state;
  Map map = {0};
  Map copy = {0};
  map_put(&map, 1, 10);
  map_put(&copy, 2, 20);
  map_copy(&copy, &map);
  map_clear(&map);
  map_put(&map, 3, 30);
  assert_false(map_find(&map, 1, NULL));
  assert_int_equal(map_get(&map, 3), 30);
  assert_int_equal(map_get(&copy, 1), 10);
  assert_false(map_find(&copy, 2, NULL) || map_find(&copy, 3, NULL));
  map_free(&map);
  map_free(&copy);
}

static void text_always_ends_in_nul(void **state) {
  (void)state;
  Text text = {0};
  text_truncate(&text, 0);
  assert_text(&text, BYTES(""));
  text_append(&text, BYTES("a\0b"));
  text_format(&text, "%s%d", "number ", 42);
  assert_text(&text, BYTES("a\0bnumber 42"));
  text_truncate(&text, 100);
  text_truncate(&text, 3);
  assert_text(&text, BYTES("a\0b"));
  ARRAY_FREE(text);
}

static void assert_normalized(const char *bytes, size_t size, const char *expected, size_t length) {
  Text text = {0};
  text_append(&text, bytes, size);
  text_normalize_encoding(&text);
  assert_text(&text, expected, length);
  ARRAY_FREE(text);
}

static void encodings_become_plain_utf8(void **state) {
  (void)state;
  assert_normalized(BYTES(""), BYTES(""));
  assert_normalized(BYTES("\xEF\xBB\xBF"), BYTES(""));
  assert_normalized(BYTES("\xEF\xBB\xBFx"), BYTES("x"));
  assert_normalized(BYTES("\xFF\xFE"), BYTES(""));
  assert_normalized(BYTES("\xFF\xFEx\0\xAC\x20"), BYTES("x\xE2\x82\xAC"));
  assert_normalized(BYTES("\xFE\xFF\0x\xD8\x3D\xDE\x00"), BYTES("x\xF0\x9F\x98\x80"));
}

static void other_bytes_are_not_normalized(void **state) {
  (void)state;
  assert_normalized(BYTES("\x03\x02\x23\x07\0\xFF"), BYTES("\x03\x02\x23\x07\0\xFF"));
  assert_normalized(BYTES("\xFF\xFEx"), BYTES("\xFF\xFEx"));
}

static void prefixes_and_suffixes_are_recognized(void **state) {
  (void)state;
  assert_true(starts_with("seed.spv", "seed") && starts_with("", ""));
  assert_true(ends_with("seed.spv", ".spv") && ends_with("", ""));
  assert_false(starts_with("se", "seed") || ends_with("pv", ".spv"));
}

static void only_plain_decimal_numbers_are_parsed(void **state) {
  (void)state;
  uint64_t number = 0;
  assert_true(parse_unsigned("010", 10, &number));
  assert_int_equal(number, 10);
  assert_false(parse_unsigned("11", 10, &number));
  assert_true(parse_unsigned("18446744073709551615", UINT64_MAX, &number));
  const char *const refused[] = {"", "-1", "+1", " 1", "1 ", "0x1", "18446744073709551616"};
  for (size_t i = 0; i < LENGTH(refused); i++) {
    assert_false(parse_unsigned(refused[i], UINT64_MAX, &number));
  }
}

static void base64_matches_rfc_4648(void **state) {
  (void)state;
  const char *const encoded[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
  for (size_t size = 0; size < LENGTH(encoded); size++) {
    Text text = {0};
    base64_encode("foobar", size, &text);
    assert_string_equal(text_string(&text), encoded[size]);
    text_truncate(&text, 0);
    assert_true(base64_decode(encoded[size], &text));
    assert_text(&text, "foobar", size);
    ARRAY_FREE(text);
  }
}

static void base64_may_be_url_safe_or_unpadded(void **state) {
  (void)state;
  Text bytes = {0};
  assert_true(base64_decode("+/+/-_-_AA", &bytes));
  assert_text(&bytes, BYTES("\xFB\xFF\xBF\xFB\xFF\xBF\0"));
  const char *const refused[] = {"Z", "=", "Zg=", "Zm8==", "Zm9v=", "Zg==Zg==", "Zm 9", "Z\xFF"};
  for (size_t i = 0; i < LENGTH(refused); i++) assert_false(base64_decode(refused[i], &bytes));
  ARRAY_FREE(bytes);
}

static void errors_gain_context_and_are_cut_to_fit(void **state) {
  (void)state;
  Error error;
  assert_false(FAIL(&error, "id %d", 7));
  assert_false(FAIL_IN(&error, "step %d", 2));
  assert_string_equal(error.message, "step 2: id 7");
  error_add_context(&error, "%05000d", 0);
  assert_int_equal(strlen(error.message), sizeof error.message - 1);
}

/* If these change, no --seed gives what it gave before. */
static void random_numbers_are_frozen(void **state) {
  (void)state;
  Random random = {0};
  assert_int_equal(random_bits(&random), 0xE220A8397B1DCDAFU);
  assert_int_equal(random_bits(&random), 0x6E789E6AA1B965F4U);
  assert_int_equal(random_bits(&random), 0x06C45D188009454FU);
  random = (Random){0};
  assert_int_equal(random_below(&random, 1000), 883);
  assert_int_equal(random_below(&random, 1000), 431);
  assert_true(random_chance(&random, 3));
}

static void random_numbers_keep_to_their_limits(void **state) {
  (void)state;
  Random random = {1};
  const uint32_t items[] = {1, 2, 4};
  uint32_t seen = 0;
  for (int i = 0; i < 1000; i++) {
    assert_int_equal(random_below(&random, 0), 0);
    assert_false(random_chance(&random, 0));
    assert_true(random_chance(&random, 100));
    seen |= RANDOM_ITEM(&random, items);
  }
  assert_int_equal(seen, 7);
}

static void extensions_are_replaced_in_the_last_name_only(void **state) {
  (void)state;
  const char *const cases[][2] = {{"a.frag.spv", "a.frag.facts"},
                                  {"a", "a.facts"},
                                  {"v1.0/a", "v1.0/a.facts"},
                                  {"folder/.hidden", "folder/.hidden.facts"}};
  for (size_t i = 0; i < LENGTH(cases); i++) {
    char *path = path_with_extension(cases[i][0], ".facts");
    assert_string_equal(path, cases[i][1]);
    free(path);
  }
}

/* Tests of files run in an empty folder of their own. */
static int enter_folder(void **state) {
  const char *parent = getenv("TMPDIR");
  Text name = {0};
  text_format(&name, "%s/spvmorph-XXXXXX", parent ? parent : "/tmp");
  *state = mkdtemp(name.items) ? realpath(name.items, NULL) : NULL;
  ARRAY_FREE(name);
  return *state ? chdir(*state) : -1;
}

/* Returns how many files there were. */
static int remove_files(const char *path) {
  DIR *folder = opendir(path);
  if (!folder) return -1;
  int count = 0;
  for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
    count += unlinkat(dirfd(folder), entry->d_name, 0) == 0;
  }
  closedir(folder);
  return count;
}

static int leave_folder(void **state) {
  remove_files(*state);
  const bool removed = chdir("..") == 0 && rmdir(*state) == 0;
  free(*state);
  return removed ? 0 : -1;
}

static OutputFile output(const char *path, char *contents) {
  return (OutputFile){path, {contents, (uint32_t)strlen(contents)}};
}

static void write_file(const char *path, char *contents) {
  const OutputFile file = output(path, contents);
  Error error;
  if (!files_write(&file, 1, &error)) fail_msg("%s", error.message);
}

static void assert_file(const char *path, const char *bytes, size_t size) {
  Text contents = {0};
  Error error;
  text_format(&contents, "to be replaced");
  if (!file_read(path, &contents, &error)) fail_msg("%s", error.message);
  assert_text(&contents, bytes, size);
  ARRAY_FREE(contents);
}

static void files_are_written_and_read_whole(void **state) {
  Text large = {0};
  for (uint32_t word = 0; word < 16384; word++) text_append(&large, &word, sizeof word);
  write_file("large", "old");
  const OutputFile files[] = {{"large", large}, {"empty"}};
  Error error;
  assert_true(files_write(files, LENGTH(files), &error));
  assert_file("large", large.items, large.count);
  assert_file("empty", BYTES(""));
  assert_int_equal(remove_files(*state), 2);
  ARRAY_FREE(large);
}

static void a_missing_folder_leaves_old_files_intact(void **state) {
  write_file("first", "old");
  const OutputFile files[] = {output("first", "new"), output("missing/second", "new")};
  Error error;
  assert_false(files_write(files, LENGTH(files), &error));
  assert_string_equal(error.message, "missing/second: cannot write: No such file or directory");
  assert_file("first", BYTES("old"));
  assert_int_equal(remove_files(*state), 1);
}

/* A limit on the size of files stands in for a full disk. Unlike permissions, it binds root too. */
static bool write_with_size_limit(const OutputFile *files, size_t count, rlim_t size,
                                  Error *error) {
  struct rlimit original;
  assert_int_equal(getrlimit(RLIMIT_FSIZE, &original), 0);
  signal(SIGXFSZ, SIG_IGN);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, original.rlim_max}), 0);
  const bool written = files_write(files, count, error);
  assert_int_equal(setrlimit(RLIMIT_FSIZE, &original), 0);
  return written;
}

static void a_write_that_fails_halfway_leaves_old_files_intact(void **state) {
  write_file("first", "old");
  write_file("second", "old");
  const OutputFile files[] = {output("first", "new"), output("second", "new and too long")};
  Error error;
  assert_false(write_with_size_limit(files, LENGTH(files), 8, &error));
  assert_string_equal(error.message, "second: cannot write: File too large");
  assert_file("first", BYTES("old"));
  assert_file("second", BYTES("old"));
  assert_int_equal(remove_files(*state), 2);
}

static void errors_about_files_name_them(void **state) {
  (void)state;
  Text contents = {0};
  Error error;
  assert_false(file_read("missing", &contents, &error));
  assert_string_equal(error.message, "missing: cannot read: No such file or directory");
  assert_false(file_read(".", &contents, &error));
  assert_string_equal(error.message, ".: cannot read: Is a directory");
  assert_false(file_check_writable(".", &error));
  assert_string_equal(error.message, ".: cannot write: it is a folder");
  ARRAY_FREE(contents);
}

static void files_are_recognized_under_other_names(void **state) {
  (void)state;
  write_file("file", "same");
  write_file("twin", "same");
  assert_int_equal(symlink("file", "link"), 0);
  assert_true(is_same_file("./file", "link"));
  assert_false(is_same_file("file", "twin") || is_same_file("missing", "missing"));
  assert_true(file_exists("file") && is_folder("."));
  assert_false(file_exists("missing") || is_folder("file"));
}

#define FILE_TEST(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(arena_memory_is_zeroed_aligned_and_stays_put),
      cmocka_unit_test(rewinding_an_arena_releases_only_what_came_later),
      cmocka_unit_test(arrays_grow_and_keep_their_items),
      cmocka_unit_test(arrays_append_resize_and_copy),
      cmocka_unit_test(maps_find_what_was_put),
      cmocka_unit_test(maps_are_copied_and_cleared),
      cmocka_unit_test(text_always_ends_in_nul),
      cmocka_unit_test(encodings_become_plain_utf8),
      cmocka_unit_test(other_bytes_are_not_normalized),
      cmocka_unit_test(prefixes_and_suffixes_are_recognized),
      cmocka_unit_test(only_plain_decimal_numbers_are_parsed),
      cmocka_unit_test(base64_matches_rfc_4648),
      cmocka_unit_test(base64_may_be_url_safe_or_unpadded),
      cmocka_unit_test(errors_gain_context_and_are_cut_to_fit),
      cmocka_unit_test(random_numbers_are_frozen),
      cmocka_unit_test(random_numbers_keep_to_their_limits),
      cmocka_unit_test(extensions_are_replaced_in_the_last_name_only),
      FILE_TEST(files_are_written_and_read_whole),
      FILE_TEST(a_missing_folder_leaves_old_files_intact),
      FILE_TEST(a_write_that_fails_halfway_leaves_old_files_intact),
      FILE_TEST(errors_about_files_name_them),
      FILE_TEST(files_are_recognized_under_other_names),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
