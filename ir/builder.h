/* Adds instructions at a cursor, and keeps entry-point interfaces and phis right. */
#ifndef SPVMORPH_IR_BUILDER_H
#define SPVMORPH_IR_BUILDER_H

#include "ir/module.h"

typedef struct {
  Module *module;
  Handle before;
} Builder;

/* One that makes specialization constants, of operations that OpSpecConstantOp allows. */
static inline Builder specializer(Module *module) { return (Builder){module, 0}; }

/* Returns a fresh result id, or 0 if `type` is 0. */
Id build(Builder *builder, SpvOp opcode, Id type, Operands operands);
void build_label(Builder *builder, Id label);
void replace_operand(Module *module, Handle user, uint32_t index, Id id);
/* Lists a global variable, where it must be listed, for the entry points that reach a function.
 * The two above do so by themselves. */
void add_to_interfaces(Module *module, Id function, Id id);

/* Declares a variable: at the start of `function` for Function storage, else globally.
 * `initializer` may be 0. */
Id build_variable(Module *module, Id function, SpvStorageClass storage, Id pointee, Id initializer);

/* Adds a function at the end of the module, with one block that `body` is left in and that still
 * needs its terminator. A `result_type` of 0 is void. Interfaces gain only what is built into a
 * function that an entry point reaches by then. */
Id build_function(Module *module, Id result_type, const Words *parameter_types, Builder *body);
Id parameter_of(const Module *module, Id function, uint32_t index);
/* `value` is 0 in a void function. */
void build_return(Builder *builder, Id value);
Id build_call(Builder *builder, Id function, const Words *arguments);
/* Turns an instruction into a call with the same result id, of the type that the function gives. */
void rewrite_as_call(Module *module, Handle handle, Id function, const Words *arguments);

void decorate(Module *module, Id target, SpvDecoration decoration, Operands arguments);
void decorate_member(Module *module, Id target, uint32_t member, SpvDecoration decoration,
                     uint32_t argument);

/* Whether a block may be split before an instruction that others may be inserted before. */
bool can_split_before(const Module *module, Handle before);

/* Moves the rest of the block, from the cursor on, to a new block with the fresh label `tail`.
 * The cursor is left at the end of the first half, which the caller must give a terminator.
 * A loop header keeps its OpLoopMerge, so there the terminator must be a branch to the tail. */
void build_split(Builder *builder, Id tail);

/* Whether the phis of `target` can be given values for a new edge from just before `before`. */
bool can_extend_phis(const Module *module, Id target, Handle before);
/* Such values, one for each phi, for an edge that is never taken. Ask before editing
 * the function. */
Words values_for_phis(Module *module, Id target, Handle before);
/* Adds the values, which it frees, once the edge is there. */
void extend_phis(Module *module, Id target, Words values, Id predecessor);

#endif
