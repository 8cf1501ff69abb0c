/* Writes a partner: a shader that stands beside the one under test in a pipeline, with the other
 * side of its interface. */
#ifndef SPVMORPH_RUN_VULKAN_PARTNER_H
#define SPVMORPH_RUN_VULKAN_PARTNER_H

#include "run/vulkan/shader.h"

#define F32 ((Numeric){FLOATING, 32, 1})

typedef struct {
  Shader *tested;
  Module *module;
  Handle entry_point;
  Builder body;
  Map copies; /* Of the tested shader's types. */
} Partner;

/* Starts a module with one entry point, whose body ends in a return. */
void begin_partner(Partner *partner, Module *module, Shader *tested, SpvExecutionModel model);
void end_partner(Partner *partner);

void declare_in_partner(Partner *partner, SpvCapability capability);
void add_extension(Partner *partner, SpvCapability capability, const char *name);
void add_mode(Partner *partner, SpvExecutionMode mode, Operands arguments);

/* A type of the tested shader's, with its arrays' lengths specialized. */
Id copy_type(Partner *partner, Id type);
/* Declares the match of an Input or Output variable of the tested shader's. It is arrayed unless
 * `length` is 0. */
Id mirror_variable(Partner *partner, Id variable, SpvStorageClass storage, uint32_t length);
Id declare_built_in(Module *module, SpvBuiltIn which, SpvStorageClass storage, Id type);

/* These build on values and pointers of any module. */
Id point_to_element(Builder *builder, Id pointer, Id index);
Id load(Builder *builder, Id pointer);
void store(Builder *builder, Id pointer, Id value);
/* Of two scalars, giving the first one's type. */
Id operate(Builder *builder, SpvOp opcode, Id a, Id b);
/* Between numeric scalars. Narrow ones need no capability for arithmetic. */
Id convert(Builder *builder, Id value, Numeric to);

#endif
