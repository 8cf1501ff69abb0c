/* Dominator trees, by Cooper, Harvey and Kennedy's iteration. Only ir/flow.c includes this. */
#ifndef SPVMORPH_IR_DOMINATORS_H
#define SPVMORPH_IR_DOMINATORS_H

#include "ir/flow.h"

/* Fills in every block's dominance for one graph, whose edges are in place. */
void compute_dominators(Flow *flow, Graph graph);

#endif
