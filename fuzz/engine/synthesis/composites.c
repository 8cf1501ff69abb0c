/* Values of any type: building them, taking them apart, and copying them. */
#include "fuzz/engine/synthesis/synthesizer.h"

enum { TRIES = 8, LARGEST_BUILT = 24 };

#define NO_COMPONENT UINT32_MAX

/* 0 if the way does not suit the type. */
typedef Id Way(Synthesizer *s, DataType *type, uint32_t depth);

static bool is_pointer_type(const DataType *type) { return type->opcode == SpvOpTypePointer; }

static bool can_be_built(const DataType *type) {
  return !is_pointer_type(type) && !type->length && type->scalars <= LARGEST_BUILT;
}

static uint32_t draw_part_depth(Synthesizer *s, uint32_t depth) { return below(s, depth); }

/* Appends literal indices, and returns the type that they lead to. */
static DataType *draw_path(Synthesizer *s, DataType *type, bool to_number, OperandList *list) {
  do {
    uint32_t index = below(s, type->count);
    while (to_number && !part_type(type, index)->scalars) index = (index + 1) % type->count;
    ARRAY_PUSH(*list, LITERAL(index));
    type = part_type(type, index);
  } while (type->count && chance(s, 60));
  return type;
}

Rvalue draw_number_in(Synthesizer *s, Id value, DataType *type) {
  if (type->numeric.kind) return emit_from_stored(s, value, type);
  if (is_pointer_type(type)) {
    const Lvalue part =
        draw_part_of(s, lvalue_behind(value, type), (LvalueWish){is_number_type}, 0);
    return emit_from_stored(s, emit_load(s, part), part.type);
  }
  OperandList list = {0};
  ARRAY_PUSH(list, ID(value));
  DataType *part = draw_path(s, type, type->scalars != 0, &list);
  return draw_number_in(s, emit_op_list(s, SpvOpCompositeExtract, part->id, list), part);
}

Id draw_insertion(Synthesizer *s, Id value, DataType *type, uint32_t depth) {
  OperandList list = {0};
  ARRAY_RESIZE(list, 2);
  DataType *part = draw_path(s, type, false, &list);
  list.items[0] = ID(draw_value(s, part, depth));
  list.items[1] = ID(value);
  return emit_op_list(s, SpvOpCompositeInsert, type->id, list);
}

Id emit_copy_as(Synthesizer *s, Id value, DataType *from, DataType *to) {
  if (from->id == to->id) return value;
  if (has_version(s, 4) && chance(s, 70)) {
    return emit_op(s, SpvOpCopyLogical, to->id, OPERANDS(ID(value)));
  }
  OperandList parts = {0};
  for (uint32_t i = 0; i < to->count; i++) {
    const Id part = emit_extract(s, value, from, i);
    const Id copy = emit_copy_as(s, part, part_type(from, i), part_type(to, i));
    ARRAY_PUSH(parts, ID(copy));
  }
  return emit_op_list(s, SpvOpCompositeConstruct, to->id, parts);
}

/* The ways. */

static Id by_construction(Synthesizer *s, DataType *type, uint32_t depth) {
  if (!can_be_built(type)) return 0;
  OperandList parts = {0};
  for (uint32_t i = 0; i < type->count; i++) {
    DataType *part = part_type(type, i);
    if (type->numeric.kind && !type->is_raw && type->count > 2 && i + 2 <= type->count &&
        chance(s, 30)) {
      part = number_type(s, with_components(type->numeric, 2));
      i++;
    }
    const Id id = draw_value(s, part, draw_part_depth(s, depth));
    ARRAY_PUSH(parts, ID(id));
  }
  return emit_op_list(s, SpvOpCompositeConstruct, type->id, parts);
}

static Id by_insertion(Synthesizer *s, DataType *type, uint32_t depth) {
  if (!depth || !type->count) return 0;
  Id value = draw_value(s, type, depth - 1);
  do {
    value = draw_insertion(s, value, type, draw_part_depth(s, depth));
  } while (chance(s, 45));
  return value;
}

/* As compilers that are built on LLVM make a composite. */
static Id by_filling_in(Synthesizer *s, DataType *type, uint32_t depth) {
  if (!can_be_built(type) || !type->count) return 0;
  Id value = declare_global(s->module, SpvOpUndef, type->id, NO_OPERANDS);
  const uint32_t first = chance(s, 70) ? 0 : below(s, type->count);
  for (uint32_t i = 0; i < type->count; i++) {
    const uint32_t index = (first + i) % type->count;
    const Id part = draw_value(s, part_type(type, index), draw_part_depth(s, depth));
    value =
        emit_op(s, SpvOpCompositeInsert, type->id, OPERANDS(ID(part), ID(value), LITERAL(index)));
  }
  return value;
}

/* Most parts come from one other value, and as a rule from the same place. */
static Id by_rebuilding(Synthesizer *s, DataType *type, uint32_t depth) {
  if (!depth || !can_be_built(type)) return 0;
  const Id old = draw_value(s, type, depth - 1);
  OperandList parts = {0};
  for (uint32_t i = 0; i < type->count; i++) {
    const uint32_t source =
        type->opcode != SpvOpTypeStruct && chance(s, 10) ? below(s, type->count) : i;
    const Id part =
        chance(s, 10) ? draw_value(s, part_type(type, i), 0) : emit_extract(s, old, type, source);
    ARRAY_PUSH(parts, ID(part));
  }
  return emit_op_list(s, SpvOpCompositeConstruct, type->id, parts);
}

static Id by_recalling(Synthesizer *s, DataType *type, uint32_t depth) {
  (void)depth;
  for (uint32_t i = 1; i < s->frame.register_count; i++) {
    if (s->frame.register_types[i] == type && s->frame.registers[i] && chance(s, 50)) {
      return s->frame.registers[i];
    }
  }
  for (uint32_t i = s->frame.values.count; i--;) {
    if (s->frame.values.items[i].type == type && chance(s, 60)) return s->frame.values.items[i].id;
  }
  return 0;
}

static Id by_loading(Synthesizer *s, DataType *type, uint32_t depth) {
  Lvalue lvalue;
  return draw_lvalue(s, (LvalueWish){is_the_type, type}, depth, &lvalue) ? emit_load(s, lvalue) : 0;
}

static Id by_constant(Synthesizer *s, DataType *type, uint32_t depth) {
  (void)depth;
  return type->has_pointer ? 0 : draw_constant(s, type).id;
}

static Id by_addressing(Synthesizer *s, DataType *type, uint32_t depth) {
  return is_pointer_type(type) ? draw_new_pointer(s, type, depth) : 0;
}

static Id by_selecting(Synthesizer *s, DataType *type, uint32_t depth) {
  if (!depth || !(is_pointer_type(type) || has_version(s, 4))) return 0;
  const Id condition = draw_condition(s);
  const Id x = draw_value(s, type, depth - 1);
  const Id y = draw_value(s, type, 0);
  return emit_op(s, SpvOpSelect, type->id, OPERANDS(ID(condition), ID(x), ID(y)));
}

static Id by_branching(Synthesizer *s, DataType *type, uint32_t depth) {
  return depth ? draw_conditional_value(s, type, depth - 1) : 0;
}

static Id by_calling(Synthesizer *s, DataType *type, uint32_t depth) {
  return depth && !type->packing ? draw_call_giving(s, type, depth - 1) : 0;
}

static Id by_copying(Synthesizer *s, DataType *type, uint32_t depth) {
  if (!depth) return 0;
  if (type->twin) return emit_copy_as(s, draw_value(s, type->twin, depth - 1), type->twin, type);
  return emit_op(s, SpvOpCopyObject, type->id, OPERANDS(ID(draw_value(s, type, depth - 1))));
}

static Id by_multiplying(Synthesizer *s, DataType *type, uint32_t depth) {
  if (!depth || type->opcode != SpvOpTypeMatrix || type->is_raw) return 0;
  const FloatRange tame = tame_range(s, type->parts[0]->numeric.width);
  return emit_narrowing(s, draw_matrix_product(s, type, depth), tame).id;
}

static const struct {
  Odds odds;
  Way *draw;
} ways[] = {
    {{8}, by_construction},      {{8}, by_insertion},
    {{2}, by_filling_in},        {{3}, by_rebuilding},
    {{8}, by_recalling},         {{12}, by_loading},
    {{3, FOLDING}, by_constant}, {{12}, by_addressing},
    {{4}, by_selecting},         {{2, CONTROL_FLOW}, by_branching},
    {{1, POINTERS}, by_calling}, {{3}, by_copying},
    {{6}, by_multiplying},
};

Id draw_value(Synthesizer *s, DataType *type, uint32_t depth) {
  if (type->numeric.kind) return emit_to_stored(s, draw_number(s, type->numeric, depth), type);
  Id id = 0;
  for (uint32_t i = 0; i < TRIES && !id && has_room(s, 0); i++) {
    id = DRAW_ROW(s, ways)->draw(s, type, depth);
  }
  if (!id) id = by_addressing(s, type, 0);
  if (!id) id = by_constant(s, type, 0);
  if (!id) id = by_construction(s, type, 0);
  ARRAY_PUSH(s->frame.values, (Rvalue){id, type});
  return id;
}

/* Numbers. */

Rvalue draw_vector(Synthesizer *s, Numeric numeric, uint32_t depth) {
  static Way *const builders[] = {by_construction, by_construction, by_insertion,
                                  by_insertion,    by_filling_in,   by_rebuilding};
  if (numeric.components == 1) return (Rvalue){0};
  DataType *type = number_type(s, numeric);
  if (chance(s, 85)) {
    Way *const build_vector = ONE_OF(s, builders);
    return rvalue_of(s, build_vector(s, type, depth));
  }
  const Id vector = draw_value(s, type, depth - 1);
  const Id part = draw_value(s, type->parts[0], 0);
  const Id index = draw_index(s, type->count, SHALLOW);
  return rvalue_of(
      s, emit_op(s, SpvOpVectorInsertDynamic, type->id, OPERANDS(ID(vector), ID(part), ID(index))));
}

/* What it takes components from is often a shuffle too. */
static Id draw_source_vector(Synthesizer *s, DataType *type, uint32_t depth) {
  if (!depth || chance(s, 50)) return draw_value(s, type, depth);
  return (chance(s, 50) ? draw_shuffle : draw_vector)(s, type->numeric, depth).id;
}

Rvalue draw_shuffle(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (numeric.components == 1) return (Rvalue){0};
  DataType *type = number_type(s, numeric);
  Operand operands[6] = {{0}};
  uint32_t total = 0;
  for (uint32_t i = 0; i < 2; i++) {
    DataType *source =
        chance(s, 60) ? type : number_type(s, with_components(numeric, 2 + below(s, 3)));
    const bool is_undefined = i && chance(s, 10);
    operands[i] = is_undefined ? ID(declare_global(s->module, SpvOpUndef, source->id, NO_OPERANDS))
                               : ID(draw_source_vector(s, source, draw_part_depth(s, depth)));
    if (!is_undefined) total += source->count;
  }
  for (uint32_t i = 0; i < type->count; i++) operands[2 + i] = LITERAL(below(s, total));
  const uint32_t gap = chance(s, 10) ? below(s, type->count) : NO_COMPONENT;
  if (gap != NO_COMPONENT) operands[2 + gap] = LITERAL(NO_COMPONENT);
  Id id = emit_op(s, SpvOpVectorShuffle, type->id, (Operands){operands, 2 + type->count});
  if (gap != NO_COMPONENT) {
    const Id part = draw_value(s, type->parts[0], 0);
    id = emit_op(s, SpvOpCompositeInsert, type->id, OPERANDS(ID(part), ID(id), LITERAL(gap)));
  }
  return rvalue_of(s, id);
}

Rvalue draw_component(Synthesizer *s, Numeric numeric, uint32_t depth) {
  if (numeric.components > 1) return (Rvalue){0};
  DataType *type = number_type(s, with_components(numeric, 2 + below(s, 3)));
  Rvalue vector = chance(s, 50) ? rvalue_of(s, draw_source_vector(s, type, depth - 1))
                                : draw_number(s, type->numeric, depth - 1);
  if (chance(s, 80)) return emit_conversion(s, vector, numeric);
  const Id index = draw_index(s, type->count, SHALLOW);
  return (Rvalue){emit_binary(s, SpvOpVectorExtractDynamic, numeric, vector.id, index),
                  type->parts[0], vector.range};
}

Rvalue draw_extraction(Synthesizer *s, Numeric numeric, uint32_t depth) {
  (void)numeric;
  if (!has_room(s, 30)) return (Rvalue){0};
  DataType *type = draw_aggregate_type(s);
  return draw_number_in(s, draw_value(s, type, depth - 1), type);
}
