/* Dominator trees, by Cooper, Harvey and Kennedy's iteration. Only ir/cfg.c includes this. */
#ifndef SPVMORPH_IR_DOMINATORS_H
#define SPVMORPH_IR_DOMINATORS_H

#include "ir/cfg.h"

/* Fills in every block's dominance for one graph, whose edges are in place. */
void compute_dominators(Cfg *cfg, Graph graph);

#endif
