#include "transforms/shared/substitute.h"

#include "ir/declarations.h"
#include "ir/effects.h"
#include "ir/intern.h"
#include "ir/pointers.h"
#include "transforms/core/expression.h"
#include "transforms/shared/operand_rules.h"

/* An irrelevant divisor or index is never replaced, but could be inside what stood in for it. */
static bool would_expose_irrelevant(const Step *step, Use use, OperandRule rule) {
  return facts_say(step->facts, use.id, FACT_IRRELEVANT) && !rule.total && !use.place.dead &&
         effect_of(step->module, use.user) == EFFECT_PARTIAL;
}

bool takes_computed_value(const Step *step, Use use) {
  const Module *module = step->module;
  const OperandRule rule = operand_rule(module, use.user, use.index);
  return rule.replaceable && !rule.constant_only && is_plain_value(module, use.id) &&
         !facts_is_reserved(step->facts, use.id) &&
         !facts_is_reserved(step->facts, result_at(module, use.user)) &&
         !has_decoration(module, use.id, SpvDecorationRelaxedPrecision) &&
         !would_expose_irrelevant(step, use, rule);
}

bool is_live_seed_use(const Step *step, Use use) {
  return is_from_seed(step->module, use.user) && !use.place.dead;
}

/* Whatever is written to irrelevant memory is irrelevant there, though it may matter elsewhere. */
static bool is_written_in_vain(const Step *step, Use use) {
  const Module *module = step->module;
  const SpvOp opcode = opcode_at(module, use.user);
  if (opcode != SpvOpStore && !is_atomic(opcode)) return false;
  return use.place.dead ||
         facts_pointee_is_irrelevant(step->facts, operand_at(module, use.user, 0), (Path){0});
}

bool is_irrelevant_use(const Step *step, Use use) {
  return (facts_say(step->facts, use.id, FACT_IRRELEVANT) || is_written_in_vain(step, use)) &&
         operand_rule(step->module, use.user, use.index).total;
}

Place place_for_substitute(const Step *step, Use use) {
  use.place.dead = facts_say(step->facts, use.place.block, FACT_DEAD);
  return use.place;
}

void substitute(Step *step, Use use, Id value) {
  replace_operand(step->module, use.user, use.index, value);
  if (!is_steady(step, (Value){.id = use.id})) return;
  facts_mark_defined(step->facts, value);
  facts_mark_synonyms(step->facts, &(Part){.object = use.id}, &(Part){.object = value});
}

static Id build_cast(Builder *builder, Id value, Id type) {
  if (type_of(builder->module, value) == type) return value;
  return build(builder, SpvOpBitcast, type, OPERANDS(ID(value)));
}

Id build_constant_from(Step *step, Builder *builder, Id value, uint64_t bits, Id constant) {
  Module *module = step->module;
  const uint64_t difference = facts_bits_of(step->facts, constant).bits - bits;
  if (difference) {
    const Numeric numeric = numeric_of(module, value);
    if (!is_integer(numeric)) {
      value = build_cast(builder, value, intern_numeric(module, with_kind(numeric, UNSIGNED)));
    }
    value =
        build_expression(builder, (Expression){.text = "add(x, c)", .x = value, .c = difference});
  }
  return build_cast(builder, value, type_of(module, constant));
}

bool suits_expression(const Step *step, const char *text, char letter, Id value) {
  return is_steady(step, (Value){.id = value}) ||
         (expression_is_total_in(text, letter) && expression_reads_once(text, letter));
}

bool may_be_inexact(const Step *step, Place place, Id value) {
  const IdFacts by_handle = facts_about(step->facts, value);
  return place.dead || (by_handle.facts & FACT_IRRELEVANT) ||
         (step->variant->inexact && !(by_handle.facts & FACT_DEFINED) && !by_handle.number);
}

uint32_t pick_bits(Step *step, uint32_t *field, uint32_t percent) {
  if (by_chance(step, percent)) *field = (uint32_t)random_bits(step->random);
  return *field;
}
