#include <libgen.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/report/causes.h"
#include "fuzz/report/html.h"
#include "fuzz/report/outlook.h"
#include "fuzz/report/page_sections.h"
#include "fuzz/report/report.h"

static void append_head(Text *page, uint32_t findings) {
  html(page,
       "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
       "style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'\">\n"
       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
       "<title>spvmorph: %u finding%s</title>\n",
       findings, plural(findings));
  append_style(page);
  html(page, "</head>\n");
}

static void append_tile(Text *page, const char *label, Formatted figure) {
  html(page, "<div class=\"card\"><dt>%s</dt><dd>%s</dd></div>\n", label, figure.text);
}

static void append_overview(Text *page, const Ledger *ledger, uint32_t findings) {
  html(page, "<dl class=\"tiles\">\n");
  Causes causes = ranked_causes(ledger);
  append_tile(page, "Probable causes", format_count(causes.count));
  causes_free(&causes);
  append_tile(page, "Distinct findings", format_count(findings));
  const uint32_t new = count_new_findings(ledger);
  if (new < findings) append_tile(page, "New findings", format_count(new));
  append_tile(page, "Failing cases", format_count(count_cases(ledger, CATEGORY_FINDING)));
  append_tile(page, "Variants", format_count(ledger->variants));
  append_tile(page, "Running time", format_duration(ledger->seconds));
  append_tile(page, "CPU time", format_duration(processor_seconds(ledger)));
  if (ledger->variants) {
    const Outlook outlook = outlook_of(ledger);
    append_tile(page, "Since the last new cause", format_duration(outlook.dry_seconds));
    append_tile(page, "Next variant shows one", format_odds(outlook.chance));
  }
  html(page, "</dl>\n");
  append_coverage(page, ledger);
  html(page, "<div class=\"pair\">\n");
  append_plot(page, ledger);
  append_time_spent(page, ledger);
  html(page, "</div>\n");
}

bool write_report_page(const Ledger *ledger, const char *path, Error *error) {
  const uint32_t findings = count_entries(ledger, CATEGORY_FINDING);
  char *copy = copy_string(path);
  const char *base = dirname(copy);
  OutputFile file = {path};
  Text *page = &file.contents;
  append_head(page, findings);
  html(page,
       "<body>\n<header><h1>spvmorph <span>campaign report</span></h1>\n<nav>"
       "<a href=\"#findings\">Findings</a> <a href=\"#apart\">Listed apart</a> "
       "<a href=\"#targets\">Targets</a> <a href=\"#kinds\">Kinds</a> <a href=\"#seeds\">Seeds</a>"
       "</nav></header>\n<main>\n");
  append_overview(page, ledger, findings);
  append_findings(page, ledger, base);
  append_other_categories(page, ledger, base);
  append_yields(page, ledger);
  html(page, "</main>\n</body>\n</html>\n");
  const bool written = files_write(&file, 1, error);
  ARRAY_FREE(file.contents);
  free(copy);
  return written;
}
