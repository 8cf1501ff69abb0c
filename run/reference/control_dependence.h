/* The code whose execution depends on the way that a branch goes. */
#ifndef SPVMORPH_RUN_REFERENCE_CONTROL_DEPENDENCE_H
#define SPVMORPH_RUN_REFERENCE_CONTROL_DEPENDENCE_H

#include "base/map.h"
#include "ir/module.h"

typedef struct {
  Id function;
  Id join;     /* The branch's immediate post-dominator; 0 for the function's end. */
  Map members; /* The labels of the blocks before the join, and the functions that those call. */
  Words instructions; /* Of all the members. */
  bool may_discard;   /* One of them kills or demotes the invocation. */
  bool synchronizes;  /* One of them is an atomic or a barrier. */
} Dependents;

typedef enum {
  UP_TO_THE_JOIN,
  UP_TO_THE_END, /* Of the function. */
  FROM_THE_TOP,  /* The same, and the block itself. */
} DependenceRange;

/* For the terminator of this block. */
void find_dependents(const Module *module, Id label, DependenceRange range, Dependents *dependents);
void dependents_free(Dependents *dependents);

bool is_dependent(const Module *module, const Dependents *dependents, Id id);

#endif
