/* Recipes of spirv-opt: which a build takes, drawing one for a module, and what one promises. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTERS_SPIRV_OPT_RECIPES_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTERS_SPIRV_OPT_RECIPES_H

#include "fuzz/targets/adapters/spirv_opt_passes.h"
#include "fuzz/targets/target.h"

/* Once the target has its help: asks the tool for the passes that this does not list, and lists
 * those that are a recipe by themselves. */
void learn_passes(Target *target);
/* Whether this build has a word's flag. */
bool has_flag(const Target *target, const char *word);

/* These three are as in an Adapter. */
void draw_passes(const Target *target, const Module *module, Random *random, Text *recipe);
void split_passes(const Target *target, const char *recipe, Arena *arena, Strings *words);
const char *check_passes(const Target *target, const char *recipe, Error *error);

/* The least that one of the words promises. A pass that has nothing to do keeps the meaning. */
Promise promise_of(const Strings *words, const Module *module);
/* Fails, and says what it needs, if the module or the words before it do not suit one of them. */
bool check_preconditions(const Strings *words, const Module *module, Error *lack);

#endif
