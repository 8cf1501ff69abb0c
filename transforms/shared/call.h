/* Adding a call that changes nothing: of any function in dead code, of a live-safe
 * one elsewhere. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_CALL_H
#define SPVMORPH_TRANSFORMS_SHARED_CALL_H

#include "transforms/core/pick_any.h"
#include "transforms/shared/guard.h"

typedef Spvmorph__Call CallMessage;

enum { MAX_ARGUMENTS = 16 };

/* Whether this is the OpFunction of a function that has a body. An InstructionTest. */
bool is_function_definition(const Step *step, Handle handle, const void *context);

/* Whether the place can take a call at all. A PlaceTest. */
bool may_call_from(const Step *step, Place place, const void *context);
/* Whether it can take a call of this function: there is no recursion, every entry point that
 * reaches the place allows the callee's instructions and has its resources, and inlining will not
 * multiply much code. For a function that a step has yet to make, see stages_allowing. */
bool may_call(const Step *step, Place place, Id callee);

typedef struct {
  Place place;
  Value offers[MAX_ARGUMENTS]; /* For arguments. */
  uint32_t offer_count;
  bool has_sink;
  Address sink;
  Guard guard;
} Call;

/* Picks arguments, and memory that matters for dead code to store the result in. What cannot be
 * had is left out. The callee only steers generation, and `owner` may be a donor. */
void pick_call(Step *step, CallMessage **field, Place place, const Module *owner, Id callee,
               Call *call);
/* Always true if each parameter is a plain value, or a Function pointer to an undecorated one. */
bool has_arguments_for(const Step *step, const Call *call, Id callee);
/* Builds the call and its sink, which may split the block, and extends the interfaces. The callee
 * has its facts by now. Returns the result, which in live code is irrelevant. */
Id build_harmless_call(Step *step, const Call *call, Id callee);

/* A new Function variable to pass for a pointer parameter. Its pointee is irrelevant. */
Id build_argument_variable(Step *step, Id function, Id pointer_type, Id initializer,
                           bool holds_defined);

#endif
