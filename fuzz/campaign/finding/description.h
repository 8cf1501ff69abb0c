/* The file finding.json, which with bug.spv is all that it takes to run a finding again. It needs
 * no campaign round it. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FINDING_DESCRIPTION_H
#define SPVMORPH_FUZZ_CAMPAIGN_FINDING_DESCRIPTION_H

#include "fuzz/campaign/failing_variant.h"

/* How a target fails on a module. */
typedef struct {
  const char *recipe;
  TestStatus type;
  const char *signature;
} StoredFailure;

/* Its strings are never null, and live in its arena. */
typedef struct {
  Arena arena;
  const char *folder;
  const char *label, *version;
  const char *definition; /* As --target takes it. */
  /* A spvmorph of database format 1 wrote it, whose signatures were worded differently. */
  bool is_of_format_1;
  StoredFailure variant, reproducer;
  Environment environment;
  Limits limits;
  MessagePatterns patterns;
  const char *cause, *pass, *title, *command;
  DefaultRecipe default_recipe;
} Description;

void write_description(const FailingVariant *failing, const LedgerEntry *entry, const char *command,
                       Text *text);
/* It needs freeing even on failure. */
bool read_description(Description *description, const char *folder, Error *error);
void description_free(Description *description);

/* Appends, sorted, the folders of the findings at `path`: a campaign's folder, one finding's, or a
 * folder of either at any depth. What a campaign lists apart is passed over. Fails if there is
 * neither a finding nor a campaign. */
bool list_findings(const char *path, Arena *arena, Strings *folders, Error *error);

#endif
