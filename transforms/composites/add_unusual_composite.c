/* Routes an operand through a composite that is not plain: an array whose length is a
 * specialization constant, or a struct with empty structs in it. */
#include "ir/intern.h"
#include "transforms/composites/kinds.def"
#include "transforms/shared/round_trip.h"
#include "transforms/shared/specialization.h"

typedef enum { FIXED, COMPUTED, OVERRIDABLE, EMPTY_STRUCTS, EMPTY_ARRAYS } Shape;

/* By Shape. */
static const char *const shapes[] = {"specialized_length", "computed_length", "overridable_length",
                                     "empty_structs", "arrays_of_empty_structs"};

typedef struct {
  const char *name;
  bool constructs, has_variable;
  bool inserts, extracts; /* Otherwise an access chain leads to the operand. */
} Way;

/* GLSL can do nothing with a specialized array but index it, so that way comes up more often. */
static const Way ways[] = {
    {"chain", .has_variable = true},
    {"chain", .has_variable = true},
    {"store_whole", .has_variable = true, .inserts = true},
    {"load_whole", .has_variable = true, .extracts = true},
    {"insert", .inserts = true, .extracts = true},
    {"construct", .constructs = true, .extracts = true},
};

/* A variable may have no layout. */
static bool can_be_stored(const Step *step, Use use) {
  return can_round_trip(step, use) &&
         !type_info(step->module, type_of(step->module, use.id)).decorated;
}

static bool suits_shape(const Step *step, const void *row, const void *shape) {
  (void)step;
  return !((const Way *)row)->constructs || *(const Shape *)shape >= EMPTY_STRUCTS;
}

/* At least `count`, whatever an application sets. */
static Id declare_length(Module *module, Shape shape, const AddUnusualComposite *message) {
  if (shape == FIXED) return declare_special(module, U32, message->count);
  Builder builder = specializer(module);
  const Id type = intern_numeric(module, U32);
  const Id any = shape == OVERRIDABLE ? declare_overridable(module, U32, 6, message->spec_id)
                                      : declare_special(module, U32, 5);
  const Id extra =
      build(&builder, SpvOpBitwiseAnd, type, OPERANDS(ID(any), ID(intern_u32(module, 3))));
  return build(&builder, SpvOpIAdd, type,
               OPERANDS(ID(extra), ID(intern_u32(module, message->count))));
}

static Id intern_composite(Module *module, Shape shape, const AddUnusualComposite *message,
                           Id inner) {
  if (shape < EMPTY_STRUCTS) {
    const Id length = declare_length(module, shape, message);
    return intern_type(module, SpvOpTypeArray, OPERANDS(ID(inner), ID(length)));
  }
  Id empty = intern_type(module, SpvOpTypeStruct, NO_OPERANDS);
  if (shape == EMPTY_ARRAYS) empty = intern_array(module, empty, 2);
  Operand members[MAX_LAYER_COUNT];
  for (uint32_t i = 0; i < message->count; i++) {
    members[i] = ID(i == message->position ? inner : empty);
  }
  return intern_type(module, SpvOpTypeStruct, (Operands){members, message->count});
}

static Id construct(Builder *builder, Id type, const AddUnusualComposite *message, Id operand) {
  Module *module = builder->module;
  Operand members[MAX_LAYER_COUNT];
  for (uint32_t i = 0; i < message->count; i++) {
    const Id member = member_type(module, type, i);
    members[i] = ID(i == message->position ? operand
                    : message->null || is_array_type(module, member)
                        ? intern_null(module, member)
                        : declare_global(module, SpvOpConstantComposite, member, NO_OPERANDS));
  }
  return build(builder, SpvOpCompositeConstruct, type, (Operands){members, message->count});
}

static Id build_chain(Builder *builder, Id variable, uint32_t position, Id inner) {
  const Id type = intern_pointer(builder->module, SpvStorageClassFunction, inner);
  return build(builder, SpvOpAccessChain, type,
               OPERANDS(ID(variable), ID(intern_u32(builder->module, position))));
}

static Id route(Builder *builder, Use use, const Way *way, Id type,
                const AddUnusualComposite *message) {
  Module *module = builder->module;
  const Id inner = type_of(module, use.id);
  const Operand position = LITERAL(message->position);
  Id whole = way->constructs ? construct(builder, type, message, use.id)
             : message->null ? intern_null(module, type)
                             : 0;
  const Id variable = way->has_variable ? build_variable(module, use.place.function,
                                                         SpvStorageClassFunction, type, whole)
                                        : 0;
  if (way->inserts) {
    if (variable) whole = build(builder, SpvOpLoad, type, OPERANDS(ID(variable)));
    if (!whole) whole = build(builder, SpvOpUndef, type, NO_OPERANDS);
    whole = build(builder, SpvOpCompositeInsert, type, OPERANDS(ID(use.id), ID(whole), position));
  }
  if (variable) {
    const Id target =
        way->inserts ? variable : build_chain(builder, variable, position.word, inner);
    build(builder, SpvOpStore, 0, OPERANDS(ID(target), ID(way->inserts ? whole : use.id)));
    if (!way->extracts) {
      return build(builder, SpvOpLoad, inner,
                   OPERANDS(ID(build_chain(builder, variable, position.word, inner))));
    }
    whole = build(builder, SpvOpLoad, type, OPERANDS(ID(variable)));
  }
  return build(builder, SpvOpCompositeExtract, inner, OPERANDS(ID(whole), position));
}

bool add_unusual_composite(Step *step, AddUnusualComposite *message) {
  Use use;
  if (!pick_round_trip(step, &message->use, can_be_stored, &use)) return false;
  const char *const *row = pick_row(step, &message->shape, TABLE(shapes), NULL, NULL);
  if (!row) return false;
  const Shape shape = (Shape)(row - shapes);
  const Way *way = pick_row(step, &message->way, TABLE(ways), suits_shape, &shape);
  if (!way) return false;
  const uint32_t least = shape < EMPTY_STRUCTS ? 1 : 2;
  if (is_generating(step)) {
    message->count = least + random_below(step->random, MAX_LAYER_COUNT + 1 - least);
    message->position = random_below(step->random, message->count);
  }
  if (message->count < least || message->count > MAX_LAYER_COUNT) {
    return refuse(step, &message->count);
  }
  if (message->position >= message->count) return refuse(step, &message->position);
  pick_flag(step, &message->null, 30);
  if (shape == OVERRIDABLE && !pick_spec_id(step, &message->spec_id)) return false;

  const Id type = intern_composite(step->module, shape, message, type_of(step->module, use.id));
  Builder builder = builder_at(step, use.place);
  const Id copy = route(&builder, use, way, type, message);
  mark_as_copy(step, use, copy);
  replace_operand(step->module, use.user, use.index, copy);
  return true;
}
