/* Declaring types, with their layouts, and drawing them. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { STD140_ALIGNMENT = 16, AGGREGATE_SCALARS = 10 };

static DataType *keep(Synthesizer *s, DataType type) {
  return arena_copy(&s->arena, &type, sizeof type);
}

static uint32_t round_up(uint32_t size, uint32_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

static uint32_t vector_alignment(Numeric numeric) {
  return MAX(numeric.width / 8, 1U) * (numeric.components == 3 ? 4 : numeric.components);
}

static uint32_t aggregate_alignment(uint32_t of_parts, Packing packing) {
  return packing == STD140 ? round_up(of_parts, STD140_ALIGNMENT) : of_parts;
}

static SpvCapability capability_of_width(Numeric numeric) {
  if (numeric.kind == FLOATING) {
    return numeric.width == 16 ? SpvCapabilityFloat16 : SpvCapabilityFloat64;
  }
  return numeric.width == 8    ? SpvCapabilityInt8
         : numeric.width == 16 ? SpvCapabilityInt16
                               : SpvCapabilityInt64;
}

static DataType *leaf_type(Synthesizer *s, Numeric numeric, bool is_raw) {
  FOR_EACH (DataType *const, known, s->leaves) {
    if (is_same_numeric((*known)->numeric, numeric) && (*known)->is_raw == is_raw) return *known;
  }
  if (numeric.kind != BOOLEAN && numeric.width != 32) {
    use_capability(s, capability_of_width(numeric));
  }
  DataType type = {.numeric = numeric,
                   .scalars = numeric.components,
                   .is_raw = is_raw,
                   .size = numeric.width / 8 * numeric.components,
                   .alignment = vector_alignment(numeric)};
  if (numeric.components > 1) {
    type.count = numeric.components;
    type.parts[0] = leaf_type(s, with_components(numeric, 1), is_raw);
  }
  type.id = intern_numeric(s->module, numeric);
  type.opcode = opcode_of(s->module, type.id);
  DataType *kept = keep(s, type);
  ARRAY_PUSH(s->leaves, kept);
  return kept;
}

DataType *number_type(Synthesizer *s, Numeric numeric) { return leaf_type(s, numeric, false); }

DataType *raw_type(Synthesizer *s, Numeric numeric) {
  return leaf_type(s, numeric, numeric.kind == FLOATING);
}

DataType *matrix_type(Synthesizer *s, DataType *column, uint32_t columns, Packing packing) {
  FOR_EACH (DataType *const, known, s->leaves) {
    if (!packing && (*known)->parts[0] == column && (*known)->count == columns) return *known;
  }
  DataType type = {
      intern_type(s->module, SpvOpTypeMatrix, OPERANDS(ID(column->id), LITERAL(columns))),
      SpvOpTypeMatrix,
      .count = columns,
      .parts = {column},
      .scalars = columns * column->count,
      .is_raw = column->is_raw};
  type.is_row_major = packing && chance(s, 50);
  const Numeric line =
      with_components(column->numeric, type.is_row_major ? columns : column->count);
  type.alignment = type.matrix_stride = aggregate_alignment(vector_alignment(line), packing);
  type.size = type.matrix_stride * (type.is_row_major ? column->count : columns);
  DataType *kept = keep(s, type);
  if (!packing) ARRAY_PUSH(s->leaves, kept);
  return kept;
}

DataType *array_type(Synthesizer *s, DataType *element, uint32_t count, Packing packing) {
  DataType type = {.opcode = count ? SpvOpTypeArray : SpvOpTypeRuntimeArray,
                   .count = count,
                   .parts = {element},
                   .scalars = element->scalars * MAX(count, 1U),
                   .has_pointer = element->has_pointer,
                   .packing = packing,
                   .alignment = aggregate_alignment(element->alignment, packing),
                   .matrix_stride = element->matrix_stride,
                   .is_row_major = element->is_row_major};
  if (!packing) {
    type.id = intern_array(s->module, element->id, count);
    return keep(s, type);
  }
  const Operand operands[] = {ID(element->id), ID(count ? intern_u32(s->module, count) : 0)};
  type.id = declare_global(s->module, type.opcode, 0, (Operands){operands, count ? 2 : 1});
  const uint32_t stride = round_up(element->size, type.alignment);
  decorate(s->module, type.id, SpvDecorationArrayStride, OPERANDS(LITERAL(stride)));
  type.size = stride * count;
  return keep(s, type);
}

static void lay_out_members(Synthesizer *s, DataType *type) {
  for (uint32_t i = 0; i < type->count; i++) {
    const DataType *member = type->parts[i];
    const uint32_t padding = i && chance(s, 5) ? member->alignment : 0;
    const uint32_t offset = round_up(type->size, member->alignment) + padding;
    decorate_member(s->module, type->id, i, SpvDecorationOffset, offset);
    type->size = offset + member->size;
    type->alignment = aggregate_alignment(MAX(type->alignment, member->alignment), type->packing);
    if (!member->matrix_stride) continue;
    decorate_member(s->module, type->id, i, SpvDecorationMatrixStride, member->matrix_stride);
    emit_member_decoration(s, type->id, i,
                           member->is_row_major ? SpvDecorationRowMajor : SpvDecorationColMajor);
  }
  type->size = round_up(type->size, type->alignment);
}

DataType *struct_type(Synthesizer *s, DataType *const *members, uint32_t count, Packing packing) {
  DataType type = {.opcode = SpvOpTypeStruct, .count = count, .packing = packing, .alignment = 1};
  Operand ids[MAX_MEMBERS] = {{0}};
  for (uint32_t i = 0; i < count; i++) {
    type.parts[i] = members[i];
    type.scalars += members[i]->scalars;
    type.has_pointer |= members[i]->has_pointer;
    ids[i] = ID(members[i]->id);
  }
  type.id = declare_global(s->module, SpvOpTypeStruct, 0, (Operands){ids, count});
  if (packing) lay_out_members(s, &type);
  return keep(s, type);
}

DataType *pointer_type(Synthesizer *s, Id id, const Lvalue *target) {
  if (!id) id = intern_pointer(s->module, target->storage, target->type->id);
  return keep(s, (DataType){id, SpvOpTypePointer, .parts = {target->type}, .has_pointer = true,
                            .size = 8, .alignment = 8, .storage = target->storage,
                            .is_writable = target->is_writable});
}

DataType *twin_type(Synthesizer *s, DataType *type) {
  const bool is_array = type->opcode == SpvOpTypeArray && !type->length;
  if (!is_array && type->opcode != SpvOpTypeStruct) return type;
  if (type->twin) return type->twin;
  DataType *parts[MAX_MEMBERS] = {0};
  for (uint32_t i = 0; i < (is_array ? 1 : type->count); i++) {
    parts[i] = twin_type(s, type->parts[i]);
  }
  type->twin = is_array ? array_type(s, twin_type(s, type->parts[0]), type->count, UNPACKED)
                        : struct_type(s, parts, type->count, UNPACKED);
  if (!type->packing) type->twin->twin = type;
  return type->twin;
}

/* Drawing. */

Numeric draw_numeric_of(Synthesizer *s, ScalarKind kind, uint32_t components) {
  static const uint32_t widths[] = {8, 16, 64, 16, 64, 32, 32};
  if (kind == BOOLEAN) return (Numeric){BOOLEAN, 1, components};
  if (kind == SIGNED && chance(s, 50)) kind = UNSIGNED;
  const Numeric numeric = {kind, ONE_OF(s, widths), components};
  const bool exists =
      (kind != FLOATING || numeric.width != 8) && may_use(s, capability_of_width(numeric));
  return (Numeric){kind, exists ? numeric.width : 32, components};
}

Numeric draw_numeric(Synthesizer *s) {
  const Numeric favourite = ONE_OF(s, s->style.favourites);
  if (favourite.kind && chance(s, 60)) return favourite;
  const uint32_t components = chance(s, s->style.vectors) ? 2 + below(s, 3) : 1;
  const ScalarKind kind = chance(s, 8) ? BOOLEAN : chance(s, s->style.floats) ? FLOATING : SIGNED;
  return draw_numeric_of(s, kind, components);
}

DataType *draw_leaf_type(Synthesizer *s, Packing packing) {
  Numeric numeric = draw_numeric(s);
  if (!packing) return number_type(s, numeric);
  if (numeric.kind == BOOLEAN) numeric = with_components(U32, numeric.components);
  const SpvCapability access = numeric.width == 8 ? SpvCapabilityStorageBuffer8BitAccess
                                                  : SpvCapabilityStorageBuffer16BitAccess;
  if (numeric.width < 32 && !(packing == STD430 && use_capability(s, access))) numeric.width = 32;
  return raw_type(s, numeric);
}

static DataType *draw_matrix_type(Synthesizer *s, Packing packing, uint32_t scalars) {
  const uint32_t rows = 2 + below(s, scalars < 8 ? 1 : 3);
  const uint32_t columns = 2 + below(s, MIN(scalars / rows - 1, 3U));
  Numeric column = draw_numeric_of(s, FLOATING, rows);
  if (packing && column.width < 32) column.width = 32;
  return matrix_type(s, leaf_type(s, column, packing != UNPACKED), columns, packing);
}

static DataType *draw_composite_type(Synthesizer *s, Packing packing, uint32_t scalars) {
  if (chance(s, s->style.floats / 3)) return draw_matrix_type(s, packing, scalars);
  const uint32_t count = chance(s, 10) ? 1 : 2 + below(s, MAX_MEMBERS - 1);
  const uint32_t share = scalars / MAX(count, 2U);
  if (chance(s, 45)) return array_type(s, draw_nested_type(s, packing, share), count, packing);
  DataType *members[MAX_MEMBERS] = {0};
  for (uint32_t i = 0; i < count; i++) {
    members[i] = i && !packing && chance(s, 2) ? struct_type(s, NULL, 0, UNPACKED)
                                               : draw_nested_type(s, packing, share + below(s, 3));
  }
  return struct_type(s, members, count, packing);
}

DataType *draw_nested_type(Synthesizer *s, Packing packing, uint32_t scalars) {
  if (scalars < 4 || chance(s, 35)) return draw_leaf_type(s, packing);
  DataType *known = s->aggregates.count && !packing ? ONE_IN(s, s->aggregates) : NULL;
  return known && known->scalars <= scalars && !known->length
             ? known
             : draw_composite_type(s, packing, scalars);
}

DataType *draw_aggregate_type(Synthesizer *s) {
  if (s->aggregates.count && chance(s, 70)) return ONE_IN(s, s->aggregates);
  DataType *type = NULL;
  if (chance_under(s, SPECIALIZATION, 50, 5)) {
    type = draw_specialized_array(s, draw_nested_type(s, UNPACKED, 4));
  } else if (s->aggregates.count && chance(s, 20)) {
    type = twin_type(s, s->aggregates.items[s->aggregates.count - 1]);
  } else {
    type = draw_composite_type(s, UNPACKED, has_room(s, 150) ? AGGREGATE_SCALARS : 4);
  }
  ARRAY_PUSH(s->aggregates, type);
  return type;
}

DataType *draw_type(Synthesizer *s) {
  if (s->pointers.count && chance_under(s, POINTERS, 45, 25)) return ONE_IN(s, s->pointers);
  if (chance_under(s, AGGREGATES | SPECIALIZATION, 65, 20)) return draw_aggregate_type(s);
  return draw_leaf_type(s, UNPACKED);
}

/* Where pointers may be chosen only within one buffer, current validators trace one through a
 * variable to every buffer whose data has met it, and refuse the choice. */
bool may_be_in_variable(const Synthesizer *s, const DataType *type) {
  return type->opcode != SpvOpTypePointer || type->storage != SpvStorageClassStorageBuffer ||
         may_use(s, SpvCapabilityVariablePointers);
}
