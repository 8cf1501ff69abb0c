/* A conservative analysis of which values are surely defined and of full precision.
 *
 * It runs once on the seed. Steps keep what it found true, since in live code they store, pass and
 * substitute only defined values; so later it needs to look only at what each step made. It takes
 * the seed to be free of undefined behaviour, and the inputs that are surely supplied to be
 * defined. */
#ifndef SPVMORPH_FACTS_DEFINEDNESS_H
#define SPVMORPH_FACTS_DEFINEDNESS_H

#include "facts/facts.h"

/* Call it after the user's facts are in. */
void facts_analyze_seed(Facts *facts);
/* Classifies the instructions from handle `first` on, and makes irrelevant each value that is
 * computed from an irrelevant one. */
void facts_analyze_made(Facts *facts, Handle first);

/* Whether a load through a pointer with this root, before `before`, gives a defined value. */
bool facts_memory_is_defined(const Facts *facts, Id root, Handle before);

/* Whether a variable that nothing in the module can write holds one value that is safe to read at
 * any time. */
bool is_constant_input(const Module *module, Id variable);
/* A seed may list a built-in in a stage that must not read it. None may read a built-in that can
 * change, or that costs a device feature. */
uint32_t stages_that_may_read(const Module *module, Id variable);

#endif
