/* What the memory model needs to know about one load, store or atomic. */
#ifndef SPVMORPH_RUN_REFERENCE_ACCESS_H
#define SPVMORPH_RUN_REFERENCE_ACCESS_H

#include "run/values.h"

/* From the narrowest to the widest. One dispatch has one queue family, which counts as the device.
 */
typedef enum { SCOPE_INVOCATION, SCOPE_SUBGROUP, SCOPE_WORKGROUP, SCOPE_DEVICE, SCOPES } Scope;

/* Of the constant that gives an instruction its scope. */
Scope scope_named_by(Values *values, Id constant);

/* Zeroed, it is a private read. */
typedef struct {
  bool write : 1, atomic : 1, non_private : 1;
  /* The Scope that an atomic has, that a write is made available to, or that a read sees from. */
  unsigned scope : 2;
} Access;

/* The GLSL450 memory model makes an access so if its memory is Coherent or a Workgroup variable. */
static inline Access made_coherent(Access access) {
  return access.atomic ? access : (Access){access.write, false, true, SCOPE_DEVICE};
}

/* Of an OpLoad, an OpStore or either half of an OpCopyMemory. */
Access plain_access(Values *values, Handle at, bool write);

/* Whether an id has a decoration, or is an access chain through a member that has it. */
bool reaches_decoration(const Module *module, Id id, SpvDecoration decoration);

#endif
