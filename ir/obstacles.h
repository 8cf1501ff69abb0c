/* An obstacle is a sort of thing in a module that some consumer stops at. A target says how to find
 * them, and the generator steers round them. */
#ifndef SPVMORPH_IR_OBSTACLES_H
#define SPVMORPH_IR_OBSTACLES_H

#include "ir/module.h"

enum { MAX_OBSTACLES = 24 };

/* A bit for each sort that the module has. */
typedef uint32_t ObstacleFinder(const Module *module);

#endif
