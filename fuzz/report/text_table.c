#include <string.h>

#include "base/format.h"
#include "fuzz/report/causes.h"
#include "fuzz/report/outlook.h"
#include "fuzz/report/report.h"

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

static void append_remarks(const LedgerEntry *finding, Text *table) {
  Text remarks = {0};
  Recheck recheck;
  describe_novelty(finding, &remarks);
  if (!finding->minimized && finding->novelty != NOVELTY_KNOWN) {
    text_format(&remarks, "%snot minimized", remarks.count ? "; " : "");
  }
  if (finding->default_recipe > DEFAULT_RECIPE_HIDES) {
    text_format(&remarks, "%sthe default recipe shows it", remarks.count ? "; " : "");
  }
  if (last_status(finding, &recheck)) {
    text_format(&remarks, "%srecheck: %s", remarks.count ? "; " : "", status_name(recheck.status));
  }
  if (remarks.count) {
    text_format(table, " (");
    append_printable(table, remarks.items, false);
    text_format(table, ")");
  }
  ARRAY_FREE(remarks);
}

static void append_finding(const LedgerEntry *finding, const char *title, int indent, Text *table) {
  Text path = {0};
  append_entry_path(&path, finding);
  text_format(table, "%*s", indent, "");
  append_printable(table, path.count ? path.items : "(its folder was deleted)", false);
  if (path.count) append_remarks(finding, table);
  if (!strstr(title, finding->signature)) {
    text_format(table, "\n%*s", indent + 2, "");
    append_printable(table, finding->signature, false);
  }
  text_format(table, "\n");
  ARRAY_FREE(path);
}

static void append_causes(const Causes *causes, Text *table) {
  int count = widen(0, "CASES");
  int target = widen(0, "TARGET");
  int type = widen(0, "TYPE");
  FOR_EACH (const Cause, cause, *causes) {
    count = widen(count, format_count(cause->cases).text);
    target = widen(target, cause->findings.items[0]->target);
    type = widen(type, cause->findings.items[0]->type);
  }
  text_format(table, "\n%*s  %-*s  %-*s  CAUSE, AND ITS FINDINGS\n", count, "CASES", target,
              "TARGET", type, "TYPE");
  FOR_EACH (const Cause, cause, *causes) {
    const LedgerEntry *best = cause->findings.items[0];
    text_format(table, "%*s  ", count, format_count(cause->cases).text);
    append_cell(table, best->target, target);
    append_cell(table, best->type, type);
    append_printable(table, short_title(best), false);
    text_format(table, "\n");
    FOR_EACH (const LedgerEntry *const, finding, cause->findings) {
      append_finding(*finding, short_title(best), count + target + type + 8, table);
    }
  }
}

static void append_apart(const Ledger *ledger, Category category, Text *table) {
  const uint32_t count = count_entries(ledger, category);
  const uint64_t cases = count_cases(ledger, category);
  if (!count) return;
  text_format(table, "  %s: %u, with %s case%s\n", category_heading(category)->title, count,
              format_count(cases).text, plural(cases));
}

void describe_coverage(const Ledger *ledger, const Counter *target, Text *table) {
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
  Causes causes = ranked_causes(ledger);
  const uint32_t new = count_new_findings(ledger);
  if (causes.count) {
    text_format(table, "%u probable cause%s", causes.count, plural(causes.count));
    if (new < findings.count) {
      text_format(table, "; findings: %u new, %u known", new, findings.count - new);
    }
    text_format(table, "\n");
    append_causes(&causes, table);
  }
  causes_free(&causes);
  if (findings.count < ledger->entries.count) text_format(table, "\nListed apart in the report:\n");
  for (Category category = CATEGORY_FINDING + 1; category < CATEGORY_COUNT; category++) {
    append_apart(ledger, category, table);
  }
  if (ledger->variants) {
    text_format(table, "\nOutlook: ");
    describe_outlook(outlook_of(ledger), table);
    text_format(table, "\n");
  }
  const char *gap = "\n";
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (counter->topic != TOPIC_TARGET) continue;
    text_format(table, "%s", gap);
    describe_coverage(ledger, counter, table);
    gap = "";
  }
  ARRAY_FREE(findings);
}
