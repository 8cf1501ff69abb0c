/* Memory that a step may access: a pointer, the indices of an access chain that the step makes
 * from it, and what the rules of SPIR-V and the facts say about the place that they lead to. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_ADDRESS_H
#define SPVMORPH_TRANSFORMS_SHARED_ADDRESS_H

#include "transforms/core/pick.h"

typedef struct {
  Id base; /* 0 for the scratch buffer, like `pointee` and `part.object`. */
  uint32_t index_count;
  Value indices[MAX_PATH];
  uint32_t bounds[MAX_PATH]; /* What each index is clamped to; 0 for none. */

  Part part; /* The root, and the whole path from it. */
  SpvStorageClass storage;
  Id pointee;
  Numeric numeric;
  bool is_buffer; /* In a storage buffer, of either form. */
  bool readable, writable, irrelevant;
  bool volatile_or_aliased;
  bool is_new_in_live_code; /* It was picked, and is not that of an access which is there. */
} Address;

/* Each of these gives the address of a pointer itself, or of one of its parts, and is false if a
 * step may not even mention that at the place. */
bool address_of_pointer(const Step *step, Place place, Id pointer, Address *address);
bool address_of_scratch(const Step *step, Place place, Address *address);
bool address_descend(const Step *step, Place place, Address *address, Value index);

/* How many parts the address has that an index is sure to find. */
uint32_t address_part_count(const Step *step, Place place, const Address *address);

/* Function or Private memory. */
static inline bool is_own_memory(const Address *address) {
  return address->storage == SpvStorageClassFunction || address->storage == SpvStorageClassPrivate;
}

/* Whether OpCopyMemory surely means a load and a store there. The layout of a matrix is not in its
 * type, so two of one type may be laid out differently. */
bool suits_copy_memory(const Module *module, const Address *address);

/* Whether an application that runs the seed must provide all that naming the memory asks for. */
bool is_supplied(const Step *step, Place place, const Address *address);

/* Whether an access is harmless at the place. */
bool may_load(const Step *step, Place place, const Address *address);
bool may_store(const Step *step, Place place, const Address *address);
bool may_load_atomically(const Step *step, Place place, const Address *address);
bool may_modify_atomically(const Step *step, Place place, const Address *address);

typedef bool AddressTest(const Step *step, Place place, const Address *address);
bool pick_address(Step *step, AddressMessage **field, Place place, AddressTest *accepts,
                  Address *address);
/* The same, of memory with this type; 0 is any. */
bool pick_address_of_type(Step *step, AddressMessage **field, Place place, AddressTest *accepts,
                          Id type, Address *address);

/* Returns the pointer, after making the chain if there are indices. */
Id build_address(Step *step, Builder *builder, const Address *address, SpvOp chain);
/* Loads, and records what the facts say about the result. */
Id build_load(Step *step, Builder *builder, const Address *address);

#endif
