/* The caches behind a module's queries. Only ir/ includes this. */
#ifndef SPVMORPH_IR_ANALYSES_H
#define SPVMORPH_IR_ANALYSES_H

#include "base/map.h"
#include "ir/calls.h"
#include "ir/cfg.h"
#include "ir/types.h"

typedef struct {
  Cfg cfg;
  Words instructions;
  bool graph_is_fresh, instructions_are_fresh;
  Words edited; /* The labels' handles, of blocks that changed while the graph did not. */
  Callers callers;
  Words callees; /* One for each of its calls. */
} FunctionAnalyses;

/* What a walk over one block finds. */
typedef struct {
  Handle body, merge, terminator;
  uint32_t first_open, last_open; /* The positions that an instruction may be inserted before. */
  Handle last;                    /* 0 if the block was edited since. */
} BlockSummary;

/* By handle. */
typedef struct {
  uint32_t order;             /* Position in its block. */
  uint32_t block;             /* For a label: the index in its function's Cfg. */
  BlockSummary summary;       /* For a label. */
  FunctionAnalyses *function; /* For an OpFunction. */
} Position;

typedef struct {
  TypeInfo info;
  bool known;
} TypeSlot;

typedef struct Analyses {
  bool declarations_are_fresh;
  Map capabilities, decorations;
  ARRAY(TypeSlot) types; /* By handle. */
  ARRAY(Position) positions;
  Words functions;
  bool calls_are_fresh, uses_are_fresh; /* The second only if the first. */
  Map static_uses;                      /* Keyed by entry point and global. */
} Analyses;

FunctionAnalyses *analyses_add_function(const Module *module, Id function);

/* After this, every instruction has a position. */
static inline FunctionAnalyses *analyses_of_function(const Module *module, Id function) {
  const Analyses *analyses = module->analyses;
  FunctionAnalyses *known =
      analyses->positions.count >= module->instructions.count
          ? analyses->positions.items[definition_of(module, function)].function
          : NULL;
  return known ? known : analyses_add_function(module, function);
}

/* Called for every instruction that is added, changed or removed. */
void analyses_note_edit(Module *module, Handle handle);
/* In place of that, for one that only gained operands. */
void analyses_note_operands(Module *module, Handle handle, Operands added);
/* And for one that is about to move within its function. */
void analyses_note_position(Module *module, Handle handle);
void analyses_free(Analyses *analyses);

#endif
