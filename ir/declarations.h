/* What a module declares: capabilities, decorations, extended instruction sets, resources. */
#ifndef SPVMORPH_IR_DECLARATIONS_H
#define SPVMORPH_IR_DECLARATIONS_H

#include "ir/module.h"

/* Declared or implied. */
bool has_capability(const Module *module, SpvCapability capability);
bool has_extension(const Module *module, const char *name);
bool uses_vulkan_memory_model(const Module *module);
/* Whether an entry point has FPFastMathDefault, which forbids NoContraction in what it reaches. */
bool has_fast_math_default(const Module *module);

/* Wildcards and the whole-id case for find_decoration. */
enum { WHOLE = 0xFFFF, ANY_MEMBER = 0xFFFE, ANY_DECORATION = 0xFFFF };
#define ANY_ID UINT32_MAX

/* Sees through decoration groups. `value`, which may be null, gets the first argument.
 * With ANY_ID, `member` is ignored. */
bool find_decoration(const Module *module, Id id, uint32_t member, uint32_t decoration,
                     uint32_t *value);

static inline bool has_decoration(const Module *module, Id id, uint32_t decoration) {
  return find_decoration(module, id, WHOLE, decoration, NULL);
}

static inline bool has_member_decoration(const Module *module, Id id, uint32_t member,
                                         uint32_t decoration) {
  return find_decoration(module, id, member, decoration, NULL);
}

/* The decoration that an OpDecorate gives; ANY_DECORATION for any other instruction. */
static inline uint32_t own_decoration_at(const Module *module, Handle handle) {
  return opcode_at(module, handle) == SpvOpDecorate ? operand_at(module, handle, 1)
                                                    : ANY_DECORATION;
}

typedef struct {
  uint32_t set, binding;
} Binding;

bool binding_of(const Module *module, Id variable, Binding *binding);
/* The first variable at a binding, other than `except`; 0 if there is none. */
Id variable_at_binding(const Module *module, Binding binding, Id except);

/* Whether an instruction is an OpExtInst of a set whose name starts with `prefix`. */
bool is_extended(const Module *module, Handle handle, const char *prefix);
/* Lines, debug information and other instructions that a consumer may drop. */
bool is_non_semantic(const Module *module, Handle handle);

#endif
