#include "fuzz/report/outlook.h"

#include <math.h>
#include <stdio.h>

#include "fuzz/report/causes.h"

Outlook outlook_of(const Ledger *ledger) {
  Causes causes = ranked_causes(ledger);
  Outlook outlook = {0};
  uint32_t seen_once = 0;
  double latest = 0;
  FOR_EACH (const Cause, cause, causes) {
    double first = ledger->seconds;
    bool is_new = true;
    FOR_EACH (const LedgerEntry *const, finding, cause->findings) {
      first = fmin(first, (*finding)->seconds);
      is_new &= (*finding)->novelty == NOVELTY_NEW;
    }
    if (!is_new) continue;
    outlook.causes++;
    seen_once += cause->cases == 1;
    latest = fmax(latest, first);
  }
  causes_free(&causes);
  outlook.dry_seconds = ledger->seconds - latest;
  outlook.chance = fmin((seen_once + 1.0) / ((double)ledger->variants + 1), 1);
  return outlook;
}

Formatted format_odds(double chance) {
  const double variants = 1 / chance;
  const double unit = pow(10, fmax(floor(log10(variants)) - 1, 0));
  Formatted odds;
  snprintf(odds.text, sizeof odds.text, "1 in %.26s",
           format_count((uint64_t)(round(variants / unit) * unit)).text);
  return odds;
}

void describe_outlook(Outlook outlook, Text *text) {
  text_format(text, outlook.causes ? "last new cause %s ago" : "no new cause in %s",
              format_duration(outlook.dry_seconds).text);
  text_format(text, "; about %s variants will show one", format_odds(outlook.chance).text);
}
