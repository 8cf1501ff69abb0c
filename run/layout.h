/* Where the parts of a type lie: in bytes as its decorations say, or else packed in cells. */
#ifndef SPVMORPH_RUN_LAYOUT_H
#define SPVMORPH_RUN_LAYOUT_H

#include "base/map.h"
#include "ir/pointers.h"
#include "run/cell.h"

/* More cells or bytes than this in one type, or deeper nesting, is not supported. */
enum { MAX_LAYOUT_SIZE = 1 << 24, MAX_LAYOUT_DEPTH = 64 };

typedef enum {
  LAYOUT_SCALAR,
  LAYOUT_POINTER,
  LAYOUT_OPAQUE, /* An image, a sampler, or a type that is not modelled. */
  LAYOUT_ARRAY,  /* Also a vector or a matrix. */
  LAYOUT_STRUCT,
  LAYOUT_DESCRIPTORS, /* An array whose elements are separate resources. */
} LayoutKind;

typedef struct {
  LayoutKind kind;
  Id type;
  bool in_bytes;
  bool unsized;     /* It is or holds a runtime array. */
  Numeric numeric;  /* Of a scalar. */
  uint32_t count;   /* Of parts; 0 for a runtime array. */
  uint32_t stride;  /* Of an array. */
  uint32_t element; /* An array's element layout, or a struct's first entry in Layouts.members. */
  uint32_t size;    /* Up to the end of the last part, counting a runtime array as empty. */
  uint32_t cells;   /* As a value; 0 only if it is made of empty structs. */
  uint32_t depth;
} Layout;

typedef struct {
  uint32_t offset, layout;
} Member;

/* Layouts go by index, and equal requests get the same one. */
typedef struct {
  const Module *module;
  ARRAY(Layout) all;
  ARRAY(Member) members;
  Map known;
  Map lengths;    /* From array types to their lengths, once specialized. */
  bool too_large; /* Some layout is past the limits, and wrong. */
} Layouts;

uint32_t layout_in_cells(Layouts *layouts, Id type);
uint32_t layout_in_bytes(Layouts *layouts, Id type);
uint32_t layout_of_descriptors(Layouts *layouts, Id type, uint32_t element, uint32_t count);
void layouts_free(Layouts *layouts);

/* What a variable points to, or for an array of descriptors, what each of them is. */
Id type_of_descriptor(const Module *module, Id variable);
/* Where a part of a buffer variable lies, in bytes from the start of its descriptor. The path ends
 * at an unknown index. */
Member locate_in_buffer(Layouts *layouts, const Part *part);

/* Holds until another layout is asked for. */
static inline const Layout *layout_at(const Layouts *layouts, uint32_t index) {
  return &layouts->all.items[index];
}

static inline Member part_of(const Layouts *layouts, const Layout *layout, uint32_t index) {
  if (layout->kind == LAYOUT_STRUCT) return layouts->members.items[layout->element + index];
  return (Member){index * layout->stride, layout->element};
}

static inline uint32_t cells_of(Layouts *layouts, Id type) {
  const uint32_t layout = layout_in_cells(layouts, type);
  return layout_at(layouts, layout)->cells;
}

/* Of an array at `offset` in memory of `size`, which a runtime array fills. */
static inline uint32_t length_in(const Layout *layout, uint32_t offset, uint32_t size) {
  if (layout->count || layout->kind != LAYOUT_ARRAY) return layout->count;
  return size > offset && layout->stride ? (size - offset) / layout->stride : 0;
}

/* Visits each scalar, pointer and opaque part in order, until the visitor returns false. */
typedef bool LeafVisitor(void *context, const Layout *leaf, uint32_t offset);
bool visit_leaves(const Layouts *layouts, Member at, uint32_t size, LeafVisitor *visit,
                  void *context);

#endif
