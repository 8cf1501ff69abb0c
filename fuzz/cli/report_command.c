#include <stdio.h>

#include "base/file.h"
#include "base/format.h"
#include "fuzz/campaign/store.h"
#include "fuzz/cli/cli.h"
#include "fuzz/report/causes.h"
#include "fuzz/report/junit.h"
#include "fuzz/report/report.h"

static bool is_repeated(char *const *folders, size_t index) {
  for (size_t i = 0; i < index; i++) {
    if (is_same_file(folders[i], folders[index])) return true;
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

static bool merge_campaigns(const ReportArgs *args, Ledger *merged, Error *error) {
  for (size_t i = 0; i < args->common.input_count; i++) {
    const char *folder = args->common.inputs[i];
    Ledger ledger = {0};
    if (is_repeated(args->common.inputs, i)) continue;
    if (!check_page_spares(args->page, folder, error)) return false;
    if (!read_ledger(folder, &ledger, error)) return false;
    ledger_merge(merged, &ledger);
    ledger_free(&ledger);
  }
  return true;
}

void print_report(const CommonArgs *args, const Ledger *ledger, const char *page) {
  if (args->json) {
    json_t *json = report_json(ledger);
    /* Its numbers are times, which would otherwise end in 0000000001. */
    json_dumpf(json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    printf("\n");
    json_decref(json);
  } else if (!args->quiet) {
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

/* Whatever else is there may be the user's list, or a campaign's database. */
static bool check_is_replaceable(const char *path, Error *error) {
  Text old = {0};
  const bool is_ours = !is_plain_file(path) || !file_read(path, &old, error) || !old.count ||
                       strstr(old.items, "<testsuite");
  ARRAY_FREE(old);
  return is_ours || FAIL(error, "--junit: %s is there already, and is no JUnit report", path);
}

bool start_junit(const char *path, Error *error) {
  return !path ||
         (check_is_replaceable(path, error) &&
          (is_stream(path) || write_unfinished_suite(path, "it has not come to its end", error)));
}

ExitStatus give_up(const char *junit, const Error *error) {
  Error ignored;
  if (junit && check_is_replaceable(junit, &ignored)) {
    write_unfinished_suite(junit, error->message, &ignored);
  }
  return complain(error);
}

static void print_names(const Ledger *ledger) {
  Text list = {0};
  list_names(ledger, &list);
  fputs(text_string(&list), stdout);
  ARRAY_FREE(list);
}

static ExitStatus report(const ReportArgs *args, const Ledger *ledger, const char *page) {
  Error error;
  const bool written = write_report_page(ledger, page, &error);
  if (!written && args->page) return give_up(args->junit, &error);
  if (!written) say("warning: %s; -o puts the page elsewhere", error.message);
  if (args->names) {
    print_names(ledger);
  } else {
    print_report(&args->common, ledger, written ? page : NULL);
  }
  if (!args->junit) return EXIT_DONE;
  TestSuite suite = {0};
  add_campaign_cases(&suite, ledger);
  return write_test_suite(&suite, args->junit, &error) ? EXIT_DONE : complain(&error);
}

static ExitStatus run_report(const void *parsed) {
  const ReportArgs *args = parsed;
  Text default_page = {0};
  append_path(&default_page, args->common.inputs[0], REPORT_NAME);
  const char *page = args->page ? args->page : default_page.items;
  Ledger ledger = {0};
  Error error;
  const ExitStatus status =
      start_junit(args->junit, &error) && merge_campaigns(args, &ledger, &error)
          ? report(args, &ledger, page)
          : give_up(args->junit, &error);
  ledger_free(&ledger);
  ARRAY_FREE(default_page);
  return status;
}

static bool check_report(const void *parsed, Error *error) {
  const ReportArgs *args = parsed;
  return !(args->names && args->common.json) ||
         FAIL(error, "--names and --json exclude each other");
}

const Command report_command = {
    .name = "report",
    .usage = "report DIR.. [options]",
    .summary = "List the findings of one or more campaigns, and write them as a web page",
    .example = "spvmorph report out/shard-* -o out/report.html",
    .args_size = sizeof(ReportArgs),
    .groups = {{GROUP_REPORT},
               TAKES(GROUP_PAGE, ReportArgs, page),
               TAKES(GROUP_JUNIT, ReportArgs, junit)},
    .input_count = 1,
    .takes_more_inputs = true,
    .run = run_report,
    .check = check_report,
};
