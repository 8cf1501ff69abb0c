/* A user's inputs, which must fit the modules that they are for. */
#ifndef SPVMORPH_FUZZ_ORACLE_USER_INPUTS_H
#define SPVMORPH_FUZZ_ORACLE_USER_INPUTS_H

#include "fuzz/formats/seed_files.h"
#include "run/inputs.h"
#include "transforms/core/variant.h"

/* Reads an inputs file. Fails on anything that a run would ignore or cut: a buffer, push constants
 * or a specialization constant that none of the modules declares, data past the end, or a value
 * that its constant cannot hold. Call it before uniforms are pinned, so that the error numbers
 * entries as the user did. A shader of an Amber script may stand for the file: what the
 * script gives it is then cut to fit. */
bool load_inputs(const char *path, Inputs *inputs, const Module *const *modules, size_t count,
                 Error *error);

/* The inputs file that goes with a seed or a sequence, or else the seed's own name if it is in an
 * Amber script; null if it has no inputs. The caller frees. */
char *inputs_source_of(const char *seed);
/* As load_inputs, for a file that was found and not named: it must be a plain one. */
bool load_found_inputs(const char *path, Inputs *inputs, const Module *const *modules, size_t count,
                       Error *error);

/* The user's inputs for a seed, and the file that they are from; null if there is none. */
typedef struct {
  char *path;
  Inputs inputs;
} SeedInputs;

/* Reads the file `named`, or if that is null, any beside the seed's path. It must fit the seed and
 * agree with its facts. The result needs freeing even on failure. */
bool load_seed_inputs(SeedInputs *loaded, const char *named, const char *seed_path,
                      const Variant *seed, Error *error);
void seed_inputs_free(SeedInputs *loaded);

/* As search_inputs takes them. */
static inline const Inputs *given_inputs(const SeedInputs *loaded) {
  return loaded->path ? &loaded->inputs : NULL;
}

/* Appends, as one line without a line break, a file that load_inputs takes for this module: what
 * the module has no place for is left out. Appends nothing if that leaves the derived inputs. The
 * module is valid in the environment. */
void describe_inputs_of(const Inputs *inputs, const Words *module, Environment environment,
                        Text *json);

bool has_spec_id(const Module *module, uint32_t id);

#endif
