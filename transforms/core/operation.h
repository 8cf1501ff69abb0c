/* Building an operation, be it a core instruction or one of GLSL.std.450. */
#ifndef SPVMORPH_TRANSFORMS_CORE_OPERATION_H
#define SPVMORPH_TRANSFORMS_CORE_OPERATION_H

#include "ir/builder.h"
#include "ir/opcodes.h"
#include "ir/types.h"

enum { MAX_OPERATION_OPERANDS = 4 };

/* Whether the module has the operation for data of this type. */
bool has_operation(const Module *module, Operation operation, Numeric numeric);

/* These two import GLSL.std.450 if need be. */
Id import_glsl(Module *module);
Id build_operation(Builder *builder, Operation operation, Id type, Operands operands);

#endif
