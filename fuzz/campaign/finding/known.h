/* The findings that a team already knows of, as --known gives them. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FINDING_KNOWN_H
#define SPVMORPH_FUZZ_CAMPAIGN_FINDING_KNOWN_H

#include "base/error.h"
#include "fuzz/campaign/finding/name.h"
#include "fuzz/campaign/ledger.h"
#include "fuzz/targets/target.h"

/* Its strings are never null. */
typedef struct {
  const char *name;
  /* What a new campaign would call it, if that is not its folder's name. */
  const char *present_name;
  /* Where they are known, these stand in for what minimizing would tell. */
  const char *cause, *pass, *title;
  DefaultRecipe default_recipe;
} KnownFinding;

/* Zeroed, it is empty. */
typedef struct {
  Arena arena;
  ARRAY(KnownFinding) findings;
  Strings causes; /* Those whose every finding is to count as known. */
} Known;

/* Adds a folder, as list_findings takes it, or a list of names. */
bool known_add(Known *known, const char *path, const Targets *targets, Error *error);
void known_free(Known *known);

/* Sets the novelty of every finding. */
void mark_known(const Known *known, Ledger *ledger);

/* What a new campaign would call a finding. */
Name present_name(const LedgerEntry *entry);
/* A finding that minimizing has not given a cause has one to itself. */
Name cause_name(const LedgerEntry *finding);

#endif
