/* Whole-file reading and writing. Every error names the file. */
#ifndef SPVMORPH_BASE_FILE_H
#define SPVMORPH_BASE_FILE_H

#include "base/error.h"

enum { MAX_FILE_SIZE = 256 * 1024 * 1024 };

/* Replaces `contents`. */
bool file_read(const char *path, Text *contents, Error *error);

typedef struct {
  const char *path;
  Text contents;
} OutputFile;

/* Writes all the files whole, or leaves each as it was. */
bool files_write(const OutputFile *files, size_t count, Error *error);
/* Finds early what would stop files_write: a missing folder, or something that is no plain file. */
bool file_check_writable(const char *path, Error *error);

/* Adds the files in and below a folder, sorted, with paths that live in `arena`. It passes over
 * hidden entries and the folder `except`, which may be null. It follows links, and lists each
 * folder once, under a path without links if there is one. A subfolder that cannot be read is
 * listed like a file, so that reading it gives the reason. */
bool list_files(const char *folder, const char *except, Arena *arena, Strings *paths, Error *error);

bool file_exists(const char *path);
bool is_folder(const char *path);
/* No folder, pipe or device. */
bool is_plain_file(const char *path);
/* Whether both paths lead to one existing file, under whatever names. */
bool is_same_file(const char *path, const char *other);
/* Replaces the last extension, or adds one. `extension` has its dot. The caller frees. */
char *path_with_extension(const char *path, const char *extension);

#endif
