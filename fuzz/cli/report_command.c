#include <stdio.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/campaign/store.h"
#include "fuzz/cli/cli.h"
#include "fuzz/report/report.h"

static bool is_repeated(const Options *options, size_t index) {
  for (size_t i = 0; i < index; i++) {
    if (is_same_file(options->inputs[i], options->inputs[index])) return true;
  }
  return false;
}

static bool check_page_spares(const char *page, const char *folder, Error *error) {
  Text database = {0};
  text_format(&database, "%s/" DATABASE_NAME, folder);
  const bool spares = !page || !is_same_file(page, database.items) ||
                      FAIL(error, "%s: the page would replace a campaign's database", page);
  ARRAY_FREE(database);
  return spares;
}

static bool merge_campaigns(const Options *options, Ledger *merged, Error *error) {
  for (size_t i = 0; i < options->input_count; i++) {
    const char *folder = options->inputs[i];
    Ledger ledger = {0};
    if (is_repeated(options, i)) continue;
    if (!check_page_spares(options->output, folder, error)) return false;
    if (!read_ledger(folder, &ledger, error)) return false;
    ledger_merge(merged, &ledger);
    ledger_free(&ledger);
  }
  return true;
}

void print_report(const Options *options, const Ledger *ledger, const char *page) {
  if (options->json) {
    json_t *json = report_json(ledger);
    /* Its numbers are times, which would otherwise end in 0000000001. */
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    printf("\n");
    json_decref(json);
  } else if (!options->quiet) {
    Text table = {0};
    report_table(ledger, &table);
    if (page) {
      text_format(&table, "\nReport: ");
      append_printable(&table, page, false);
      text_format(&table, "\n");
    }
    fputs(text_string(&table), stdout);
    ARRAY_FREE(table);
  }
}

static ExitStatus report(const Options *options, const Ledger *ledger, const char *page) {
  Error error;
  const bool written = write_report_page(ledger, page, &error);
  if (!written && options->output) return complain(&error);
  if (!written) say("warning: %s; -o puts the page elsewhere", error.message);
  print_report(options, ledger, written ? page : NULL);
  return EXIT_DONE;
}

static ExitStatus run_report(const Options *options) {
  Text default_page = {0};
  append_path(&default_page, options->inputs[0], REPORT_NAME);
  const char *page = options->output ? options->output : default_page.items;
  Ledger ledger = {0};
  Error error;
  const ExitStatus status =
      merge_campaigns(options, &ledger, &error) ? report(options, &ledger, page) : complain(&error);
  ledger_free(&ledger);
  ARRAY_FREE(default_page);
  return status;
}

const Command report_command = {
    .name = "report",
    .usage = "report DIR.. [options]",
    .summary = "List the findings of one or more campaigns, and write them as a web page",
    .example = "spvmorph report out/shard-* -o out/report.html",
    .groups = TAKES_PAGE,
    .input_count = 1,
    .takes_more_inputs = true,
    .run = run_report,
};
