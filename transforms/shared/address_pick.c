/* Picking an address, and building it. */
#include "facts/dependences.h"
#include "facts/divergence.h"
#include "ir/intern.h"
#include "transforms/shared/address.h"
#include "transforms/shared/scratch.h"

enum { WALKS_PER_BASE = 3 };

typedef struct {
  Step *step;
  AddressTest *accepts;
  Id type;
  Address *address;
} Search;

static bool is_wanted(const Search *search, Place place, const Address *address) {
  return (!search->type || address->pointee == search->type) &&
         search->accepts(search->step, place, address);
}

/* Goes down through random constant indices, and stops somewhere acceptable. */
static bool walk(const Search *search, Place place, const Address *start) {
  Step *step = search->step;
  Address at = *start;
  bool found = false;
  for (;;) {
    if (is_wanted(search, place, &at)) {
      *search->address = at;
      found = true;
      if (by_chance(step, 40)) return true;
    }
    const uint32_t count = address_part_count(step, place, &at);
    if (!count) return found;
    const Numeric numeric = is_usable(step->module, I32) && by_chance(step, 40) ? I32 : U32;
    if (!address_descend(step, place, &at,
                         literal_value(numeric, random_below(step->random, count)))) {
      return found;
    }
  }
}

static bool walk_from(const Search *search, Place place, const Address *start) {
  for (unsigned i = 0; i < WALKS_PER_BASE; i++) {
    if (walk(search, place, start)) return true;
    if (!address_part_count(search->step, place, start)) break;
  }
  return false;
}

static bool leads_somewhere(const Step *step, Place place, Value pointer, const void *search) {
  Address start;
  return address_of_pointer(step, place, pointer.id, &start) && walk_from(search, place, &start);
}

static bool try_scratch(const Search *search, Place place) {
  Address start;
  return address_of_scratch(search->step, place, &start) && walk_from(search, place, &start);
}

static bool is_index_into(const Step *step, Place place, Value index, const void *address) {
  Address deeper = *(const Address *)address;
  return address_descend(step, place, &deeper, index);
}

static bool is_dynamic_index_into(const Step *step, Place place, Value index, const void *address) {
  return is_integer(index.numeric) && index.id && !is_global(step->module, index.id) &&
         is_index_into(step, place, index, address);
}

static bool restart(const Step *step, Place place, Id base, Address *address) {
  return base ? address_of_pointer(step, place, base, address)
              : address_of_scratch(step, place, address);
}

/* Stores the address, with run-time values for some of its indices, each falling back on the
 * constant that it replaces. That is only safe where the constants decide nothing. */
static void store_address(const Search *search, AddressMessage *message, Place place) {
  Step *step = search->step;
  Address *address = search->address;
  const Address constant = *address;
  Address at;
  restart(step, place, constant.base, &at);
  for (uint32_t i = 0; i < constant.index_count; i++) {
    Value index;
    const ValueRule rule = {.accepts = is_dynamic_index_into, .context = &at};
    const bool indexes_struct = opcode_of(step->module, at.pointee) == SpvOpTypeStruct;
    if (indexes_struct || !by_chance(step, 50) || !sample_value(step, place, rule, &index)) {
      index = constant.indices[i];
    }
    address_descend(step, place, &at, index);
  }
  if (at.index_count == constant.index_count && is_wanted(search, place, &at)) *address = at;

  message->scratch_buffer = !address->base;
  if (address->base) {
    refer_to_instruction(step, &message->from, definition_of(step->module, address->base));
  }
  message->n_index = address->index_count;
  message->index = arena_allocate(step->arena, message->n_index * sizeof(Reference *));
  for (uint32_t i = 0; i < address->index_count; i++) {
    refer_to_value(step, &message->index[i], address->indices[i]);
    if (address->indices[i].id) refer_to_value(step, &message->index[i], constant.indices[i]);
  }
}

static bool resolve_indices(Step *step, const AddressMessage *message, Place place,
                            Address *address) {
  for (size_t i = 0; i < message->n_index; i++) {
    Value index;
    const ValueRule rule = {.accepts = is_index_into, .context = address};
    if (!pick_value(step, &message->index[i], place, rule, &index)) return false;
    address_descend(step, place, address, index);
  }
  return true;
}

static bool resolve_address(const Search *search, const AddressMessage *message, Place place) {
  Step *step = search->step;
  Address *address = search->address;
  const size_t choices = message->scratch_buffer ? 1 : choice_count(message->from);
  for (size_t i = 0; i < choices; i++) {
    Value base = {0};
    if (!message->scratch_buffer && !(resolve_value(step, message->from, i, &base) && base.id &&
                                      is_offered(step, place, (ValueRule){0}, base))) {
      continue;
    }
    if (restart(step, place, base.id, address) && resolve_indices(step, message, place, address) &&
        is_wanted(search, place, address)) {
      return true;
    }
  }
  return false;
}

bool pick_address(Step *step, AddressMessage **field, Place place, AddressTest *accepts,
                  Address *address) {
  return pick_address_of_type(step, field, place, accepts, 0, address);
}

static bool sample_address(const Search *search, AddressMessage **field, Place place) {
  Step *step = search->step;
  const ValueRule rule = {.is_pointer = true, .accepts = leads_somewhere, .context = search};
  Value base;
  if (!(by_chance(step, 25) && try_scratch(search, place)) &&
      !sample_value(step, place, rule, &base) && !try_scratch(search, place)) {
    return false;
  }
  *field = NEW_MESSAGE(address, step->arena);
  store_address(search, *field, place);
  return true;
}

bool pick_address_of_type(Step *step, AddressMessage **field, Place place, AddressTest *accepts,
                          Id type, Address *address) {
  const Search search = {step, accepts, type, address};
  const bool found = is_generating(step) ? sample_address(&search, field, place)
                                         : *field && resolve_address(&search, *field, place);
  address->is_new_in_live_code = !place.dead;
  return found || refuse(step, field);
}

/* One instruction that uses the index once, so that it stays a clamp whatever replaces
 * the index. */
static Id build_clamp(Builder *builder, Id index, uint32_t bound) {
  Module *module = builder->module;
  const Id u32 = intern_numeric(module, U32);
  if ((bound & (bound - 1)) == 0) {
    const Id mask = intern_u32(module, bound - 1);
    return build(builder, SpvOpBitwiseAnd, u32, OPERANDS(ID(index), ID(mask)));
  }
  if (type_of(module, index) != u32) index = build(builder, SpvOpBitcast, u32, OPERANDS(ID(index)));
  const Id divisor = intern_u32(module, bound);
  return build(builder, SpvOpUMod, u32, OPERANDS(ID(index), ID(divisor)));
}

Id build_address(Step *step, Builder *builder, const Address *address, SpvOp chain) {
  Module *module = step->module;
  const Id base = address->base ? address->base : scratch_variable(step->variant);
  const Id block = block_at(module, builder->before);
  if (address->is_new_in_live_code && (access_may_add_dependence(step->facts, block, base) ||
                                       !indices_stay_uniform(step->facts, base, block))) {
    break_claim(step, NULL);
  }
  if (!address->index_count) return base;
  Operand operands[MAX_PATH + 1] = {ID(base)};
  Id pointee = pointee_of(module, base);
  for (uint32_t i = 0; i < address->index_count; i++) {
    Id index = value_id(step, address->indices[i]);
    if (address->bounds[i]) index = build_clamp(builder, index, address->bounds[i]);
    if (is_irrelevant(step, address->indices[i])) facts_mark_clamp(step->facts, index);
    operands[i + 1] = ID(index);
    pointee = member_type(module, pointee, (uint32_t)constant_of(step, address->indices[i]).bits);
  }
  const Id type = intern_pointer(module, address->storage, pointee);
  return build(builder, chain, type, (Operands){operands, address->index_count + 1});
}

Id build_load(Step *step, Builder *builder, const Address *address) {
  const Module *module = step->module;
  const Id pointer = build_address(step, builder, address, SpvOpAccessChain);
  const Id value = build(builder, SpvOpLoad, pointee_of(module, pointer), OPERANDS(ID(pointer)));
  const Bits known = facts_uniform_bits(step->facts, &address->part);
  if (address->irrelevant) {
    facts_mark_irrelevant(step->facts, value);
  } else if (known.known && facts_say(step->facts, address->part.object, FACT_STORES_DEFINED)) {
    facts_mark_bits(step->facts, value, known.bits);
  }
  return value;
}
