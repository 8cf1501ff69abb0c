#include "ir/need_rules.h"

#include "ir/declarations.h"
#include "ir/pointer_targets.h"
#include "ir/types.h"

/* Images and descriptors. */

enum { IMAGE_DIMENSION = 1, IMAGE_ARRAYED = 3, IMAGE_MULTISAMPLED, IMAGE_SAMPLED, IMAGE_FORMAT };

static bool lacks_format(const Module *module, Id image) {
  return operand_of(module, image, IMAGE_FORMAT) == SpvImageFormatUnknown &&
         operand_of(module, image, IMAGE_DIMENSION) != SpvDimSubpassData &&
         has_capability(module, SpvCapabilityShader);
}

static void check_image_type(Scan *scan) {
  const Module *module = scan->module;
  if (!has_capability(module, SpvCapabilityShader)) return;
  const uint32_t dimension = operand(scan, IMAGE_DIMENSION);
  const bool arrayed = operand(scan, IMAGE_ARRAYED);
  const Numeric texel = type_info(module, operand(scan, 0)).numeric;
  if (is_integer(texel) && texel.width == 64) {
    need(scan, NEED_UNCHECKED, SpvCapabilityInt64ImageEXT, "an image of 64-bit integers");
  }
  if (dimension == SpvDimCube && arrayed) {
    need(scan, NEED_UNCHECKED, SpvCapabilitySampledCubeArray, "a cube array");
  }
  if (operand(scan, IMAGE_SAMPLED) == 1) return;
  /* With 0, whether it is a storage image is known only at run time. */
  const Certainty certainty = operand(scan, IMAGE_SAMPLED) ? NEED_UNCHECKED : NEED_POSSIBLE;
  const char *cause = "a storage image of this shape";
  if (dimension == SpvDim1D) need(scan, certainty, SpvCapabilityImage1D, cause);
  if (dimension == SpvDimRect) need(scan, certainty, SpvCapabilityImageRect, cause);
  if (dimension == SpvDimBuffer) need(scan, certainty, SpvCapabilityImageBuffer, cause);
  if (dimension == SpvDimCube && arrayed) need(scan, certainty, SpvCapabilityImageCubeArray, cause);
  if (operand(scan, IMAGE_MULTISAMPLED)) {
    const Certainty level = dimension == SpvDimSubpassData ? NEED_POSSIBLE : certainty;
    need(scan, level, SpvCapabilityStorageImageMultisample, cause);
    if (arrayed) need(scan, level, SpvCapabilityImageMSArray, cause);
  }
  if (lacks_format(module, result_at(module, scan->handle))) {
    cause = "a storage image without a format";
    need(scan, NEED_POSSIBLE, SpvCapabilityStorageImageReadWithoutFormat, cause);
    need(scan, NEED_POSSIBLE, SpvCapabilityStorageImageWriteWithoutFormat, cause);
  }
}

static void check_image_access(Scan *scan, SpvCapability capability) {
  if (!lacks_format(scan->module, type_of(scan->module, operand(scan, 0)))) return;
  need(scan, NEED_UNCHECKED, capability, "an access to an image without a format");
}

static void check_descriptor_array(Scan *scan, Id pointer) {
  const Module *module = scan->module;
  if (is_descriptor_array(module, pointer) &&
      opcode_of(module, pointee_of(module, pointer)) == SpvOpTypeRuntimeArray) {
    need(scan, NEED_UNCHECKED, SpvCapabilityRuntimeDescriptorArray, "an unsized descriptor array");
  }
  const Indexing *indexing = descriptor_indexing(module, pointer);
  if (!indexing) return;
  /* No analysis can tell whether an index is dynamically uniform. */
  need(scan, NEED_POSSIBLE, indexing->dynamic, "an array of descriptors");
  need(scan, NEED_POSSIBLE, indexing->non_uniform, "an array of descriptors");
}

static void check_descriptor_index(Scan *scan) {
  const Module *module = scan->module;
  const Id base = operand(scan, 0);
  const Id root = pointer_root(module, base);
  const Id index = operand(scan, 1);
  const bool whole = type_of(module, root) == type_of(module, base);
  const Indexing *indexing = descriptor_indexing(module, whole ? root : base);
  if (!indexing || !index || is_global(module, index)) return;
  const bool varies =
      has_decoration(module, index, SpvDecorationNonUniform) ||
      has_decoration(module, result_at(module, scan->handle), SpvDecorationNonUniform);
  need(scan, NEED_UNCHECKED, varies ? indexing->non_uniform : indexing->dynamic,
       "a computed index into an array of descriptors");
  need(scan, NEED_POSSIBLE, varies ? indexing->dynamic : indexing->non_uniform,
       "an array of descriptors");
}

/* Pointers and built-ins. */

static void need_variable_pointers(Scan *scan, Certainty certainty, Id type) {
  const Module *module = scan->module;
  const SpvStorageClass storage = operand_of(module, type, 0);
  if (opcode_of(module, type) != SpvOpTypePointer ||
      storage == SpvStorageClassPhysicalStorageBuffer ||
      has_capability(module, SpvCapabilityAddresses)) {
    return;
  }
  const bool buffer = storage == SpvStorageClassStorageBuffer;
  need(scan, buffer || storage == SpvStorageClassWorkgroup ? certainty : NEED_POSSIBLE,
       buffer ? SpvCapabilityVariablePointersStorageBuffer : SpvCapabilityVariablePointers,
       "a variable pointer");
  /* Older validators take either capability to allow any storage class. */
  need(scan, NEED_POSSIBLE, SpvCapabilityVariablePointersStorageBuffer, "a variable pointer");
}

static void check_arguments(Scan *scan) {
  const Module *module = scan->module;
  for (uint32_t i = 1; i < operands_at(module, scan->handle).count; i++) {
    const SpvOp source = opcode_of(module, operand(scan, i));
    if (source != SpvOpVariable && source != SpvOpFunctionParameter) {
      need_variable_pointers(scan, NEED_UNCHECKED, type_of(module, operand(scan, i)));
    }
  }
}

/* VariablePointersStorageBuffer allows a choice only within one buffer. */
static void check_choice_of_buffer(Scan *scan, Id pointer) {
  PointerTargets targets = find_pointer_targets(scan->module, pointer);
  if (!is_within_one_variable(&targets)) {
    need(scan, targets.complete ? NEED_UNCHECKED : NEED_POSSIBLE, SpvCapabilityVariablePointers,
         "a choice between buffers");
  }
  pointer_targets_free(&targets);
}

static void check_pointer_result(Scan *scan, SpvOp opcode, Id result) {
  const Module *module = scan->module;
  check_descriptor_array(scan, result);
  if (is_access_chain(opcode) || opcode == SpvOpCopyObject || opcode == SpvOpVariable ||
      opcode == SpvOpImageTexelPointer ||
      (opcode == SpvOpFunctionParameter &&
       storage_of(module, result) != SpvStorageClassStorageBuffer)) {
    return;
  }
  /* An extension may have its own ways to make a pointer. */
  const bool core = opcode <= SpvOpPtrDiff;
  need_variable_pointers(scan, core ? NEED_UNCHECKED : NEED_POSSIBLE, type_of(module, result));
  if ((opcode == SpvOpSelect || opcode == SpvOpPhi || opcode == SpvOpLoad) &&
      storage_of(module, result) == SpvStorageClassStorageBuffer) {
    check_choice_of_buffer(scan, result);
  }
}

static void check_built_in(Scan *scan, Id id, uint32_t member) {
  uint32_t built_in = 0;
  find_decoration(scan->module, id, member, SpvDecorationBuiltIn, &built_in);
  if (built_in != SpvBuiltInClipDistance && built_in != SpvBuiltInCullDistance) return;
  need(scan, NEED_UNCHECKED,
       built_in == SpvBuiltInClipDistance ? SpvCapabilityClipDistance : SpvCapabilityCullDistance,
       "a use of the built-in");
}

static void check_chain_for_built_ins(Scan *scan) {
  const Module *module = scan->module;
  check_built_in(scan, operand(scan, 0), WHOLE);
  Id type = pointee_of(module, operand(scan, 0));
  for (uint32_t i = 1; i < operands_at(module, scan->handle).count; i++) {
    uint64_t member = 0;
    constant_bits(module, operand(scan, i), &member);
    if (opcode_of(module, type) == SpvOpTypeStruct) check_built_in(scan, type, (uint32_t)member);
    type = member_type(module, type, (uint32_t)member);
  }
}

static void check_aggregate_type(Scan *scan) {
  FOR_EACH_ID_OPERAND (id, scan->module, scan->handle) {
    need_variable_pointers(scan, NEED_POSSIBLE, id);
  }
}

static void check_opcode(Scan *scan, SpvOp opcode) {
  switch (opcode) {
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeStruct: check_aggregate_type(scan); break;
    case SpvOpTypePointer: need_variable_pointers(scan, NEED_POSSIBLE, operand(scan, 1)); break;
    case SpvOpTypeImage: check_image_type(scan); break;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
      check_image_access(scan, SpvCapabilityStorageImageReadWithoutFormat);
      break;
    case SpvOpImageWrite:
      check_image_access(scan, SpvCapabilityStorageImageWriteWithoutFormat);
      break;
    case SpvOpImageGather:
    case SpvOpImageDrefGather:
    case SpvOpImageSparseGather:
    case SpvOpImageSparseDrefGather:
      if (!operand(scan, 3)) break;
      need(scan, NEED_POSSIBLE, SpvCapabilityImageGatherExtended, "a gather with image operands");
      break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
      check_descriptor_index(scan);
      check_chain_for_built_ins(scan);
      break;
    case SpvOpLoad:
    case SpvOpStore: check_built_in(scan, operand(scan, 0), WHOLE); break;
    case SpvOpFunctionCall: check_arguments(scan); break;
    case SpvOpReturnValue:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
      need_variable_pointers(scan, NEED_UNCHECKED, type_of(scan->module, operand(scan, 0)));
      break;
    default: break;
  }
}

void add_needs_beyond_grammar(const Module *module, Needs *needs) {
  Scan scan = {module, needs};
  ARRAY_RESIZE(scan.narrow, module->definitions.count);
  FOR_EACH_IN_MODULE (handle, module) {
    const SpvOp opcode = opcode_at(module, handle);
    const Id result = result_at(module, handle);
    scan.handle = handle;
    check_opcode(&scan, opcode);
    check_widths(&scan);
    if (is_pointer(module, result)) check_pointer_result(&scan, opcode, result);
    /* The grammar would be content with the capabilities for clusters and for ballots together. */
    if (is_between(opcode, SpvOpGroupNonUniformIAdd, SpvOpGroupNonUniformLogicalXor) &&
        operand(&scan, 1) <= SpvGroupOperationExclusiveScan) {
      need(&scan, NEED_UNCHECKED, SpvCapabilityGroupNonUniformArithmetic, "a reduction or a scan");
    }
  }
  FOR_EACH_IN_MODULE (handle, module) {
    const Section section = instruction_at(module, handle)->section;
    scan.handle = handle;
    if (section == SECTION_DEBUG || section == SECTION_ANNOTATIONS) check_widths_of_targets(&scan);
  }
  ARRAY_FREE(scan.narrow);
}
