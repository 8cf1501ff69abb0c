/* The facts that a user states about a seed. */
#ifndef SPVMORPH_FACTS_LOAD_H
#define SPVMORPH_FACTS_LOAD_H

#include "facts/facts.h"
#include "proto/message.h"

/* Reads a facts file's text, in which blanks alone mean no facts. Null on failure. */
FactListMessage *facts_parse(Text *json, Arena *arena, Error *error);

typedef struct {
  FactMessage *const *items;
  size_t count;
  bool inputs_supplied; /* As in Facts. */
  /* Null, or a flag for each item. A fact that cannot hold is then flagged and ignored. */
  bool *misfits;
} StatedFacts;

/* Starts the facts of a seed from those stated, and analyzes it. A fact that cannot hold of the
 * module is an error that names it, or with `misfits` a warning. Appends a line to `warnings` for
 * each doubt, and for each fact about a uniform that the module lacks, which is ignored. The facts
 * need freeing even on failure. */
bool facts_load(Facts *facts, Module *module, StatedFacts stated, Text *warnings, Error *error);

#endif
