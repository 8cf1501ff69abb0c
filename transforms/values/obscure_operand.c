/* An identity around an operand. Its result is used at once, so an optimizer can drop the new code
 * only by seeing through it. */
#include "ir/calls.h"
#include "ir/intern.h"
#include "transforms/core/expression.h"
#include "transforms/shared/guard.h"
#include "transforms/shared/substitute.h"
#include "transforms/values/identities.h"
#include "transforms/values/kinds.def"
#include "transforms/values/reshape.h"

typedef struct {
  Place place;
  Id x;
  Numeric numeric;
  uint32_t wanted; /* When generating: flags that the identity should have, if any. */
  bool foldable;   /* When generating: it should have no run-time operand. */
} Obscured;

static bool can_obscure(const Step *step, Use use) {
  return numeric_of(step->module, use.id).kind && takes_computed_value(step, use);
}

/* A float can go through an identity of integers as its bits. */
static Numeric working_type(const Identity *identity, Numeric x) {
  return x.kind == FLOATING && !(identity->flags & FOR_FLOATS) ? with_kind(x, UNSIGNED) : x;
}

/* Vulkan promises subgroup operations only to compute shaders. */
static bool may_use_subgroup(const Module *module, Id function) {
  return runs_only_in(module, function, STAGE_COMPUTE) && !callers_of(module, function)->pure;
}

static bool holds_for(const Step *step, const void *row, const void *context) {
  const Identity *identity = row;
  const Obscured *operand = context;
  const uint32_t flags = identity->flags;
  const Numeric numeric = working_type(identity, operand->numeric);
  return (flags & 1U << numeric.kind) && !(flags & ONLY_TO_OTHER_SIGN) &&
         is_usable(step->module, numeric) &&
         (!(flags & INEXACT) || may_be_inexact(step, operand->place, operand->x)) &&
         (!(flags & NEEDS_EXACT_FLOATS) || !step->variant->inexact) &&
         (!(flags & IN_SUBGROUP) || may_use_subgroup(step->module, operand->place.function)) &&
         suits_expression(step, identity->text, 'x', operand->x) &&
         expression_is_allowed(step->module, identity->text, numeric);
}

/* Subgroup operations on other widths need a device feature that no capability stands for. So they
 * are made only for a user who has allowed the width. */
static bool suits_subgroups(const Step *step, Numeric numeric) {
  const bool floating = numeric.kind == FLOATING;
  switch (numeric.width) {
    case 8: return may_gain_capability(step->variant, SpvCapabilityInt8);
    case 16:
      return may_gain_capability(step->variant,
                                 floating ? SpvCapabilityFloat16 : SpvCapabilityInt16);
    case 64: return floating || may_gain_capability(step->variant, SpvCapabilityInt64);
    default: return true;
  }
}

static bool is_wanted(const Step *step, const void *row, const void *context) {
  const Identity *identity = row;
  const Obscured *operand = context;
  const bool opaque = expression_uses(identity->text, 'y') || expression_uses(identity->text, 'p');
  return (identity->flags & operand->wanted) == operand->wanted && opaque != operand->foldable &&
         (!(identity->flags & IN_SUBGROUP) ||
          suits_subgroups(step, working_type(identity, operand->numeric))) &&
         holds_for(step, row, context);
}

/* The rows for integers are so many that floats and subgroups would otherwise hardly get theirs. */
static const Identity *pick_identity(Step *step, char **field, Obscured operand) {
  operand.foldable = by_chance(step, 25);
  if (has_capability(step->module, SpvCapabilityGroupNonUniform) && by_chance(step, 20)) {
    operand.wanted = IN_SUBGROUP;
    const Identity *identity = pick_row(step, field, identity_table(), is_wanted, &operand);
    if (identity) return identity;
  }
  operand.wanted = operand.numeric.kind == FLOATING && by_chance(step, 60) ? FOR_FLOATS : 0;
  return pick_row(step, field, identity_table(), is_generating(step) ? is_wanted : holds_for,
                  &operand);
}

static Id build_unary(Builder *builder, SpvOp opcode, Numeric numeric, Id operand) {
  return build(builder, opcode, intern_numeric(builder->module, numeric), OPERANDS(ID(operand)));
}

static Id build_splat(Builder *builder, Id scalar, uint32_t components) {
  Numeric numeric = numeric_of(builder->module, scalar);
  if (components == 1) return scalar;
  numeric.components = components;
  const Operand operands[] = {ID(scalar), ID(scalar), ID(scalar), ID(scalar)};
  return build(builder, SpvOpCompositeConstruct, intern_numeric(builder->module, numeric),
               (Operands){operands, components});
}

/* Makes a 32-bit integer into a value like x. An integer may keep its own signedness. */
static Id build_like(Builder *builder, Id value, Numeric x) {
  const Numeric scalar = {x.kind, x.width, 1};
  if (x.kind == BOOLEAN) {
    value = build_expression(builder, (Expression){.text = "ne(and(x, 1), 0)", .x = value});
  } else if (x.kind == FLOATING) {
    value = build_expression(builder, (Expression){.text = "and(x, 255)", .x = value});
    value = build_unary(builder, SpvOpConvertSToF, scalar, value);
  } else if (x.width != 32) {
    value = build_unary(builder, SpvOpSConvert, scalar, value);
  }
  return build_splat(builder, value, x.components);
}

static Id build_truth(Step *step, Builder *builder, const Guard *guard, uint32_t components) {
  Id condition = build_guard(step, builder, guard);
  if (guard->negated) condition = build_unary(builder, SpvOpLogicalNot, BOOL, condition);
  return build_splat(builder, condition, components);
}

bool obscure_operand(Step *step, ObscureOperand *message) {
  Use use;
  RunTimeValue y;
  Guard guard;
  if (!pick_use(step, &message->use, can_obscure, is_live_seed_use, &use)) return false;
  const Place place = place_for_substitute(step, use);
  Reshape reshape;
  if (!pick_reshape(step, message, use.id, &reshape)) return false;
  const Numeric own = reshape.part;
  const Identity *identity =
      pick_identity(step, &message->identity, (Obscured){place, use.id, own});
  if (!identity) return false;
  const Numeric numeric = working_type(identity, own);
  const bool uses_y = expression_uses(identity->text, 'y');
  const bool uses_guard = expression_uses(identity->text, 'p');
  Expression expression = {.text = identity->text};
  if (!pick_identity_constant(step, &message->c, identity, numeric, &expression.c)) return false;
  if (uses_y && !pick_run_time_value(step, &message->y, &message->y_address, place, &y)) {
    return refuse(step, &message->y);
  }
  if (uses_guard && !pick_guard(step, &message->guard, place, &guard)) return false;
  expression.signs = pick_bits(step, &message->signs, 50);

  Builder builder = builder_at(step, place);
  const bool as_bits = numeric.kind != own.kind;
  expression.x = build_reshaped(&builder, &reshape);
  if (as_bits) expression.x = build_unary(&builder, SpvOpBitcast, numeric, expression.x);
  if (uses_y) {
    expression.y = build_like(&builder, build_run_time_value(step, &builder, &y), numeric);
  }
  if (uses_guard) expression.p = build_truth(step, &builder, &guard, numeric.components);
  Id result = build_expression(&builder, expression);
  if (as_bits) result = build_unary(&builder, SpvOpBitcast, own, result);
  result = build_restored(&builder, &reshape, result);
  if (identity->flags & INEXACT) {
    replace_operand(step->module, use.user, use.index, result);
  } else {
    substitute(step, use, result);
  }
  return true;
}
