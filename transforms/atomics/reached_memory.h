/* What an existing access may reach, and so what it may be turned into. Unlike an Address, its
 * pointer may come through parameters, phis and selects. Each answer is no if some of the memory
 * cannot be found. */
#ifndef SPVMORPH_TRANSFORMS_ATOMICS_REACHED_MEMORY_H
#define SPVMORPH_TRANSFORMS_ATOMICS_REACHED_MEMORY_H

#include "transforms/core/pick.h"

/* It is shared memory that atomics may read and write, at full precision. Where it is Volatile, the
 * number of accesses matters. */
bool permits_atomics(const Module *module, Id pointer, bool may_be_volatile);

/* Whether a read-modify-write with this opcode surely finds a defined value there. */
bool holds_defined_value(const Step *step, Id pointer, SpvOp opcode);

/* Whether the atomic at the place, which may only be reading, could write with no race and no
 * new dependence, and nowhere but there. */
bool may_become_writer(const Step *step, Place place);
/* Keeps later steps from taking the memory for read-only. */
void mark_written(Step *step, Id pointer);

#endif
