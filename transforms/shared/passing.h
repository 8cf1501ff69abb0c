/* What may be passed to a function or given back by one, and new functions to move code into. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_PASSING_H
#define SPVMORPH_TRANSFORMS_SHARED_PASSING_H

#include "transforms/core/pick.h"

/* A pointer argument must be a variable or a parameter itself. */
static inline bool is_memory_object(const Module *module, Id id) {
  return opcode_of(module, id) == SpvOpVariable || opcode_of(module, id) == SpvOpFunctionParameter;
}

/* The writable memory that needs no variable pointers to be passed. */
static inline bool is_passable_storage(SpvStorageClass storage) {
  return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
         storage == SpvStorageClassWorkgroup;
}

/* Whether a decoration says how the memory is accessed, which a new parameter would not say. */
bool has_access_qualifier(const Module *module, Id variable);
/* That, RelaxedPrecision or NonUniform. */
bool has_memory_qualifier(const Module *module, Id variable);
/* Whether the variable or parameter can be an argument in any module, and loses nothing by it. */
bool is_passable(const Module *module, Id pointer);

/* Whether a new composite may have a member of this type, and stay within the limit on nesting. */
bool may_be_packed(const Module *module, Id type);

/* As build_function, with a parameter for each argument. `dead` says that no call of it runs. */
Id build_callee(Step *step, Id result_type, const Words *arguments, bool dead, Builder *body);

#endif
