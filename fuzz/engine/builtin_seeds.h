/* The seeds of corpus/, which the program carries. */
#ifndef SPVMORPH_FUZZ_ENGINE_BUILTIN_SEEDS_H
#define SPVMORPH_FUZZ_ENGINE_BUILTIN_SEEDS_H

#include <stddef.h>

/* Wherever a module's path is expected, this and a seed's name may stand. */
#define BUILTIN_PREFIX "builtin:"

typedef struct {
  const char *name;
  const unsigned char *module;
  size_t module_size;
  const char *facts; /* JSON, or empty. */
} BuiltinSeed;

/* Sorted by name. */
extern const BuiltinSeed builtin_seeds[];
extern const size_t builtin_seed_count;

/* Null if there is none. */
const BuiltinSeed *builtin_seed_named(const char *name);

#endif
