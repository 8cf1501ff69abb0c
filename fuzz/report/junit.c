#include "fuzz/report/junit.h"

#include "base/file.h"
#include "base/format.h"
#include "fuzz/report/causes.h"
#include "fuzz/report/html.h"
#include "fuzz/report/report.h"

void add_test_case(TestSuite *suite, const char *group, const char *name, CaseOutcome outcome,
                   const char *message, const char *details) {
  static const char *const elements[CASE_OUTCOME_COUNT] = {
      [CASE_FAILURE] = "failure", [CASE_ERROR] = "error", [CASE_SKIPPED] = "skipped"};
  suite->counts[outcome]++;
  html(&suite->cases, "    <testcase classname=\"%s\" name=\"%s\" time=\"0\">", group, name);
  if (outcome != CASE_PASSED) {
    html(&suite->cases, "<%s message=\"%s\">%s</%s>", elements[outcome], message, details,
         elements[outcome]);
  } else if (*details) {
    html(&suite->cases, "<system-out>%s</system-out>", details);
  }
  html(&suite->cases, "</testcase>\n");
}

/* CI systems follow a test from night to night by its name. */
static void add_finding(TestSuite *suite, const LedgerEntry *finding) {
  Text message = {0};
  Text details = {0};
  describe_novelty(finding, &message);
  text_format(&message, "%s%s", message.count ? ": " : "", title_or_signature(finding));
  text_format(&details, "%s\n%s case%s, of %s\n", message.items, format_count(finding->count).text,
              plural(finding->count), cause_name(finding).text);
  append_entry_path(&details, finding);
  text_format(&details, "\n\n%s", finding->actual);
  add_test_case(suite, finding->target, base_name(finding->folder),
                finding->novelty == NOVELTY_KNOWN ? CASE_SKIPPED : CASE_FAILURE, message.items,
                details.items);
  ARRAY_FREE(message);
  ARRAY_FREE(details);
}

static void add_target(TestSuite *suite, const Ledger *ledger, const Counter *target) {
  TargetCoverage coverage = coverage_of_target(ledger, target);
  Text details = {0};
  describe_coverage(ledger, target, &details);
  add_test_case(suite, target->name, "is tested", coverage.is_tested ? CASE_PASSED : CASE_ERROR,
                "it was not tested on any variant", details.items);
  ARRAY_FREE(details);
  target_coverage_free(&coverage);
}

void add_campaign_cases(TestSuite *suite, const Ledger *ledger) {
  suite->seconds = ledger->seconds;
  FOR_EACH (const Counter, counter, ledger->counters) {
    if (counter->topic == TOPIC_TARGET) add_target(suite, ledger, counter);
  }
  Causes causes = ranked_causes(ledger);
  FOR_EACH (const Cause, cause, causes) {
    FOR_EACH (const LedgerEntry *const, finding, cause->findings) add_finding(suite, *finding);
  }
  causes_free(&causes);
}

bool write_test_suite(TestSuite *suite, const char *path, Error *error) {
  const uint32_t *counts = suite->counts;
  OutputFile file = {path};
  Text *xml = &file.contents;
  html(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  for (int depth = 0; depth < 2; depth++) {
    html(xml, "%s<%s name=\"spvmorph\" tests=\"%u\" failures=\"%u\" errors=\"%u\" ",
         depth ? "  " : "", depth ? "testsuite" : "testsuites",
         counts[CASE_PASSED] + counts[CASE_FAILURE] + counts[CASE_ERROR] + counts[CASE_SKIPPED],
         counts[CASE_FAILURE], counts[CASE_ERROR]);
    if (depth) html(xml, "skipped=\"%u\" ", counts[CASE_SKIPPED]);
    html(xml, "time=\"%f\">\n", suite->seconds);
  }
  text_format(xml, "%s  </testsuite>\n</testsuites>\n", text_string(&suite->cases));
  const bool written = files_write(&file, 1, error);
  ARRAY_FREE(file.contents);
  ARRAY_FREE(suite->cases);
  return written;
}

bool write_unfinished_suite(const char *path, const char *message, Error *error) {
  TestSuite suite = {0};
  add_test_case(&suite, "spvmorph", "runs to its end", CASE_ERROR, message, message);
  return write_test_suite(&suite, path, error);
}
