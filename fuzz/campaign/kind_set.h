/* A set of kinds of step. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_KIND_SET_H
#define SPVMORPH_FUZZ_CAMPAIGN_KIND_SET_H

#include "fuzz/engine/sequence.h"
#include "transforms/kinds.h"

typedef struct {
  bool has[KIND_COUNT];
} KindSet;

KindSet kinds_of_steps(const Steps *steps);
bool share_a_kind(const KindSet *first, const KindSet *second);

/* Appends the names, sorted, with ", " between. */
void describe_kinds(const KindSet *set, Text *text);
/* The reverse. It passes over names of no kind. */
KindSet parse_kinds(const char *names);

#endif
