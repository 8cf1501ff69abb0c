/* Whether a campaign is worth going on with. */
#ifndef SPVMORPH_FUZZ_REPORT_OUTLOOK_H
#define SPVMORPH_FUZZ_REPORT_OUTLOOK_H

#include "base/format.h"
#include "fuzz/campaign/ledger.h"

/* Causes that --known has do not count. */
typedef struct {
  uint32_t causes;
  double dry_seconds; /* Running time since the last new cause, or since the start. */
  /* That the next variant shows a new cause. It is Good and Turing's estimate, the share of the
   * variants that showed a cause which no other did, with one added so that it is never 0. */
  double chance;
} Outlook;

Outlook outlook_of(const Ledger *ledger);
/* Such as "1 in 1,200", to two digits. */
Formatted format_odds(double chance);
/* One sentence, without a line break. */
void describe_outlook(Outlook outlook, Text *text);

#endif
