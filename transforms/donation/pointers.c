/* A donor's physical and variable pointers, which only dead code keeps.
 *
 * What a physical pointer points to gets a layout of our own. A variable pointer comes to point to
 * Workgroup memory, which then holds the donor's buffers too. */
#include "ir/declarations.h"
#include "transforms/donation/import.h"
#include "transforms/shared/physical.h"
#include "transforms/shared/workgroup.h"

static bool declares_matrix(const Module *module) {
  FOR_EACH_IN_SECTION (handle, module, SECTION_GLOBALS) {
    if (opcode_at(module, handle) == SpvOpTypeMatrix) return true;
  }
  return false;
}

/* No variable pointer may lead into a matrix, which not every validator has checked. */
void choose_pointers(Import *import) {
  const Module *module = import->module;
  if (!import->keeps_types || import->live) return;
  import->keeps_physical_pointers = may_make_physical_pointers(module);
  import->keeps_variable_pointers =
      has_capability(import->donor, SpvCapabilityVariablePointersStorageBuffer) &&
      has_capability(module, SpvCapabilityVariablePointers) && import->has_workgroup &&
      can_add_workgroup_variable(import->step->variant) && !declares_matrix(import->donor);
}

/* Types. */

bool holds_pointer(const Module *module, Id type) {
  if (type_info(module, type).plain) return false;
  const uint32_t count = is_array_type(module, type) ? 1 : member_count(module, type);
  for (uint32_t i = 0; i < count; i++) {
    if (holds_pointer(module, member_type(module, type, i))) return true;
  }
  return opcode_of(module, type) == SpvOpTypePointer;
}

static bool is_announced(const Module *donor, Id type) {
  FOR_EACH_IN_SECTION (handle, donor, SECTION_GLOBALS) {
    if (opcode_at(donor, handle) == SpvOpTypeForwardPointer &&
        operand_at(donor, handle, 0) == type) {
      return true;
    }
  }
  return false;
}

/* 0 if physical memory cannot hold it. */
static Id import_pointee(Import *import, Id type) {
  const Id pointee = import_type(import, operand_of(import->donor, type, 1));
  return pointee && can_lay_out(import->module, pointee) ? pointee : 0;
}

/* A stored donor does not say which structs were blocks. GLSL announces a pointer to each of its
 * blocks, and never steps one. */
static Id import_announced_type(Import *import, Id type, bool is_stepped) {
  Module *module = import->module;
  const Id pointer = announce_pointer(module);
  map_put(&import->ids, type, pointer);
  Id pointee = import_pointee(import, type);
  if (opcode_of(module, pointee) != SpvOpTypeStruct) {
    pointee = intern_type(module, SpvOpTypeStruct, OPERANDS(ID(intern_numeric(module, U32))));
  }
  if (is_stepped) {
    define_pointer(module, pointer, lay_out_type(module, pointee, &import->layouts),
                   stride_of(module, pointee));
    return pointer;
  }
  OperandList members = {0};
  for (uint32_t i = 0; i < member_count(module, pointee); i++) {
    const Id member = lay_out_type(module, member_type(module, pointee, i), &import->layouts);
    ARRAY_PUSH(members, ID(member));
  }
  const Id block = declare_laid_out_struct(module, (Operands){members.items, members.count});
  ARRAY_FREE(members);
  decorate(module, block, SpvDecorationBlock, NO_OPERANDS);
  define_pointer(module, pointer, block, 0);
  return pointer;
}

static Id import_physical_type(Import *import, Id type) {
  Module *module = import->module;
  const bool is_stepped = has_decoration(import->donor, type, SpvDecorationArrayStride);
  if (is_announced(import->donor, type)) return import_announced_type(import, type, is_stepped);
  const Id pointee = import_pointee(import, type);
  if (!pointee) return 0;
  const Id laid_out = lay_out_type(module, pointee, &import->layouts);
  return intern_strided_pointer(module, SpvStorageClassPhysicalStorageBuffer, laid_out,
                                is_stepped ? stride_of(module, pointee) : 0);
}

Id import_pointer_type(Import *import, Id type) {
  const SpvStorageClass storage = operand_of(import->donor, type, 0);
  if (storage == SpvStorageClassPhysicalStorageBuffer) {
    return import->keeps_physical_pointers ? import_physical_type(import, type) : 0;
  }
  if (!import->keeps_variable_pointers ||
      (storage != SpvStorageClassStorageBuffer && storage != SpvStorageClassWorkgroup)) {
    return 0;
  }
  const Id pointee = import_type(import, operand_of(import->donor, type, 1));
  return type_info(import->module, pointee).plain
             ? intern_pointer(import->module, SpvStorageClassWorkgroup, pointee)
             : 0;
}

/* Values. */

Id zeros_of(Import *import, Id type) {
  Module *module = import->module;
  const bool is_logical =
      opcode_of(module, type) == SpvOpTypePointer && !is_physical_type(module, type);
  return is_logical || !holds_pointer(module, type)
             ? intern_null(module, type)
             : declare_global(module, SpvOpUndef, type, NO_OPERANDS);
}

Id make_up_pointer(Import *import, Id type, Id word) {
  Module *module = import->module;
  if (is_physical_type(module, type)) {
    const Id address = emit(import, SpvOpCompositeConstruct, intern_numeric(module, SPLIT_ADDRESS),
                            OPERANDS(ID(word), ID(word)));
    return build_pointer_at(&import->builder, type, address);
  }
  const Id pointee = operand_of(module, type, 1);
  return has_room_in_workgroup(import->step->variant, type_info(module, pointee).size)
             ? build_variable(module, 0, SpvStorageClassWorkgroup, pointee, 0)
             : intern_null(module, type);
}

/* Instructions. */

static bool can_copy_between(const Import *import, Id laid_out, Id type) {
  const Module *module = import->module;
  if (laid_out == type) return true;
  const uint32_t count = member_count(module, type);
  bool alike = module->version >= SPIRV_VERSION(1, 4) && count &&
               opcode_of(module, type) >= SpvOpTypeArray &&
               opcode_of(module, type) == opcode_of(module, laid_out) &&
               count == member_count(module, laid_out);
  for (uint32_t i = 0; alike && i < (is_array_type(module, type) ? 1 : count); i++) {
    alike =
        can_copy_between(import, member_type(module, laid_out, i), member_type(module, type, i));
  }
  return alike;
}

static Id copy_as(Import *import, Id value, Id type) {
  if (type_of(import->module, value) == type) return value;
  return emit(import, SpvOpCopyLogical, type, OPERANDS(ID(value)));
}

Id load_physical(Import *import, Id pointer, Id type) {
  if (!can_copy_between(import, pointee_of(import->module, pointer), type)) return 0;
  return copy_as(import, build_aligned_load(&import->builder, pointer), type);
}

/* Stages without workgroups need a device feature to write, even if they never do. */
bool store_physical(Import *import, Id pointer, Id value) {
  const Id pointee = pointee_of(import->module, pointer);
  if (!import->has_workgroup ||
      !can_copy_between(import, pointee, type_of(import->module, value))) {
    return false;
  }
  build_aligned_store(&import->builder, pointer, copy_as(import, value, pointee));
  return true;
}

static bool is_address(const Module *module, Id type, SpvOp opcode) {
  const Numeric numeric = type_info(module, type).numeric;
  return is_physical_type(module, type) || (is_integer(numeric) && numeric.width == 64) ||
         (opcode == SpvOpBitcast && is_same_numeric(numeric, SPLIT_ADDRESS));
}

static bool is_allowed(const Module *module, SpvOp opcode, Id type, Id first) {
  switch (opcode) {
    case SpvOpSelect: return true;
    case SpvOpBitcast:
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr:
      return is_address(module, type, opcode) && is_address(module, first, opcode) && type != first;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
      return module->version >= SPIRV_VERSION(1, 4) && !is_physical_type(module, first);
    default: return false;
  }
}

bool is_pointer_operation(const Import *import, Handle handle) {
  const Module *donor = import->donor;
  return (import->keeps_physical_pointers || import->keeps_variable_pointers) &&
         (is_pointer(donor, result_at(donor, handle)) ||
          is_pointer(donor, operand_at(donor, handle, 0)));
}

Id import_pointer_operation(Import *import, Handle handle, Id type) {
  const Module *donor = import->donor;
  const SpvOp opcode = opcode_at(donor, handle);
  const Id first = import_type(import, type_of(donor, operand_at(donor, handle, 0)));
  if (!type || !first || !is_allowed(import->module, opcode, type, first)) return 0;
  OperandList list = {0};
  FOR_EACH_ID_OPERAND (id, donor, handle) {
    const Id operand = import_as(import, id, import_type(import, type_of(donor, id)));
    ARRAY_PUSH(list, ID(operand));
  }
  return emit_list(import, opcode, type, list);
}
