#include "fuzz/minimize/reduce/unchecked_rules.h"

#include "fuzz/minimize/reduce/sweep.h"
#include "ir/declarations.h"
#include "ir/pointers.h"
#include "ir/types.h"

static bool has_same_shape(const Module *edited, Id now, const Module *original, Id before) {
  const TypeInfo a = type_info(edited, type_of(edited, now));
  const TypeInfo b = type_info(original, type_of(original, before));
  if (!b.numeric.kind) return !a.numeric.kind && a.size == b.size;
  return is_same_numeric(a.numeric, b.numeric) ||
         is_same_numeric(with_other_sign(a.numeric), b.numeric);
}

/* SPIRV-Tools 2023.1 takes any types for the operation inside an OpSpecConstantOp. */
static bool keeps_its_types(const Module *edited, const Module *original, Handle handle) {
  const Operands operands = operands_at(edited, handle);
  bool kept =
      has_same_shape(edited, result_at(edited, handle), original, result_at(original, handle));
  for (uint32_t i = 0; kept && i < operands.count; i++) {
    kept = !operands.items[i].is_id || has_same_shape(edited, operands.items[i].word, original,
                                                      operand_at(original, handle, i));
  }
  return kept;
}

/* Older validators take nearly any bits. Relaxed is right wherever they take that, unless it
 * leaves a failed exchange with a stronger order than one that succeeds. */
static bool keeps_its_semantics(const Module *edited, const Module *original, Handle handle) {
  const SpvOp opcode = opcode_at(original, handle);
  const uint32_t first = opcode == SpvOpMemoryBarrier ? 1 : 2;
  const uint32_t last = first + (opcode == SpvOpAtomicCompareExchange);
  for (uint32_t i = first; i <= last; i++) {
    const Id now = operand_at(edited, handle, i);
    const Id before = operand_at(original, handle, i);
    const uint32_t bits = operand_of(edited, now, 0);
    if (opcode_of(original, before) == SpvOpConstant &&
        (opcode_of(edited, now) != SpvOpConstant ||
         (bits && bits != operand_of(original, before, 0)))) {
      return false;
    }
  }
  return operand_of(edited, operand_at(edited, handle, first), 0) ||
         !operand_of(edited, operand_at(edited, handle, last), 0);
}

/* Nothing could supply such an input. */
static bool is_bare_input(const Module *module, Handle handle) {
  const Id id = result_at(module, handle);
  return operand_at(module, handle, 0) == SpvStorageClassInput &&
         !has_decoration(module, id, SpvDecorationBuiltIn) &&
         !has_decoration(module, id, SpvDecorationLocation) &&
         !has_member_decoration(module, pointee_of(module, id), ANY_MEMBER, ANY_DECORATION);
}

/* SPIRV-Tools 2023.1 asks for a binding only where it sees an entry point use the variable. */
static bool is_unbound_resource(const Module *module, Handle variable) {
  const SpvStorageClass storage = operand_at(module, variable, 0);
  const Id id = result_at(module, variable);
  return (storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
          storage == SpvStorageClassStorageBuffer) &&
         !(has_decoration(module, id, SpvDecorationDescriptorSet) &&
           has_decoration(module, id, SpvDecorationBinding));
}

/* A runtime array needs a stride, and the struct that ends in it must be a block. */
static bool has_bare_runtime_array(const Module *module, Handle structure) {
  const Id id = result_at(module, structure);
  const Operands members = operands_at(module, structure);
  const Id last = members.count ? members.items[members.count - 1].word : 0;
  return opcode_of(module, last) == SpvOpTypeRuntimeArray &&
         !(has_decoration(module, last, SpvDecorationArrayStride) &&
           (has_decoration(module, id, SpvDecorationBlock) ||
            has_decoration(module, id, SpvDecorationBufferBlock)));
}

/* A member that has an offset needs a matrix's layout even if the matrix is inside an array. */
static bool has_bare_matrix(const Module *module, Handle structure) {
  const Id id = result_at(module, structure);
  for (uint32_t i = 0; i < operands_at(module, structure).count; i++) {
    Id type = operand_at(module, structure, i);
    while (is_array_type(module, type)) type = operand_of(module, type, 0);
    if (opcode_of(module, type) == SpvOpTypeMatrix &&
        has_member_decoration(module, id, i, SpvDecorationOffset) &&
        !(has_member_decoration(module, id, i, SpvDecorationMatrixStride) &&
          (has_member_decoration(module, id, i, SpvDecorationColMajor) ||
           has_member_decoration(module, id, i, SpvDecorationRowMajor)))) {
      return true;
    }
  }
  return false;
}

/* SPIRV-Tools 2023.1 asks for a layout only behind a variable, and a physical pointer has none. */
static bool lacks_layout(const Module *module, Id type) {
  if (is_array_type(module, type)) {
    return !has_decoration(module, type, SpvDecorationArrayStride) ||
           lacks_layout(module, member_type(module, type, 0));
  }
  if (opcode_of(module, type) != SpvOpTypeStruct) return false;
  for (uint32_t i = 0; i < member_count(module, type); i++) {
    if (!has_member_decoration(module, type, i, SpvDecorationOffset) ||
        lacks_layout(module, member_type(module, type, i))) {
      return true;
    }
  }
  return false;
}

/* SPIRV-Tools 2023.1 asks only compute shaders for one. */
static bool lacks_workgroup_size(const Module *module, Handle entry_point) {
  const SpvExecutionModel model = operand_at(module, entry_point, 0);
  if (model != SpvExecutionModelTaskEXT && model != SpvExecutionModelMeshEXT &&
      model != SpvExecutionModelTaskNV && model != SpvExecutionModelMeshNV) {
    return false;
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_EXECUTION_MODES) {
    const SpvExecutionMode mode = operand_at(module, handle, 1);
    if (operand_at(module, handle, 0) == operand_at(module, entry_point, 1) &&
        (mode == SpvExecutionModeLocalSize || mode == SpvExecutionModeLocalSizeId)) {
      return false;
    }
  }
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (is_workgroup_size(module, handle)) return false;
  }
  return true;
}

/* Of the three constants from operand `first` on. A null or undefined one has no operand, and so
 * counts as 0. */
static bool has_empty_dimension(const Module *module, Handle handle, uint32_t first) {
  for (uint32_t i = first; i < first + 3; i++) {
    if (!operand_of(module, operand_at(module, handle, i), 0)) return true;
  }
  return false;
}

static bool lacks_level_of_detail(const Module *module, Handle handle, uint32_t mask) {
  return !(operand_at(module, handle, mask) & (SpvImageOperandsLodMask | SpvImageOperandsGradMask));
}

/* Of an OpSpecConstantOp: whether its indices lead to a part of the type that it takes or gives. */
static bool misses_its_part(const Module *module, Handle handle) {
  const SpvOp opcode = operand_at(module, handle, 0);
  const bool inserts = opcode == SpvOpCompositeInsert;
  if (!inserts && opcode != SpvOpCompositeExtract) return false;
  Id type = type_of(module, operand_at(module, handle, inserts ? 2 : 1));
  for (uint32_t i = inserts ? 3 : 2; type && i < operands_at(module, handle).count; i++) {
    const uint32_t index = operand_at(module, handle, i);
    const uint32_t count = member_count(module, type);
    type = count && index >= count ? 0 : member_type(module, type, index);
  }
  return type !=
         (inserts ? type_of(module, operand_at(module, handle, 1)) : type_at(module, handle));
}

/* Only a physical pointer has bits, where a shader has any. */
static bool casts_logical_pointer(const Module *module, Handle handle) {
  const Id operand = operand_at(module, handle, 0);
  return opcode_of(module, type_of(module, operand)) == SpvOpTypePointer &&
         storage_of(module, operand) != SpvStorageClassPhysicalStorageBuffer &&
         has_capability(module, SpvCapabilityShader);
}

static bool breaks_a_rule(const Module *module, Handle handle) {
  switch (opcode_at(module, handle)) {
    case SpvOpVariable: return is_unbound_resource(module, handle);
    case SpvOpTypePointer:
      return operand_at(module, handle, 0) == SpvStorageClassPhysicalStorageBuffer &&
             lacks_layout(module, operand_at(module, handle, 1));
    case SpvOpTypeStruct:
      return has_bare_runtime_array(module, handle) || has_bare_matrix(module, handle);
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleProjExplicitLod: return lacks_level_of_detail(module, handle, 2);
    case SpvOpImageSampleDrefExplicitLod:
    case SpvOpImageSampleProjDrefExplicitLod: return lacks_level_of_detail(module, handle, 3);
    case SpvOpSpecConstantOp: return misses_its_part(module, handle);
    case SpvOpBitcast:
    case SpvOpConvertPtrToU: return casts_logical_pointer(module, handle);
    case SpvOpEntryPoint: return lacks_workgroup_size(module, handle);
    case SpvOpExecutionModeId:
      return operand_at(module, handle, 1) == SpvExecutionModeLocalSizeId &&
             has_empty_dimension(module, handle, 2);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
      return has_empty_dimension(module, handle, 0) && is_workgroup_size(module, handle);
    default: return false;
  }
}

bool keeps_unchecked_rules(const Module *edited, const Module *original) {
  FOR_EACH_IN_MODULE (handle, original) {
    const SpvOp opcode = opcode_at(original, handle);
    if (is_removed(edited, handle) || opcode_at(edited, handle) != opcode) continue;
    if (breaks_a_rule(edited, handle) && !breaks_a_rule(original, handle)) return false;
    if (opcode == SpvOpSpecConstantOp && !keeps_its_types(edited, original, handle)) return false;
    if (opcode == SpvOpVariable && is_bare_input(edited, handle) &&
        has_decoration(original, result_at(original, handle), SpvDecorationBuiltIn)) {
      return false;
    }
    if ((is_atomic(opcode) || opcode == SpvOpMemoryBarrier || opcode == SpvOpControlBarrier) &&
        !keeps_its_semantics(edited, original, handle)) {
      return false;
    }
  }
  return true;
}
