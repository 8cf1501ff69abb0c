/* Any operation at all, whose result replaces an operand that does not matter. */
#include "ir/intern.h"
#include "transforms/core/operation.h"
#include "transforms/shared/operand_rules.h"
#include "transforms/shared/substitute.h"
#include "transforms/values/kinds.def"

/* One type that the operand may have; NOT_NUMERIC if the result's does not tell. */
static Numeric type_of_operand(const Module *module, OperandType type, Numeric result) {
  const Numeric wide = {result.kind, 64, result.components};
  switch (type) {
    case OPERAND_SAME: return result;
    case OPERAND_INTEGER: return is_integer(result) ? result : with_kind(result, UNSIGNED);
    case OPERAND_RESIZED:
      result.width = result.width != 32 ? 32 : is_usable(module, wide) ? 64 : 16;
      return result;
    case OPERAND_BOOLEAN: return with_kind(result, BOOLEAN);
    case OPERAND_ANY_INTEGER: return (Numeric){UNSIGNED, 32, result.components};
    case OPERAND_ANY_FLOAT: return (Numeric){FLOATING, 32, result.components};
    case OPERAND_COMPONENT: return (Numeric){result.kind, result.width, 1};
    case OPERAND_VECTOR: return (Numeric){result.kind, result.width, 3};
    case OPERAND_WORD: return U32;
    case OPERAND_TWO_FLOATS: return (Numeric){FLOATING, 32, 2};
    case OPERAND_FOUR_FLOATS: return (Numeric){FLOATING, 32, 4};
    default: return (Numeric){0};
  }
}

/* Whether the operation can give such a result there. In live code, any defined operands must give
 * a defined result. */
static bool can_give(const Module *module, const OpcodeInfo *info, Numeric result, Place place) {
  bool fits = (info->kinds & 1U << result.kind) && info->effect <= EFFECT_PARTIAL &&
              (info->shape == RESULT_SCALAR_OR_VECTOR ||
               (info->shape == RESULT_SCALAR && result.components == 1)) &&
              (place.dead || ((info->traits & TRAIT_EXACT) && takes_any_operands(info))) &&
              is_in_every_shader(info->operation) && has_operation(module, info->operation, result);
  for (uint32_t i = 0; fits && i < listed_operand_count(info); i++) {
    fits = is_usable(module, type_of_operand(module, info->operands[i].type, result));
  }
  return fits;
}

/* Returns its row, or null. */
static const OpcodeInfo *pick_operation(Step *step, char **field, Numeric result, Place place) {
  Operation stored = 0;
  if (!is_generating(step) && !operation_named(*field, &stored)) return NULL;
  Permutation order = search_order(step, is_generating(step) ? opcode_row_count : 1);
  for (uint32_t i = 0; permutation_next(&order, &i);) {
    const OpcodeInfo *info = is_generating(step) ? &opcode_rows[i] : opcode_info(stored);
    if (!can_give(step->module, info, result, place)) continue;
    if (is_generating(step)) *field = arena_string(step->arena, operation_name(info->operation));
    return info;
  }
  return NULL;
}

typedef struct {
  Numeric numeric;
  bool either_sign;
  Id replaced;
} Wanted;

static bool is_operand(const Step *step, Place place, Value value, const void *context) {
  const Wanted *wanted = context;
  return (is_same_numeric(value.numeric, wanted->numeric) ||
          (wanted->either_sign &&
           is_same_numeric(with_other_sign(value.numeric), wanted->numeric))) &&
         is_harmless_data(step, place, value, NULL);
}

/* So that the code behind it stays in use. */
static bool is_replaced(const Step *step, Place place, Value value, const void *context) {
  (void)step;
  (void)place;
  return value.id == ((const Wanted *)context)->replaced;
}

/* Constants at which a folder that computes on the host may trap or overflow. */
static Value awkward_literal(Random *random, Numeric numeric) {
  const uint64_t sign = width_mask(numeric.width) / 2 + 1;
  const uint64_t largest = sign - 1 - ((uint64_t)1 << fraction_width(numeric.width));
  const uint64_t integers[] = {0, 0, sign, sign, UINT64_MAX, UINT64_MAX, numeric.width, 65};
  const uint64_t floats[] = {0, sign, 1, largest, sign | largest};
  return literal_value(numeric, numeric.kind == FLOATING ? RANDOM_ITEM(random, floats)
                                                         : RANDOM_ITEM(random, integers));
}

static bool pick_operands(Step *step, AddOperation *message, Use use, Place place,
                          const OpcodeInfo *info, Value *values) {
  const size_t count = listed_operand_count(info);
  const bool awkward = place.dead && by_chance(step, 30);
  if (is_generating(step)) {
    message->n_operand = count;
    message->operand = arena_allocate(step->arena, MAX_OPERATION_OPERANDS * sizeof(Reference *));
    if (place.dead && by_chance(step, 10)) message->undefined = 1U << random_below(step->random, 2);
  }
  if (message->undefined && !place.dead) return refuse(step, &message->undefined);
  for (size_t i = 0; i < count && message->n_operand == count; i++) {
    const OperandType type = info->operands[i].type;
    const Numeric numeric = type_of_operand(step->module, type, numeric_of(step->module, use.id));
    const bool either_sign =
        type == OPERAND_INTEGER || type == OPERAND_ANY_INTEGER || type == OPERAND_WORD;
    const Wanted wanted = {numeric, either_sign, use.id};
    const ValueRule rule = {.literal = numeric,
                            .accepts = is_operand,
                            .prefers = i ? NULL : is_replaced,
                            .context = &wanted};
    if (awkward) {
      values[i] = awkward_literal(step->random, numeric);
      refer_to_value(step, &message->operand[i], values[i]);
    } else if (!pick_value(step, &message->operand[i], place, rule, &values[i])) {
      return refuse(step, &message->operand);
    }
  }
  return message->n_operand == count || refuse(step, &message->operand);
}

/* Not an index, which might fold to an invalid constant, nor where a synonym would become false. */
static bool takes_any_value(const Step *step, Use use) {
  const Module *module = step->module;
  if (!numeric_of(module, use.id).kind) return false;
  return (use.place.dead ? !operand_rule(module, use.user, use.index).keeps_negatives &&
                               !facts_about(step->facts, result_at(module, use.user)).number
                         : is_irrelevant_use(step, use)) &&
         takes_computed_value(step, use);
}

bool add_operation(Step *step, AddOperation *message) {
  Module *module = step->module;
  Use use;
  Value values[MAX_OPERATION_OPERANDS] = {{0}};
  if (!pick_use(step, &message->use, takes_any_value, NULL, &use)) return false;
  const Place place = place_for_substitute(step, use);
  const OpcodeInfo *info =
      pick_operation(step, &message->operation, numeric_of(module, use.id), place);
  if (!info) return refuse(step, &message->operation);
  if (!pick_operands(step, message, use, place, info, values)) return false;

  Builder builder = builder_at(step, place);
  Operand operands[MAX_OPERATION_OPERANDS];
  const uint32_t count = (uint32_t)message->n_operand;
  for (uint32_t i = 0; i < count; i++) {
    operands[i] = ID(message->undefined >> i & 1
                         ? declare_global(module, SpvOpUndef,
                                          intern_numeric(module, values[i].numeric), NO_OPERANDS)
                         : value_id(step, values[i]));
  }
  const Id result = build_operation(&builder, info->operation, type_of(module, use.id),
                                    (Operands){operands, count});
  replace_operand(module, use.user, use.index, result);
  if (!place.dead) facts_mark_irrelevant(step->facts, result);
  return true;
}
