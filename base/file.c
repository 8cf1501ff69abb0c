#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_read(const char *path, Text *contents, Error *error) {
  FILE *file = fopen(path, "rbe");
  if (!file) return FAIL(error, "%s: cannot read: %s", path, strerror(errno));
  struct stat status;
  bool too_large = fstat(fileno(file), &status) == 0 && status.st_size > MAX_FILE_SIZE;
  char chunk[16384];
  contents->count = 0;
  for (size_t size = sizeof chunk; size == sizeof chunk && !too_large;) {
    size = fread(chunk, 1, sizeof chunk, file);
    text_append(contents, chunk, size);
    too_large = contents->count > MAX_FILE_SIZE;
  }
  const int cause = ferror(file) ? errno : 0;
  fclose(file);
  if (cause) return FAIL(error, "%s: cannot read: %s", path, strerror(cause));
  if (too_large) {
    return FAIL(error, "%s: the file is larger than the limit of %d MiB", path,
                MAX_FILE_SIZE >> 20);
  }
  return true;
}

static bool cannot_write(const char *path, Error *error) {
  return FAIL(error, "%s: cannot write: %s", path, strerror(errno));
}

bool file_check_writable(const char *path, Error *error) {
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
    return FAIL(error, "%s: cannot write: it exists and is not a plain file", path);
  }
  char *copy = copy_string(path);
  const bool writable = access(dirname(copy), W_OK | X_OK) == 0 || cannot_write(path, error);
  free(copy);
  return writable;
}

static bool write_all(int descriptor, const Text *contents) {
  for (size_t done = 0; done < contents->count;) {
    const ssize_t size = write(descriptor, contents->items + done, contents->count - done);
    if (size < 0 && errno != EINTR) return false;
    if (size > 0) done += (size_t)size;
  }
  return true;
}

/* Leaves `draft` empty unless it names a file that this call made. */
static bool write_draft(const OutputFile *file, Text *draft, Error *error) {
  int descriptor = -1;
  for (unsigned attempt = 0; descriptor < 0; attempt++) {
    text_format(draft, "%s.%ld-%u.part", file->path, (long)getpid(), attempt);
    descriptor = open(draft->items, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0) break;
    draft->count = 0;
    if (errno != EEXIST) return cannot_write(file->path, error);
  }
  const bool written = write_all(descriptor, &file->contents) || cannot_write(file->path, error);
  return close(descriptor) == 0 ? written : cannot_write(file->path, error);
}

/* Puts the drafts in place, or else none. A second link keeps each old file until the later ones
 * are in place too, where the file system has links. */
static bool publish(const OutputFile *files, const Text *drafts, size_t count, Error *error) {
  if (!count) return true;
  Text spare = {0};
  text_format(&spare, "%s.old", drafts->items);
  const bool is_last = count == 1;
  const bool has_spare = !is_last && link(files->path, spare.items) == 0;
  const bool is_new = !is_last && !has_spare && errno == ENOENT;
  const bool placed = rename(drafts->items, files->path) == 0 || cannot_write(files->path, error);
  const bool published = placed && publish(files + 1, drafts + 1, count - 1, error);
  if (placed && !published && is_new) unlink(files->path);
  if (has_spare && placed && !published) {
    rename(spare.items, files->path);
  } else if (has_spare) {
    unlink(spare.items);
  }
  ARRAY_FREE(spare);
  return published;
}

bool files_write(const OutputFile *files, size_t count, Error *error) {
  Text *drafts = allocate(count, sizeof *drafts);
  bool written = true;
  for (size_t i = 0; written && i < count; i++) {
    written =
        file_check_writable(files[i].path, error) && write_draft(&files[i], &drafts[i], error);
  }
  written = written && publish(files, drafts, count, error);
  for (size_t i = 0; i < count; i++) {
    if (!written && drafts[i].count) unlink(drafts[i].items);
    ARRAY_FREE(drafts[i]);
  }
  free(drafts);
  return written;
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
  return stat(path, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
         first.st_ino == second.st_ino;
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
