#include "base/format.h"
#include "fuzz/report/html.h"
#include "fuzz/report/page_sections.h"

enum { CAUSES_SHOWN = 6 };

static void append_target(Text *page, const Ledger *ledger, const Counter *target) {
  TargetCoverage coverage = coverage_of_target(ledger, target);
  const uint32_t shown = MIN(coverage.shortfalls.count, (uint32_t)CAUSES_SHOWN);
  html(page, "<tr><th><b>%s</b>", target->name);
  for (uint32_t i = 0; i < shown; i++) {
    const Shortfall *shortfall = &coverage.shortfalls.items[i];
    html(page, "<small>%s %s: %s", format_count(shortfall->count).text, shortfall_words(shortfall),
         shortfall->cause);
    if (shortfall->seeds.count) {
      html(page, " (<code>%s</code>%s)", shortfall->seeds.items[0],
           shortfall->count > 1 ? " and others" : "");
    }
    html(page, "</small>");
  }
  if (shown < coverage.shortfalls.count) {
    html(page, "<small>The JSON has %u more causes.</small>", coverage.shortfalls.count - shown);
  }
  html(page, "</th><td>%s</td><td class=\"%s\">%s</td><td>%s</td></tr>\n",
       format_count(coverage.loaded).text, coverage.tested ? "tested" : "untested",
       format_count(coverage.tested).text, format_count(coverage.compared).text);
  target_coverage_free(&coverage);
}

void append_coverage(Text *page, const Ledger *ledger) {
  html(page,
       "<div class=\"card list scroll coverage\"><table class=\"yield\">\n<thead><tr>"
       "<th>target</th><th>seeds loaded</th><th>tested</th><th>compared</th></tr></thead>\n"
       "<tbody>\n");
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (counter->topic == TOPIC_TARGET) append_target(page, ledger, counter);
  }
  html(page, "</tbody></table></div>\n");
}
