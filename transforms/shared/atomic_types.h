/* Which atomics a module may have, by opcode, type and memory.
 *
 * Vulkan has a device feature for each group of opcodes, width and sort of memory (buffer,
 * Workgroup, image), and a capability says only that one of them is on. So there a 64-bit or float
 * atomic also needs a like one in that sort of memory, or else a capability that the user allowed,
 * which is taken to hold for buffers and Workgroup memory, and for loads, stores and exchanges. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_ATOMIC_TYPES_H
#define SPVMORPH_TRANSFORMS_SHARED_ATOMIC_TYPES_H

#include "transforms/core/variant.h"

/* False if 32-bit integers are all that there can be. */
bool declares_wide_or_float_atomics(const Module *module);

bool has_atomic(const Variant *variant, SpvOp opcode, Numeric numeric, SpvStorageClass storage);
bool has_any_atomic(const Variant *variant, Numeric numeric, SpvStorageClass storage);

#endif
