#include "transforms/shared/round_trip.h"

#include "ir/intern.h"
#include "transforms/shared/substitute.h"

enum { MAX_SIZE = 256, MAX_DEPTH = 6 };

static bool nests_within(const Module *module, Id type, uint32_t depth) {
  const uint32_t count = member_count(module, type);
  if (count && (!depth || count > MAX_PARTS)) return false;
  for (uint32_t i = 0; i < count; i++) {
    if (!nests_within(module, member_type(module, type, i), depth - 1)) return false;
  }
  return true;
}

bool can_round_trip(const Step *step, Use use) {
  const Module *module = step->module;
  const Id type = type_of(module, use.id);
  const TypeInfo info = type_info(module, type);
  return !info.has_special_member && !info.relaxed && info.size <= MAX_SIZE &&
         !facts_say(step->facts, use.id, FACT_IRRELEVANT) && takes_computed_value(step, use) &&
         nests_within(module, type, MAX_DEPTH);
}

static bool is_computed_for_seed(const Step *step, Use use) {
  return is_live_seed_use(step, use) && !is_global(step->module, use.id);
}

bool pick_round_trip(Step *step, UseMessage **field, UseTest *accepts, Use *use) {
  if (!pick_use(step, field, accepts, is_computed_for_seed, use)) return false;
  use->place = place_for_substitute(step, *use);
  return true;
}

void mark_as_copy(Step *step, Use use, Id copy) {
  /* In dead code, any step may change what is stored on the way. */
  if (use.place.dead) return;
  facts_inherit(step->facts, copy, use.id, FACT_DEFINED | FACT_RUN_TIME);
  facts_mark_synonyms(step->facts, &(Part){.object = use.id}, &(Part){.object = copy});
}

typedef struct {
  const char *name;
  LayerShape shape;
} ShapeRow;

static const ShapeRow shapes[] = {{"vector", SHAPE_VECTOR},
                                  {"lanes", SHAPE_COMPONENTS},
                                  {"matrix", SHAPE_MATRIX},
                                  {"array", SHAPE_ARRAY},
                                  {"struct", SHAPE_STRUCT}};

typedef struct {
  Numeric inner;
  bool for_memory, only_vectors;
} LayerRule;

static bool fits_around(const Step *step, const void *row, const void *context) {
  const LayerRule *rule = context;
  const Numeric inner = rule->inner;
  switch (((const ShapeRow *)row)->shape) {
    case SHAPE_VECTOR: return inner.components == 1;
    case SHAPE_COMPONENTS: return inner.components > 1 && !rule->for_memory;
    case SHAPE_MATRIX:
      return inner.components > 1 && inner.kind == FLOATING &&
             has_capability(step->module, SpvCapabilityMatrix);
    default: return !rule->only_vectors;
  }
}

static bool pick_layer(Step *step, LayerMessage *message, LayerRule *rule, Layer *layer) {
  rule->only_vectors = rule->inner.kind && !rule->for_memory && by_chance(step, 50);
  const ShapeRow *row = pick_row(step, &message->shape, TABLE(shapes), fits_around, rule);
  if (!row) return false;
  const uint32_t least = row->shape == SHAPE_COMPONENTS ? rule->inner.components
                         : row->shape < SHAPE_ARRAY     ? 2
                                                        : 1;
  if (is_generating(step)) {
    message->count = least + random_below(step->random, MAX_LAYER_COUNT + 1 - least);
    message->position = random_below(step->random, message->count);
  }
  *layer = (Layer){row->shape, message->count, message->position, rule->inner.components};
  rule->inner.components = layer->count;
  if (row->shape > SHAPE_COMPONENTS) rule->inner = (Numeric){0};
  return layer->count >= least && layer->count <= MAX_LAYER_COUNT && layer->position < layer->count;
}

bool pick_nest(Step *step, LayerMessage ***field, size_t *count, Id type, bool for_memory,
               Nest *nest) {
  const uint32_t least = for_memory ? 0 : 1;
  if (is_generating(step)) {
    *count = least + random_below(step->random, MAX_LAYERS);
    *field = arena_allocate(step->arena, MAX_LAYERS * sizeof(LayerMessage *));
    for (size_t i = 0; i < *count; i++) (*field)[i] = NEW_MESSAGE(layer, step->arena);
  }
  if (*count < least || *count > MAX_LAYERS) return refuse(step, field);
  *nest = (Nest){.depth = (uint32_t)*count, .types = {type}};
  LayerRule rule = {type_info(step->module, type).numeric, for_memory};
  for (uint32_t i = 0; i < nest->depth; i++) {
    if (!pick_layer(step, (*field)[i], &rule, &nest->layers[i])) return refuse(step, field);
  }
  return true;
}

static Id intern_layer(Module *module, const Layer *layer, Id inner) {
  Operand members[MAX_LAYER_COUNT];
  switch (layer->shape) {
    case SHAPE_MATRIX:
      return intern_type(module, SpvOpTypeMatrix, OPERANDS(ID(inner), LITERAL(layer->count)));
    case SHAPE_ARRAY: return intern_array(module, inner, layer->count);
    case SHAPE_STRUCT:
      for (uint32_t i = 0; i < layer->count; i++) {
        members[i] = ID(is_padding(layer, i) ? intern_numeric(module, U32) : inner);
      }
      return intern_type(module, SpvOpTypeStruct, (Operands){members, layer->count});
    default: break;
  }
  Numeric vector = type_info(module, inner).numeric;
  vector.components = layer->count;
  return intern_numeric(module, vector);
}

Id intern_nest(Module *module, Nest *nest) {
  for (uint32_t i = 0; i < nest->depth; i++) {
    nest->types[i + 1] = intern_layer(module, &nest->layers[i], nest->types[i]);
  }
  return nest->types[nest->depth];
}
