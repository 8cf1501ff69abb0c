/* The caches behind a module's queries. Only ir/ includes this. */
#ifndef SPVMORPH_IR_ANALYSES_H
#define SPVMORPH_IR_ANALYSES_H

#include "base/map.h"
#include "ir/calls.h"
#include "ir/flow.h"
#include "ir/types.h"

typedef struct {
  Flow flow;
  bool order_is_fresh, graph_is_fresh; /* Most edits leave the blocks and their edges alone. */
  Callers callers;
} FunctionAnalyses;

/* By handle. */
typedef struct {
  uint32_t order;             /* Position in its function. */
  uint32_t block;             /* Index in its function's flow. */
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
  bool calls_are_fresh;
  Map static_uses; /* Keyed by entry point and global. */
} Analyses;

FunctionAnalyses *analyses_of_function(const Module *module, Id function);
/* Called for every instruction that is added, changed or removed. */
void analyses_note_edit(Module *module, Handle handle);
/* In place of that, for one that only gained operands. */
void analyses_note_operands(Module *module, Handle handle, Operands added);
void analyses_free(Analyses *analyses);

#endif
