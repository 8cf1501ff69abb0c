/* A consumer under test, and the recipes by which it can be run.
 *
 * A user writes a built-in target as NAME[:RECIPE,..][@PROGRAM], and any other as a command line
 * with {in}, and perhaps {out} or {inputs} and {results}. A recipe is a list of words: spirv-opt's
 * passes, spirv-cross's language, a Vulkan device. A command line has one recipe, which is empty.
 * Either may follow a label, as in LABEL=TARGET. */
#ifndef SPVMORPH_FUZZ_TARGETS_TARGET_H
#define SPVMORPH_FUZZ_TARGETS_TARGET_H

#include "base/command_line.h"
#include "base/random.h"
#include "ir/module.h"

/* The user's own POSIX extended regular expressions about a tool's output. */
typedef struct {
  ARRAY(const char *) unsupported, signatures;
} MessagePatterns;

typedef struct {
  const struct Adapter *adapter;
  Arena arena;
  const char *name;         /* Its label, which findings go by. It is never a path. */
  const char *text;         /* What the user wrote. */
  const char *definition;   /* The same without the label and the recipes. */
  const char *version;      /* One line; empty if unknown. */
  MessagePatterns patterns; /* Borrowed. */
  bool is_labelled;         /* By the user. */
  bool is_built_in;
  bool is_picky;            /* As its adapter says. */
  bool runs_shaders;        /* For certain; a command line may too. */
  Strings command;          /* The program, or all the words of a command line. */
  Strings recipes;          /* The fixed ones: those that the user named, or else the usual ones. */
  bool draws_recipes;       /* It also takes random ones. */
  Strings passes;           /* Each a recipe by itself: what the random ones are made of. */
  Strings capabilities;     /* Optional ones that it has, which steps may add unasked. */
  Strings all_capabilities; /* Those and the rarer ones, which only synthesized programs use. */
  /* What the adapter found out about the tool. */
  void *state;
  const char *help;
  const char *companion;   /* A path: of a program that checks its output, or of a manifest. */
  struct Routine *routine; /* Of a command line, learnt when it first fails; else null. */
} Target;

typedef ARRAY(Target) Targets;

typedef struct {
  char text[64];
} PassName;

/* Fails if the text is malformed or the tool is not there. It needs closing even then. */
bool target_open(Target *target, const char *text, Error *error);
void target_close(Target *target);
/* Adds the built-in targets that can run here. Appends a line to `missing` for each other one. */
void add_installed_targets(Targets *targets, Text *missing);

/* The built-in target's name, or the base name of a command line's program. */
char *default_label(const char *definition, Arena *arena);
/* Appends a text by which target_open finds the same tool from any working folder. */
void define_target(const Target *target, Text *text);
/* Adds a label to those that are taken, with -2, -3 and so on if it is among them. */
char *claim_label(const char *label, Strings *taken, Arena *arena);
/* Changes when the tool is replaced: its version, its words and recipes, or a file that they name.
 */
uint64_t target_fingerprint(const Target *target);

static inline bool has_several_recipes(const Target *target) {
  return target->draws_recipes || target->recipes.count > 1;
}

/* Appends a random recipe for a seed, unless none can be made. The target `draws_recipes`. */
void draw_recipe(const Target *target, const Module *seed, Random *random, Text *recipe);
/* Appends the words of a recipe of which any flag may be left out, with shorthands such as -O spelt
 * out. Appends nothing if the recipe cannot be shortened. The words live in `arena`. */
void split_recipe(const Target *target, const char *recipe, Arena *arena, Strings *words);
/* Of such a word: its flag, without a value, and the same for all of a pass's aliases. */
PassName pass_name(const Target *target, const char *word);
/* Such as "-O". Null unless the target has passes. */
const char *default_recipe(const Target *target);
/* What stands for a recipe that was recorded with another build. Null if this one has no such. */
const char *recipe_on(const Target *target, const char *recipe, Error *error);

/* Appends the assignments, each followed by a blank, that give another program the same driver. */
void show_variables(const Target *target, Text *command);

/* Whether, under some recipe, it gives back a module or outputs. */
bool gives_results(const Target *target);

#endif
