#include "base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_to_end(FILE *file, const char *path, Text *contents, Error *error) {
  struct stat status;
  bool too_large = fstat(fileno(file), &status) == 0 && status.st_size > MAX_FILE_SIZE;
  char chunk[16384];
  contents->count = 0;
  for (size_t size = sizeof chunk; size == sizeof chunk && !too_large;) {
    size = fread(chunk, 1, sizeof chunk, file);
    text_append(contents, chunk, size);
    too_large = contents->count > MAX_FILE_SIZE;
  }
  if (ferror(file)) return FAIL(error, "%s: cannot read: %s", path, strerror(errno));
  if (too_large) {
    return FAIL(error, "%s: the file is larger than the limit of %d MiB", path,
                MAX_FILE_SIZE >> 20);
  }
  return true;
}

bool file_read(const char *path, Text *contents, Error *error) {
  FILE *file = fopen(path, "rbe");
  if (!file) return FAIL(error, "%s: cannot read: %s", path, strerror(errno));
  const bool read = read_to_end(file, path, contents, error);
  fclose(file);
  return read;
}

typedef struct {
  char *path;
  Text contents;
} PipedInput;

bool file_read_input(const char *path, Text *contents, Error *error) {
  if (!is_dash(path) && is_plain_file(path)) return file_read(path, contents, error);
  /* A pipe gives its bytes only once. */
  static ARRAY(PipedInput) known;
  FOR_EACH (const PipedInput, input, known) {
    if (strcmp(input->path, path) != 0) continue;
    contents->count = 0;
    text_append(contents, input->contents.items, input->contents.count);
    return true;
  }
  if (is_dash(path) ? !read_to_end(stdin, "standard input", contents, error)
                    : !file_read(path, contents, error)) {
    return false;
  }
  PipedInput input = {copy_string(path)};
  ARRAY_COPY(input.contents, *contents);
  ARRAY_PUSH(known, input);
  return true;
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_plain_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool is_same_file(const char *path, const char *other) {
  struct stat first;
  struct stat second;
  return stat(path, &first) == 0 && stat(other, &second) == 0 && is_same_inode(&first, &second);
}

char *path_with_extension(const char *path, const char *extension) {
  const char *slash = strrchr(path, '/');
  const char *name = slash ? slash + 1 : path;
  const char *dot = strrchr(name, '.');
  Text result = {0};
  text_append(&result, path, dot && dot != name ? (size_t)(dot - path) : strlen(path));
  text_format(&result, "%s", extension);
  return result.items;
}
