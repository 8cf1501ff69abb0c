/* The files that hold seeds, whatever their language, and what lies beside them. */
#ifndef SPVMORPH_FUZZ_FORMATS_SEED_FILES_H
#define SPVMORPH_FUZZ_FORMATS_SEED_FILES_H

#include "ir/environment.h"

#define FACTS_EXTENSION ".facts"
#define INPUTS_EXTENSION ".inputs.json"
#define BINARY_SEQUENCE_EXTENSION ".transformations"
#define JSON_SEQUENCE_EXTENSION ".transformations_json"

/* A seed's name is its file's path, or "-", or as in amber/seeds.h. */

/* Whether it is a source or a script's shader, going by its name. */
bool needs_translation(const char *name);
/* The path of the file that holds it. The caller frees. */
char *file_of_seed(const char *name);
/* Replaces `contents` with what decode_module takes. A source is compiled for `target`, which may
 * be null. The error names the file. */
bool read_seed_file(const char *name, const TargetEnv *target, Text *contents, Error *error);

/* The path of a file with this extension that goes with the seed; null if there is none. A link
 * that leads nowhere counts, so that reading it gives the reason. The caller frees. */
char *file_beside(const char *name, const char *extension);

/* Appends the names of the seeds in one file. */
void list_seeds_of_file(const char *path, Arena *arena, Strings *names);
/* The same for a folder, as list_files. It leaves out facts, inputs and sequences, and a source
 * that has its module beside it. */
bool list_seeds_of_folder(const char *folder, const char *except, Arena *arena, Strings *names,
                          Error *error);

#endif
