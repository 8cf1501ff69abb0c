/* What the reducer asks of a module that the validator rejects. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_WELL_FORMED_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_WELL_FORMED_H

#include "ir/module.h"

/* As module_read, but the header's id bound may be too low, and then stays so. */
bool read_invalid_module(Module *module, const Words *words, Environment environment, Error *error);

/* Whether it has the shape that the analyses count on: ids are defined before their uses, types
 * are types, functions consist of blocks that end in a terminator, and branches lead to blocks of
 * their own function. Types need not match, and control flow need not be structured. */
bool is_well_formed_module(const Module *module);

#endif
