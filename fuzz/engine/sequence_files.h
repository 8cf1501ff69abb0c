/* Seeds, facts and sequences from files, and variants to files. Every error names its file. */
#ifndef SPVMORPH_FUZZ_ENGINE_SEQUENCE_FILES_H
#define SPVMORPH_FUZZ_ENGINE_SEQUENCE_FILES_H

#include "fuzz/engine/sequence.h"
#include "fuzz/formats/seed_files.h"
#include "ir/encoding.h"

/* As decode_module and decode_module_if, from a built-in seed, a synthesized program's name, or
 * what read_seed_file takes. */
bool load_module(const char *path, Environment *environment, Words *module, Error *error);
bool load_module_if(const char *path, Environment *environment, Words *module, ModuleCheck *check,
                    Error *error);

/* These loaders fill an empty sequence, whose environment may be set, and keep the paths.
 * A null `facts_path` means the module's path with the extension .facts, if that exists. */

bool load_seed(Sequence *sequence, const char *module_path, const char *facts_path, Error *error);
/* `module_path`, which may be null, supplies the seed where the file has none, and must otherwise
 * be that seed. Facts from `facts_path` replace the file's. */
bool load_sequence(Sequence *sequence, const char *path, const char *module_path,
                   const char *facts_path, Error *error);
/* Either of the two, told by content. */
bool load_seed_or_sequence(Sequence *sequence, const char *path, const char *facts_path,
                           Error *error);

/* A variant's path, and those of the two sequence files beside it. A stream has none: they are
 * null. */
typedef struct {
  char *module, *binary, *json;
} VariantPaths;

/* The output without .spv or .spvasm. Any other ending is part of the name, as in v.1 and v.2. The
 * caller frees. */
char *variant_stem(const char *output);
VariantPaths variant_paths(const char *output, const char *stem);
void variant_paths_free(VariantPaths *paths);

/* Checks that a file can be written, and is none of the inputs, of which any may be null. */
bool check_output(const char *output, const char *const *inputs, size_t count, Error *error);
bool check_variant_paths(const VariantPaths *paths, const char *const *inputs, size_t count,
                         Error *error);

/* Assembly if the path ends in .spvasm, else binary. */
bool encode_module_for(const char *path, const Words *module, Text *contents, Error *error);
/* Writes all the files or none. With no module, writes the sequence files alone. */
bool save_variant(const VariantPaths *paths, const Words *module, const Sequence *sequence,
                  const Steps *steps, Error *error);

#endif
