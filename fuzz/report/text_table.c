#include <string.h>

#include "base/format.h"
#include "fuzz/report/report.h"
#include "fuzz/report/summary.h"

/* A target may be a whole command line, which the JSON and the page give in full. */
enum { MAX_COLUMN = 24 };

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
    append_printable(table, text_string(&path), false);
    text_format(table, "%s\n", finding->minimized ? "" : " (not minimized)");
    ARRAY_FREE(path);
  }
}

void report_table(const Ledger *ledger, Text *table) {
  LedgerEntries findings = sorted_entries(ledger, CATEGORY_FINDING);
  text_format(table, "%u finding%s from %s variant%s in %s\n", findings.count,
              plural(findings.count), format_count(ledger->variants).text, plural(ledger->variants),
              format_duration(ledger->seconds).text);
  if (findings.count) append_findings(&findings, table);
  if (findings.count < ledger->entries.count) text_format(table, "\nListed apart in the report:\n");
  for (Category category = CATEGORY_FINDING + 1; category < CATEGORY_COUNT; category++) {
    const uint32_t count = count_entries(ledger, category);
    if (count) text_format(table, "  %s: %u\n", category_heading(category)->title, count);
  }
  ARRAY_FREE(findings);
}
