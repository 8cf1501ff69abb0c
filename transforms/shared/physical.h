/* Physical pointers: their types, the layouts of what they point to, and their addresses. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_PHYSICAL_H
#define SPVMORPH_TRANSFORMS_SHARED_PHYSICAL_H

#include "base/map.h"
#include "ir/builder.h"
#include "ir/types.h"

#define WIDE_ADDRESS ((Numeric){UNSIGNED, 64, 1})
#define SPLIT_ADDRESS ((Numeric){UNSIGNED, 32, 2})

static inline bool is_physical_type(const Module *module, Id type) {
  return opcode_of(module, type) == SpvOpTypePointer &&
         operand_of(module, type, 0) == SpvStorageClassPhysicalStorageBuffer;
}

static inline bool is_physical(const Module *module, Id value) {
  return is_pointer(module, value) && is_physical_type(module, type_of(module, value));
}

/* Whether the module may have physical pointers, and convert them to and from SPLIT_ADDRESS. */
bool may_make_physical_pointers(const Module *module);

/* Types. The first physical one changes the module's addressing model. */

/* `stride` is what OpPtrAccessChain steps by, or 0 for none. */
Id intern_strided_pointer(Module *module, SpvStorageClass storage, Id pointee, uint32_t stride);
/* Announces a physical pointer to a struct, which the struct's members may then name. */
Id announce_pointer(Module *module);
void define_pointer(Module *module, Id announced, Id pointee, uint32_t stride);

/* Gives a new variable or parameter the decoration that it needs if it is or holds a physical
 * pointer: the one that promises nothing. */
void declare_aliasing(Module *module, Id id);

/* Layouts, by the rules of std430. */

typedef struct {
  uint32_t size, alignment;
} Extent;

Extent extent_of(const Module *module, Id type);
uint32_t stride_of(const Module *module, Id type);
/* Whether physical memory may hold the type. */
bool can_lay_out(const Module *module, Id type);
/* A type of the same shape, with a layout. `twins` remembers those that were declared. */
Id lay_out_type(Module *module, Id type, Map *twins);
/* Always a new struct, of members that have layouts. */
Id declare_laid_out_struct(Module *module, Operands members);

/* Addresses, which are WIDE_ADDRESS or SPLIT_ADDRESS. */

Id build_address_of(Builder *builder, Id pointer, Numeric address);
Id build_pointer_at(Builder *builder, Id type, Id address);

/* Accesses, with the alignment that they must state. */

Id build_aligned_load(Builder *builder, Id pointer);
void build_aligned_store(Builder *builder, Id pointer, Id value);

#endif
