#include "fuzz/api/libfuzzer/failure_policy.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"

bool read_suppressions(FailurePolicy *policy, const char *path, Error *error) {
  Text contents = {0};
  Strings lines = {0};
  bool read = file_read(path, &contents, error);
  if (read) text_normalize_encoding(&contents);
  read = read && (strlen(text_string(&contents)) == contents.count ||
                  FAIL(error, "%s: not a text file", path));
  if (read) split_at(text_string(&contents), "\r\n", &policy->arena, &lines);
  FOR_EACH (char *const, line, lines) {
    char *start = *line + strspn(*line, " \t");
    char *end = start + strlen(start);
    while (end > start && isspace((unsigned char)end[-1])) *--end = '\0';
    if (*start && *start != '#') ARRAY_PUSH(policy->suppressed, start);
  }
  ARRAY_FREE(lines);
  ARRAY_FREE(contents);
  return read;
}

bool keep_failures_in(FailurePolicy *policy, const char *folder, Error *error) {
  if (mkdir(folder, 0777) != 0 && errno != EEXIST) {
    return FAIL(error, "%s: cannot make the folder: %s", folder, strerror(errno));
  }
  if (!is_folder(folder)) return FAIL(error, "%s: not a folder", folder);
  if (access(folder, W_OK) != 0) {
    return FAIL(error, "%s: cannot write: %s", folder, strerror(errno));
  }
  policy->folder = arena_string(&policy->arena, folder);
  return true;
}

bool is_suppressed(const FailurePolicy *policy, const Signature *signature) {
  return contains_any(signature->text, (const char *const *)policy->suppressed.items,
                      policy->suppressed.count);
}

/* If two processes race, either's input will do. */
bool keep_failure(const FailurePolicy *policy, const Signature *signature, FuzzerInput input,
                  Text *path, Error *error) {
  Text note = {0};
  text_format(path, "%s/failure-%016" PRIx64, policy->folder, hash_signature(signature));
  text_format(&note, "%s.txt", path->items);
  const bool is_new = !file_exists(note.items);
  OutputFile files[] = {{path->items}, {note.items}};
  text_append(&files[0].contents, input.bytes, input.size);
  text_format(&files[1].contents, "%s\n", signature->text);
  const bool kept = !is_new || files_write(files, LENGTH(files), error);
  if (!is_new) text_truncate(path, 0);
  ARRAY_FREE(files[0].contents);
  ARRAY_FREE(files[1].contents);
  ARRAY_FREE(note);
  return kept;
}

uint64_t hash_signature(const Signature *signature) {
  return XXH64(signature->text, strlen(signature->text), 0) | 1;
}
