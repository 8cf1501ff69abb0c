/* The scopes and memory semantics that old and new validators both accept. */
#ifndef SPVMORPH_TRANSFORMS_ATOMICS_MEMORY_MODEL_H
#define SPVMORPH_TRANSFORMS_ATOMICS_MEMORY_MODEL_H

#include "base/random.h"
#include "ir/module.h"

bool is_legal_scope(const Module *module, Id function, uint32_t scope);
/* Legal, and on every device: Vulkan promises subgroup operations, which a barrier of Subgroup
 * scope is, only to compute shaders. */
bool is_portable_scope(const Module *module, Id function, uint32_t scope);
/* Whether the scope holds every invocation that can reach memory of this storage class. */
bool scope_covers(uint32_t scope, SpvStorageClass storage);
/* Whether `outer` surely holds every invocation that `inner` does. */
bool scope_includes(uint64_t outer, uint64_t inner);

/* For compare-exchange this judges the Equal semantics. */
bool is_legal_semantics(const Module *module, SpvOp opcode, uint32_t scope, uint32_t semantics);
bool is_legal_unequal_semantics(const Module *module, uint32_t scope, uint32_t equal,
                                uint32_t unequal);

bool semantics_acquire(uint32_t semantics);
bool semantics_release(uint32_t semantics);
/* The weakest semantics that promise all that either does. */
uint32_t joined_semantics(uint32_t a, uint32_t b);
/* What the semantics of a read-modify-write ask of its read. */
uint32_t reading_semantics(uint32_t semantics);

bool allows_control_barriers(const Module *module, Id function);
bool is_portable_execution_scope(const Module *module, Id function, uint32_t scope);
bool is_legal_barrier_semantics(const Module *module, SpvOp opcode, uint32_t scope,
                                uint32_t semantics);

/* These can give every legal value, among others. */
uint32_t random_scope(Random *random);
uint32_t random_semantics(Random *random);

#endif
