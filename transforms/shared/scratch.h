/* The storage buffer that a user may lend to steps. Its contents are irrelevant. It is declared,
 * like a type or a constant, by the first step that uses it:
 *
 *   buffer Scratch { uint unsigned_words[16]; int signed_words[16]; }; */
#ifndef SPVMORPH_TRANSFORMS_SHARED_SCRATCH_H
#define SPVMORPH_TRANSFORMS_SHARED_SCRATCH_H

#include "transforms/core/variant.h"

enum { SCRATCH_MEMBERS = 2, SCRATCH_LENGTH = 16 };

static inline Numeric scratch_element(uint32_t member) { return member ? I32 : U32; }

/* Fails if the binding is taken. Warns if no entry point could use the buffer. */
bool scratch_allow(Variant *variant, Binding binding, Text *warnings, Error *error);
bool scratch_is_usable_in(const Variant *variant, Id function);
/* A module keeps to one of the two ways to declare a storage buffer. */
SpvStorageClass scratch_storage(const Module *module);
Id scratch_variable(Variant *variant);

#endif
