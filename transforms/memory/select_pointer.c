/* Sends an access through a variable pointer: a select or phi that always gives its old pointer. */
#include "transforms/memory/kinds.def"
#include "transforms/shared/guard.h"
#include "transforms/shared/parts.h"
#include "transforms/shared/split.h"

/* Only integers, since a variable pointer may not point into a matrix. */
static bool can_vary(const Step *step, Place place, Id pointer, Address *address) {
  const Module *module = step->module;
  if (!address_of_pointer(step, place, pointer, address) || !is_integer(address->numeric)) {
    return false;
  }
  const Id root = address->part.object;
  return (address->storage == SpvStorageClassStorageBuffer ||
          (address->storage == SpvStorageClassWorkgroup &&
           has_capability(module, SpvCapabilityVariablePointers))) &&
         opcode_of(module, root) == SpvOpVariable && !is_descriptor_array(module, root) &&
         !has_decoration(module, pointer, ANY_DECORATION);
}

static bool can_redirect(const Step *step, Place place, const void *context) {
  Address address;
  return can_vary(step, place, operand_at(step->module, place.before, 0), &address) &&
         can_nest(step, place, context);
}

/* The access must be as legal through the other pointer. A choice between two buffers needs more
 * than VariablePointersStorageBuffer, and they may differ in coherence. */
static bool is_alternative(const Step *step, Place place, Value pointer, const void *context) {
  const Address *own = context;
  Address other;
  return can_vary(step, place, pointer.id, &other) && other.readable == own->readable &&
         other.writable == own->writable &&
         (other.part.object == own->part.object || other.storage == SpvStorageClassWorkgroup);
}

static bool is_another(const Step *step, Place place, Value pointer, const void *own) {
  (void)step;
  (void)place;
  return pointer.id != ((const Address *)own)->base;
}

static Id build_select(Step *step, Place place, const Guard *guard, Id taken, Id other) {
  Builder builder = builder_at(step, place);
  return build_guarded_select(&builder, guard, build_guard(step, &builder, guard), taken, other);
}

static Id build_phi(Step *step, Place place, const Guard *guard, Id taken, Id other) {
  Module *module = step->module;
  const Id dead = insert_dead_block(step, place, guard);
  const Handle branch = instruction_at(module, definition_of(module, dead))->previous;
  const Id header = block_at(module, branch);
  Builder builder = builder_at(step, place);
  return build(&builder, SpvOpPhi, type_of(module, taken),
               OPERANDS(ID(taken), ID(header), ID(other), ID(dead)));
}

bool select_pointer(Step *step, SelectPointer *message) {
  Module *module = step->module;
  Place place;
  Address address;
  Value other;
  Guard guard;
  if (!has_capability(module, SpvCapabilityVariablePointersStorageBuffer)) {
    return refuse(step, &message->access);
  }
  if (!pick_instruction(step, &message->access, is_access, can_redirect, NULL, &place)) {
    return false;
  }
  const Id pointer = operand_at(module, place.before, 0);
  can_vary(step, place, pointer, &address);
  const ValueRule rule = {.type = type_of(module, pointer),
                          .accepts = is_alternative,
                          .prefers = is_another,
                          .context = &address};
  if (!pick_value(step, &message->other, place, rule, &other)) return false;
  if (!pick_guard(step, &message->guard, place, &guard)) return false;
  const bool by_phi = pick_flag(step, &message->by_phi, 50);

  const Id chosen = (by_phi ? build_phi : build_select)(step, place, &guard, pointer, other.id);
  replace_operand(module, place.before, 0, chosen);
  facts_mark_escaped(step->facts, address.part.object);
  facts_mark_escaped(step->facts, pointer_root(module, other.id));
  return true;
}
