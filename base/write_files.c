/* What is behind files_write: where an output really goes, and how it gets there. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum { MAX_LINKS = 40 };

static int standard_output = STDOUT_FILENO;

typedef struct {
  bool is_stream;
  Text path;         /* At the end of the links. */
  Text draft, spare; /* The new and the old contents, beside that. */
  bool has_draft;
} Destination;

static void destination_free(Destination *destination) {
  ARRAY_FREE(destination->path);
  ARRAY_FREE(destination->draft);
  ARRAY_FREE(destination->spare);
}

static bool cannot_write(const char *path, Error *error) {
  return FAIL(error, "%s: cannot write: %s", is_dash(path) ? "standard output" : path,
              strerror(errno));
}

/* With its last slash; 0 for a bare name. */
static size_t folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (size_t)(slash + 1 - path) : 0;
}

/* A link such as /proc/self/fd/3 stands for an open file, which a new one would not reach. */
static bool names_descriptor(const char *link) {
  struct stat status;
  struct stat self;
  return lstat(link, &status) == 0 && lstat("/proc/self", &self) == 0 &&
         status.st_dev == self.st_dev;
}

/* Unlike realpath, it also follows a link to a file that does not exist yet. */
static void follow_links(Destination *destination) {
  Text *path = &destination->path;
  char next[PATH_MAX];
  for (int i = 0; i < MAX_LINKS && !destination->is_stream; i++) {
    const ssize_t size = readlink(path->items, next, sizeof next);
    if (size <= 0) return;
    destination->is_stream = names_descriptor(path->items);
    text_truncate(path, *next == '/' ? 0 : folder_length(path->items));
    text_append(path, next, (size_t)size);
  }
}

/* The destination needs freeing even on failure. */
static bool locate(const char *path, Destination *destination, Error *error) {
  *destination = (Destination){.is_stream = is_dash(path)};
  text_format(&destination->path, "%s", path);
  if (destination->is_stream) return true;
  struct stat status;
  const bool exists = stat(path, &status) == 0;
  if (!exists && errno != ENOENT) return cannot_write(path, error);
  if (exists && (S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode))) {
    return FAIL(error, "%s: cannot write: it is a %s", path,
                S_ISDIR(status.st_mode) ? "folder" : "disk");
  }
  destination->is_stream = exists && !S_ISREG(status.st_mode);
  follow_links(destination);
  return true;
}

static Text folder_of(const Destination *destination) {
  const char *path = text_string(&destination->path);
  Text folder = {0};
  text_format(&folder, "%.*s.", (int)folder_length(path), path);
  return folder;
}

static bool check_access(const char *path, const Destination *destination, Error *error) {
  Text folder = folder_of(destination);
  const bool allowed = destination->is_stream ? is_dash(path) || access(path, W_OK) == 0
                                              : access(folder.items, W_OK | X_OK) == 0;
  if (!allowed) cannot_write(path, error);
  ARRAY_FREE(folder);
  return allowed;
}

bool file_check_writable(const char *path, Error *error) {
  Destination destination;
  const bool writable =
      locate(path, &destination, error) && check_access(path, &destination, error);
  destination_free(&destination);
  return writable;
}

bool is_stream(const char *path) {
  Destination destination;
  Error ignored;
  const bool found = locate(path, &destination, &ignored) && destination.is_stream;
  destination_free(&destination);
  return found;
}

bool is_standard_output(const char *path) {
  struct stat named;
  struct stat output;
  /* A terminal or /dev/null can take a module and text alike. */
  return is_dash(path) || (is_stream(path) && stat(path, &named) == 0 && !S_ISCHR(named.st_mode) &&
                           fstat(standard_output, &output) == 0 && is_same_inode(&named, &output));
}

bool reserve_standard_output(Error *error) {
  standard_output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  return (standard_output >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) ||
         cannot_write("-", error);
}

bool would_replace(const char *output, const char *input) {
  struct stat written;
  struct stat read;
  return (is_dash(output) ? fstat(standard_output, &written) : stat(output, &written)) == 0 &&
         (is_dash(input) ? fstat(STDIN_FILENO, &read) : stat(input, &read)) == 0 &&
         S_ISREG(written.st_mode) && is_same_inode(&written, &read);
}

bool is_same_destination(const char *path, const char *other) {
  Destination ends[2] = {{0}};
  Error ignored;
  bool same = locate(path, &ends[0], &ignored) && locate(other, &ends[1], &ignored) &&
              !ends[0].is_stream && !ends[1].is_stream;
  Text folders[] = {folder_of(&ends[0]), folder_of(&ends[1])};
  const char *paths[] = {text_string(&ends[0].path), text_string(&ends[1].path)};
  same = same && is_same_file(folders[0].items, folders[1].items) &&
         strcmp(paths[0] + folder_length(paths[0]), paths[1] + folder_length(paths[1])) == 0;
  for (size_t i = 0; i < LENGTH(ends); i++) {
    ARRAY_FREE(folders[i]);
    destination_free(&ends[i]);
  }
  return same;
}

void remove_output(const char *path) {
  Destination destination;
  Error ignored;
  if (locate(path, &destination, &ignored) && !destination.is_stream) {
    unlink(text_string(&destination.path));
  }
  destination_free(&destination);
}

static bool write_all(int descriptor, const OutputFile *file, Error *error) {
  for (size_t done = 0; done < file->contents.count;) {
    const ssize_t size =
        write(descriptor, file->contents.items + done, file->contents.count - done);
    if (size < 0 && errno != EINTR) return cannot_write(file->path, error);
    if (size > 0) done += (size_t)size;
  }
  return true;
}

static bool write_and_close(int descriptor, const OutputFile *file, Error *error) {
  if (descriptor < 0) return cannot_write(file->path, error);
  const bool written = write_all(descriptor, file, error);
  return close(descriptor) == 0 ? written : cannot_write(file->path, error);
}

static bool write_stream(const OutputFile *file, Error *error) {
  if (is_dash(file->path)) return write_all(standard_output, file, error);
  return write_and_close(open(file->path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC), file, error);
}

static bool write_draft(const OutputFile *file, Destination *destination, Error *error) {
  Text *draft = &destination->draft;
  int descriptor = -1;
  unsigned attempt = 0;
  do {
    draft->count = destination->spare.count = 0;
    text_format(draft, "%s.%ld-%u.part", text_string(&destination->path), (long)getpid(),
                attempt++);
    text_format(&destination->spare, "%s.old", draft->items);
    descriptor = open(draft->items, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  } while (descriptor < 0 && errno == EEXIST);
  destination->has_draft = descriptor >= 0;
  return write_and_close(descriptor, file, error);
}

/* Puts the drafts in place, or else none. A second link keeps each old file until the later ones
 * are in place too, where the file system has links. */
static bool publish(const OutputFile *files, const Destination *destinations, size_t count,
                    Error *error) {
  if (!count) return true;
  if (!destinations->has_draft) return publish(files + 1, destinations + 1, count - 1, error);
  const char *path = text_string(&destinations->path);
  const char *spare = text_string(&destinations->spare);
  const bool is_last = count == 1;
  const bool has_spare = !is_last && link(path, spare) == 0;
  const bool is_new = !is_last && !has_spare && errno == ENOENT;
  const bool placed =
      rename(text_string(&destinations->draft), path) == 0 || cannot_write(files->path, error);
  const bool published = placed && publish(files + 1, destinations + 1, count - 1, error);
  if (placed && !published && is_new) unlink(path);
  if (has_spare && placed && !published) {
    rename(spare, path);
  } else if (has_spare) {
    unlink(spare);
  }
  return published;
}

bool files_write(const OutputFile *files, size_t count, Error *error) {
  Destination *destinations = allocate(count, sizeof *destinations);
  bool written = true;
  for (size_t i = 0; written && i < count; i++) {
    written = locate(files[i].path, &destinations[i], error) &&
              (destinations[i].is_stream || write_draft(&files[i], &destinations[i], error));
  }
  /* What a stream has taken cannot be taken back, so the drafts come first. */
  for (size_t i = 0; written && i < count; i++) {
    written = !destinations[i].is_stream || write_stream(&files[i], error);
  }
  written = written && publish(files, destinations, count, error);
  for (size_t i = 0; i < count; i++) {
    if (!written && destinations[i].has_draft) unlink(text_string(&destinations[i].draft));
    destination_free(&destinations[i]);
  }
  free(destinations);
  return written;
}
