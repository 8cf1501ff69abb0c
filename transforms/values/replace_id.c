/* Replacing one operand: with a synonym, or with anything if it is irrelevant. */
#include "ir/intern.h"
#include "transforms/shared/address.h"
#include "transforms/shared/operand_rules.h"
#include "transforms/shared/parts.h"
#include "transforms/shared/substitute.h"
#include "transforms/values/kinds.def"

typedef struct {
  Use use;
  OperandRule rule;
  Path path; /* Into the synonym. */
} Replacement;

static bool has_negative_component(const Step *step, Id value) {
  const Module *module = step->module;
  const Bits bits = facts_bits_of(step->facts, value);
  if (bits.known) return sign_extend(bits.bits, numeric_of(module, value).width) < 0;
  if (opcode_of(module, value) != SpvOpConstantComposite) return false;
  for (uint32_t i = 0; i < operands_at(module, definition_of(module, value)).count; i++) {
    if (has_negative_component(step, operand_of(module, value, i))) return true;
  }
  return false;
}

static bool takes_other_sign(const Step *step, Use use, OperandRule rule) {
  return rule.neutral && !(rule.keeps_negatives && has_negative_component(step, use.id));
}

static bool takes_twin(const Step *step, Use use, OperandRule rule) {
  return takes_other_sign(step, use, rule) && exists_with_other_sign(step->module, use.id);
}

static Synonymy synonymy_with(const Step *step, Id id, Value value, const Path *path) {
  if (value.id) return facts_synonymy(step->facts, id, &(Part){value.id, *path});
  const Bits bits = facts_bits_of(step->facts, id);
  const Numeric numeric = numeric_of(step->module, id);
  uint64_t own = 0;
  if (path->length || !bits.known || bits.bits != value.bits) return NOT_SYNONYMS;
  if (is_same_numeric(with_other_sign(numeric), value.numeric)) return SYNONYMS_OF_OTHER_SIGN;
  /* A literal of a constant's own type would be that constant again. */
  return is_same_numeric(numeric, value.numeric) && !constant_bits(step->module, id, &own)
             ? SYNONYMS_OF_ONE_TYPE
             : NOT_SYNONYMS;
}

static bool can_stand_in(const Step *step, Place place, Value value, const void *context) {
  const Replacement *replacement = context;
  const Use use = replacement->use;
  const Synonymy synonymy =
      value.id == use.id ? NOT_SYNONYMS : synonymy_with(step, use.id, value, &replacement->path);
  if (!synonymy ||
      (synonymy == SYNONYMS_OF_OTHER_SIGN && !takes_other_sign(step, use, replacement->rule))) {
    return false;
  }
  if (replacement->rule.constant_only &&
      (replacement->path.length || !constant_of(step, value).known)) {
    return false;
  }
  if (has_decoration(step->module, value.id, SpvDecorationRelaxedPrecision) !=
      has_decoration(step->module, use.id, SpvDecorationRelaxedPrecision)) {
    return false;
  }
  Address address;
  return !is_pointer(step->module, value.id) || address_of_pointer(step, place, value.id, &address);
}

/* Finds a recorded synonym that can stand in: a random one, if there is a source of chance. */
static bool find_synonym(const Step *step, Random *random, Replacement *replacement, Value *value) {
  const Facts *facts = step->facts;
  const Use use = replacement->use;
  const uint32_t number = facts_about(facts, use.id).number;
  const Bits bits = facts_bits_of(facts, use.id);
  if (!number && !bits.known) return false;
  const uint32_t count = facts->synonyms.count;
  const uint32_t start = random ? random_below(random, count) : 0;
  for (uint32_t i = 0; i < count; i++) {
    const Synonym *synonym = &facts->synonyms.items[(start + i) % count];
    const Bits other = facts->numbers.items[synonym->number];
    if (synonym->number != number && !(bits.known && other.known && bits.bits == other.bits)) {
      continue;
    }
    replacement->path = synonym->part.path;
    if (value_at(step, definition_of(step->module, synonym->part.object), value) &&
        is_offered(step, use.place, (ValueRule){.accepts = can_stand_in, .context = replacement},
                   *value)) {
      return true;
    }
  }
  return false;
}

static bool has_recorded_synonym(const Step *step, Use use) {
  if (!facts_about(step->facts, use.id).number && !facts_bits_of(step->facts, use.id).known) {
    return false;
  }
  Replacement replacement = {use, operand_rule(step->module, use.user, use.index)};
  Value value;
  return replacement.rule.replaceable && find_synonym(step, NULL, &replacement, &value);
}

static bool is_replaceable(const Step *step, Use use) {
  return operand_rule(step->module, use.user, use.index).replaceable;
}

static bool has_replacement(const Step *step, Use use) {
  return has_recorded_synonym(step, use) ||
         (exists_with_other_sign(step->module, use.id) &&
          takes_twin(step, use, operand_rule(step->module, use.user, use.index)));
}

/* Leaves the message's synonym unset for a constant of the other signedness. */
static bool pick_synonym(Step *step, ReplaceIdWithSynonym *message, Replacement *replacement,
                         Value *value) {
  const Use use = replacement->use;
  const ValueRule rule = {.accepts = can_stand_in, .context = replacement};
  const bool has_twin = takes_twin(step, use, replacement->rule);
  if (is_generating(step)) {
    if ((has_twin && by_chance(step, 20)) ||
        !find_synonym(step, step->random, replacement, value)) {
      return has_twin;
    }
    store_value(step, &message->synonym, use.place, rule, *value);
    message->n_index = replacement->path.length;
    message->index =
        arena_copy(step->arena, replacement->path.index, sizeof replacement->path.index);
    return true;
  }
  if (!message->synonym) return has_twin || refuse(step, &message->synonym);
  if (message->n_index > MAX_PATH) return refuse(step, &message->index);
  for (size_t i = 0; i < message->n_index; i++) {
    replacement->path.index[replacement->path.length++] = message->index[i];
  }
  return pick_value(step, &message->synonym, use.place, rule, value);
}

static Id build_part(Step *step, Place place, Id whole, const Path *path) {
  if (!path->length) return whole;
  Builder builder = builder_at(step, place);
  const Id part = build_extract(&builder, whole, *path);
  facts_mark_synonyms(step->facts, &(Part){whole, *path}, &(Part){.object = part});
  return part;
}

bool replace_id_with_synonym(Step *step, ReplaceIdWithSynonym *message) {
  Use use;
  Value value = {0};
  UseTest *accepts = is_generating(step) ? has_replacement : is_replaceable;
  if (!pick_use(step, &message->use, accepts, has_recorded_synonym, &use)) return false;
  Replacement replacement = {use, operand_rule(step->module, use.user, use.index)};
  if (!pick_synonym(step, message, &replacement, &value)) return false;

  const Id synonym = message->synonym
                         ? build_part(step, use.place, value_id(step, value), &replacement.path)
                         : intern_with_other_sign(step->module, use.id);
  replace_operand(step->module, use.user, use.index, synonym);
  return true;
}

static bool is_other_data(const Step *step, Place place, Value value, const void *context) {
  const Use *use = context;
  uint64_t bits = 0;
  const bool same_constant = !value.id && !facts_say(step->facts, use->id, FACT_IRRELEVANT) &&
                             constant_bits(step->module, use->id, &bits) && bits == value.bits;
  return value.id != use->id && !same_constant && is_harmless_data(step, place, value, NULL);
}

bool replace_irrelevant_id(Step *step, ReplaceIrrelevantId *message) {
  Use use;
  Value value;
  if (!pick_use(step, &message->use, is_irrelevant_use, NULL, &use)) return false;
  const ValueRule rule = {
      .type = type_of(step->module, use.id), .accepts = is_other_data, .context = &use};
  if (!pick_value(step, &message->replacement, use.place, rule, &value)) return false;

  replace_operand(step->module, use.user, use.index, value_id(step, value));
  return true;
}
