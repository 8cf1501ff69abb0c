/* Every pass of spirv-opt: what it promises, and under which conditions. */
#ifndef SPVMORPH_FUZZ_TARGETS_ADAPTERS_SPIRV_OPT_PASSES_H
#define SPVMORPH_FUZZ_TARGETS_ADAPTERS_SPIRV_OPT_PASSES_H

#include "base/random.h"
#include "ir/module.h"

/* Each promises less than the one before. */
typedef enum {
  KEEPS_MEANING,
  KEEPS_VALIDITY, /* It changes precision or the interface. It may also decline a module. */
  MAY_INVALIDATE, /* Its user must see to it that the result is valid, so it only must not crash. */
} Promise;

typedef struct {
  /* Completes "it needs ...". Null if the module meets what the pass documents. */
  const char *(*find_lack)(const Module *module);
  const char *earlier; /* A pass that must have run before it; or null. */
} Precondition;

typedef struct {
  const char *flag;
  Promise promise;
  /* 0 for those that make up the bulk of a random recipe. Another joins so many in a hundred of
   * those for modules that give it something to do. */
  uint32_t percent;
  bool (*has_work)(const Module *module); /* Null for any shader. */
  Precondition precondition;
  const char *values; /* With "|" between; an empty one is none. */
  /* In place of those, appends one that suits the module. False if there is none. */
  bool (*draw_value)(const Module *module, Random *random, Text *value);
  const char *preparation; /* Passes that a random recipe runs just before it; or null. */
  bool is_option;          /* It only steers the passes. */
  bool is_unlisted;        /* --help does not have it. */
} OptimizerPass;

/* It ends with a null flag. */
extern const OptimizerPass optimizer_passes[];

/* By a word of a recipe. Null for one that the table lacks, which is taken to keep meaning. */
const OptimizerPass *optimizer_pass(const char *word);
/* The flag that a word stands for, if it is an alias or the name by which --help lists a pass
 * within a shorthand; else the word. */
const char *usual_flag(const char *word);

#endif
