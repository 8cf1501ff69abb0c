#include "ir/pointers.h"

#include "base/map.h"
#include "base/random.h"
#include "ir/declarations.h"
#include "ir/types.h"

bool is_exact_path(const Path *path) {
  for (uint32_t i = 0; i < path->length; i++) {
    if (path->index[i] == UNKNOWN_INDEX) return false;
  }
  return true;
}

bool path_starts_with(const Path *path, const Path *prefix) {
  if (path->length < prefix->length) return false;
  for (uint32_t i = 0; i < prefix->length; i++) {
    if (path->index[i] != prefix->index[i] || path->index[i] == UNKNOWN_INDEX) return false;
  }
  return true;
}

bool paths_may_overlap(const Path *a, const Path *b) {
  for (uint32_t i = 0; i < MIN(a->length, b->length); i++) {
    if (a->index[i] != b->index[i] && a->index[i] != UNKNOWN_INDEX &&
        b->index[i] != UNKNOWN_INDEX) {
      return false;
    }
  }
  return true;
}

static int compare_words(uint32_t a, uint32_t b) { return (a > b) - (a < b); }

int compare_parts(const Part *a, const Part *b) {
  int order = compare_words(a->object, b->object);
  for (uint32_t i = 0; !order && i < MIN(a->path.length, b->path.length); i++) {
    order = compare_words(a->path.index[i], b->path.index[i]);
  }
  return order ? order : compare_words(a->path.length, b->path.length);
}

uint64_t hash_part(const Part *part, uint32_t salt) {
  uint64_t hash = mix_bits(pair_key(salt, part->object));
  for (uint32_t i = 0; i < part->path.length; i++) {
    hash = mix_bits(hash ^ pair_key(i + 1, part->path.index[i]));
  }
  return hash | 1;
}

Id pointer_source(const Module *module, Id pointer) {
  const SpvOp opcode = opcode_of(module, pointer);
  if (!is_access_chain(opcode) && opcode != SpvOpCopyObject) return 0;
  return operand_of(module, pointer, 0);
}

Id pointer_root(const Module *module, Id pointer) {
  for (Id source = pointer; source; source = pointer_source(module, source)) pointer = source;
  return pointer;
}

bool only_reads(const Module *module, Handle user, uint32_t index) {
  const SpvOp opcode = opcode_at(module, user);
  return is_non_semantic(module, user) ||
         (index == 0 &&
          (opcode == SpvOpLoad || opcode == SpvOpAtomicLoad || opcode == SpvOpArrayLength ||
           opcode == SpvOpCopyObject || is_access_chain(opcode)));
}

bool is_storage_buffer(const Module *module, Id variable) {
  const SpvStorageClass storage = storage_of(module, variable);
  if (storage != SpvStorageClassUniform) return storage == SpvStorageClassStorageBuffer;
  Id block = pointee_of(module, variable);
  while (is_array_type(module, block)) block = member_type(module, block, 0);
  return has_decoration(module, block, SpvDecorationBufferBlock);
}

bool is_descriptor_array(const Module *module, Id variable) {
  const SpvStorageClass storage = storage_of(module, variable);
  return opcode_of(module, variable) == SpvOpVariable &&
         is_array_type(module, pointee_of(module, variable)) &&
         (storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
          storage == SpvStorageClassStorageBuffer);
}

#define INDEXING(name) \
  { SpvCapability##name##ArrayDynamicIndexing, SpvCapability##name##ArrayNonUniformIndexing }

const Indexing *descriptor_indexing(const Module *module, Id pointer) {
  /* The second of each pair is for storage. */
  static const Indexing buffers[] = {INDEXING(UniformBuffer), INDEXING(StorageBuffer)};
  static const Indexing images[] = {INDEXING(SampledImage), INDEXING(StorageImage)};
  static const Indexing texels[] = {INDEXING(UniformTexelBuffer), INDEXING(StorageTexelBuffer)};
  static const Indexing attachments = INDEXING(InputAttachment);
  const Id array = pointee_of(module, pointer);
  if (!is_array_type(module, array)) return NULL;
  if (storage_of(module, pointer) != SpvStorageClassUniformConstant) {
    return is_descriptor_array(module, pointer) ? &buffers[is_storage_buffer(module, pointer)]
                                                : NULL;
  }
  Id type = member_type(module, array, 0);
  if (opcode_of(module, type) == SpvOpTypeSampledImage) type = operand_of(module, type, 0);
  if (opcode_of(module, type) == SpvOpTypeSampler) return &images[0];
  if (opcode_of(module, type) != SpvOpTypeImage) return NULL;
  const uint32_t dimension = operand_of(module, type, 1);
  const bool storage = operand_of(module, type, 5) == 2;
  if (dimension == SpvDimSubpassData) return &attachments;
  return dimension == SpvDimBuffer ? &texels[storage] : &images[storage];
}

bool has_descriptor_array(const Module *module) {
  FOR_EACH_IN_SECTION (global, module, SECTION_GLOBALS) {
    if (is_descriptor_array(module, result_at(module, global))) return true;
  }
  return false;
}
