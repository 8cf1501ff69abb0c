/* Facts about a module, in the plain form in which a run honours and audits them. */
#ifndef SPVMORPH_RUN_CLAIMS_H
#define SPVMORPH_RUN_CLAIMS_H

#include "ir/pointers.h"

/* A part of a value holds the same bits as the others of its group, wherever both are available. */
typedef struct {
  Part part;
  uint32_t group;
  bool has_bits; /* And these bits, in every component. */
  uint64_t bits;
} SynonymClaim;

/* Zeroed, it claims nothing. */
typedef struct {
  Words dead_blocks;
  Words irrelevant_values; /* Among them, what is read from irrelevant memory. */
  Words defined_values;
  ARRAY(Part) irrelevant_pointees;
  ARRAY(SynonymClaim) synonyms;
} Claims;

#endif
