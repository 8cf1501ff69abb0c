/* A module's values as cells: a slot for each result, and the constants worked out. */
#ifndef SPVMORPH_RUN_VALUES_H
#define SPVMORPH_RUN_VALUES_H

#include "ir/pointers.h"
#include "run/inputs.h"
#include "run/layout.h"
#include "run/outcome.h"

typedef struct {
  const Module *module;
  Layouts layouts;
  Words slots; /* By handle: where its result starts; 0 if it has no slot yet. */
  uint32_t slot_count;
  ARRAY(Cell) globals; /* The first slots: specialized constants, and a cell for each variable. */
  Words unsupported;   /* Globals that are not modelled. They are left undefined. */
  Handle malformed;    /* An instruction that does not fit the length of a specialized array. */
} Values;

/* On failure the outcome says why, and the values need freeing all the same. */
bool values_init(Values *values, const Module *module, const Inputs *inputs, Outcome *outcome);
void values_free(Values *values);
/* Of the instructions whose moves have been planned. If not, the outcome says so. */
bool is_well_formed(const Values *values, Outcome *outcome);

uint32_t reserve_slots(Values *values, uint32_t count);
/* Gives the id its slots if it has none. */
uint32_t slot_of(Values *values, Id id);
/* Of a scalar constant, specialized. */
uint64_t constant_value(const Values *values, Id id);

/* Where a part of a value lies, counted in cells from the value's start. */
Member locate_part(Values *values, Id type, const Path *path);

/* Copies `count` cells to the slot `to`. A source of 0 gives undefined cells. */
typedef struct {
  uint32_t to, from, count;
} Move;
typedef ARRAY(Move) Moves;

/* Appends the moves of an instruction that only copies or rearranges cells: OpUndef, OpCopyObject,
 * the composite instructions and the like. False for any other. Sees through OpSpecConstantOp. */
bool plan_moves(Values *values, Handle handle, Moves *moves);

static inline void run_move(Cell *cells, Move move, Handle at) {
  for (uint32_t i = 0; i < move.count; i++) {
    cells[move.to + i] = move.from ? cells[move.from + i] : (Cell){.undefined = at};
  }
}

#endif
