/* What an application is sure to supply to a shader.
 *
 * It need only bind, push and write what the shader dynamically uses: a descriptor may be unbound,
 * a buffer shorter than its type, a push constant never pushed and a component of an input never
 * written. With robust access, it may also let the shader run past the end of a buffer. None of
 * that matters where the facts say that all inputs are supplied. */
#ifndef SPVMORPH_FACTS_INPUTS_H
#define SPVMORPH_FACTS_INPUTS_H

#include "facts/facts.h"

/* Finds, for each entry point of the seed, the scalars that every run loads from a buffer, and
 * those of push constants and Input variables that every run uses for a branch, an index or an
 * output. Call it after the user's facts are in. */
void facts_find_supplied(Facts *facts);

/* A buffer, a block of push constants, or an Input variable that is no built-in. */
bool is_application_input(const Module *module, Id variable);
/* Such an input that is no buffer. It can always be read, but may give an undefined value. */
bool may_be_unwritten(const Module *module, Id variable);

/* Whether the part of a variable is there, and defined, in each run of an entry point that reaches
 * the function. True of all memory that is no application input. */
bool facts_is_supplied(const Facts *facts, Id function, const Part *part);
/* The same of what an instruction's pointer operand points to. */
bool facts_pointee_is_supplied(const Facts *facts, Id function, Id pointer);

/* Whether an access may be one that only robust access makes legal. There a store may be dropped,
 * two loads may disagree, a write may land anywhere in the buffer, a read-modify-write gives an
 * undefined value, and accesses of the same type nearby may count as out of range too. */
bool facts_may_be_out_of_range(const Facts *facts, Id pointer);

#endif
