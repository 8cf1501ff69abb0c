#include "transforms/core/expression.h"
#include "transforms/shared/address.h"
#include "transforms/values/identities.h"
#include "transforms/values/kinds.def"

static bool may_copy_pointer(const Step *step, Place place, Id pointer) {
  Address address;
  return address_of_pointer(step, place, pointer, &address) &&
         opcode_of(step->module, address.part.object) == SpvOpVariable &&
         !is_descriptor_array(step->module, address.part.object) &&
         address.storage != SpvStorageClassInput && address.storage != SpvStorageClassOutput;
}

/* A synonym would lack these decorations, and so be no substitute. */
static bool can_have_synonym(const Step *step, Place place, Value value, const void *context) {
  (void)context;
  const Module *module = step->module;
  if (has_decoration(module, value.id, SpvDecorationRelaxedPrecision) ||
      has_decoration(module, value.id, SpvDecorationNonUniform)) {
    return false;
  }
  return !is_pointer(module, value.id) || may_copy_pointer(step, place, value.id);
}

static bool is_wanted_next(const Step *step, Place place, Value value, const void *context) {
  (void)context;
  return has_id_operand(step->module, place.before, value.id) &&
         !is_pointer(step->module, value.id);
}

static bool can_change_sign(const Module *module, const Identity *identity, Numeric numeric) {
  /* Going to the other signedness and back, and on to it again, would end in a cast to its own
   * type. */
  return is_usable(module, with_other_sign(numeric)) &&
         expression_can_change_sign(identity->text) && !(identity->flags & FOR_FLOATS);
}

static bool holds_for(const Step *step, const void *row, const void *context) {
  const Identity *identity = row;
  const Value x = *(const Value *)context;
  return (identity->flags & 1U << x.numeric.kind) &&
         !(identity->flags & (INEXACT | IN_SUBGROUP | NEEDS_EXACT_FLOATS)) &&
         !expression_uses(identity->text, 'p') &&
         ((identity->flags & EVEN_IF_UNDEFINED) || is_defined(step, x)) &&
         (!is_irrelevant(step, x) || expression_is_total_in(identity->text, 'x')) &&
         (!(identity->flags & ONLY_TO_OTHER_SIGN) ||
          can_change_sign(step->module, identity, x.numeric)) &&
         expression_is_allowed(step->module, identity->text, x.numeric);
}

static bool holds_in_other_width(const Step *step, const void *row, const void *context) {
  return (((const Identity *)row)->flags & IN_OTHER_WIDTH) && holds_for(step, row, context);
}

/* Whoever allows a width wants to see it used. */
static const Identity *pick_identity(Step *step, char **field, Value x) {
  const Identity *identity = step->variant->allowed_capabilities.count && by_chance(step, 40)
                                 ? pick_row(step, field, identity_table(), holds_in_other_width, &x)
                                 : NULL;
  return identity ? identity : pick_row(step, field, identity_table(), holds_for, &x);
}

bool add_synonym(Step *step, AddSynonym *message) {
  Place place;
  Value x;
  Value y = {0};
  if (!pick_place(step, &message->before, NULL, NULL, &place)) return false;
  const ValueRule source = {.literal = U32, .accepts = can_have_synonym, .prefers = is_wanted_next};
  if (!pick_value(step, &message->x, place, source, &x)) return false;
  const Identity *identity = pick_identity(step, &message->identity, x);
  uint64_t c = 0;
  if (!identity || !pick_identity_constant(step, &message->c, identity, x.numeric, &c)) {
    return false;
  }
  const bool uses_y = expression_uses(identity->text, 'y');
  /* An identity may use y twice. */
  const ValueRule second = {.numeric = x.numeric, .accepts = is_steady_value};
  if (uses_y && !pick_value(step, &message->y, place, second, &y)) return false;
  const bool may_flip = can_change_sign(step->module, identity, x.numeric);
  const bool must_flip = (identity->flags & ONLY_TO_OTHER_SIGN) != 0;
  const bool other_sign = pick_flag(step, &message->other_sign,
                                    must_flip  ? 100
                                    : may_flip ? 40
                                               : 0);
  if (other_sign ? !may_flip : must_flip) return refuse(step, &message->other_sign);

  Builder builder = builder_at(step, place);
  Expression expression = {
      .text = identity->text, .x = value_id(step, x), .c = c, .other_sign = other_sign};
  if (uses_y) expression.y = value_id(step, y);
  const Id result = build_expression(&builder, expression);
  /* What is computed from an irrelevant value is irrelevant too, and has no synonyms. */
  if (!is_irrelevant(step, x)) {
    facts_mark_synonyms(step->facts, &(Part){.object = expression.x}, &(Part){.object = result});
  }
  return true;
}
