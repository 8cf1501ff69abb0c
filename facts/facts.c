#include "facts/facts.h"

#include <assert.h>
#include <string.h>

#include "facts/edit.h"

void facts_copy(Facts *copy, const Facts *facts, Module *module) {
  copy->module = module;
  ARRAY_COPY(copy->by_handle, facts->by_handle);
  ARRAY_COPY(copy->dead_blocks, facts->dead_blocks);
  ARRAY_COPY(copy->irrelevant_pointees, facts->irrelevant_pointees);
  ARRAY_COPY(copy->synonyms, facts->synonyms);
  ARRAY_COPY(copy->numbers, facts->numbers);
  ARRAY_COPY(copy->uniforms, facts->uniforms);
  copy->inputs_supplied = facts->inputs_supplied;
  map_copy(&copy->supplied, &facts->supplied);
  copy->has_dependency_hints = facts->has_dependency_hints;
  copy->has_uniformity_claims = facts->has_uniformity_claims;
}

void facts_free(Facts *facts) {
  ARRAY_FREE(facts->by_handle);
  ARRAY_FREE(facts->dead_blocks);
  ARRAY_FREE(facts->irrelevant_pointees);
  ARRAY_FREE(facts->synonyms);
  ARRAY_FREE(facts->numbers);
  ARRAY_FREE(facts->uniforms);
  map_free(&facts->supplied);
}

IdFacts *facts_edit(Facts *facts, Id id) {
  const Handle handle = definition_of(facts->module, id);
  assert(handle);
  if (handle >= facts->by_handle.count) {
    ARRAY_RESIZE(facts->by_handle, facts->module->instructions.count);
  }
  return &facts->by_handle.items[handle];
}

void facts_mark_dead(Facts *facts, Id label) {
  if (facts_say(facts, label, FACT_DEAD)) return;
  facts_edit(facts, label)->facts |= FACT_DEAD;
  ARRAY_PUSH(facts->dead_blocks, label);
}

void facts_mark_irrelevant(Facts *facts, Id value) {
  facts_edit(facts, value)->facts |= FACT_IRRELEVANT;
  /* Its uses may be replaced, so a step that needs this very number must not get this id. */
  if (is_global(facts->module, value)) module_unshare(facts->module, value);
}

static uint32_t index_value(const Facts *facts, Id index) {
  Bits bits = facts_bits_of(facts, index);
  bits.known = bits.known || constant_bits(facts->module, index, &bits.bits);
  return bits.known && bits.bits < UNKNOWN_INDEX ? (uint32_t)bits.bits : UNKNOWN_INDEX;
}

/* Restates a part in terms of the pointer that its object was made from. */
static bool ascend(const Facts *facts, Part *part) {
  const Module *module = facts->module;
  const Id source = pointer_source(module, part->object);
  if (!source) return false;
  const uint32_t count = operands_at(module, definition_of(module, part->object)).count - 1;
  if (count > MAX_PATH - part->path.length) return false;
  memmove(part->path.index + count, part->path.index, part->path.length * sizeof(uint32_t));
  for (uint32_t i = 0; i < count; i++) {
    part->path.index[i] = index_value(facts, operand_of(module, part->object, i + 1));
  }
  part->path.length += count;
  part->object = source;
  return true;
}

bool facts_trace(const Facts *facts, Id pointer, Part *part) {
  *part = (Part){.object = pointer};
  while (ascend(facts, part)) continue;
  return !pointer_source(facts->module, part->object);
}

void facts_mark_pointee_irrelevant(Facts *facts, Id pointer) {
  Part part = {.object = pointer};
  for (Part outer = part; ascend(facts, &outer) && is_exact_path(&outer.path);) {
    part = outer;
  }
  ARRAY_PUSH(facts->irrelevant_pointees, part);
  facts_edit(facts, pointer_root(facts->module, pointer))->facts |= FACT_IRRELEVANT_PART;
}

bool facts_pointee_is_irrelevant(const Facts *facts, Id pointer, Path within) {
  if (!facts_say(facts, pointer_root(facts->module, pointer), FACT_IRRELEVANT_PART)) return false;
  Part part = {pointer, within};
  do {
    FOR_EACH (const Part, fact, facts->irrelevant_pointees) {
      if (fact->object == part.object && path_starts_with(&part.path, &fact->path)) return true;
    }
  } while (ascend(facts, &part));
  return false;
}

static bool is_same_part(const Part *a, const Part *b) {
  return a->object == b->object && a->path.length == b->path.length &&
         path_starts_with(&a->path, &b->path);
}

static uint32_t number_of(const Facts *facts, const Part *part) {
  if (!part->path.length) return facts_about(facts, part->object).number;
  FOR_EACH (const Synonym, synonym, facts->synonyms) {
    if (is_same_part(&synonym->part, part)) return synonym->number;
  }
  return 0;
}

Bits facts_bits_of(const Facts *facts, Id value) {
  const IdFacts by_handle = facts_about(facts, value);
  if (by_handle.number) return facts->numbers.items[by_handle.number];
  Bits bits = {0};
  bits.known =
      !(by_handle.facts & FACT_IRRELEVANT) && constant_bits(facts->module, value, &bits.bits);
  return bits;
}

Bits facts_bits_of_part(const Facts *facts, const Part *part) {
  if (!part->path.length) return facts_bits_of(facts, part->object);
  const uint32_t number = number_of(facts, part);
  return number ? facts->numbers.items[number] : (Bits){0};
}

Bits facts_uniform_bits(const Facts *facts, const Part *part) {
  FOR_EACH (const KnownUniform, uniform, facts->uniforms) {
    if (is_same_part(&uniform->part, part)) return (Bits){true, uniform->bits};
  }
  return (Bits){0};
}

static uint32_t give_number(Facts *facts, const Part *part) {
  if (number_of(facts, part)) return number_of(facts, part);
  const Bits bits = facts_bits_of_part(facts, part);
  if (!facts->numbers.count) ARRAY_RESIZE(facts->numbers, 1);
  const uint32_t number = facts->numbers.count;
  ARRAY_PUSH(facts->numbers, bits);
  ARRAY_PUSH(facts->synonyms, (Synonym){*part, number});
  if (!part->path.length) facts_edit(facts, part->object)->number = number;
  return number;
}

void facts_mark_synonyms(Facts *facts, const Part *a, const Part *b) {
  const uint32_t kept = give_number(facts, a);
  const uint32_t dropped = give_number(facts, b);
  if (facts->numbers.items[dropped].known) {
    facts->numbers.items[kept] = facts->numbers.items[dropped];
  }
  FOR_EACH (Synonym, synonym, facts->synonyms) {
    if (synonym->number != dropped) continue;
    synonym->number = kept;
    if (!synonym->part.path.length) facts_edit(facts, synonym->part.object)->number = kept;
  }
}

void facts_mark_bits(Facts *facts, Id value, uint64_t bits) {
  const uint32_t number = give_number(facts, &(Part){.object = value});
  facts->numbers.items[number] = (Bits){true, bits};
}

void facts_forget_synonyms(Facts *facts, Id value) {
  uint32_t kept = 0;
  FOR_EACH (const Synonym, synonym, facts->synonyms) {
    if (synonym->part.object != value) facts->synonyms.items[kept++] = *synonym;
  }
  facts->synonyms.count = kept;
  facts_edit(facts, value)->number = 0;
}

void facts_forget_dead(Facts *facts, Id label) {
  uint32_t kept = 0;
  FOR_EACH (const Id, block, facts->dead_blocks) {
    if (*block != label) facts->dead_blocks.items[kept++] = *block;
  }
  facts->dead_blocks.count = kept;
  facts_edit(facts, label)->facts &= ~(uint32_t)FACT_DEAD;
}

Id type_of_part(const Module *module, Id type, const Path *path) {
  for (uint32_t i = 0; i < path->length; i++) {
    if (path->index[i] >= member_count(module, type)) return 0;
    type = member_type(module, type, path->index[i]);
  }
  return type;
}

Synonymy synonymy_of_types(const Module *module, Id a, Id b) {
  if (a && a == b) return SYNONYMS_OF_ONE_TYPE;
  const Numeric flipped = with_other_sign(type_info(module, a).numeric);
  return is_same_numeric(flipped, type_info(module, b).numeric) ? SYNONYMS_OF_OTHER_SIGN
                                                                : NOT_SYNONYMS;
}

Synonymy facts_synonymy(const Facts *facts, Id value, const Part *other) {
  const Module *module = facts->module;
  const uint32_t number = facts_about(facts, value).number;
  if (!number || number != number_of(facts, other)) {
    const Bits a = facts_bits_of(facts, value);
    const Bits b = a.known ? facts_bits_of_part(facts, other) : a;
    if (!b.known || a.bits != b.bits) return NOT_SYNONYMS;
  }
  return synonymy_of_types(module, type_of(module, value),
                           type_of_part(module, type_of(module, other->object), &other->path));
}
