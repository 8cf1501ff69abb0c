/* Routes an operand through a new variable, or through a part of one. */
#include "ir/intern.h"
#include "transforms/memory/kinds.def"
#include "transforms/shared/live_safe.h"
#include "transforms/shared/round_trip.h"

typedef enum { DIRECT, STORE_WHOLE, LOAD_WHOLE, COPY_WHOLE, STORE_NEIGHBOUR } Way;

typedef struct {
  const char *name;
  Way way;
} Form;

static const Form forms[] = {{"direct", DIRECT},
                             {"store_whole", STORE_WHOLE},
                             {"load_whole", LOAD_WHOLE},
                             {"copy_whole", COPY_WHOLE},
                             {"store_neighbour", STORE_NEIGHBOUR}};

static bool fits(const Step *step, const void *row, const void *context) {
  (void)step;
  const Way way = ((const Form *)row)->way;
  const Nest *nest = context;
  if (way == DIRECT || way == COPY_WHOLE) return true;
  return nest->depth && (way != STORE_NEIGHBOUR || nest->layers[0].count > 1);
}

/* A variable may have no layout. */
static bool can_be_stored(const Step *step, Use use) {
  return can_round_trip(step, use) &&
         !type_info(step->module, type_of(step->module, use.id)).decorated;
}

static bool can_index_dynamically(const Nest *nest) {
  for (uint32_t i = 0; i < nest->depth; i++) {
    if (nest->layers[i].shape != SHAPE_STRUCT) return true;
  }
  return false;
}

/* With a guard, the indices that can do so arrive at run time. */
static Id build_chain(Step *step, Builder *builder, Id variable, Path path, const Guard *guard) {
  Module *module = step->module;
  if (!path.length) return variable;
  Operand operands[1 + MAX_LAYERS] = {ID(variable)};
  Id type = pointee_of(module, variable);
  for (uint32_t i = 0; i < path.length; i++) {
    const uint32_t index = path.index[i];
    operands[1 + i] =
        ID(guard && opcode_of(module, type) != SpvOpTypeStruct
               ? build_run_time_index(step, builder, guard, index, member_count(module, type))
               : intern_u32(module, index));
    type = member_type(module, type, index);
  }
  return build(builder, SpvOpAccessChain,
               intern_pointer(module, storage_of(module, variable), type),
               (Operands){operands, 1 + path.length});
}

static void store_neighbour(Step *step, Builder *builder, Id variable, Path path, uint32_t count) {
  path.index[path.length - 1] = (path.index[path.length - 1] + 1) % count;
  const Id pointer = build_chain(step, builder, variable, path, NULL);
  const Id zeros = intern_null(step->module, pointee_of(step->module, pointer));
  build(builder, SpvOpStore, 0, OPERANDS(ID(pointer), ID(zeros)));
}

bool push_through_variable(Step *step, PushThroughVariable *message) {
  Module *module = step->module;
  Use use;
  Nest nest;
  Guard guard;
  if (!pick_round_trip(step, &message->use, can_be_stored, &use) ||
      !pick_nest(step, &message->layer, &message->n_layer, type_of(module, use.id), true, &nest)) {
    return false;
  }
  const Form *form = pick_row(step, &message->form, TABLE(forms), fits, &nest);
  if (!form) return false;
  const Id function = use.place.function;
  const bool may_be_global = may_use_private(step, function);
  const bool global = pick_flag(step, &message->global, may_be_global ? 35 : 0);
  if (global && !may_be_global) return refuse(step, &message->global);
  const bool initialized = pick_flag(step, &message->initialized, 40);
  const uint32_t chance = can_index_dynamically(&nest) ? 55 : 0;
  const bool dynamic_store = pick_flag(step, &message->dynamic_store, chance);
  const bool dynamic_load = pick_flag(step, &message->dynamic_load, chance);
  if ((dynamic_store || dynamic_load) && !pick_guard(step, &message->guard, use.place, &guard)) {
    return false;
  }

  const Id type = intern_nest(module, &nest);
  const SpvStorageClass storage = global ? SpvStorageClassPrivate : SpvStorageClassFunction;
  const Id initializer = initialized ? intern_null(module, type) : 0;
  Id variable = build_variable(module, function, storage, type, initializer);
  Builder builder = builder_at(step, use.place);
  const Path whole = {0};
  Path path = {0};
  for (uint32_t i = 0; i < nest.depth; i++) path_prepend(&path, nest.layers[i].position);

  const bool stores_whole = form->way == STORE_WHOLE;
  const Id old = stores_whole ? build(&builder, SpvOpLoad, type, OPERANDS(ID(variable))) : 0;
  const Id data = build_insert(&builder, use.id, old, stores_whole ? path : whole);
  Id pointer = build_chain(step, &builder, variable, stores_whole ? whole : path,
                           dynamic_store ? &guard : NULL);
  build(&builder, SpvOpStore, 0, OPERANDS(ID(pointer), ID(data)));
  if (form->way == STORE_NEIGHBOUR) {
    store_neighbour(step, &builder, variable, path, nest.layers[0].count);
  } else if (form->way == COPY_WHOLE) {
    const Id source = variable;
    variable = build_variable(module, function, SpvStorageClassFunction, type, 0);
    build(&builder, SpvOpCopyMemory, 0, OPERANDS(ID(variable), ID(source)));
  }
  const bool loads_whole = form->way == LOAD_WHOLE;
  pointer = build_chain(step, &builder, variable, loads_whole ? whole : path,
                        dynamic_load ? &guard : NULL);
  const Id loaded = build(&builder, SpvOpLoad, pointee_of(module, pointer), OPERANDS(ID(pointer)));
  const Id copy = build_extract(&builder, loaded, loads_whole ? path : whole);
  mark_as_copy(step, use, copy);
  replace_operand(module, use.user, use.index, copy);
  return true;
}
