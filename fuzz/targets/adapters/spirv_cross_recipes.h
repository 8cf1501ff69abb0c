/* Recipes of SPIRV-Cross: a language, and then options, each one word such as --version=310. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTERS_SPIRV_CROSS_RECIPES_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTERS_SPIRV_CROSS_RECIPES_H

#include "fuzz/targets/target.h"

typedef struct {
  const char *name;
  const char *flags; /* For its newest version. Options come later, and so override them. */
  bool is_compiled_back;
} Language;

/* Null if the recipe starts with none. */
const Language *language_of(const char *recipe);
/* Appends the tool's arguments for a recipe. */
void spell_options(const char *recipe, Arena *arena, Strings *words);
/* Whether the recipe asks for an older version, or for a form that not every module can take. */
bool narrows_language(const char *recipe);

/* These three are as in an Adapter. */
void draw_options(const Target *target, const Module *module, Random *random, Text *recipe);
void split_options(const Target *target, const char *recipe, Arena *arena, Strings *words);
const char *check_options(const Target *target, const char *recipe, Error *error);

#endif
