/* Core instructions and those of GLSL.std.450, under one numbering. */
#ifndef SPVMORPH_TRANSFORMS_CORE_OPERATION_H
#define SPVMORPH_TRANSFORMS_CORE_OPERATION_H

#include <spirv/unified1/GLSL.std.450.h>

#include "ir/builder.h"
#include "ir/types.h"

/* An opcode, or an instruction of GLSL.std.450. */
typedef uint32_t Operation;
enum { FIRST_EXTENDED = 1 << 16, MAX_OPERATION_OPERANDS = 4 };
#define EXTENDED(name) (FIRST_EXTENDED + GLSLstd450##name)

static inline bool is_between(Operation operation, Operation first, Operation last) {
  return operation >= first && operation <= last;
}

Operation operation_at(const Module *module, Handle handle);
/* Whether the module has the operation for data of this type. */
bool has_operation(const Module *module, Operation operation, Numeric numeric);

/* These two import GLSL.std.450 if need be. */
Id import_glsl(Module *module);
Id build_operation(Builder *builder, Operation operation, Id type, Operands operands);

#endif
