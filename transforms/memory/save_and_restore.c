/* Overwrites memory that matters, for a while in which nothing reads it. */
#include "ir/cfg.h"
#include "ir/effects.h"
#include "ir/intern.h"
#include "transforms/memory/kinds.def"
#include "transforms/shared/address.h"
#include "transforms/shared/live_safe.h"

enum { MAX_SPAN = 8 };

/* What is restored to irrelevant memory could be replaced, and may be undefined. */
static bool may_borrow(const Step *step, Place place, const Address *address) {
  return is_own_memory(address) && address->writable && may_load(step, place, address) &&
         !facts_say(step->facts, address->part.object, FACT_IRRELEVANT_PART);
}

static bool may_borrow_from_seed(const Step *step, Place place, const Address *address) {
  return is_from_seed(step->module, definition_of(step->module, address->part.object)) &&
         may_borrow(step, place, address);
}

static Handle end_of_span(const Module *module, Place place, uint32_t span) {
  const Handle end = end_of(block_of(module, place.block));
  Handle handle = place.before;
  while (span-- && handle != end && effect_of(module, handle) <= EFFECT_PARTIAL) {
    handle = next_of(module, handle);
  }
  return handle;
}

bool save_and_restore(Step *step, SaveAndRestore *message) {
  Module *module = step->module;
  Place place;
  Address address;
  Value value;
  if (!pick_place(step, &message->before, NULL, NULL, &place)) return false;
  if (!(by_chance(step, 80) &&
        pick_address(step, &message->pointer, place, may_borrow_from_seed, &address)) &&
      !pick_address(step, &message->pointer, place, may_borrow, &address)) {
    return false;
  }
  /* A live-safe function may count on the values that the seed keeps there, as of a divisor. */
  const Id root = address.part.object;
  if (address.storage == SpvStorageClassPrivate &&
      is_from_seed(module, definition_of(module, root)) && is_used_by_live_safe_code(step, root)) {
    return refuse(step, &message->pointer);
  }
  /* Later steps may add a load in between, and take it to be defined and relevant. */
  const ValueRule rule = {.type = address.pointee, .accepts = is_steady_value};
  const bool has_value = pick_value(step, &message->value, place, rule, &value);
  if (is_generating(step)) message->span = random_below(step->random, MAX_SPAN);
  /* A variable may have no layout. */
  const bool by_copy =
      pick_flag(step, &message->by_copy, 25) && !type_info(module, address.pointee).decorated;

  Builder later = {module, end_of_span(module, place, message->span)};
  Builder builder = builder_at(step, place);
  const Id pointer = build_address(step, &builder, &address, SpvOpAccessChain);
  const Id saved =
      by_copy ? build_variable(module, place.function, SpvStorageClassFunction, address.pointee, 0)
              : build(&builder, SpvOpLoad, address.pointee, OPERANDS(ID(pointer)));
  if (by_copy) build(&builder, SpvOpCopyMemory, 0, OPERANDS(ID(saved), ID(pointer)));
  const Id data = has_value ? value_id(step, value) : intern_null(module, address.pointee);
  build(&builder, SpvOpStore, 0, OPERANDS(ID(pointer), ID(data)));
  build(&later, by_copy ? SpvOpCopyMemory : SpvOpStore, 0, OPERANDS(ID(pointer), ID(saved)));
  return true;
}
