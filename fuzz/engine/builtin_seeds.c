#include "fuzz/engine/builtin_seeds.h"

#include <string.h>

const BuiltinSeed *builtin_seed_named(const char *name) {
  for (size_t i = 0; i < builtin_seed_count; i++) {
    if (strcmp(builtin_seeds[i].name, name) == 0) return &builtin_seeds[i];
  }
  return NULL;
}
