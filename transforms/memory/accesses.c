/* Access chains, and plain loads and stores. */
#include "ir/intern.h"
#include "transforms/kinds.h"
#include "transforms/memory/address.h"

static bool may_load_or_modify(const Step *step, Place place, const Address *address) {
  return may_load(step, place, address) || may_store(step, place, address) ||
         may_modify_atomically(step, place, address);
}

/* A chain is only worth making if a later step could go on from it. */
static bool is_useful_chain(const Step *step, Place place, const Address *address) {
  return address->index_count &&
         (may_load_or_modify(step, place, address) ||
          ((place.dead || address->irrelevant) && address_part_count(step, place, address)));
}

bool add_access_chain(Step *step, AddAccessChain *message) {
  Place place;
  Address address;
  if (!pick_place(step, &message->before, NULL, NULL, &place)) return false;
  if (!pick_address(step, &message->pointer, place, is_useful_chain, &address)) return false;
  const bool in_bounds = pick_flag(step, &message->in_bounds, 25);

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

bool add_store(Step *step, AddStore *message) {
  Place place;
  Address address;
  Value value;
  if (!pick_place(step, &message->before, NULL, NULL, &place)) return false;
  if (!pick_address(step, &message->pointer, place, may_store, &address)) return false;
  /* An aggregate has no literal to fall back on, so it falls back on zeros. */
  const bool has_value =
      pick_data(step, &message->value, place, address.pointee, address.numeric, &value);
  if (!has_value && message->value && address.numeric.kind) return false;

  Builder builder = builder_at(step, place);
  const Id pointer = build_address(step, &builder, &address, SpvOpAccessChain);
  const Id data = has_value ? value_id(step, value)
                            : intern_null(step->module, pointee_of(step->module, pointer));
  build(&builder, SpvOpStore, 0, OPERANDS(ID(pointer), ID(data)));
  return true;
}
