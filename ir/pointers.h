/* Where a pointer comes from. */
#ifndef SPVMORPH_IR_POINTERS_H
#define SPVMORPH_IR_POINTERS_H

#include "ir/opcodes.h"

enum { MAX_PATH = 16 };
#define UNKNOWN_INDEX UINT32_MAX

/* The way from a composite to one of its parts. */
typedef struct {
  uint32_t length;
  uint32_t index[MAX_PATH];
} Path;

/* A part of a value, or of what a pointer points to. */
typedef struct {
  Id object;
  Path path;
} Part;

bool is_exact_path(const Path *path);
/* Whether `path` surely lies within `prefix`. */
bool path_starts_with(const Path *path, const Path *prefix);
bool paths_may_overlap(const Path *a, const Path *b);
/* Orders by object and then by path, as strcmp does. */
int compare_parts(const Part *a, const Part *b);
/* A key for a Map, which is never 0. */
uint64_t hash_part(const Part *part, uint32_t salt);

static inline bool is_access_chain(SpvOp opcode) {
  return opcode == SpvOpAccessChain || opcode == SpvOpInBoundsAccessChain;
}

/* The pointer that an access chain or a copy is made from; 0 for any other pointer. */
Id pointer_source(const Module *module, Id pointer);
/* Follows pointer_source to its end: usually a variable or a parameter, but it may be a phi, a
 * loaded pointer or the like. */
Id pointer_root(const Module *module, Id pointer);

static inline bool is_atomic(SpvOp opcode) { return has_trait(opcode, TRAIT_ATOMIC); }

static inline bool is_plain_access(SpvOp opcode) {
  return opcode == SpvOpLoad || opcode == SpvOpStore;
}

static inline bool is_access(SpvOp opcode) { return is_plain_access(opcode) || is_atomic(opcode); }

/* Whether an instruction that has a pointer as this operand neither writes through it, nor hands
 * it on other than as pointer_source can see. */
bool only_reads(const Module *module, Handle user, uint32_t index);

/* A StorageBuffer variable, or a Uniform one whose type is a BufferBlock or an array of them. */
bool is_storage_buffer(const Module *module, Id variable);
/* A variable that stands for an array of descriptors, not for an array in memory. */
bool is_descriptor_array(const Module *module, Id variable);
/* An index into one must be uniform, and may be anywhere that the array is passed to. */
bool has_descriptor_array(const Module *module);

/* The capabilities for indexing an array of descriptors with something other than a constant. */
typedef struct {
  SpvCapability dynamic, non_uniform;
} Indexing;

/* Null unless the pointer is to an array of descriptors of a type that has such capabilities. */
const Indexing *descriptor_indexing(const Module *module, Id pointer);

#endif
