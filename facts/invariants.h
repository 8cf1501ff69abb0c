/* What must hold of the facts after every step, whatever its kind.
 *
 * Later steps rest on these, so a kind that breaks one is unsound even if no run shows it yet.
 * Whether a fact is true of a run is for the interpreter to tell. */
#ifndef SPVMORPH_FACTS_INVARIANTS_H
#define SPVMORPH_FACTS_INVARIANTS_H

#include "facts/facts.h"

/* Fails with the first invariant that is broken, and the instruction that breaks it. */
bool facts_check_invariants(const Facts *facts, Error *error);

#endif
