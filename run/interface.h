/* The scalars of Input and Output variables, and their locations. */
#ifndef SPVMORPH_RUN_INTERFACE_H
#define SPVMORPH_RUN_INTERFACE_H

#include "run/layout.h"
#include "run/outcome.h"

enum { MAX_INTERFACE_SCALARS = 1 << 12 };

typedef struct {
  Site site;
  Layout leaf;
  uint32_t slot;
  Id variable;
  uint32_t member; /* Of the outermost struct; WHOLE if there is none. */
  bool flat;
  bool spills; /* Its vector starts at the location before. */
} InterfaceScalar;

typedef ARRAY(InterfaceScalar) InterfaceScalars;

static inline bool is_built_in(const InterfaceScalar *scalar, SpvBuiltIn which) {
  return scalar->site.space == SPACE_BUILT_IN && scalar->site.first == which;
}

/* Appends those of a variable, or of one element of it, that is laid out in cells at `storage`. */
void add_interface_scalars(const Layouts *layouts, Id variable, Member storage,
                           InterfaceScalars *scalars);

#endif
