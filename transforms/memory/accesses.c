/* Access chains, and plain loads, stores and copies. */
#include "facts/definedness.h"
#include "facts/inputs.h"
#include "ir/cfg.h"
#include "ir/intern.h"
#include "transforms/memory/kinds.def"
#include "transforms/shared/address.h"

/* A chain is only worth making if a later step could go on from it. */
static bool is_useful_chain(const Step *step, Place place, const Address *address) {
  return address->index_count &&
         (may_load(step, place, address) || may_store(step, place, address) ||
          may_modify_atomically(step, place, address) ||
          ((place.dead || address->irrelevant) && address_part_count(step, place, address) &&
           is_supplied(step, place, address)));
}

bool add_access_chain(Step *step, AddAccessChain *message) {
  Place place;
  Address address;
  if (!pick_place(step, &message->before, NULL, NULL, &place)) return false;
  if (!pick_address(step, &message->pointer, place, is_useful_chain, &address)) return false;
  const bool in_range =
      place.dead || address.irrelevant || !facts_may_be_out_of_range(step->facts, address.base);
  const bool in_bounds = pick_flag(step, &message->in_bounds, in_range ? 25 : 0);
  if (in_bounds && !in_range) return refuse(step, &message->in_bounds);

  Builder builder = builder_at(step, place);
  build_address(step, &builder, &address, in_bounds ? SpvOpInBoundsAccessChain : SpvOpAccessChain);
  return true;
}

bool add_load(Step *step, AddLoad *message) {
  Place place;
  Address address;
  if (!pick_place(step, &message->before, NULL, NULL, &place)) return false;
  if (!pick_address(step, &message->pointer, place, may_load, &address)) return false;

  Builder builder = builder_at(step, place);
  build_load(step, &builder, &address);
  return true;
}

static bool ends_dead_block(const Step *step, Place place, const void *context) {
  (void)context;
  return place.dead && place.before == end_of(block_of(step->module, place.block));
}

/* An optimizer keeps dead code only if it writes to memory that matters. */
static bool pick_place_to_write(Step *step, Reference **field, Place *place) {
  return (step->facts->dead_blocks.count && by_chance(step, 65) &&
          pick_place(step, field, ends_dead_block, NULL, place)) ||
         pick_place(step, field, NULL, NULL, place);
}

static bool matters(const Step *step, Place place, const Address *address) {
  return !address->irrelevant && may_store(step, place, address);
}

static bool is_seen_outside(const Step *step, Place place, const Address *address) {
  return !is_own_memory(address) && matters(step, place, address);
}

static bool pick_target_that_matters(Step *step, AddressMessage **field, Place place, Id type,
                                     Address *address) {
  return (by_chance(step, 70) &&
          pick_address_of_type(step, field, place, is_seen_outside, type, address)) ||
         pick_address_of_type(step, field, place, matters, type, address);
}

static bool is_computed(const Step *step, Place place, Value value, const void *context) {
  return value.id && !is_global(step->module, value.id) &&
         is_harmless_data(step, place, value, context);
}

static bool is_from_dead_code(const Step *step, Place place, Value value, const void *context) {
  (void)place;
  (void)context;
  const Handle definition = definition_of(step->module, value.id);
  return facts_say(step->facts, block_at(step->module, definition), FACT_DEAD);
}

/* Generation only: finds a computed value first, and then memory of its type. */
static bool find_lasting_store(Step *step, AddStore *message, Place place, Address *address,
                               Value *value) {
  const ValueRule computed = {.accepts = is_computed, .prefers = is_from_dead_code};
  for (unsigned tries = 0; tries < 3 && place.dead && by_chance(step, 90); tries++) {
    if (!sample_value(step, place, computed, value)) break;
    if (!pick_target_that_matters(step, &message->pointer, place, value->type, address)) continue;
    const ValueRule rule = {.type = value->type, .accepts = is_harmless_data};
    store_value(step, &message->value, place, rule, *value);
    return true;
  }
  return false;
}

bool add_store(Step *step, AddStore *message) {
  Place place;
  Address address;
  Value value;
  if (!pick_place_to_write(step, &message->before, &place)) return false;
  bool has_value = find_lasting_store(step, message, place, &address, &value);
  if (!has_value) {
    if (!pick_address(step, &message->pointer, place, may_store, &address)) return false;
    /* An aggregate has no literal to fall back on, so it falls back on zeros. */
    has_value = pick_data(step, &message->value, place, address.pointee, address.numeric, &value);
    if (!has_value && message->value && address.numeric.kind) return false;
  }

  Builder builder = builder_at(step, place);
  const Id pointer = build_address(step, &builder, &address, SpvOpAccessChain);
  const Id data = has_value ? value_id(step, value)
                            : intern_null(step->module, pointee_of(step->module, pointer));
  build(&builder, SpvOpStore, 0, OPERANDS(ID(pointer), ID(data)));
  return true;
}

static bool may_copy_to(const Step *step, Place place, const Address *address) {
  return may_store(step, place, address) && suits_copy_memory(step->module, address);
}

/* Irrelevant memory must get only defined values. */
static bool may_copy_from(const Step *step, Place place, const Address *address) {
  return may_load(step, place, address) && suits_copy_memory(step->module, address) &&
         (place.dead || facts_memory_is_defined(step->facts, address->part.object, place.before));
}

static bool may_copy_what_matters(const Step *step, Place place, const Address *address) {
  return !address->irrelevant && may_copy_from(step, place, address);
}

bool add_copy_memory(Step *step, AddCopyMemory *message) {
  Place place;
  Address target;
  Address source;
  if (!pick_place_to_write(step, &message->before, &place)) return false;
  if (!pick_address(step, &message->target, place, may_copy_to, &target)) return false;
  const Id type = target.pointee;
  if (!(by_chance(step, 80) && pick_address_of_type(step, &message->source, place,
                                                    may_copy_what_matters, type, &source)) &&
      !pick_address_of_type(step, &message->source, place, may_copy_from, type, &source)) {
    return false;
  }

  Builder builder = builder_at(step, place);
  const Id to = build_address(step, &builder, &target, SpvOpAccessChain);
  const Id from = build_address(step, &builder, &source, SpvOpAccessChain);
  build(&builder, SpvOpCopyMemory, 0, OPERANDS(ID(to), ID(from)));
  return true;
}
