/* A user's inputs, which must fit the modules that they are for. */
#ifndef SPVMORPH_FUZZ_ORACLE_USER_INPUTS_H
#define SPVMORPH_FUZZ_ORACLE_USER_INPUTS_H

#include "run/inputs.h"

/* Reads an inputs file. Fails on anything that a run would ignore or cut: a buffer, push constants
 * or a specialization constant that none of the modules declares, data past the end, or a value
 * that its constant cannot hold. Call it before uniforms are pinned, so that the error numbers
 * entries as the user did. */
bool load_inputs(const char *path, Inputs *inputs, const Module *const *modules, size_t count,
                 Error *error);

#endif
