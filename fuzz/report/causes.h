/* Findings, grouped by their probable cause and ranked by what a user of the target would meet. */
#ifndef SPVMORPH_FUZZ_REPORT_CAUSES_H
#define SPVMORPH_FUZZ_REPORT_CAUSES_H

#include "fuzz/campaign/finding/known.h"
#include "fuzz/report/summary.h"

typedef struct {
  Name name;
  LedgerEntries findings; /* The best reproducer first. */
  uint64_t cases;
  Novelty novelty; /* That of its newest finding. */
} Cause;

typedef ARRAY(Cause) Causes;

/* Its title, or if it has none, its signature. */
const char *title_or_signature(const LedgerEntry *entry);
/* The same without the target's label, for where that stands beside it. */
const char *short_title(const LedgerEntry *entry);

/* New ones first; then wrong results, then those that a default recipe shows. */
Causes ranked_causes(const Ledger *ledger);
void causes_free(Causes *causes);

/* Appends a list that --known takes. */
void list_names(const Ledger *ledger, Text *list);

#endif
