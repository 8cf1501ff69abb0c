/* A copy of the best module while edits are made to it. An edit may leave dangling uses, stale phis
 * and dead blocks behind: finishing the draft mends them, for all of its edits at once. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_DRAFT_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_DRAFT_H

#include "base/map.h"
#include "ir/module.h"

/* What is removed along with the edits, provided that they are what made it unused. */
typedef enum {
  SWEEP_NOTHING,
  SWEEP_GLOBALS, /* Types, constants, global variables, functions, strings and imports. */
  SWEEP_VALUES,  /* Those, and what functions compute. */
} Sweep;

typedef struct {
  Module *module;
  /* Unedited, with the same handles. Its analyses stay fresh however many edits there are. */
  const Module *original;
  bool avoids_undef;
  bool merges_duplicates; /* Set by an edit after which two declarations may be the same. */
  Map successors;         /* By removed id: what takes its place. */
  Map lost_types;         /* By removed id. */
  Map placeholders;       /* By type. */
  Map released;           /* By handle. */
  Map rewired;            /* By function. */
} Draft;

/* Overwrites `module`, which is zeroed or a module, with a copy of the original. */
Draft draft_start(Module *module, const Module *original, bool avoids_undef);
/* Mends and sweeps the module, and frees the draft. */
void draft_finish(Draft *draft, Sweep sweep);

#define FOR_EACH_BACKWARDS(handle, module)                          \
  for (Handle handle = instruction_at(module, 0)->previous; handle; \
       handle = instruction_at(module, handle)->previous)

static inline bool is_removed(const Module *module, Handle handle) {
  return instruction_at(module, handle)->removed;
}

static inline bool is_void(const Module *module, Id type) {
  return opcode_of(module, type) == SpvOpTypeVoid;
}

/* Where a function's variables go; 0 if it has no body. */
Handle after_first_label(const Module *module, Id function);

/* An undefined or null value of the type; 0 if there can be none, as for a logical pointer. */
Id placeholder(Draft *draft, Id type);
bool has_placeholder(const Draft *draft, Id type);
/* A new variable, at the start of `function` if the pointer type has Function storage. */
Id fresh_variable(Draft *draft, Id function, Id pointer_type);

/* Removes an instruction. Its uses get a placeholder, or else their instructions go too. */
void discard(Draft *draft, Handle handle);
/* Removes an instruction, whose uses get `successor`. */
void supersede(Draft *draft, Handle handle, Id successor);
/* What stands for an id by now. */
Id current_id(const Draft *draft, Id id);
/* Lets an instruction go unless something that stays uses it. */
void release(Draft *draft, Handle handle);
/* Notes that a function's branches have changed. */
void note_rewiring(Draft *draft, Id function);

/* The caller frees. */
OperandList copy_operands(const Module *module, Handle handle);
/* Frees the list. */
void set_operands(Module *module, Handle handle, OperandList operands);
void set_type(Module *module, Handle handle, Id type);
void erase_operands(Module *module, Handle handle, uint32_t first, uint32_t count);

#endif
