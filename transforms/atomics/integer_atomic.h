/* An integer atomic that the module has, and the operations that leave its memory as it is. */
#ifndef SPVMORPH_TRANSFORMS_ATOMICS_INTEGER_ATOMIC_H
#define SPVMORPH_TRANSFORMS_ATOMICS_INTEGER_ATOMIC_H

#include "transforms/core/pick.h"

typedef struct {
  Place place; /* Just before it. */
  SpvOp opcode;
  Id pointer, scope, semantics;
  Id value; /* 0 for a load, an increment and a decrement. Not for compare-exchange. */
  Id type;  /* The pointee. */
  Numeric numeric;
  uint32_t semantics_bits;
} IntegerAtomic;

bool pick_integer_atomic(Step *step, Reference **field, IntegerAtomic *atomic);

/* Whether it may be made to read and write its memory more often. */
bool may_access_more(const Step *step, const IntegerAtomic *atomic);

/* The operand that changes nothing, for compare-exchange and the opcodes from IAdd to Xor. */
uint64_t neutral_bits(SpvOp opcode, uint32_t width);

typedef struct {
  const char *name;
  SpvOp opcode;
} NeutralOperation;

/* `semantics` are those that the operation will have. */
const NeutralOperation *pick_neutral_operation(Step *step, char **field,
                                               const IntegerAtomic *atomic, uint32_t semantics);

enum { MAX_ATOMIC_OPERANDS = 6 };

/* The operands of the operation, on the atomic's pointer and with its scope. */
Operands neutral_operands(Module *module, const NeutralOperation *operation,
                          const IntegerAtomic *atomic, uint32_t semantics,
                          Operand storage[MAX_ATOMIC_OPERANDS]);

/* Whether an atomic with these semantics may be a compare-exchange that reads as strongly when it
 * fails. */
bool suits_compare_exchange(const Module *module, const IntegerAtomic *atomic, uint32_t semantics);

#endif
