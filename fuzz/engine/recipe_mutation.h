/* Mutation of the recipe that an input has for its harness. */
#ifndef SPVMORPH_FUZZ_ENGINE_RECIPE_MUTATION_H
#define SPVMORPH_FUZZ_ENGINE_RECIPE_MUTATION_H

#include "base/command_line.h"
#include "base/random.h"

/* The words that a harness offers. */
typedef struct {
  const char *const *words;
  uint32_t count;
} Vocabulary;

/* With no words to draw, it only deletes. New words live in `arena`. */
void mutate_recipe(Strings *recipe, Vocabulary vocabulary, Random *random, Arena *arena);

#endif
