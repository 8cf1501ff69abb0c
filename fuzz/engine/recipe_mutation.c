#include "fuzz/engine/recipe_mutation.h"

#include <string.h>

enum { LONGEST_RECIPE = 24, LONGEST_NEW_RECIPE = 12, MOST_INSERTED = 3 };

static void delete_word(Strings *recipe, Random *random) {
  if (!recipe->count) return;
  char **word = recipe->items + random_below(random, recipe->count--);
  memmove(word, word + 1, (size_t)(recipe->items + recipe->count - word) * sizeof *word);
}

static void insert_word(Strings *recipe, Vocabulary vocabulary, Random *random, Arena *arena) {
  char *added = arena_string(arena, vocabulary.words[random_below(random, vocabulary.count)]);
  const uint32_t place = random_below(random, recipe->count + 1);
  ARRAY_PUSH(*recipe, added);
  memmove(recipe->items + place + 1, recipe->items + place,
          (recipe->count - 1 - place) * sizeof added);
  recipe->items[place] = added;
}

void mutate_recipe(Strings *recipe, Vocabulary vocabulary, Random *random, Arena *arena) {
  typedef enum { START_ANEW, INSERT, REPLACE, DELETE, MOVE_COUNT } Move;
  const Move move = !vocabulary.count || recipe->count >= LONGEST_RECIPE ? DELETE
                    : !recipe->count                                     ? START_ANEW
                                     : (Move)random_below(random, MOVE_COUNT);
  if (move == START_ANEW) recipe->count = 0;
  if (move == REPLACE || move == DELETE) delete_word(recipe, random);
  if (move == DELETE) return;
  const uint32_t most = move == START_ANEW ? LONGEST_NEW_RECIPE : MOST_INSERTED;
  for (uint32_t left = 1 + random_below(random, most); left; left--) {
    insert_word(recipe, vocabulary, random, arena);
  }
}
