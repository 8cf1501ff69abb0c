#include "transforms/core/pick.h"

#include "ir/cfg.h"

/* How many of the newest instructions count as recent, and how many candidates a search for a
 * preference looks at before it gives up. */
enum { RECENT = 48, PREFERENCE_BUDGET = 512 };

/* Sampling. */

/* The handles of an array, or else a range of them. */
typedef struct {
  const Handle *items;
  Handle first;
  uint32_t count;
} Pool;

typedef bool HandleTest(Step *step, Handle handle, void *search);

static Pool pool_of(const Words *handles) { return (Pool){handles->items, 0, handles->count}; }

static Pool every_instruction(const Module *module) {
  return (Pool){NULL, 1, module->instructions.count - 1};
}

static Pool recent_instructions(const Module *module) {
  const uint32_t count = MIN(module->instructions.count - 1 - module->seed_count, (uint32_t)RECENT);
  return (Pool){NULL, module->instructions.count - count, count};
}

static bool sample(Step *step, Pool pool, uint32_t budget, HandleTest *test, void *search) {
  Permutation permutation = permutation_start(step->random, pool.count);
  for (uint32_t index = 0; budget-- && permutation_next(&permutation, &index);) {
    if (test(step, pool.items ? pool.items[index] : pool.first + index, search)) return true;
  }
  return false;
}

static bool search_all(Step *step, Pool pool, HandleTest *test, void *search) {
  return sample(step, pool, UINT32_MAX, test, search);
}

/* Places. */

typedef struct {
  PlaceTest *accepts;
  const void *context;
  Place *place;
} PlaceSearch;

bool locate_place(const Step *step, Handle before, Place *place) {
  const Instruction *instruction = instruction_at(step->module, before);
  if (!instruction->block || instruction->removed) return false;
  *place = (Place){before, instruction->block, instruction->function,
                   facts_say(step->facts, instruction->block, FACT_DEAD)};
  return is_reachable(block_of(step->module, place->block)) &&
         !facts_say(step->facts, place->block, FACT_FROZEN);
}

static bool try_place(Step *step, Handle before, void *context) {
  const PlaceSearch *search = context;
  return can_refer_to(step, before) && can_insert_before(step->module, before) &&
         locate_place(step, before, search->place) &&
         (!search->accepts || search->accepts(step, *search->place, search->context));
}

/* Tries a place a little after an instruction, in its block. */
static bool try_place_after(Step *step, Handle handle, void *search) {
  const Module *module = step->module;
  const Id label = block_at(module, handle);
  if (!label || instruction_at(module, handle)->removed) return false;
  const Handle end = end_of(block_of(module, label));
  if (handle != end && handle != next_of(module, end)) handle = next_of(module, handle);
  while (handle != end && block_at(module, handle) == label && random_chance(step->random, 70)) {
    handle = next_of(module, handle);
  }
  return try_place(step, handle, search);
}

static bool try_place_after_id(Step *step, Id id, void *search) {
  return try_place_after(step, definition_of(step->module, id), search);
}

static bool sample_place(Step *step, PlaceSearch *search) {
  const Module *module = step->module;
  const Facts *facts = step->facts;
  if (by_chance(step, 25) &&
      sample(step, pool_of(&facts->dead_blocks), 4, try_place_after_id, search)) {
    return true;
  }
  if (by_chance(step, 25) &&
      sample(step, recent_instructions(module), 4, try_place_after, search)) {
    return true;
  }
  if (facts->irrelevant_pointees.count && by_chance(step, 10)) {
    const uint32_t index = random_below(step->random, facts->irrelevant_pointees.count);
    if (try_place_after_id(step, facts->irrelevant_pointees.items[index].object, search)) {
      return true;
    }
  }
  return search_all(step, every_instruction(module), try_place, search);
}

/* Falls back on the next instruction that another step made, then on the end of the block, which
 * keeps a place dead, and last on the seed's next instruction. */
static void store_place(Step *step, Reference **field, Place place) {
  const Module *module = step->module;
  const Handle end = end_of(block_of(module, place.block));
  refer_to_instruction(step, field, place.before);
  uint32_t tag = origin_of(step->variant, place.before).tag;
  for (Handle handle = place.before; tag && block_at(module, handle);
       handle = next_of(module, handle)) {
    const uint32_t next_tag = origin_of(step->variant, handle).tag;
    const bool wanted = is_from_seed(module, handle) || handle == end || !(*field)->n_fallback;
    if (next_tag == tag || !wanted || !can_refer_to(step, handle) ||
        !can_insert_before(module, handle)) {
      continue;
    }
    refer_to_instruction(step, field, handle);
    tag = next_tag;
  }
}

bool pick_place(Step *step, Reference **field, PlaceTest *accepts, const void *context,
                Place *place) {
  PlaceSearch search = {accepts, context, place};
  if (is_generating(step)) {
    if (!sample_place(step, &search)) return refuse(step, field);
    store_place(step, field, *place);
    return true;
  }
  for (size_t i = 0; i < choice_count(*field); i++) {
    if (try_place(step, resolve_instruction(step, *field, i), &search)) return true;
  }
  return refuse(step, field);
}

/* Instructions. */

typedef struct {
  OpcodeTest *has_opcode;
  PlaceSearch rest;
} InstructionSearch;

static bool try_instruction(Step *step, Handle handle, void *context) {
  InstructionSearch *search = context;
  return search->has_opcode(opcode_at(step->module, handle)) &&
         try_place(step, handle, &search->rest);
}

bool pick_instruction(Step *step, Reference **field, OpcodeTest *has_opcode, PlaceTest *accepts,
                      const void *context, Place *place) {
  InstructionSearch search = {has_opcode, {accepts, context, place}};
  if (is_generating(step)) {
    const Pool seed = {NULL, 1, step->module->seed_count};
    if (!(by_chance(step, 40) && search_all(step, seed, try_instruction, &search)) &&
        !search_all(step, every_instruction(step->module), try_instruction, &search)) {
      return refuse(step, field);
    }
    refer_to_instruction(step, field, place->before);
    return true;
  }
  for (size_t i = 0; i < choice_count(*field); i++) {
    if (try_instruction(step, resolve_instruction(step, *field, i), &search)) return true;
  }
  return refuse(step, field);
}

/* Values. */

typedef struct {
  Place place;
  ValueRule rule;
  bool preferring;
  Value *value;
} ValueSearch;

static Numeric required_numeric(const Step *step, ValueRule rule) {
  return rule.type ? type_info(step->module, rule.type).numeric : rule.numeric;
}

static bool is_ordinary(const Step *step, Id id) {
  const Module *module = step->module;
  if (!is_pointer(module, id)) {
    return is_plain_value(module, id) && !facts_is_reserved(step->facts, id);
  }
  return opcode_of(module, id) == SpvOpVariable ||
         (!is_global(module, id) && opcode_of(module, id) != SpvOpUndef);
}

bool is_offered(const Step *step, Place place, ValueRule rule, Value value) {
  const Module *module = step->module;
  if (rule.type && value.id ? value.type != rule.type
                            : (rule.type || rule.numeric.kind) &&
                                  !is_same_numeric(required_numeric(step, rule), value.numeric)) {
    return false;
  }
  if (value.id ? !is_available(module, value.id, place.before) || !is_ordinary(step, value.id)
               : !is_usable(module, value.numeric)) {
    return false;
  }
  return !rule.accepts || rule.accepts(step, place, value, rule.context);
}

static bool try_value(Step *step, Handle handle, void *context) {
  const ValueSearch *search = context;
  const ValueRule rule = search->rule;
  const Id type = type_at(step->module, handle);
  if (rule.is_pointer && opcode_of(step->module, type) != SpvOpTypePointer) return false;
  return value_at(step, handle, search->value) &&
         (!search->preferring || rule.prefers(step, search->place, *search->value, rule.context)) &&
         is_offered(step, search->place, rule, *search->value);
}

static bool try_operands(Step *step, Handle user, void *search) {
  const Operands operands = operands_at(step->module, user);
  Permutation permutation = permutation_start(step->random, operands.count);
  for (uint32_t i = 0; permutation_next(&permutation, &i);) {
    if (operands.items[i].is_id &&
        try_value(step, definition_of(step->module, operands.items[i].word), search)) {
      return true;
    }
  }
  return false;
}

Value random_literal(Random *random, Numeric numeric) {
  const uint32_t width = numeric.width;
  if (numeric.kind == FLOATING) {
    /* Zero, or plus or minus 1, 1.25, 1.5 or 1.75 times a small power of two. */
    const uint32_t fraction = fraction_width(width);
    const uint64_t exponent = width_mask(width - fraction - 2) - 2 + random_below(random, 5);
    const uint64_t magnitude = exponent << fraction | (uint64_t)random_below(random, 4)
                                                          << (fraction - 2);
    const uint64_t sign = (uint64_t)random_below(random, 2) << (width - 1);
    return literal_value(numeric, random_chance(random, 15) ? 0 : sign | magnitude);
  }
  const uint64_t highest = width_mask(width) / 2;
  const uint64_t small = random_below(random, 17);
  const uint64_t choices[] = {
      0, 1, small, small, width - 1, highest, highest + 1, UINT64_MAX, random_bits(random)};
  return literal_value(numeric, RANDOM_ITEM(random, choices));
}

static bool try_literal(Step *step, const ValueSearch *search) {
  Numeric numeric = required_numeric(step, search->rule);
  if (!numeric.kind) numeric = search->rule.literal;
  if (!is_usable(step->module, numeric)) return false;
  *search->value = random_literal(step->random, numeric);
  return is_offered(step, search->place, search->rule, *search->value);
}

bool sample_value(Step *step, Place place, ValueRule rule, Value *value) {
  const Module *module = step->module;
  const Pool locals = pool_of(instructions_of(module, place.function));
  const Pool globals = pool_of(&step->variant->globals);
  ValueSearch search = {place, rule, rule.prefers && by_chance(step, 85), value};
  if (search.preferring && sample(step, locals, PREFERENCE_BUDGET, try_value, &search)) return true;
  search.preferring = false;
  return (by_chance(step, 20) && try_literal(step, &search)) ||
         (by_chance(step, 35) && try_operands(step, place.before, &search)) ||
         (by_chance(step, 35) &&
          search_all(step, recent_instructions(module), try_value, &search)) ||
         (by_chance(step, 30) && search_all(step, globals, try_value, &search)) ||
         search_all(step, locals, try_value, &search) ||
         search_all(step, globals, try_value, &search) || try_literal(step, &search);
}

/* A made value falls back on its oldest synonym that would do, then on a literal. */
void store_value(Step *step, Reference **field, Place place, ValueRule rule, Value value) {
  const Module *module = step->module;
  refer_to_value(step, field, value);
  if (is_from_seed(module, definition_of(module, value.id))) return;
  const uint32_t number = facts_about(step->facts, value.id).number;
  FOR_EACH (const Synonym, synonym, step->facts->synonyms) {
    Value other;
    if (synonym->number == number && !synonym->part.path.length &&
        synonym->part.object != value.id &&
        value_at(step, definition_of(module, synonym->part.object), &other) &&
        is_offered(step, place, rule, other)) {
      refer_to_value(step, field, other);
      if (is_from_seed(module, definition_of(module, other.id))) return;
      break;
    }
  }
  if (!value.numeric.kind) return;
  const Value literal = random_literal(step->random, value.numeric);
  if (is_offered(step, place, rule, literal)) refer_to_value(step, field, literal);
}

bool pick_value(Step *step, Reference **field, Place place, ValueRule rule, Value *value) {
  if (is_generating(step)) {
    if (!sample_value(step, place, rule, value)) return refuse(step, field);
    store_value(step, field, place, rule, *value);
    return true;
  }
  for (size_t i = 0; i < choice_count(*field); i++) {
    if (resolve_value(step, *field, i, value) && is_offered(step, place, rule, *value)) return true;
  }
  return refuse(step, field);
}

bool is_steady_value(const Step *step, Place place, Value value, const void *context) {
  (void)place;
  (void)context;
  return is_steady(step, value);
}

bool is_harmless_data(const Step *step, Place place, Value value, const void *context) {
  (void)context;
  return !is_pointer(step->module, value.id) && (place.dead || is_defined(step, value));
}

static bool is_irrelevant_data(const Step *step, Place place, Value value, const void *context) {
  (void)place;
  (void)context;
  return is_irrelevant(step, value);
}

bool pick_data(Step *step, Reference **field, Place place, Id type, Numeric numeric, Value *value) {
  const ValueRule rule = {.type = type,
                          .numeric = numeric,
                          .accepts = is_harmless_data,
                          .prefers = by_chance(step, 40) ? is_irrelevant_data : NULL};
  return pick_value(step, field, place, rule, value);
}

/* Uses. */

typedef struct {
  UseTest *accepts, *prefers;
  Use *use;
} UseSearch;

static bool try_use(const Step *step, Handle user, uint32_t index, const UseSearch *search) {
  const Module *module = step->module;
  const Operands operands = operands_at(module, user);
  Use *use = search->use;
  if (index >= operands.count || !operands.items[index].is_id) return false;
  *use = (Use){user, index, operands.items[index].word};
  if (!type_of(module, use->id) || !can_refer_to(step, user) ||
      !locate_place(step, user, &use->place)) {
    return false;
  }
  if (opcode_at(module, user) == SpvOpPhi) {
    const bool dead = use->place.dead;
    const Block *predecessor = block_of(module, operands.items[index + 1].word);
    if (!locate_place(step, end_of(predecessor), &use->place)) return false;
    use->place.dead |= dead;
  } else if (user == block_of(module, use->place.block)->terminator) {
    use->place.before = end_of(block_of(module, use->place.block));
  }
  return (!search->prefers || search->prefers(step, *use)) && search->accepts(step, *use);
}

static bool try_uses(Step *step, Handle user, void *search) {
  const Instruction *instruction = instruction_at(step->module, user);
  if (!instruction->block) return false;
  const uint32_t count = instruction->operand_count;
  const uint32_t start = random_below(step->random, count);
  for (uint32_t i = 0; i < count; i++) {
    if (try_use(step, user, (start + i) % count, search)) return true;
  }
  return false;
}

static bool sample_use(Step *step, UseSearch search) {
  const Pool all = every_instruction(step->module);
  if (search.prefers && by_chance(step, 75) &&
      sample(step, all, 4 * PREFERENCE_BUDGET, try_uses, &search)) {
    return true;
  }
  search.prefers = NULL;
  return (by_chance(step, 30) &&
          search_all(step, recent_instructions(step->module), try_uses, &search)) ||
         search_all(step, all, try_uses, &search);
}

bool pick_use(Step *step, UseMessage **field, UseTest *accepts, UseTest *prefers, Use *use) {
  if (is_generating(step)) {
    if (!sample_use(step, (UseSearch){accepts, prefers, use})) return refuse(step, field);
    *field = NEW_MESSAGE(use, step->arena);
    (*field)->operand = use->index;
    refer_to_instruction(step, &(*field)->instruction, use->user);
    return true;
  }
  const UseSearch search = {accepts, NULL, use};
  for (size_t i = 0; *field && i < choice_count((*field)->instruction); i++) {
    if (try_use(step, resolve_instruction(step, (*field)->instruction, i), (*field)->operand,
                &search)) {
      return true;
    }
  }
  return refuse(step, field);
}
