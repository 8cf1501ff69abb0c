/* A backward analysis of the inputs that a seed cannot do without.
 *
 * A scalar is demanded if it surely reaches, in every run, something that a seed must not
 * give an undefined value: a branch, an index or an output. Where that is in doubt it is not. */
#ifndef SPVMORPH_FACTS_DEMAND_H
#define SPVMORPH_FACTS_DEMAND_H

#include "facts/facts.h"

typedef struct {
  Handle entry_point;
  Part scalar;
} Demand;

typedef ARRAY(Demand) Demands;

/* The scalars of application inputs that each entry point demands, and those of buffers that it
 * always loads. The caller frees. */
Demands find_demanded_inputs(const Facts *facts);

#endif
