/* Whole-file reading and writing. Every error names the file. */
#ifndef SPVMORPH_BASE_FILE_H
#define SPVMORPH_BASE_FILE_H

#include <sys/stat.h>

#include "base/error.h"

enum { MAX_FILE_SIZE = 256 * 1024 * 1024 };

/* Replaces `contents`. */
bool file_read(const char *path, Text *contents, Error *error);
/* The same for a path on the command line, where "-" is standard input. A pipe may be read again.
 */
bool file_read_input(const char *path, Text *contents, Error *error);

typedef struct {
  const char *path;
  Text contents;
} OutputFile;

/* An output is written through its links, which stay. A stream is an output that can only be added
 * to: a pipe, a device, an open descriptor, or "-" for standard output. */

/* Writes all the files whole, or leaves each as it was, unless it is a stream. */
bool files_write(const OutputFile *files, size_t count, Error *error);
/* Finds early what would stop files_write, such as a missing folder. */
bool file_check_writable(const char *path, Error *error);
/* Removes the file that files_write would replace, if there is one. */
void remove_output(const char *path);
bool is_stream(const char *path);
/* Whether it is "-", or another name of the pipe or file that standard output goes to. */
bool is_standard_output(const char *path);
/* Keeps standard output for "-" alone. What is printed from now on goes to standard error. */
bool reserve_standard_output(Error *error);
/* Whether the output is the plain file that the input is. Either may be "-". */
bool would_replace(const char *output, const char *input);
/* Whether two outputs would end up as one plain file, which need not exist yet. */
bool is_same_destination(const char *path, const char *other);

/* Adds the files in and below a folder, sorted, with paths that live in `arena`. It passes over
 * hidden entries and the folder `except`, which may be null. It follows links, and lists each
 * folder once, under a path without links if there is one. A subfolder that cannot be read is
 * listed like a file, so that reading it gives the reason. */
bool list_files(const char *folder, const char *except, Arena *arena, Strings *paths, Error *error);

static inline bool is_dash(const char *path) { return strcmp(path, "-") == 0; }
static inline bool is_same_inode(const struct stat *a, const struct stat *b) {
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool file_exists(const char *path);
bool is_folder(const char *path);
/* No folder, pipe or device. */
bool is_plain_file(const char *path);
/* Whether both paths lead to one existing file, under whatever names. */
bool is_same_file(const char *path, const char *other);
/* Replaces the last extension, or adds one. `extension` has its dot. The caller frees. */
char *path_with_extension(const char *path, const char *extension);

#endif
