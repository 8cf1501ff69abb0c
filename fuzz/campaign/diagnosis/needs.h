/* What a reduced module must have for its failure to show. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_NEEDS_H
#define SPVMORPH_FUZZ_CAMPAIGN_DIAGNOSIS_NEEDS_H

#include "fuzz/campaign/diagnosis/peculiarities.h"
#include "ir/opcodes.h"

enum { MAX_NEEDED_OPERATIONS = 24 };

/* The most telling of those that no others can replace, sorted by name. */
typedef struct {
  Operation items[MAX_NEEDED_OPERATIONS];
  uint32_t count;
} NeededOperations;

typedef struct {
  NeededOperations operations;
  /* The same, but for a pass's wrong result only among those that the pass has touched. The others
   * keep the module defined, or carry the error to an output. */
  NeededOperations suspects;
  uint32_t peculiarities; /* A bit for each. */
  /* For those peculiarities that are told apart so, the operation that brings one about; else 0. */
  Operation makers[FIRST_REFINEMENT];
} Needs;

/* It runs the target on changed copies of the module. */
Needs find_needs(const Reproducer *reproducer);
/* Appends their names, with ", " between. */
void describe_operations(const Needs *needs, Text *text);

/* Appends what tells the bug from others, and leaves out what varies between its cases. */
void describe_needs(const Needs *needs, Text *text);

/* Each that the module's functions have, once. */
Words operations_in(const Module *module);

#endif
