/* A copy of the best module while edits are made to it. An edit may leave dangling uses, stale phis
 * and dead blocks behind: rewriter_finish repairs them, for all of the edits at once. */
#ifndef SPVMORPH_FUZZ_MINIMIZE_REDUCE_REWRITER_H
#define SPVMORPH_FUZZ_MINIMIZE_REDUCE_REWRITER_H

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
  Map replacements;       /* By removed id: what takes its place. */
  Map erased_types;       /* By removed id. */
  Map placeholders;       /* By type. */
  Map erasable;           /* By handle. */
  Map changed_cfgs;       /* By function. */
} Rewriter;

/* Overwrites `module`, which is zeroed or a module, with a copy of the original. */
Rewriter rewriter_start(Module *module, const Module *original, bool avoids_undef);
/* Repairs the module, removes what became unused, and frees the rewriter. */
void rewriter_finish(Rewriter *rewriter, Sweep sweep);

#define FOR_EACH_BACKWARDS(handle, module)                          \
  for (Handle handle = instruction_at(module, 0)->previous; handle; \
       handle = instruction_at(module, handle)->previous)

static inline bool is_removed(const Module *module, Handle handle) {
  return instruction_at(module, handle)->removed;
}

static inline bool is_void_type(const Module *module, Id type) {
  return opcode_of(module, type) == SpvOpTypeVoid;
}

/* Where a function's variables go; 0 if it has no body. */
Handle after_first_label(const Module *module, Id function);

/* An undefined or null value of the type; 0 if there can be none, as for a logical pointer. */
Id placeholder(Rewriter *rewriter, Id type);
bool has_placeholder(const Rewriter *rewriter, Id type);
/* A new variable, at the start of `function` if the pointer type has Function storage. */
Id fresh_variable(Rewriter *rewriter, Id function, Id pointer_type);

/* Removes an instruction. Its uses get a placeholder, or else their instructions go too. */
void erase_instruction(Rewriter *rewriter, Handle handle);
/* Removes an instruction, whose uses get `replacement`. */
void replace_instruction(Rewriter *rewriter, Handle handle, Id replacement);
/* What stands for an id by now. */
Id current_id(const Rewriter *rewriter, Id id);
/* rewriter_finish removes it unless something that stays uses it. */
void erase_if_unused(Rewriter *rewriter, Handle handle);
void mark_cfg_changed(Rewriter *rewriter, Id function);

/* The caller frees. */
OperandList copy_operands(const Module *module, Handle handle);
/* Frees the list. */
void set_operands(Module *module, Handle handle, OperandList operands);
void set_type(Module *module, Handle handle, Id type);
void erase_operands(Module *module, Handle handle, uint32_t first, uint32_t count);

#endif
