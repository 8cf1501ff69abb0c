/* Pointers as values: variable ones into a buffer or Workgroup memory, and physical ones. A
 * writable pointer always points to one of four cells that the invocation owns. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { CELLS = 4, LARGEST_CELL = 32 };

static DataType *draw_cell_type(Synthesizer *s, Packing packing) {
  DataType *members[2] = {0};
  for (uint32_t i = 0; i < 2; i++) {
    do {
      members[i] = draw_leaf_type(s, packing);
    } while (members[i]->alignment > LARGEST_CELL / 2);
  }
  return chance(s, 50) ? members[0] : struct_type(s, members, 1 + below(s, 2), packing);
}

/* With the stride that OpPtrAccessChain needs. */
static DataType *strided_pointer_type(Synthesizer *s, const Lvalue *cell, uint32_t stride) {
  const Id id = declare_global(s->module, SpvOpTypePointer, 0,
                               OPERANDS(LITERAL(cell->storage), ID(cell->type->id)));
  decorate(s->module, id, SpvDecorationArrayStride, OPERANDS(LITERAL(stride)));
  return pointer_type(s, id, cell);
}

static uint32_t cell_stride(const DataType *cell) {
  return (cell->size + cell->alignment - 1) / cell->alignment * cell->alignment;
}

static void draw_variable_pointers(Synthesizer *s, bool in_workgroup) {
  const Packing packing = in_workgroup ? UNPACKED : STD430;
  DataType *cell = draw_cell_type(s, packing);
  DataType *cells = array_type(s, cell, CELLS, packing);
  s->cells = in_workgroup ? emit_own_workgroup_memory(s, cells) : emit_own_buffer(s, cells);
  if (in_workgroup) emit_store(s, s->cells, draw_constant(s, cells).id);
  emit_decoration(s, s->cells.pointer, SpvDecorationAliased);
  ARRAY_PUSH(s->globals, s->cells);
  const Lvalue target = {0, cell, s->cells.storage, s->cells.is_writable};
  DataType *type = in_workgroup ? pointer_type(s, 0, &target)
                                : strided_pointer_type(s, &target, cell_stride(cell));
  ARRAY_PUSH(s->pointers, type);
}

static void draw_block_decoration(Synthesizer *s, DataType *type) {
  type->is_block = type->opcode == SpvOpTypeStruct && chance(s, 50);
  if (type->is_block) emit_decoration(s, type->id, SpvDecorationBlock);
}

/* A pointer to a node of a list, which is only read. */
static DataType *draw_list_type(Synthesizer *s) {
  const SpvStorageClass storage = SpvStorageClassPhysicalStorageBuffer;
  DataType *payload = draw_nested_type(s, STD430, 6);
  const Id id = module_fresh_id(s->module);
  module_append(s->module, SECTION_GLOBALS, SpvOpTypeForwardPointer, 0, 0,
                OPERANDS(ID(id), LITERAL(storage)));
  DataType *type = pointer_type(s, id, &(Lvalue){.storage = storage});
  type->parts[0] = struct_type(s, (DataType *[]){payload, type}, 2, STD430);
  module_append(s->module, SECTION_GLOBALS, SpvOpTypePointer, 0, id,
                OPERANDS(LITERAL(storage), ID(type->parts[0]->id)));
  draw_block_decoration(s, type->parts[0]);
  return type;
}

/* The host passes one pointer of each type, in their order. */
static void draw_physical_pointers(Synthesizer *s) {
  const Lvalue target = {0, draw_cell_type(s, STD430), SpvStorageClassPhysicalStorageBuffer,
                         s->options.stage == STAGE_COMPUTE};
  /* A pointer to a block cannot be stepped, so those need addresses. */
  if (may_use(s, SpvCapabilityInt64)) draw_block_decoration(s, target.type);
  DataType *types[2] = {strided_pointer_type(s, &target, cell_stride(target.type))};
  if (chance(s, 60)) types[1] = draw_list_type(s);
  const uint32_t count = types[1] ? 2 : 1;
  const bool is_pushed = !s->has_push_constants && chance(s, 70);
  DataType *block = struct_type(s, types, count, STD430);
  s->cells = emit_buffer(s, is_pushed ? PUSH_CONSTANTS : READ_ONLY_BUFFER, block, 0);
  ARRAY_APPEND(s->pointers, types, count);
  if (chance(s, 40)) {
    DataType *members[] = {ONE_IN(s, s->pointers), NULL};
    members[1] = draw_leaf_type(s, UNPACKED);
    DataType *holder = struct_type(s, members, 2, UNPACKED);
    ARRAY_PUSH(s->aggregates, holder);
  }
}

void draw_pointer_types(Synthesizer *s) {
  if (!has_room(s, 50)) return;
  const bool may_be_variable = may_use(s, SpvCapabilityVariablePointers) ||
                               may_use(s, SpvCapabilityVariablePointersStorageBuffer);
  if (!(may_be_variable && chance(s, 50)) &&
      use_capability(s, SpvCapabilityPhysicalStorageBufferAddresses)) {
    draw_physical_pointers(s);
  } else if (use_capability(s, SpvCapabilityVariablePointers)) {
    draw_variable_pointers(s, s->options.stage == STAGE_COMPUTE && chance(s, 50));
  } else if (use_capability(s, SpvCapabilityVariablePointersStorageBuffer)) {
    draw_variable_pointers(s, false);
  }
}

static Id draw_logical_pointer(Synthesizer *s, const DataType *type, uint32_t depth) {
  const bool is_stepped = type->storage != SpvStorageClassWorkgroup && chance(s, 40);
  const uint32_t start = is_stepped ? below(s, CELLS) : 0;
  Id index = draw_index(s, CELLS, depth + 1);
  const Id pointer = emit_part_of(s, s->cells, start, is_stepped ? 0 : index).pointer;
  /* It is the last instruction, and only its type lacks the stride. */
  module_replace_id(s->module, definition_of(s->module, pointer), type_of(s->module, pointer),
                    type->id);
  if (!is_stepped) return pointer;
  if (start) index = emit_with_bits(s, SpvOpISub, index, start);
  return emit_op(s, SpvOpPtrAccessChain, type->id, OPERANDS(ID(pointer), ID(index)));
}

static Id draw_cell_address(Synthesizer *s, const DataType *type, uint32_t depth) {
  const Id base = emit_load(s, emit_part_of(s, s->cells, 0, 0));
  const Id cell = emit_conversion(s, rvalue_of(s, draw_index(s, CELLS, depth + 1)), U32).id;
  const Id first = emit_with_bits(s, SpvOpIMul, emit_own_index(s), CELLS);
  const Id index = emit_binary(s, SpvOpIAdd, U32, first, cell);
  if (!may_use(s, SpvCapabilityInt64) || (!type->parts[0]->is_block && chance(s, 50))) {
    return emit_op(s, SpvOpPtrAccessChain, type->id, OPERANDS(ID(base), ID(index)));
  }
  const Numeric wide = {UNSIGNED, 64, 1};
  Id offset = emit_unary(s, SpvOpUConvert, wide, index);
  offset = emit_with_bits(s, SpvOpIMul, offset, cell_stride(type->parts[0]));
  const Id address =
      emit_binary(s, SpvOpIAdd, wide, emit_unary(s, SpvOpConvertPtrToU, wide, base), offset);
  return emit_op(s, SpvOpConvertUToPtr, type->id, OPERANDS(ID(address)));
}

Id draw_new_pointer(Synthesizer *s, DataType *type, uint32_t depth) {
  if (type->storage != SpvStorageClassPhysicalStorageBuffer) {
    return draw_logical_pointer(s, type, depth);
  }
  if (depth && has_version(s, 5) && chance(s, 20)) {
    const Id old = draw_value(s, type, depth - 1);
    const Id words = emit_unary(s, SpvOpBitcast, with_components(U32, 2), old);
    return emit_op(s, SpvOpBitcast, type->id, OPERANDS(ID(words)));
  }
  if (type == s->pointers.items[0]) return draw_cell_address(s, type, depth);
  const Lvalue holder =
      depth && chance(s, 70) ? lvalue_behind(draw_value(s, type, depth - 1), type) : s->cells;
  return emit_load(s, emit_part_of(s, holder, 1, 0));
}

/* What it points to is in scope from now on, and is used at once. */
bool draw_pointer_use(Synthesizer *s) {
  if (!s->pointers.count) return false;
  DataType *type = ONE_IN(s, s->pointers);
  const Lvalue target = lvalue_behind(draw_value(s, type, 1 + below(s, DEEP)), type);
  ARRAY_PUSH(s->frame.variables, target);
  const Lvalue part = draw_part_of(s, target, (LvalueWish){is_movable_type}, SHALLOW);
  if (part.is_writable && chance(s, 50)) {
    emit_store(s, part, draw_value(s, part.type, SHALLOW));
  } else {
    observe_value(s, emit_load(s, part), part.type);
  }
  return true;
}

Rvalue draw_pointer_comparison(Synthesizer *s, Numeric numeric, uint32_t depth) {
  DataType *type = s->pointers.count ? s->pointers.items[0] : NULL;
  if (!type) return (Rvalue){0};
  const bool is_physical = type->storage == SpvStorageClassPhysicalStorageBuffer;
  if (is_physical ? !may_use(s, SpvCapabilityInt64) : !has_version(s, 4)) return (Rvalue){0};
  Id x = draw_value(s, type, depth - 1);
  const bool is_null = !is_physical && chance(s, 15);
  Id y = is_null ? intern_null(s->module, type->id) : draw_value(s, type, 0);
  if (is_physical) {
    x = emit_unary(s, SpvOpConvertPtrToU, (Numeric){UNSIGNED, 64, 1}, x);
    y = emit_unary(s, SpvOpConvertPtrToU, (Numeric){UNSIGNED, 64, 1}, y);
    return rvalue_of(s, emit_binary(s, SpvOpULessThan, BOOL, x, y));
  }
  if (numeric.kind != BOOLEAN && !is_null && type->storage != SpvStorageClassWorkgroup &&
      chance(s, 50)) {
    return rvalue_of(s, emit_binary(s, SpvOpPtrDiff, I32, x, y));
  }
  return rvalue_of(s, emit_binary(s, chance(s, 50) ? SpvOpPtrEqual : SpvOpPtrNotEqual, BOOL, x, y));
}
