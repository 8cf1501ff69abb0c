/* How errors spread through control flow and addresses, in a run that gives bounds.
 *
 * If rounding could send an invocation another way, its control is uncertain until the ways join.
 * Whatever either way could write or compute is then unbounded, and all else stays as exact as it
 * was. */
#ifndef SPVMORPH_RUN_REFERENCE_UNCERTAIN_BRANCH_H
#define SPVMORPH_RUN_REFERENCE_UNCERTAIN_BRANCH_H

#include "run/reference/control_dependence.h"
#include "run/reference/program.h"

/* Of one invocation. Zeroed, it has none. */
typedef struct {
  const Dependents *dependents;
  Id branch;             /* The label of its block. */
  uint32_t depth;        /* Of calls, at the branch. */
  bool may_be_discarded; /* It may or may not be discarded. */
} UncertainBranch;

/* Of one run. */
typedef struct {
  Map known; /* By label and range: an index into `all`, plus 1. */
  ARRAY(Dependents *) all;
  Map collectives; /* By subgroup and instruction: those that other lanes might take part in. */
  Cell *scratch;   /* By slot: values on the ways that were not taken. */
  uint64_t effort;
} UncertainBranches;

static inline bool is_control_uncertain(const UncertainBranch *uncertain) {
  return uncertain->dependents || uncertain->may_be_discarded;
}

/* At a branch or switch whose operand is inexact. */
void enter_uncertain_branch(Machine *machine, Invocation *invocation, Handle branch);
/* For an invocation under uncertain control that goes to a block, or for label 0 returns. True if
 * that ends it. */
bool leave_uncertain_branch(Machine *machine, Invocation *invocation, Id label);
/* Whether some lane's part in an instruction of the whole subgroup is uncertain. */
bool is_uncertain_collective(const Machine *machine, const Invocation *lane, Handle at);
void uncertain_branches_free(UncertainBranches *branches);

/* havoc.c: makes unbounded all the memory that these instructions could write. */
void havoc_footprint(Machine *machine, Invocation *invocation, const Dependents *dependents);
/* The same for what one pointer points to. False if it was unbounded. */
bool havoc_pointee(Machine *machine, Invocation *invocation, Cell pointer);
/* The same for one write whose address is inexact. */
void havoc_write(Machine *machine, Invocation *invocation, Handle write);

#endif
