/* For tables whose rows start with a first and a last Operation. */
#ifndef SPVMORPH_TRANSFORMS_VALUES_OPERATIONS_H
#define SPVMORPH_TRANSFORMS_VALUES_OPERATIONS_H

#include "transforms/core/expression.h"

#define ONE(name) SpvOp##name, SpvOp##name
#define RANGE(first, last) SpvOp##first, SpvOp##last
#define GLSL(name) EXTENDED(name), EXTENDED(name)
#define GLSL_RANGE(first, last) EXTENDED(first), EXTENDED(last)

#endif
