/* Round trips: an operand goes through new instructions, often inside new composites, and comes
 * back with the same bits. So what the step adds feeds the code that was there. */
#ifndef SPVMORPH_TRANSFORMS_SHARED_ROUND_TRIP_H
#define SPVMORPH_TRANSFORMS_SHARED_ROUND_TRIP_H

#include "transforms/shared/parts.h"

/* Whether the operand is relevant, of a small plain type, and may be replaced by a computed one. */
bool can_round_trip(const Step *step, Use use);
/* `accepts` implies can_round_trip. The use's place is dead only if its own block is. */
bool pick_round_trip(Step *step, UseMessage **field, UseTest *accepts, Use *use);
/* Records that `copy` is all that the operand is. */
void mark_as_copy(Step *step, Use use, Id copy);

enum { MAX_LAYERS = 3, MAX_LAYER_COUNT = 4 };

/* SHAPE_COMPONENTS is a vector that holds the components of another, from `position` on and around.
 */
typedef enum { SHAPE_VECTOR, SHAPE_COMPONENTS, SHAPE_MATRIX, SHAPE_ARRAY, SHAPE_STRUCT } LayerShape;

typedef struct {
  LayerShape shape;
  uint32_t count, position;
  uint32_t inner_components;
} Layer;

/* Composites around a value, from the inside out. In a struct, every second member is a u32. */
typedef struct {
  uint32_t depth;
  Layer layers[MAX_LAYERS];
  Id types[MAX_LAYERS + 1]; /* The value's, and after intern_nest each layer's. */
} Nest;

typedef Spvmorph__Layer LayerMessage;

/* `for_memory` allows no layers at all, and rules out SHAPE_COMPONENTS. */
bool pick_nest(Step *step, LayerMessage ***field, size_t *count, Id type, bool for_memory,
               Nest *nest);
/* Returns the outermost type. */
Id intern_nest(Module *module, Nest *nest);

static inline bool is_padding(const Layer *layer, uint32_t member) {
  return layer->shape == SHAPE_STRUCT && (member ^ layer->position) % 2;
}

#endif
