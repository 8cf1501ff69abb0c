/* The scopes and memory semantics that old and new validators both accept on an atomic. */
#ifndef SPVMORPH_TRANSFORMS_ATOMICS_MEMORY_MODEL_H
#define SPVMORPH_TRANSFORMS_ATOMICS_MEMORY_MODEL_H

#include "base/random.h"
#include "ir/module.h"

bool is_legal_scope(const Module *module, Id function, uint32_t scope);
/* Whether the scope holds every invocation that can reach memory of this storage class. */
bool scope_covers(uint32_t scope, SpvStorageClass storage);

/* For compare-exchange this judges the Equal semantics. */
bool is_legal_semantics(const Module *module, SpvOp opcode, uint32_t scope, uint32_t semantics);
bool is_legal_unequal_semantics(const Module *module, uint32_t scope, uint32_t equal,
                                uint32_t unequal);

/* These can give every legal value, among others. */
uint32_t random_scope(Random *random);
uint32_t random_semantics(Random *random);

#endif
