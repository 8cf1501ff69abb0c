/* A module that does nothing, to find out whether a test would call anything interesting. */
#ifndef SPVMORPH_IR_EMPTY_MODULE_H
#define SPVMORPH_IR_EMPTY_MODULE_H

#include "ir/module.h"

/* A compute shader, or else a kernel, with the version of another module and valid in its
 * environment. False if neither is. */
bool make_empty_module(const Module *like, Words *module);

#endif
