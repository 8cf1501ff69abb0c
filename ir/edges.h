/* Edits of a function's edges and block order, and of the phis that depend on them. Blocks are
 * named by their labels. None of these asks whether the result is well structured. */
#ifndef SPVMORPH_IR_EDGES_H
#define SPVMORPH_IR_EDGES_H

#include "ir/module.h"

/* The first phi after an instruction in its block, or 0. */
Handle next_phi(const Module *module, Handle handle);
#define FOR_EACH_PHI(phi, module, label)                                 \
  for (Handle phi = next_phi(module, definition_of(module, label)); phi; \
       phi = next_phi(module, phi))
/* 0 if the phi has no entry for the predecessor. */
Id incoming_value(const Module *module, Handle phi, Id predecessor);

/* Each block once, in layout order, unreachable ones too. The caller frees. */
Words predecessors_of(const Module *module, Id block);
/* Each block once, in the order of the terminator's operands. The caller frees. */
Words successors_of(const Module *module, Id block);

/* These two change the phis of `block`, and no branch. */
void rename_predecessor(Module *module, Id block, Id from, Id to);
void drop_predecessor(Module *module, Id block, Id predecessor);

/* Changes the terminator of `block`, and no phi. */
void retarget_edge(Module *module, Id block, Id from, Id to);

/* Where a block ends in the layout: at the next label, or at the function's end. */
Handle after_block(const Module *module, Id block);
/* `before` is a label or the function's end. Handles and ids are kept. */
void place_block(Module *module, Id block, Handle before);
/* Moves each block's dominators up before it, where the loss of an edge has left them behind. */
void restore_block_order(Module *module, Id function);

/* Leads the edges from `sources` to `target` through a new block, which is laid out before
 * `before`, and returns it. It has phis where the sources' values differ. */
Id split_predecessors(Module *module, const Words *sources, Id target, Handle before);
/* Leads all edges into a reachable loop but its back edge through a new block, and returns that.
 * It takes over as the merge block or continue target of other constructs. */
Id build_preheader(Module *module, Id header);

#endif
