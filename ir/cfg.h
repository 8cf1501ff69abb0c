/* A function's control-flow graph, its dominator trees and its structured constructs. */
#ifndef SPVMORPH_IR_CFG_H
#define SPVMORPH_IR_CFG_H

#include "ir/module.h"

/* The structural graph also has an edge from each header to its merge block and continue target. */
typedef enum { ORDINARY, STRUCTURAL, GRAPH_COUNT } Graph;

#define NO_BLOCK UINT32_MAX

typedef struct {
  uint32_t parent;      /* NO_BLOCK for the entry block and for unreachable ones. */
  uint32_t first, size; /* The subtree's range in preorder; the size is 0 if unreachable. */
} Dominance;

typedef struct {
  Id label;
  Handle merge, terminator; /* `merge` is 0 unless this is a header. */
  Handle body;              /* The first instruction that another may be inserted before. */
  /* Ranges of Cfg.edges. The structural successors start with the ordinary ones. */
  uint32_t first_successor, successor_count[GRAPH_COUNT];
  uint32_t first_predecessor, predecessor_count; /* Ordinary ones, each once, in layout order. */
  Dominance dominance[GRAPH_COUNT];
} Block;

typedef struct {
  ARRAY(Block) blocks; /* In layout order. */
  Words edges;         /* Block indices. */
} Cfg;

/* What these return holds until the function is edited. */
const Cfg *cfg_of(const Module *module, Id function);
const Block *block_of(const Module *module, Id label);
/* Handles, in order, from OpFunction to OpFunctionEnd. */
const Words *instructions_of(const Module *module, Id function);

/* That of the function which an id belongs to. */
static inline const Cfg *cfg_around(const Module *module, Id id) {
  return cfg_of(module, function_at(module, definition_of(module, id)));
}

static inline const Block *predecessor_of(const Cfg *cfg, const Block *block, uint32_t index) {
  return &cfg->blocks.items[cfg->edges.items[block->first_predecessor + index]];
}

static inline const Block *successor_of(const Cfg *cfg, const Block *block, uint32_t index) {
  return &cfg->blocks.items[cfg->edges.items[block->first_successor + index]];
}

/* Null for the entry block and for unreachable ones. */
static inline const Block *dominator_of(const Cfg *cfg, const Block *block, Graph graph) {
  const uint32_t parent = block->dominance[graph].parent;
  return parent == NO_BLOCK ? NULL : &cfg->blocks.items[parent];
}

static inline bool is_reachable(const Block *block) { return block->dominance[ORDINARY].size != 0; }

/* A reachable block dominates itself. An unreachable one neither dominates nor is dominated. */
static inline bool dominates(const Block *block, const Block *other, Graph graph) {
  return other->dominance[graph].size &&
         other->dominance[graph].first - block->dominance[graph].first <
             block->dominance[graph].size;
}

/* Whether every path to `later` has run `earlier`, another instruction of the same function. */
bool runs_before(const Module *module, Handle earlier, Handle later);
/* Whether an instruction inserted before `before` may use `id`. */
bool is_available(const Module *module, Id id, Handle before);
/* Whether an ordinary instruction may be inserted before this one. */
bool can_insert_before(const Module *module, Handle before);
static inline bool is_loop_header(const Module *module, Id block) {
  return opcode_at(module, block_of(module, block)->merge) == SpvOpLoopMerge;
}

/* Where instructions go that must run last in a block: before its merge or its terminator. */
static inline Handle end_of(const Block *block) {
  return block->merge ? block->merge : block->terminator;
}

/* The innermost constructs around a block, each as its merge instruction, or 0. A header is not
 * counted as inside its own construct. */
typedef struct {
  Handle innermost, loop;
  Handle inner_switch;  /* 0 if there is a loop between it and the block. */
  bool in_continue;     /* The block is in the continue construct of `loop`. */
  bool in_any_continue; /* It is in that of any loop, so control cannot end there. */
  uint32_t depth;
} Constructs;

Constructs constructs_around(const Module *module, Id label);

/* Whether every definition would still dominate its uses, given a new branch to the reachable
 * block `target` from just before `before`. */
bool edge_keeps_dominance(const Module *module, Handle before, Id target);

#endif
