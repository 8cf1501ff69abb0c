#include <string.h>

#include "base/format.h"
#include "fuzz/report/report.h"
#include "fuzz/report/summary.h"

/* The JSON and the page give these in full. */
enum { MAX_COLUMN = 24, CAUSES_SHOWN = 4 };

static int widen(int width, const char *cell) { return MAX(width, (int)strnlen(cell, MAX_COLUMN)); }

static void append_cell(Text *table, const char *cell, int width) {
  const bool is_long = strlen(cell) > (size_t)width;
  Text padded = {0};
  text_format(&padded, "%-*.*s%s  ", is_long ? 0 : width, is_long ? width - 3 : width, cell,
              is_long ? "..." : "");
  append_printable(table, padded.items, false);
  ARRAY_FREE(padded);
}

static void append_findings(const LedgerEntries *findings, Text *table) {
  int count = widen(0, "CASES");
  int target = widen(0, "TARGET");
  int type = widen(0, "TYPE");
  FOR_EACH (const LedgerEntry *, finding, *findings) {
    count = widen(count, format_count((*finding)->count).text);
    target = widen(target, (*finding)->target);
    type = widen(type, (*finding)->type);
  }
  text_format(table, "\n%*s  %-*s  %-*s  SIGNATURE AND FOLDER\n", count, "CASES", target, "TARGET",
              type, "TYPE");
  FOR_EACH (const LedgerEntry *, item, *findings) {
    const LedgerEntry *finding = *item;
    Text path = {0};
    append_entry_path(&path, finding);
    text_format(table, "%*s  ", count, format_count(finding->count).text);
    append_cell(table, finding->target, target);
    append_cell(table, finding->type, type);
    append_printable(table, finding->signature, false);
    text_format(table, "\n%*s", count + target + type + 6, "");
    append_printable(table, path.count ? path.items : "(its folder was deleted)", false);
    text_format(table, "%s\n", finding->minimized || !path.count ? "" : " (not minimized)");
    ARRAY_FREE(path);
  }
}

static void append_apart(const Ledger *ledger, Category category, Text *table) {
  const uint32_t count = count_entries(ledger, category);
  const uint64_t cases = count_cases(ledger, category);
  if (!count) return;
  text_format(table, "  %s: %u, with %s case%s\n", category_heading(category)->title, count,
              format_count(cases).text, plural(cases));
}

static void append_coverage(const Ledger *ledger, const Counter *target, Text *table) {
  TargetCoverage coverage = coverage_of_target(ledger, target);
  append_printable(table, target->name, false);
  text_format(table, ": %s seed%s loaded, %s tested, %s compared\n",
              format_count(coverage.loaded).text, plural(coverage.loaded),
              format_count(coverage.tested).text, format_count(coverage.compared).text);
  uint64_t rest = 0;
  for (uint32_t i = 0; i < coverage.shortfalls.count; i++) {
    const Shortfall *shortfall = &coverage.shortfalls.items[i];
    if (i >= CAUSES_SHOWN) {
      rest += shortfall->count;
      continue;
    }
    text_format(table, "  %s %s: ", format_count(shortfall->count).text,
                shortfall_words(shortfall));
    append_printable(table, shortfall->cause, false);
    text_format(table, "\n");
  }
  if (rest) text_format(table, "  %s with other causes\n", format_count(rest).text);
  target_coverage_free(&coverage);
}

void report_table(const Ledger *ledger, Text *table) {
  LedgerEntries findings = sorted_entries(ledger, CATEGORY_FINDING);
  text_format(table, "%u finding%s from %s variant%s in %s\n", findings.count,
              plural(findings.count), format_count(ledger->variants).text, plural(ledger->variants),
              format_duration(ledger->seconds).text);
  if (findings.count) append_findings(&findings, table);
  if (findings.count < ledger->entries.count) text_format(table, "\nListed apart in the report:\n");
  for (Category category = CATEGORY_FINDING + 1; category < CATEGORY_COUNT; category++) {
    append_apart(ledger, category, table);
  }
  const char *gap = "\n";
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (counter->topic != TOPIC_TARGET) continue;
    text_format(table, "%s", gap);
    append_coverage(ledger, counter, table);
    gap = "";
  }
  ARRAY_FREE(findings);
}
