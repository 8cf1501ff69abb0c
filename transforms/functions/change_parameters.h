/* Changing a function's parameters, together with its type and all its calls. */
#ifndef SPVMORPH_TRANSFORMS_FUNCTIONS_CHANGE_PARAMETERS_H
#define SPVMORPH_TRANSFORMS_FUNCTIONS_CHANGE_PARAMETERS_H

#include "transforms/shared/call.h"

/* Whether the function has calls, all of which are known and may be changed. */
bool can_change_signature(const Step *step, Id function);
uint32_t parameter_count(const Module *module, Id function);
/* What a call passes for a parameter. */
Id argument_for(const Module *module, Handle call, Handle parameter);

/* Runs before each call, with the arguments of the taken parameters. Returns the argument for the
 * new parameter, if there is one. */
typedef Id CallHook(Step *step, Builder *builder, Operands taken, const void *context);

typedef struct {
  Id function;
  Handle taken[MAX_ARGUMENTS]; /* Parameters that leave their positions. */
  uint32_t taken_count;
  /* Without a hook, they return at `position`. With one, they move to the start of the body, where
   * the caller must rewrite them as instructions; so they keep their ids and facts. */
  CallHook *hook;
  const void *context;
  Id new_type; /* Of a new parameter at `position`, or 0. */
  Id argument; /* What calls pass for it, if there is no hook. */
  uint32_t position;
} SignatureChange;

/* Returns the new parameter, or 0. */
Id change_signature(Step *step, const SignatureChange *change);

#endif
