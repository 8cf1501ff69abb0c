#include "fuzz/engine/ingredients.h"

#include <string.h>
#include <xxhash.h>

#include "ir/cfg.h"

/* The core opcodes come first, and have numbers of their own. The words of recipes come last. */
enum {
  CORE_OPCODES = 512,
  RECIPE_WORDS = 2048,
  FIRST_RECIPE_WORD = INGREDIENT_COUNT - RECIPE_WORDS
};

enum { POSITIONS_TOLD_APART = 3, MOST_OPERANDS_COUNTED = 6 };

static Ingredient hashed(uint64_t hash) {
  return (Ingredient)(CORE_OPCODES + hash % (FIRST_RECIPE_WORD - CORE_OPCODES));
}

Ingredient ingredient_of(Operation operation, Aspect aspect, uint32_t detail) {
  if (aspect == ASPECT_PRESENCE && operation < CORE_OPCODES) return (Ingredient)operation;
  return hashed(mix_bits(pair_key(operation << 8 | aspect, detail)));
}

Ingredient kind_ingredient(const char *name) { return hashed(XXH64(name, strlen(name), 0)); }

Ingredient recipe_ingredient(const char *word) {
  return (Ingredient)(FIRST_RECIPE_WORD + XXH64(word, strlen(word), 0) % RECIPE_WORDS);
}

bool is_recipe_ingredient(Ingredient ingredient) { return ingredient >= FIRST_RECIPE_WORD; }

typedef struct {
  Ingredients *set;
  const Module *module;
  uint32_t stage;
  Words places; /* By label: the innermost construct that the block's values belong to. */
  Constructs around;
  Handle handle;
  Operation operation;
} Survey;

static void note(const Survey *survey, Aspect aspect, uint32_t detail) {
  add_ingredient(survey->set, ingredient_of(survey->operation, aspect, detail));
}

/* Signedness and the number of components would split a bug's cases more often than two bugs. */
static uint32_t digest_type(const Module *module, Id type) {
  const SpvOp opcode = opcode_of(module, type);
  if (opcode == SpvOpTypePointer) return opcode | operand_of(module, type, 0) << 16;
  if (opcode == SpvOpTypeImage) return opcode | operand_of(module, type, 1) << 16;
  const Numeric numeric = type_info(module, type).numeric;
  return opcode | numeric.width << 16 | (uint32_t)(numeric.kind == FLOATING) << 24;
}

static void note_enumerants(const Survey *survey) {
  const Module *module = survey->module;
  const Handle handle = survey->handle;
  uint32_t index = 0;
  switch (survey->operation) {
    case SpvOpCapability:
    case SpvOpEntryPoint:
    case SpvOpFunction:
    case SpvOpSpecConstantOp:
    case SpvOpVariable: break;
    case SpvOpExtInst:
    case SpvOpExecutionMode:
    case SpvOpMemoryModel:
    case SpvOpSelectionMerge:
    case SpvOpLoad:
    case SpvOpDecorate: index = 1; break;
    case SpvOpLoopMerge:
    case SpvOpStore:
    case SpvOpMemberDecorate: index = 2; break;
    default: return;
  }
  const uint32_t value = operand_at(module, handle, index);
  note(survey, ASPECT_ENUMERANT, value);
  if (survey->operation == SpvOpDecorate && value == SpvDecorationBuiltIn) {
    note(survey, ASPECT_BUILT_IN, operand_at(module, handle, 2));
  }
}

static uint32_t role_of_target(const Survey *survey, Id target) {
  const Module *module = survey->module;
  const Constructs *around = &survey->around;
  const Handle merge = block_of(module, block_at(module, survey->handle))->merge;
  const bool facts[] = {target == operand_at(module, around->loop, 0),
                        target == operand_at(module, around->loop, 1),
                        target == operand_at(module, around->inner_switch, 0),
                        target == block_at(module, around->loop),
                        target == operand_at(module, merge, 0),
                        around->innermost == around->loop,
                        around->inner_switch != 0};
  uint32_t role = 0;
  for (size_t i = 0; i < LENGTH(facts); i++) role |= (uint32_t)facts[i] << i;
  return role;
}

static void note_operand(const Survey *survey, uint32_t position, Id operand) {
  const Module *module = survey->module;
  const Handle maker = definition_of(module, operand);
  const Id here = block_at(module, survey->handle);
  if (here && opcode_at(module, maker) == SpvOpLabel) {
    if (survey->handle == block_of(module, here)->terminator) {
      note(survey, ASPECT_EDGE, role_of_target(survey, operand));
    }
    return;
  }
  note(survey, ASPECT_OPERAND_MAKER, operation_at(module, maker) << 2 | position);
  if (!type_at(module, maker)) return;
  const uint32_t digest = digest_type(module, type_at(module, maker));
  note(survey, ASPECT_OPERAND_TYPE, digest);
  const Numeric result = type_info(module, type_at(module, survey->handle)).numeric;
  if (is_integer(result) && numeric_of(module, operand).kind == with_other_sign(result).kind) {
    note(survey, ASPECT_OTHER_SIGN, position);
  }
  const Handle construct = here ? survey->places.items[block_at(module, maker)] : 0;
  if (construct && survey->operation != SpvOpPhi &&
      dominates(block_of(module, operand_at(module, construct, 0)), block_of(module, here),
                STRUCTURAL)) {
    note(survey, ASPECT_FOREIGN, digest);
  }
}

static void enter_block(Survey *survey, Id label) {
  const Module *module = survey->module;
  const Block *block = block_of(module, label);
  survey->around = is_reachable(block) ? constructs_around(module, label) : (Constructs){0};
  survey->places.items[label] =
      is_loop_header(module, label) ? block->merge : survey->around.innermost;
}

static uint32_t digest_place(const Survey *survey) {
  const Module *module = survey->module;
  const Id block = block_at(module, survey->handle);
  if (!block) return function_at(module, survey->handle) != 0;
  if (!is_reachable(block_of(module, block))) return 2;
  return survey->around.in_any_continue ? 3 : survey->around.loop ? 4 : 5;
}

static void note_instruction(Survey *survey) {
  const Module *module = survey->module;
  const Handle handle = survey->handle;
  const Operands operands = operands_at(module, handle);
  if (survey->operation == SpvOpLabel) enter_block(survey, result_at(module, handle));
  if (survey->operation == SpvOpEntryPoint) survey->stage = operands.items[0].word;
  note(survey, ASPECT_PRESENCE, 0);
  note(survey, ASPECT_PLACE, digest_place(survey));
  note_enumerants(survey);
  if (has_trait(survey->operation, TRAIT_CONVERGENT | TRAIT_ATOMIC)) {
    note(survey, ASPECT_STAGE, survey->stage);
  }
  if (type_at(module, handle)) {
    note(survey, ASPECT_RESULT_TYPE, digest_type(module, type_at(module, handle)));
  }
  if (block_at(module, handle)) {
    note(survey, ASPECT_OPERAND_COUNT, MIN(operands.count, (uint32_t)MOST_OPERANDS_COUNTED));
  }
  const uint32_t first = first_row_operand(survey->operation);
  for (uint32_t i = first; i < operands.count; i++) {
    if (!operands.items[i].is_id) continue;
    note_operand(survey, MIN(i - first, POSITIONS_TOLD_APART - 1U), operands.items[i].word);
  }
}

void add_module_ingredients(Ingredients *set, const Module *module) {
  Survey survey = {set, module};
  ARRAY_RESIZE(survey.places, module->definitions.count);
  FOR_EACH_IN_MODULE (handle, module) {
    survey.handle = handle;
    survey.operation = operation_at(module, handle);
    note_instruction(&survey);
  }
  ARRAY_FREE(survey.places);
}

Ingredients ingredients_of(const Growth *growth) {
  Ingredients set = {0};
  add_module_ingredients(&set, &growth->variant.module);
  FOR_EACH (StepMessage *const, step, growth->steps) {
    add_ingredient(&set, kind_ingredient(kind_of(*step)->name));
  }
  return set;
}

/* It is added to the byte after it. */
enum { LONG_GAP = UINT8_MAX };

PackedIngredients pack_ingredients(const Ingredients *set) {
  uint8_t gaps[INGREDIENT_COUNT];
  uint32_t count = 0;
  uint32_t gap = 0;
  for (uint32_t each = 0; each < INGREDIENT_COUNT; each++) {
    const bool has = has_ingredient(set, (Ingredient)each);
    if (!has && ++gap < LONG_GAP) continue;
    gaps[count++] = (uint8_t)gap;
    gap = 0;
  }
  return (PackedIngredients){memcpy(allocate(count, 1), gaps, count), count, count};
}

Ingredients unpack_ingredients(const PackedIngredients *packed) {
  Ingredients set = {0};
  uint32_t next = 0;
  FOR_EACH (const uint8_t, gap, *packed) {
    next += *gap;
    if (*gap != LONG_GAP) add_ingredient(&set, (Ingredient)next++);
  }
  return set;
}
