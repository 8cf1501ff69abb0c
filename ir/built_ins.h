/* A module's built-in variables, and the merging of duplicates among them. The module may be one
 * that is invalid because of its duplicates. */
#ifndef SPVMORPH_IR_BUILT_INS_H
#define SPVMORPH_IR_BUILT_INS_H

#include "ir/module.h"

typedef struct {
  SpvBuiltIn which;
  SpvStorageClass storage;
  Id variable;
  uint32_t member; /* Of the block, or array of blocks, that the variable holds; else WHOLE. */
  Id type;         /* Of the member, or else of all that the variable holds. */
} BuiltIn;

typedef ARRAY(BuiltIn) BuiltIns;

/* In the order of their declarations. WorkgroupSize on a constant is none. The caller frees. */
BuiltIns list_built_ins(const Module *module);

static inline bool are_duplicates(const BuiltIn *a, const BuiltIn *b) {
  return a->which == b->which && a->storage == b->storage &&
         (a->variable != b->variable || a->member != b->member);
}

/* The first entry point that lists both variables, or lists it twice if they are the same; else 0.
 * For duplicates, that is what Vulkan forbids. */
Handle entry_point_with_both(const Module *module, Id a, Id b);

/* Of two variables. Blocks merge as a whole. `why_not` gets words such as "their storage classes
 * differ (Input and Output)". */
bool can_merge_built_ins(const Module *module, Id a, Id b, Error *why_not);
/* The first entry point whose code accesses both of two outputs; else 0. Only there can merging
 * change results: the last store to either then wins, and loads of both see it. */
Handle entry_point_that_mixes_outputs(const Module *module, Id a, Id b);
/* Returns the one that stays, which is the one declared first. */
Id merge_built_ins(Module *module, Id a, Id b);

/* What became of two variables with a built-in in common. */
typedef struct {
  /* If their storage classes differ, they are no duplicates. If they are one and the same, an
   * interface repeated it, and no longer does. */
  BuiltIn first, second;
  const char *refusal; /* Null if `second` was merged into `first`. */
  Handle listed_by;    /* As entry_point_with_both found beforehand. */
  Handle mixed_by;     /* As entry_point_that_mixes_outputs did. */
  bool made_flat;      /* `first` gained Flat. */
} BuiltInMerge;

typedef ARRAY(BuiltInMerge) BuiltInMerges;

/* Merges all that can be merged. The caller frees the result, whose text lives in `arena`. */
BuiltInMerges merge_all_built_ins(Module *module, Arena *arena);

#endif
