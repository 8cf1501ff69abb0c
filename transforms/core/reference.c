#include "transforms/core/reference.h"

#include "ir/intern.h"
#include "transforms/core/type_literal.h"

enum { MAX_FALLBACKS = 4 };

bool value_at(const Step *step, Handle handle, Value *value) {
  const Module *module = step->module;
  const Id id = result_at(module, handle);
  if (!id || !type_of(module, id)) return false;
  *value = (Value){id, type_of(module, id), numeric_of(module, id)};
  if (can_refer_to(step, handle)) return true;
  *value = (Value){.numeric = value->numeric};
  return constant_bits(module, id, &value->bits);
}

Id value_id(Step *step, Value value) {
  return value.id ? value.id : intern_constant(step->module, value.numeric, value.bits);
}

Bits constant_of(const Step *step, Value value) {
  if (!value.id) return (Bits){true, value.bits};
  const SpvOp opcode = opcode_of(step->module, value.id);
  if (opcode != SpvOpConstant && opcode != SpvOpConstantComposite) return (Bits){0};
  return facts_bits_of(step->facts, value.id);
}

static void add_choice(Step *step, Reference **field, Fallback choice) {
  Reference *reference = *field;
  if (!reference) {
    *field = reference = NEW_MESSAGE(reference, step->arena);
    reference->id = choice.id;
    reference->ordinal = choice.ordinal;
    reference->tag = choice.tag;
    reference->part = choice.part;
    reference->literal = choice.literal;
  } else if (reference->n_fallback < MAX_FALLBACKS) {
    if (!reference->fallback) {
      reference->fallback = arena_allocate(step->arena, MAX_FALLBACKS * sizeof(Fallback *));
    }
    reference->fallback[reference->n_fallback++] = arena_copy(step->arena, &choice, sizeof choice);
  }
}

void refer_to_instruction(Step *step, Reference **reference, Handle handle) {
  Fallback choice = SPVMORPH__FALLBACK__INIT;
  if (is_from_seed(step->module, handle)) {
    choice.id = result_at(step->module, handle);
    choice.ordinal = choice.id ? 0 : handle - 1;
  } else {
    choice.tag = origin_of(step->variant, handle).tag;
    choice.part = origin_of(step->variant, handle).part;
  }
  add_choice(step, reference, choice);
}

void refer_to_value(Step *step, Reference **reference, Value value) {
  if (value.id) {
    refer_to_instruction(step, reference, definition_of(step->module, value.id));
    return;
  }
  Fallback choice = SPVMORPH__FALLBACK__INIT;
  choice.literal = NEW_MESSAGE(literal, step->arena);
  choice.literal->type = numeric_name(value.numeric, step->arena);
  choice.literal->bits = value.bits;
  add_choice(step, reference, choice);
}

static Fallback choice_at(const Reference *reference, size_t choice) {
  if (choice) return *reference->fallback[choice - 1];
  return (Fallback){.id = reference->id,
                    .ordinal = reference->ordinal,
                    .tag = reference->tag,
                    .part = reference->part,
                    .literal = reference->literal};
}

Handle resolve_instruction(const Step *step, const Reference *reference, size_t choice) {
  const Module *module = step->module;
  const Fallback name = choice_at(reference, choice);
  Handle handle = 0;
  if (name.tag) {
    handle = map_get(&step->variant->made, pair_key(name.tag, name.part));
  } else if (name.id) {
    /* The ids of made instructions depend on which steps ran, so they name nothing. */
    handle =
        is_from_seed(module, definition_of(module, name.id)) ? definition_of(module, name.id) : 0;
  } else if (name.ordinal && name.ordinal < module->seed_count) {
    handle = name.ordinal + 1;
  }
  return can_refer_to(step, handle) ? handle : 0;
}

bool resolve_value(const Step *step, const Reference *reference, size_t choice, Value *value) {
  const LiteralMessage *literal = choice_at(reference, choice).literal;
  if (!literal) return value_at(step, resolve_instruction(step, reference, choice), value);
  Numeric numeric;
  if (!parse_numeric(literal->type, &numeric) || !is_usable(step->module, numeric)) return false;
  *value = literal_value(numeric, literal->bits);
  return is_finite(numeric, value->bits);
}
