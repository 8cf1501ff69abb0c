/* Routes an operand into layers of composites and out again. */
#include "ir/intern.h"
#include "transforms/composites/kinds.def"
#include "transforms/shared/round_trip.h"

#define UNDEFINED_COMPONENT UINT32_MAX

typedef enum { FILL_VALUE, FILL_NULL, FILL_UNDEF } Filling;

typedef struct {
  const char *name;
  Filling filling;
} FillingRow;

static const FillingRow fillings[] = {
    {"value", FILL_VALUE}, {"null", FILL_NULL}, {"undef", FILL_UNDEF}};

typedef struct {
  Step *step;
  Builder builder;
  Nest nest;
  Guard guard;
  Filling filling;
  Id fillers[MAX_LAYERS + 1]; /* Of each type of the nest, once made. */
} Route;

/* Fillers. */

static Id filler(Route *route, uint32_t level);

static bool is_fixed_constant(const Module *module, Id id) {
  const SpvOp opcode = opcode_of(module, id);
  return is_between(opcode, SpvOpConstantTrue, SpvOpConstantNull);
}

static Id construct(Route *route, uint32_t level, Id value) {
  Module *module = route->step->module;
  const Layer *layer = &route->nest.layers[level];
  const Id type = route->nest.types[level + 1];
  Operand members[MAX_LAYER_COUNT];
  bool constant = route->builder.before;
  for (uint32_t i = 0; i < layer->count; i++) {
    members[i] = ID(i == layer->position   ? value
                    : is_padding(layer, i) ? intern_u32(module, i)
                                           : filler(route, level));
    constant &= is_fixed_constant(module, members[i].word);
  }
  const Operands operands = {members, layer->count};
  return constant ? declare_global(module, SpvOpConstantComposite, type, operands)
                  : build(&route->builder, SpvOpCompositeConstruct, type, operands);
}

/* `components` count those of `value` and then those of `other`, whichever comes first in the
 * result. */
static Id shuffle(Route *route, Id type, Id value, Id other, const uint32_t *components,
                  bool swapped) {
  const Module *module = route->step->module;
  const uint32_t own = numeric_of(module, value).components;
  const uint32_t others = numeric_of(module, other).components;
  const uint32_t count = member_count(module, type);
  Operand operands[2 + MAX_LAYER_COUNT] = {ID(swapped ? other : value),
                                           ID(swapped ? value : other)};
  for (uint32_t i = 0; i < count; i++) {
    const bool moves = swapped && components[i] != UNDEFINED_COMPONENT;
    operands[2 + i] = LITERAL(moves ? (components[i] + others) % (own + others) : components[i]);
  }
  return build(&route->builder, SpvOpVectorShuffle, type, (Operands){operands, 2 + count});
}

static Id make_filler(Route *route, uint32_t level) {
  const Id type = route->nest.types[level];
  if (route->filling == FILL_NULL) return intern_null(route->step->module, type);
  if (route->filling == FILL_UNDEF) return build(&route->builder, SpvOpUndef, type, NO_OPERANDS);
  const Id inner = filler(route, level - 1);
  if (route->nest.layers[level - 1].shape != SHAPE_COMPONENTS) {
    return construct(route, level - 1, inner);
  }
  return shuffle(route, type, inner, inner, (const uint32_t[]){1, 0, 3, 2}, false);
}

static Id filler(Route *route, uint32_t level) {
  if (!route->fillers[level]) route->fillers[level] = make_filler(route, level);
  return route->fillers[level];
}

/* Ways in and out. Each crosses the layer `level`; one that joins crosses all that `path` does. */

static Id put_by_construct(Route *route, uint32_t level, Id value, Path path) {
  (void)path;
  return construct(route, level, value);
}

static Id put_by_insert(Route *route, uint32_t level, Id value, Path path) {
  return build_insert(&route->builder, value, filler(route, level + 1), path);
}

static Id put_over_another(Route *route, uint32_t level, Id value, Path path) {
  const Id stale = put_by_insert(route, level, filler(route, level + 1 - path.length), path);
  return build_insert(&route->builder, value, stale, path);
}

static Id put_before_neighbour(Route *route, uint32_t level, Id value, Path path) {
  const Layer *layer = &route->nest.layers[level];
  const Id whole = put_by_insert(route, level, value, path);
  const uint32_t next = (layer->position + 1) % layer->count;
  const Id neighbour =
      is_padding(layer, next) ? intern_u32(route->step->module, next) : filler(route, level);
  return build_insert(&route->builder, neighbour, whole, path_to(next));
}

static Id run_time_position(Route *route, uint32_t level) {
  const Layer *layer = &route->nest.layers[level];
  return build_run_time_index(route->step, &route->builder, &route->guard, layer->position,
                              layer->count);
}

static Id put_dynamically(Route *route, uint32_t level, Id value, Path path) {
  (void)path;
  const Id vector = filler(route, level + 1);
  const Id index = run_time_position(route, level);
  return build(&route->builder, SpvOpVectorInsertDynamic, route->nest.types[level + 1],
               OPERANDS(ID(vector), ID(value), ID(index)));
}

static Id put_by_shuffle(Route *route, uint32_t level, Id value, Path path) {
  const Layer *layer = &route->nest.layers[level];
  uint32_t components[MAX_LAYER_COUNT] = {0};
  for (uint32_t i = 0; i < layer->count; i++) {
    const bool undefined = i >= layer->inner_components && route->filling == FILL_UNDEF;
    components[(path.index[0] + i) % layer->count] = undefined ? UNDEFINED_COMPONENT : i;
  }
  return shuffle(route, route->nest.types[level + 1], value, filler(route, level), components,
                 layer->position % 2);
}

static Id put_by_concatenation(Route *route, uint32_t level, Id value, Path path) {
  const Layer *layer = &route->nest.layers[level];
  const Id component = build_extract(&route->builder, filler(route, level), path_to(0));
  Operand members[] = {ID(component), ID(component), ID(component)};
  members[path.index[0]] = ID(value);
  return build(&route->builder, SpvOpCompositeConstruct, route->nest.types[level + 1],
               (Operands){members, layer->count - layer->inner_components + 1});
}

static Id take_by_extract(Route *route, uint32_t level, Id whole, Path path) {
  (void)level;
  return build_extract(&route->builder, whole, path);
}

static Id take_dynamically(Route *route, uint32_t level, Id whole, Path path) {
  (void)path;
  const Id index = run_time_position(route, level);
  return build(&route->builder, SpvOpVectorExtractDynamic, route->nest.types[level],
               OPERANDS(ID(whole), ID(index)));
}

static Id take_by_shuffle(Route *route, uint32_t level, Id whole, Path path) {
  const Layer *layer = &route->nest.layers[level];
  uint32_t components[MAX_LAYER_COUNT];
  for (uint32_t i = 0; i < MAX_LAYER_COUNT; i++) components[i] = (path.index[0] + i) % layer->count;
  return shuffle(route, route->nest.types[level], whole, filler(route, level), components,
                 layer->position >= 2);
}

static Id take_componentwise(Route *route, uint32_t level, Id whole, Path path) {
  const Layer *layer = &route->nest.layers[level];
  Operand components[MAX_LAYER_COUNT];
  for (uint32_t i = 0; i < layer->inner_components; i++) {
    const Path component = path_to((path.index[0] + i) % layer->count);
    components[i] = ID(build_extract(&route->builder, whole, component));
  }
  return build(&route->builder, SpvOpCompositeConstruct, route->nest.types[level],
               (Operands){components, layer->inner_components});
}

enum {
  COMPONENTS = 1 << SHAPE_COMPONENTS,
  VECTORS = 1 << SHAPE_VECTOR,
  MEMBERS = VECTORS | 1 << SHAPE_MATRIX | 1 << SHAPE_ARRAY | 1 << SHAPE_STRUCT,
  JOINS = 1 << 8,
  NEEDS_GUARD = 1 << 9,
  NEEDS_NEIGHBOUR = 1 << 10,
  NEEDS_SPARE_COMPONENT = 1 << 11, /* And the components must not go around. */
  INSERTS_FILLER = 1 << 12,
};

typedef struct {
  const char *name;
  Id (*cross)(Route *route, uint32_t level, Id value, Path path);
  uint32_t flags;
} Way;

static const Way ways_in[] = {
    {"construct", put_by_construct, MEMBERS},
    {"insert", put_by_insert, MEMBERS | JOINS},
    {"overwrite", put_over_another, MEMBERS | JOINS | INSERTS_FILLER},
    {"insert_before_neighbour", put_before_neighbour, MEMBERS | JOINS | NEEDS_NEIGHBOUR},
    {"dynamic", put_dynamically, VECTORS | NEEDS_GUARD},
    {"shuffle", put_by_shuffle, COMPONENTS},
    {"concatenate", put_by_concatenation, COMPONENTS | NEEDS_SPARE_COMPONENT},
};

static const Way ways_out[] = {
    {"extract", take_by_extract, MEMBERS | JOINS},
    {"dynamic", take_dynamically, VECTORS | NEEDS_GUARD},
    {"shuffle", take_by_shuffle, COMPONENTS},
    {"lane_by_lane", take_componentwise, COMPONENTS},
};

static bool crosses(const Step *step, const void *row, const void *context) {
  (void)step;
  const uint32_t flags = ((const Way *)row)->flags;
  const Layer *layer = context;
  return (flags & 1U << layer->shape) && !((flags & NEEDS_NEIGHBOUR) && layer->count == 1) &&
         !((flags & NEEDS_SPARE_COMPONENT) &&
           layer->count < layer->inner_components + MAX(layer->position, 1U));
}

/* OpSpecConstantOp has no dynamic indices, and a constant vector is made of scalars. */
static bool crosses_as_constant(const Step *step, const void *row, const void *context) {
  return !(((const Way *)row)->flags & (NEEDS_GUARD | NEEDS_SPARE_COMPONENT)) &&
         crosses(step, row, context);
}

static Id go_in(Route *route, const Way *ways, uint32_t depth, bool joined, Id operand) {
  Id value = operand;
  Path pending = {0};
  Path to_operand = {0};
  for (uint32_t level = 0; level < depth; level++) {
    const Layer *layer = &route->nest.layers[level];
    path_prepend(&pending, layer->position);
    if (layer->shape != SHAPE_COMPONENTS) path_prepend(&to_operand, layer->position);
    const bool has_next = level + 1 < depth;
    if (joined && has_next && (ways[level].flags & ways[level + 1].flags & JOINS)) continue;
    value = ways[level].cross(route, level, value, pending);
    pending.length = 0;
    /* After a layer of components, the path no longer leads to the operand. */
    if (to_operand.length == level + 1) {
      facts_mark_synonyms(route->step->facts, &(Part){.object = operand},
                          &(Part){value, to_operand});
    }
  }
  return value;
}

static Id go_out(Route *route, const Way *ways, uint32_t depth, bool joined, Id value) {
  Path pending = {0};
  for (uint32_t level = depth; level--;) {
    pending.index[pending.length++] = route->nest.layers[level].position;
    if (joined && level && (ways[level].flags & ways[level - 1].flags & JOINS)) continue;
    value = ways[level].cross(route, level, value, pending);
    pending.length = 0;
  }
  return value;
}

/* An irrelevant filler would make the whole composite irrelevant. */
static bool can_fill(const Step *step, Place place, Value value, const void *use) {
  (void)place;
  return value.id != ((const Use *)use)->id && !is_irrelevant(step, value);
}

static bool can_fill_constant(const Step *step, Place place, Value value, const void *use) {
  return (!value.id || is_global(step->module, value.id)) && can_fill(step, place, value, use);
}

static bool is_constant_use(const Step *step, Use use) {
  return is_global(step->module, use.id) && can_round_trip(step, use);
}

static bool is_not_null(const Step *step, const void *row, const void *context) {
  (void)step;
  (void)context;
  return ((const FillingRow *)row)->filling != FILL_NULL;
}

bool add_composite(Step *step, AddComposite *message) {
  Use use;
  Route route = {step};
  const bool specialized = pick_flag(step, &message->specialized, 15);
  RowTest *fits = specialized ? crosses_as_constant : crosses;
  if (!pick_round_trip(step, &message->use, specialized ? is_constant_use : can_round_trip, &use)) {
    return false;
  }
  const Id type = type_of(step->module, use.id);
  if (!pick_nest(step, &message->layer, &message->n_layer, type, false, &route.nest)) return false;
  Way in[MAX_LAYERS];
  Way out[MAX_LAYERS];
  uint32_t flags = 0;
  const uint32_t depth = route.nest.depth;
  for (uint32_t i = 0; i < depth; i++) {
    const Layer *layer = &route.nest.layers[i];
    const Way *put = pick_row(step, &message->layer[i]->put, TABLE(ways_in), fits, layer);
    const Way *take = pick_row(step, &message->layer[i]->take, TABLE(ways_out), fits, layer);
    if (!put || !take) return refuse(step, &message->layer);
    in[i] = *put;
    out[i] = *take;
    flags |= put->flags | take->flags;
  }
  /* Some optimizers crash on any insert of a constant into null, which would hide all else. */
  const bool inserts_constant = (flags & INSERTS_FILLER) || is_global(step->module, use.id);
  const bool shuns_null = by_chance(step, inserts_constant ? 95 : 40);
  const FillingRow *row =
      pick_row(step, &message->filler, TABLE(fillings), shuns_null ? is_not_null : NULL, NULL);
  if (!row) return false;
  Value other = {0};
  const ValueRule rule = {
      .type = type, .accepts = specialized ? can_fill_constant : can_fill, .context = &use};
  route.filling = row->filling;
  if (row->filling == FILL_VALUE && !pick_value(step, &message->other, use.place, rule, &other)) {
    route.filling = FILL_UNDEF;
  }
  if ((flags & NEEDS_GUARD) && !pick_guard(step, &message->guard, use.place, &route.guard)) {
    return false;
  }
  const bool join_inserts = pick_flag(step, &message->join_inserts, 50);
  const bool join_extracts = pick_flag(step, &message->join_extracts, 50);
  const bool aside = pick_flag(step, &message->aside, 5);

  route.builder = specialized ? specializer(step->module) : builder_at(step, use.place);
  intern_nest(step->module, &route.nest);
  if (route.filling == FILL_VALUE) route.fillers[0] = value_id(step, other);
  const Id whole = go_in(&route, in, depth, join_inserts, use.id);
  const Id copy = go_out(&route, out, depth, join_extracts, whole);
  mark_as_copy(step, use, copy);
  if (!aside) replace_operand(step->module, use.user, use.index, copy);
  return true;
}
