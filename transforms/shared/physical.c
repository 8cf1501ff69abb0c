#include "transforms/shared/physical.h"

#include "ir/declarations.h"
#include "ir/intern.h"

enum { POINTER_SIZE = 8 };

bool may_make_physical_pointers(const Module *module) {
  return has_capability(module, SpvCapabilityPhysicalStorageBufferAddresses) &&
         !has_capability(module, SpvCapabilityAddresses) &&
         (module->version >= SPIRV_VERSION(1, 5) ||
          has_extension(module, "SPV_KHR_physical_storage_buffer"));
}

/* Types. */

static void use_physical_addressing(Module *module) {
  module_set_operand(module, section_start(module, SECTION_MEMORY_MODEL), 0,
                     SpvAddressingModelPhysicalStorageBuffer64);
}

static void set_stride(Module *module, Id type, uint32_t stride) {
  if (stride) decorate(module, type, SpvDecorationArrayStride, OPERANDS(LITERAL(stride)));
}

Id intern_strided_pointer(Module *module, SpvStorageClass storage, Id pointee, uint32_t stride) {
  if (storage == SpvStorageClassPhysicalStorageBuffer) use_physical_addressing(module);
  if (!stride) return intern_pointer(module, storage, pointee);
  const Operands operands = OPERANDS(LITERAL(storage), ID(pointee));
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    const Id id = result_at(module, handle);
    uint32_t found = 0;
    if (opcode_at(module, handle) == SpvOpTypePointer && has_operands(module, handle, operands) &&
        find_decoration(module, id, WHOLE, SpvDecorationArrayStride, &found) && found == stride) {
      return id;
    }
  }
  const Id type = declare_global(module, SpvOpTypePointer, 0, operands);
  set_stride(module, type, stride);
  return type;
}

Id announce_pointer(Module *module) {
  const Id type = module_fresh_id(module);
  use_physical_addressing(module);
  module_append(module, SECTION_GLOBALS, SpvOpTypeForwardPointer, 0, 0,
                OPERANDS(ID(type), LITERAL(SpvStorageClassPhysicalStorageBuffer)));
  return type;
}

void define_pointer(Module *module, Id announced, Id pointee, uint32_t stride) {
  module_append(module, SECTION_GLOBALS, SpvOpTypePointer, 0, announced,
                OPERANDS(LITERAL(SpvStorageClassPhysicalStorageBuffer), ID(pointee)));
  set_stride(module, announced, stride);
}

static Id innermost_element(const Module *module, Id type) {
  while (is_array_type(module, type)) type = member_type(module, type, 0);
  return type;
}

void declare_aliasing(Module *module, Id id) {
  if (is_physical(module, id)) {
    decorate(module, id, SpvDecorationAliased, NO_OPERANDS);
  } else if (is_pointer(module, id) &&
             is_physical_type(module, innermost_element(module, pointee_of(module, id)))) {
    decorate(module, id, SpvDecorationAliasedPointer, NO_OPERANDS);
  }
}

/* Layouts. */

static uint32_t round_up(uint32_t size, uint32_t unit) { return (size + unit - 1) / unit * unit; }

/* Puts a member after the others, and returns its offset. */
static uint32_t append_member(const Module *module, Extent *whole, Id type) {
  const Extent member = extent_of(module, type);
  const uint32_t offset = round_up(whole->size, member.alignment);
  *whole = (Extent){offset + member.size, MAX(whole->alignment, member.alignment)};
  return offset;
}

Extent extent_of(const Module *module, Id type) {
  const Numeric numeric = type_info(module, type).numeric;
  if (numeric.kind) {
    const uint32_t bytes = numeric.kind == BOOLEAN ? 4 : numeric.width / 8;
    return (Extent){bytes * numeric.components, type_info(module, type).size};
  }
  const uint32_t count = member_count(module, type);
  if (opcode_of(module, type) == SpvOpTypeStruct) {
    Extent whole = {0, 4};
    for (uint32_t i = 0; i < count; i++) {
      append_member(module, &whole, member_type(module, type, i));
    }
    return (Extent){round_up(MAX(whole.size, 1U), whole.alignment), whole.alignment};
  }
  /* A pointer may have been announced only. */
  if (!member_type(module, type, 0)) return (Extent){POINTER_SIZE, POINTER_SIZE};
  const Extent element = extent_of(module, member_type(module, type, 0));
  return (Extent){round_up(element.size, element.alignment) * count, element.alignment};
}

uint32_t stride_of(const Module *module, Id type) {
  const Extent extent = extent_of(module, type);
  return round_up(extent.size, extent.alignment);
}

bool can_lay_out(const Module *module, Id type) {
  const uint32_t width = type_info(module, type).numeric.width;
  if (width == 8) return has_capability(module, SpvCapabilityStorageBuffer8BitAccess);
  if (width == 16) return has_capability(module, SpvCapabilityStorageBuffer16BitAccess);
  if (width) return width >= 32;
  const uint32_t count = member_count(module, type);
  for (uint32_t i = 0; i < (is_array_type(module, type) ? 1 : count); i++) {
    if (!can_lay_out(module, member_type(module, type, i))) return false;
  }
  return opcode_of(module, type) != SpvOpTypePointer || is_physical_type(module, type);
}

Id declare_laid_out_struct(Module *module, Operands members) {
  const Id type = declare_global(module, SpvOpTypeStruct, 0, members);
  Extent whole = {0};
  for (uint32_t i = 0; i < members.count; i++) {
    const Id member = members.items[i].word;
    decorate_member(module, type, i, SpvDecorationOffset, append_member(module, &whole, member));
    const Id matrix = innermost_element(module, member);
    if (opcode_of(module, matrix) != SpvOpTypeMatrix) continue;
    decorate_member(module, type, i, SpvDecorationMatrixStride,
                    stride_of(module, member_type(module, matrix, 0)));
    module_append(module, SECTION_ANNOTATIONS, SpvOpMemberDecorate, 0, 0,
                  OPERANDS(ID(type), LITERAL(i), LITERAL(SpvDecorationColMajor)));
  }
  return type;
}

Id lay_out_type(Module *module, Id type, Map *twins) {
  const SpvOp opcode = opcode_of(module, type);
  Id twin = map_get(twins, type);
  if (twin || (opcode != SpvOpTypeArray && opcode != SpvOpTypeStruct)) return twin ? twin : type;
  OperandList parts = {0};
  const Operands operands = operands_at(module, definition_of(module, type));
  ARRAY_COPY(parts, operands);
  /* An array's length comes back as it is. */
  FOR_EACH (Operand, part, parts) part->word = lay_out_type(module, part->word, twins);
  if (opcode == SpvOpTypeStruct) {
    twin = declare_laid_out_struct(module, (Operands){parts.items, parts.count});
  } else {
    twin = declare_global(module, opcode, 0, (Operands){parts.items, parts.count});
    set_stride(module, twin, stride_of(module, member_type(module, type, 0)));
  }
  ARRAY_FREE(parts);
  map_put(twins, type, twin);
  return twin;
}

/* Addresses and accesses. */

Id build_address_of(Builder *builder, Id pointer, Numeric address) {
  return build(builder, address.components == 1 ? SpvOpConvertPtrToU : SpvOpBitcast,
               intern_numeric(builder->module, address), OPERANDS(ID(pointer)));
}

Id build_pointer_at(Builder *builder, Id type, Id address) {
  const bool is_wide = numeric_of(builder->module, address).components == 1;
  return build(builder, is_wide ? SpvOpConvertUToPtr : SpvOpBitcast, type, OPERANDS(ID(address)));
}

Id build_aligned_load(Builder *builder, Id pointer) {
  const Id type = pointee_of(builder->module, pointer);
  return build(builder, SpvOpLoad, type,
               OPERANDS(ID(pointer), LITERAL(SpvMemoryAccessAlignedMask),
                        LITERAL(extent_of(builder->module, type).alignment)));
}

void build_aligned_store(Builder *builder, Id pointer, Id value) {
  const Extent extent = extent_of(builder->module, pointee_of(builder->module, pointer));
  build(builder, SpvOpStore, 0,
        OPERANDS(ID(pointer), ID(value), LITERAL(SpvMemoryAccessAlignedMask),
                 LITERAL(extent.alignment)));
}
