/* The global part of debug information: a source, its compilation unit, names and types. */
#ifndef SPVMORPH_TRANSFORMS_HINTS_DESCRIBER_H
#define SPVMORPH_TRANSFORMS_HINTS_DESCRIBER_H

#include "transforms/shared/debug_info.h"

typedef struct {
  Module *module;
  Id source, unit;
  Id expression; /* The empty one. */
  bool unit_is_new;
  uint32_t line;
  Id id_limit;
  Map names; /* From an id to its OpName. */
  Map types; /* From a type to its description. */
} Describer;

/* Declares a new source file, in the module's compilation unit if it has one. */
Describer describer_start(Module *module, SpvSourceLanguage language, bool with_text);
void describer_free(Describer *describer);

/* A step may make only so many ids, so a large module is described in part. */
static inline bool describer_has_room(const Describer *describer) {
  return describer->module->bound < describer->id_limit;
}

/* Moves on to the next line, and returns it. */
uint32_t next_line(Describer *describer);
/* An OpString with the id's name, or with one that is made up. */
Id describe_name(Describer *describer, Id id);
/* A pointer to a variable is described as its pointee. */
Id describe_type(Describer *describer, Id type);

#endif
