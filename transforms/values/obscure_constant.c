/* Other ways to come by a constant operand. */
#include "ir/intern.h"
#include "transforms/core/expression.h"
#include "transforms/shared/guard.h"
#include "transforms/shared/specialization.h"
#include "transforms/shared/substitute.h"
#include "transforms/values/folding.h"
#include "transforms/values/identities.h"
#include "transforms/values/kinds.def"

enum { MAX_MEMBERS = 16, MAX_SIZE = 1024 };

typedef enum {
  COMPARISON,
  UNIFORM,
  TO_NULL,
  FROM_NULL,
  SPECIAL,
  SPECIAL_OPERATION,
  BOUNDARY,
  CONVERSIONS,
  PRODUCT
} Way;

typedef struct {
  const char *name;
  Way way;
  const char *text; /* A comparison that is true, or what gives `bits` for every 32-bit x. */
  uint32_t bits;
} Form;

static const Form forms[] = {
    {"signed_comparison", COMPARISON, "slt(min, x)"},
    {"unsigned_comparison", COMPARISON, "uge(-1, x)"},
    {"float_comparison", COMPARISON, "flt(-2, x)"},
    {"uniform", UNIFORM},
    {"to_null", TO_NULL},
    {"from_null", FROM_NULL},
    {"spec_constant", SPECIAL},
    {"spec_operation", SPECIAL_OPERATION},
    {"minimum", BOUNDARY, "shl(or(x, 1), top)", 0x80000000},
    {"minus_one", BOUNDARY, "a = or(x, 1); sar(or(a, neg(a)), top)", UINT32_MAX},
    {"top_bit", BOUNDARY, "umod(sub(shl(x, 5), 1), 32)", 31},
    /* A repeated row is picked more often. */
    {"conversions", CONVERSIONS},
    {"conversions", CONVERSIONS},
    {"conversions", CONVERSIONS},
    {"product", PRODUCT},
    {"product", PRODUCT},
};

static bool is_known_constant(const Step *step, Use use) {
  const SpvOp opcode = opcode_of(step->module, use.id);
  return is_between(opcode, SpvOpConstantTrue, SpvOpConstantNull) &&
         type_info(step->module, type_of(step->module, use.id)).size <= MAX_SIZE &&
         is_steady(step, (Value){.id = use.id}) && takes_computed_value(step, use);
}

static bool is_zero(const Module *module, Id constant) {
  uint64_t bits = 0;
  if (opcode_of(module, constant) == SpvOpConstantNull) return true;
  if (opcode_of(module, constant) != SpvOpConstantComposite) {
    return constant_bits(module, constant, &bits) && !bits;
  }
  const Operands members = operands_at(module, definition_of(module, constant));
  for (uint32_t i = 0; i < members.count; i++) {
    if (!is_zero(module, members.items[i].word)) return false;
  }
  return true;
}

static bool suits_constant(const Step *step, const void *row, const void *context) {
  const Module *module = step->module;
  const Id id = *(const Id *)context;
  const Numeric numeric = numeric_of(module, id);
  const bool known = numeric.kind && facts_bits_of(step->facts, id).known;
  const bool is_word = known && numeric.width == 32 && numeric.components == 1;
  const bool is_null = opcode_of(module, id) == SpvOpConstantNull;
  switch (((const Form *)row)->way) {
    case COMPARISON: return known && numeric.kind == BOOLEAN;
    case UNIFORM: return is_word && step->facts->uniforms.count;
    case TO_NULL: return !is_null && is_zero(module, id);
    case FROM_NULL: return is_null && member_count(module, type_of(module, id)) <= MAX_MEMBERS;
    case SPECIAL: return known;
    case SPECIAL_OPERATION: return known && numeric.kind != FLOATING;
    case CONVERSIONS:
    case PRODUCT:
      return known && numeric.components == 1 && is_usable(module, with_kind(numeric, UNSIGNED));
    default: return is_word;
  }
}

static Id spell_out_null(Module *module, Id type) {
  const Numeric numeric = type_info(module, type).numeric;
  if (numeric.components == 1) return intern_constant(module, numeric, 0);
  Operand members[MAX_MEMBERS];
  const uint32_t count = member_count(module, type);
  for (uint32_t i = 0; i < count; i++) {
    members[i] = ID(intern_null(module, member_type(module, type, i)));
  }
  return declare_global(module, SpvOpConstantComposite, type, (Operands){members, count});
}

static bool can_specialize(const Step *step, const void *row, const void *numeric) {
  (void)step;
  const Identity *identity = row;
  return (identity->flags & 1U << ((const Numeric *)numeric)->kind) &&
         !expression_uses(identity->text, 'p') && expression_can_be_specialized(identity->text);
}

/* Each of the next three returns 0 if a pick fails. */
static Id build_special_operation(Step *step, ObscureConstant *message, Builder *builder, Id id) {
  const Numeric numeric = numeric_of(step->module, id);
  const Identity *identity =
      pick_row(step, &message->identity, identity_table(), can_specialize, &numeric);
  if (!identity) return 0;
  Expression expression = {.text = identity->text, .specialized = true};
  if (!pick_identity_constant(step, &message->c, identity, numeric, &expression.c)) return 0;
  expression.signs = pick_bits(step, &message->signs, 50);
  const bool uses_y = expression_uses(identity->text, 'y');
  const bool overridable =
      uses_y && can_be_overridden(numeric) && (message->spec_id || by_chance(step, 70));
  if (overridable && !pick_spec_id(step, &message->spec_id)) return 0;
  expression.x = declare_special(step->module, numeric, facts_bits_of(step->facts, id).bits);
  if (overridable) {
    expression.y =
        declare_overridable(step->module, numeric, mix_bits(expression.signs), message->spec_id);
  } else if (uses_y) {
    expression.y = intern_constant(step->module, numeric, mix_bits(expression.signs));
  }
  return build_expression(builder, expression);
}

static bool is_known_uniform(const Step *step, Place place, const Address *address) {
  place.dead = false;
  return address->numeric.width == 32 && facts_uniform_bits(step->facts, &address->part).known &&
         facts_say(step->facts, address->part.object, FACT_STORES_DEFINED) &&
         !address->irrelevant && may_load(step, place, address);
}

static Id build_from_uniform(Step *step, ObscureConstant *message, Place place, Id id) {
  Address address;
  if (!pick_address(step, &message->address, place, is_known_uniform, &address)) return 0;
  Builder builder = builder_at(step, place);
  const Id value = build_load(step, &builder, &address);
  return build_constant_from(step, &builder, value,
                             facts_uniform_bits(step->facts, &address.part).bits, id);
}

static Id build_from_boundary(Step *step, ObscureConstant *message, Place place, const Form *form,
                              Id id) {
  RunTimeValue y;
  if (!pick_run_time_value(step, &message->y, &message->address, place, &y)) {
    refuse(step, &message->y);
    return 0;
  }
  Builder builder = builder_at(step, place);
  Expression expression = {.text = form->text, .signs = pick_bits(step, &message->signs, 50)};
  expression.x = build_run_time_value(step, &builder, &y);
  const Id boundary = build_expression(&builder, expression);
  facts_mark_bits(step->facts, boundary, form->bits);
  return build_constant_from(step, &builder, boundary, form->bits, id);
}

static Id build_comparison(Builder *builder, const Form *form, uint32_t components, bool truth) {
  const Numeric numeric = {starts_with(form->text, "f") ? FLOATING : UNSIGNED, 32, components};
  const Id zero = intern_constant(builder->module, numeric, 0);
  return build_expression(builder, (Expression){.text = form->text, .x = zero, .negated = !truth});
}

bool obscure_constant(Step *step, ObscureConstant *message) {
  Module *module = step->module;
  Use use;
  if (!pick_use(step, &message->use, is_known_constant, is_live_seed_use, &use)) return false;
  const Form *form = pick_row(step, &message->form, TABLE(forms), suits_constant, &use.id);
  if (!form) return false;
  const Place place = place_for_substitute(step, use);
  const Numeric numeric = numeric_of(module, use.id);
  const uint64_t bits = facts_bits_of(step->facts, use.id).bits;
  Builder builder = builder_at(step, place);
  Id value = 0;
  switch (form->way) {
    case COMPARISON: value = build_comparison(&builder, form, numeric.components, bits); break;
    case UNIFORM: value = build_from_uniform(step, message, place, use.id); break;
    case TO_NULL: value = intern_null(module, type_of(module, use.id)); break;
    case FROM_NULL: value = spell_out_null(module, type_of(module, use.id)); break;
    case SPECIAL: value = declare_special(module, numeric, bits); break;
    case SPECIAL_OPERATION: value = build_special_operation(step, message, &builder, use.id); break;
    case BOUNDARY: value = build_from_boundary(step, message, place, form, use.id); break;
    case CONVERSIONS: value = build_by_conversions(step, message, &builder, use.id); break;
    case PRODUCT: value = build_by_product(step, message, &builder, use.id); break;
  }
  if (value) substitute(step, use, value);
  return value != 0;
}
