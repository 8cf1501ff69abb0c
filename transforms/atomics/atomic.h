/* An atomic instruction that a step adds: picking its parts, and building it. */
#ifndef SPVMORPH_TRANSFORMS_ATOMICS_ATOMIC_H
#define SPVMORPH_TRANSFORMS_ATOMICS_ATOMIC_H

#include "transforms/shared/address.h"

typedef struct {
  SpvOp opcode;
  Place place;
  Address address; /* For a texel, only its storage and numeric. */
  bool neutral;    /* Its operand is not picked: it is the one that leaves memory as it is. */
  uint32_t scope, semantics, unequal_semantics;
  Value data[2];
  uint32_t data_count;
} Atomic;

/* Whether an opcode suits the atomic's place and address. */
typedef bool AtomicTest(const Step *step, SpvOp opcode, const Atomic *atomic);

/* Picks one of the 13 read-modify-writes on integers. */
bool pick_rmw_opcode(Step *step, char **field, Atomic *atomic);
/* These need the opcode, the place and the address. */
bool pick_ordering(Step *step, Spvmorph__Scope *scope, uint32_t *semantics, Atomic *atomic);
/* It leaves alone the fields that the opcode has no use for, so those may be null. */
bool pick_operands(Step *step, Reference **value, Reference **comparator,
                   uint32_t *unequal_semantics, Atomic *atomic);

/* Opcode, ordering and operands, given the place and the address. It offers only the opcodes that
 * the module has for that type and memory. `accepts` may be null. */
bool pick_operation(Step *step, Spvmorph__AtomicOperation **field, AtomicTest *accepts,
                    Atomic *atomic);

/* Returns the result, if there is one. */
Id build_atomic_on(Step *step, Builder *builder, Id pointer, const Atomic *atomic);
/* A relaxed store of zero. */
void build_atomic_reset(Step *step, Builder *builder, Id pointer, uint32_t scope);
/* Builds the address too, and marks the result irrelevant. */
void build_atomic(Step *step, const Atomic *atomic);
/* Whether build_atomic would first store to the address. */
bool needs_own_store(const Step *step, const Atomic *atomic);

#endif
