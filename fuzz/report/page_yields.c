#include "base/format.h"
#include "fuzz/report/html.h"
#include "fuzz/report/page_sections.h"

/* This keeps the page small enough for a browser. */
enum { MAX_ROWS = 1000 };

static bool is_share_of_time(const Counter *counter) {
  return counter->topic == TOPIC_PHASE || counter->topic == TOPIC_TARGET;
}

double processor_seconds(const Ledger *ledger) {
  double seconds = 0;
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (is_share_of_time(counter)) seconds += counter->seconds;
  }
  return seconds;
}

static int compare_times(const void *first_item, const void *second_item) {
  const Counter *first = first_item;
  const Counter *second = second_item;
  return (first->seconds < second->seconds) - (first->seconds > second->seconds);
}

void append_time_spent(Text *page, const Ledger *ledger) {
  const double total = processor_seconds(ledger);
  ARRAY(Counter) shares = {0};
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (is_share_of_time(counter) && counter->seconds > 0) ARRAY_PUSH(shares, *counter);
  }
  if (shares.count) qsort(shares.items, shares.count, sizeof *shares.items, compare_times);
  html(page,
       "<section class=\"card\"><h3>Where the CPU time went <small><i class=\"phase\"></i>spvmorph "
       "<i class=\"target\"></i>targets</small></h3>\n<table class=\"shares\">\n");
  FOR_EACH (const Counter, share, shares) {
    html(page,
         "<tr><th title=\"%s\">%s</th><td><i class=\"%s\" style=\"width:%f%%\"></i></td>"
         "<td>%f%%</td><td>%s</td></tr>\n",
         share->name, share->name, share->topic == TOPIC_TARGET ? "target" : "phase",
         100 * share->seconds / shares.items[0].seconds, 100 * share->seconds / total,
         format_duration(share->seconds).text);
  }
  html(page, "</table></section>\n");
  ARRAY_FREE(shares);
}

static void append_cell(Text *page, const char *column, Formatted figure) {
  if (column) html(page, "<td>%s</td>", figure.text);
}

static void append_row(Text *page, const Yield *yield, const Columns *columns) {
  const Counter *counter = yield->counter;
  html(page, "<tr><th><code>%s</code>", counter->name);
  if (*counter->note) html(page, "<small>%s</small>", counter->note);
  html(page, "</th>");
  append_cell(page, columns->tries, format_count(counter->tries));
  append_cell(page, columns->count, format_count(counter->count));
  append_cell(page, columns->seconds, format_duration(counter->seconds));
  append_cell(page, columns->failures, format_count(counter->failures));
  html(page, "<td class=\"%s\">%u</td></tr>\n", yield->findings ? "some" : "zero", yield->findings);
}

static void append_table(Text *page, const Ledger *ledger, CounterTopic topic,
                         const char *meaning) {
  const Columns *columns = topic_columns(topic);
  const char *const headers[] = {columns->tries, columns->count,
                                 columns->seconds ? "CPU time" : NULL, columns->failures,
                                 columns->findings};
  html(page,
       "<h2 id=\"%s\">Yield of %s <small>%s</small></h2>\n"
       "<div class=\"card list scroll\"><table class=\"yield\">\n<thead><tr><th>name</th>",
       columns->list, columns->list, meaning);
  for (size_t i = 0; i < LENGTH(headers); i++) {
    if (headers[i]) html(page, "<th>%s</th>", headers[i]);
  }
  html(page, "</tr></thead>\n<tbody>\n");
  Yields yields = sorted_yields(ledger, topic);
  const uint32_t shown = MIN(yields.count, (uint32_t)MAX_ROWS);
  for (uint32_t i = 0; i < shown; i++) append_row(page, &yields.items[i], columns);
  html(page, "</tbody></table>\n");
  append_left_out(page, yields.count - shown);
  html(page, "</div>\n");
  ARRAY_FREE(yields);
}

void append_yields(Text *page, const Ledger *ledger) {
  append_table(page, ledger, TOPIC_TARGET, "A case is one failure; many can share a finding.");
  append_table(page, ledger, TOPIC_KIND, "A finding counts for each kind left after shrinking.");
  append_table(page, ledger, TOPIC_SEED, "A finding counts for the seed of the case that is kept.");
  append_table(page, ledger, TOPIC_CHOICE, "A campaign gives more time to those that pay.");
}
