/* Equal forms of loads, stores, copies and access chains. Each keeps its handle and result id. */
#include <string.h>

#include "facts/inputs.h"
#include "ir/calls.h"
#include "ir/effects.h"
#include "ir/intern.h"
#include "transforms/memory/kinds.def"
#include "transforms/shared/parts.h"

/* How far back a form looks for the other half of a copy. */
enum { MAX_DISTANCE = 16 };

typedef struct Form Form;

typedef struct {
  const Step *step;
  const Form *form;
  Module *module;
  Place place;
  Builder builder;
  SpvOp opcode;
  Id result, first, second; /* The last two are operands. */
  uint32_t count, split;
  Address address; /* Of a chain's result, or else of the first operand if that is a pointer. */
} Access;

enum { LOAD = 1, STORE = 2, COPY_MEMORY = 4, COPY_OBJECT = 8, CHAIN = 16 };

struct Form {
  const char *name;
  uint32_t sorts;
  bool (*fits)(const Access *access); /* May be null. */
  void (*apply)(Access *access);
  uint32_t mask;
};

static uint32_t sort_of(SpvOp opcode) {
  switch (opcode) {
    case SpvOpLoad: return LOAD;
    case SpvOpStore: return STORE;
    case SpvOpCopyMemory: return COPY_MEMORY;
    case SpvOpCopyObject: return COPY_OBJECT;
    default: return is_access_chain(opcode) ? CHAIN : 0;
  }
}

static void become(Access *access, SpvOp opcode, Operands operands) {
  module_rewrite(access->module, access->place.before, opcode,
                 type_of(access->module, access->result), operands);
}

/* Rules out variable pointers, and decorations that a new pointer or load would lack. */
static bool is_ordinary_pointer(const Step *step, Place place, Id pointer, Address *address) {
  const Module *module = step->module;
  if (!address_of_pointer(step, place, pointer, address)) return false;
  const Id root = address->part.object;
  for (Id link = pointer; link != root; link = pointer_source(module, link)) {
    if (has_decoration(module, link, ANY_DECORATION)) return false;
  }
  return (opcode_of(module, root) == SpvOpVariable || is_own_memory(address)) &&
         !is_descriptor_array(module, root) &&
         !has_decoration(module, root, SpvDecorationRelaxedPrecision) &&
         !type_info(module, pointee_of(module, root)).relaxed;
}

static bool has_no_mask(const Access *access) {
  return access->count == (access->opcode == SpvOpLoad ? 1 : 2);
}

/* Whether the memory may be accessed in other pieces, or once more. An element of an arrayed input
 * may be absent, and a load of an irrelevant part must not pass for relevant. */
static bool is_divisible(const Step *step, const Address *address) {
  const Module *module = step->module;
  const Id root = address->part.object;
  const TypeInfo info = type_info(module, address->pointee);
  return info.plain && !info.has_special_member &&
         !has_decoration(module, ANY_ID, SpvDecorationVolatile) &&
         !(address->storage == SpvStorageClassInput &&
           is_array_type(module, pointee_of(module, root))) &&
         (address->irrelevant || !facts_say(step->facts, root, FACT_IRRELEVANT_PART));
}

static bool is_simple(const Access *access) {
  return has_no_mask(access) && is_divisible(access->step, &access->address);
}

static Id load_from(Access *access, Id pointer) {
  Facts *facts = access->step->facts;
  const Id value = build(&access->builder, SpvOpLoad, pointee_of(access->module, pointer),
                         OPERANDS(ID(pointer)));
  if (facts_pointee_is_irrelevant(facts, pointer, (Path){0})) facts_mark_irrelevant(facts, value);
  return value;
}

/* Copies. */

/* A variable may have no layout, and what is loaded from a new one counts as relevant. */
static bool can_hold(const Step *step, Id value) {
  const TypeInfo info = type_info(step->module, type_of(step->module, value));
  return info.plain && !info.decorated &&
         !facts_say(step->facts, value, FACT_IRRELEVANT | FACTS_THAT_RESERVE) &&
         !has_decoration(step->module, value, ANY_DECORATION);
}

static bool can_go_through_variable(const Access *access) {
  if (!can_hold(access->step, access->result)) return false;
  if (access->opcode == SpvOpCopyObject) return can_hold(access->step, access->first);
  return is_simple(access) && !access->address.irrelevant &&
         suits_copy_memory(access->module, &access->address);
}

static void go_through_variable(Access *access) {
  const Id variable =
      build_variable(access->module, access->place.function, SpvStorageClassFunction,
                     type_of(access->module, access->result), 0);
  build(&access->builder, access->opcode == SpvOpLoad ? SpvOpCopyMemory : SpvOpStore, 0,
        OPERANDS(ID(variable), ID(access->first)));
  become(access, SpvOpLoad, OPERANDS(ID(variable)));
}

/* The last instruction before the access that may write or synchronize, or else `stop`. */
static Handle last_write(const Access *access, Handle stop) {
  Handle handle = access->place.before;
  for (uint32_t i = 0; i < MAX_DISTANCE; i++) {
    handle = instruction_at(access->module, handle)->previous;
    if (handle == stop || effect_of(access->module, handle) == EFFECT_ANY) return handle;
  }
  return 0;
}

static bool loads_what_was_stored(const Access *access) {
  const Module *module = access->module;
  const Handle store = last_write(access, 0);
  return is_own_memory(&access->address) && is_simple(access) && !access->address.irrelevant &&
         opcode_at(module, store) == SpvOpStore && operand_at(module, store, 0) == access->first &&
         can_hold(access->step, operand_at(module, store, 1));
}

static void forward_store(Access *access) {
  const Id stored = operand_at(access->module, last_write(access, 0), 1);
  become(access, SpvOpCopyObject, OPERANDS(ID(stored)));
}

static bool can_copy(const Access *access, Id from) {
  Address source;
  return is_simple(access) && suits_copy_memory(access->module, &access->address) &&
         is_ordinary_pointer(access->step, access->place, from, &source) &&
         is_divisible(access->step, &source) && suits_copy_memory(access->module, &source) &&
         (!source.irrelevant || access->address.irrelevant || access->place.dead);
}

static bool stores_what_was_loaded(const Access *access) {
  const Module *module = access->module;
  const Handle load = definition_of(module, access->second);
  return opcode_at(module, load) == SpvOpLoad && operands_at(module, load).count == 1 &&
         !has_decoration(module, access->second, ANY_DECORATION) &&
         !facts_is_reserved(access->step->facts, access->second) &&
         !facts_may_be_out_of_range(access->step->facts, operand_at(module, load, 0)) &&
         last_write(access, load) == load && can_copy(access, operand_at(module, load, 0));
}

static void store_as_copy(Access *access) {
  const Id source = operand_of(access->module, access->second, 0);
  become(access, SpvOpCopyMemory, OPERANDS(ID(access->first), ID(source)));
}

static bool is_simple_copy(const Access *access) { return can_copy(access, access->second); }

static void copy_as_store(Access *access) {
  const Id value = load_from(access, access->second);
  become(access, SpvOpStore, OPERANDS(ID(access->first), ID(value)));
}

/* Members. */

static bool has_few_members(const Access *access) {
  const uint32_t count = member_count(access->module, access->address.pointee);
  return count && count <= MAX_PARTS && is_simple(access) &&
         access->address.part.path.length < MAX_PATH &&
         !facts_is_reserved(access->step->facts, access->second);
}

static Id point_to_member(Access *access, uint32_t member) {
  Module *module = access->module;
  const Id index = intern_u32(module, member);
  const Id type = intern_pointer(module, access->address.storage,
                                 member_type(module, access->address.pointee, member));
  return build(&access->builder, SpvOpAccessChain, type, OPERANDS(ID(access->first), ID(index)));
}

static void load_members(Access *access) {
  Operand members[MAX_PARTS];
  const uint32_t count = member_count(access->module, access->address.pointee);
  for (uint32_t i = 0; i < count; i++) {
    members[i] = ID(load_from(access, point_to_member(access, i)));
  }
  become(access, SpvOpCompositeConstruct, (Operands){members, count});
}

static void store_members(Access *access) {
  for (uint32_t i = member_count(access->module, access->address.pointee); i--;) {
    const Id pointer = point_to_member(access, i);
    const Id member = build_extract(&access->builder, access->second, path_to(i));
    if (i) {
      build(&access->builder, SpvOpStore, 0, OPERANDS(ID(pointer), ID(member)));
    } else {
      become(access, SpvOpStore, OPERANDS(ID(pointer), ID(member)));
    }
  }
  facts_move_store(access->step->facts, access->address.part.object, access->place.before, 0);
}

/* Chains. */

static void add_empty_chain(Access *access) {
  const Id pointer = build(&access->builder, SpvOpAccessChain,
                           type_of(access->module, access->first), OPERANDS(ID(access->first)));
  replace_operand(access->module, access->place.before, 0, pointer);
}

static bool has_two_indices(const Access *access) { return access->count > 2; }

static void split_chain(Access *access) {
  Module *module = access->module;
  Operand operands[1 + MAX_PATH];
  memcpy(operands, operands_at(module, access->place.before).items,
         access->count * sizeof(Operand));
  const uint32_t kept = 1 + access->split % (access->count - 2);
  const uint32_t moved = access->count - 1 - kept;
  const Path *path = &access->address.part.path;
  Id type = pointee_of(module, access->address.part.object);
  for (uint32_t i = 0; i < path->length - kept; i++) {
    type = member_type(module, type, path->index[i]);
  }
  operands[moved] = ID(build(&access->builder, access->opcode,
                             intern_pointer(module, access->address.storage, type),
                             (Operands){operands, 1 + moved}));
  become(access, access->opcode, (Operands){operands + moved, 1 + kept});
}

/* The joined chain would not inherit a fact that is held on the inner one. */
static bool continues_chain(const Access *access) {
  const Facts *facts = access->step->facts;
  const Handle chain = definition_of(access->module, access->first);
  if (!is_access_chain(opcode_at(access->module, chain))) return false;
  FOR_EACH (const Part, part, facts->irrelevant_pointees) {
    if (part->object == access->first) return false;
  }
  const Operands inner = operands_at(access->module, chain);
  for (uint32_t i = 1; i < inner.count; i++) {
    if (facts_say(facts, inner.items[i].word, FACT_IRRELEVANT | FACTS_THAT_RESERVE)) return false;
  }
  return true;
}

static void join_chains(Access *access) {
  const Module *module = access->module;
  const Operands inner = operands_at(module, definition_of(module, access->first));
  Operand operands[1 + MAX_PATH];
  memcpy(operands, inner.items, inner.count * sizeof(Operand));
  memcpy(operands + inner.count, operands_at(module, access->place.before).items + 1,
         (access->count - 1) * sizeof(Operand));
  become(access, SpvOpAccessChain, (Operands){operands, inner.count + access->count - 1});
}

/* With robust access, a seed may rely on going beyond the end of a buffer, which may even be
 * shorter than its type. */
static bool can_toggle_in_bounds(const Access *access) {
  const Address *address = &access->address;
  const Id whole = pointee_of(access->module, address->part.object);
  return access->opcode == SpvOpInBoundsAccessChain || access->place.dead ||
         !(address->is_buffer || address->storage == SpvStorageClassUniform) ||
         (type_of_part(access->module, whole, &address->part.path) &&
          !facts_may_be_out_of_range(access->step->facts, access->result));
}

static void toggle_in_bounds(Access *access) {
  Operand operands[1 + MAX_PATH];
  memcpy(operands, operands_at(access->module, access->place.before).items,
         access->count * sizeof(Operand));
  become(access, access->opcode == SpvOpAccessChain ? SpvOpInBoundsAccessChain : SpvOpAccessChain,
         (Operands){operands, access->count});
}

/* Memory operands. */

static bool may_be_volatile(const Access *access) {
  return has_no_mask(access) && !callers_of(access->module, access->place.function)->pure;
}

/* Only a kernel can pack a scalar at less than its own size. */
static bool is_word_aligned(const Access *access) {
  return has_no_mask(access) && access->address.numeric.width >= 32 &&
         !has_capability(access->module, SpvCapabilityKernel);
}

static void add_mask(Access *access) {
  const uint32_t mask = access->form->mask;
  const Operand operands[] = {LITERAL(mask), LITERAL(sizeof(uint32_t))};
  module_add_operands(access->module, access->place.before,
                      (Operands){operands, mask & SpvMemoryAccessAlignedMask ? 2 : 1});
}

static bool may_have_two_masks(const Access *access) {
  return has_no_mask(access) && access->module->version >= SPIRV_VERSION(1, 4);
}

static void add_two_masks(Access *access) {
  module_add_operands(access->module, access->place.before,
                      OPERANDS(LITERAL(SpvMemoryAccessMaskNone), LITERAL(access->form->mask)));
}

/* The table. */

enum { ACCESSES = LOAD | STORE | COPY_MEMORY };

static const Form forms[] = {
    {"through_variable", COPY_OBJECT | LOAD, can_go_through_variable, go_through_variable},
    {"load_as_copy_object", LOAD, loads_what_was_stored, forward_store},
    {"store_as_copy_memory", STORE, stores_what_was_loaded, store_as_copy},
    {"copy_memory_as_store", COPY_MEMORY, is_simple_copy, copy_as_store},
    {"load_members", LOAD, has_few_members, load_members},
    {"store_members", STORE, has_few_members, store_members},
    {"empty_chain", ACCESSES | CHAIN, NULL, add_empty_chain},
    {"split_chain", CHAIN, has_two_indices, split_chain},
    {"join_chains", CHAIN, continues_chain, join_chains},
    {"toggle_in_bounds", CHAIN, can_toggle_in_bounds, toggle_in_bounds},
    {"empty_mask", ACCESSES, has_no_mask, add_mask, SpvMemoryAccessMaskNone},
    {"volatile", ACCESSES, may_be_volatile, add_mask, SpvMemoryAccessVolatileMask},
    {"aligned", ACCESSES, is_word_aligned, add_mask, SpvMemoryAccessAlignedMask},
    {"nontemporal", ACCESSES, has_no_mask, add_mask, SpvMemoryAccessNontemporalMask},
    {"two_masks", COPY_MEMORY, may_have_two_masks, add_two_masks, SpvMemoryAccessNontemporalMask},
};

static bool describe(const Step *step, Place place, const Form *form, Access *access) {
  Module *module = step->module;
  const Handle handle = place.before;
  const SpvOp opcode = opcode_at(module, handle);
  *access = (Access){.step = step,
                     .form = form,
                     .module = module,
                     .place = place,
                     .builder = builder_at(step, place),
                     .opcode = opcode,
                     .result = result_at(module, handle),
                     .first = operand_at(module, handle, 0),
                     .second = opcode == SpvOpLoad ? 0 : operand_at(module, handle, 1),
                     .count = operands_at(module, handle).count};
  if (has_decoration(module, access->result, ANY_DECORATION) ||
      facts_is_reserved(step->facts, access->result)) {
    return false;
  }
  return opcode == SpvOpCopyObject ||
         is_ordinary_pointer(step, place, is_access_chain(opcode) ? access->result : access->first,
                             &access->address);
}

static bool has_form(const Step *step, Place place, const void *context) {
  const Form *form = context;
  Access access;
  return (form->sorts & sort_of(opcode_at(step->module, place.before))) &&
         describe(step, place, form, &access) && (!form->fits || form->fits(&access));
}

static bool has_sort(SpvOp opcode) { return sort_of(opcode) != 0; }

bool rewrite_access(Step *step, RewriteAccess *message) {
  Place place;
  Access access;
  /* Choosing the form first keeps those that fit anywhere from crowding out the rest. */
  const Form *form = pick_row(step, &message->form, TABLE(forms), NULL, NULL);
  if (!form || !pick_instruction(step, &message->instruction, has_sort, has_form, form, &place)) {
    return false;
  }
  describe(step, place, form, &access);
  if (form->apply == split_chain && is_generating(step)) {
    message->split = random_below(step->random, access.count - 2);
  }

  access.split = message->split;
  form->apply(&access);
  return true;
}
