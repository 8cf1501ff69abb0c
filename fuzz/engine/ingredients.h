/* What a test case is made of, coarsely enough that the cases of one bug have something in common.
 * An ingredient is an operation, alone or with one aspect of how it is used; a kind; or a word of a
 * recipe. They are hashed, so a set may seem to have one that it lacks. They serve only
 * preferences, never a verdict. */
#ifndef SPVMORPH_FUZZ_ENGINE_INGREDIENTS_H
#define SPVMORPH_FUZZ_ENGINE_INGREDIENTS_H

#include "fuzz/engine/growth.h"
#include "ir/opcodes.h"

typedef uint16_t Ingredient;

enum { INGREDIENT_COUNT = 1 << 14, INGREDIENT_WORDS = INGREDIENT_COUNT / 64, LONGEST_TRIGGER = 5 };

typedef struct {
  uint64_t bits[INGREDIENT_WORDS];
} Ingredients;

/* Each says what the detail of an operation's ingredient is. */
typedef enum {
  ASPECT_PRESENCE,      /* 0. */
  ASPECT_RESULT_TYPE,   /* A digest of it. */
  ASPECT_OPERAND_TYPE,  /* A digest of one. */
  ASPECT_OPERAND_MAKER, /* The operation that gives one, with its position. */
  ASPECT_OTHER_SIGN,    /* The position of an operand whose signedness is not the result's. */
  ASPECT_OPERAND_COUNT,
  ASPECT_ENUMERANT, /* Such as a decoration, a capability or a loop control. */
  ASPECT_PLACE,     /* The constructs around it. */
  ASPECT_FOREIGN,   /* A digest of the type of an operand that has left its construct. */
  ASPECT_EDGE,      /* What a branch's target is to the constructs around it. */
  ASPECT_STAGE,     /* The execution model of an entry point of its module. */
  ASPECT_BUILT_IN,
} Aspect;

Ingredient ingredient_of(Operation operation, Aspect aspect, uint32_t detail);
Ingredient kind_ingredient(const char *name);
Ingredient recipe_ingredient(const char *word);
bool is_recipe_ingredient(Ingredient ingredient);

static inline void add_ingredient(Ingredients *set, Ingredient ingredient) {
  set->bits[ingredient / 64] |= (uint64_t)1 << ingredient % 64;
}

static inline bool has_ingredient(const Ingredients *set, Ingredient ingredient) {
  return set->bits[ingredient / 64] >> ingredient % 64 & 1;
}

/* The module is valid. */
void add_module_ingredients(Ingredients *set, const Module *module);
/* Those of its variant and of its steps. */
Ingredients ingredients_of(const Growth *growth);

/* A set in a fraction of the room, for keeping many: the gap before each ingredient, in bytes. */
typedef ARRAY(uint8_t) PackedIngredients;

/* The caller frees it. */
PackedIngredients pack_ingredients(const Ingredients *set);
Ingredients unpack_ingredients(const PackedIngredients *packed);

/* The ingredients that together set off some bug. */
typedef struct {
  Ingredient items[LONGEST_TRIGGER];
  uint16_t count;
} Trigger;

typedef ARRAY(Trigger) Triggers;

static inline bool sets_off(const Ingredients *set, const Trigger *trigger) {
  for (uint32_t i = 0; i < trigger->count; i++) {
    if (!has_ingredient(set, trigger->items[i])) return false;
  }
  return true;
}

#endif
