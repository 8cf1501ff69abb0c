#include "transforms/composites/handles.h"

#include "ir/builder.h"
#include "transforms/core/clone.h"

enum { MAX_DEPTH = 4 };

static bool may_vary(const Module *module, Id pointer) {
  const Indexing *indexing = descriptor_indexing(module, pointer_root(module, pointer));
  return has_capability(module, SpvCapabilityShaderNonUniform) &&
         (!indexing || has_capability(module, indexing->non_uniform));
}

/* Appends the instructions that make a handle from descriptors, each after its operands. False
 * unless they are all in the block. */
static bool gather_makers(const Module *module, Id id, Id block, HandleForm form, uint32_t depth,
                          Words *makers) {
  const Handle maker = definition_of(module, id);
  const SpvOp opcode = opcode_at(module, maker);
  if (block_at(module, maker) != block || depth == MAX_DEPTH) return false;
  if (opcode == SpvOpLoad) {
    const Id pointer = operand_at(module, maker, 0);
    if (storage_of(module, pointer) != SpvStorageClassUniformConstant ||
        (form == HANDLE_NON_UNIFORM && !may_vary(module, pointer))) {
      return false;
    }
  } else if (opcode == SpvOpSampledImage || opcode == SpvOpImage) {
    FOR_EACH_ID_OPERAND (part, module, maker) {
      if (!gather_makers(module, part, block, form, depth + 1, makers)) return false;
    }
  } else {
    return false;
  }
  if (!words_contain(makers, maker)) ARRAY_PUSH(*makers, maker);
  return true;
}

bool can_remake_handle(const Module *module, Handle access, HandleForm form) {
  const Id id = operand_at(module, access, 0);
  Words makers = {0};
  const bool found = gather_makers(module, id, block_at(module, access), form, 0, &makers);
  ARRAY_FREE(makers);
  return found && (form != HANDLE_RECOMBINED || (opcode_of(module, id) == SpvOpSampledImage &&
                                                 !has_decoration(module, id, ANY_DECORATION)));
}

static Id recombine(Builder *builder, Id sampled) {
  const Module *module = builder->module;
  const Id type = type_of(module, sampled);
  const Id image = build(builder, SpvOpImage, operand_of(module, type, 0), OPERANDS(ID(sampled)));
  return build(builder, SpvOpSampledImage, type,
               OPERANDS(ID(image), ID(operand_of(module, sampled, 1))));
}

static void mark_non_uniform(Module *module, Id id) {
  if (has_decoration(module, id, SpvDecorationNonUniform)) return;
  decorate(module, id, SpvDecorationNonUniform, NO_OPERANDS);
}

static Id reload(Step *step, Builder *builder, Id id, HandleForm form) {
  Module *module = step->module;
  Words makers = {0};
  Map ids = {0};
  gather_makers(module, id, block_at(module, builder->before), form, 0, &makers);
  FOR_EACH (const Handle, maker, makers) {
    if (form != HANDLE_THROUGH_COPY || opcode_at(module, *maker) != SpvOpLoad) continue;
    const Id pointer = operand_at(module, *maker, 0);
    const Id copy =
        build(builder, SpvOpCopyObject, type_of(module, pointer), OPERANDS(ID(pointer)));
    if (has_decoration(module, pointer, SpvDecorationNonUniform)) mark_non_uniform(module, copy);
    map_put(&ids, pointer, copy);
  }
  clone_instructions(step, &makers, builder->before, &ids);
  FOR_EACH (const Handle, maker, makers) {
    if (form == HANDLE_NON_UNIFORM) {
      mark_non_uniform(module, map_get(&ids, result_at(module, *maker)));
    }
  }
  const Id reloaded = map_get(&ids, id);
  ARRAY_FREE(makers);
  map_free(&ids);
  return reloaded;
}

void remake_handle(Step *step, Handle access, HandleForm form) {
  Builder builder = {step->module, access};
  const Id id = operand_at(step->module, access, 0);
  replace_operand(
      step->module, access, 0,
      form == HANDLE_RECOMBINED ? recombine(&builder, id) : reload(step, &builder, id, form));
}
