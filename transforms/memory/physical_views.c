/* Kinds that access physical memory as the first member of a new struct, as front ends declare one
 * around a value: plain or a block, with an open array, or with a pointer to its own type. */
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/memory/kinds.def"
#include "transforms/shared/round_trip.h"
#include "transforms/shared/substitute.h"
#include "transforms/shared/varying_pointer.h"

enum { MAX_HOPS = 2 };

typedef struct {
  const char *name;
  bool block;
  bool open;   /* The first member is a runtime array of such values. */
  bool linked; /* A second member points to the struct's own type. */
} View;

static const View views[] = {{"struct"},
                             {"block", true},
                             {"array", true, .open = true},
                             {"list", .linked = true},
                             {"block_list", true, .linked = true}};

/* Returns the type of a pointer to the struct. */
static Id declare_view(Module *module, const View *view, Id content) {
  const Id pointer = view->linked ? announce_pointer(module) : 0;
  Id first = content;
  if (view->open) {
    first = declare_global(module, SpvOpTypeRuntimeArray, 0, OPERANDS(ID(content)));
    decorate(module, first, SpvDecorationArrayStride,
             OPERANDS(LITERAL(stride_of(module, content))));
  }
  const Operand members[] = {ID(first), ID(pointer)};
  const Id type = declare_laid_out_struct(module, (Operands){members, view->linked ? 2 : 1});
  if (view->block) decorate(module, type, SpvDecorationBlock, NO_OPERANDS);
  if (!pointer) {
    return intern_strided_pointer(module, SpvStorageClassPhysicalStorageBuffer, type, 0);
  }
  define_pointer(module, pointer, type, 0);
  return pointer;
}

static Path path_to_content(const View *view) { return (Path){view->open ? 2 : 1}; }

static Id build_chain(Builder *builder, Id base, Path path) {
  Module *module = builder->module;
  Operand operands[1 + MAX_PATH] = {ID(base)};
  Id type = pointee_of(module, base);
  for (uint32_t i = 0; i < path.length; i++) {
    operands[1 + i] = ID(intern_u32(module, path.index[i]));
    type = member_type(module, type, path.index[i]);
  }
  return build(builder, SpvOpAccessChain,
               intern_pointer(module, SpvStorageClassPhysicalStorageBuffer, type),
               (Operands){operands, 1 + path.length});
}

/* An access that is there. */

static bool can_cast(const Step *step, Place place, const void *context) {
  (void)context;
  const Module *module = step->module;
  const Id pointer = operand_at(module, place.before, 0);
  const TypeInfo info = type_info(module, pointee_of(module, pointer));
  return is_physical(module, pointer) && info.plain && info.numeric.kind &&
         may_vary_for_access(step, place, pointer);
}

static bool can_access_whole(const Step *step, Handle access, const View *view) {
  const Module *module = step->module;
  const SpvOp opcode = opcode_at(module, access);
  const Id value = opcode == SpvOpLoad ? result_at(module, access) : operand_at(module, access, 1);
  return is_plain_access(opcode) && !view->block && !view->linked &&
         !facts_say(step->facts, value, FACT_IRRELEVANT | FACTS_THAT_RESERVE) &&
         !has_decoration(module, value, ANY_DECORATION);
}

/* A load keeps its id, and with it its facts. */
static void access_whole(Builder *builder, Id pointer) {
  Module *module = builder->module;
  const Handle access = builder->before;
  const Id type = pointee_of(module, pointer);
  module_set_operand(module, access, 0, pointer);
  if (opcode_at(module, access) == SpvOpStore) {
    const Id value = operand_at(module, access, 1);
    module_set_operand(module, access, 1,
                       build(builder, SpvOpCompositeConstruct, type, OPERANDS(ID(value))));
    return;
  }
  OperandList list = {0};
  const Operands operands = operands_at(module, access);
  ARRAY_COPY(list, operands);
  const Id whole = build(builder, SpvOpLoad, type, (Operands){list.items, list.count});
  module_rewrite(module, access, SpvOpCompositeExtract, type_at(module, access),
                 OPERANDS(ID(whole), LITERAL(0)));
  ARRAY_FREE(list);
}

bool cast_pointer(Step *step, CastPointer *message) {
  Module *module = step->module;
  Place place;
  if (!may_make_physical_pointers(module)) return refuse(step, &message->access);
  if (!pick_instruction(step, &message->access, is_access, can_cast, NULL, &place)) return false;
  const View *view = pick_row(step, &message->view, TABLE(views), NULL, NULL);
  if (!view) return false;
  const bool may_be_whole = can_access_whole(step, place.before, view);
  const bool whole = pick_flag(step, &message->whole, may_be_whole ? 70 : 0);
  if (whole && !may_be_whole) return refuse(step, &message->whole);
  const bool by_address = pick_flag(step, &message->by_address, 60);

  Builder builder = builder_at(step, place);
  const Id pointer = operand_at(module, place.before, 0);
  const Id type = declare_view(module, view, pointee_of(module, pointer));
  const Numeric address = is_usable(module, WIDE_ADDRESS) ? WIDE_ADDRESS : SPLIT_ADDRESS;
  const Id cast =
      by_address ? build_pointer_at(&builder, type, build_address_of(&builder, pointer, address))
                 : build(&builder, SpvOpBitcast, type, OPERANDS(ID(pointer)));
  if (whole) {
    access_whole(&builder, cast);
  } else {
    replace_operand(module, place.before, 0, build_chain(&builder, cast, path_to_content(view)));
  }
  return true;
}

/* New accesses. No step knows of any physical memory that it may use, so they are in dead code. */

typedef enum { LOAD, LOAD_WHOLE, STORE, ATOMIC } Way;
static const char *const ways[] = {"load", "load_whole", "store", "atomic"};

typedef struct {
  Use use;
  const View *view;
} Access;

static bool is_dead_number(const Step *step, Use use) {
  const Module *module = step->module;
  return facts_say(step->facts, use.place.block, FACT_DEAD) &&
         numeric_of(module, use.id).width >= 32 && can_round_trip(step, use) &&
         !callers_of(module, use.place.function)->pure;
}

/* Other stages need a device feature to write, even if they never do. */
static bool suits_access(const Step *step, const void *row, const void *context) {
  const Module *module = step->module;
  const Access *access = context;
  const Numeric numeric = numeric_of(module, access->use.id);
  const bool may_write = runs_only_in(module, access->use.place.function, STAGES_WITH_WORKGROUPS);
  switch ((const char *const *)row - ways) {
    case LOAD_WHOLE: return !access->view->block;
    case STORE: return may_write;
    case ATOMIC:
      return may_write && (is_same_numeric(numeric, U32) || is_same_numeric(numeric, I32));
    default: return true;
  }
}

static Id build_made_up_address(Step *step, Builder *builder, const RunTimeValue *x) {
  Module *module = step->module;
  const Id u32 = intern_numeric(module, U32);
  Id word = build_run_time_value(step, builder, x);
  if (is_usable(module, WIDE_ADDRESS)) {
    return build(builder, SpvOpUConvert, intern_numeric(module, WIDE_ADDRESS), OPERANDS(ID(word)));
  }
  if (type_of(module, word) != u32) word = build(builder, SpvOpBitcast, u32, OPERANDS(ID(word)));
  const Id high = intern_u32(module, 1);
  return build(builder, SpvOpCompositeConstruct, intern_numeric(module, SPLIT_ADDRESS),
               OPERANDS(ID(word), ID(high)));
}

static Id build_access(Builder *builder, Way way, Id pointer, Path path, Id value) {
  Module *module = builder->module;
  if (way == LOAD_WHOLE) return build_extract(builder, build_aligned_load(builder, pointer), path);
  pointer = build_chain(builder, pointer, path);
  if (way == STORE) build_aligned_store(builder, pointer, value);
  if (way != ATOMIC) return build_aligned_load(builder, pointer);
  const Id scope =
      intern_u32(module, uses_vulkan_memory_model(module) ? SpvScopeQueueFamily : SpvScopeDevice);
  const Id relaxed = intern_u32(module, SpvMemorySemanticsMaskNone);
  return build(builder, SpvOpAtomicIAdd, type_of(module, value),
               OPERANDS(ID(pointer), ID(scope), ID(relaxed), ID(value)));
}

bool add_physical_access(Step *step, AddPhysicalAccess *message) {
  Module *module = step->module;
  Access access;
  Use *use = &access.use;
  Nest nest;
  RunTimeValue x;
  if (!may_make_physical_pointers(module) || !step->facts->dead_blocks.count) {
    return refuse(step, &message->use);
  }
  if (!pick_use(step, &message->use, is_dead_number, NULL, use) ||
      !pick_nest(step, &message->layer, &message->n_layer, type_of(module, use->id), true, &nest)) {
    return false;
  }
  access.view = pick_row(step, &message->view, TABLE(views), NULL, NULL);
  if (!access.view) return false;
  const char *const *way = pick_row(step, &message->form, TABLE(ways), suits_access, &access);
  if (!way) return false;
  if (!pick_run_time_value(step, &message->x, &message->x_address, use->place, &x)) {
    return refuse(step, &message->x);
  }
  const uint32_t most_hops = access.view->linked ? MAX_HOPS : 0;
  if (is_generating(step)) message->hops = random_below(step->random, most_hops + 1);
  if (message->hops > most_hops) return refuse(step, &message->hops);

  Map twins = {0};
  const Id content = lay_out_type(module, intern_nest(module, &nest), &twins);
  map_free(&twins);
  const Id type = declare_view(module, access.view, content);
  Builder builder = builder_at(step, use->place);
  Id pointer = build_pointer_at(&builder, type, build_made_up_address(step, &builder, &x));
  for (uint32_t i = 0; i < message->hops; i++) {
    pointer = build_aligned_load(&builder, build_chain(&builder, pointer, path_to(1)));
  }
  Path path = path_to_content(access.view);
  for (uint32_t i = nest.depth; i--;) path.index[path.length++] = nest.layers[i].position;
  replace_operand(module, use->user, use->index,
                  build_access(&builder, (Way)(way - ways), pointer, path, use->id));
  return true;
}
