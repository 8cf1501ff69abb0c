#include "run/layout.h"

#include "ir/declarations.h"

/* How to lay a type out. A matrix takes its stride and order from the member that holds it. */
typedef struct {
  bool in_bytes, row_major;
  uint32_t matrix_stride;
  uint32_t component_stride; /* For a column of a row-major matrix. */
} LayoutRules;

static uint32_t lay_out(Layouts *layouts, Id type, LayoutRules rules, uint32_t depth);

static uint32_t limited(Layouts *layouts, uint64_t size) {
  layouts->too_large |= size > MAX_LAYOUT_SIZE;
  return size > MAX_LAYOUT_SIZE ? 1 : (uint32_t)size;
}

static void lay_out_array(Layouts *layouts, Layout *layout, LayoutRules rules, uint32_t depth) {
  const Module *module = layouts->module;
  const SpvOp shape = opcode_of(module, layout->type);
  LayoutRules inner = rules;
  if (shape == SpvOpTypeMatrix) {
    inner = (LayoutRules){rules.in_bytes,
                          .component_stride = rules.row_major ? rules.matrix_stride : 0};
  }
  if (shape == SpvOpTypeVector) inner = (LayoutRules){rules.in_bytes};
  layout->kind = LAYOUT_ARRAY;
  layout->element = lay_out(layouts, member_type(module, layout->type, 0), inner, depth + 1);
  const Layout *element = layout_at(layouts, layout->element);
  layout->count = shape == SpvOpTypeArray ? map_get(&layouts->lengths, layout->type)
                                          : member_count(module, layout->type);
  layout->stride = element->size;
  if (shape == SpvOpTypeVector && rules.component_stride) layout->stride = rules.component_stride;
  if (shape == SpvOpTypeMatrix && rules.matrix_stride) {
    layout->stride =
        rules.row_major ? layout_at(layouts, element->element)->size : rules.matrix_stride;
  }
  if (rules.in_bytes) {
    find_decoration(module, layout->type, WHOLE, SpvDecorationArrayStride, &layout->stride);
  }
  layout->stride = limited(layouts, layout->stride);
  layout->size =
      layout->count
          ? limited(layouts, (uint64_t)(layout->count - 1) * layout->stride + element->size)
          : 0;
  layout->cells = limited(layouts, (uint64_t)MAX(layout->count, 1U) * element->cells);
  layout->unsized = !layout->count || element->unsized;
  layout->depth = element->depth + 1;
}

static void lay_out_struct(Layouts *layouts, Layout *layout, bool in_bytes, uint32_t depth) {
  const Module *module = layouts->module;
  layout->kind = LAYOUT_STRUCT;
  layout->count = member_count(module, layout->type);
  layout->element = layouts->members.count;
  layout->size = layout->cells = 0;
  ARRAY_RESIZE(layouts->members, (size_t)layout->element + layout->count);
  for (uint32_t i = 0; i < layout->count; i++) {
    LayoutRules rules = {in_bytes};
    Member member = {layout->size};
    if (in_bytes) {
      find_decoration(module, layout->type, i, SpvDecorationOffset, &member.offset);
      find_decoration(module, layout->type, i, SpvDecorationMatrixStride, &rules.matrix_stride);
      rules.row_major = has_member_decoration(module, layout->type, i, SpvDecorationRowMajor);
      rules.matrix_stride = limited(layouts, rules.matrix_stride);
    }
    member.layout = lay_out(layouts, member_type(module, layout->type, i), rules, depth + 1);
    const Layout *part = layout_at(layouts, member.layout);
    layout->size = limited(layouts, MAX(layout->size, (uint64_t)member.offset + part->size));
    layout->cells = limited(layouts, (uint64_t)layout->cells + part->cells);
    layout->unsized |= part->unsized;
    layout->depth = MAX(layout->depth, part->depth + 1);
    layouts->members.items[layout->element + i] = member;
  }
}

static uint32_t lay_out(Layouts *layouts, Id type, LayoutRules rules, uint32_t depth) {
  const Module *module = layouts->module;
  const uint32_t stride = rules.matrix_stride | rules.component_stride;
  const uint64_t key =
      pair_key(type, stride << 3 | (rules.row_major ? 4U : 0U) | (rules.in_bytes ? 2U : 0U) | 1);
  uint32_t index = 0;
  if (map_find(&layouts->known, key, &index)) return index;
  Layout layout = {
      .kind = LAYOUT_OPAQUE, .type = type, .in_bytes = rules.in_bytes, .size = 1, .cells = 1};
  const SpvOp shape = depth > MAX_LAYOUT_DEPTH ? SpvOpNop : opcode_of(module, type);
  const Numeric numeric = type_info(module, type).numeric;
  if (numeric.components == 1) {
    layout.kind = LAYOUT_SCALAR;
    layout.numeric = numeric;
    if (rules.in_bytes) layout.size = numeric.kind == BOOLEAN ? 4 : numeric.width / 8;
  } else if (shape == SpvOpTypePointer) {
    layout.kind = LAYOUT_POINTER;
    layout.numeric = (Numeric){UNSIGNED, 64, 1};
    if (rules.in_bytes) layout.size = 8;
  } else if (shape == SpvOpTypeStruct) {
    lay_out_struct(layouts, &layout, rules.in_bytes, depth);
  } else if (shape != SpvOpNop && member_type(module, type, 0)) {
    lay_out_array(layouts, &layout, rules, depth);
  }
  layouts->too_large |= depth > MAX_LAYOUT_DEPTH || layout.depth > MAX_LAYOUT_DEPTH;
  map_put(&layouts->known, key, layouts->all.count);
  ARRAY_PUSH(layouts->all, layout);
  return layouts->all.count - 1;
}

uint32_t layout_in_cells(Layouts *layouts, Id type) {
  return lay_out(layouts, type, (LayoutRules){false}, 0);
}

uint32_t layout_in_bytes(Layouts *layouts, Id type) {
  return lay_out(layouts, type, (LayoutRules){true}, 0);
}

uint32_t layout_of_descriptors(Layouts *layouts, Id type, uint32_t element, uint32_t count) {
  ARRAY_PUSH(layouts->all,
             (Layout){.kind = LAYOUT_DESCRIPTORS,
                      .type = type,
                      .unsized = opcode_of(layouts->module, type) == SpvOpTypeRuntimeArray,
                      .count = count,
                      .element = element,
                      .cells = count});
  return layouts->all.count - 1;
}

void layouts_free(Layouts *layouts) {
  ARRAY_FREE(layouts->all);
  ARRAY_FREE(layouts->members);
  map_free(&layouts->known);
  map_free(&layouts->lengths);
}

Id type_of_descriptor(const Module *module, Id variable) {
  const Id whole = pointee_of(module, variable);
  return is_descriptor_array(module, variable) ? member_type(module, whole, 0) : whole;
}

Member locate_in_buffer(Layouts *layouts, const Part *part) {
  const Module *module = layouts->module;
  Member at = {0, layout_in_bytes(layouts, type_of_descriptor(module, part->object))};
  for (uint32_t i = is_descriptor_array(module, part->object); i < part->path.length; i++) {
    if (layouts->too_large || part->path.index[i] == UNKNOWN_INDEX) break;
    const Member member = part_of(layouts, layout_at(layouts, at.layout), part->path.index[i]);
    at = (Member){at.offset + member.offset, member.layout};
  }
  return at;
}

bool visit_leaves(const Layouts *layouts, Member at, uint32_t size, LeafVisitor *visit,
                  void *context) {
  const Layout layout = *layout_at(layouts, at.layout);
  if (!layout.cells) return true;
  if (layout.kind < LAYOUT_ARRAY) return visit(context, &layout, at.offset);
  for (uint32_t i = 0, count = length_in(&layout, at.offset, size); i < count; i++) {
    const Member part = part_of(layouts, &layout, i);
    if (!visit_leaves(layouts, (Member){at.offset + part.offset, part.layout}, size, visit,
                      context)) {
      return false;
    }
  }
  return true;
}
