/* A backward analysis of the inputs that a seed cannot do without.
 *
 * A scalar is demanded if it surely reaches, in every run, something for which an undefined value
 * is undefined behaviour: a branch, an index or an output. Where that is in doubt it is not. */
#ifndef SPVMORPH_FACTS_DEMAND_H
#define SPVMORPH_FACTS_DEMAND_H

#include "facts/facts.h"

typedef ARRAY(Part) Parts;

/* The scalars of application inputs that an entry point's function demands, and those of buffers
 * that it always loads. The caller frees. */
Parts find_demanded_inputs(const Facts *facts, Id function);

#endif
