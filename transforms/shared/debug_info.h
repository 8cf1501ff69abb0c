/* NonSemantic.Shader.DebugInfo.100: writing it, and keeping it true.
 *
 * Once describe_source has set the variant's `keeps_debug_info`, new blocks go on in the scope and
 * line of the code before them, and inlining, cloning and outlining take code that has scopes.
 * Until then, all that takes a Step here changes nothing. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_DEBUG_INFO_H
#define SPVMORPH_TRANSFORMS_SHARED_DEBUG_INFO_H

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "transforms/core/pick.h"

#define DEBUG_OP(name) NonSemanticShaderDebugInfo100Debug##name
#define NO_DEBUG_OP UINT32_MAX

/* NO_DEBUG_OP for an instruction that is not of this set. */
uint32_t debug_op_at(const Module *module, Handle handle);
/* Its import; 0 if there is none. */
Id find_debug_set(const Module *module);
/* With its extension, if the module needs that. */
void import_debug_set(Module *module);

Id declare_string(Module *module, const char *text);
/* Adds an instruction of the set before another, or as a global if that is 0. Each literal among
 * the operands becomes a constant. */
Id build_debug(Module *module, Handle before, uint32_t op, Operands operands);

/* The DebugScope and DebugLine that are in effect, each 0 if there is none. */
typedef struct {
  Handle scope, line;
} DebugPosition;

DebugPosition debug_position_at(const Step *step, Handle before);
/* Starts a block with them, as far as it does not start with its own. */
void resume_debug_position(Module *module, Id label, DebugPosition position);
/* For the blocks that were made from handle `first` on. It follows every step. */
void continue_scopes(Step *step, Handle first);

/* Gives a copy of the function its own DebugFunction, scopes and variables, and maps the
 * original's to them in `ids`. */
void copy_scopes(Module *module, Id function, Map *ids);
/* For a function whose body is about to take the place of the call at `position`. */
void mark_as_inlined(Step *step, Id function, Handle call, DebugPosition position);
/* For a function whose code has left its scopes behind. Only its lines stay. */
void drop_scopes(Step *step, Id function);

#endif
