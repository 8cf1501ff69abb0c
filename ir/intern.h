/* Types and constants, found in the module or else added to it. What is decorated, a
 * specialization constant, or marked unshared is never handed out. The caller has checked that
 * the module allows what it asks for (is_usable). */
#ifndef SPVMORPH_IR_INTERN_H
#define SPVMORPH_IR_INTERN_H

#include "ir/types.h"

Id intern_type(Module *module, SpvOp opcode, Operands operands);
Id intern_numeric(Module *module, Numeric numeric);
Id intern_pointer(Module *module, SpvStorageClass storage, Id pointee);
Id intern_array(Module *module, Id element, uint32_t length);

/* A vector gets the bits in every component. */
Id intern_constant(Module *module, Numeric numeric, uint64_t bits);
Id intern_null(Module *module, Id type);

static inline Id intern_u32(Module *module, uint32_t value) {
  return intern_constant(module, U32, value);
}

/* An integer constant, or a vector or small array of them, can be declared with the same bits
 * and the other signedness. */
bool exists_with_other_sign(const Module *module, Id constant);
Id intern_with_other_sign(Module *module, Id constant);

/* Always a new declaration, for types that are about to be decorated and for variables. */
Id declare_global(Module *module, SpvOp opcode, Id type, Operands operands);

#endif
